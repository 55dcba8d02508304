"""Results and traces on a terminal.

Everything is printed as `Text`, never as a string, which rich would read as markup.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich import box
from rich.columns import Columns
from rich.console import Console
from rich.table import Table
from rich.text import Text

from . import combat_log, summary
from .text import plain

if TYPE_CHECKING:
    from .result import Result
    from .trace import Trace

_OUTCOME_STYLES = {"crit": "bold", "blocked crit": "bold", "miss": "yellow", "dodge": "yellow", "parry": "yellow"}


def print_result(result: Result, console: Console) -> None:
    """Print the mean and its interval, percentiles, abilities, uptimes, the resource and the notes."""
    source = result.provenance
    console.print(printable(source.name, console, "bold"))
    print_pairs(source.facts.items(), console)
    console.print()
    run = f"  {summary.sample(result)}, simulated in {result.simulate_s:.2f} s"
    console.print(Text.assemble(printable(summary.headline(result), console, "bold cyan"), run))
    console.print(Text(summary.uncertainty(result)))
    _print_percentiles(result, console)
    print_table(summary.brief_ability_table(result.abilities), console)
    if result.owner_abilities is not None:
        console.print(Text(f"\n{summary.with_owner(result)}", style="bold cyan"))
        print_table(summary.brief_ability_table(result.owner_abilities), console)
    console.print()
    uptimes = [("Uptime", ", ".join(summary.uptimes(result)))] if len(result.auras) else []
    print_pairs([*uptimes, ("Resource", summary.resource(result))], console)
    print_notes(source.notes, console)


def print_trace(trace: Trace, console: Console) -> None:
    """Print the combat log, a line an event however narrow the terminal, then its total and the notes."""
    log = Text("\n").join(
        printable(line.text, console, "cyan" if line.event == "aura" else _OUTCOME_STYLES.get(line.outcome, ""))
        for line in combat_log.lines(trace)
    )
    console.print(log, soft_wrap=True)
    console.print()
    console.print(printable(combat_log.heading(trace), console, "bold"))
    print_notes(trace.provenance.notes, console)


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


def print_notes(notes: list[str], console: Console) -> None:
    """Print warnings and assumptions after a blank line, if there are any."""
    if notes:
        console.print()
        print_pairs((("Note", note) for note in notes), console, "yellow")


def _print_percentiles(result: Result, console: Console) -> None:
    """Columns flow onto further lines where a table would cut its numbers short."""
    tiles = [
        Text.assemble((label, "dim"), f"\n{dps}", justify="right") for label, dps in summary.percentiles(result).items()
    ]
    console.print()
    console.print(Columns(tiles, padding=(0, 2)))


def print_pairs(pairs: Iterable[tuple[str, str]], console: Console, label_style: str = "dim") -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style=label_style, overflow="fold")
    grid.add_column(overflow="fold")
    for label, value in pairs:
        grid.add_row(printable(label, console), printable(value, console))
    console.print(grid)


def printable(text: str, console: Console, style: str = "") -> Text:
    """Make any text printable, even where output is redirected in a legacy encoding."""
    spelled = text.replace("±", "+/-") if console.options.ascii_only else text
    return Text(plain(spelled).encode(console.encoding, "replace").decode(console.encoding), style)
