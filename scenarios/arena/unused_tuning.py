"""Tuning that cannot act on a match: an absent class's, or a stat that no ability scales with."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..inputs.unused_tuning import idle_notes
from ..skirmish import specs
from ..skirmish.packing import PackedSkirmish, pack
from .config import Arena
from .lineup import skirmish
from .rows import all_rows, bundled, numbers, tuned

_POWERS = {"attack_power", "spell_power"}


def _without_unused_powers(unit: specs.Unit) -> specs.Unit:
    effects = [effect for ability in unit.abilities.values() for effect in ability.effects]
    unused = _POWERS - {stat for effect in effects for stat, coefficient in effect.coefficients.items() if coefficient}
    return replace(unit, stats={stat: value for stat, value in unit.stats.items() if stat not in unused})


def _packed(arena: Arena) -> PackedSkirmish:
    fight = skirmish(arena)
    return pack(replace(fight, units=[_without_unused_powers(unit) for unit in fight.units]))


def _is_bundled(key: str, value: float) -> bool:
    name, _, field = key.partition(".")
    return numbers(all_rows(bundled())[name])[field] == value


def idle_tuning_notes(arenas: Sequence[Arena]) -> list[str]:
    """For arenas that share their tuning. A number left as it was passes in silence, as a sweep's grid may hold it."""

    @functools.cache
    def whole(index: int) -> PackedSkirmish:
        return _packed(arenas[index])

    def packs_alike(tuning: dict[str, Any]) -> bool:
        tables, _ = tuned(tuning)
        return all(_packed(arena._replace(tables=tables)) == whole(at) for at, arena in enumerate(arenas))

    changes = {key: value for key, value in arenas[0].config.tuning.items() if not _is_bundled(key, value)}
    return idle_notes(changes, packs_alike)
