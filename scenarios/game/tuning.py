"""Dotted names for the numbers in the tables: ROW.FIELD, SPELL.rank_N.FIELD and FAMILY.level_N.STAT."""

import re
from typing import NamedTuple

from ..inputs.errors import ScenarioError, suggestion
from ..inputs.names import folded, snake
from .pet_effects import split_effect
from .pet_rows import Family, LevelStats, Spell
from .relative import GROUPS, in_group
from .row_index import RowIndex
from .rules import Rules

# Spellings of the class tables for numbers that are kept here. They work in a scenario of any kind.
CLASS_RULES = "class_rules"
CLASS_RULES_NAMES = {"dodge_pct": "player_dodge_pct", "spell_crit_factor": "player_spell_crit_factor"}
_CLASS_SPELLINGS = {
    "raid.bloodlust.haste_pct": "bloodlust.haste_pct",
    "kill_command.damage_pct": "kill_command.special_damage_pct",
}

# Likewise for Mirror Image, with or without `mage.` before them: by a row's name there, its name here.
IMAGE_ROWS = {"image_bolt": "frostbolt", "image_blast": "fire_blast"}
_IMAGE_SPELL_POWER = "guardians.mirror_image.spell_power_pct"

_IDENTITY = {
    "name",
    "category",
    "source",
    "assumption",
    "not_modelled",
    "effects",
    "kind",
    "rank",
    "spell_id",
    "creature_entry",
}
_SPELL_FIELDS = list(Spell.model_fields)
_AS_ABILITY = _SPELL_FIELDS[_SPELL_FIELDS.index("autocast") : _SPELL_FIELDS.index("on")]


class Place(NamedTuple):
    """One number in the tables."""

    row: str
    part: str  # As in rank_3 or level_80, or "" for the whole row.
    field: str

    @property
    def key(self) -> str:
        """Its dotted name under `[tuning]`."""
        return ".".join(filter(None, self))

    @property
    def rank(self) -> int:
        """The rank that it names, or 0."""
        return int(self.part.removeprefix("rank_")) if self.part.startswith("rank_") else 0

    @property
    def level(self) -> int:
        """The level of base stats that it names, or 0."""
        return int(self.part.removeprefix("level_")) if self.part.startswith("level_") else 0


class NoSuchRow(ScenarioError):
    """A tuning key whose first part names nothing."""


def spell_fields(spells: RowIndex, name: str) -> list[str]:
    """What can be tuned in a spell: its effects, and the fields of each role that it has."""
    keys = spells.keys_of(name)
    kinds = {spells.rows[row].get("kind") for row in spells.lineage(name)}
    is_used = kinds & {"ability", "command", "owner_ability"} or keys & {"max", "cast_s", "weapon_pct", "ticks"}
    unfit = _IDENTITY if is_used else _IDENTITY | (set(_AS_ABILITY) - keys)
    return [field for field in _SPELL_FIELDS if field not in unfit] + _effects(keys, Spell)


def spell_groups(spells: RowIndex, name: str) -> list[str]:
    """The keys that scale several of a spell's numbers at once, of those that it has."""
    fields = spell_fields(spells, name)
    return [group for group in GROUPS if any(in_group(group, field) for field in fields)]


def family_fields(families: RowIndex, name: str) -> list[str]:
    """What can be tuned in a family, besides its base stats."""
    return [field for field in Family.model_fields if field not in _IDENTITY] + _effects(families.keys_of(name), Family)


def _effects(keys: set[str], model: type[Spell | Family]) -> list[str]:
    return sorted(key for key in keys if key not in model.model_fields and split_effect(key))


def tuned_places(spells: RowIndex, families: RowIndex, key: str) -> list[Place]:
    """Every number that a tuning key sets: one, but for `tick`, which is both ends of a range."""
    if folded(key.partition(".")[0]) not in spells.names and (places := image_places(key)):
        return places
    path, part, field = split_key(_CLASS_SPELLINGS.get(".".join(map(snake, key.split("."))), key))
    if path == CLASS_RULES:
        path, field = "rules", CLASS_RULES_NAMES.get(field, field)
    name, known = _row_and_fields(spells, families, path, part, key)
    fields = ("tick_min", "tick_max") if field == "tick" and "tick_max" in known else (field,)
    if fields[0] not in known:
        raise ScenarioError(f"tuning.{key}", f"{name} has no {field}; {suggestion(field, known, f'tuning {name}')}")
    return [Place(name, part, each) for each in fields]


def image_places(key: str) -> list[Place]:
    """The numbers of Mirror Image that a key of the mage's class table sets. Empty for any other key."""
    spelled = ".".join(map(snake, key.split("."))).removeprefix("mage.").removeprefix("abilities.")
    if spelled == _IMAGE_SPELL_POWER:
        return [Place("mirror_image", "", "inherited_spell_power_pct")]
    row, _, field = spelled.partition(".")
    if row not in IMAGE_ROWS or field not in _AS_ABILITY:
        return []
    fields = (field, "repeat_s") if field == "cooldown_s" else (field,)
    return [Place(IMAGE_ROWS[row], "", each) for each in fields]


def locate_tuning(spells: RowIndex, families: RowIndex, key: str) -> Place:
    """The first number that a tuning key sets."""
    return tuned_places(spells, families, key)[0]


def split_key(key: str) -> Place:
    """A key's row as it is written, its part and its field."""
    *path, field = [snake(part) for part in key.split(".")]
    if not path:
        raise ScenarioError(f"tuning.{key}", "should name a row and a field, as in claw.ap_coefficient.")
    has_part = len(path) > 1 and re.fullmatch(r"(rank|level)_[1-9]\d?", path[-1])
    part = path.pop() if has_part else ""
    return Place(".".join(path), part, field)


def _row_and_fields(spells: RowIndex, families: RowIndex, written: str, part: str, key: str) -> tuple[str, list[str]]:
    """The name of the row that is written so, and the fields that can be tuned in that part of it."""
    if written == "rules" and not part:
        return written, list(Rules.model_fields)
    if (name := spells.names.get(folded(written))) and not part.startswith("level"):
        if part and int(part.removeprefix("rank_")) > spells.ranks(name):
            raise ScenarioError(f"tuning.{key}", f"{name} has ranks 1 to {spells.ranks(name)}; use one of those.")
        return name, [*spell_fields(spells, name), *spell_groups(spells, name)]
    if (name := families.names.get(folded(written))) and not part.startswith("rank"):
        return name, list(LevelStats.model_fields) if part else family_fields(families, name)
    cure = suggestion(written, [*spells.rows, *families.rows, "rules"], "tuning")
    raise NoSuchRow(f"tuning.{key}", f"matches no ability, aura or family; {cure}")
