"""Arena results on a terminal."""

from rich.console import Console
from rich.text import Text

from ..terminal import print_notes, print_pairs, print_table, printable
from . import wording
from .results import AnyResult


def print_result(result: AnyResult, console: Console) -> None:
    source, summary = result.provenance, wording.summary(result)
    console.print(printable(source.name, console, "bold"))
    print_pairs(source.facts.items(), console)
    console.print()
    console.print(Text(summary.headline, "bold cyan"))
    console.print(Text(f"{summary.sample}, simulated in {result.simulate_s:.2f} s. {summary.remark}."))
    for table in summary.tables.values():
        print_table(table, console)
    print_notes(source.notes, console)
