"""What `petbalance pet` shows: each pet's training, upkeep and stealth."""

import math
from typing import Any

from ..scenarios.game import talents
from ..scenarios.pets import upkeep
from ..scenarios.pets.setup import Setup
from ..scenarios.pets.target import Target
from ..scenarios.pets.unit import Unit
from ..scenarios.pets.world import World


def sheets(setup: Setup, observer_level: int | None, detection_bonus: float) -> list[dict[str, Any]]:
    """One for the pet that is out, and one for each in the stable."""
    world = World(setup.document.game, setup.scenario)
    pets = {"pet": setup.scenario.pet, **{f"stable.{name}": pet for name, pet in setup.scenario.stable.items()}}
    units = [Unit(world, Target(world), pet, key) for key, pet in pets.items()]
    return [_sheet(unit, observer_level or world.target_level, detection_bonus) for unit in units]


def _sheet(unit: Unit, observer_level: int, detection_bonus: float) -> dict[str, Any]:
    pet, family, rules, training = unit.pet, unit.family, unit.world.rules, unit.spellbook
    sheet: dict[str, Any] = {
        "name": pet.name or unit.key.removeprefix("stable."),
        "family": family.name,
        "level": pet.level,
    }
    sheet["ranks"] = {
        name: spell.rank for name, spell in training.spells.items() if spell.is_used or spell.kind == "opener"
    }
    sheet["next_ranks_at_level"] = {
        name: unit.world.catalog.spell(name, rank + 1).level
        for name, rank in sheet["ranks"].items()
        if rank < unit.world.catalog.ranks(name)
    }
    if family.tree:
        sheet |= {"tree": family.tree, "talent_points": talents.talent_points(pet.level, training.owner_build)}
        sheet |= {"talents": training.pet_build, "diet": list(family.diet)}
        sheet["food_per_tick"] = {
            f"from level {max(pet.level - gap, 1):g}": amount
            for gap, amount in reversed(list(zip(rules.food_level_gaps, rules.food_per_tick, strict=True)))
        }
    if unit.happiness:
        happiness = unit.happiness.value.value
        sheet |= {"happiness": happiness, "mood": upkeep.mood(happiness, rules)}
        for key, in_combat in (("mood_lasts_in_combat_s", True), ("mood_lasts_at_rest_s", False)):
            lasts_s = upkeep.mood_lasts_s(happiness, rules, in_combat)
            sheet[key] = lasts_s if math.isfinite(lasts_s) else None
        if rules.happiness_changes:
            sheet["mood_after_a_death"] = upkeep.mood(happiness - rules.death_penalty, rules)
    if any(spell.kind == "opener" for spell in training.spells.values()):
        stealth = upkeep.stealth_value(pet.level)
        sheet |= {"stealth_assumed": stealth, "observer_level": observer_level}
        sheet["seen_from_the_front_within_yd"] = round(upkeep.detection_yd(stealth, observer_level, detection_bonus), 6)
        sheet["seen_from_behind_within_yd"] = upkeep.COMBAT_REACH_YD
    return sheet
