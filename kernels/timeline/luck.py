"""Sums of luck: how far each timeline's rolls fell from their expected values.

Each term is a weight that the roll cannot change, times the roll's result less its mean. So every sum has a mean of
zero however the fight ends, and can serve as a control variate. That holds only if a roll is noted before anything
acts on it. A poor weight costs precision, never truth. Nothing here changes a fight.
"""

from typing import NamedTuple

from .. import vocabulary as v
from ..jit import inlined
from ..lanes import Floats, Ints, Mask, any_lane, count, maximum, minimum, only, splat, to_float, where
from ..rolls import FOR_RESIST, FOR_TICK_DAMAGE, Rolls, fraction, further_roll, out_of_certain
from .auras import expiry_if_applied_ms
from .clocks import CLOCK_BITS
from .layout import Fight, Plan
from .stats import crit_factor


class Chances(NamedTuple):
    """The chance of each outcome of one attack, from 0 to 1."""

    landing: Floats
    glance: Floats
    crit: Floats


@inlined
def share_covered(covered: Floats, up_to: Floats) -> Floats:
    """How much of a roll's range the entries of a table cover, once the next entry reaches `up_to`."""
    return maximum(covered, minimum(up_to, 1))


@inlined
def chances_of(fight: Fight, table: v.Table) -> Chances:
    never = splat(0.0)
    if table.kind == v.NO_ATTACK:
        return Chances(splat(1.0), never, never)
    stats = fight.stats
    to_dodge = stats[table.miss] + stats[table.dodge]
    to_parry = to_dodge + stats[table.parry]
    avoided = share_covered(never, maximum(maximum(stats[table.miss], to_dodge), to_parry))
    landing = 1 - avoided
    if table.kind == v.TWO_ROLLS:
        return Chances(landing, never, landing * share_covered(never, stats[table.crit]))
    to_block = to_parry + stats[table.block]
    to_glance = to_block + stats[table.glance]
    with_blocks = share_covered(avoided, to_block)
    with_glances = share_covered(with_blocks, to_glance)
    with_crits = share_covered(with_glances, to_glance + stats[table.crit])
    return Chances(landing, with_glances - with_blocks, with_crits - with_glances)


@inlined
def surprise(happened: Mask, chance: Floats) -> Floats:
    return only(happened, 1.0) - chance


@inlined
def add_luck(fight: Fight, index: int, lanes: Mask, amount: Floats) -> None:
    fight.luck[index] += only(lanes, amount)


@inlined
def with_fresh_rolls(plan: Plan, fight: Fight, index: int, lanes: Mask) -> Mask:
    """The lanes in which no other ability has had this use's rolls, which may then have shaped the fight already."""
    other = plan.luck[index].next_on_stream
    while other != index:
        lanes &= fight.abilities[other].uses <= fight.abilities[index].uses
        other = plan.luck[other].next_on_stream
    return lanes


@inlined
def damage_roll_luck(fight: Fight, damage: v.Damage, roll: Ints) -> Floats:
    spread = (fight.stats[damage.high] - fight.stats[damage.low]) * fight.stats[damage.factor]
    return (fraction(roll) - 0.5) * spread


@inlined
def proc_weight(plan: Plan, fight: Fight, proc: v.Proc) -> Floats:
    """What a proc is worth if it goes off now: for an aura, the milliseconds that it would add."""
    if proc.action != v.APPLY_AURA:
        return splat(proc.amount)
    aura, state = plan.auras[proc.subject], fight.auras[proc.subject]
    ends_ms = minimum(expiry_if_applied_ms(plan, fight, proc.subject, proc.duration_ms), fight.end_ms)
    from_ms = where(fight.stats[aura.stacks] >= aura.max_stacks, state.expiry >> CLOCK_BITS, fight.now_ms)
    return to_float(maximum(ends_ms - from_ms, 0))


@inlined
def note_procs(plan: Plan, fight: Fight, index: int, lanes: Mask, spare: Ints, outcome: Ints, chances: Chances) -> None:
    luck = plan.luck[index]
    for position in range(luck.first_proc, luck.end_proc):
        row = plan.proc_luck[position]
        proc = plan.procs[row.proc]
        able = lanes if proc.needs == v.ONE else lanes & (fight.stats[proc.needs] > 0)
        if not any_lane(able):
            continue
        fires, chance = lanes, splat(1.0)
        if row.on != v.USED:
            fires = (outcome & row.on) != 0
            chance = chances.crit if row.on == v.CRIT else chances.landing
        if proc.chance < v.CERTAIN:
            fires &= out_of_certain(further_roll(spare, proc.purpose)) < proc.chance
            chance *= proc.chance / v.CERTAIN
        add_luck(fight, row.sum, able, surprise(fires, chance) * proc_weight(plan, fight, proc))


@inlined
def note_attack(
    plan: Plan, fight: Fight, index: int, target: int, lanes: Mask, rolls: Rolls, outcome: Ints, normal_hit: Floats
) -> None:
    """Notes all the rolls of one attack. `normal_hit` is its damage if it neither misses, glances nor crits."""
    ability, luck = plan.abilities[index], plan.luck[index]
    table = ability.table
    lanes = with_fresh_rolls(plan, fight, index, lanes)
    chances = chances_of(fight, table)
    crit = surprise((outcome & v.CRIT) != 0, chances.crit)
    landing = surprise((outcome & v.LANDED) != 0, chances.landing)
    if luck.outcome != v.NONE:
        # Surprises are summed apart, so that an outcome which is certain adds exactly nothing.
        hits = landing + crit * (crit_factor(fight, table) - 1)
        if table.glance != v.ZERO:
            hits += surprise((outcome & v.GLANCE) != 0, chances.glance) * (table.glance_factor - 1)
        add_luck(fight, luck.outcome, lanes, hits * normal_hit)
    if luck.crit != v.NONE:
        add_luck(fight, luck.crit, lanes, crit)
    if luck.landing != v.NONE:
        add_luck(fight, luck.landing, lanes, landing)
    if luck.hit_roll != v.NONE:
        add_luck(fight, luck.hit_roll, lanes, damage_roll_luck(fight, ability.hit, rolls.damage))
    if target > 0:
        return
    if luck.tick_roll != v.NONE:
        roll = further_roll(rolls.spare, FOR_TICK_DAMAGE)
        add_luck(fight, luck.tick_roll, lanes, damage_roll_luck(fight, ability.dot.damage, roll))
    note_procs(plan, fight, index, lanes, rolls.spare, outcome, chances)


@inlined
def note_resist(plan: Plan, fight: Fight, index: int, lanes: Mask, amount: Floats, spare: Ints) -> None:
    """Notes the partial resist of a hit or tick of `amount`."""
    resist, luck = plan.abilities[index].resist, plan.luck[index]
    if luck.resist != v.NONE:
        roll = out_of_certain(further_roll(spare, FOR_RESIST))
        tenths = count(roll < resist.one_more) + count(roll < resist.two_more) + count(roll < resist.three_more)
        expected = (resist.one_more + resist.two_more + resist.three_more) / v.CERTAIN
        add_luck(fight, luck.resist, lanes, amount * (expected - to_float(tenths)) * 0.1)


@inlined
def note_choice(plan: Plan, fight: Fight, rotation: v.Rotation, options: Ints, drawn: Ints) -> None:
    """Notes which of its usable abilities a rotation has drawn."""
    chance = 1 / to_float(maximum(options, 1))
    for index in range(rotation.first_ability, rotation.end_ability):
        if plan.luck[index].choice != v.NONE:
            place = fight.abilities[index].place
            add_luck(fight, plan.luck[index].choice, place != v.NONE, surprise(place == drawn, chance))
