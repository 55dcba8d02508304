"""A comparison on a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from ..terminal import print_notes, print_table
from ..text import abridged, metric_name, plain, shortened
from . import wording

if TYPE_CHECKING:
    from .comparison import Comparison

_MOST_DETAILED = 3
_MOST_NOTES = 4


def print_comparison(comparison: Comparison, console: Console) -> None:
    context = comparison.context
    console.print(Text(plain(f"{context.candidate} against {context.base}"), "bold"))
    console.print(Text(wording.headline(comparison), "bold cyan"))
    console.print(Text(wording.method(comparison)))
    rows = wording.ranked(comparison)
    for metric in dict.fromkeys(row["metric"] for row in rows):  # A column for it would not fit.
        table = wording.results_table([row for row in rows if row["metric"] == metric])
        print_table(table._replace(header=[metric_name(metric), *table.header[1:]]), console)
    for row in wording.differing(comparison)[:_MOST_DETAILED]:
        _print_details(comparison, row, console)
    if context.statements:
        console.print(Text(f"\nSQL statements: {wording.statement_counts(comparison)}", "bold"))
    for row in context.statements:
        console.print(Text(f"Line {row['line']}, {row['status']}: {plain(row['detail'])}"))
        console.print(Text(f"  {shortened(plain(row['text']), max(console.width - 2, 20))}", "dim"))
    notes = wording.assumptions(comparison)
    if len(comparison.results) > 1 and len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"The report that --out writes has {len(notes) - _MOST_NOTES:,} more such notes."]
    print_notes([*notes, *wording.warnings(comparison)], console)


def _print_details(comparison: Comparison, row: wording.Row, console: Console) -> None:
    name = row["scenario"]
    console.print(Text(f"\n{plain(name)}: {wording.change(row)}", "bold"))
    for edit in abridged(wording.edits(comparison, name), 6):
        console.print(Text(edit))
    for table in (wording.attribution_table(comparison, name), wording.shape_table(row)):
        if table.rows:
            print_table(table, console)
