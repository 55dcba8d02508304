"""`petbalance weights`, `sensitivity`, `solve` and `talents`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options as o
from .output import say, show_outcome, wrote
from .waiting import run_job

if TYPE_CHECKING:
    from ..jobs.analysis.one_point import Solution


def weights(
    game: o.Game,
    scenario: o.Scenario,
    stats: Annotated[
        list[str] | None,
        typer.Option("--stat", metavar="KEY[=STEP]", help="A stat, or any key with a number, to weigh. Repeatable."),
    ] = None,
    gear: Annotated[
        bool, typer.Option("--gear", help="Weigh the agility and ratings on a hunter's gear, with all that they give.")
    ] = False,
    timelines: Annotated[int | None, o.timelines("at each step", "4096; 20000 if plain")] = None,
    estimator: o.AnalysisEstimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Measure what a point of each stat is worth."""
    from ..jobs.analysis.weights import Request, plan

    request = Request(
        scenario=scenario,
        stats=stats,
        gear=gear,
        overrides=o.overrides(settings),
        timelines=timelines,
        seed=seed,
        threads=threads,
        estimator=estimator,
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)


def sensitivity(
    game: o.Game,
    scenario: o.Scenario,
    ranges: Annotated[
        list[str] | None,
        typer.Option("--range", metavar="KEY=LOW:HIGH", help="A key to vary. Repeatable: give two or more."),
    ] = None,
    samples: Annotated[
        int, typer.Option(metavar="N", help="More are more precise. It tries N x (keys + 2) settings.")
    ] = 512,
    timelines: Annotated[int | None, o.timelines("for each setting", "256; 512 if plain")] = None,
    estimator: o.AnalysisEstimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    scheduler: o.Scheduler = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Show which keys affect DPS most (Sobol indices)."""
    from ..jobs.analysis.sensitivity import Request, plan

    request = Request(
        scenario=scenario,
        ranges=ranges,
        samples=samples,
        scheduler=scheduler,
        overrides=o.overrides(settings),
        timelines=timelines,
        seed=seed,
        threads=threads,
        estimator=estimator,
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json, dated=True)


def solve(
    game: o.Game,
    scenario: o.Scenario,
    knobs: Annotated[
        list[str] | None,
        typer.Option(
            "--knob",
            metavar="KEY[=LOW:HIGH]",
            help="A key that may change, such as {family}.damage_pct. Repeatable. [default: bonuses and specials]",
        ),
    ] = None,
    spread: Annotated[
        float | None, typer.Option(metavar="PCT", help="The widest gap to allow between the best and the worst family.")
    ] = None,
    goal: Annotated[
        str | None,
        typer.Option(metavar="DPS|median", help="The DPS to reach, or median for that of the other families."),
    ] = None,
    families: Annotated[
        str | None,
        typer.Option(metavar="A,B,...", help="Families to solve for, or all. Without --goal, make them equal."),
    ] = None,
    tolerance: Annotated[float, typer.Option(metavar="PCT", help="How close to --goal is close enough.")] = 0.5,
    sql: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the answer as a SQL patch.")] = None,
    timelines: Annotated[int | None, o.timelines("in each trial", "1024, or as a sweep needs")] = None,
    estimator: o.AnalysisEstimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Find tuning that makes families equal, or meets a goal.

    Given a sweep, it solves for all of its levels and gear at once. Exits 1 if the goal is not met.
    """
    from ..jobs.analysis.solve import Request, plan

    request = Request(
        scenario=scenario,
        knobs=knobs,
        goal=goal,
        spread=spread,
        estimator=estimator,
        families=families,
        tolerance=tolerance,
        sql=sql,
        overrides=o.overrides(settings),
        timelines=timelines,
        seed=seed,
        threads=threads,
    )

    def show(solution: "Solution") -> None:
        try:
            show_outcome(solution, as_json)
        finally:  # A full standard output does not cost the patch.
            if sql:
                _write_sql(solution, sql, overwrite)

    solution = run_job(plan(request, game), out=out, overwrite=overwrite, show=show)
    raise typer.Exit(0 if solution.met else 1)


def _write_sql(solution: "Solution", file: Path, overwrite: bool) -> None:
    if not solution.met:
        say(f"Did not write {file}, as the goal was not met.")
        return
    wrote(solution.save_sql(file, overwrite=overwrite))
    left_out = solution.left_out_of_sql
    for line in left_out:
        say(f"Left out of {file}: {line}")
    if left_out:
        say(f"{file} alone is not known to meet the goal. To see what it does, give it to `sweep` or `run` as --patch.")


def talents(
    game: o.Game,
    scenario: o.Scenario,
    timelines: Annotated[int | None, o.timelines("for each of the best builds", "2048; 16384 if plain")] = None,
    estimator: o.AnalysisEstimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Find the best legal pet talent builds."""
    from ..jobs.analysis.best_talents import Request, plan

    request = Request(
        scenario=scenario,
        overrides=o.overrides(settings),
        timelines=timelines,
        seed=seed,
        threads=threads,
        estimator=estimator,
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)
