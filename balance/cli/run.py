"""`petbalance run`."""

from collections.abc import Callable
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

    setup, threads = (o.set_up(scenario, settings, timelines=timelines, seed=seed), engine.thread_count(threads))
    asked = setup.scenario
    if out:
        storage.check_destination(out, asked.document(), asked.seed, asked.timelines, overwrite)
    with o.progress_bar(asked.timelines) as advance:
        result = running.run(setup, threads, advance)
    if as_json:
        o.print_json(result.to_dict())
    else:
        terminal.print_result(result, o.console())
    if out:
        o.say(f"Wrote {result.save(out, overwrite=overwrite) / storage.REPORT_FILE}")


COMMANDS: dict[str, Callable[..., None]] = {"run": run}
