"""`petbalance run`."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated

import typer

from . import options as o

TargetError = Annotated[
    float | None,
    typer.Option(metavar="PCT", help="Run until the 95% interval is ± this percent of the mean; --timelines caps it."),
]


def run(
    scenario: o.Scenario,
    timelines: o.Timelines = None,
    target_error: TargetError = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Simulate a scenario and show its DPS distribution."""
    from .. import engine, running
    from ..reports import storage, terminal

    setup = o.set_up(scenario, settings, timelines=timelines, target_error=target_error, seed=seed)
    asked, threads = setup.scenario, engine.thread_count(threads)
    if out:
        count = asked.timelines
        if asked.target_error:  # The scenario and the seed fix the count, so only those need to match.
            with suppress(storage.StorageError):
                count = storage.stored_run(out / storage.TIMELINES_FILE)["timeline count"]
        storage.check_destination(out, asked.document(), asked.seed, count, overwrite)
    with o.compile_notice():
        planned = running.planned_timelines(setup, threads)
    with o.progress_bar(planned) as advance:
        result = running.run(setup, threads, advance)
    if as_json:
        o.print_json(result.to_dict())
    else:
        terminal.print_result(result, o.console())
    if out:
        o.say(f"Wrote {result.save(out, overwrite=overwrite) / storage.REPORT_FILE}")


COMMANDS: dict[str, Callable[..., None]] = {"run": run}
