"""A match as the check for unused tuning sees it."""

import functools
from dataclasses import dataclass, replace
from typing import Any

from ..skirmish import specs
from ..skirmish.packing import PackedSkirmish, pack
from .config import Arena
from .lineup import skirmish
from .rows import all_rows, bundled, numbers, tuned

_POWERS = {"attack_power", "spell_power"}


@dataclass(frozen=True)
class TunedMatch:
    """Its plans leave out a power that none of a unit's abilities scales with, so that tuning it counts as unused."""

    arena: Arena

    @property
    def tuning(self) -> dict[str, Any]:
        """The numbers that differ from the bundled ones. The others get no note, as a sweep's grid may hold them."""
        return {key: value for key, value in self.arena.config.tuning.items() if value != _bundled_number(key)}

    @functools.cached_property
    def packed(self) -> PackedSkirmish:
        return _packed(self.arena)

    def packed_with(self, tuning: dict[str, Any]) -> PackedSkirmish:
        tables, _ = tuned(tuning)
        return _packed(self.arena._replace(tables=tables))


def _bundled_number(key: str) -> float:
    row, _, field = key.partition(".")
    return numbers(all_rows(bundled())[row])[field]


def _packed(arena: Arena) -> PackedSkirmish:
    fight = skirmish(arena)
    return pack(replace(fight, units=[_without_unused_powers(unit) for unit in fight.units]))


def _without_unused_powers(unit: specs.Unit) -> specs.Unit:
    effects = [effect for ability in unit.abilities.values() for effect in ability.effects]
    unused = _POWERS - {stat for effect in effects for stat, coefficient in effect.coefficients.items() if coefficient}
    return replace(unit, stats={stat: value for stat, value in unit.stats.items() if stat not in unused})
