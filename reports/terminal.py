"""Results and traces on a terminal.

Everything is printed as `Text`, never as a string, which rich would read as markup.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from . import combat_log, summary
from .text import plain

if TYPE_CHECKING:
    from .result import Result
    from .trace import Trace

_OUTCOME_STYLES = {
    "crit": "bold",
    "blocked crit": "bold",
    "miss": "yellow",
    "dodge": "yellow",
    "parry": "yellow",
}


def print_result(result: Result, console: Console) -> None:
    """Print the mean and its interval, percentiles, abilities, uptimes, the resource and the notes."""
    source = result.provenance
    console.print(Text(plain(source.name), "bold"))
    _print_pairs(source.facts.items(), console)
    console.print()
    run = f"  {summary.sample(result)}, simulated in {result.simulate_s:.2f} s"
    console.print(Text.assemble((_encodable(summary.headline(result), console), "bold cyan"), run))
    console.print(Text(summary.uncertainty(result)))
    percentiles = summary.percentiles(result)
    print_table(summary.Table(["", *percentiles], [["DPS", *percentiles.values()]]), console)
    print_table(summary.brief_ability_table(result), console)
    console.print()
    uptimes = [("Uptime", ", ".join(summary.uptimes(result)))] if len(result.auras) else []
    _print_pairs([*uptimes, ("Resource", summary.resource(result))], console)
    print_notes(source.notes, console)


def print_trace(trace: Trace, console: Console) -> None:
    """Print the combat log, a line an event however narrow the terminal, then its total and the notes."""
    log = Text("\n").join(
        Text(line.text, "cyan" if line.event == "aura" else _OUTCOME_STYLES.get(line.outcome, ""))
        for line in combat_log.lines(trace)
    )
    console.print(log, soft_wrap=True)
    console.print()
    console.print(Text(combat_log.heading(trace), "bold"))
    print_notes(trace.provenance.notes, console)


def print_table(content: summary.Table, console: Console) -> None:
    """Print a table after a blank line. Where it is too wide, names wrap and numbers stay whole."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    table.add_column(Text(content.header[0]), overflow="fold")
    for label in content.header[1:]:
        table.add_column(Text(label), justify="right", no_wrap=True)
    for row in content.rows:
        table.add_row(*map(Text, row))
    console.print()
    console.print(table)


def print_notes(notes: list[str], console: Console) -> None:
    """Print warnings and assumptions after a blank line, if there are any."""
    if notes:
        console.print()
        _print_pairs((("Note", note) for note in notes), console, "yellow")


def _print_pairs(pairs: Iterable[tuple[str, str]], console: Console, label_style: str = "dim") -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style=label_style, overflow="fold")
    grid.add_column(overflow="fold")
    for label, value in pairs:
        grid.add_row(Text(plain(label)), Text(plain(value)))
    console.print(grid)


def _encodable(headline: str, console: Console) -> str:
    return headline.replace("±", "+/-") if console.options.ascii_only else headline
