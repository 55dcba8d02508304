"""`petbalance sweep` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options as o
from .output import say, show_outcome
from .waiting import run_job

if TYPE_CHECKING:
    from ..jobs.sweep.job import Sweep

CellTimelines = Annotated[int | None, o.timelines("in each cell", "2000")]
Check = Annotated[
    bool, typer.Option("--check", help="Exit 1 if a family is too far from the median, or a spread is too wide.")
]


def sweep(
    game: o.Game,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A scenario with a [sweep] table, or a bundled sweep.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Store the results here. A stopped sweep resumes from them.")
    ] = None,
    timelines: CellTimelines = None,
    target_error: o.TargetError = None,
    estimator: o.Estimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    scheduler: o.Scheduler = None,
    settings: o.Settings = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the sweep, and estimate its time and size.")
    ] = False,
    no_report: Annotated[bool, typer.Option("--no-report", help="Skip the charts and the page.")] = False,
    check: Check = False,
    spread: Annotated[
        float | None,
        typer.Option(metavar="PCT", help="Exit 1 if the best and worst family are ever further apart than this."),
    ] = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Run a scenario over many settings.

    Each combination of settings, such as one family at one level, is a cell. Try: petbalance sweep families --dry-run
    """
    from ..jobs.sweep.dry_run import plan_dry_run
    from ..jobs.sweep.job import Request, plan
    from ..scenarios.inputs.errors import ScenarioError

    request = Request(
        scenario=file,
        overrides=o.overrides(settings, **{"sweep.spread_pct": spread}),
        timelines=timelines,
        seed=seed,
        target_error=target_error,
        threads=threads,
        estimator=estimator,
        scheduler=scheduler,
        report=not no_report,
        needs_band=check,
    )
    if dry_run:
        estimate = run_job(plan_dry_run(request, game), out=out, overwrite=overwrite, as_json=as_json, dated=True)
        would_succeed = estimate.failing == 0 and estimate.disk_bytes <= estimate.free_bytes
        raise typer.Exit(0 if would_succeed else 1)
    job = plan(request, game)
    if out is None:
        raise ScenarioError("--out", "is missing; name a folder for the cells, or try --dry-run.")
    try:
        result = run_job(job, out=out, overwrite=overwrite, as_json=as_json, dated=True)
    except KeyboardInterrupt:
        say("Stopped. The same command will finish the rest.")
        raise
    raise typer.Exit(_exit_status(result, check, checks_spread=spread is not None))


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of a sweep.")],
    check: Check = False,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Draw the report of a stored sweep, even while it runs."""
    from ..jobs.sweep.report import Request, plan
    from ..runtime.job import Context, execute

    job = plan(Request(folder=folder, needs_band=check))
    result = execute(job, Context(overwrite=overwrite, on_remark=say))  # Not run_job, which would import Numba.
    show_outcome(result, as_json)
    raise typer.Exit(_exit_status(result, check))


def _exit_status(result: "Sweep", check: bool, checks_spread: bool = False) -> int:
    """1 if a cell failed, or if what is checked is out of line or not yet done. `check` covers band and spread."""
    if (check or checks_spread) and not (result.complete and result.too_wide.empty and result.untimed.empty):
        return 1
    return 1 if len(result.failed) or (check and len(result.outside_band)) else 0
