"""Mana, rage, energy and the like. Regeneration is worked out when asked for, so it needs no steps."""

from . import vocabulary as s
from .layout import UnitState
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
