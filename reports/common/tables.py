"""Plain tables in the terminal: listings and ledgers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from .text import plain, title

if TYPE_CHECKING:
    from rich.console import Console


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.7g}" if isinstance(value, float) else plain(value)


def print_listing(topics: Mapping[str, Sequence[Mapping[str, Any]]], console: Console) -> None:
    """Topics with no rows are left out, unless that is all of them."""
    for name in [name for name, rows in topics.items() if rows] or list(topics)[:1]:
        _print_rows(name.replace("_", " ").capitalize(), topics[name], console)


def _print_rows(heading: str, rows: Sequence[Mapping[str, Any]], console: Console, header: bool = True) -> None:
    """Names, in the first column, are never cut or folded, as people copy them."""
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


def print_sheets(sheets: Iterable[Mapping[str, Any]], console: Console) -> None:
    """Keys and values, under each sheet's `name`."""

    def text(value: Any) -> str:
        if isinstance(value, Mapping):
            return ", ".join(f"{plain(key)}: {_cell(item)}" for key, item in value.items()) or "none"
        return ", ".join(value) if isinstance(value, list) else _cell(value) or "for ever"

    for sheet in sheets:
        rows = [{"key": key.replace("_", " "), "value": text(value)} for key, value in sheet.items() if key != "name"]
        _print_rows(sheet["name"], rows, console, header=False)


def _span(low: float, high: float) -> str:
    ends = (f"{end:,.2f}".removesuffix(".00") for end in dict.fromkeys((low, high)))
    return "–".join(ends)


def print_ledger(
    entries: Iterable[Mapping[str, Any]], facts: Mapping[str, str], notes: Sequence[str], console: Console
) -> None:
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
            label = "  " * (step["depth"] + 1) + plain(step["step"])
            cells = label, step["operation"], _span(step["low"], step["high"]), plain(step["origin"])
            table.add_row(*map(Text, cells), style="dim" if step["depth"] else None)
        console.print(Text(f"\n{title(subject)}", style="bold"))
        console.print(table)
    for note in notes:
        console.print(Text(f"\nNote: {plain(note)}"))
