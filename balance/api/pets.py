"""The functions that simulate one pet scenario.

Each imports its job when it is called, so that none waits for the modules of the others.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..jobs.game import SourcesLike, load_game
from ..runtime.job import execute
from ..scenarios.game.documents import ScenarioLike
from .arguments import checked, saving_in

if TYPE_CHECKING:
    from ..reports.run.result import Result
    from ..reports.trace.result import Trace


@checked
def simulate(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    target_error: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    stream: bool = False,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    estimator: str | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Result:
    """Simulate many timelines of a pet scenario, as `petbalance run` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    timelines : int, optional
        How many fights to simulate. The default is the scenario's, or 10,000.
    target_error : float, optional
        Run until the 95% interval is within this percentage of the mean. `timelines` is then the most that it may take.
    seed : int, optional
        The same seed gives the same result. The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.family": "cat", "tuning.claw.ap_coefficient": 0.08}`.
    stream : bool, default False
        Keep only the first million timelines in memory, however many are simulated. Percentiles and histograms then
        come from those. To store a longer run, give `out`: its `save` has no rows to write.
    out : str or path, optional
        A folder to save the result in. It is checked before the work starts.
    overwrite : bool, default False
        Replace files in `out` that hold anything but this result.
    estimator : {"plain", "controlled"}, optional
        How means are worked out. Controlled ones are far tighter, and are the default with `target_error`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Result
        The frames, statistics and charts of the run.

    Raises
    ------
    ScenarioError
        If the input is bad.
    StorageError
        If `out` cannot be written, or holds another result.
    """
    from ..jobs.run import Request, plan

    request = Request(
        scenario=scenario,
        timelines=timelines,
        target_error=target_error,
        seed=seed,
        threads=threads,
        estimator=estimator,
        overrides=overrides,
        stream=stream,
    )
    context = saving_in(out, overwrite)
    return execute(plan(request, load_game(server, patch)), context)


@checked
def trace(
    scenario: ScenarioLike,
    timeline: int | str = 0,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Trace:
    """Replay one timeline, event by event, as `petbalance trace` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    timeline : int or {"best", "worst", "median"}, default 0
        The timeline's number, or its place by pet DPS.
    timelines : int, optional
        How many fights to choose the best, worst or median from. The default is the scenario's, or 10,000.
    seed : int, optional
        The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.level": 70}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Trace
        With the frame `events`, and `log()`, `plot()` and `save(folder)`.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    from ..jobs.trace import Request, plan

    request = Request(
        scenario=scenario, timeline=timeline, timelines=timelines, seed=seed, threads=threads, overrides=overrides
    )
    return execute(plan(request, load_game(server, patch)))
