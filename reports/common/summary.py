"""What a result has to say, written once and shown on a terminal, in a notebook or as a page."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .text import abridged

# The facts that are lists, by their keys in `Provenance.facts`. Stored results have only these keys to go by.
LIST_FACTS = frozenset({"Pet talents", "Owner's talents", "Buffs", "Debuffs", "Raid buffs"})
_MOST_LISTED = 4


class Table(NamedTuple):
    """Formatted cells. The first column names the row and the others are numbers."""

    header: list[str]
    rows: list[list[str]]

    @classmethod
    def of_columns(cls, columns: Mapping[str, Sequence[str]]) -> "Table":
        """The table that has these cells under these headings."""
        return cls(header=list(columns), rows=[list(row) for row in zip(*columns.values(), strict=True)])


class Section(NamedTuple):
    """A table under a heading."""

    heading: str
    table: Table
    is_prose: bool = False  # Its cells are words, which may wrap.
    is_detail: bool = False  # Too long for a terminal, and folded away on a page.


class Findings(NamedTuple):
    """All that a result says, in the order that it is shown."""

    name: str
    headline: str
    lines: Sequence[str]
    sections: Sequence[Section]  # One without rows is not shown.
    notes: Sequence[str]
    facts: Mapping[str, str] = {}  # About the setup.
    code: str = ""  # For the reader to copy.
    tiles: Mapping[str, str] = {}  # A few figures, under the headline.
    most_notes_printed: int | None = None  # On a terminal, where a long list would push the answer out of sight.


def briefly(label: str, fact: str) -> str:
    """Shortens a raid's buffs or a build's talents, which only the page has in full."""
    if label not in LIST_FACTS:
        return fact
    return ", ".join(abridged(fact.split(", "), _MOST_LISTED))
