"""Sweeps, from Python."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..jobs.game import SourcesLike, load_game
from ..jobs.sweep.dry_run import plan_dry_run
from ..jobs.sweep.job import Request, plan
from ..reports.sweep.estimate import Estimate
from ..reports.sweep.result import Sweep
from ..runtime.job import execute
from ..runtime.progress import with_progress
from ..scenarios.game.documents import ScenarioLike
from ..scenarios.inputs.overrides import with_options
from ..scenarios.sweeps.variants import variants_of_table
from .arguments import checked, saving_in

if TYPE_CHECKING:
    import pandas as pd

    Variants = pd.DataFrame | Mapping[str, Mapping[str, Any]] | str | os.PathLike[str]


@checked
def sweep(
    scenario: ScenarioLike,
    out: str | os.PathLike[str] | None = None,
    *,
    grid: Mapping[str, Any] | None = None,
    variants: Variants | None = None,
    keep_timelines: bool | None = None,
    timelines: int | None = None,
    seed: int | None = None,
    target_error: float | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    report: bool = True,
    progress: bool = False,
    estimator: str | None = None,
    spread: float | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Sweep:
    """Run a scenario over a grid, a sample or a table of variants.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping. It needs a `[sweep]` table, `grid` or `variants`.
    out : str or path, optional
        The folder in which cells are stored as they finish. The same call resumes there. Without it, nothing is kept.
    grid : mapping, optional
        The values of each dotted key, as in ``{"pet.level": range(20, 81, 10)}``. It replaces `[sweep.grid]`.
    variants : pandas.DataFrame, mapping or path, optional
        A row for each variant and a column for each key, settings by name, or a CSV file. It replaces the file's.
    keep_timelines : bool, optional
        Keep every timeline's result, for `Sweep.timelines`.
    timelines : int, optional
        How many to simulate in each cell: the file's number, or else 2,000. With `target_error`, the most to simulate.
    seed : int, optional
        The seed that all cells share: the file's, or else 1.
    target_error : float, optional
        Run each cell until its 95% interval is within this percentage of its mean.
    threads : int, optional
        How many to use; every core by default. It never changes the result.
    scheduler : str, optional
        The address of a Dask scheduler, on whose workers the cells then run.
    overrides : mapping, optional
        Values by dotted key, as in ``{"pet.level": 70}``.
    overwrite : bool
        Discard a different sweep in `out`. The same sweep still resumes.
    report : bool
        Draw the charts and the page in `out`.
    progress : bool
        Show progress on standard error.
    estimator : {"plain", "controlled"}, optional
        How means are worked out. Controlled ones are far tighter, and are the default with `target_error`.
    spread : float, optional
        The widest that (highest - lowest) / median may be, in percent. Points beyond it are in `Sweep.too_wide`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Sweep
        Its `cells` has a row for each cell. A cell that fails has an `error`, and the others go on.

    Raises
    ------
    ScenarioError
        If the input is bad.
    StorageError
        If `out` cannot be written, or holds another sweep and `overwrite` is false.
    """
    request = Request(
        scenario=scenario,
        overrides=with_options(_with_table(overrides, grid, variants, keep_timelines), **{"sweep.spread_pct": spread}),
        timelines=timelines,
        seed=seed,
        target_error=target_error,
        threads=threads,
        estimator=estimator,
        scheduler=scheduler,
        report=report,
    )
    job = plan(request, load_game(server, patch))
    with with_progress(saving_in(out, overwrite), progress) as context:
        return execute(job, context)


@checked
def estimate_sweep(
    scenario: ScenarioLike,
    out: str | os.PathLike[str] | None = None,
    *,
    grid: Mapping[str, Any] | None = None,
    variants: Variants | None = None,
    keep_timelines: bool | None = None,
    timelines: int | None = None,
    seed: int | None = None,
    target_error: float | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    progress: bool = False,
    estimator: str | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Estimate:
    """Check every cell of a sweep, and estimate its time and disk, as `--dry-run` does. Nothing is written.

    Parameters
    ----------
    scenario, grid, variants, keep_timelines, timelines, seed, target_error, threads, overrides, overwrite, progress
        As for `sweep`.
    out : str or path, optional
        The sweep's folder. Cells that are done there are left out of the estimate.
    estimator : str, optional
        As for `sweep`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Estimate
        The counts `cells`, `done`, `failing` and `timelines`; `reasons` for failing, by cell; `threads`, `seconds`,
        `disk_bytes` and `free_bytes`. It prints as the command does.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    request = Request(
        scenario=scenario,
        overrides=_with_table(overrides, grid, variants, keep_timelines),
        timelines=timelines,
        seed=seed,
        target_error=target_error,
        threads=threads,
        estimator=estimator,
    )
    job = plan_dry_run(request, load_game(server, patch))
    with with_progress(saving_in(out, overwrite), progress) as context:
        return execute(job, context)


def _with_table(
    overrides: Mapping[str, Any] | None, grid: Any, variants: Variants | None, keep_timelines: bool | None
) -> dict[str, Any]:
    """The overrides, with the arguments that stand for keys of the `[sweep]` table."""
    written: Any = variants
    if isinstance(variants, str | os.PathLike):
        written = os.path.abspath(os.path.expanduser(variants))  # Not from the scenario's folder, as in a file.
    elif variants is not None and hasattr(variants, "columns"):
        cells = written.convert_dtypes().astype(object)  # A column of levels with a gap in it stays whole.
        rows = cells.where(cells.notna(), None).to_numpy().tolist()
        written = variants_of_table(list(cells.columns), list(cells.index), rows)
    table = {"sweep.grid": grid, "sweep.variants": written, "sweep.keep_timelines": keep_timelines}
    return with_options(overrides, **table)
