"""How the server reads the two tables, and which row of the catalog each of their rows stands for."""

import functools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from ...game.catalog import Catalog
from ...game.database import GameData
from ...game.pet_rows import Spell
from ...inputs.errors import ScenarioError
from ...inputs.names import title
from .schema import BONUSES, LEVELS, Key, Schema

Rows = Mapping[Key, Mapping[str, Decimal]]

# Guardian::InitStatsForLevel works out the weapon damage of hunter pets, Shadowfiends and Spirit Wolves from
# their level, whatever the table holds; and the base dump has no rows for Spirit Wolves.
_WEAPON_BY_FORMULA = (1, 19668, 29264)
_NOT_IN_THE_DUMP = (29264,)
_CLIENTS_COEFFICIENT = "is left with no row and takes the client's spell power coefficient, which is not known here"
_WEAPON = ("min_dmg", "max_dmg")


class Subject(NamedTuple):
    """A row of the server's that is modelled: a rank of an ability, or a level of a kind of pet."""

    schema: Schema
    key: Key
    name: str  # Of its row in the catalog.
    number: int  # The rank or the level.
    values: dict[str, float]  # By column, for those that the server reads.
    fallback: Key  # The row that the server turns to when this one is missing.
    in_dump: bool  # Whether AzerothCore's base dump has the row.
    is_magic: bool = False
    is_weapon_strike: bool = False

    @property
    def part(self) -> str:
        return f"{'rank' if self.schema is BONUSES else 'level'}_{self.number}"

    @property
    def label(self) -> str:
        return f"{title(self.name)} {self.part.replace('_', ' ')}"

    def tuning_key(self, column: str) -> str:
        return f"tuning.{self.name}.{self.part}.{self.schema.fields[column]}"

    def moved(self, values: Mapping[str, float]) -> list[str]:
        """The columns that differ. A weapon's two bounds go together, as neither holds without the other."""
        columns = [column for column, value in values.items() if value != self.values[column]]
        if set(columns) & set(_WEAPON):
            columns += [column for column in _WEAPON if column not in columns]
        return columns

    def row(self) -> dict[str, Decimal]:
        """The row as the base dump has it."""
        key = dict(zip(self.schema.key, self.key, strict=True))
        numbers = dict.fromkeys(self.schema.fields, 0.0) | self.values | key
        return {column: Decimal(str(value)) for column, value in numbers.items()}


class Reading(NamedTuple):
    """The numbers that the server uses for one row, and what a reviewer should know about them."""

    values: dict[str, float]
    remark: str = ""
    sure: bool = True


@functools.lru_cache(maxsize=8)
def subjects(game: GameData) -> Mapping[tuple[str, Key], Subject]:
    """The server's rows before any patch, by table and key."""
    return {(subject.schema.name, subject.key): subject for subject in _subjects(Catalog(game))}


def _subjects(catalog: Catalog) -> Iterator[Subject]:
    for name, row in catalog.spells.rows.items():
        if row.get("kind") == "ability" or "like" in row:
            ranks = [catalog.spell(name, rank) for rank in range(1, catalog.ranks(name) + 1)]
            yield from (_rank(spell, ranks[0]) for spell in ranks if spell.is_attack and spell.spell_id)
    for name, entry in creature_entries(catalog).items():
        family = catalog.any_family(name)
        columns = [column for column in LEVELS.fields if column not in _WEAPON or entry not in _WEAPON_BY_FORMULA]
        for level in range(1, 81):
            with suppress(ScenarioError):  # No base stats at this level.
                stats = catalog.level_stats(family, level, "")
                values = {column: getattr(stats, LEVELS.fields[column]) for column in columns}
                yield Subject(
                    schema=LEVELS,
                    key=(entry, level),
                    name=name,
                    number=level,
                    values=values,
                    fallback=(entry, level - 1),
                    in_dump=entry not in _NOT_IN_THE_DUMP,
                )


def creature_entries(catalog: Catalog) -> dict[str, int]:
    """Each creature entry, by the name of the family that the entry's other families are like."""
    rows = catalog.families.rows
    return {name: row["creature_entry"] for name, row in rows.items() if row.get("creature_entry")}


def _rank(spell: Spell, first: Spell) -> Subject:
    used = {
        column: field for column, field in BONUSES.fields.items() if (spell.ticks if "dot" in column else spell.has_hit)
    }
    values = {column: getattr(spell, field) for column, field in used.items()}
    return Subject(
        schema=BONUSES,
        key=(spell.spell_id,),
        name=spell.name,
        number=spell.rank,
        values=values,
        fallback=(first.spell_id,),
        in_dump=any(values.values()),
        is_magic=spell.school != "physical",
        is_weapon_strike=bool(spell.weapon_pct),
    )


def as_read(subject: Subject, rows: Rows) -> Reading:
    """The numbers that the server would use, given these rows."""
    return _coefficients(subject, rows) if subject.schema is BONUSES else _stats(subject, rows)


def _coefficients(subject: Subject, rows: Rows) -> Reading:
    """SpellMgr::GetSpellBonusData takes the rank's own row, or else the first rank's, or else none."""
    row = rows.get(subject.key) or rows.get(subject.fallback)
    if row is None and not subject.in_dump:
        return Reading(subject.values)
    written = {column: float(row[column]) if row else -1 for column in subject.values}
    defaulted = {c: subject.values[c] for c, value in written.items() if value < 0 and not c.startswith("ap_")}
    values = {column: max(value, 0.0) for column, value in written.items()} | defaulted
    if defaulted and subject.is_magic:
        cause = "has a negative spell power coefficient, which cores read differently" if row else _CLIENTS_COEFFICIENT
        return Reading(values, f"{cause}, so the bundled one is kept; give the number itself", sure=False)
    if subject.is_weapon_strike and values != subject.values:
        return Reading(values, "is a weapon strike, and it is an assumption that the server reads its row")
    if row is None:
        return Reading(values, "is left with no row, so it no longer scales with attack power")
    return Reading(values, "" if subject.key in rows else "is left with no row, so the server reads rank 1's")


def _stats(subject: Subject, rows: Rows) -> Reading:
    """ObjectMgr::LoadPetLevelInfo fills a level that has no row, or no health, from the level below."""
    entry, level = subject.key
    found = next((below for below in range(level, 0, -1) if rows.get((entry, below), {}).get("hp")), None)
    if found is None:
        problem = "is left with no stats that are known here, and is left as it was; insert its row"
        return Reading(subject.values, problem, sure=False) if subject.in_dump else Reading(subject.values)
    row = rows[entry, found]
    values = {column: float(row.get(column, value)) for column, value in subject.values.items()}
    if "min_dmg" in values:  # Unit::CalculateDamage swaps bounds that are the wrong way round.
        values |= zip(_WEAPON, sorted(values[column] for column in _WEAPON), strict=True)
    if found < level:
        return Reading(values, "is left with no row or no health, so the server reads the level below")
    return Reading(values)
