"""Mana, rage, energy and the like. Regeneration is worked out when asked for, so it needs no steps."""

from .. import vocabulary as v
from . import vocabulary as s
from .layout import Match, Plan, UnitState
from .scalars import piece


@piece
def level(unit: UnitState, pool: int, now_ms: int) -> float:
    gained = unit.stats[s.POOL_PER_S + pool] * (now_ms - unit.pools_ms) / 1000
    return max(min(unit.pools[pool] + gained, unit.stats[s.POOL_CAP + pool]), 0.0)


@piece
def catch_up(unit: UnitState, now_ms: int) -> None:
    for pool in range(unit.pool_count):
        unit.pools[pool] = level(unit, pool, now_ms)
    unit.pools_ms = now_ms


@piece
def gain(unit: UnitState, pool: int, amount: float, now_ms: int) -> None:
    catch_up(unit, now_ms)
    unit.pools[pool] += amount


@piece
def affordable_ms(plan: Plan, match: Match, ability: s.Ability) -> int:
    """Now if it can be paid for. Otherwise a later time, but none later than regeneration would take."""
    unit, when_ms = match.units[ability.unit], match.now_ms + 0
    if match.now_ms < plan.settings.rules.gates_ms:
        return when_ms
    for index in range(ability.first_cost, ability.end_cost):
        cost = plan.costs[index]
        lacking = cost.amount * unit.stats[cost.factor] - level(unit, cost.pool, match.now_ms)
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
            gain(unit, cost.pool, -cost.amount * unit.stats[cost.factor], match.now_ms)
