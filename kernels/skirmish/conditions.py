"""Measuring units, for priority lists, procs and effects."""

import math

from .. import vocabulary as v
from . import vocabulary as s
from .layout import Borne, Match, Plan, UnitState
from .resources import level
from .scalars import piece, rolls
from .targeting import can_attack

_FOR_LOT = 0x3F84D5B5


@piece
def whom(plan: Plan, match: Match, who: int, me: int, subject: int) -> int:
    if who >= s.UNIT:
        return who - s.UNIT
    if who == s.SELF:
        return me
    if who == s.TARGET:
        return match.units[me].target
    if who == s.CONTROL_TARGET:
        return match.units[me].control_target
    if who == s.OWNER:
        return plan.units[me].owner
    return plan.units[me].pet if who == s.OWN_PET else subject


@piece
def urgency(plan: Plan, borne: Borne, flags: int, by_friend: bool) -> int:
    """0 if such a dispel cannot remove it."""
    aura = plan.auras[borne.aura]
    fits = borne.stacks > 0 and (aura.flags & flags) != 0 and ((aura.flags & s.HARMFUL) != 0) == by_friend
    return aura.urgency if fits else 0


@piece
def health_pct(unit: UnitState) -> float:
    return 100.0 * unit.health / unit.stats[s.MAX_HEALTH]


@piece
def _of_auras(plan: Plan, match: Match, measure: s.Measure, me: int, other: int) -> float:
    unit, most = match.units[other], 0.0
    for index in range(unit.borne_count):
        borne = unit.borne[index]
        if measure.quantity == s.URGENCY:
            most = max(most, urgency(plan, borne, measure.subject, plan.units[me].team == plan.units[other].team))
        elif borne.source != me:
            continue
        elif measure.quantity == s.HAS_OWN_FLAG:
            most = 1.0 if plan.auras[borne.aura].flags & measure.subject else most
        elif borne.aura == measure.subject:
            most = max(most, borne.stacks if measure.quantity == s.OWN_STACKS else (borne.ends_ms - match.now_ms) / 1e3)
    return most


@piece
def _of_group(plan: Plan, match: Match, measure: s.Measure, me: int, other: int) -> float:
    lowest_pct, count = 100.0, 0.0
    for index in range(plan.settings.units):
        unit = match.units[index]
        if measure.quantity == s.ENEMIES_WITHIN:
            count += unit.gaps[other].yards <= measure.argument and can_attack(plan, match, me, index)
        elif unit.alive and plan.units[index].team == plan.units[other].team and not unit.flags & (s.PET | s.DORMANT):
            lowest_pct = min(lowest_pct, health_pct(unit))
            count += health_pct(unit) < measure.argument
    return lowest_pct if measure.quantity == s.TEAM_HEALTH_PCT else count


@piece
def _threat_pct(enemy: UnitState, me: int) -> float:
    if enemy.target == v.NONE or enemy.target == me:
        return 100.0 * (enemy.target == me)
    return 100 * enemy.threat[me] / max(enemy.threat[enemy.target], 1.0)


@piece
def _of_others(plan: Plan, match: Match, measure: s.Measure, other: int) -> float:
    """From FALLEN_ALLIES on."""
    result = 0.0
    for index in range(plan.settings.units):
        unit = match.units[index]
        if plan.units[index].team == plan.units[other].team:
            result += measure.quantity == s.FALLEN_ALLIES and not unit.alive and (unit.flags & s.PET) == 0
        elif not unit.alive or unit.flags & s.DORMANT:
            continue
        elif measure.quantity == s.MOST_THREAT_PCT:
            result = max(result, _threat_pct(unit, other))
        elif unit.target == other:
            result += measure.quantity == s.ATTACKERS_WITHIN and unit.gaps[other].yards <= measure.argument
            result += measure.quantity == s.ATTACKERS_FLAGGED and (unit.flags & measure.subject) != 0
    return result


@piece
def _of_moment(match: Match, measure: s.Measure, me: int, other: int) -> float:
    """From ATTACKS_ASKER to LOT."""
    unit, quantity = match.units[other], measure.quantity
    if quantity == s.ATTACKS_ASKER:
        return unit.target == me
    if quantity == s.THREAT_PCT:
        return _threat_pct(unit, me)
    if quantity == s.ATTACKS_ANOTHER:
        return unit.target != me and unit.target != v.NONE
    if quantity == s.STAYING_S:
        leaves = (unit.flags & s.AGEING) != 0 and (unit.flags & measure.subject) == 0
        return (unit.leaves_ms - match.now_ms) / 1000 if leaves else math.inf
    if quantity == s.LOT:
        second = match.now_ms // 1000
        block = rolls.philox(match.number + 0, _FOR_LOT, second, other, match.seed_low + 0, match.seed_high + 0)
        return rolls.fraction(block.table)
    return other if quantity == s.NUMBER else match.reached


@piece
def measured(plan: Plan, match: Match, measure: s.Measure, me: int, subject: int) -> float:
    """NaN, which fails every comparison, of a unit that is absent or dead."""
    other, quantity = whom(plan, match, measure.who, me, subject), measure.quantity
    if other == v.NONE or not match.units[other].alive:
        return math.nan
    unit = match.units[other]
    if quantity == s.HAS_FLAG:
        return (unit.flags & measure.subject) != 0
    if quantity == s.STACKS:
        return unit.stacks[measure.subject]
    if quantity == s.HEALTH_PCT:
        return 100 * (unit.leaves_ms - match.now_ms) / unit.stays_ms if unit.flags & s.AGEING else health_pct(unit)
    if quantity == s.DISTANCE:
        return unit.gaps[me].yards
    if quantity == s.IS_TARGET:
        return other == match.units[me].target
    if quantity == s.URGENCY and not unit.flags & measure.subject:
        return 0.0
    if s.URGENCY <= quantity <= s.OWN_REMAINING_S:
        return _of_auras(plan, match, measure, me, other)
    if quantity == s.TEAM_HEALTH_PCT or s.ALLIES_UNDER <= quantity <= s.ENEMIES_WITHIN:
        return _of_group(plan, match, measure, me, other)
    if quantity == s.RESOURCE:
        return level(unit, measure.subject, match.now_ms)
    if quantity == s.RESOURCE_PCT:
        return 100 * level(unit, measure.subject, match.now_ms) / unit.stats[s.POOL_CAP + measure.subject]
    if quantity == s.STAT:
        return unit.stats[measure.subject]
    if quantity == s.COOLDOWN_S:
        return max(match.abilities[plan.abilities[measure.subject].cooldown].ready_ms - match.now_ms, 0) / 1000
    if quantity == s.TIME_S:
        return (match.now_ms - plan.settings.rules.gates_ms) / 1000
    if quantity >= s.FALLEN_ALLIES:
        return _of_others(plan, match, measure, other)
    if quantity >= s.ATTACKS_ASKER:
        return _of_moment(match, measure, me, other)
    return (unit.flags & s.DORMANT) == 0


@piece
def all_hold(plan: Plan, match: Match, first: int, end: int, me: int, subject: int) -> bool:
    met = False
    for index in range(first, end):
        condition = plan.conditions[index]
        if not met:
            value = measured(plan, match, condition.measure, me, subject)
            if condition.less.who != v.NONE:
                value -= measured(plan, match, condition.less, me, subject)
            met = (condition.low <= value <= condition.high) != condition.negated
        if not condition.or_next:
            if not met:
                return False
            met = False
    return True
