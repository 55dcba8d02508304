"""Autocast: which ability to use now, and when there will next be one."""

import math

from ..combat import whole_ms
from ..jit import inlined
from ..lanes import Floats, Ints, Mask, any_lane, count, first_lane, maximum, minimum, only, splat, where
from ..rolls import below
from ..vocabulary import NEVER_MS, NONE, ONE, Rotation, Usage
from .clocks import next_multiple_ms, set_clock
from .layout import Fight, Plan, RotationState
from .luck import note_choice
from .resources import affordable_ms, pay, regenerate
from .stats import span_ms
from .timers import draw, start_timer


@inlined
def ready_ms(plan: Plan, fight: Fight, state: RotationState, index: int) -> Ints:
    """When an ability could be used if it were free."""
    usage, ability = plan.abilities[index].usage, fight.abilities[index]
    at_ms = maximum(maximum(fight.cooled_ms[usage.cooldown], fight.now_ms), usage.first_ms)
    if usage.gcd != NONE:
        at_ms = maximum(at_ms, state.gcd_ends_ms)
    if usage.waits_for_dot:
        at_ms = maximum(at_ms, ability.dot_ends_ms)
    return at_ms if usage.needs == ONE else where(fight.stats[usage.needs] > 0, at_ms, NEVER_MS)


@inlined
def could_be_ready(fight: Fight, rotation: Rotation, usage: Usage, lanes: Mask, by_ms: Ints) -> Mask:
    """The quick parts of `ready_ms` and `is_wanted`, which rule out most of a long list."""
    lanes &= fight.cooled_ms[usage.cooldown] <= by_ms
    if usage.ceiling < math.inf:
        lanes &= fight.pools[rotation.pool].amount < usage.ceiling
    return lanes if usage.needs == ONE else lanes & (fight.stats[usage.needs] > 0)


@inlined
def swung_now(fight: Fight, rotation: Rotation) -> Mask:
    if rotation.swing_timer == NONE:
        return splat(False)
    return fight.timers[rotation.swing_timer].fired_ms == fight.now_ms


@inlined
def noticed_ms(fight: Fight, rotation: Rotation, state: RotationState, usable_ms: Ints, on_gcd: bool) -> Ints:
    """A polling pet decides once an instant: when its GCD ends, at each poll after that, and as it swings."""
    usable_ms = maximum(usable_ms, state.last_cast_ms + 1)
    poll_ms = state.gcd_ends_ms + next_multiple_ms(maximum(usable_ms - state.gcd_ends_ms, 0), rotation.poll_ms)
    if on_gcd:
        return poll_ms
    return where(swung_now(fight, rotation) & (usable_ms == fight.now_ms), usable_ms, poll_ms)


@inlined
def is_wanted(fight: Fight, rotation: Rotation, usage: Usage, at_ms: Ints) -> Mask:
    """The conditions of a priority list that no stat can hold."""
    wanted = at_ms + usage.time_left_ms <= fight.end_ms if usage.time_left_ms > 0 else splat(True)
    return wanted & (fight.pools[rotation.pool].amount < usage.ceiling) if usage.ceiling < math.inf else wanted


@inlined
def price_of(fight: Fight, usage: Usage) -> Floats:
    return maximum(fight.stats[usage.cost], usage.reserve)


@inlined
def is_usable(plan: Plan, fight: Fight, index: int, ability: int, lanes: Mask) -> Mask:
    rotation, state, usage = plan.rotations[index], fight.rotations[index], plan.abilities[ability].usage
    usable = lanes & (ready_ms(plan, fight, state, ability) == fight.now_ms)
    usable &= is_wanted(fight, rotation, usage, fight.now_ms)
    if rotation.pool != NONE:
        usable &= fight.pools[rotation.pool].amount >= price_of(fight, usage)
    if rotation.poll_ms > 0 and any_lane(usable):
        usable &= noticed_ms(fight, rotation, state, fight.now_ms, usage.gcd != NONE) == fight.now_ms
    return usable


@inlined
def schedule_decision(plan: Plan, fight: Fight, index: int, lanes: Mask) -> None:
    """Sets the clock to the next chance of any ability, and notes the stretch of starving before it."""
    rotation, state = plan.rotations[index], fight.rotations[index]
    first_ready_ms = first_usable_ms = first_chance_ms = splat(NEVER_MS)
    for ability in range(rotation.end_ability - 1, rotation.first_ability - 1, -1):
        usage = plan.abilities[ability].usage
        if not any_lane(could_be_ready(fight, rotation, usage, lanes, first_chance_ms)):
            continue  # Most come after the closing filler.
        at_ms = ready_ms(plan, fight, state, ability)
        at_ms = where(is_wanted(fight, rotation, usage, at_ms), at_ms, NEVER_MS)
        first_ready_ms = minimum(first_ready_ms, at_ms)
        if rotation.pool != NONE and any_lane(lanes & (fight.pools[rotation.pool].amount < price_of(fight, usage))):
            at_ms = maximum(at_ms, affordable_ms(plan, fight, rotation.pool, price_of(fight, usage)))
        first_usable_ms = minimum(first_usable_ms, at_ms)
        if rotation.poll_ms > 0:
            at_ms = noticed_ms(fight, rotation, state, at_ms, usage.gcd != NONE)
        first_chance_ms = minimum(first_chance_ms, at_ms)
    state.starving_from_ms = where(lanes, first_ready_ms, state.starving_from_ms)
    state.starving_until_ms = where(lanes, first_usable_ms, state.starving_until_ms)
    set_clock(fight, rotation.clock, lanes, first_chance_ms)


@inlined
def count_starving(fight: Fight, state: RotationState, lanes: Mask) -> None:
    starved_ms = minimum(fight.now_ms, state.starving_until_ms) - state.starving_from_ms
    fight.starved_ms += only(lanes, maximum(starved_ms, 0))


@inlined
def catch_up(plan: Plan, fight: Fight, index: int, lanes: Mask) -> None:
    """Settles the time since the last decision."""
    rotation = plan.rotations[index]
    if rotation.counts_starving:
        count_starving(fight, fight.rotations[index], lanes)
    if rotation.pool != NONE:
        # A polling pet decides as part of its swing, which comes before that instant's regeneration.
        regenerate(plan, fight, rotation.pool, lanes, fight.now_ms - count(swung_now(fight, rotation)))


@inlined
def draw_place(plan: Plan, fight: Fight, index: int, lanes: Mask) -> Ints:
    """Gives each usable ability a place, from 0, and draws one of those."""
    rotation, options = plan.rotations[index], splat(0)
    for ability in range(rotation.first_ability, rotation.end_ability):
        usable = is_usable(plan, fight, index, ability, lanes)
        fight.abilities[ability].place = where(usable, options, NONE)
        options += count(usable)
    if not any_lane(options > 1):
        return splat(0)
    drawn = below(draw(fight, rotation.stream, fight.rotations[index].casts, 0).table, options)
    if plan.luck_sums > 0:
        note_choice(plan, fight, rotation, options, drawn)
    return drawn


@inlined
def begin_cast(plan: Plan, fight: Fight, index: int, ability: int, lanes: Mask) -> bool:
    """Pays for an ability and starts its cooldowns. Says whether it takes effect at once."""
    rotation, state, usage = plan.rotations[index], fight.rotations[index], plan.abilities[ability].usage
    if rotation.pool != NONE:
        pay(plan, fight, rotation.pool, lanes, fight.stats[usage.cost])
        fight.logged_resource = first_lane(fight.pools[rotation.pool].amount)
    # At least 1 ms, or an ability that has become free could repeat for ever within an instant.
    cooled_ms = fight.now_ms + max(usage.cooldown_ms, 1)
    if usage.varying_cooldown != NONE:
        cooled_ms = fight.now_ms + whole_ms(span_ms(fight, usage.varying_cooldown))
    fight.cooled_ms[usage.cooldown] = where(lanes, cooled_ms, fight.cooled_ms[usage.cooldown])
    if usage.gcd != NONE:
        state.gcd_ends_ms = where(lanes, fight.now_ms + whole_ms(span_ms(fight, usage.gcd)), state.gcd_ends_ms)
    state.last_cast_ms = where(lanes, fight.now_ms, state.last_cast_ms)
    state.casts += count(lanes)
    if usage.cast_timer != NONE:
        start_timer(plan, fight, usage.cast_timer, lanes)
    return usage.cast_timer == NONE
