"""`petbalance weights`, `sensitivity`, `solve` and `talents`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import options as o
from .output import Output, say, wrote
from .waiting import compile_notice, progress_bar

if TYPE_CHECKING:
    from ..jobs.analysis.trials import Trials
    from ..reports.common.overwrite import Claim


def weights(
    scenario: o.Scenario,
    stats: Annotated[
        list[str] | None,
        typer.Option("--stat", metavar="KEY[=STEP]", help="A key to weigh: any with a number. Repeatable."),
    ] = None,
    timelines: Annotated[int | None, o.timelines("at each step", "20000")] = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Measure what a point of each stat is worth."""
    from ..jobs.analysis import weights as weighing
    from ..jobs.analysis.trials import Trials

    trials = Trials(scenario, o.overrides(settings), timelines, seed, threads, weighing.DEFAULT_TIMELINES)
    output = Output(_claim("weights", trials, stats), out, overwrite, as_json)
    with progress_bar(None) as trials.progress:
        found = weighing.stat_weights(trials, stats or None)
    output.deliver(found)


def sensitivity(
    scenario: o.Scenario,
    ranges: Annotated[
        list[str] | None,
        typer.Option("--range", metavar="KEY=LOW:HIGH", help="A key to vary. Repeatable: give two or more."),
    ] = None,
    samples: Annotated[int, typer.Option(metavar="N", help="Runs N x (keys + 2) cells.")] = 512,
    timelines: Annotated[int | None, o.timelines("in each cell", "512")] = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    scheduler: o.Scheduler = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Rank keys by their share of the variance (Sobol)."""
    from ..jobs.analysis import sensitivity as variance
    from ..jobs.analysis.trials import Trials
    from ..jobs.sweep.progress import Progress

    trials = Trials(scenario, o.overrides(settings), timelines, seed, threads, variance.DEFAULT_TIMELINES)
    output = Output(_claim("sensitivity", trials, ranges, samples), out, overwrite, as_json)
    with compile_notice():
        output.deliver(variance.sobol_indices(trials, ranges, samples, scheduler, Progress()))


def solve(
    scenario: o.Scenario,
    knobs: Annotated[
        list[str],
        typer.Option(
            "--knob", metavar="KEY[=LOW:HIGH]", help="A key to tune; {family} in it makes one for each. Repeatable."
        ),
    ],
    goal: Annotated[float | None, typer.Option(metavar="DPS", help="The mean to reach.")] = None,
    families: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="Families to solve for, or all. Without --goal, bring them level."),
    ] = None,
    tolerance: Annotated[float, typer.Option(metavar="PCT", help="How near counts as met.")] = 0.5,
    sql: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the answer as a SQL patch.")] = None,
    timelines: Annotated[int | None, o.timelines("in each trial", "5000")] = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Find the tuning that meets a DPS goal or levels families.

    Exits 1 if the goal is not met.
    """
    from ..jobs.analysis import solve as solving
    from ..jobs.analysis.trials import Trials
    from ..reports.common import files
    from ..scenarios.game.database import bundled
    from ..scenarios.importers.sql.writing import as_sql

    trials = Trials(scenario, o.overrides(settings), timelines, seed, threads, solving.DEFAULT_TIMELINES)
    problem = solving.pose(trials, knobs, families, goal, tolerance)
    output = Output(_claim("solve", trials, knobs, families, goal, tolerance), out, overwrite, as_json)
    if sql:
        files.check_file(sql, overwrite)
        solving.check_sql(trials, problem)
    with progress_bar(None) as trials.progress:
        found = solving.solve(trials, problem)
    output.deliver(found)
    if sql and found.met:
        wrote(files.write_file(sql, as_sql(found.values, trials.provenance.scenario, bundled()).encode(), overwrite))
    elif sql:
        say(f"Did not write {sql}, as the goal was not met.")
    raise typer.Exit(int(not found.met))


def talents(
    scenario: o.Scenario,
    timelines: Annotated[int | None, o.timelines("in the final", "16384")] = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Find the best legal pet talent builds."""
    from ..jobs.analysis import best_talents
    from ..jobs.analysis.trials import Trials

    trials = Trials(scenario, o.overrides(settings), timelines, seed, threads, best_talents.DEFAULT_TIMELINES)
    output = Output(_claim("talents", trials), out, overwrite, as_json)
    with progress_bar(None) as trials.progress:
        found = best_talents.best_builds(trials)
    output.deliver(found)


def _claim(command: str, trials: "Trials", *question: Any) -> "Claim":
    from ..reports.analysis.result import claim
    from ..reports.common.overwrite import identity_of

    asked = {"sample size": trials.timelines, "question": [*question, trials.sweep_table]}
    return claim(command, identity_of(trials.provenance) | asked)
