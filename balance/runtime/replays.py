"""Replays a run's first timelines with their logs, to see when cooldowns are up and where the resource stands."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels import vocabulary as v
from ..reports.run.data import Replays
from ..scenarios.pets.cooldowns import cooldown_auras
from ..scenarios.pets.setup import Setup
from ..scenarios.timeline.gauge import with_gauge
from ..scenarios.timeline.plan import Packed
from . import engine

if TYPE_CHECKING:
    import pandas as pd

MOST_REPLAYED = 32
_READINGS_PER_WINDOW = 13  # A prime, so that readings do not keep time with regeneration or the global cooldown.
_STEPS_PER_WINDOW = 20  # At which auras are looked at.


class _Fight(NamedTuple):
    length_ms: float
    log: dict[str, NDArray[np.float64]]  # By the kernel's LOG_FIELDS.

    def entries(self, kind: int, row: int, field: str) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The times of one aura's or ability's entries, and one field of each."""
        is_chosen = (self.log["kind"] == kind) & (self.log["index"] == row)
        return self.log["time_ms"][is_chosen], self.log[field][is_chosen]


def deferred(setup: Setup, timelines: int) -> Callable[[], Replays]:
    """The replays of a run of so many timelines, as a call to make if they are wanted. It can be pickled."""
    count = min(timelines, MOST_REPLAYED)
    return partial(_replayed, setup.packed, setup.pet.state.pool, cooldown_auras(setup), setup.scenario.seed, count)


def _replayed(packed: Packed, pool: int, cooldowns: dict[int, str], seed: int, count: int) -> Replays:
    from ..kernels.timeline import LOG_FIELDS, run_batch

    gauged = with_gauge(packed, pool, round(packed.settings.sample_ms / _READINGS_PER_WINDOW))
    plan = engine.plan_of(gauged.packed)
    fights = []
    capacity = 4096
    for timeline in range(count):
        batch = run_batch(plan, seed, timeline, 1, log_capacity=capacity)
        capacity = max(capacity, 2 * len(batch.log))  # A log that overflows is played twice.
        log = dict(zip(LOG_FIELDS, batch.log.T, strict=True))
        is_wanted = (log["kind"] == v.LOG_AURA) | (log["index"] == gauged.reading)
        fights.append(_Fight(float(batch.length_ms[0]), {field: log[field][is_wanted] for field in log}))
    return Replays(
        timelines=count,
        cooldowns=_cooldown_frame(fights, cooldowns, packed.settings.sample_ms / _STEPS_PER_WINDOW),
        resource=_resource_frame(fights, gauged.reading, packed.settings.sample_ms),
        resource_cap=float(packed.tables["pools"][pool].cap),
    )


def _cooldown_frame(fights: list[_Fight], cooldowns: dict[int, str], step_ms: float) -> pd.DataFrame:
    """A row for each stretch through which a cooldown is up in the same share of the fights that are still going."""
    import pandas as pd

    lengths_ms = np.array([fight.length_ms for fight in fights])
    middles_ms = np.arange(step_ms / 2, lengths_ms.max(), step_ms)
    is_going = middles_ms < lengths_ms[:, None]
    is_up_by_name: dict[str, NDArray[np.bool_]] = {}
    for row, name in cooldowns.items():  # Each pet of a pack has a row of its own.
        is_up = np.array([_is_up(fight, row, middles_ms) for fight in fights]) & is_going
        is_up_by_name[name] = is_up | is_up_by_name.get(name, False)
    rows = []
    for name, is_up in is_up_by_name.items():
        up_pct = 100 * is_up.sum(axis=0) / is_going.sum(axis=0)
        starts = np.flatnonzero(np.diff(up_pct, prepend=-1))
        for start, end in zip(starts, np.append(starts, len(up_pct))[1:], strict=True):
            if up_pct[start]:
                rows.append((name, start * step_ms / 1000, end * step_ms / 1000, up_pct[start]))
    return pd.DataFrame(rows, columns=["aura", "start_s", "end_s", "up_pct"])


def _is_up(fight: _Fight, aura: int, at_ms: NDArray[np.float64]) -> NDArray[np.bool_]:
    changes_ms, stacks = fight.entries(v.LOG_AURA, aura, "amount")
    return np.asarray(np.append(0, stacks)[np.searchsorted(changes_ms, at_ms, side="right")] > 0)


def _resource_frame(fights: list[_Fight], reading: int, window_ms: int) -> pd.DataFrame:
    """The mean and the percentiles of all readings in each window. A window in which the pet is away has no row."""
    import pandas as pd

    times_ms, levels = np.hstack([fight.entries(v.LOG_USE, reading, "resource") for fight in fights])
    last_ms = max(fight.length_ms for fight in fights)
    windows = np.minimum(times_ms, last_ms - 1) // window_ms
    rows = []
    for window in np.unique(windows):
        within = levels[windows == window]
        end_ms = min((window + 1) * window_ms, last_ms)
        rows.append((window * window_ms / 1000, end_ms / 1000, within.mean(), *np.percentile(within, [5, 50, 95])))
    return pd.DataFrame(rows, columns=["start_s", "end_s", "mean", "p5", "p50", "p95"])
