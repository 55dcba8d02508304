"""Tiers of gear: an owner's stats at any level, from a table of a few levels."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from ..game.database import GameData
from ..game.row_index import as_list
from ..game.schema import Owner
from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import Amount, ServerLevel, Several, Table, Text, respelled, validated
from ..inputs.names import snake
from ..inputs.notes import Kind, Notes
from .schema import Scenario

_STATS = [name for name, field in Owner.model_fields.items() if field.annotation is float]


class GearTier(Table):
    """The owner's stats at some levels. A stat with one number has it at every level."""

    assumption: Text = ""
    """What the figures assume. Every result that uses the tier shows this as a note."""
    level: Several[ServerLevel]
    """The levels for which stats are given, from the lowest up. Levels between them are interpolated."""
    stats: dict[str, Several[Amount]]
    """The owner's stats, each with one number or one for each level. A scenario writes them as plain keys."""

    def stats_at(self, level: int) -> dict[str, float]:
        """Each stat on the straight line between the nearest two levels."""
        by_level = {stat: np.broadcast_to(values, len(self.level)) for stat, values in self.stats.items()}
        return {stat: round(float(np.interp(level, self.level, values)), 2) for stat, values in by_level.items()}


def find_tier(name: str, own_tiers: Mapping[str, Mapping[str, Any]], game: GameData) -> GearTier:
    """The tier of this name. The scenario's own replaces a bundled one."""
    tiers = {**game.table("gear"), **{snake(own): row for own, row in own_tiers.items()}}
    if snake(name) not in tiers:
        raise ScenarioError("gear", f"unknown tier {shown(name)}; {suggestion(name, tiers)}")
    return _read_tier(tiers[snake(name)], f"gear_tiers.{name}")


def _read_tier(written: Mapping[str, Any], key: str) -> GearTier:
    try:
        stats = respelled(written)
    except ValueError as error:
        raise ScenarioError(key, f"{error}.") from None
    head = {field: stats.pop(field) for field in ("assumption", "level") if field in stats}
    for stat, values in stats.items():
        if stat not in _STATS:
            raise ScenarioError(f"{key}.{stat}", f"is not one of an owner's stats; {suggestion(stat, _STATS)}")
        if "level" in head and len(as_list(values)) not in (1, len(as_list(head["level"]))):
            raise ScenarioError(f"{key}.{stat}", "should be one number, or a list with one for each level.")
    tier = validated(GearTier, {**head, "stats": stats}, key)
    if not tier.level or any(lower >= higher for lower, higher in pairwise(tier.level)):
        raise ScenarioError(f"{key}.level", "should list levels from the lowest up, each once.")
    return tier


def with_gear(scenario: Scenario, game: GameData, notes: Notes) -> Scenario:
    """The scenario with the owner's stats from its tier of gear, if it names one."""
    for name in scenario.gear_tiers:
        find_tier(name, scenario.gear_tiers, game)  # A mistake is an error even in a tier that is not worn.
    if scenario.gear is None:
        if scenario.gear_tiers:
            notes.add(Kind.UNUSED, "[gear_tiers] is not used until the key gear names one of its tiers.", "gear_tiers")
        return scenario
    tier = find_tier(scenario.gear, scenario.gear_tiers, game)
    owner = _geared(scenario.owner, scenario.owner.level or scenario.pet.level, scenario.gear, tier, notes)
    return scenario.model_copy(update={"owner": owner})


def _geared(owner: Owner, level: int, name: str, tier: GearTier, notes: Notes) -> Owner:
    """The owner with a tier's stats in place of its own."""
    if not tier.level[0] <= level <= tier.level[-1]:
        span = f"{tier.level[0]} to {tier.level[-1]}"
        raise ScenarioError(f"gear_tiers.{name}.level", f"runs from {span}, and the owner is level {level}; add it.")
    stats = tier.stats_at(level)
    if tier.assumption:
        notes.add(Kind.ASSUMPTION, f"Assumed for {name} gear: {tier.assumption}", "gear")
    replaced = [stat for stat in stats if stat in owner.model_fields_set and getattr(owner, stat) != stats[stat]]
    if replaced:
        keys = ", ".join(f"owner.{stat}" for stat in replaced)
        notes.add(Kind.UNUSED, f"The tier of gear replaces the scenario's {keys}.", "gear")
    return validated(Owner, owner.model_dump(exclude_unset=True) | stats, f"gear_tiers.{name}")
