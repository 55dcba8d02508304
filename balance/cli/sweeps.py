"""`petbalance sweep`, its report, and the analyses."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import options as o
from .run import TargetError

if TYPE_CHECKING:
    from ..reports.sweeps.analysis import Analysis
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


def weights(
    scenario: o.Scenario,
    stats: Annotated[
        list[str] | None, typer.Option("--stat", metavar="KEY[=STEP]", help="Any key with a number. Repeatable.")
    ] = None,
    timelines: Annotated[int | None, typer.Option(metavar="N", help="Fights at each step. [default: 20000]")] = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Measure what a point of each stat is worth."""
    from ..sweeps import api

    with _analysing(out):
        effort = _effort(timelines, seed, threads, settings)
        _show(api.stat_weights(scenario, stats or None, **effort), out, overwrite, as_json)


def sensitivity(
    scenario: o.Scenario,
    ranges: Annotated[
        list[str] | None, typer.Option("--range", metavar="KEY=LOW:HIGH", help="A key to vary. Give two or more.")
    ] = None,
    samples: Annotated[int, typer.Option(metavar="N", help="Runs N x (keys + 2) cells.")] = 512,
    timelines: Annotated[int | None, typer.Option(metavar="N", help="Fights in each cell. [default: 512]")] = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    scheduler: Scheduler = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Rank keys by their share of the variance: Sobol indices."""
    from ..sweeps import api

    with _analysing(out):
        effort = _effort(timelines, seed, threads, settings)
        found = api.sensitivity(scenario, ranges, samples=samples, scheduler=scheduler, progress=True, **effort)
        _show(found, out, overwrite, as_json)


def solve(
    scenario: o.Scenario,
    knobs: Annotated[
        list[str],
        typer.Option("--knob", metavar="KEY[=LOW:HIGH]", help="Repeatable. {family} in a key makes one for each."),
    ],
    target: Annotated[float | None, typer.Option("--target", metavar="DPS", help="The mean to reach.")] = None,
    families: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Or all. Without --target, bring these level.")
    ] = None,
    tolerance: Annotated[float, typer.Option(metavar="PCT", help="How near counts as met.")] = 0.5,
    sql: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the answer as a SQL patch.")] = None,
    timelines: Annotated[int | None, typer.Option(metavar="N", help="Fights in each trial. [default: 5000]")] = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Find the tuning that meets a DPS target or levels families."""
    from ..reports.sweeps.analysis import write_new
    from ..sweeps import api

    with _analysing(out):
        effort = _effort(timelines, seed, threads, settings)
        found = api.solve(scenario, knobs, target=target, families=families, tolerance_pct=tolerance, **effort)
        _show(found, out, overwrite, as_json)
    if sql and found.met:
        from ..importing.sql_patch import write_patch

        write_new(sql.parent, {sql.name: write_patch(found.values, found._provenance.scenario).encode()}, overwrite)
    if sql:
        o.say(f"Wrote {sql}" if found.met else f"Did not write {sql}, as the goal was not met.")
    raise typer.Exit(int(not found.met))


def talents(
    scenario: o.Scenario,
    timelines: Annotated[int | None, typer.Option(metavar="N", help="Fights in the final. [default: 16384]")] = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Find the best legal pet talent builds."""
    from ..sweeps import api

    with _analysing(out):
        _show(api.best_talents(scenario, **_effort(timelines, seed, threads, settings)), out, overwrite, as_json)


def _effort(timelines: int | None, seed: int | None, threads: int | None, settings: list[str] | None) -> dict[str, Any]:
    return {"timelines": timelines, "seed": seed, "threads": threads, "overrides": o.overrides(settings)}


def _analysing(out: Path | None) -> AbstractContextManager[None]:
    from ..reports.files import occupied

    if out:
        occupied(out, [])  # Refuses a folder that cannot be written before the work, not after.
    return o.compile_notice()


def _show(found: "Analysis", out: Path | None, overwrite: bool, as_json: bool) -> None:
    from ..reports.storage import REPORT_FILE

    o.print_json(found.to_dict()) if as_json else found._findings.print(o.console())
    if out:
        o.say(f"Wrote {found.save(out, overwrite=overwrite) / REPORT_FILE}")


COMMANDS: dict[str, Callable[..., None]] = {
    command.__name__: command for command in (sweep, report, weights, sensitivity, solve, talents)
}
