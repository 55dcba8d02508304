"""Finds the stats that a scenario gives and its fight never reads, by packing it again with another value of each."""

from typing import Any

from pydantic import BaseModel

from ..game.documents import presets
from ..game.schema import Owner
from ..inputs.errors import ScenarioError
from ..inputs.fields import flattened
from ..inputs.names import title
from ..inputs.notes import Kind, Note
from .gear import find_tier, geared
from .schema import Scenario
from .setup import Setup, set_up

# A simulated hunter reads these, or another note says that it does not. Trying them would only slow its run.
_HUNTERS_STATS = (
    *("ranged_attack_power", "hit_pct", "crit_pct", "haste_pct", "armor_penetration_pct"),
    *("mana", "base_mana", "mana_per_5_s", "weapon_min", "weapon_max", "weapon_speed_s", "ammo_dps"),
    *("ranged_crits_per_s", "ranged_hits_per_s"),
)
# The stats that only some pets read, by their table.
_STATS = {
    "owner": (
        *_HUNTERS_STATS,
        *("attack_power", "spell_power", "strength", "agility", "stamina", "intellect", "armor"),
        *("dots", "auto_shot_fraction"),
    ),
    "pet": ("spell_power", "weapon_min", "weapon_max", "swing_s", "health", "healing_per_s", "revive_after_s"),
    "target": ("resistance", "block_value"),
}
# A file lists these as part of a character or a boss, whatever the fight. Only an override of one is tried.
_ALWAYS_LISTED = ("owner.stamina", "owner.armor", "owner.agility", "target.block_value")


def unused_key_notes(setup: Setup) -> list[Note]:
    """One note that names the stats which change nothing, or no note if all of them act."""
    idle = [key for key in _chosen_stats(setup) if _changes_nothing(setup, key)]
    if not idle:
        return []
    return [Note(Kind.UNUSED, f"The {title(setup.pet.family.name)}'s fight does not depend on {', '.join(idle)}.")]


def _value(scenario: Scenario, key: str) -> Any:
    table, _, field = key.partition(".")
    return getattr(getattr(scenario, table), field)


def _chosen_stats(setup: Setup) -> list[str]:
    """The keys whose values the user chose, as opposed to a default, a preset or a tier of gear."""
    scenario = setup.scenario
    keys = [f"{table}.{field}" for table, fields in _STATS.items() for field in fields]
    if scenario.owner.rotation:
        keys = [key for key in keys if key.removeprefix("owner.") not in _HUNTERS_STATS]
    defaults = Scenario()
    if scenario.gear:
        tier = find_tier(scenario.gear, scenario.gear_tiers, setup.document.game)
        worn, _ = geared(Owner(), setup.inputs.owner_level, scenario.gear, tier)
        defaults = defaults.model_copy(update={"owner": worn})
    filed = flattened(setup.document.data)
    if setup.source not in presets():
        filed = {key: filed.get(key) for key in _ALWAYS_LISTED}
    return [key for key in keys if _value(scenario, key) not in (_value(defaults, key), filed.get(key))]


def _changes_nothing(setup: Setup, key: str) -> bool:
    """Whether the plan is the same without a key, and with more of it: it may only restate what is derived."""
    name, _, field = key.partition(".")
    table: BaseModel = getattr(setup.scenario, name)

    def is_same_with(value: float | None) -> bool:
        scenario = setup.scenario.model_copy(update={name: table.model_copy(update={field: value}), "gear": None})
        return set_up(setup.document, scenario, setup.catalog).packed == setup.packed

    try:
        return is_same_with(type(table).model_fields[field].default) and is_same_with(2 * getattr(table, field) + 1)
    except ScenarioError:  # Another key needs it, as a weapon's minimum needs its maximum.
        return False
