"""Findings, tables and notes on a terminal.

Everything is printed as `Text`, never as a string, which rich would read as markup.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.columns import Columns
from rich.console import Console
from rich.table import Table
from rich.text import Text

from . import summary
from .text import plain


def print_findings(findings: summary.Findings, console: Console) -> None:
    console.print(printable(findings.name, console, "bold"))
    if findings.facts:
        _print_pairs(((label, summary.briefly(label, fact)) for label, fact in findings.facts.items()), console)
        console.print()
    console.print(printable(findings.headline, console, "bold cyan"))
    for line in findings.lines:
        console.print(printable(line, console))
    if findings.tiles:
        _print_tiles(findings.tiles, console)
    for section in findings.sections:
        if section.table.rows and not section.is_detail:
            _print_section(section, console)
    notes = list(findings.notes)
    if (most := findings.most_notes_printed) and len(notes) > most + 1:
        notes[most:] = [f"{len(notes) - most:,} more are in the report (--out), and in --json."]
    print_notes(notes, console)
    if findings.code:
        console.print(Text(f"\n{findings.code}"), end="", soft_wrap=True)


def _print_tiles(tiles: Mapping[str, str], console: Console) -> None:
    """Prints figures under their labels. Columns flow onto further lines where a table would cut its numbers short."""
    cells = [Text.assemble((label, "dim"), f"\n{text}", justify="right") for label, text in tiles.items()]
    console.print()
    console.print(Columns(cells, padding=(0, 2)))


def _print_section(section: summary.Section, console: Console) -> None:
    heading = printable(section.heading, console, "bold")
    console.print()
    if section.is_prose:
        console.print(heading)
        _print_pairs(section.table.rows, console, label_style="")
    else:
        console.print(heading, end="")  # The table's own blank line ends it.
        print_table(section.table, console)


def print_table(content: summary.Table, console: Console) -> None:
    """Print a table after a blank line. Where it is too wide, names wrap and numbers stay whole."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    table.add_column(printable(content.header[0], console), overflow="fold")
    for label in content.header[1:]:
        table.add_column(printable(label, console), justify="right", no_wrap=True)
    for row in content.rows:
        table.add_row(*(printable(cell, console) for cell in row))
    console.print()
    console.print(table)


def print_notes(notes: Sequence[str], console: Console) -> None:
    """Print warnings and assumptions after a blank line, if there are any."""
    if notes:
        console.print()
        _print_pairs((("Note", note) for note in notes), console, "yellow")


def _print_pairs(rows: Iterable[Sequence[str]], console: Console, label_style: str = "dim") -> None:
    """Prints labels, each with one or more cells that may wrap."""
    listed = list(rows)
    grid = Table.grid(padding=(0, 2))
    for position in range(len(listed[0])):
        grid.add_column(style="" if position else label_style, overflow="fold")
    for row in listed:
        grid.add_row(*(printable(cell, console) for cell in row))
    console.print(grid)


def printable(text: str, console: Console, style: str = "") -> Text:
    """Make any text printable, even where output is redirected in a legacy encoding."""
    spelled = text.replace("±", "+/-") if console.options.ascii_only else text
    return Text(plain(spelled).encode(console.encoding, "replace").decode(console.encoding), style)
