"""The rows as they stand while scripts run."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import replace

from ..world.changes import RowId
from ..world.rows import Key, Row, Rows, Table, key_of
from ..world.stock import UNKNOWN_TABLES
from .definitions import Column, Definition, defined, stock_tables
from .statements import Refused
from .tables import BOOKKEEPING, KEPT

Writes = dict[Key, Row | None]  # None deletes the row.

DROPPED = ""  # In place of a definition.

_TEMPLATE_COLUMNS = (
    Column("entry", "whole", 0, 2**32 - 1, default=0),
    Column("dmgschool", "whole", -128, 127, default=0),
    Column("damagemodifier", "float", default=1.0),
    Column("baseattacktime", "whole", 0, 2**32 - 1, default=0),
)


class Store:
    """A server's rows, which statements change. A table is copied when it is first written to."""

    def __init__(self, rows: Rows) -> None:
        self._start = rows
        self._tables = dict(rows.tables)
        self._row_origins: dict[str, dict[Key, str]] = {}
        self._table_origins: dict[str, str] = {}
        self._copied: set[str] = set()
        self.definitions = dict(rows.definitions)
        self.whole = set(rows.whole_tables)
        self.lookalikes = set(rows.lookalikes)
        self.unsure: set[str] = set()  # Tables that missed a statement, so an error there may not be the script's.

    def fork(self) -> Store:
        """A store that can be changed, or thrown away, without touching this one."""
        self._copied = set()
        other = copy.copy(self)
        vars(other).update({name: copy.copy(value) for name, value in vars(self).items() if name != "_start"})
        return other

    def table(self, name: str) -> Table:
        return self._tables.get(name, {})

    def is_blind(self, name: str) -> bool:
        """Whether a table may have rows about pets, or columns, that are not known."""
        return name not in self.whole and (name in UNKNOWN_TABLES or name not in stock_tables())

    def create_table(self, name: str) -> str | None:
        """A table's CREATE TABLE: the server's own, or else AzerothCore's, if that is known."""
        return self.definitions.get(name, stock_tables().get(name))

    def definition(self, name: str) -> Definition:
        if (create_table := self.create_table(name)) == DROPPED:
            raise Refused(f"{name} has been dropped (error 1146)")
        if create_table:
            return defined(create_table)
        known = _TEMPLATE_COLUMNS if name == "creature_template" else ()
        return Definition(name, {column.name: column for column in known}, unique=(KEPT[name],), is_open=True)

    def write(self, name: str, writes: Mapping[Key, Row | None], origin: str) -> frozenset[RowId]:
        """Writes rows, and gives those that this changed."""
        changed = [key for key, row in writes.items() if self.table(name).get(key) != row]
        if changed and name not in self._copied:
            self._copied.add(name)
            self._tables[name] = dict(self.table(name))
            self._row_origins[name] = dict(self._row_origins.get(name, {}))
        for key in changed:
            self._row_origins[name][key] = origin
            if (row := writes[key]) is None:
                del self._tables[name][key]  # type: ignore[attr-defined]
            else:
                self._tables[name][key] = row  # type: ignore[index]
        return frozenset((name, key) for key in changed)

    def mark_whole(self, name: str, origin: str) -> None:
        self.whole.add(name)
        self._tables.setdefault(name, {})
        self._table_origins[name] = origin

    def empty(self, name: str, origin: str) -> frozenset[RowId]:
        """Deletes all of a table's rows, known or not, after which it is known whole."""
        self.mark_whole(name, origin)
        self.unsure.discard(name)
        return self.write(name, dict.fromkeys(self.table(name)), origin)

    def rows(self) -> Rows:
        has_same_tables = self.definitions == self._start.definitions and self.lookalikes == self._start.lookalikes
        if has_same_tables and not (self._row_origins or self._table_origins):
            return self._start
        written = {(name, key): origin for name, keys in self._row_origins.items() for key, origin in keys.items()}
        return replace(
            self._start,
            tables=self._tables,
            whole_tables=frozenset(self.whole),
            table_origins={**self._start.table_origins, **self._table_origins},
            row_origins={**self._start.row_origins, **written},
            definitions=self.definitions,
            lookalikes=frozenset(self.lookalikes),
        )


def row_key(table: str, row: Row) -> Key:
    if table in BOOKKEEPING:
        return tuple(str(row.get(column)) for column in BOOKKEEPING[table])
    return key_of(table, row)
