"""From a hit's or a tick's roll to the damage that it deals, and the tallies of both."""

from .. import vocabulary as v
from ..combat import (
    after_resist,
    armor_factor,
    avoidance,
    roll_between,
    rounded_down,
    rounded_up,
    special_landing,
    swing_landing,
)
from ..jit import inlined
from ..lanes import Floats, Ints, Mask, count, maximum, only, splat, to_total, where
from ..rolls import Rolls, comes_up
from .auras import absorb
from .layout import Fight, Plan, Tally
from .luck import note_resist
from .stats import set_variable


@inlined
def can_be_avoided(table: v.Table) -> bool:
    return not table.miss == table.dodge == table.parry == v.ZERO


@inlined
def is_plain(table: v.Table) -> bool:
    """It can only miss, hit or crit, as shots and spells do."""
    return table.dodge == table.parry == table.block == table.glance == v.ZERO


@inlined
def roll_outcome(fight: Fight, table: v.Table, rolls: Rolls) -> Ints:
    stats = fight.stats
    if table.kind == v.TWO_ROLLS and is_plain(table):
        landing = where(comes_up(rolls.crit, stats[table.crit]), v.LANDED | v.CRIT, v.LANDED)
        return landing if table.miss == v.ZERO else where(comes_up(rolls.table, stats[table.miss]), v.MISS, landing)
    avoided = stats[table.miss] + stats[table.dodge] + stats[table.parry]
    if table.kind == v.ONE_ROLL:
        landing = swing_landing(rolls.table, avoided, stats[table.block], stats[table.glance], stats[table.crit])
    else:
        landing = special_landing(rolls, avoided, stats[table.block], stats[table.crit], table.block_rolls_apart)
    if not can_be_avoided(table):
        return landing
    return avoidance(rolls.table, stats[table.miss], stats[table.dodge], stats[table.parry], landing)


@inlined
def damage_done(plan: Plan, fight: Fight, damage: v.Damage, roll: Ints) -> Floats:
    """The attacker's half of the formula. A DoT fixes it when applied."""
    whole = plan.settings.whole_numbers
    base = roll_between(roll, fight.stats[damage.low], fight.stats[damage.high], whole)
    return rounded_down((base + fight.stats[damage.bonus]) * fight.stats[damage.factor], whole)


@inlined
def damage_taken(plan: Plan, fight: Fight, ability: v.Ability, damage: v.Damage, amount: Floats) -> Floats:
    """The target's half, read afresh at each hit and tick."""
    settings = plan.settings
    amount = rounded_down(amount * fight.stats[damage.taken], settings.whole_numbers)
    if damage.armor == v.NONE:
        return amount
    factor = armor_factor(fight.stats[damage.armor], ability.armor_constant, settings.least_armor_factor)
    return rounded_up(amount * factor, settings.whole_numbers)


@inlined
def normal_hit(plan: Plan, fight: Fight, ability: v.Ability, roll: Ints) -> Floats:
    """The damage of a hit that neither glances nor crits."""
    return damage_taken(plan, fight, ability, ability.hit, damage_done(plan, fight, ability.hit, roll))


@inlined
def deal(
    plan: Plan, fight: Fight, index: int, target: int, lanes: Mask, amount: Floats, spare: Ints
) -> tuple[Floats, Floats]:
    """Partial resists, then absorbs, which only the main target has. Gives what is dealt and absorbed."""
    ability = plan.abilities[index]
    if ability.resist.applies:
        if plan.luck_sums > 0:
            note_resist(plan, fight, index, lanes, amount, spare)
        amount = after_resist(amount, spare, ability.resist, plan.settings.whole_numbers)
    amount, absorbed = only(lanes, amount), splat(0.0)
    if ability.first_shield < ability.end_shield and target == 0:
        absorbed = absorb(plan, fight, ability, lanes, amount)
        fight.tallies[index].absorbed += to_total(absorbed)
        amount -= absorbed
    fight.abilities[index].damage += to_total(amount)
    if target > 0:
        fight.cleave_damage += to_total(amount)
    return amount, absorbed


@inlined
def wound(plan: Plan, fight: Fight, health: int, lanes: Mask, amount: Floats) -> Mask:
    """Takes damage off a unit's health, and says where that kills it."""
    left = maximum(fight.stats[health] - amount, 0)
    set_variable(plan, fight, health, lanes, left)
    return left <= 0


@inlined
def tally_outcome(tally: Tally, table: v.Table, outcome: Ints) -> None:
    tally.hits += count(outcome == v.LANDED)
    tally.crits += count((outcome & v.CRIT) != 0)
    if table.glance != v.ZERO:
        tally.glances += count((outcome & v.GLANCE) != 0)
    if table.block != v.ZERO:
        tally.blocks += count(outcome == v.LANDED | v.BLOCK)  # A blocked crit counts once, as a crit.
    if can_be_avoided(table):
        tally.misses += count(outcome == v.MISS)
        tally.dodges += count(outcome == v.DODGE)
        tally.parries += count(outcome == v.PARRY)
