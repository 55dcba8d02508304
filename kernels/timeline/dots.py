"""Damage over time. Ticks never miss or crit, set off nothing, and outlive whoever caused them."""

from ..jit import inlined
from ..lanes import Ints, Mask, count, maximum, only, splat, to_total, where
from ..rolls import FOR_TICK_DAMAGE, further_roll
from ..vocabulary import LOG_TICK, MAX_TARGETS, NEVER_MS, NONE
from . import log
from .clocks import set_clock
from .damage import damage_done, damage_taken, deal
from .layout import Fight, Plan
from .timers import draw


@inlined
def apply_dot(plan: Plan, fight: Fight, index: int, targets: Ints, spare: Ints) -> None:
    """Takes a new snapshot, in the lanes where `targets` has a bit set. The ticks restart, unless the DoT stacks."""
    dot, state, lanes = plan.abilities[index].dot, fight.abilities[index], targets != 0
    amount = damage_done(plan, fight, dot.damage, further_roll(spare, FOR_TICK_DAMAGE))
    ends_ms = fight.now_ms + dot.ticks * dot.interval_ms
    next_ms = fight.now_ms + dot.interval_ms
    if dot.aura != NONE:
        is_running = state.dot_ends_ms > fight.now_ms
        next_ms = where(is_running | ~lanes, state.next_tick_ms, next_ms)
        state.next_tick_ms = next_ms
        targets |= only(is_running, state.dot_targets)
    fight.tallies[index].dot_uptime_ms += only(lanes, ends_ms - maximum(state.dot_ends_ms, fight.now_ms))
    state.tick_damage = where(lanes, amount, state.tick_damage)
    state.dot_ends_ms = where(lanes, ends_ms, state.dot_ends_ms)
    state.dot_targets = where(lanes, targets, state.dot_targets)
    set_clock(fight, dot.clock, lanes, next_ms)


@inlined
def tick(plan: Plan, fight: Fight, index: int, lanes: Mask) -> None:
    ability, state, tally = plan.abilities[index], fight.abilities[index], fight.tallies[index]
    next_ms = fight.now_ms + ability.dot.interval_ms
    set_clock(fight, ability.dot.clock, lanes, where(next_ms <= state.dot_ends_ms, next_ms, NEVER_MS))
    amount = state.tick_damage
    if ability.dot.aura != NONE:
        state.next_tick_ms = where(lanes, next_ms, state.next_tick_ms)
        stacks = fight.auras[ability.dot.aura].dot_stacks
        amount *= stacks
        lanes &= stacks > 0
    amount = damage_taken(plan, fight, ability, ability.dot.damage, amount)
    for target in range(ability.targets):
        afflicted, spare = lanes & ((state.dot_targets & (1 << target)) != 0), splat(0)
        if ability.resist.applies:
            spare = draw(fight, ability.stream, state.ticks, MAX_TARGETS + target).spare
        dealt, absorbed = deal(plan, fight, index, target, afflicted, amount, spare)
        tally.ticks += count(afflicted)
        tally.tick_damage += to_total(dealt)
        if fight.tracing:
            log.write(fight, afflicted, LOG_TICK, index, target, splat(0), dealt, absorbed)
    state.ticks += count(lanes)
