"""What a result has to say, written once and shown on a terminal, in a notebook or as a page."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .text import abridged

_MOST_LISTED = 4


class Table(NamedTuple):
    """Formatted cells. The first column names the row and the others are numbers."""

    header: list[str]
    rows: list[list[str]]


class Section(NamedTuple):
    heading: str
    table: Table
    is_prose: bool = False  # Its cells are words, which may wrap.
    is_detail: bool = False  # Too long for a terminal, and folded away on a page.


class Findings(NamedTuple):
    name: str
    headline: str
    lines: Sequence[str]
    sections: Sequence[Section]  # One without rows is not shown.
    notes: Sequence[str]
    facts: Mapping[str, str] = {}  # About the setup.
    code: str = ""  # For the reader to copy.
    tiles: Mapping[str, str] = {}  # A few figures, under the headline.


def briefly(label: str, fact: str) -> str:
    """Shortens a raid's buffs or a build's talents, which only the page has in full."""
    is_list = label.lower().endswith(("talents", "buffs"))
    return ", ".join(abridged(fact.split(", "), _MOST_LISTED)) if is_list else fact
