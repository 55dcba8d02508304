"""Ledgers, pets' sheets and listings as plain tables on a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..common.text import plain, title

if TYPE_CHECKING:
    from rich.console import Console

Row = Mapping[str, Any]


def print_listing(topics: Mapping[str, Sequence[Row]], console: Console) -> None:
    """Prints a table for each topic. Topics with no rows are left out, unless that is all of them."""
    filled = [name for name, rows in topics.items() if rows]
    for name in filled or list(topics)[:1]:
        _print_rows(name.replace("_", " ").capitalize(), topics[name], console)


def print_sheets(sheets: Iterable[Row], console: Console) -> None:
    """Prints each sheet's keys and values under its `name`."""
    for sheet in sheets:
        rows = [
            {"key": key.replace("_", " "), "value": _sheet_value(value)}
            for key, value in sheet.items()
            if key != "name"
        ]
        _print_rows(sheet["name"], rows, console, header=False)


def print_ledger(entries: Iterable[Row], facts: Mapping[str, str], notes: Sequence[str], console: Console) -> None:
    """Prints a table of steps for each subject, between the setup and the notes."""
    from rich.table import Table
    from rich.text import Text

    for label in ("Rules", "Pet", "Target"):
        console.print(Text(f"{label}: {plain(facts[label])}"))
    for subject, steps in groupby(entries, key=lambda entry: entry["subject"]):
        table = Table(box=None, show_header=False, padding=(0, 1, 0, 0))
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True)
        table.add_column(justify="right", no_wrap=True)
        table.add_column(style="dim", overflow="fold")
        for step in steps:
            indent = "  " * (step["depth"] + 1)
            table.add_row(
                Text(indent + plain(step["step"])),
                Text(step["operation"]),
                Text(range_text(step["low"], step["high"])),
                Text(plain(step["origin"])),
                style="dim" if step["depth"] else None,
            )
        console.print(Text(f"\n{title(subject)}", style="bold"))
        console.print(table)
    for note in notes:
        console.print(Text(f"\nNote: {plain(note)}"))


def _print_rows(heading: str, rows: Sequence[Row], console: Console, header: bool = True) -> None:
    """Prints one table. The names in its first column are never cut or folded, as people copy them."""
    from rich.table import Table
    from rich.text import Text

    console.print(Text(plain(heading), style="bold"))
    if not rows:
        console.print(" (none)\n")
        return
    table = Table(box=None, header_style="dim", show_header=header)
    for position, column in enumerate(rows[0]):
        numeric = any(type(row[column]) in (int, float) for row in rows)
        table.add_column(column, justify="right" if numeric else "left", no_wrap=position == 0, overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row.values()))
    console.print(table, "")


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.7g}" if isinstance(value, float) else plain(value)


def _sheet_value(value: object) -> str:
    if value is None:  # A mood that never changes.
        return "for ever"
    if isinstance(value, Mapping):
        return ", ".join(f"{plain(key)}: {_cell(item)}" for key, item in value.items()) or "none"
    return ", ".join(value) if isinstance(value, list) else _cell(value)


def range_text(low: float, high: float) -> str:
    """The ends of a ledger's running range, or its one value."""
    ends = [low] if low == high else [low, high]
    return "–".join(f"{end:,.2f}".removesuffix(".00") for end in ends)
