"""A server's rows as the server itself reads them: which row wins, and what stands in for one that is missing."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from .changes import RowId
from .columns import NAME, record, single
from .rows import DBC_TABLES, Row, Rows, Value, number, whole

EFFECTS = (1, 2, 3)
SCHOOL_DAMAGE = 2
WEAPON_PLUS_FLAT = (17, 58, 121)
WEAPON_PERCENTAGE = 31
PASSIVE = 0x40  # Of `attributes`.

_FILES = {table: file for file, table in DBC_TABLES.items()}
_LEARNED_WITH_THE_SKILL = 2
_NOT_PROC_COLUMNS = ("spellid", "chance", "charges", "procflags")
_EFFECT_COLUMN = re.compile(r"effectspellclassmask([abc])_\d|(?:effect|implicittarget)[a-z]*_(\d)")


@dataclass
class ServerSpell:
    """One spell, with all that the server's tables lay over its record. A column that is absent is 0."""

    id: int
    name: str
    has_record: bool
    columns: dict[str, Value] = field(default_factory=dict)
    _rows: dict[str, list[RowId]] = field(default_factory=dict)

    def number(self, column: str) -> float:
        return number(self.columns, column)

    def whole(self, column: str) -> int:
        return whole(self.columns, column)

    def effects_of_type(self, *types: int) -> list[int]:
        return [index for index in EFFECTS if self.whole(f"effect_{index}") in types]

    @property
    def triggered(self) -> list[int]:
        """The spells that its effects cast."""
        return [spell for index in EFFECTS if (spell := self.whole(f"effecttriggerspell_{index}")) > 0]

    def rows_behind(self, column: str) -> list[RowId]:
        """The rows that a column is read from, and those that would win over them if they were there."""
        return [("spell_dbc", (self.id,)), ("Spell.dbc", (self.id,)), *self._rows.get(column, ())]

    def lay_over(self, columns: Mapping[str, Value], *rows: RowId) -> None:
        for column, value in columns.items():
            self._rows.setdefault(column, []).extend(rows)
            self.columns.pop(column, None)
            if value:
                self.columns[column] = single(value) if isinstance(value, float) else value


class View:
    """Looks spells, chains and families up in one server's rows."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.spell = functools.cache(self._spell)
        self.records = functools.cache(self._records)

    def record(self, table: str, id_: int) -> Row | None:
        """A client's record. A row of its `*_dbc` table replaces the file's whole."""
        row = self.rows.table(table).get((id_,))
        if row is None:
            row = self.rows.table(_FILES[table]).get((id_,))
        return None if row is None else record(table, row)

    def _records(self, table: str) -> dict[int, Row]:
        merged = {**self.rows.table(_FILES[table]), **self.rows.table(table)}
        return {int(key[0]): record(table, row) for key, row in merged.items()}

    @staticmethod
    def record_rows(table: str, id_: int) -> list[RowId]:
        """The two rows that a client's record may come from."""
        return [(table, (id_,)), (_FILES[table], (id_,))]

    def chain(self, spell_id: int) -> tuple[int, ...]:
        """A spell's ranks, from the first. A spell in no chain is its only rank."""
        return self._chains.get(spell_id, (spell_id,))

    @functools.cached_property
    def _chains(self) -> dict[int, tuple[int, ...]]:
        by_first = defaultdict(list)
        for (first, _), row in sorted(self.rows.table("spell_ranks").items()):
            by_first[first].append(whole(row, "spell_id"))
        chains = [*map(tuple, by_first.values()), *map(talent_ranks, self.records("talent_dbc").values())]
        return {spell_id: chain for chain in chains for spell_id in chain}

    def skill_rows(self, family: Row) -> Iterator[tuple[int, Row]]:
        """The id and record of each SkillLineAbility row of a CreatureFamily record."""
        for line in dict.fromkeys(filter(None, (whole(family, "skillline_1"), whole(family, "skillline_2")))):
            yield from self._skills.get(line, ())

    def learned(self, family: Row) -> dict[int, list[RowId]]:
        """The spells that a family learns by itself, each with the rows that teach it."""
        spells = defaultdict[int, list[RowId]](list)
        for id_, row in self.skill_rows(family):
            if whole(row, "acquiremethod") == _LEARNED_WITH_THE_SKILL:
                spells[whole(row, "spell")] += self.record_rows("skilllineability_dbc", id_)
        return dict(spells)

    @functools.cached_property
    def _skills(self) -> dict[int, list[tuple[int, Row]]]:
        by_line = defaultdict(list)
        for id_, row in self.records("skilllineability_dbc").items():
            by_line[whole(row, "skillline")].append((id_, row))
        return by_line

    def _spell(self, spell_id: int) -> ServerSpell:
        found = self.record("spell_dbc", spell_id)
        columns = {column: value for column, value in (found or {}).items() if _is_in_use(column, found or {})}
        columns.pop("id", None)
        spell = ServerSpell(spell_id, str(columns.pop(NAME, "")), has_record=found is not None, columns=columns)
        self._add_time(spell, "durationindex", "spellduration_dbc", "duration")
        self._add_time(spell, "castingtimeindex", "spellcasttimes_dbc", "base")
        self._add_overrides(spell)
        self._add_bonuses(spell)
        self._add_proc(spell)
        return spell

    def _add_time(self, spell: ServerSpell, index_column: str, table: str, time_column: str) -> None:
        """Puts the time in place of its index. An index that names no known row stays, and so reads as a change."""
        index = spell.whole(index_column)
        row = self.record(table, index)
        time = {index_column.replace("index", "_ms"): whole(row or {}, time_column)}
        spell.lay_over(time | {index_column: index if row is None else 0}, *self.record_rows(table, index))

    def _add_overrides(self, spell: ServerSpell) -> None:
        key = (spell.id,)
        cooldowns = self.rows.table("spell_cooldown_overrides").get(key, spell.columns)
        times = {column: whole(cooldowns, column) for column in ("recoverytime", "categoryrecoverytime")}
        spell.lay_over(times, ("spell_cooldown_overrides", key))
        attributes = whole(self.rows.table("spell_custom_attr").get(key, {}), "attributes")
        spell.lay_over({"custom_attributes": attributes}, ("spell_custom_attr", key))

    def _add_bonuses(self, spell: ServerSpell) -> None:
        """`SpellMgr::GetSpellBonusData`: the rank's own row, or else the first rank's."""
        table = self.rows.table("spell_bonus_data")
        own = (spell.id,)
        keys = [own] if own in table else [own, self.chain(spell.id)[:1]]
        row = table.get(keys[-1])
        columns = ["direct_bonus", "ap_bonus", "dot_bonus", "ap_dot_bonus"]
        if spell.effects_of_type(*WEAPON_PLUS_FLAT, WEAPON_PERCENTAGE) and not spell.effects_of_type(SCHOOL_DAMAGE):
            columns = columns[2:]  # A weapon strike never reads its row.
        if spell.has_record and not any(spell.whole(f"effectauraperiod_{index}") for index in EFFECTS):
            columns = [column for column in columns if "dot" not in column]
        bonuses: dict[str, Value] = {column: number(row or {}, column) for column in columns}
        bonuses["has_bonus_row"] = int(row is not None and bool(columns))
        spell.lay_over(bonuses, *(("spell_bonus_data", key) for key in keys))

    def _add_proc(self, spell: ServerSpell) -> None:
        """`SpellMgr::LoadSpellProcs`: a negative first rank covers every rank, and a 0 keeps the spell's own."""
        keys = [(spell.id,), (-self.chain(spell.id)[0],)]
        table = self.rows.table("spell_proc")
        row = next((table[key] for key in keys if key in table), {})
        columns = {f"proc_{column}": value for column, value in row.items() if column not in _NOT_PROC_COLUMNS}
        for own, theirs in (("proctypemask", "procflags"), ("procchance", "chance"), ("proccharges", "charges")):
            columns[own] = number(row, theirs) or spell.number(own)
        if spell.has_record and not columns["proctypemask"]:
            columns["procchance"] = 0  # Nothing sets it off.
        spell.lay_over({"proc_cooldown": 0, "proc_procsperminute": 0} | columns, *(("spell_proc", key) for key in keys))


@functools.lru_cache(maxsize=3)
def view_of(rows: Rows) -> View:
    """The view of these very rows. The last few are kept, as a patch reads both of its sides more than once."""
    return View(rows)


def talent_ranks(talent: Row) -> tuple[int, ...]:
    """The spells of a Talent.dbc record."""
    return tuple(filter(None, (whole(talent, f"spellrank_{rank}") for rank in range(1, 10))))


@functools.cache
def effect_of_column(column: str) -> int | None:
    """The effect that a column belongs to. In a class mask the letter says so, and not the number."""
    found = _EFFECT_COLUMN.fullmatch(column)
    if found is None:
        return None
    return "abc".index(found[1]) + 1 if found[1] else int(found[2])


def _is_in_use(column: str, spell: Row) -> bool:
    """Whether a column is read. Those of an effect of type 0 are not, whatever they hold."""
    effect = effect_of_column(column)
    if column.startswith("effectchainamplitude"):
        return whole(spell, f"effectchaintargets_{effect}") > 1
    return effect is None or bool(spell.get(f"effect_{effect}"))
