"""Which spells, creatures and rows concern a pet, whether or not it is modelled."""

from collections.abc import Iterator
from typing import NamedTuple

from ...game.catalog import Catalog
from ...game.row_index import RawRow, as_list
from .rows import CONF, DBC_TABLES, Key, Row, Rows, whole
from .view import View, talent_ranks, view_of

# The passives through which C++ gives a pet its share of its owner's stats.
SCALING_SPELLS = frozenset(
    (
        *(34902, 34903, 34904, 61017),
        *(34947, 34956, 34957, 34958, 61013),
        *(54566, 51996, 61697, 67557, 67561),
        *(35674, 35675, 35676, 61783),
        *range(35657, 35673),
        *(36186, 36188, 36189, 36190),
    )
)
HUNTER_PETS = 1  # The creature entry that stands for every hunter pet, though only in `pet_levelstats`.


class Creature(NamedTuple):
    name: str
    summoned_by: tuple[int, ...] = ()  # Spell ids.


# Players' pets and guardians, by creature entry.
PETS = {
    HUNTER_PETS: Creature("Hunter pet", (883,)),
    89: Creature("Infernal", (1122,)),
    416: Creature("Imp", (688,)),
    417: Creature("Felhunter", (691,)),
    510: Creature("Water Elemental", (31687, 70907)),
    1860: Creature("Voidwalker", (697,)),
    1863: Creature("Succubus", (712,)),
    1964: Creature("Treant", (33831,)),
    11859: Creature("Doomguard", (18540, 60478)),
    15352: Creature("Greater Earth Elemental", (2062, 33663)),
    15438: Creature("Greater Fire Elemental", (2894, 32982)),
    17252: Creature("Felguard", (30146,)),
    19668: Creature("Shadowfiend", (34433,)),
    19833: Creature("Venomous Snake", (34600, 57879)),
    19921: Creature("Viper", (34600, 57879)),
    24207: Creature("Army of the Dead", (42650, 42651)),
    26125: Creature("Risen Ghoul", (46584, 46585, 52150)),
    27829: Creature("Ebon Gargoyle", (49206,)),
    27893: Creature("Rune Weapon", (49028,)),
    28017: Creature("Bloodworm", (50452,)),
    29264: Creature("Spirit Wolf", (51533,)),
    31216: Creature("Mirror Image", (55342, 58831, 58832, 58833, 58834)),
    37994: Creature("Water Elemental", (70908,)),
}
# Spells that guardians' scripts cast, and that no table names.
_SCRIPTED_SPELLS = (51963, 31707, 33395, 59637, 59638, 12470, 13376, 57984, 19483, 20153, 58875, 58857, 58877, 58879)
# The other spells that hold a bundled row's numbers, where a script and no column leads to them.
COMPANIONS = {
    "kill_command": (34027, 58914),
    "frenzy": (20784, 19615),
    "rabid_power": (53401,),
    "demonic_frenzy": (32850,),
    "culling_the_herd": (70893,),
    "cobra_strikes": (53257,),
    "monstrous_bite": (54681,),
    "savage_rend": (50872,),
    "dust_cloud": (54404,),
    "bullheaded": (63896,),
}
PET_TALENT_TABS = (409, 410, 411)

_SPELL_COLUMNS = {
    "spell_dbc": ("id",),
    "spell_bonus_data": ("entry",),
    "spell_cooldown_overrides": ("id",),
    "spell_custom_attr": ("spell_id", "entry"),
    "spell_group": ("spell_id",),
    "spell_linked_spell": ("spell_trigger", "spell_effect"),
    "spell_proc": ("spellid",),
    "spell_ranks": ("first_spell_id", "spell_id"),
    "spell_script_names": ("spell_id",),
    "disables": ("entry",),
}
_WHOLLY_WATCHED = (
    *("pet_levelstats", "spell_pet_auras", "creaturefamily_dbc", "spellduration_dbc", "spellcasttimes_dbc"),
    CONF,
)


class Watched(NamedTuple):
    """The ids that concern pets on one server."""

    spells: frozenset[int]
    creatures: frozenset[int]
    skill_lines: frozenset[int] = frozenset()

    def joined(self, other: "Watched") -> "Watched":
        return Watched(*(mine | theirs for mine, theirs in zip(self, other, strict=True)))

    def concerns(self, table: str, key: Key, row: Row) -> bool:
        """Whether a row of one of the server's tables can matter to a pet."""
        table = DBC_TABLES.get(table, table)
        if table in _SPELL_COLUMNS:
            names_spell = any(abs(whole(row, column)) in self.spells for column in _SPELL_COLUMNS[table])
            is_subgroup = table == "spell_group" and whole(row, "spell_id") < 0
            return names_spell and not is_subgroup and not whole(row, "sourcetype")
        if table.startswith("creature_template"):
            return key[0] in self.creatures
        if table == "creature_classlevelstats":
            return whole(row, "class") == 1
        if table == "skilllineability_dbc":
            return whole(row, "skillline") in self.skill_lines
        if table == "talent_dbc":
            return whole(row, "tabid") in PET_TALENT_TABS or not self.spells.isdisjoint(talent_ranks(row))
        return table in _WHOLLY_WATCHED

    def rows_of(self, rows: Rows, table: str) -> dict[Key, Row]:
        """The rows of a table that can matter to a pet."""
        every = rows.table(table)
        # Spell.dbc is too large to unpack whole.
        keys = [(id_,) for id_ in self.spells if (id_,) in every] if table == "Spell.dbc" else every
        return {key: every[key] for key in sorted(keys) if self.concerns(table, key, every[key])}


def watched(rows: Rows, catalog: Catalog) -> Watched:
    """Every id that concerns a pet on this server, with those of the scenario's own rows."""
    return watched_in(view_of(rows), catalog)


def watched_in(view: View, catalog: Catalog) -> Watched:
    entries = (row.get("creature_entry") for row in catalog.families.rows.values())
    creatures = frozenset((*PETS, *(entry for entry in entries if isinstance(entry, int) and entry)))
    families = view.records("creaturefamily_dbc").values()
    lines = frozenset(whole(family, column) for family in families for column in ("skillline_1", "skillline_2")) - {0}
    spells: set[int] = set()
    unseen = {*_named_by_the_game(catalog), *_named_by_the_server(view, creatures)}
    while unseen:
        spells |= unseen
        unseen = {other for id_ in unseen for other in (*view.chain(id_), *view.spell(id_).triggered)} - spells
    return Watched(spells=frozenset(spells - {0}), creatures=creatures, skill_lines=lines)


def creature_label(entry: int) -> str:
    """What findings call a creature, as in "Imp (416)"."""
    return f"{PETS[entry].name if entry in PETS else 'Creature'} ({entry})"


def spell_ids(row: RawRow) -> list[int]:
    """The id of each rank of a row of the game's."""
    return [int(id_) for id_ in as_list(row.get("spell_id", ())) if id_]


def _named_by_the_game(catalog: Catalog) -> Iterator[int]:
    yield from (*SCALING_SPELLS, *_SCRIPTED_SPELLS)
    for ids in (*COMPANIONS.values(), *(creature.summoned_by for creature in PETS.values())):
        yield from ids
    for row in catalog.spells.rows.values():
        yield from spell_ids(row)


def _named_by_the_server(view: View, creatures: frozenset[int]) -> Iterator[int]:
    for family in view.records("creaturefamily_dbc").values():
        yield from (whole(row, "spell") for _, row in view.skill_rows(family))
    for talent in view.records("talent_dbc").values():
        if whole(talent, "tabid") in PET_TALENT_TABS:
            yield from talent_ranks(talent)
    for row in view.rows.table("spell_pet_auras").values():
        yield from (whole(row, "spell"), whole(row, "aura"))
    for key, row in view.rows.table("creature_template_spell").items():
        if key[0] in creatures:
            yield whole(row, "spell")
    for entry in creatures:
        auras = view.rows.table("creature_template_addon").get((entry,), {}).get("auras")
        yield from (int(word) for word in str(auras or "").split() if word.isdecimal())
