"""Stat weights, sensitivity, solving and talent builds, from Python."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..jobs import analysis
from ..jobs.analysis.keys import Keys
from ..jobs.game import SourcesLike, load_game
from ..reports.analysis.result import Analysis, Solution
from ..runtime.job import Context, execute
from ..runtime.progress import with_progress
from ..scenarios.game.documents import ScenarioLike
from .arguments import checked


@checked
def stat_weights(
    scenario: ScenarioLike,
    stats: Keys | None = None,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    estimator: str | None = None,
    gear: bool = False,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Analysis:
    """Measure what a point of each stat is worth, from a step up and a step down on paired timelines.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    stats : str, list or mapping, optional
        Dotted keys, or a mapping from each to the step to take. By default, the stats that reach the fight.
    timelines : int, optional
        How many to simulate at each step: the scenario's number, or else 4,096 (20,000 if plain).
    seed : int, optional
        The seed that all variants share: the scenario's, or else 1.
    threads : int, optional
        How many to use; every core by default. It never changes the result.
    overrides : mapping, optional
        Values by dotted key, as in ``{"pet.level": 70}``.
    estimator : {"controlled", "plain"}, optional
        How means are worked out. The default, controlled, takes most of the luck out of them in a pet scenario.
    gear : bool, default False
        Weigh the stats on a hunter's gear, per point and with all that each brings, against attack power.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Analysis
        Its `table` has a row for each stat: the `weight` of a point more, `weight_below`, and their intervals.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    request = analysis.weights.Request(
        scenario=scenario,
        stats=stats,
        gear=gear,
        overrides=overrides,
        timelines=timelines,
        seed=seed,
        threads=threads,
        estimator=estimator,
    )
    return execute(analysis.weights.plan(request, load_game(server, patch)))


@checked
def sensitivity(
    scenario: ScenarioLike,
    ranges: Keys | None = None,
    *,
    samples: int = analysis.sensitivity.DEFAULT_SAMPLES,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    progress: bool = False,
    estimator: str | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Analysis:
    """Rank keys by their share of the variance of the mean, as Sobol indices. It needs the `sensitivity` extra.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    ranges : list or mapping, optional
        Two or more dotted keys, each mapped to ``(low, high)`` or written as ``"KEY=LOW:HIGH"``. By default, the ranges
        of the scenario's `[sweep.sample]`.
    samples : int
        Rounded up to a power of two. It runs samples × (keys + 2) cells.
    timelines : int, optional
        How many to simulate in each cell: the scenario's number, or else 256 (512 if plain).
    seed : int, optional
        The seed that all variants share: the scenario's, or else 1.
    threads : int, optional
        How many to use; every core by default. It never changes the result.
    scheduler : str, optional
        The address of a Dask scheduler, on whose workers the cells then run.
    overrides : mapping, optional
        Values by dotted key, as in ``{"pet.level": 70}``.
    progress : bool
        Show progress on standard error.
    estimator : {"controlled", "plain"}, optional
        How means are worked out. The default, controlled, takes most of the luck out of them in a pet scenario.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Analysis
        Its `table` has a row for each key: its `first_order` and `total` indices, and the `_margin` of each.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    request = analysis.sensitivity.Request(
        scenario=scenario,
        ranges=ranges,
        samples=samples,
        scheduler=scheduler,
        overrides=overrides,
        timelines=timelines,
        seed=seed,
        threads=threads,
        estimator=estimator,
    )
    job = analysis.sensitivity.plan(request, load_game(server, patch))
    with with_progress(Context(), progress) as context:
        return execute(job, context)


@checked
def solve(
    scenario: ScenarioLike,
    knobs: Keys | None = None,
    *,
    spread: float | None = None,
    goal: float | str | None = None,
    families: str | Iterable[str] | None = None,
    tolerance: float = 0.5,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    estimator: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
    progress: bool = False,
) -> Solution:
    """Find the edits that bring families level, or meet a goal, at every point of the scenario's `[sweep]`.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    knobs : str, list or mapping, optional
        Dotted keys, or a mapping from each to ``(low, high)``. ``{family}`` in a key makes a knob for each family.
        By default, each family's damage bonus, and the base amounts and coefficients of its specials.
    spread : float, optional
        The widest that (highest - lowest) / median may be at any point, in percent.
    goal : float or "median", optional
        The mean to reach, or the median of the other families. Without it, two or more `families` are brought level.
    families : str or list, optional
        The families to solve for, or ``"all"``. By default, the sweep's, or the scenario's own.
    tolerance : float
        How near the goal counts as met, in percent.
    timelines : int, optional
        How many to simulate in each trial: the scenario's number, or else 1,024 (5,000 if plain). Over a sweep,
        as many as the goal needs. The check takes four times as many.
    seed : int, optional
        The seed that all variants share: the scenario's, or else 1.
    threads : int, optional
        How many to use; every core by default. It never changes the result.
    estimator : {"controlled", "plain"}, optional
        How means are worked out. The default, controlled, takes most of the luck out of them in a pet scenario.
    overrides : mapping, optional
        Values by dotted key, as in ``{"pet.level": 70}``.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.
    progress : bool
        Show progress on standard error.

    Returns
    -------
    Solution
        Its `values` are the answer, and its `table` is the check on a fresh seed. A goal that is out of reach gives the
        nearest answer, with `met` false.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    request = analysis.solve.Request(
        scenario=scenario,
        knobs=knobs,
        goal=goal,
        spread=spread,
        estimator=estimator,
        families=families,
        tolerance=tolerance,
        overrides=overrides,
        timelines=timelines,
        seed=seed,
        threads=threads,
    )
    job = analysis.solve.plan(request, load_game(server, patch))
    with with_progress(Context(), progress) as context:
        return execute(job, context)


@checked
def best_talents(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    estimator: str | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Analysis:
    """Find the best of the pet's legal talent builds, by racing them.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    timelines : int, optional
        How many to simulate in the final: the scenario's number, or else 2,048 (16,384 if plain).
    seed : int, optional
        The seed that all variants share: the scenario's, or else 1.
    threads : int, optional
        How many to use; every core by default. It never changes the result.
    overrides : mapping, optional
        Values by dotted key, as in ``{"pet.level": 70}``.
    estimator : {"controlled", "plain"}, optional
        How means are worked out. The default, controlled, takes most of the luck out of them in a pet scenario.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Analysis
        Its `table` has a row for each finalist, the best first. Those that cannot be told from the best are `tied`.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    request = analysis.best_talents.Request(
        scenario=scenario, overrides=overrides, timelines=timelines, seed=seed, threads=threads, estimator=estimator
    )
    return execute(analysis.best_talents.plan(request, load_game(server, patch)))
