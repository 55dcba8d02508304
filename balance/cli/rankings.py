"""`petbalance families`, `rules` and `sheet`."""

from typing import Annotated

import typer

from . import options as o
from .waiting import run_job

Timelines = Annotated[int | None, o.timelines("for each", "enough to match 10000 with --estimator plain")]


def families(
    game: o.Game,
    scenario: o.Scenario,
    timelines: Timelines = None,
    target_error: o.TargetError = None,
    estimator: o.AnalysisEstimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    best_builds: Annotated[
        bool, typer.Option("--best-builds", help="First search for each tree's best talents. It takes longer.")
    ] = False,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Rank all 32 hunter pet families in a scenario."""
    from ..jobs.rankings import Request, plan

    request = Request(
        of="families",
        best_builds=best_builds,
        scenario=scenario,
        timelines=timelines,
        target_error=target_error,
        seed=seed,
        threads=threads,
        estimator=estimator,
        overrides=o.overrides(settings),
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)


def rules(
    game: o.Game,
    scenario: o.Scenario,
    timelines: Timelines = None,
    target_error: o.TargetError = None,
    estimator: o.AnalysisEstimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Show the DPS that each difference in the rules makes."""
    from ..jobs.rankings import Request, plan

    request = Request(
        of="rules",
        scenario=scenario,
        timelines=timelines,
        target_error=target_error,
        seed=seed,
        threads=threads,
        estimator=estimator,
        overrides=o.overrides(settings),
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)


def sheet(
    game: o.Game,
    scenario: o.Scenario,
    timelines: o.Timelines = None,
    target_error: o.TargetError = None,
    estimator: o.Estimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Describe a family, and show its place among the others."""
    from ..jobs.sheet import Request, plan

    request = Request(
        scenario=scenario,
        timelines=timelines,
        target_error=target_error,
        estimator=estimator,
        seed=seed,
        threads=threads,
        overrides=o.overrides(settings),
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)
