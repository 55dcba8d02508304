"""`petbalance sweep`, its report, and the analyses."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options as o
from .run import TargetError

if TYPE_CHECKING:
    from ..reports.sweeps.result import Sweep

Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")]
CellTimelines = Annotated[int | None, typer.Option(metavar="N", help="Fights in each cell. [default: 2000]")]
Check = Annotated[bool, typer.Option("--check", help="Exit with 1 if a cell is outside the balance band.")]


def sweep(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A scenario with a [sweep] table, or a bundled sweep.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Store cells here. Run again, it resumes.")] = None,
    timelines: CellTimelines = None,
    target_error: TargetError = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    scheduler: Scheduler = None,
    settings: o.Settings = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check every cell, and estimate time and disk.")] = False,
    no_report: Annotated[bool, typer.Option("--no-report", help="Skip the charts and the page.")] = False,
    check: Check = False,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Run a scenario over a grid, a sample or a table of variants."""
    from .. import engine
    from ..scenarios.errors import ScenarioError
    from ..scenarios.sweeps.reading import read_sweep
    from ..sweeps import estimating, running
    from ..sweeps.progress import Progress

    plan = read_sweep(file, o.overrides(settings), timelines=timelines, seed=seed, target_error=target_error)
    if dry_run:
        with o.compile_notice():
            estimate = estimating.estimate(plan, out, engine.thread_count(threads), overwrite, Progress())
        o.print_json(estimate.to_dict()) if as_json else print(estimate)
        raise typer.Exit(int(estimate.failing > 0 or estimate.disk_bytes > estimate.free_bytes))
    if out is None:
        raise ScenarioError("--out", "is missing; name a folder for the cells, or try --dry-run.")
    try:
        with o.compile_notice():
            result = running.run_sweep(plan, out, threads, scheduler, Progress(), overwrite, not no_report)
    except KeyboardInterrupt:
        o.say("Stopped. The same command will finish the rest.")
        raise
    _show_sweep(result, check, as_json)


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of a sweep.")],
    check: Check = False,
    as_json: o.Json = False,
) -> None:
    """Draw the report of a stored sweep, even while it runs."""
    from ..reports.sweeps.result import load_sweep, write_report

    result = load_sweep(folder)
    o.say(f"Wrote {write_report(result, folder)}")
    _show_sweep(result, check, as_json)


def _show_sweep(result: "Sweep", check: bool, as_json: bool) -> None:
    from ..reports.sweeps.result import findings
    from ..scenarios.errors import ScenarioError

    o.print_json(result.to_dict()) if as_json else findings(result).print(o.console())
    if check and "outside_band" not in result.cells:
        raise ScenarioError("--check", "needs a balance band; name its axis with sweep.band_across.")
    raise typer.Exit(int(len(result.failed) > 0 or (check and (len(result.outside_band) > 0 or not result.complete))))


COMMANDS: dict[str, Callable[..., None]] = {"sweep": sweep, "report": report}
