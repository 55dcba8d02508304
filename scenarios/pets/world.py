"""What all parts of a scenario share while it is being resolved."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..game.catalog import Catalog
from ..game.database import GameData
from ..game.pet_rows import Row, Spell
from ..inputs.fields import to_ms
from ..inputs.names import title
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Draft
from .schema import Scenario

BOSS_LEVEL = 83
BOSS_LEVEL_GAP = 3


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
        self.labels = Labels({}, {}, set(), set())
        self.left_out: dict[str, None] = {}  # Spells that these rules do not model.
        self.notes = Notes()
        self.target_armor = self._target_armor()

    def disclose(self, row: Row) -> None:
        if row.assumption:
            self.notes.add(Kind.ASSUMPTION, f"Assumption, {title(row.name)}: {row.assumption}")
        if row.not_modelled:
            self.notes.add(Kind.NOT_MODELLED, f"Not modelled, {title(row.name)}: {row.not_modelled}")

    def brought_by(self, spell: Spell, names: Iterable[str] | None = None) -> list[Spell]:
        """At the same rank, where they have as many."""
        if not (names := spell.brings if names is None else names):
            return []
        names = [self.catalog.spell_name(name, f"{spell.name}.brings") for name in names]
        return [self.catalog.spell(name, min(spell.rank, self.catalog.ranks(name))) for name in names]

    def applied_with(self, spell: Spell) -> list[Spell]:
        """An aura and those that are part of it. What an ability brings comes only with knowing it."""
        return [spell, *([] if spell.is_used else self.brought_by(spell))]

    def level_gap(self, attacker_level: int) -> int:
        return BOSS_LEVEL_GAP if self.target_is_boss else self.target_level - attacker_level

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
