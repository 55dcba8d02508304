"""`Rows`: what a server's world tables, DBC files and configuration hold, and where each row came from."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

Value = int | float | str | None
Key = tuple[int | str, ...]
Row = Mapping[str, Value]  # By column, in lower case. A column that is absent is 0.
Table = Mapping[Key, Row]

# What people wrote about a row. No server reads these.
REMARK_COLUMNS = ("comment", "comments", "verifiedbuild")

# The world tables that can change a pet's damage, and the columns that tell their rows apart.
WORLD_KEYS: dict[str, tuple[str, ...]] = {
    "pet_levelstats": ("creature_entry", "level"),
    "creature_classlevelstats": ("level", "class"),
    "creature_template": ("entry",),
    "creature_template_addon": ("entry",),
    "creature_template_spell": ("creatureid", "index"),
    "spell_bonus_data": ("entry",),
    "spell_cooldown_overrides": ("id",),
    "spell_custom_attr": ("spell_id",),
    "spell_group": ("id", "spell_id"),
    "spell_linked_spell": ("spell_trigger", "spell_effect", "type"),
    "spell_pet_auras": ("spell", "effectid", "pet"),
    "spell_proc": ("spellid",),
    "spell_ranks": ("first_spell_id", "rank"),
    "spell_script_names": ("spell_id", "scriptname"),
    "disables": ("sourcetype", "entry"),
    "spell_dbc": ("id",),
    "spellduration_dbc": ("id",),
    "spellcasttimes_dbc": ("id",),
    "creaturefamily_dbc": ("id",),
    "skilllineability_dbc": ("id",),
    "talent_dbc": ("id",),
}
# Each client file is a table too, with the columns of the world table that replaces its records.
DBC_TABLES = {
    "Spell.dbc": "spell_dbc",
    "SpellDuration.dbc": "spellduration_dbc",
    "SpellCastTimes.dbc": "spellcasttimes_dbc",
    "CreatureFamily.dbc": "creaturefamily_dbc",
    "SkillLineAbility.dbc": "skilllineability_dbc",
    "Talent.dbc": "talent_dbc",
}
CONF = "worldserver.conf"  # A row for each setting: `name` and `value`.
KEYS = {**WORLD_KEYS, **dict.fromkeys(DBC_TABLES, ("id",)), CONF: ("name",)}


def key_of(table: str, row: Row) -> Key:
    """A row's key. TrinityCore calls the key of `spell_custom_attr` `entry`."""
    values = (row.get(column, row.get("entry")) for column in KEYS[table])
    return tuple(value if isinstance(value, str) else int(value or 0) for value in values)


def number(row: Row, column: str) -> float:
    """A column as a number: 0 if it is absent, NULL or text."""
    value = row.get(column)
    return value if isinstance(value, int | float) else 0


def whole(row: Row, column: str) -> int:
    """A column that holds an id, a mask or a count."""
    return int(number(row, column))


@dataclass(frozen=True, eq=False)
class Rows:
    """A server's tables, by name. It is never changed in place: `with_table` gives another."""

    tables: Mapping[str, Table] = field(default_factory=dict)
    # The tables that a user's dump, database or file gave whole. The others hold only stock rows that concern pets.
    whole_tables: frozenset[str] = frozenset()
    table_origins: Mapping[str, str] = field(default_factory=dict)
    row_origins: Mapping[tuple[str, Key], str] = field(default_factory=dict)
    definitions: Mapping[str, str] = field(default_factory=dict)  # The CREATE TABLE of each table that had one.
    lookalikes: frozenset[str] = frozenset()  # Tables that scripts made, with names close to those that matter.

    @property
    def given_tables(self) -> frozenset[str]:
        """The tables that came from the user's server, whole or by way of a snapshot."""
        return self.whole_tables.union(self.table_origins)

    def table(self, name: str) -> Table:
        return self.tables.get(name, {})

    def origin(self, table: str, key: Key) -> str:
        """Where a row was last written or deleted, as in "buff.sql:12". Empty for a stock row."""
        return self.row_origins.get((table, key)) or self.table_origins.get(table, "")

    def with_table(self, name: str, table: Table, origin: str) -> Rows:
        """These rows, with one table replaced whole, as a dump, a database or a DBC file gives it."""
        return replace(
            self,
            tables={**self.tables, name: table},
            whole_tables=self.whole_tables | {name},
            table_origins={**self.table_origins, name: origin},
            row_origins={place: text for place, text in self.row_origins.items() if place[0] != name},
        )

    def with_rows(self, name: str, written: Mapping[Key, Row | None], origin: str) -> Rows:
        """These rows, with some of one table replaced or added. None deletes a row."""
        merged = {**self.table(name), **written}
        return replace(
            self,
            tables={**self.tables, name: {key: row for key, row in merged.items() if row is not None}},
            row_origins={**self.row_origins, **{(name, key): origin for key in written}},
        )


def differing_keys(before: Table, after: Table) -> Iterator[Key]:
    """The keys of the rows that were added, deleted or changed."""
    if before is not after:
        yield from (key for key in {**before, **after} if before.get(key) != after.get(key))
