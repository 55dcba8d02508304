"""The rows of a snapshot: those that concern pets, and of each only what differs from stock."""

from dataclasses import replace
from typing import Any

from ...game.catalog import Catalog
from ..world.columns import LAYOUTS, record, single
from ..world.rows import DBC_TABLES, KEYS, Key, Row, Rows, key_of
from ..world.stock import stock_rows
from ..world.watched import watched
from .snapshot import Snapshot, damaged
from .sources import Source


def stored_rows(rows: Rows, catalog: Catalog) -> dict[str, Any]:
    """By table: `written`, the key and the differing columns of each row, and the keys of those `deleted`."""
    pets = watched(rows, catalog).joined(watched(stock_rows(), catalog))
    stored = {}
    for name in KEYS:
        stock, table = stock_rows().table(name), rows.table(name)
        # A stock row that an edit took away from pets still differs.
        kept = pets.rows_of(rows, name) | {key: table[key] for key in stock if key in table}
        differences = (_difference(name, key, stock.get(key), row) for key, row in kept.items())
        parts = {"written": [row for row in differences if row], "deleted": [key for key in stock if key not in table]}
        if any(parts.values()):
            stored[name] = {part: entries for part, entries in parts.items() if entries}
    return stored


def _plain(table: str, row: Row) -> Row:
    if (layout := DBC_TABLES.get(table, table)) in LAYOUTS:
        return record(layout, row)
    return {column: single(value) if isinstance(value, float) else value for column, value in row.items()}


def _difference(table: str, key: Key, stock: Row | None, row: Row) -> Row | None:
    old, new = _plain(table, stock or {}), _plain(table, row)
    differing = [column for column in {**new, **old} if (old.get(column) or 0) != (new.get(column) or 0)]
    if stock is not None and not differing:
        return None
    return {column: new.get(column) or 0 for column in differing} | dict(zip(KEYS[table], key, strict=True))


def with_stored_rows(rows: Rows, snapshot: Snapshot, source: Source) -> Rows:
    """Rows with a snapshot's on top. A table that its server gave whole starts again from stock."""
    try:
        for name in snapshot.tables:
            rows = rows.with_table(name, stock_rows().table(name), source.label)
            rows = replace(rows, whole_tables=rows.whole_tables - {name})
        for name, parts in snapshot.rows.items():
            stock = stock_rows().table(name)
            written = {
                key_of(name, row): {**stock.get(key_of(name, row), {}), **row} for row in parts.get("written", ())
            }
            deleted = dict.fromkeys(map(tuple, parts.get("deleted", ())))
            rows = rows.with_rows(name, written | deleted, source.label)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise damaged(source.path) from None
    return rows
