"""The tables that matter to pets, and which of their columns name a spell or a creature."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from ..world.rows import WORLD_KEYS

IdKind = Literal["spells", "creatures", "groups", "immunities"]


class Ids(NamedTuple):
    """How to tell whether a row is about a pet."""

    columns: Mapping[str, IdKind]  # It is if any of these names a pet's.
    only_if: Mapping[str, frozenset[int]] = {}  # And these hold one of their values.
    first_columns: tuple[str, ...] = ()  # The table's, in order, for an INSERT that names none.


# The updater's own records.
BOOKKEEPING = {"updates": ("name",), "updates_include": ("path",)}
# The tables whose rows are kept, and the columns that tell the rows apart.
KEPT = {**WORLD_KEYS, **BOOKKEEPING}

_SPELL_CONDITIONS = frozenset({13, 17, 24})  # On a spell's targets, its cast and its procs.

# Any row of a table that is not listed here may be about a pet.
IDS = {
    "creature_template": Ids({"entry": "creatures"}, first_columns=("entry",)),
    "creature_template_addon": Ids({"entry": "creatures"}),
    "creature_template_spell": Ids({"creatureid": "creatures"}),
    "spell_bonus_data": Ids({"entry": "spells"}),
    "spell_cooldown_overrides": Ids({"id": "spells"}),
    "spell_custom_attr": Ids({"spell_id": "spells"}),
    "spell_linked_spell": Ids({"spell_trigger": "spells", "spell_effect": "spells"}),
    "spell_proc": Ids({"spellid": "spells"}),
    "spell_ranks": Ids({"first_spell_id": "spells", "spell_id": "spells"}),
    "spell_script_names": Ids({"spell_id": "spells"}),
    "spell_dbc": Ids({"id": "spells"}),
    "disables": Ids({"entry": "spells"}, only_if={"sourcetype": frozenset({0})}),
    "conditions": Ids(
        {"sourceentry": "spells"},
        only_if={"sourcetypeorreferenceid": _SPELL_CONDITIONS},
        first_columns=("sourcetypeorreferenceid", "sourcegroup", "sourceentry"),
    ),
    "smart_scripts": Ids(
        {"entryorguid": "creatures"},
        only_if={"source_type": frozenset({0})},
        first_columns=("entryorguid", "source_type"),
    ),
    "spell_area": Ids({"spell": "spells"}, first_columns=("spell",)),
    "spell_scripts": Ids({"id": "spells"}, first_columns=("id",)),
    "spell_proc_event": Ids({"entry": "spells"}, first_columns=("entry",)),
    "spell_group_stack_rules": Ids({"group_id": "groups"}, first_columns=("group_id",)),
    "spelldifficulty_dbc": Ids({"id": "spells"}, first_columns=("id",)),
    "creature_immunities": Ids({"id": "immunities"}, first_columns=("id",)),
}
_OTHER_DBC = ("creaturespelldata", "talenttab", "spellradius", "spellrange", "spellcategory", "summonproperties")
# Tables that can change what a pet does, and that no figure covers. Their rows are not kept.
UNPRICED = frozenset({*IDS, *(f"{name}_dbc" for name in (*_OTHER_DBC, "glyphproperties", "itemset"))} - KEPT.keys())

# The tables whose dumps are worth reading.
MATTER = frozenset(KEPT)

_NAMES = "|".join(sorted({*KEPT, *UNPRICED}))
NAMED = re.compile(rf"\b({_NAMES})\b", re.IGNORECASE)


def tables_named(text: str) -> set[str]:
    return {name.lower() for name in NAMED.findall(text)}
