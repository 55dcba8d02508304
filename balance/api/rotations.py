"""`petbalance.rotation` and `petbalance.gate`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..jobs.rotation import job as jobs
from ..reports.rotation.result import GateResult, RotationResult, SpecsResult
from ..runtime import engine
from ..scenarios.game.documents import ScenarioLike
from ..scenarios.inputs.overrides import with_options


def rotation(
    spec: ScenarioLike | None = None,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    matrix: str | Sequence[str] | None = None,
    audit: bool = False,
) -> RotationResult | SpecsResult:
    """Play a specialization: a name such as "mage/fire", or a file, preset or mapping that has `spec`.

    `timelines` and `seed` default to the scenario's, else to 500 and 1. `threads` defaults to every core, and never
    changes the result. `overrides` sets dotted keys, as in `{"encounter": "pack"}`. `audit` also accounts for each
    learned ability and idle window. With `matrix` ("ready", "beta", "all", or a list of names) those specs run side
    by side, 100 timelines each by default, and `spec` is optional. Bad input raises ScenarioError.
    """
    job = jobs.plan(spec, matrix, with_options(overrides, timelines=timelines, seed=seed), audit)
    return job.run(engine.thread_count(threads))


def gate(
    spec: ScenarioLike = "ready",
    *,
    levels: Sequence[int] = (),
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> GateResult:
    """Check how a specialization behaves, at `levels` or in every level bracket. See the result's `passed`.

    `spec` is as for `rotation`, or "ready", "beta", "all", or names with commas between.
    """
    job = jobs.plan_gate(spec, with_options(overrides, seed=seed), levels)
    return job.run()
