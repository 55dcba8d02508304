"""Sweeps and their analyses, from Python."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..reports.sweeps.result import Sweep, load_sweep
from ..reports.sweeps.store import is_sweep
from ..scenarios.errors import ScenarioError
from ..scenarios.loading import ScenarioLike
from ..scenarios.sweeps.reading import read_sweep
from .progress import Progress
from .running import run_sweep, run_unstored

__all__ = ["Sweep", "is_sweep", "load_sweep", "sweep"]


def sweep(
    scenario: ScenarioLike,
    out: str | os.PathLike[str] | None = None,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    target_error: float | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    report: bool = True,
    progress: bool = False,
) -> Sweep:
    """Run a scenario that has a `[sweep]` table: a file, a bundled sweep's name, or a mapping with the same keys.

    Cells are stored in `out` as they finish, and the same call resumes there. Without `out`, nothing is kept on disk.
    `scheduler` is the address of a Dask scheduler. A cell that fails has an `error`, and the others go on.
    Raises ScenarioError for bad input, and StorageError if `out` holds another sweep and `overwrite` is false.
    """
    plan = read_sweep(scenario, overrides, timelines=timelines, seed=seed, target_error=target_error)
    if out is not None:
        return run_sweep(plan, Path(out), threads, scheduler, Progress(progress), overwrite, report)
    if plan.keep_timelines:
        raise ScenarioError("sweep.keep_timelines", "needs a folder to keep them in; pass `out`.", plan.document.source)
    return run_unstored(plan, threads, scheduler, Progress(progress))
