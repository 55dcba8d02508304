"""Priority lists. All units choose before any acts, so that no side goes first."""

import math

from .. import vocabulary as v
from . import vocabulary as s
from .conditions import all_hold, measured, whom
from .costs import affordable_ms
from .layout import Match, Plan
from .scalars import piece
from .targeting import sees


@piece
def _reaches(plan: Plan, match: Match, ability: s.Ability, other: int) -> bool:
    me, them = ability.unit, match.units[other]
    if not them.alive or not ability.least_range <= them.gaps[me].yards <= ability.range:
        return False
    if plan.units[other].team == plan.units[me].team:
        return (them.flags & s.DORMANT) == 0
    opened = match.now_ms >= plan.settings.rules.gates_ms
    return opened and sees(plan, match, me, other) and not (ability.hostile and them.flags & s.IMMUNE)


@piece
def subject_of(plan: Plan, match: Match, line: s.Line, me: int) -> int:
    """Whom the line would be used on, or NONE."""
    if not all_hold(plan, match, line.first_condition, line.first_subject_condition, me, v.NONE):
        return v.NONE
    among = s.ALLIES <= line.on <= s.ENEMIES
    first = 0 if among else whom(plan, match, line.on, me, line.named)
    if first == v.NONE:
        return v.NONE
    best, most = v.NONE, -math.inf
    for other in range(first, plan.settings.units if among else first + 1):
        if among and (plan.units[other].team == plan.units[me].team) != (line.on == s.ALLIES):
            continue
        if not _reaches(plan, match, plan.abilities[line.ability], other):
            continue
        if all_hold(plan, match, line.first_subject_condition, line.end_condition, me, other):
            if line.preference == 0:
                return other
            score = line.preference * measured(plan, match, line.order, me, other)
            if score > most:
                best, most = other, score
    return best


@piece
def decide(plan: Plan, match: Match, me: int) -> None:
    """Chooses the first usable line, or notes when waiting alone could make one usable."""
    row, unit, now_ms = plan.units[me], match.units[me], match.now_ms
    free_ms = unit.idle_ms if row.acts_off_gcd else max(unit.idle_ms, unit.gcd_ms)
    if now_ms < free_ms:
        unit.wake_ms = free_ms
        return
    unit.wake_ms = (now_ms // row.poll_ms + 1) * row.poll_ms if row.poll_ms else v.NEVER_MS
    banking = False
    for index in range(row.first_line, row.end_line):
        line = plan.lines[index]
        ability = plan.abilities[line.ability]
        if unit.flags & ability.barred_by or (banking and ability.first_cost < ability.end_cost):
            continue
        ready_ms = max(match.abilities[ability.cooldown].ready_ms, unit.gcd_ms if ability.gcd_ms else 0)
        if ability.school != v.NONE:
            ready_ms = max(ready_ms, unit.locked_ms[ability.school])
        if ready_ms <= now_ms:
            ready_ms = affordable_ms(plan, match, ability)
            if ready_ms <= now_ms or line.banks:
                subject = subject_of(plan, match, line, me)
                if subject != v.NONE and ready_ms <= now_ms:
                    unit.chosen, unit.chosen_on = line.ability, subject
                    return
                banking |= subject != v.NONE
        if ready_ms > now_ms:
            unit.wake_ms = min(unit.wake_ms, ready_ms)
