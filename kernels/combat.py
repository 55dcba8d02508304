"""Attack tables, damage, armor and haste: pure rules, on lanes or scalars.

With `whole` the game's integer arithmetic applies; without it nothing is rounded.
"""

from .jit import inlined
from .lanes import Floats, Ints, ceil, count, floor, maximum, minimum, to_float, to_int, where
from .rolls import FOR_BLOCK, FOR_GLANCE, FOR_RESIST, Rolls, below, comes_up, fraction, further_roll, out_of_certain
from .vocabulary import BLOCK, CRIT, DODGE, GLANCE, LANDED, MISS, PARRY, ROUNDING_GUARD, Resist, Table


@inlined
def rounded_down(x: Floats, whole: bool) -> Floats:
    return floor(x * (1 + ROUNDING_GUARD)) if whole else x


@inlined
def rounded_up(x: Floats, whole: bool) -> Floats:
    return ceil(x * (1 - ROUNDING_GUARD)) if whole else x


@inlined
def avoidance(roll: Ints, miss: Floats, dodge: Floats, parry: Floats, otherwise: Ints) -> Ints:
    """The head of every table. Whatever passes 100% is cut off the end."""
    outcome = where(comes_up(roll, miss + dodge + parry), PARRY, otherwise)
    outcome = where(comes_up(roll, miss + dodge), DODGE, outcome)
    return where(comes_up(roll, miss), MISS, outcome)


@inlined
def swing_landing(roll: Ints, avoided: Floats, block: Floats, glance: Floats, crit: Floats) -> Ints:
    """The rest of a swing's one roll: block, glance, crit, hit."""
    outcome = where(comes_up(roll, avoided + block + glance + crit), LANDED | CRIT, LANDED)
    outcome = where(comes_up(roll, avoided + block + glance), LANDED | GLANCE, outcome)
    return where(comes_up(roll, avoided + block), LANDED | BLOCK, outcome)


@inlined
def special_landing(rolls: Rolls, avoided: Floats, block: Floats, crit: Floats, block_apart: bool) -> Ints:
    """A special rolls again for a crit. It never glances, and may be blocked even when it crits."""
    if block_apart:
        blocked = comes_up(further_roll(rolls.spare, FOR_BLOCK), block)
    else:
        blocked = comes_up(rolls.table, avoided + block)
    return where(comes_up(rolls.crit, crit), LANDED | CRIT, LANDED) | where(blocked, BLOCK, 0)


@inlined
def roll_between(roll: Ints, low: Floats, high: Floats, whole: bool) -> Floats:
    """Both ends are included."""
    if whole:
        return low + floor(fraction(roll) * (high - low + 1))
    return low + fraction(roll) * (high - low)


@inlined
def armor_factor(armor: Floats, constant: float, least: float) -> Floats:
    """The share of physical damage that gets through. The constant grows with the attacker's level."""
    return maximum(constant / (armor + constant), least)


@inlined
def rolled_glance_factor(table: Table, spare: Ints) -> Floats:
    step = to_float(below(further_roll(spare, FOR_GLANCE), table.glance_steps))
    return (step - (table.glance_steps - 1) / 2) * 0.01 + table.glance_factor


@inlined
def after_outcome(
    damage: Floats, outcome: Ints, table: Table, crit_factor: Floats | float, glance_factor: Floats | float, whole: bool
) -> Floats:
    factor = where((outcome & GLANCE) != 0, glance_factor, 1.0)
    damage = rounded_down(damage * where((outcome & CRIT) != 0, crit_factor, factor), whole)
    if table.block_value > 0:
        damage = where((outcome & BLOCK) != 0, maximum(damage - table.block_value, 0), damage)
    return where((outcome & LANDED) != 0, damage, 0.0)


@inlined
def after_resist(damage: Floats, spare: Ints, resist: Resist, whole: bool) -> Floats:
    roll = out_of_certain(further_roll(spare, FOR_RESIST))
    more = count(roll < resist.one_more) + count(roll < resist.two_more) + count(roll < resist.three_more)
    return damage - rounded_down(damage * to_float(more + resist.least_tenths) / 10, whole)


@inlined
def whole_ms(span_ms: Floats) -> Ints:
    return to_int(rounded_down(span_ms, True))


@inlined
def rescaled_ms(left_ms: Ints, old_interval_ms: Floats, new_interval_ms: Floats) -> Ints:
    """When haste changes, a swing in progress keeps the fraction that it has completed."""
    return whole_ms(minimum(to_float(left_ms) / old_interval_ms, 1) * new_interval_ms)
