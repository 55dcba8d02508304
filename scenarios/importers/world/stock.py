"""The rows of a stock AzerothCore server that concern pets: what a user's rows are set against."""

import csv
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from ...game.catalog import Catalog
from ...game.database import DATA, bundled
from ...game.pet_rows import School
from .columns import record
from .rows import DBC_TABLES, KEYS, REMARK_COLUMNS, Key, Row, Rows, Value, key_of
from .watched import HUNTER_PETS, PETS, watched

FOLDER = DATA / "server"
SCHOOLS: tuple[str, ...] = get_args(get_args(School)[0])  # In the game's order.
# Only the columns that the bundled families state are known of this table.
UNKNOWN_TABLES = frozenset({"creature_template"})

_TEXT_COLUMNS = ("comments", "scriptname", "auras", "params_0", "params_1", "name_lang_enus")


@functools.cache
def stock_rows() -> Rows:
    """The stock rows, after all of the updates up to April 2026."""
    tables = {name: dict(_read(name)) for name in KEYS if _file(name, FOLDER).exists()}
    return Rows(tables={**tables, "creature_template": dict(_templates())})


def _file(table: str, folder: Path) -> Path:
    return folder / f"{table.lower().replace('.dbc', '_file')}.csv"


def _read(table: str) -> Iterator[tuple[Key, Row]]:
    with _file(table, FOLDER).open(encoding="utf-8", newline="") as lines:
        for texts in csv.DictReader(lines):
            row = {column: _value(column, text) for column, text in texts.items() if text or table not in DBC_TABLES}
            yield key_of(table, row), row


def _value(column: str, text: str) -> Value:
    if column in _TEXT_COLUMNS:
        return text
    return int(text or 0) if text.lstrip("-").isdecimal() or not text else float(text)


def _templates() -> Iterator[tuple[Key, Row]]:
    catalog = Catalog(bundled())
    stating = (name for name, row in catalog.families.rows.items() if row.get("creature_entry"))
    families = {family.creature_entry: family for family in map(catalog.any_family, reversed(list(stating)))}
    for entry in sorted({*PETS, *families} - {HUNTER_PETS}):
        row: dict[str, Value] = {"entry": entry, "name": PETS[entry].name if entry in PETS else families[entry].name}
        if family := families.get(entry):
            row |= {"dmgschool": SCHOOLS.index(family.swing_school), "baseattacktime": round(family.swing_s * 1000)}
        yield (entry,), row | {"damagemodifier": 1.0}


def write_stock(rows: Rows, folder: Path = FOLDER) -> None:
    """Stores the figures of a stock server's rows that concern pets."""
    ids = watched(rows, Catalog(bundled()))
    for table in sorted(KEYS.keys() - UNKNOWN_TABLES):
        kept = list(ids.rows_of(rows, table).values())
        if table in DBC_TABLES:
            kept = [record(DBC_TABLES[table], row) for row in kept]
        if not kept:
            continue
        # Most columns of the widest tables are 0 in every row.
        columns = [column for row in kept for column, value in row.items() if value or table != "spell_dbc"]
        if table != "spell_bonus_data":  # Patches find its rows by their labels.
            columns = [column for column in columns if column not in REMARK_COLUMNS]
        with _file(table, folder).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(columns)), extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows({column: _text(value) for column, value in row.items()} for row in kept)


def _text(value: Value) -> str:
    return f"{value:.6g}" if isinstance(value, float) and value else str(value or "")
