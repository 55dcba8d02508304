"""Sweeps and their analyses, from Python."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..jobs.analysis import best_talents as racing
from ..jobs.analysis import sensitivity as variance
from ..jobs.analysis import solve as solving
from ..jobs.analysis import weights
from ..jobs.analysis.knobs import Keys
from ..jobs.analysis.trials import Trials
from ..jobs.sweep.job import run_sweep, run_unstored
from ..jobs.sweep.progress import Progress
from ..reports.analysis.result import Analysis, Solution
from ..reports.sweep.result import Sweep
from ..scenarios.game.database import bundled
from ..scenarios.game.documents import ScenarioLike
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.sweeps.reading import read_sweep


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
    plan = read_sweep(scenario, bundled(), overrides, timelines=timelines, seed=seed, target_error=target_error)
    if out is not None:
        return run_sweep(plan, Path(out), threads, scheduler, Progress(progress), overwrite, report)
    if plan.keep_timelines:
        raise ScenarioError("sweep.keep_timelines", "needs a folder to keep them in; pass `out`.", plan.document.source)
    return run_unstored(plan, threads, scheduler, Progress(progress))


def stat_weights(
    scenario: ScenarioLike,
    stats: Keys | None = None,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Analysis:
    """Measure what a point of each stat is worth. `stats` lists dotted keys, or maps them to the step to take."""
    return weights.stat_weights(Trials(scenario, overrides, timelines, seed, threads, weights.DEFAULT_TIMELINES), stats)


def sensitivity(
    scenario: ScenarioLike,
    ranges: Keys | None = None,
    *,
    samples: int = variance.DEFAULT_SAMPLES,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    progress: bool = False,
) -> Analysis:
    """Give each key's Sobol indices. `ranges` maps dotted keys to (low, high), and defaults to `[sweep.sample]`'s."""
    trials = Trials(scenario, overrides, timelines, seed, threads, variance.DEFAULT_TIMELINES)
    return variance.sobol_indices(trials, ranges, samples, scheduler, Progress(progress))


def solve(
    scenario: ScenarioLike,
    knobs: Keys,
    *,
    goal: float | None = None,
    families: str | Iterable[str] | None = None,
    tolerance: float = 0.5,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Solution:
    """Find the values of `knobs` that give `goal` DPS or, without one, that bring `families` level.

    `knobs` lists dotted keys, or maps them to (low, high). `{family}` in a key makes a knob for each family.
    `families` is a list, or "all". `tolerance` is in percent.
    A goal that is out of reach gives the nearest answer, with `met` false.
    """
    trials = Trials(scenario, overrides, timelines, seed, threads, solving.DEFAULT_TIMELINES)
    return solving.solve(trials, solving.pose(trials, knobs, families, goal, tolerance))


def best_talents(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Analysis:
    """Race the pet's legal talent builds. Those that `timelines` cannot tell from the best are marked `tied`."""
    return racing.best_builds(Trials(scenario, overrides, timelines, seed, threads, racing.DEFAULT_TIMELINES))
