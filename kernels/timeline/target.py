"""What is made of the damage dealt, step by step: the target's health, and each timeline's best burst window."""

import numpy as np

from ..jit import called, inlined
from ..lanes import WIDTH, Totals, any_lane, lane_at, maximum, splat, to_total, where
from ..vocabulary import MAX_BURST_HITS, NONE
from .clocks import next_multiple_ms, set_clock
from .layout import Burst, Fight, Plan


@inlined
def reset_target(plan: Plan, fight: Fight) -> None:
    fight.target_health = to_total(splat(plan.settings.target_health))
    fight.cleave_damage = fight.followed_damage = to_total(splat(0.0))
    if plan.settings.burst_window_ms > 0:
        for lane in range(WIDTH):
            burst = fight.bursts[lane]
            burst.first_hit = burst.end_hit = 0
            burst.dealt = burst.best = 0.0


@inlined
def hurt_target(plan: Plan, fight: Fight, after: Totals) -> None:
    """Sets the target's health, starts the timers whose health it passes, and ends the fights in which it is gone."""
    before = fight.target_health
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
def slide_window(burst: Burst, window_ms: int, now_ms: int, dealt: float) -> None:
    """Moves one timeline's window on, to end with the hit that has brought its damage to `dealt`."""
    while burst.first_hit < burst.end_hit and burst.hits[burst.first_hit % MAX_BURST_HITS].at_ms <= now_ms - window_ms:
        burst.first_hit += 1
    if burst.end_hit - burst.first_hit == MAX_BURST_HITS:
        burst.best = np.inf
    hit = burst.hits[burst.end_hit % MAX_BURST_HITS]
    hit.at_ms, hit.dealt_before = now_ms, burst.dealt
    burst.end_hit += 1
    burst.dealt = dealt
    burst.best = max(burst.best, burst.dealt - burst.hits[burst.first_hit % MAX_BURST_HITS].dealt_before)


@called
def follow_damage(plan: Plan, fight: Fight) -> None:
    """Takes in whatever the last step dealt. It stands outside the step, which is faster for having no call to it."""
    settings, dealt = plan.settings, to_total(splat(0.0))
    for index in range(settings.abilities):
        if plan.abilities[index].victim_health == NONE:
            dealt += fight.abilities[index].damage
    if settings.target_health > 0:
        hurt_target(plan, fight, settings.target_health - (dealt - fight.cleave_damage))
    if settings.burst_window_ms > 0 and any_lane(dealt > fight.followed_damage):
        fight.followed_damage = dealt
        for lane in range(WIDTH):  # Lane by lane, as each has its own number of hits in the window.
            burst, own = fight.bursts[lane], lane_at(fight.followed_damage, lane)
            if own > burst.dealt:
                slide_window(burst, settings.burst_window_ms, lane_at(fight.now_ms, lane), own)
