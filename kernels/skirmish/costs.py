"""Paying for abilities."""

from .. import vocabulary as v
from . import vocabulary as s
from .boosts import boosted
from .layout import Match, Plan
from .resources import gain, level
from .scalars import piece


@piece
def _price(plan: Plan, match: Match, cost: s.Cost, me: int) -> float:
    return max(boosted(plan, match, cost.boosts, me, match.units[me].target, cost.amount), 0.0)


@piece
def affordable_ms(plan: Plan, match: Match, ability: s.Ability) -> int:
    """Now if it can be paid for. Otherwise a later time, but none later than regeneration would take."""
    unit, when_ms = match.units[ability.unit], match.now_ms + 0
    if match.now_ms < plan.settings.rules.gates_ms:
        return when_ms
    for index in range(ability.first_cost, ability.end_cost):
        cost = plan.costs[index]
        lacking = _price(plan, match, cost, ability.unit) - level(unit, cost.pool, match.now_ms)
        if lacking > 0:
            per_s = unit.stats[s.POOL_PER_S + cost.pool]
            wait_ms = min(1000 * lacking / per_s, v.NEVER_MS) if per_s > 0 else v.NEVER_MS
            when_ms = max(when_ms, match.now_ms + max(int(wait_ms), 1))
    return when_ms


@piece
def pay(plan: Plan, match: Match, ability: s.Ability) -> None:
    unit = match.units[ability.unit]
    if match.now_ms >= plan.settings.rules.gates_ms:
        for index in range(ability.first_cost, ability.end_cost):
            cost = plan.costs[index]
            gain(unit, cost.pool, -_price(plan, match, cost, ability.unit), match.now_ms)
