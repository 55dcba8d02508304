"""Whom each unit attacks, and whom it would rather keep out of the fight."""

import math

from .. import vocabulary as v
from . import vocabulary as s
from .layout import Match, Plan
from .queues import log
from .scalars import piece


@piece
def sees(plan: Plan, match: Match, me: int, other: int) -> bool:
    """Whether `other` is a living enemy that `me` can see."""
    if other == v.NONE or plan.units[other].team == plan.units[me].team:
        return False
    them = match.units[other]
    hidden = (them.flags & s.STEALTHED) != 0 and ((them.flags | match.units[me].flags) & s.FAR_SIGHTED) == 0
    return them.alive and not hidden and (them.flags & s.DORMANT) == 0


@piece
def can_attack(plan: Plan, match: Match, me: int, other: int) -> bool:
    return sees(plan, match, me, other) and (match.units[other].flags & s.IMMUNE) == 0


@piece
def nearest_enemy(plan: Plan, match: Match, me: int, to_attack: bool) -> int:
    """As a target, a pet seems farther off and the immune do not count."""
    nearest, least = v.NONE, math.inf
    for other in range(plan.settings.units):
        flags = match.units[other].flags
        if sees(plan, match, me, other) and not (to_attack and flags & s.IMMUNE):
            extra = plan.settings.rules.pet_extra_distance if to_attack and flags & s.PET else 0.0
            if match.units[me].gaps[other].yards + extra < least:
                nearest, least = other, match.units[me].gaps[other].yards + extra
    return nearest


@piece
def _most_threatening(plan: Plan, match: Match, me: int, present: int) -> int:
    rules, threat = plan.settings.rules, match.units[me].threat
    best, most = present, 0.0
    for other in range(plan.settings.units):
        afar = match.units[me].gaps[other].yards > rules.afar
        needed = threat[present] * (rules.threat_to_pull_from_afar if afar else rules.threat_to_pull)
        if threat[other] > max(most, needed) and can_attack(plan, match, me, other):
            best, most = other, threat[other]
    return best


@piece
def choose_target(plan: Plan, match: Match, me: int) -> int:
    row, present = plan.units[me], match.units[me].target + 0
    if row.targeting == s.NOBODY:
        return v.NONE
    if can_attack(plan, match, me, row.assigned_target):
        return row.assigned_target
    if row.targeting == s.OWNERS:
        owner = match.units[row.owner]
        present = owner.target if owner.alive else v.NONE
        if present != v.NONE:
            return present
    if not can_attack(plan, match, me, present):
        present = nearest_enemy(plan, match, me, True)
    if row.targeting == s.BY_THREAT and present != v.NONE:
        return _most_threatening(plan, match, me, present)
    return present


@piece
def _control_score(plan: Plan, match: Match, target: int, other: int) -> float:
    rules, key, them = plan.settings.rules, plan.settings.key_flags, match.units[other]
    score = min(math.floor(them.health / rules.control_health_step), rules.control_health_most)
    if ((them.flags & key) != 0) != (target != v.NONE and (match.units[target].flags & key) != 0):
        score += rules.control_key_score
    if other != target:
        score += rules.control_spare_score
    return score + rules.control_pet_score if them.flags & s.PET else score


@piece
def _choose_control_target(plan: Plan, match: Match, me: int) -> int:
    unit = match.units[me]
    if can_attack(plan, match, me, plan.units[me].assigned_control):
        return plan.units[me].assigned_control
    if can_attack(plan, match, me, unit.control_target) and not match.units[unit.control_target].flags & s.PET:
        return unit.control_target  # A pet is only ever a stopgap.
    best, most = v.NONE, -math.inf
    for other in range(plan.settings.units):
        if can_attack(plan, match, me, other) and not match.units[other].flags & (s.INCAPACITATED | s.ROOTED):
            score = _control_score(plan, match, unit.target, other)
            if score > most:
                best, most = other, score
    return best


@piece
def retarget(plan: Plan, match: Match) -> None:
    """An owner comes before its pet in the plan, so the pet sees this step's choice."""
    for me in range(plan.settings.units):
        unit = match.units[me]
        if unit.alive and not unit.flags & s.DORMANT:
            target = choose_target(plan, match, me)
            if target != unit.target:
                unit.target = target
                for pool in range(unit.pool_count):
                    unit.pools[pool] *= not plan.outfits[me].pools[pool].lost_with_target
                log(match, s.LOG_TARGET, me, target, v.NONE, 0, 0.0, 0.0)
            if plan.units[me].targeting == s.NEAREST and not plan.settings.has_threat:
                unit.control_target = _choose_control_target(plan, match, me)
