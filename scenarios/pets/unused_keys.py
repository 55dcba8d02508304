"""Names the keys of a pet scenario that its fight never reads."""

from collections.abc import Container, Iterator, Mapping
from typing import Any

from ..game.pet_rows import Spell
from ..game.schema import Owner, Pet, Priority
from ..inputs.fields import Table, validated
from ..inputs.idle_keys import Path, dotted, idle_keys, restates_default, written_keys
from ..inputs.names import snake, title
from ..inputs.notes import Kind, Note
from .gear import find_tier
from .schema import Ally, Fight, Incoming, Scenario, Target
from .setup import Setup, set_up
from .unused_choices import stray_rows

MOST_TRIED = 100

_OWN_ROWS = ("abilities", "auras", "families")
# By each section whose keys are tried, their schemas. The other sections always act, or have notes of their own.
_SCHEMAS: dict[str, tuple[type[Table], ...]] = {
    "owner": (Owner, Priority),
    "pet": (Pet, Priority),
    "target": (Target,),
    "fight": (Fight,),
    "ally": (Ally,),
    "incoming": (Incoming,),
    "builds": (),
    "cooldowns": (),
    "switches": (),
    "abilities": (Spell,),
    "auras": (Spell,),
    "families": (),  # Their defaults are those of the family that they are like.
}
# Within those sections, the keys that always act or have notes of their own.
_NOT_TRIED = (
    *("fight.length_s", "target.debuffs", "pet.name", "pet.family", "pet.level", "pet.talents", "pet.buffs"),
    *("pet.ranks", "pet.autocast", "owner.talents", "owner.glyphs", "owner.buffs", "owner.melee_hits_per_s"),
)
# A simulated hunter reads these, or another note says that it does not. Trying them would only slow its run.
_HUNTERS_STATS = (
    *("ranged_attack_power", "hit_pct", "crit_pct", "haste_pct", "armor_penetration_pct"),
    *("mana", "base_mana", "mana_per_5_s", "weapon_min", "weapon_max", "weapon_speed_s", "ammo_dps"),
    *("ranged_crits_per_s", "ranged_hits_per_s"),
)
# A file lists these as part of a character or a boss, whatever the fight. Only an override of one is tried.
ALWAYS_LISTED = (
    *("owner.level", "owner.race", "owner.stamina", "owner.armor", "owner.agility", "owner.rotation", "builds"),
    *("owner.spell_hit_pct", "owner.spell_crit_pct", "pet.happiness", "pet.position"),
    *("target.level", "target.boss", "target.humanoid", "target.count", "target.armor", "target.block_value"),
    *("fight.below_35_fraction", "fight.below_20_fraction"),
)
# These say what a row is, to a reader or to other keys and commands.
_FACTS_OF_A_ROW = ("like", "source", "assumption", "not_modelled", "spell_id", "level", "tree", "exotic", "diet")


def unused_key_notes(setup: Setup) -> list[Note]:
    """One note that names the keys which change nothing, or no note if all of them act."""
    if idle := unused_keys(setup):
        return [Note(Kind.UNUSED, f"The {title(setup.pet.family.name)}'s fight is the same without {', '.join(idle)}.")]
    return []


def unused_keys(setup: Setup) -> list[str]:
    """The dotted keys that the user chose, and that change nothing."""

    def repack(data: dict[str, Any]) -> object:
        return set_up(setup.document, validated(Scenario, data)).packed

    data = setup.scenario.document()
    return idle_keys(data, _chosen_keys(setup, data), setup.packed, repack, MOST_TRIED)


def _chosen_keys(setup: Setup, data: Mapping[str, Any]) -> Iterator[Path]:
    """The keys whose values the user chose, as opposed to a default, a preset or a tier of gear."""
    filed = dict(written_keys(setup.document.preset))
    filed |= {path: value for path, value in written_keys(setup.document.data) if _is_within(path, ALWAYS_LISTED)}
    passed_over = set(_not_tried(setup))
    for section, schemas in _SCHEMAS.items():
        for path, value in written_keys(data.get(section), (section,)):
            is_fact = section in _OWN_ROWS and len(path) == 3 and snake(str(path[2])) in _FACTS_OF_A_ROW
            is_given = value in (filed.get(path), None, "never") or restates_default(path, value, schemas)
            if not (is_fact or is_given or _is_within(path, passed_over)):
                yield path


def _not_tried(setup: Setup) -> Iterator[str]:
    scenario = setup.scenario
    yield from _NOT_TRIED
    if scenario.owner.rotation:
        yield from (f"owner.{stat}" for stat in _HUNTERS_STATS)
    if scenario.gear:
        tier = find_tier(scenario.gear, scenario.gear_tiers, setup.document.game)
        yield from (f"owner.{stat}" for stat in tier.stats)
    for name in stray_rows(scenario, [unit.loadout for unit in setup.units]):
        yield from (f"abilities.{name}", f"auras.{name}")


def _is_within(path: Path, keys: Container[str]) -> bool:
    """Whether a key, or a table that holds it, is among these dotted keys."""
    return any(dotted(path[:length]) in keys for length in range(1, len(path) + 1))
