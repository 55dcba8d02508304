"""Where a spell's numbers stand in its Spell.dbc record, and the `spell_dbc` row that changes them."""

import math
import struct
from collections.abc import Mapping

from ..world.columns import LAYOUTS
from ..world.spell_fields import PERIODIC_DAMAGE, effect_range
from ..world.view import EFFECTS, SCHOOL_DAMAGE, ServerSpell
from .dbc import DbcTable

Columns = dict[str, float]

_AURA_TYPES = {
    "attack_power_flat": 99,
    "owner_attack_power_flat": 124,
    "attack_power_pct": 166,
    "owner_attack_power_pct": 167,
    "armor_pct": 101,
    "health_pct": 133,
    "damage_pct": 79,
    "physical_damage_pct": 79,
    "bleed_damage_taken_pct": 255,
}
# Fields with a column of their own, and what turns the field's unit into the column's. The first that fits is taken.
_PLAIN = {
    "cost": (("manacost",), 1),
    "cooldown_s": (("categoryrecoverytime", "recoverytime"), 1000),
    "gcd_s": (("startrecoverytime",), 1000),
    "max_stacks": (("cumulativeaura",), 1),
}
# The types of AzerothCore's `spell_dbc` columns, by position. All the others are unsigned integers.
_FLOATS = frozenset((47, *range(77, 80), *range(101, 104), *range(119, 122), *range(216, 219), *range(229, 232)))
_SIGNED = frozenset((0, 13, 15, 41, *range(52, 71), *range(74, 77), *range(80, 83), *range(110, 116), 224, 228))
# The first of each text's 16 languages, and the characters that its column holds.
_TEXTS = {136: 100, 153: 100, 170: 65_535, 187: 550}
_TEXT_CHARS = {first + language: chars for first, chars in _TEXTS.items() for language in range(16)}


def rounded(value: float) -> int:
    """The nearest whole number. A half goes up."""
    return math.floor(value + 0.5)


def columns_for(spell: ServerSpell, field: str, old: Mapping[str, float], new: Mapping[str, float]) -> Columns | None:
    """The columns that give a spell its `new` value of a field. None unless the record holds the `old` one."""
    if field in ("min", "max", "per_level"):
        index = _effect_with(spell, spell.effects_of_type(SCHOOL_DAMAGE), old["min"], old["max"])
        if index and field == "per_level":
            return {f"effectrealpointsperlevel_{index}": new[field]}
        return _amount(index, new["min"], new["max"]) if index else None
    if field in ("tick_min", "tick_max"):
        index = _effect_with(spell, _auras(spell, PERIODIC_DAMAGE), old["tick_min"], old["tick_max"])
        return _amount(index, new["tick_min"], new["tick_max"]) if index else None
    if field in _AURA_TYPES:
        index = _effect_with(spell, _auras(spell, _AURA_TYPES[field]), old[field], old[field])
        return _amount(index, new[field], new[field]) if index else None
    columns, unit = _PLAIN.get(field, ((), 1))
    fitting = [column for column in columns if spell.number(column) == rounded(unit * old[field])]
    return {fitting[0]: rounded(unit * new[field])} if fitting else None


def has_column(field: str) -> bool:
    """Whether `columns_for` knows where a record holds this field."""
    return field in ("min", "max", "per_level", "tick_min", "tick_max", *_AURA_TYPES, *_PLAIN)


def _auras(spell: ServerSpell, aura_type: int) -> list[int]:
    return [index for index in EFFECTS if spell.whole(f"effectaura_{index}") == aura_type]


def _effect_with(spell: ServerSpell, effects: list[int], least: float, most: float) -> int | None:
    """The first of these effects that rolls this range."""
    return next((index for index in effects if effect_range(spell, index) == (least, most)), None)


def _amount(index: int, least: float, most: float) -> Columns:
    """The columns of an effect that rolls this range: the base, plus 1 to the die."""
    base = rounded(least) - 1
    return {f"effectbasepoints_{index}": base, f"effectdiesides_{index}": rounded(most) - base}


def whole_row(file: DbcTable, spell_id: int, changes: Columns) -> str:
    """All 234 values of a `spell_dbc` row: the file's record, with these changes."""
    values = []
    for position, (column, word) in enumerate(zip(LAYOUTS["spell_dbc"], file.words((spell_id,)), strict=True)):
        if column in changes:
            values.append(f"{changes[column]:.9g}")
        elif position in _TEXT_CHARS:
            values.append(quoted(file.text(struct.unpack("<i", word)[0], _TEXT_CHARS[position])))
        elif position in _FLOATS:
            values.append(f"{struct.unpack('<f', word)[0]:.9g}")
        else:
            values.append(str(struct.unpack("<i" if position in _SIGNED else "<I", word)[0]))
    return f"({', '.join(values)})"


def quoted(text: str) -> str:
    """A text as a MySQL literal on one line."""
    escaped = text.translate({ord("\\"): "\\\\", ord("'"): "''", ord("\n"): "\\n", ord("\r"): "\\r", 0x1A: "\\Z"})
    return f"'{escaped}'"
