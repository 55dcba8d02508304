"""Evidence for audits: what a watched unit could have used instead, and why it did nothing."""

from .. import vocabulary as v
from . import vocabulary as s
from .conditions import all_hold, health_pct
from .costs import affordable_ms
from .decisions import subject_of
from .layout import Match, Plan
from .queues import log
from .scalars import piece


@piece
def _wanted_afar(plan: Plan, match: Match, line: s.Line, me: int) -> bool:
    """Whether an ally that the line is for stands beyond its range."""
    for other in range(plan.settings.units):
        them, is_ally = match.units[other], plan.units[other].team == plan.units[me].team
        is_afar = is_ally and them.alive and them.gaps[me].yards > plan.abilities[line.ability].range
        if is_afar and all_hold(plan, match, line.first_condition, line.end_condition, me, other):
            return True
    return False


@piece
def _obstacle(plan: Plan, match: Match, line: s.Line, me: int) -> int:
    """BUSY if the line could be used now, and NO_REASON if it is not wanted or is a long way off."""
    unit, ability, rules = match.units[me], plan.abilities[line.ability], plan.settings.rules
    if subject_of(plan, match, line, me) == v.NONE:
        if line.on == s.ALLIES and _wanted_afar(plan, match, line, me):
            return s.ALLY_OUT_OF_RANGE
        walks = line.on == s.TARGET and unit.target != v.NONE and unit.gaps[unit.target].yards > plan.units[me].stops_at
        wanted = walks and all_hold(plan, match, line.first_condition, line.end_condition, me, unit.target)
        return s.ON_THE_MOVE if wanted else s.NO_REASON
    wait_ms = max(match.abilities[ability.cooldown].ready_ms, unit.gcd_ms if ability.gcd_ms else 0) - match.now_ms
    if wait_ms > 0:
        return s.COOLING_DOWN if ability.gcd_ms and wait_ms <= rules.longest_wait_ms else s.NO_REASON
    if unit.flags & ability.barred_by:
        return s.ON_THE_MOVE
    return s.SHORT_OF_RESOURCE if affordable_ms(plan, match, ability) > match.now_ms else s.BUSY


@piece
def _circumstance(plan: Plan, match: Match, me: int) -> int:
    unit, row, rested = match.units[me], plan.units[me], True
    for other in range(plan.settings.units):
        them = match.units[other]
        if them.alive and plan.units[other].team == row.team:
            rested &= health_pct(them) >= row.rests_above_pct
    if unit.flags & s.INCAPACITATED:
        return s.HELD
    if unit.target == v.NONE:
        return s.NO_ENEMY
    if rested:
        return s.NOBODY_HURT
    return s.AWAITING_SWING if unit.flags & s.NEXT_SWING else s.NO_REASON


@piece
def observe(plan: Plan, match: Match, me: int) -> None:
    """Follows a decision."""
    unit, row = match.units[me], plan.units[me]
    idle = unit.chosen == v.NONE and match.now_ms >= max(unit.gcd_ms, unit.idle_ms)
    reason = _circumstance(plan, match, me) if idle else s.BUSY
    for index in range(row.first_line, row.end_line if idle or unit.chosen != v.NONE else 0):
        line = plan.lines[index]
        obstacle = _obstacle(plan, match, line, me)
        if obstacle == s.BUSY and not idle and line.ability != unit.chosen:
            log(match, s.LOG_OUTRANKED, me, me, line.ability, unit.chosen, 0.0, 0.0)
        elif obstacle != s.BUSY:
            reason = min(reason, obstacle)
    if reason != unit.idle_reason:
        unit.idle_reason = reason
        log(match, s.LOG_IDLE, me, me, v.NONE, reason, 0.0, 0.0)
