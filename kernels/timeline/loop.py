"""The event loop.

Every lane keeps its own time. A step takes the earliest event of any lane, and settles it in all the lanes
whose next event is on the same clock. Serving the laggard keeps the lanes close, so steps stay full.
"""

import numpy as np
from numpy.typing import NDArray

from .. import vocabulary as v
from ..jit import entry_point, inlined
from ..lanes import WIDTH, Ints, Mask, any_lane, as_lanes, count, lane_numbers, lowest, minimum, splat, to_total, where
from ..records import viewer
from .abilities import use_ability
from .auras import expire_auras
from .blocks import close_tallies, reset_state, wind_clocks
from .clocks import CLOCK_BITS, NO_CLOCK, set_clock
from .dots import tick
from .layout import Fight, Plan
from .output import drain_tallies, flush_log, write_details, write_luck, write_results
from .procs import run_events
from .rotations import begin_cast, catch_up, could_be_ready, draw_place, is_usable, schedule_decision
from .target import follow_damage
from .timers import run_out

ENDED = 2**31 - 1  # Sorts last, and is on no clock.

_as_plan, _as_fight = viewer(Plan), viewer(Fight)


@inlined
def next_events(plan: Plan, fight: Fight) -> Ints:
    first = fight.due[0]
    for clock in range(1, plan.settings.clocks):
        first = minimum(first, fight.due[clock])
    return where((first >> CLOCK_BITS) <= fight.end_ms, first, ENDED)


@inlined
def run_schedule(plan: Plan, fight: Fight, clock: int, now_ms: int, lanes: Mask) -> None:
    """No lane can pass a timed event, so all arrive at it together and one cursor serves them."""
    if fight.next_scheduled < plan.settings.schedule and plan.schedule[fight.next_scheduled].at_ms == now_ms:
        proc = plan.schedule[fight.next_scheduled].proc
        run_events(plan, fight, proc, proc + 1, lanes)
        fight.next_scheduled += 1
    more = fight.next_scheduled < plan.settings.schedule
    set_clock(fight, clock, lanes, splat(plan.schedule[fight.next_scheduled].at_ms if more else v.NEVER_MS))


@inlined
def take_sample(plan: Plan, fight: Fight, clock: int, lanes: Mask) -> None:
    """Closes one window: the earliest that any of these lanes has reached."""
    settings, total = plan.settings, to_total(splat(0.0))
    now_ms = lowest(where(lanes, fight.now_ms, v.NEVER_MS))
    lanes &= fight.now_ms == now_ms
    for index in range(settings.abilities):
        if plan.abilities[index].is_pet_damage:
            total += fight.abilities[index].damage
    window = fight.windows[(now_ms - 1) // settings.sample_ms]
    window.damage = where(lanes, total - fight.sampled_damage, window.damage)
    window.summed_damage += where(lanes, window.damage, 0.0)
    window.fights += count(lanes)
    fight.sampled_damage = where(lanes, total, fight.sampled_damage)
    next_ms = min(now_ms + settings.sample_ms, settings.longest_ms) if now_ms < settings.longest_ms else v.NEVER_MS
    set_clock(fight, clock, lanes, splat(next_ms))


@inlined
def decide(plan: Plan, fight: Fight, index: int, lanes: Mask) -> None:
    rotation, undecided = plan.rotations[index], lanes
    catch_up(plan, fight, index, lanes)
    drawn = draw_place(plan, fight, index, lanes) if rotation.at_random else splat(0)
    for ability in range(rotation.first_ability, rotation.end_ability):
        if rotation.at_random:
            casts = fight.abilities[ability].place == drawn
        elif any_lane(could_be_ready(fight, rotation, plan.abilities[ability].usage, undecided, fight.now_ms)):
            casts = is_usable(plan, fight, index, ability, undecided)
        else:
            continue
        if any_lane(casts):
            undecided &= ~casts
            if begin_cast(plan, fight, index, ability, casts):
                use_ability(plan, fight, ability, casts)
    schedule_decision(plan, fight, index, lanes)


@inlined
def step(plan: Plan, fight: Fight) -> bool:
    """Says whether any lane had an event left."""
    events = next_events(plan, fight)
    earliest = lowest(events)
    if earliest == ENDED:
        return False
    clock = earliest & NO_CLOCK
    lanes, fight.now_ms = (events & NO_CLOCK) == clock, events >> CLOCK_BITS
    kind, index = plan.clocks[clock].kind, plan.clocks[clock].subject
    if kind == v.TIMER:
        use_ability(plan, fight, plan.timers[index].ability, run_out(plan, fight, index, lanes))
    elif kind == v.DECISION:
        decide(plan, fight, index, lanes)
    elif kind == v.TICK:
        tick(plan, fight, index, lanes)
    elif kind == v.EXPIRY:
        expire_auras(plan, fight, lanes)
    elif kind == v.SCHEDULE:
        run_schedule(plan, fight, clock, earliest >> CLOCK_BITS, lanes)
    else:
        take_sample(plan, fight, clock, lanes)
    return True


@entry_point
def run_timelines(
    packed_plan: NDArray[np.uint8],
    workspace: NDArray[np.uint8],
    seed_low: int,
    seed_high: int,
    first: int,
    timelines: int,
    results: NDArray[np.float64],
    luck: NDArray[np.float32],
    details: NDArray[np.float64],
    sums: NDArray[np.float64],
    log: NDArray[np.float64],
) -> int:
    """Fills `results[block, column, lane]`, `luck` and `details` likewise, `sums` and `log`.

    Gives the length that the log needs.
    """
    plan, fight, written = _as_plan(packed_plan), _as_fight(workspace), 0
    fight.seed_low, fight.seed_high, fight.tracing = seed_low, seed_high, len(log) > 0
    follows_damage = plan.settings.target_health > 0 or plan.settings.burst_window_ms > 0
    for block in range(len(results)):
        offsets = lane_numbers() + block * WIDTH
        lanes, fight.timeline = offsets < timelines, offsets + first
        reset_state(plan, fight)
        wind_clocks(plan, fight, lanes)
        run_events(plan, fight, 0, plan.settings.opening_procs, lanes)
        running = True
        while running:
            if fight.tracing:
                written = flush_log(fight, log, written)
            running = step(plan, fight)
            if follows_damage:
                follow_damage(plan, fight)
        close_tallies(plan, fight, lanes)
        write_results(plan, fight, as_lanes(results[block]))
        write_luck(plan, fight, as_lanes(luck[block]))
        if details.size:
            write_details(plan, fight, details[block])
    drain_tallies(plan, fight, sums)
    return written
