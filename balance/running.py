"""The run job: many timelines of one scenario, gathered into a Result."""

from __future__ import annotations

import functools
import platform
import time
from collections.abc import Callable, Mapping
from importlib import metadata
from typing import Any

from . import engine
from .digests import data_digest, engine_digest
from .reports.provenance import Provenance
from .reports.result import Result
from .scenarios.loading import ScenarioLike, with_options
from .scenarios.resolve import Setup, load
from .tally import BAND_TIMELINES, RunTally

Progress = Callable[[int], None]


def simulate(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Result:
    """Simulate a scenario: a TOML or JSON file, a preset's name, or a mapping with the same keys.

    `timelines` and `seed` default to the scenario's, which are 10,000 and 1 unless it says otherwise.
    `threads` defaults to every core, and never changes the result. `overrides` sets dotted keys, as in
    `{"pet.family": "cat", "tuning.claw.ap_coefficient": 0.08}`. Bad input raises ScenarioError.
    """
    return run(load(scenario, with_options(overrides, timelines=timelines, seed=seed)), engine.thread_count(threads))


def run(setup: Setup, threads: int, progress: Progress | None = None) -> Result:
    scenario = setup.scenario
    tally = RunTally(setup, scenario.timelines)
    engine.warm_up()
    started = time.perf_counter()
    for batch in engine.batches(setup.packed, scenario.seed, scenario.timelines, threads, banded=BAND_TIMELINES):
        tally.add(batch)
        if progress:
            progress(tally.count)
    simulate_s = time.perf_counter() - started
    frames = tally.timelines(), tally.abilities(), tally.auras(), tally.over_time()
    return Result(*frames, provenance=provenance(setup), simulate_s=simulate_s)


def provenance(setup: Setup) -> Provenance:
    scenario, resource = setup.scenario, setup.units[0].family.resource
    return Provenance(
        setup.name, scenario.document(), scenario.seed, dict(versions()), setup.facts, setup.notes, resource
    )


@functools.cache
def versions() -> Mapping[str, str]:
    """`engine` and `data` are digests, which change with any edit that could change a result."""
    try:
        own = metadata.version("petbalance")
    except metadata.PackageNotFoundError:
        own = "unknown"
    libraries = {name: metadata.version(name) for name in ("numba", "numpy", "pandas", "pyarrow")}
    return {
        "petbalance": own,
        "engine": engine_digest(),
        "data": data_digest(),
        "python": platform.python_version(),
    } | libraries
