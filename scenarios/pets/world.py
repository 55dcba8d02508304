"""What all parts of a scenario share while it is being resolved."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..game import spellbook
from ..game.catalog import Catalog
from ..game.combat import BOSS_LEVEL, BOSS_LEVEL_GAP, Defender
from ..game.database import GameData
from ..game.pet_rows import Row, Spell
from ..inputs.fields import to_ms
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Draft
from .schema import Scenario


class Labels(NamedTuple):
    """What results call the kernel's rows. They leave out a row that has no name."""

    abilities: dict[int, str]
    auras: dict[int, str]
    owner_rows: set[int]  # Abilities that are the hunter's.
    tick_rows: set[int]  # Those of them that are ticks.


class World:
    def __init__(self, game: GameData, scenario: Scenario, catalog: Catalog | None = None) -> None:
        self.scenario, self.catalog, self.draft = scenario, catalog or Catalog(game, scenario.customisation()), Draft()
        self.rules = self.catalog.rules
        fight = scenario.fight
        self.shortest_ms, self.longest_ms = (
            to_ms(fight.length_s + sign * fight.length_variation_s) for sign in (-1, 1)
        )
        self.has_travel = bool(fight.distance_yd) or any(event.distance_yd for event in scenario.events)
        self.owner_level = scenario.owner.level or scenario.pet.level
        self.target_level = scenario.target.level or scenario.pet.level + BOSS_LEVEL_GAP
        self.target_is_boss = self.target_level == BOSS_LEVEL if scenario.target.boss is None else scenario.target.boss
        self.defender = Defender(self.target_level, self.target_is_boss, scenario.target.humanoid)
        self.labels = Labels({}, {}, set(), set())
        self.left_out: dict[str, None] = {}  # Spells that these rules do not model.
        self.notes = Notes()
        self.target_armor = self._target_armor()

    def disclose(self, row: Row) -> None:
        spellbook.disclose(row, self.notes)

    def brought_by(self, spell: Spell, names: Iterable[str] | None = None) -> list[Spell]:
        return spellbook.brought_by(self.catalog, spell, names)

    def applied_with(self, spell: Spell) -> list[Spell]:
        return spellbook.applied_with(self.catalog, spell)

    def level_gap(self, attacker_level: int) -> int:
        return self.defender.level_gap(attacker_level)

    def _target_armor(self) -> float:
        if self.scenario.target.armor is not None:
            return self.scenario.target.armor
        if self.target_level == BOSS_LEVEL:
            return self.rules.boss_armor
        known = self.catalog.game.table("creatures")["armor"]
        armor = round(float(np.interp(self.target_level, known["level"], known["armor"])))
        if self.target_level not in known["level"]:
            self.notes.add(
                Kind.ASSUMPTION,
                f"Assumption: the target's armor of {armor:,} is interpolated by level. Set target.armor.",
            )
        return armor
