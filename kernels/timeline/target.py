"""What is made of the damage dealt, hit by hit: the target's health, and each timeline's best burst window."""

import numpy as np

from ..jit import called, inlined
from ..lanes import WIDTH, Floats, any_lane, lane_at, maximum, splat, to_total, where
from ..vocabulary import MAX_BURST_HITS
from .clocks import next_multiple_ms, set_clock
from .layout import Burst, Fight, Plan


@inlined
def reset_target(plan: Plan, fight: Fight) -> None:
    fight.target_health = to_total(splat(plan.settings.target_health))
    if plan.settings.burst_window_ms > 0:
        for lane in range(WIDTH):
            burst = fight.bursts[lane]
            burst.first_hit = burst.end_hit = 0
            burst.dealt = burst.best = 0.0


@inlined
def hurt_target(plan: Plan, fight: Fight, amount: Floats) -> None:
    """Starts the timers whose health this damage passes, and ends the fights in which it kills."""
    before = fight.target_health
    after = before - to_total(amount)
    fight.target_health = after
    for index in range(plan.settings.timers):
        timer = plan.timers[index]
        if timer.start_health > 0:
            passed = (before >= timer.start_health) & (after < timer.start_health)
            if any_lane(passed):
                set_clock(fight, timer.clock, passed, next_multiple_ms(fight.now_ms, timer.start_grid_ms))
    # A fight lasts at least 1 ms, so that it has a DPS.
    fight.end_ms = where((before > 0) & (after <= 0), maximum(fight.now_ms, 1), fight.end_ms)


@inlined
def slide_window(burst: Burst, window_ms: int, now_ms: int, amount: float) -> None:
    """Moves one timeline's window on, to end with this hit. The best window always ends with a hit."""
    while burst.first_hit < burst.end_hit and burst.hits[burst.first_hit % MAX_BURST_HITS].at_ms <= now_ms - window_ms:
        burst.first_hit += 1
    if burst.end_hit - burst.first_hit == MAX_BURST_HITS:
        burst.best = np.inf
    hit = burst.hits[burst.end_hit % MAX_BURST_HITS]
    hit.at_ms, hit.dealt_before = now_ms, burst.dealt
    burst.end_hit += 1
    burst.dealt += amount
    burst.best = max(burst.best, burst.dealt - burst.hits[burst.first_hit % MAX_BURST_HITS].dealt_before)


@called
def follow_damage(plan: Plan, fight: Fight, target: int, amount: Floats) -> None:
    """Takes in a hit or tick on one of the targets. Its amount is 0 in lanes that take no part."""
    settings = plan.settings
    if settings.target_health > 0 and target == 0:
        hurt_target(plan, fight, amount)
    if settings.burst_window_ms > 0:
        for lane in range(WIDTH):  # Lane by lane, as each has its own number of hits in the window.
            dealt = lane_at(amount, lane)
            if dealt > 0:
                slide_window(fight.bursts[lane], settings.burst_window_ms, lane_at(fight.now_ms, lane), dealt)
