"""Finds a table's name that is most likely a slip for one that matters to pets."""

import functools
import re
from collections.abc import Container
from difflib import SequenceMatcher

from ...inputs.errors import nearest
from .tables import BOOKKEEPING, KEPT, UNPRICED

_WATCHED = frozenset({*KEPT, *UNPRICED} - BOOKKEEPING.keys())
_MOST_SLIPS = 2  # Letters. AzerothCore's nearest real names are 3 away, as item_dbc is from itemset_dbc.
_LEAST_SHARE_KEPT = 0.6  # Of a name that is cut short, as in spell_bonus.

_NAME = r"(?:`?\w+`?\.)?`?(\w++)`?+"
_USED = re.compile(
    rf"\b(?:update|insert|replace|into|from|join|truncate|table)\b\s*"
    rf"(?:(?:into|table|ignore|low_priority|delayed)\b\s*)*+{_NAME}(?!\s*=)",
    re.IGNORECASE,
)
_MAKES = re.compile(r"create\b|rename\b|alter\b|with\b", re.IGNORECASE)
_MADE = re.compile(
    rf"\b(?:create\s+(?:\w+\s+){{0,2}}(?:table|view)(?:\s+if\s+not\s+exists)?"
    rf"|rename(?:\s+as)?(?!\s+to\b)|to|with)\b\s*{_NAME}",
    re.IGNORECASE,
)


def makes_tables(text: str) -> bool:
    """Whether a statement is of a kind that can give a table its name."""
    return bool(_MAKES.match(text))


def lookalikes_made(code: str) -> set[str]:
    """The tables that a statement creates or renames whose names would otherwise be taken for slips."""
    return {name for name in map(str.lower, _MADE.findall(code)) if meant_table(name)}


def misspelling(code: str, known: Container[str]) -> str:
    """Says which table a statement seems to misspell. Empty if none. The `known` tables exist, whatever their names."""
    for name in map(str.lower, _USED.findall(code)):
        if name not in known and (meant := meant_table(name)):
            return (
                f"no table {name} is known; did you mean {meant}? "
                "If your server has it, start the file with its CREATE TABLE IF NOT EXISTS"
            )
    return ""


@functools.lru_cache(maxsize=1024)
def meant_table(name: str) -> str:
    """The table that matters of which this name is a near miss. Empty if there is none."""
    if name in _WATCHED:
        return ""
    close = [table for table in _WATCHED if _is_cut_short(name, table) or _is_mistyped(name, table)]
    return nearest(name, close) or ""


def _is_cut_short(name: str, table: str) -> bool:
    return "_" in name and table.startswith(name) and len(name) >= _LEAST_SHARE_KEPT * len(table)


def _is_mistyped(name: str, table: str) -> bool:
    if abs(len(name) - len(table)) > _MOST_SLIPS:
        return False
    edits = (edit for edit in SequenceMatcher(None, name, table).get_opcodes() if edit[0] != "equal")
    return sum(max(end - start, other_end - other) for _, start, end, other, other_end in edits) <= _MOST_SLIPS
