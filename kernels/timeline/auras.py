"""Auras: stacks, expiry, uptime and absorbs. What an aura does is in the stat sheet."""

from ..jit import called, inlined
from ..lanes import Floats, Ints, Mask, any_lane, count, lowest, minimum, splat, where
from ..vocabulary import EXPIRY_CLOCK, LOG_AURA, NEVER_MS, NONE, Ability
from . import log
from .clocks import CLOCK_BITS, NO_CLOCK, stamped
from .layout import Fight, Plan
from .stats import set_variable


@inlined
def set_expiry(plan: Plan, fight: Fight, index: int, lanes: Mask, at_ms: Ints) -> None:
    state = fight.auras[index]
    was_first = lanes & (state.expiry == fight.first_expiry) & (state.expiry < NEVER_MS << CLOCK_BITS)
    state.expiry = where(lanes, stamped(at_ms, index), state.expiry)
    first = minimum(fight.first_expiry, state.expiry)
    if any_lane(was_first):
        first = state.expiry
        for other in range(plan.settings.auras):
            first = minimum(first, fight.auras[other].expiry)
    fight.first_expiry = first
    fight.due[EXPIRY_CLOCK] = (first & ~NO_CLOCK) | EXPIRY_CLOCK


@inlined
def set_aura(plan: Plan, fight: Fight, index: int, lanes: Mask, stacks: Floats, expires_ms: Ints) -> None:
    aura, state = plan.auras[index], fight.auras[index]
    was_up, is_up = fight.stats[aura.stacks] > 0, stacks > 0
    lanes &= was_up | is_up
    if not any_lane(lanes):
        return
    # Uptime is the sum of the times at which it fell, less the times at which it rose.
    state.uptime_ms += (count(lanes & ~is_up) - count(lanes & ~was_up)) * fight.now_ms
    set_expiry(plan, fight, index, lanes, where(is_up, expires_ms, NEVER_MS))
    if fight.tracing:
        log.write(fight, lanes, LOG_AURA, index, 0, splat(0), stacks, splat(0.0))
    set_variable(plan, fight, aura.stacks, lanes, stacks)
    if aura.is_up != NONE:
        set_variable(plan, fight, aura.is_up, lanes, minimum(stacks, 1))


@inlined
def remove_aura(plan: Plan, fight: Fight, index: int, lanes: Mask) -> None:
    set_aura(plan, fight, index, lanes, splat(0.0), splat(NEVER_MS))


@inlined
def expire_auras(plan: Plan, fight: Fight, lanes: Mask) -> None:
    """Ends the first aura to expire in each lane. Another that is due as well takes the next step."""
    first = where(lanes, fight.first_expiry & NO_CLOCK, NO_CLOCK)
    while any_lane(first != NO_CLOCK):
        index = lowest(first)
        remove_aura(plan, fight, index, first == index)
        first = where(first == index, NO_CLOCK, first)


@inlined
def expiry_if_applied_ms(plan: Plan, fight: Fight, index: int, duration_ms: int) -> Ints:
    parent = plan.auras[index].ends_with
    return fight.now_ms + duration_ms if parent == NONE else fight.auras[parent].expiry >> CLOCK_BITS


@called
def absorb(plan: Plan, fight: Fight, ability: Ability, lanes: Mask, damage: Floats) -> Floats:
    """How much of the damage the shields take. An emptied shield fades."""
    absorbed = splat(0.0)
    for position in range(ability.first_shield, ability.end_shield):
        index = plan.dependents[position]
        state = fight.auras[index]
        shielded = lanes & (fight.stats[plan.auras[index].stacks] > 0)
        taken = where(shielded, minimum(state.absorb_left, damage - absorbed), 0.0)
        state.absorb_left -= taken
        absorbed += taken
        remove_aura(plan, fight, index, shielded & (state.absorb_left <= 0))
    return absorbed
