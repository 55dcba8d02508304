"""Procs: every change that a use or a timed event makes, other than damage."""

from .. import vocabulary as v
from ..jit import called, inlined
from ..lanes import Ints, Mask, any_lane, maximum, minimum, only, splat, where
from ..rolls import Rolls, further_roll, out_of_certain
from .auras import expiry_if_applied_ms, set_aura
from .clocks import CLOCK_BITS, due_ms, set_clock
from .layout import Fight, Plan
from .resources import gain, regenerate
from .stats import set_variable
from .timers import start_timer


@inlined
def change_aura(plan: Plan, fight: Fight, proc: v.Proc, lanes: Mask) -> None:
    aura, state = plan.auras[proc.subject], fight.auras[proc.subject]
    stacks, expires_ms = fight.stats[aura.stacks], state.expiry >> CLOCK_BITS
    if proc.action != v.APPLY_AURA and not aura.is_dot and not any_lane(lanes & (stacks > 0)):
        return
    if proc.action == v.APPLY_AURA:
        stacks = minimum(stacks + proc.stacks, aura.max_stacks)
        if proc.cap != v.ONE:
            stacks = minimum(stacks, fight.stats[proc.cap])
        expires_ms = expiry_if_applied_ms(plan, fight, proc.subject, proc.duration_ms)
        if aura.is_shield:
            state.absorb_left = where(lanes, fight.stats[proc.source] * proc.amount, state.absorb_left)
    elif proc.action == v.SPEND_STACK:
        stacks = maximum(stacks - 1, 0)
    else:
        stacks = splat(0.0)
    if aura.is_dot:
        state.dot_stacks = where(lanes, stacks, state.dot_stacks)
    set_aura(plan, fight, proc.subject, lanes, stacks, expires_ms)


@inlined
def gain_resource(plan: Plan, fight: Fight, proc: v.Proc, lanes: Mask) -> None:
    if proc.amount < 0:  # Two gains fill a pool alike in either order, so regeneration can wait for the next look.
        regenerate(plan, fight, proc.subject, lanes, fight.now_ms)
    gain(plan, fight, proc.subject, only(lanes, fight.stats[proc.source] * proc.amount))
    for index in range(plan.settings.rotations):
        if plan.rotations[index].pool == proc.subject:
            clock, state = plan.rotations[index].clock, fight.rotations[index]
            # A gain matters only where something is waiting for it, and only once that is otherwise ready.
            starving = lanes & (state.starving_from_ms < state.starving_until_ms)
            if proc.amount < 0:
                set_clock(fight, clock, lanes, fight.now_ms)
            elif any_lane(starving):
                set_clock(
                    fight, clock, starving, minimum(maximum(state.starving_from_ms, fight.now_ms), due_ms(fight, clock))
                )


@inlined
def reset_cooldown(plan: Plan, fight: Fight, cooldown: int, lanes: Mask) -> None:
    """To 1 ms from now, so that an ability which resets its own cannot repeat within an instant."""
    fight.cooled_ms[cooldown] = where(
        lanes, minimum(fight.cooled_ms[cooldown], fight.now_ms + 1), fight.cooled_ms[cooldown]
    )
    for index in range(plan.settings.rotations):
        set_clock(fight, plan.rotations[index].clock, lanes, fight.now_ms)


@inlined
def change_stat(plan: Plan, fight: Fight, proc: v.Proc, lanes: Mask) -> None:
    value = fight.stats[proc.source] * proc.amount
    if proc.action == v.ADD_TO_STAT:
        value = maximum(minimum(fight.stats[proc.subject] + value, fight.stats[proc.cap]), 0)
    set_variable(plan, fight, proc.subject, lanes, value)


@inlined
def perform(plan: Plan, fight: Fight, proc: v.Proc, lanes: Mask) -> None:
    if proc.action <= v.REMOVE_AURA:
        change_aura(plan, fight, proc, lanes)
    elif proc.action == v.GAIN_RESOURCE:
        gain_resource(plan, fight, proc, lanes)
    elif proc.action == v.START_TIMER:
        start_timer(plan, fight, proc.subject, lanes)
    elif proc.action == v.RESET_COOLDOWN:
        reset_cooldown(plan, fight, proc.subject, lanes)
    else:
        change_stat(plan, fight, proc, lanes)


@inlined
def run_procs(plan: Plan, fight: Fight, first: int, end: int, outcome: Ints, rolls: Rolls) -> None:
    """The outcome is 0 in lanes that take no part."""
    for index in range(first, end):
        proc = plan.procs[index]
        fires = (outcome & proc.on) != 0
        if proc.unless:
            fires &= (outcome & proc.unless) == 0
        if proc.needs != v.ONE:
            fires &= fight.stats[proc.needs] > 0
        if proc.chance < v.CERTAIN and any_lane(fires):
            fires &= out_of_certain(further_roll(rolls.spare, proc.purpose)) < proc.chance
        if any_lane(fires):
            perform(plan, fight, proc, fires)


@called
def run_events(plan: Plan, fight: Fight, first: int, end: int, lanes: Mask) -> None:
    """Procs that no ability carries."""
    run_procs(plan, fight, first, end, only(lanes, v.USED), fight.blank_rolls)
