"""`petbalance sweep` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options as o
from .output import emit, emit_json, say, show_outcome, wrote
from .waiting import compile_notice

if TYPE_CHECKING:
    from ..reports.sweep.result import Sweep

CellTimelines = Annotated[int | None, o.timelines("in each cell", "2000")]
Check = Annotated[bool, typer.Option("--check", help="Exit 1 if a cell is outside the balance band.")]


def sweep(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A scenario with a [sweep] table, or a bundled sweep.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Store cells here. Run again, it resumes.")] = None,
    timelines: CellTimelines = None,
    target_error: o.TargetError = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    scheduler: o.Scheduler = None,
    settings: o.Settings = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check every cell, and estimate time and disk.")] = False,
    no_report: Annotated[bool, typer.Option("--no-report", help="Skip the charts and the page.")] = False,
    check: Check = False,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Run a scenario over a grid, a sample or variants."""
    from ..jobs.sweep import dry_run as estimating
    from ..jobs.sweep import job
    from ..jobs.sweep.progress import Progress
    from ..runtime import engine
    from ..scenarios.game.database import bundled
    from ..scenarios.inputs.errors import ScenarioError
    from ..scenarios.sweeps.reading import read_sweep

    plan = read_sweep(file, bundled(), o.overrides(settings), timelines=timelines, seed=seed, target_error=target_error)
    _need_band(check, plan.band_across)
    if dry_run:
        with compile_notice():
            estimate = estimating.estimate(plan, out, engine.thread_count(threads), overwrite, Progress())
        emit_json(estimate.to_dict()) if as_json else emit(f"{estimate}\n")
        raise typer.Exit(int(estimate.failing > 0 or estimate.disk_bytes > estimate.free_bytes))
    if out is None:
        raise ScenarioError("--out", "is missing; name a folder for the cells, or try --dry-run.")
    try:
        with compile_notice():
            result = job.run_sweep(plan, out, threads, scheduler, Progress(), overwrite, not no_report)
    except KeyboardInterrupt:
        say("Stopped. The same command will finish the rest.")
        raise
    _show_sweep(result, check, as_json)


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of a sweep.")],
    check: Check = False,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Draw the report of a stored sweep, even while it runs."""
    from ..reports.sweep import storage
    from ..reports.sweep.result import load_sweep, write_report

    manifest = storage.read_manifest(folder)
    _need_band(check, manifest.band_across)
    storage.report_claim(folder, manifest).check(folder, overwrite)
    result = load_sweep(folder)
    wrote(write_report(result, folder, overwrite))
    _show_sweep(result, check, as_json)


def _need_band(check: bool, band_across: str | None) -> None:
    from ..scenarios.inputs.errors import ScenarioError

    if check and not band_across:
        raise ScenarioError("--check", "needs a balance band; name its axis with sweep.band_across.")


def _show_sweep(result: "Sweep", check: bool, as_json: bool) -> None:
    show_outcome(result, as_json)
    raise typer.Exit(int(len(result.failed) > 0 or (check and (len(result.outside_band) > 0 or not result.complete))))
