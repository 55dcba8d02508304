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
from .output import (
    BEST_WINDOW,
    FIRST_ABILITY,
    FIRST_COUNT,
    HEALTH_LEFT,
    LENGTH_MS,
    LOG_FIELDS,
    STARVED_MS,
    TALLIES,
    WASTED,
)

MAX_BATCH = 2048  # Keeps a lane's 32-bit tallies from overflowing in the longest fight.

_local = threading.local()


class Details(NamedTuple):
    """Results that mean something only where the plan's settings ask for them. Timelines are the last axis."""

    health_left: NDArray[np.float64]  # The main target's; 0 or less if it died.
    best_window: NDArray[np.float64]  # Damage. Infinite if a window held over MAX_BURST_HITS hits.
    crits: NDArray[np.float64]  # By ability.
    misses: NDArray[np.float64]
    counters: NDArray[np.float64]  # By counter.


class Batch(NamedTuple):
    """Results for a run of timelines, which are the last axis where there is one."""

    length_ms: NDArray[np.float64]
    starved_ms: NDArray[np.float64]
    wasted: NDArray[np.float64]
    damage: NDArray[np.float64]  # By ability.
    luck: NDArray[np.float32]  # By sum of luck, if the plan keeps any. Each has a mean of zero.
    details: Details | None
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


def _detail_rows(settings: Settings) -> int:
    if settings.keeps_counts:
        return FIRST_COUNT + 2 * settings.abilities + settings.end_counter - settings.first_counter
    return FIRST_COUNT if settings.target_health or settings.burst_window_ms else 0


def _details(blocks: NDArray[np.float64], abilities: int, timelines: int) -> Details:
    first_miss = FIRST_COUNT + abilities
    first_counter = first_miss + abilities
    blocks[:, FIRST_COUNT:first_counter] = np.diff(blocks[:, FIRST_COUNT:first_counter], axis=0, prepend=0)
    rows = _by_timeline(blocks, timelines)
    return Details(
        health_left=rows[HEALTH_LEFT],
        best_window=rows[BEST_WINDOW],
        crits=rows[FIRST_COUNT:first_miss],
        misses=rows[first_miss:first_counter],
        counters=rows[first_counter:],
    )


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
    details = np.zeros((len(results), _detail_rows(settings), WIDTH))
    log = np.empty((log_capacity, len(LOG_FIELDS)))
    sums = np.zeros(len(TALLIES) * settings.abilities + settings.auras + 2 * windows)
    if not hasattr(_local, "workspace"):
        _local.workspace = allocate(Fight).view(np.uint8)
    keys = seed & 0xFFFFFFFF, seed >> 32
    logged = run_timelines(
        plan.view(np.uint8), _local.workspace, *keys, first, timelines, results, luck, details, sums, log
    )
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
        details=_details(details, settings.abilities, timelines) if details.size else None,
        window_damage=columns[first_window:],
        tallies=sums[:first_aura].reshape(-1, len(TALLIES)).T,
        uptime_ms=sums[first_aura : first_aura + settings.auras],
        window_sums=sums[first_aura + settings.auras :].reshape(-1, 2).T,
        log=log[:logged],
    )
