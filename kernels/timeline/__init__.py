"""The timeline kernel: pets against target dummies, a fight to a SIMD lane."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..lanes import WIDTH
from ..records import allocate, dtype_of
from ..vocabulary import Settings
from .layout import Fight, Plan, Tally
from .loop import FIRST_ABILITY, LENGTH_MS, LOG_FIELDS, STARVED_MS, WASTED, run_timelines

MAX_BATCH = 2048  # Keeps a lane's 32-bit tallies from overflowing in the longest fight.
TALLIES: tuple[str, ...] = dtype_of(Tally).names or ()

_local = threading.local()


class Batch(NamedTuple):
    """Results for a run of timelines, which are the last axis where there is one."""

    length_ms: NDArray[np.float64]
    starved_ms: NDArray[np.float64]
    wasted: NDArray[np.float64]
    damage: NDArray[np.float64]  # By ability.
    window_damage: NDArray[np.float64]  # By window; NaN where the fight ended first.
    tallies: NDArray[np.float64]  # By TALLIES and ability, summed over the timelines.
    uptime_ms: NDArray[np.float64]  # By aura, summed over the timelines.
    log: NDArray[np.float64]  # Of the first timeline, by entry and LOG_FIELDS.


def make_plan(settings: Settings, tables: Mapping[str, Sequence[Any]]) -> NDArray[Any]:
    """Lays rows of the vocabulary out as the kernel reads them."""
    plan = allocate(Plan)
    plan["settings"][0] = settings
    for name, rows in tables.items():
        plan[name][0, : len(rows)] = rows
    return plan


def run_batch(plan: NDArray[Any], seed: int, first: int, timelines: int, log_capacity: int = 0) -> Batch:
    """Simulates timelines `first` onwards on the calling thread, without the GIL."""
    if not 0 < timelines <= (1 if log_capacity else MAX_BATCH):
        raise ValueError(f"a batch cannot hold {timelines} timelines")
    settings = Settings(*plan["settings"][0].item())
    first_window = FIRST_ABILITY + settings.abilities
    results = np.empty(
        (-(-timelines // WIDTH), first_window - settings.longest_ms // -settings.sample_ms, WIDTH)
    )
    log = np.empty((log_capacity, len(LOG_FIELDS)))
    fight = _workspace(settings, seed, tracing=log_capacity > 0)
    logged = run_timelines(plan.view(np.uint8), fight.view(np.uint8), first, timelines, results, log)
    if logged > log_capacity:
        return run_batch(plan, seed, first, timelines, logged)
    columns = results.transpose(1, 0, 2).reshape(results.shape[1], -1)[:, :timelines]
    tallies = fight["tallies"][0, : settings.abilities]
    return Batch(
        length_ms=columns[LENGTH_MS],
        starved_ms=columns[STARVED_MS],
        wasted=columns[WASTED],
        damage=columns[FIRST_ABILITY:first_window],
        window_damage=columns[first_window:],
        tallies=np.array([tallies[name] for name in TALLIES], float).sum(axis=2),
        uptime_ms=fight["auras"]["uptime_ms"][0, : settings.auras].sum(axis=1, dtype=float),
        log=log[:logged],
    )


def _workspace(settings: Settings, seed: int, tracing: bool) -> NDArray[Any]:
    if not hasattr(_local, "fight"):
        _local.fight = allocate(Fight)
    fight: NDArray[Any] = _local.fight
    fight["tallies"][0, : settings.abilities].view(np.uint8).fill(0)
    fight["auras"]["uptime_ms"][0, : settings.auras] = 0
    fight["seed_low"], fight["seed_high"] = np.array([seed & 0xFFFFFFFF, seed >> 32], np.uint32).view(
        np.int32
    )
    fight["tracing"] = tracing
    return fight
