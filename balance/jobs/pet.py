"""The pet job: each pet's ranks, talents, diet, happiness and stealth."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ..reports.lookup.result import PetSheets
from ..runtime.job import Job, Ready
from ..scenarios.game import talents
from ..scenarios.game.catalog import Catalog
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.game.pet_stats import mood
from ..scenarios.game.rules import Rules
from ..scenarios.inputs.errors import ScenarioError, shown
from ..scenarios.pets import upkeep
from ..scenarios.pets.loadout import Loadout
from ..scenarios.pets.setup import resolve

Sheet = dict[str, Any]  # As `--json` prints it.


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.pet`."""

    scenario: ScenarioLike
    observer_level: int | None = None
    detection: int = 0
    overrides: Mapping[str, Any] | None = None


def plan(request: Request, game: GameData) -> Job[PetSheets]:
    if request.observer_level is not None:
        _check_whole("observer_level", request.observer_level, least=1, most=255)
    _check_whole("detection", request.detection, least=-9999, most=9999)
    setup = resolve(read_scenario(request.scenario, game), request.overrides)
    observer_level = int(request.observer_level or setup.target_level)
    pets = setup.pets_before_the_fight()
    return Ready(PetSheets([_sheet(unit, setup.catalog, observer_level, int(request.detection)) for unit in pets]))


def _check_whole(name: str, value: object, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ScenarioError(name, f"should be a whole number from {least} to {most}, not {shown(value)}.")


def _sheet(unit: Loadout, catalog: Catalog, observer_level: int, detection_bonus: int) -> Sheet:
    return {
        "name": unit.pet.name or unit.key.removeprefix("stable."),
        "family": unit.family.name,
        "level": unit.pet.level,
        **_ranks(unit, catalog),
        **_talents_and_food(unit, catalog.rules),
        **_happiness(unit, catalog.rules),
        **_stealth(unit, observer_level, detection_bonus),
    }


def _ranks(unit: Loadout, catalog: Catalog) -> Sheet:
    spells = unit.spellbook.spells
    ranks = {name: spell.rank for name, spell in spells.items() if spell.is_used or spell.kind == "opener"}
    next_levels = {
        name: catalog.spell(name, rank + 1).level for name, rank in ranks.items() if rank < catalog.ranks(name)
    }
    return {"ranks": ranks, "next_ranks_at_level": next_levels}


def _talents_and_food(unit: Loadout, rules: Rules) -> Sheet:
    """Only a hunter's pet has these."""
    if not unit.family.tree:
        return {}
    level = unit.pet.level
    food = list(zip(rules.food_level_gaps, rules.food_per_tick, strict=True))
    return {
        "tree": unit.family.tree,
        "talent_points": talents.talent_points(level, unit.spellbook.owner_build),
        "talents": unit.spellbook.pet_build,
        "diet": list(unit.family.diet),
        "food_per_tick": {f"from level {max(level - gap, 1):g}": amount for gap, amount in reversed(food)},
    }


def _happiness(unit: Loadout, rules: Rules) -> Sheet:
    if not unit.happiness:
        return {}
    happiness = unit.happiness.value.value
    sheet: Sheet = {"happiness": happiness, "mood": mood(happiness, rules)}
    for key, in_combat in (("mood_lasts_in_combat_s", True), ("mood_lasts_at_rest_s", False)):
        lasts_s = upkeep.mood_lasts_s(happiness, rules, in_combat)
        sheet[key] = lasts_s if math.isfinite(lasts_s) else None
    if rules.happiness_changes:
        sheet["mood_after_a_death"] = mood(happiness - rules.death_penalty, rules)
    return sheet


def _stealth(unit: Loadout, observer_level: int, detection_bonus: int) -> Sheet:
    """Only a pet that can prowl has this."""
    if not any(spell.kind == "opener" for spell in unit.spellbook.spells.values()):
        return {}
    stealth = upkeep.stealth_value(unit.pet.level)
    return {
        "stealth_assumed": stealth,
        "observer_level": observer_level,
        "seen_from_the_front_within_yd": round(upkeep.detection_yd(stealth, observer_level, detection_bonus), 6),
        "seen_from_behind_within_yd": upkeep.COMBAT_REACH_YD,
    }
