"""The columns of a server's tables, in lower case. A client's file has those of its `*_dbc` table."""

import functools
import re

from .rows import Row, Value

NAME = "name_lang_enus"
LANGUAGES = 16


def _numbered(name: str, count: int = 3) -> list[str]:
    return [f"{name}_{number}" for number in range(1, count + 1)]


def _unread(count: int) -> list[str]:
    """Columns that cannot change a fight, such as texts, icons and reagents."""
    return [""] * count


def _of_effects(*names: str) -> list[str]:
    return [column for name in names for column in _numbered(name)]


_SPELL = [
    *("id", "category", "", "mechanic", "attributes", "attributesex"),
    *(f"attributesex{number}" for number in range(2, 8)),
    *("shapeshiftmask", "", "shapeshiftexclude", "", "targets", "targetcreaturetype", "requiresspellfocus", ""),
    *("casteraurastate", "targetaurastate", "excludecasteraurastate", "excludetargetaurastate"),
    *("casterauraspell", "targetauraspell", "excludecasterauraspell", "excludetargetauraspell"),
    *("castingtimeindex", "recoverytime", "categoryrecoverytime", "", "aurainterruptflags", ""),
    *("proctypemask", "procchance", "proccharges", "maxlevel", "baselevel", "spelllevel", "durationindex"),
    *("powertype", "manacost", "", "manapersecond", "", "rangeindex", "speed", "", "cumulativeaura"),
    *_unread(18),
    *("equippeditemclass", "", ""),
    *_of_effects("effect", "effectdiesides", "effectrealpointsperlevel", "effectbasepoints", "effectmechanic"),
    *_of_effects("implicittargeta", "implicittargetb", "effectradiusindex", "effectaura", "effectauraperiod"),
    *_of_effects("effectmultiplevalue", "effectchaintargets"),
    *_unread(3),
    *_of_effects("effectmiscvalue", "effectmiscvalueb", "effecttriggerspell"),
    *_unread(3),
    *_of_effects("effectspellclassmaska", "effectspellclassmaskb", "effectspellclassmaskc"),
    *_unread(5),
    NAME,
    *_unread(67),
    *("manacostpct", "startrecoverycategory", "startrecoverytime", "maxtargetlevel", "spellclassset"),
    *_numbered("spellclassmask"),
    *("maxtargets", "defensetype", "", ""),
    *_numbered("effectchainamplitude"),
    *_unread(5),
    *("requiredareasid", "schoolmask"),
    *_unread(3),
    *_numbered("effectbonusmultiplier"),
    *("", "spelldifficultyid"),
]
# Each table's columns by position. An empty name is a column that is never read.
LAYOUTS: dict[str, list[str]] = {
    "spell_dbc": _SPELL,
    "spellduration_dbc": ["id", "duration", "", ""],
    "spellcasttimes_dbc": ["id", "base", "", ""],
    "creaturefamily_dbc": [
        *("id", *_unread(4), "skillline_1", "skillline_2", "petfoodmask", "pettalenttype", ""),
        *(NAME, *_unread(17)),
    ],
    "skilllineability_dbc": ["id", "skillline", "spell", *_unread(6), "acquiremethod", *_unread(4)],
    "talent_dbc": [
        *("id", "tabid", "tierid", "columnindex", *_numbered("spellrank", 9)),
        *(*_numbered("prereqtalent"), *_numbered("prereqrank"), "", "", *_numbered("categorymask", 2)),
    ],
}
FLOATS = frozenset(
    (
        "speed",
        *_of_effects("effectrealpointsperlevel", "effectmultiplevalue"),
        *_of_effects("effectchainamplitude", "effectbonusmultiplier"),
    )
)
# The columns of `pet_levelstats`, and their names in the game.
LEVEL_STATS = {
    "str": "strength",
    "agi": "agility",
    "sta": "stamina",
    "inte": "intellect",
    "spi": "spirit",
    "hp": "health",
    "mana": "mana",
    "armor": "armor",
    "min_dmg": "weapon_min",
    "max_dmg": "weapon_max",
}
LEVEL_COLUMNS = {stat: column for column, stat in LEVEL_STATS.items()}
# By a spell's field, its column of `spell_bonus_data`, in the table's order.
BONUS_COLUMNS = {
    "sp_coefficient": "direct_bonus",
    "tick_sp_coefficient": "dot_bonus",
    "ap_coefficient": "ap_bonus",
    "tick_ap_coefficient": "ap_dot_bonus",
}
# The creatures whose `min_dmg` and `max_dmg` are read. `Guardian::InitStatsForLevel` works out the others' by level.
WEAPON_FROM_THE_TABLE = (89, 416, 417, 1860, 1863, 17252, 26125)
# The columns of `creature_template` that can bear on a pet's damage.
TEMPLATE_COLUMNS = (
    *("entry", "baseattacktime", "dmgschool"),
    *("ainame", "scriptname", "unit_class", "rank", "flags_extra", "family", "petspelldataid", "type"),
    *("creatureimmunitiesid", "mechanic_immune_mask", "spell_school_immune_mask"),
    *(f"spell{number}" for number in range(1, 9)),
)

_TRINITY_NAMES = {
    "procflags": "proctypemask",
    "stackamount": "cumulativeaura",
    "effectapplyauraname": "effectaura",
    "effectamplitude": "effectauraperiod",
    "effectimplicittargeta": "implicittargeta",
    "effectimplicittargetb": "implicittargetb",
    "spellname": NAME,
    "spellfamilyname": "spellclassset",
    "spellfamilyflags": "spellclassmask",
    "maxaffectedtargets": "maxtargets",
    "dmgclass": "defensetype",
    "dmgmultiplier": "effectchainamplitude",
}


@functools.cache
def _own_name(table: str, column: str) -> str:
    """A column's name in the layout, given AzerothCore's or TrinityCore's. Empty if it is never read."""
    if column in LAYOUTS[table]:
        return column
    stem, number = re.split(r"(\d?)$", column, maxsplit=1)[:2]
    name = _TRINITY_NAMES.get(stem, stem) + (f"_{number}" if number else "")
    return name if name in LAYOUTS[table] else ""


def single(value: float) -> float:
    """A 32-bit float in the six digits that MySQL prints, so that a dump and a file give the same number."""
    return float(f"{value:.6g}")


def record(table: str, row: Row) -> dict[str, Value]:
    """The columns of a client's record that are read and are not 0, alike from a file and from SQL."""
    columns: dict[str, Value] = {}
    for written, value in row.items():
        if value and (column := _own_name(table, written)):
            if isinstance(value, str) or column == NAME:
                columns[column] = str(value)
            elif column in FLOATS:
                columns[column] = single(value)
            else:  # SQL has some columns unsigned that the files have signed.
                columns[column] = (int(value) + 2**31) % 2**32 - 2**31
    return columns
