"""The functions for one pet scenario, and for stored results."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..jobs import run
from ..reports.run.result import Result
from ..runtime.job import Context, execute
from ..scenarios.game.database import bundled
from ..scenarios.game.documents import ScenarioLike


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
    request = run.Request(
        scenario=scenario,
        timelines=timelines,
        target_error=target_error,
        seed=seed,
        threads=threads,
        overrides=overrides,
        stream=stream,
    )
    context = Context(out=None if out is None else Path(out), overwrite=overwrite)
    return execute(run.plan(request, bundled()), context)
