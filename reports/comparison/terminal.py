"""A comparison on a terminal."""

from __future__ import annotations

from rich.console import Console
from rich.text import Text

from ..common.terminal import print_notes, print_table
from ..common.text import abridged, metric_name, plain, shortened
from . import spreads, views
from .data import ComparisonData, sweep_spreads

_MOST_DETAILED = 3
_MOST_CELLS = 12
_MOST_NOTES = 4
_MOST_CHANGES = 20
_MOST_STATEMENTS = 40


def print_comparison(comparison: ComparisonData, console: Console) -> None:
    context = comparison.context
    console.print(Text(plain(f"{context.candidate} against {context.base}"), "bold"))
    console.print(Text(views.headline(comparison), "bold cyan"))
    console.print(Text(views.method(comparison)))
    changes = views.changes_table(comparison)
    for line in abridged([_change_line(*cells) for cells in changes.rows], _MOST_CHANGES):
        console.print(Text(line))
    rows = views.rows_in_brief(comparison)
    for spread in sweep_spreads(comparison):
        print_table(spreads.point_table(spread), console)
    if context.sweeps and len(rows) > _MOST_CELLS:
        console.print(Text(f"\nThe {_MOST_CELLS} largest changes. --json and --out have all {len(rows):,}."))
        rows = rows[:_MOST_CELLS]
    for metric in dict.fromkeys(row["metric"] for row in rows):  # A column for it would not fit.
        table = views.results_table([row for row in rows if row["metric"] == metric])
        print_table(table._replace(header=[metric_name(metric), *table.header[1:]]), console)
    for row in views.differing(comparison)[:_MOST_DETAILED]:
        _print_details(comparison, row, console)
    if context.statements:
        console.print(Text(f"\nThe patch: {views.statement_counts(comparison)}", "bold"))
    statements = views.statements(comparison)
    for statement in statements[:_MOST_STATEMENTS]:
        console.print(Text(f"{views.statement_heading(statement)}: {plain(statement['detail'])}"))
        console.print(Text(f"  {shortened(plain(statement['text']), max(console.width - 2, 20))}", "dim"))
    if len(statements) > _MOST_STATEMENTS:
        console.print(Text(f"And {len(statements) - _MOST_STATEMENTS:,} more, which --json and --out list."))
    notes = views.assumptions(comparison)
    if len(comparison.results) > 1 and len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"The report that --out writes has {len(notes) - _MOST_NOTES:,} more such notes."]
    print_notes([*notes, *views.warnings(comparison)], console)


def _change_line(key: str, values: str, *rest: str) -> str:
    *also, origin = rest
    return f"{key}: {values.replace('→', '->')}" + "".join(f", and at {each}" for each in also if each) + f" ({origin})"


def _print_details(comparison: ComparisonData, row: views.Row, console: Console) -> None:
    name = row["scenario"]
    console.print(Text(f"\n{plain(name)}: {views.change(row)}", "bold"))
    for edit in abridged(views.edits(comparison, name), 6):
        console.print(Text(edit))
    for table in (views.attribution_table(comparison, name), views.shape_table(row)):
        if table.rows:
            print_table(table, console)
