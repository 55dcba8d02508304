"""Rotation results on a terminal."""

from rich.console import Console
from rich.table import Table

from ..terminal import print_notes, print_pairs, print_table, printable
from . import wording
from .results import AnyResult


def print_result(result: AnyResult, console: Console) -> None:
    source, summary = result.provenance, wording.summary(result)
    console.print(printable(source.name, console, "bold"))
    print_pairs(source.facts.items(), console)
    console.print("", printable(summary.headline, console, "bold cyan"), sep="\n")
    console.print(printable(f"{summary.sample}, simulated in {result.simulate_s:.2f} s. {summary.remark}.", console))
    for section in (section for section in summary.sections if not section.is_detail):
        console.print()
        console.print(printable(section.heading, console, "bold"), end="\n" * section.is_prose)
        if section.is_prose:
            _print_prose(section.table.rows, console)
        else:
            print_table(section.table, console)
    print_notes(source.notes, console)


def _print_prose(rows: list[list[str]], console: Console) -> None:
    grid = Table.grid(padding=(0, 2))
    for _ in rows[0]:
        grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*(printable(cell, console) for cell in row))
    console.print(grid)
