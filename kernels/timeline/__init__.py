"""The timeline kernel: pets against target dummies, a fight to a SIMD lane."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..lanes import WIDTH
from ..records import allocate
from ..vocabulary import Settings
from .layout import Fight, Plan
from .loop import run_timelines
from .output import FIRST_ABILITY, LENGTH_MS, LOG_FIELDS, STARVED_MS, TALLIES, WASTED

MAX_BATCH = 2048  # Keeps a lane's 32-bit tallies from overflowing in the longest fight.

_local = threading.local()


class Batch(NamedTuple):
    """Results for a run of timelines, which are the last axis where there is one."""

    length_ms: NDArray[np.float64]
    starved_ms: NDArray[np.float64]
    wasted: NDArray[np.float64]
    damage: NDArray[np.float64]  # By ability.
    luck: NDArray[np.float32]  # By sum of luck, if the plan keeps any. Each has a mean of zero.
    window_damage: NDArray[np.float64]  # By window, if kept; NaN where the fight ended first.
    tallies: NDArray[np.float64]  # By TALLIES and ability, summed over the timelines.
    uptime_ms: NDArray[np.float64]  # By aura, summed over the timelines.
    window_sums: NDArray[np.float64]  # Damage, and the number of fights that filled it, by window.
    log: NDArray[np.float64]  # Of the first timeline, by entry and LOG_FIELDS.


def make_plan(settings: Settings, tables: Mapping[str, Sequence[Any]], luck_sums: int = 0) -> NDArray[Any]:
    """Lays rows of the vocabulary out as the kernel reads them."""
    plan = allocate(Plan)
    plan["settings"][0] = settings
    plan["luck_sums"][0] = luck_sums
    for name, rows in tables.items():
        plan[name][0, : len(rows)] = rows
    return plan


def _by_timeline(blocks: NDArray[Any], timelines: int) -> NDArray[Any]:
    """Turns `blocks[block, column, lane]` into `[column, timeline]`."""
    return blocks.transpose(1, 0, 2).reshape(blocks.shape[1], len(blocks) * WIDTH)[:, :timelines]


def run_batch(
    plan: NDArray[Any], seed: int, first: int, timelines: int, keep_windows: bool = False, log_capacity: int = 0
) -> Batch:
    """Simulates timelines `first` onwards on the calling thread, without the GIL."""
    if not 0 < timelines <= (1 if log_capacity else MAX_BATCH):
        raise ValueError(f"a batch cannot hold {timelines} timelines")
    settings = Settings(*plan["settings"][0].item())
    first_window, windows = FIRST_ABILITY + settings.abilities, -(-settings.longest_ms // settings.sample_ms)
    results = np.empty((-(-timelines // WIDTH), first_window + windows * keep_windows, WIDTH))
    luck = np.empty((len(results), plan["luck_sums"][0], WIDTH), np.float32)
    log = np.empty((log_capacity, len(LOG_FIELDS)))
    sums = np.zeros(len(TALLIES) * settings.abilities + settings.auras + 2 * windows)
    if not hasattr(_local, "workspace"):
        _local.workspace = allocate(Fight).view(np.uint8)
    keys = seed & 0xFFFFFFFF, seed >> 32
    logged = run_timelines(plan.view(np.uint8), _local.workspace, *keys, first, timelines, results, luck, sums, log)
    if logged > log_capacity:
        return run_batch(plan, seed, first, timelines, keep_windows, logged)
    columns = _by_timeline(results, timelines)
    first_aura = len(TALLIES) * settings.abilities
    return Batch(
        length_ms=columns[LENGTH_MS],
        starved_ms=columns[STARVED_MS],
        wasted=columns[WASTED],
        damage=columns[FIRST_ABILITY:first_window],
        luck=_by_timeline(luck, timelines),
        window_damage=columns[first_window:],
        tallies=sums[:first_aura].reshape(-1, len(TALLIES)).T,
        uptime_ms=sums[first_aura : first_aura + settings.auras],
        window_sums=sums[first_aura + settings.auras :].reshape(-1, 2).T,
        log=log[:logged],
    )
