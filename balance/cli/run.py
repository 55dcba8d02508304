"""`petbalance run`."""

import functools

from . import options as o
from .output import Output
from .waiting import compile_notice, progress_bar


def run(
    scenario: o.Scenario,
    timelines: o.Timelines = None,
    target_error: o.TargetError = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Simulate a pet, and show its DPS distribution."""
    from ..jobs import run as running
    from ..reports.run import storage
    from ..runtime import engine, streaming

    setup = o.set_up(scenario, settings, timelines=timelines, target_error=target_error, seed=seed)
    threads = engine.thread_count(threads)
    output = Output(storage.claim(running.provenance(setup)), out, overwrite, as_json)
    with compile_notice():
        planned = running.planned_timelines(setup, threads)
    with progress_bar(planned) as advance:
        result = running.run(setup, threads, advance, functools.partial(streaming.tally_for, out))
    output.deliver(result)
