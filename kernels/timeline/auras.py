"""Auras: stacks, expiry, uptime and absorbs. What an aura does is in the stat sheet."""

from ..jit import called, inlined
from ..lanes import Floats, Ints, Mask, any_lane, lowest, maximum, minimum, only, splat, where
from ..vocabulary import EXPIRY_CLOCK, LOG_AURA, NEVER_MS, NONE, Ability
from . import log
from .clocks import CLOCK_BITS, NO_CLOCK, stamped
from .layout import Fight, Plan
from .stats import change_variable, set_variable


@inlined
def set_first_expiry(fight: Fight, first: Ints) -> None:
    fight.first_expiry = first
    fight.due[EXPIRY_CLOCK] = (first & ~NO_CLOCK) | EXPIRY_CLOCK


@inlined
def set_expiry(fight: Fight, index: int, lanes: Mask, at_ms: Ints) -> None:
    """Only brings the clock forward. Putting it off takes a search, which `expire_auras` makes for all lanes."""
    expiry = where(lanes, stamped(at_ms, index), fight.auras[index].expiry)
    fight.auras[index].expiry = expiry
    set_first_expiry(fight, minimum(fight.first_expiry, expiry))


@called
def change_stacks(plan: Plan, fight: Fight, index: int, changed: Mask, stacks: Floats) -> None:
    aura = plan.auras[index]
    rose, fell = changed & (fight.stats[aura.stacks] <= 0), changed & (stacks <= 0)
    # Uptime is the sum of the times at which it fell, less the times at which it rose.
    fight.auras[index].uptime_ms += only(fell, fight.now_ms) - only(rose, fight.now_ms)
    change_variable(plan, fight, aura.stacks, changed, stacks)
    if aura.is_up != NONE:
        set_variable(plan, fight, aura.is_up, changed, minimum(fight.stats[aura.stacks], 1))


@inlined
def set_aura(plan: Plan, fight: Fight, index: int, lanes: Mask, stacks: Floats, expires_ms: Ints) -> None:
    before = fight.stats[plan.auras[index].stacks]
    lanes &= maximum(before, stacks) > 0
    if not any_lane(lanes):
        return
    changed = lanes & (stacks != before)
    set_expiry(fight, index, lanes, where(stacks > 0, expires_ms, NEVER_MS))
    if fight.tracing:
        log.write(fight, lanes, LOG_AURA, index, 0, splat(0), stacks, splat(0.0))
    if any_lane(changed):
        change_stacks(plan, fight, index, changed, stacks)


@inlined
def remove_aura(plan: Plan, fight: Fight, index: int, lanes: Mask) -> None:
    set_aura(plan, fight, index, lanes, splat(0.0), splat(NEVER_MS))


@inlined
def expire_auras(plan: Plan, fight: Fight, lanes: Mask) -> None:
    """Ends the first aura to expire in each lane, unless it was renewed. Another that is due takes the next step."""
    waiting = where(lanes, fight.first_expiry & NO_CLOCK, NO_CLOCK)
    while any_lane(waiting != NO_CLOCK):
        index = lowest(waiting)
        waiting = where(waiting == index, NO_CLOCK, waiting)
        remove_aura(plan, fight, index, lanes & (fight.auras[index].expiry == fight.first_expiry))
    first = fight.auras[0].expiry
    for other in range(1, plan.settings.auras):
        first = minimum(first, fight.auras[other].expiry)
    set_first_expiry(fight, first)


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
        taken = only(shielded, minimum(state.absorb_left, damage - absorbed))
        state.absorb_left -= taken
        absorbed += taken
        remove_aura(plan, fight, index, shielded & (state.absorb_left <= 0))
    return absorbed
