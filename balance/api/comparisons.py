"""`petbalance.compare`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ..jobs.compare import job
from ..jobs.compare.sides import SideLike
from ..reports.comparison.result import Comparison
from ..runtime import engine
from ..scenarios.inputs.fields import validated


def compare(
    base: SideLike | None = None,
    candidate: SideLike | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    patch: str | os.PathLike[str] | None = None,
    timelines: int | None = None,
    seed: int | None = None,
    threshold: float = 0.5,
    fail_on: str | Iterable[str] = (),
    threads: int | None = None,
) -> Comparison:
    """Compare two sides on paired timelines.

    A side is a scenario (file, preset or mapping), a folder of them, a baseline, the result of `simulate`, `arena` or
    `rotation` (stored or not), or `"REVISION:PATH"` in git. With no `candidate`, a revision is compared with the
    working tree, and anything else with itself as this engine runs it. `overrides` and the SQL file `patch` change the
    candidate. A patch needs no `base`, and gives a base the server's values of the numbers that it changes.
    A change counts from `threshold` percent. The gates of `fail_on` are judged in `Comparison.failures`.
    Bad input raises ScenarioError or StorageError.
    """
    terms = validated(job.Terms, {"timelines": timelines, "seed": seed, "threshold": threshold, "fail_on": fail_on})
    plan = job.plan(base, candidate, overrides or {}, patch, terms)
    return plan.run(engine.thread_count(threads))
