"""The report on each statement of a script, and how the game's changes settle it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, TypeVar

from ..world.changes import Change, Difference, Finding, RowId

Status = Literal["applied", "irrelevant", "unpriced", "not understood", "invalid"]

_LONGEST_TEXT = 200
_MOST_IRRELEVANT = 5  # In one file. More become one entry.

_Effect = TypeVar("_Effect", Change, Finding)


class NotUnderstood(Exception):
    """Says why a statement's rows cannot be worked out."""


class Refused(NotUnderstood):
    """Says why MySQL would refuse a statement."""


class NeedsDump(NotUnderstood):
    """Says what a statement reads that only the server's own rows could tell."""


@dataclass(eq=False, slots=True)
class Statement:
    """The report on one statement, or on all those of a file that do nothing to pets."""

    file: str
    line: int  # 0 for a file that is no SQL.
    text: str  # On one line, and shortened.
    status: Status = "irrelevant"
    detail: str = ""
    rows: frozenset[RowId] = field(default_factory=frozenset)  # Those that it changed.
    count: int = 1  # Of the statements that it stands for.

    @property
    def origin(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def is_open(self) -> bool:
        """Whether it may do something to a pet that no figure shows."""
        return self.status not in ("applied", "irrelevant")


def one_line(text: str) -> str:
    line = " ".join(text[: 10 * _LONGEST_TEXT].split())
    return line if len(line) <= _LONGEST_TEXT else line[: _LONGEST_TEXT - 1] + "…"


def listed(names: Iterable[str], most: int = 4, separator: str = ", ") -> str:
    unique = list(dict.fromkeys(names))
    return separator.join(unique[:most]) + (f" and {len(unique) - most:,} more" if len(unique) > most else "")


def settled(statements: Sequence[Statement], difference: Difference) -> list[Statement]:
    """The statements, each with the status that its rows earn. A finding that is no statement's gets its own entry."""
    changes = _by_row(difference.changes)
    findings: dict[Status, dict[RowId, list[Finding]]] = {
        "invalid": _by_row(difference.invalid),
        "unpriced": _by_row(difference.unpriced),
    }
    results = [_settled(each, changes, findings) if each.status == "applied" else each for each in statements]
    written = {row for each in statements if each.status == "applied" for row in each.rows}
    reported = {each.origin for each in statements if each.is_open}
    for status, group in zip(findings, (difference.invalid, difference.unpriced), strict=True):
        loose = (each for each in group if written.isdisjoint(each.rows) and each.origin not in reported)
        results += [_entry(finding, status) for finding in loose]
    return [entry for _, group in groupby(results, lambda each: each.file) for entry in _folded(list(group))]


def _by_row(effects: Iterable[_Effect]) -> dict[RowId, list[_Effect]]:
    found = defaultdict(list)
    for effect in effects:
        for row in effect.rows:
            found[row].append(effect)
    return found


def _settled(
    statement: Statement, changes: dict[RowId, list[Change]], findings: dict[Status, dict[RowId, list[Finding]]]
) -> Statement:
    rows = sorted(statement.rows, key=repr)
    moves = [f"{each.key} {_value(each.old)} to {_value(each.new)}" for row in rows for each in changes.get(row, ())]
    for status, by_row in findings.items():
        if found := [f"{each.subject}: {each.reason}" for row in rows for each in by_row.get(row, ())]:
            priced = f". Priced: {listed(moves, 2)}" if moves else ""
            return replace(statement, status=status, detail=listed(found, 3, "; ").rstrip(".") + priced)
    if moves:
        return replace(statement, detail=listed(moves, 3))
    return replace(statement, status="irrelevant", detail=f"{statement.detail}, and no number that a pet's damage uses")


def _value(value: object) -> str:
    if value is None:
        return "none"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _entry(finding: Finding, status: Status) -> Statement:
    file, _, line = finding.origin.rpartition(":")
    if not (file and line.isdecimal()):
        return Statement(finding.origin, 0, finding.subject, status, finding.reason)
    return Statement(file, int(line), finding.subject, status, finding.reason)


def _folded(statements: list[Statement]) -> list[Statement]:
    """One file's entries, with one for all the irrelevant ones if they are many."""
    irrelevant = [each for each in statements if each.status == "irrelevant"]
    if len(irrelevant) <= _MOST_IRRELEVANT:
        return statements
    count = sum(each.count for each in irrelevant)
    detail = f"{count:,} statements, from this one on, change nothing that a pet's damage uses"
    summary = replace(irrelevant[0], detail=detail, rows=frozenset(), count=count)
    return [*(each for each in statements if each.status != "irrelevant"), summary]
