"""All that resolving a pet scenario reads. Nothing here changes while a plan is built."""

from dataclasses import dataclass

import numpy as np

from ..game import combat
from ..game.catalog import Catalog
from ..game.rules import Rules
from ..inputs.errors import ScenarioError
from ..inputs.fields import to_ms
from ..inputs.notes import Kind, Notes
from .schema import Scenario


@dataclass(frozen=True, eq=False)
class Inputs:
    """A scenario, the game's tables as it sees them, and the values that it leaves to defaults."""

    scenario: Scenario
    catalog: Catalog
    rules: Rules
    shortest_ms: int
    longest_ms: int
    has_travel: bool  # Whether a pet ever has to run to its target.
    owner_level: int
    defender: combat.Defender
    target_armor: float


def read_inputs(scenario: Scenario, catalog: Catalog, notes: Notes) -> Inputs:
    """Fills in what a scenario leaves to defaults."""
    _check_levels(scenario, catalog.game.top_level)
    fight, target = scenario.fight, scenario.target
    level = target.level or scenario.pet.level + combat.BOSS_LEVEL_GAP
    is_boss = level == combat.BOSS_LEVEL if target.boss is None else target.boss
    return Inputs(
        scenario=scenario,
        catalog=catalog,
        rules=catalog.rules,
        shortest_ms=to_ms(fight.length_s - fight.length_variation_s),
        longest_ms=to_ms(fight.length_s + fight.length_variation_s),
        has_travel=bool(fight.distance_yd) or any(event.distance_yd for event in scenario.events),
        owner_level=scenario.owner.level or scenario.pet.level,
        defender=combat.Defender(level=level, is_boss=is_boss, is_humanoid=target.humanoid),
        target_armor=_usual_armor(catalog, level, notes) if target.armor is None else target.armor,
    )


def _check_levels(scenario: Scenario, top_level: int) -> None:
    limits = (
        ("pet.level", scenario.pet.level, top_level),
        ("owner.level", scenario.owner.level, top_level),
        ("target.level", scenario.target.level, top_level + combat.BOSS_LEVEL_GAP),
    )
    for key, level, highest in limits:
        if level and level > highest:
            problem = f"should be at most {highest}, not {level}; a higher level needs a --server that has it."
            raise ScenarioError(key, problem)


def _usual_armor(catalog: Catalog, level: int, notes: Notes) -> float:
    if level == combat.BOSS_LEVEL:
        return catalog.rules.boss_armor
    known = catalog.game.table("creatures")["armor"]
    armor = round(float(np.interp(level, known["level"], known["armor"])))
    if level not in known["level"]:
        # Without the figure, which the facts give, the levels of a sweep share one note.
        notes.add(Kind.ASSUMPTION, "Assumption: the target's armor is interpolated by level. Set target.armor.")
    return armor
