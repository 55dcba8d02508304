"""The two world tables, as AzerothCore's base dump defines them."""

from typing import NamedTuple


class Schema(NamedTuple):
    name: str
    key: tuple[str, ...]
    columns: tuple[str, ...]
    fields: dict[str, str]  # The columns that the model reads, with their names in [tuning].
    whole: bool  # Its numbers are unsigned integers.


BONUSES = Schema(
    name="spell_bonus_data",
    key=("entry",),
    columns=("entry", "direct_bonus", "dot_bonus", "ap_bonus", "ap_dot_bonus", "comments"),
    fields={
        "direct_bonus": "sp_coefficient",
        "dot_bonus": "tick_sp_coefficient",
        "ap_bonus": "ap_coefficient",
        "ap_dot_bonus": "tick_ap_coefficient",
    },
    whole=False,
)
LEVELS = Schema(
    name="pet_levelstats",
    key=("creature_entry", "level"),
    columns=(
        *("creature_entry", "level"),
        *("hp", "mana", "armor", "str", "agi", "sta", "inte", "spi", "min_dmg", "max_dmg"),
    ),
    fields={
        "hp": "health",
        "mana": "mana",
        "armor": "armor",
        "str": "strength",
        "agi": "agility",
        "sta": "stamina",
        "inte": "intellect",
        "spi": "spirit",
        "min_dmg": "weapon_min",
        "max_dmg": "weapon_max",
    },
    whole=True,
)
SCHEMAS = {schema.name: schema for schema in (BONUSES, LEVELS)}

_OTHER_CORES = {"mindmg": "min_dmg", "dmg_min": "min_dmg", "maxdmg": "max_dmg", "dmg_max": "max_dmg"}

Key = tuple[int, ...]


def column_name(written: str) -> str:
    """AzerothCore's name for a column, which other cores may spell differently."""
    return _OTHER_CORES.get(written.lower(), written.lower())
