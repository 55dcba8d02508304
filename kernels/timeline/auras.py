"""Auras: stacks, expiry, uptime and absorbs. What an aura does is in the stat sheet."""

from ..jit import called, inlined
from ..lanes import Floats, Ints, Mask, any_lane, count, minimum, splat, where
from ..vocabulary import EXPIRY_CLOCK, LOG_AURA, NEVER_MS, NONE, Ability
from . import log
from .clocks import due_ms, set_clock
from .layout import Fight, Plan
from .stats import set_variable


@inlined
def schedule_expiry(plan: Plan, fight: Fight, lanes: Mask) -> None:
    first_ms = splat(NEVER_MS)
    for index in range(plan.settings.auras):
        first_ms = minimum(first_ms, fight.auras[index].expires_ms)
    set_clock(fight, EXPIRY_CLOCK, lanes, first_ms)


@called
def set_aura(plan: Plan, fight: Fight, index: int, lanes: Mask, stacks: Floats, expires_ms: Ints) -> None:
    aura, state = plan.auras[index], fight.auras[index]
    was_up, is_up = fight.stats[aura.stacks] > 0, stacks > 0
    lanes &= was_up | is_up
    if not any_lane(lanes):
        return
    # Uptime is the sum of the times at which it fell, less the times at which it rose.
    state.uptime_ms += (count(lanes & ~is_up) - count(lanes & ~was_up)) * fight.now_ms
    was_next = lanes & (state.expires_ms == due_ms(fight, EXPIRY_CLOCK)) & (state.expires_ms < NEVER_MS)
    state.expires_ms = where(lanes, where(is_up, minimum(expires_ms, NEVER_MS), NEVER_MS), state.expires_ms)
    if any_lane(was_next):
        schedule_expiry(plan, fight, lanes)
    else:
        set_clock(fight, EXPIRY_CLOCK, lanes, minimum(due_ms(fight, EXPIRY_CLOCK), state.expires_ms))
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
    for index in range(plan.settings.auras):
        expired = lanes & (fight.auras[index].expires_ms <= fight.now_ms)
        if any_lane(expired):
            remove_aura(plan, fight, index, expired)


@inlined
def expiry_if_applied_ms(plan: Plan, fight: Fight, index: int, duration_ms: int) -> Ints:
    parent = plan.auras[index].ends_with
    return fight.now_ms + duration_ms if parent == NONE else fight.auras[parent].expires_ms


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
