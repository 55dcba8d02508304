"""Ledgers, pets' sheets and listings as plain tables on a terminal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..common.text import plain, title

if TYPE_CHECKING:
    from rich.console import Console

Row = Mapping[str, Any]

_PADDING = 2  # Spaces around each cell.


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
    """Prints one table without splitting a word, as people copy names. If it is too wide, each row gets a paragraph."""
    from rich.table import Table
    from rich.text import Text

    console.print(Text(plain(heading), style="bold"))
    if not rows:
        console.print(" (none)\n")
        return
    texts = {column: [_cell(row[column]) for row in rows] for column in rows[0]}
    columns = [[name, *cells] if header else cells for name, cells in texts.items()]
    widths = _widths(columns, console.width - _PADDING * len(columns))
    if widths is None:
        _print_paragraphs(rows, console, header)
        return
    table = Table(box=None, header_style="dim", show_header=header)
    for column, width in zip(texts, widths, strict=True):
        numeric = any(type(row[column]) in (int, float) for row in rows)
        table.add_column(column, justify="right" if numeric else "left", width=width)
    for cells in zip(*texts.values(), strict=True):
        table.add_row(*map(Text, cells))
    console.print(table, "")


def _widths(columns: Sequence[Sequence[str]], room: int) -> list[int] | None:
    """Widths at which each column holds its longest word, and the first its longest cell. None if there is no room."""
    from rich.cells import cell_len

    wanted = [max(map(cell_len, cells)) for cells in columns]
    longest_words = [max(map(cell_len, " ".join(cells).split()), default=0) for cells in columns]
    widths = [wanted[0], *longest_words[1:]]
    if sum(widths) > room:
        return None
    while sum(widths) < room and (cramped := [at for at, width in enumerate(widths) if width < wanted[at]]):
        widths[min(cramped, key=widths.__getitem__)] += 1
    return widths


def _print_paragraphs(rows: Sequence[Row], console: Console, labelled: bool) -> None:
    """Prints each row's name, and under it the cells that are not empty."""
    import textwrap

    from rich.text import Text

    wrapper = textwrap.TextWrapper(
        console.width, initial_indent="   ", subsequent_indent="   ", break_long_words=False, break_on_hyphens=False
    )
    lines = []
    for row in rows:
        (_, name), *others = ((column, _cell(value)) for column, value in row.items())
        facts = [f"{column}: {text}" if labelled else text for column, text in others if text]
        lines += [f" {name}", *wrapper.wrap("; ".join(facts))]
    console.print(Text("\n".join(lines) + "\n"), soft_wrap=True)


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
