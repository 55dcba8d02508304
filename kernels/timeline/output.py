"""Copies results, tallies and the log out of a fight, into the caller's arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..jit import called, inlined
from ..lanes import WIDTH, as_lanes, splat, sum_of, to_float, to_total
from .layout import Fight, Plan

# A timeline's results: these, then the damage of each ability, then, if there is room, that of each window.
LENGTH_MS, STARVED_MS, WASTED, FIRST_ABILITY = range(4)
# Its details, if the plan asks for any: these, then the crits and the misses of each ability, then each counter.
HEALTH_LEFT, BEST_WINDOW, FIRST_COUNT = range(3)
LOG_FIELDS = ("time_ms", "kind", "index", "outcome", "target", "amount", "absorbed", "resource")
TALLIES = (
    *("casts", "hits", "crits", "glances", "blocks", "misses", "dodges", "parries", "ticks", "dot_uptime_ms"),
    *("tick_damage", "absorbed"),
)


@inlined
def flush_log(fight: Fight, log: NDArray[np.float64], written: int) -> int:
    """Counts on past the end of `log`, so that the caller learns how large it must be."""
    for position in range(min(fight.logged, len(log) - written)):
        e, row = fight.log[position], written + position
        log[row, 0], log[row, 1], log[row, 2], log[row, 3] = e.time_ms, e.kind, e.index, e.outcome
        log[row, 4], log[row, 5], log[row, 6], log[row, 7] = e.target, e.amount, e.absorbed, e.resource
    written += fight.logged
    fight.logged, fight.logged_resource = 0, np.nan
    return written


@inlined
def write_results(plan: Plan, fight: Fight, rows: Any) -> None:
    rows[LENGTH_MS], rows[STARVED_MS] = to_total(to_float(fight.end_ms)), to_total(to_float(fight.starved_ms))
    rows[WASTED] = fight.wasted
    first_sample = FIRST_ABILITY + plan.settings.abilities
    for index in range(plan.settings.abilities):
        rows[FIRST_ABILITY + index] = fight.abilities[index].damage
    for index in range(len(rows) - first_sample):
        rows[first_sample + index] = fight.windows[index].damage


@called
def write_details(plan: Plan, fight: Fight, details: NDArray[np.float64]) -> None:
    """Fills `details[row, lane]`. Crits and misses are running totals, as in a Tally."""
    settings, rows = plan.settings, as_lanes(details)
    rows[HEALTH_LEFT] = fight.target_health
    if settings.burst_window_ms > 0:
        for lane in range(WIDTH):
            details[BEST_WINDOW, lane] = fight.bursts[lane].best
    if not settings.keeps_counts:
        return
    for index in range(settings.abilities):
        rows[FIRST_COUNT + index] = to_total(to_float(fight.tallies[index].crits))
        rows[FIRST_COUNT + settings.abilities + index] = to_total(to_float(fight.tallies[index].misses))
    for offset in range(settings.end_counter - settings.first_counter):
        counter = plan.dependents[settings.first_counter + offset]
        rows[FIRST_COUNT + 2 * settings.abilities + offset] = to_total(fight.stats[counter])


@inlined
def write_luck(plan: Plan, fight: Fight, rows: Any) -> None:
    for index in range(plan.luck_sums):
        rows[index] = fight.luck[index]


@called
def drain_tallies(plan: Plan, fight: Fight, sums: NDArray[np.float64]) -> None:
    """Sums the lanes' tallies into `sums`, and clears them: TALLIES by ability, uptime by aura, then windows."""
    at, nothing = 0, to_total(splat(0.0))
    for index in range(plan.settings.abilities):
        t = fight.tallies[index]
        counts = t.casts, t.hits, t.crits, t.glances, t.blocks, t.misses, t.dodges, t.parries, t.ticks, t.dot_uptime_ms
        for offset in range(len(counts)):
            sums[at + offset] = sum_of(counts[offset])
        sums[at + len(counts)], sums[at + len(counts) + 1] = sum_of(t.tick_damage), sum_of(t.absorbed)
        t.casts = t.hits = t.crits = t.glances = t.blocks = t.misses = t.dodges = t.parries = splat(0)
        t.ticks = t.dot_uptime_ms = splat(0)
        t.tick_damage = t.absorbed = nothing
        at += len(counts) + 2
    for index in range(plan.settings.auras):
        sums[at], fight.auras[index].uptime_ms = sum_of(fight.auras[index].uptime_ms), splat(0)
        at += 1
    for index in range((len(sums) - at) // 2):
        window = fight.windows[index]
        sums[at], sums[at + 1] = sum_of(window.summed_damage), sum_of(window.fights)
        window.summed_damage, window.fights = nothing, splat(0)
        at += 2
