"""`petbalance.arena`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..jobs.arena import job as jobs
from ..reports.arena.result import ArenaResult, MatrixResult
from ..runtime import engine
from ..scenarios.game.documents import ScenarioLike
from ..scenarios.inputs.overrides import with_options


def arena(
    config: ScenarioLike | None = None,
    *,
    matches: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    matrix: int | str | None = None,
    pet_worth: bool = False,
) -> ArenaResult | MatrixResult:
    """Play arena matches from a match config: a JSON or TOML file, a preset's name, or a mapping.

    `matches` and `seed` default to the config's, else to 10,000 and 1. `threads` defaults to every core, and never
    changes the result. `overrides` sets dotted keys, as in `{"tuning.spell_lock.lockout_s": 8}`. With `matrix`
    ("1v1", "2v2" or "3v3") every composition plays every other, 100 times a cell by default, and the config is
    optional. `pet_worth` also plays the same matches without each team's pets. Bad input raises ScenarioError.
    """
    job = jobs.plan(config, matrix, with_options(overrides, matches=matches, seed=seed), pet_worth)
    return job.run(engine.thread_count(threads))
