"""From tuning to the SQL that has the same effect on the server, and to a list of what SQL cannot do."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ...game.catalog import Catalog
from ...game.documents import Document
from ...game.pet_rows import Row, Spell
from ...game.tuning import locate_tuning
from ...inputs.errors import ScenarioError
from ...inputs.names import folded, title
from ...pets.schema import check
from ..world.columns import BONUS_COLUMNS, LEVEL_COLUMNS, NAME, WEAPON_FROM_THE_TABLE
from ..world.view import PASSIVE, View
from . import spell_records
from .dbc import DbcTable
from .loading import rows_of
from .spell_records import Columns, quoted, rounded

_TUNING = "tuning."
_NOT_IN_TABLES = "the server does not read it from a table that is written here"
_NEEDS_DBC = "a spell_dbc row replaces a whole record, so give the server's Spell.dbc with --server"


class Written(NamedTuple):
    text: str
    left: list[str]  # Each number that the text does not set exactly, with the reason.
    is_empty: bool  # Whether the text holds only comments.


def as_sql(values: Mapping[str, Any], document: Document) -> Written:
    """The SQL that makes the change which these overrides make to a scenario."""
    writer = _Writer(document, values)
    for key in values:
        writer.add(key)
    return writer.written()


def _numbers(row: Row) -> dict[str, Any]:
    return {field: row.number(field) for field in (*type(row).model_fields, *row.effects) if field != "effects"}


def _changed(old: Row, new: Row) -> list[str]:
    return [field for field in _numbers(old) | _numbers(new) if old.number(field) != new.number(field)]


class _Writer:
    """Collects the statements for some overrides, and the numbers that no statement can set."""

    def __init__(self, document: Document, values: Mapping[str, Any]) -> None:
        self._before = _catalog(document, {})
        self._after = _catalog(document, values)
        own_rows = self._before.custom._replace(rules="azerothcore", switches={}, tuning={})
        self._server = Catalog(document.game, own_rows)
        self._view = View(rows_of(document.game))
        self._bonus_rows: dict[int, str] = {}  # By spell id.
        self._records: dict[int, tuple[str, Columns]] = {}  # By spell id, its label and its new columns.
        self._updates: dict[str, None] = {}
        self._left: dict[tuple[str, str], dict[str, None]] = {}  # By row and reason, the fields.

    def add(self, key: str) -> None:
        """Writes all that differs in the row which a key names, and in the rows that are like it."""
        catalog = self._before
        try:
            name, part, field = locate_tuning(catalog.spells, catalog.families, key.removeprefix(_TUNING))
        except ScenarioError:
            name, _, field = key.removeprefix(_TUNING).rpartition(".")
            self._leave(name, field, _NOT_IN_TABLES)
            return
        if part.startswith("level"):
            self._add_level(name, part, field)
        elif name in catalog.spells.rows:
            for spell in (each for each in catalog.spells.rows if name in catalog.spells.lineage(each)):
                self._add_spell(spell, is_named=spell == name)
        elif name in catalog.families.rows:
            for family in (each for each in catalog.family_names() if name in catalog.families.lineage(each)):
                self._add_family(family, field)
        else:
            self._leave(name, field, _NOT_IN_TABLES)

    def written(self) -> Written:
        statements = [*self._bonus_statements(), *self._record_statements(), *self._updates]
        left = [
            f"{', '.join(f'{row}.{field}'.lstrip('.') for field in fields)}: {reason}."
            for (row, reason), fields in self._left.items()
        ]
        comments = ["Written by petbalance, for AzerothCore's world database.", *(f"Left out: {line}" for line in left)]
        lines = [f"-- {' '.join(comment.split())}" for comment in comments]
        return Written(text="\n".join([*lines, *statements, ""]), left=left, is_empty=not statements)

    def _leave(self, row: str, field: str, reason: str) -> None:
        self._left.setdefault((row, reason), {})[field] = None

    def _starts_alike(self, row: str, field: str, own: float, servers: float) -> bool:
        """Whether the scenario has the server's value. If not, a cut from it may be a rise on the server."""
        if own != servers:
            cure = f"add --set tuning.{row}.{field}={servers:g} to start from the server's value"
            self._leave(row, field, f"it is {own:g} here but {servers:g} on the server; {cure}")
        return own == servers

    def _add_spell(self, name: str, is_named: bool) -> None:
        ranks = list(zip(self._before.every_rank(name), self._after.every_rank(name), strict=True))
        for old, new in ranks:
            for field in _changed(old, new):
                if self._before.spells.names.get(str(old.spell_id)) != name:
                    if is_named:
                        self._leave(name, field, "the spell has no spell_id of its own")
                elif field not in BONUS_COLUMNS:
                    self._add_to_record(old.spell_id, f"{title(name)} rank {old.rank}", field, old, new)
                elif old.weapon_pct and not field.startswith("tick"):
                    self._leave(name, field, "a weapon strike does not read spell_bonus_data")
                else:
                    self._add_bonus(field, ranks, old, new)

    def _add_bonus(self, field: str, ranks: list[tuple[Spell, Spell]], old: Spell, new: Spell) -> None:
        servers = self._server.spell(old.name, old.rank).number(field)
        starts = {(each.number(field), self._server.spell(each.name, each.rank).number(field)) for each, _ in ranks}
        row = old.name if len(starts) == 1 else f"{old.name}.rank_{old.rank}"  # One cure serves ranks that agree.
        if self._starts_alike(row, field, old.number(field), servers):
            # A rank with no row of its own reads the first rank's, so a change to that one writes them all.
            for spell in [each for _, each in ranks] if new.rank == 1 else [new]:
                numbers = ", ".join(f"{self._coefficient(spell, each):.7g}" for each in BONUS_COLUMNS)
                comment = quoted(f"Pet - {title(spell.name)} rank {spell.rank}")
                self._bonus_rows[spell.spell_id] = f"({spell.spell_id}, {numbers}, {comment})"

    def _coefficient(self, new: Spell, field: str) -> float:
        """The new value where the scenario starts from the server's, and otherwise the server's own."""
        servers, old = (catalog.spell(new.name, new.rank).number(field) for catalog in (self._server, self._before))
        return float(new.number(field) if old == servers else servers)

    def _add_family(self, name: str, field: str) -> None:
        """A family's bonuses are auras of a passive spell in its skill line."""
        old, new = (catalog.any_family(name) for catalog in (self._before, self._after))
        if old.number(field) == new.number(field):
            return
        if not spell_records.has_column(field):
            self._leave(name, field, _NOT_IN_TABLES)
            return
        records = self._view.records("creaturefamily_dbc").values()
        learned = {folded(str(record.get(NAME))): self._view.learned(record) for record in records}
        own = learned.pop(folded(name), {})
        for spell in map(self._view.spell, own):
            is_shared = any(spell.id in spells for spells in learned.values())
            is_bonus = spell_records.columns_for(spell, field, _numbers(old), _numbers(new))
            if is_bonus and spell.whole("attributes") & PASSIVE and not is_shared:
                self._add_to_record(spell.id, f"{title(name)}'s passive", field, old, new)
                return
        self._leave(name, field, f"the server has no passive of this family alone that gives {old.number(field):g}")

    def _add_to_record(self, spell_id: int, label: str, field: str, old: Row, new: Row) -> None:
        rows = self._view.rows
        key = (spell_id,)
        file = rows.table("Spell.dbc")
        has_whole_record = key in rows.table("spell_dbc") or (isinstance(file, DbcTable) and key in file)
        if not spell_records.has_column(field):
            self._leave(old.name, field, _NOT_IN_TABLES)
        elif not has_whole_record:
            self._leave(old.name, field, _NEEDS_DBC)
        elif field == "cooldown_s" and key in rows.table("spell_cooldown_overrides"):
            self._leave(old.name, field, "its row in spell_cooldown_overrides decides it")
        elif columns := spell_records.columns_for(self._view.spell(spell_id), field, _numbers(old), _numbers(new)):
            self._records.setdefault(spell_id, (label, {}))[1].update(columns)
            if not field.endswith(("_s", "per_level")) and new.number(field) != rounded(new.number(field)):
                self._leave(old.name, field, "only the fraction, as spell_dbc holds whole numbers")
        else:
            self._leave(old.name, field, "the server's record of the spell does not hold the scenario's value")

    def _add_level(self, name: str, part: str, field: str) -> None:
        families = self._before.families
        owners = [each for each in families.lineage(name) if families.rows[each].get("creature_entry")]
        entry = families.rows[name].get("creature_entry")
        level = int(part.removeprefix("level_"))
        row = f"{name}.{part}"
        if owners and not entry:
            self._leave(row, field, f"every {title(owners[-1])} shares one row; use {owners[-1]}.{part}.{field}")
            return
        has_row = (entry, level) in self._view.rows.table("pet_levelstats")
        if not has_row or (entry not in WEAPON_FROM_THE_TABLE and field.startswith("weapon")):
            self._leave(row, field, _NOT_IN_TABLES)
            return
        catalogs = (self._server, self._before, self._after)
        servers, old, new = (getattr(each.level_stats(each.any_family(name), level, row), field) for each in catalogs)
        if self._starts_alike(row, field, old, servers):
            remark = "" if new == rounded(new) else f" -- Rounded from {new:g}."
            where = f"`creature_entry` = {entry} AND `level` = {level}"
            setting = f"`{LEVEL_COLUMNS[field]}` = {rounded(new)}"
            self._updates[f"UPDATE `pet_levelstats` SET {setting} WHERE {where};{remark}"] = None

    def _bonus_statements(self) -> list[str]:
        """A DELETE and an INSERT, which is the custom, and works whether or not a rank has a row."""
        if not self._bonus_rows:
            return []
        columns = ", ".join(f"`{column}`" for column in ("entry", *BONUS_COLUMNS.values(), "comments"))
        return [
            f"DELETE FROM `spell_bonus_data` WHERE `entry` IN ({', '.join(map(str, self._bonus_rows))});",
            f"INSERT INTO `spell_bonus_data` ({columns}) VALUES",
            ",\n".join(self._bonus_rows.values()) + ";",
        ]

    def _record_statements(self) -> list[str]:
        """An UPDATE for a spell that the table has already, and a whole row for one that only the file has."""
        statements = []
        file = self._view.rows.table("Spell.dbc")
        for spell_id, (label, columns) in self._records.items():
            settings = ", ".join(f"`{column}` = {value:.9g}" for column, value in columns.items())
            statements.append(f"-- {' '.join(label.split())}: {settings}")
            if isinstance(file, DbcTable) and (spell_id,) not in self._view.rows.table("spell_dbc"):
                statements.append(f"DELETE FROM `spell_dbc` WHERE `ID` = {spell_id};")
                statements.append(f"INSERT INTO `spell_dbc` VALUES {spell_records.whole_row(file, spell_id, columns)};")
            else:
                statements.append(f"UPDATE `spell_dbc` SET {settings} WHERE `ID` = {spell_id};")
        return statements


def _catalog(document: Document, overrides: Mapping[str, Any]) -> Catalog:
    """The pets' tables as a scenario has them. Those of an arena are its own, and none of the server's."""
    if document.command == "run":
        return Catalog(document.game, check(document, overrides).customisation())
    if document.command == "rotation":
        from ...rotations.setup import resolve

        return resolve(document, overrides).catalog
    return Catalog(document.game)
