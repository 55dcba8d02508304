"""Dotted names for the numbers in the tables: ROW.FIELD, SPELL.rank_N.FIELD and FAMILY.level_N.STAT."""

import re

from ..inputs.errors import ScenarioError, suggestion
from ..inputs.names import folded, snake
from .pet_effects import split_effect
from .pet_rows import Family, LevelStats, Spell
from .row_index import RowIndex
from .rules import Rules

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


def spell_fields(spells: RowIndex, name: str) -> list[str]:
    """What can be tuned in a spell: its effects, and the fields of each role that it has."""
    keys = spells.keys_of(name)
    kinds = {spells.rows[row].get("kind") for row in spells.lineage(name)}
    unfit = (
        _IDENTITY
        if kinds & {"ability", "command", "owner_ability"} or keys & {"max", "cast_s", "weapon_pct", "ticks"}
        else _IDENTITY | set(_AS_ABILITY) - keys
    )
    return [field for field in _SPELL_FIELDS if field not in unfit] + _effects(keys, Spell)


def family_fields(families: RowIndex, name: str) -> list[str]:
    return [field for field in Family.model_fields if field not in _IDENTITY] + _effects(families.keys_of(name), Family)


def _effects(keys: set[str], model: type[Spell | Family]) -> list[str]:
    return sorted(key for key in keys if key not in model.model_fields and split_effect(key))


def locate_tuning(spells: RowIndex, families: RowIndex, key: str) -> tuple[str, str, str]:
    """The row, the part of it ("" for all of it) and the field that a tuning key names."""
    *path, field = [snake(part) for part in key.split(".")]
    part = path.pop() if len(path) > 1 and re.fullmatch(r"(rank|level)_[1-9]\d?", path[-1]) else ""
    written = ".".join(path)
    if not path:
        raise ScenarioError(f"tuning.{key}", "should name a row and a field, as in claw.ap_coefficient.")
    if written == "rules" and not part:
        name, fields = written, list(Rules.model_fields)
    elif (name := spells.names.get(folded(written), "")) and not part.startswith("level"):
        fields = spell_fields(spells, name)
        if part and int(part.removeprefix("rank_")) > spells.ranks(name):
            raise ScenarioError(f"tuning.{key}", f"{name} has ranks 1 to {spells.ranks(name)}; use one of those.")
    elif (name := families.names.get(folded(written), "")) and not part.startswith("rank"):
        fields = list(LevelStats.model_fields) if part else family_fields(families, name)
    else:
        cure = suggestion(written, [*spells.rows, *families.rows, "rules"], "tuning")
        raise ScenarioError(f"tuning.{key}", f"matches no ability, aura or family; {cure}")
    if field not in fields:
        raise ScenarioError(f"tuning.{key}", f"{name} has no {field}; {suggestion(field, fields, f'tuning {name}')}")
    return name, part, field
