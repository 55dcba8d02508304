"""The report on each statement of a script, and how the game's changes settle it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, TypeVar

from ..world.changes import Change, Difference, Finding, RowId

Status = Literal["applied", "irrelevant", "unpriced", "not understood", "invalid"]

_LONGEST_TEXT = 200
_MOST_IRRELEVANT = 5  # In one file. More become one entry.
_DELETES = re.compile(r"delete\b|truncate\b", re.IGNORECASE)
_INSERTS = re.compile(r"insert\b|replace\b", re.IGNORECASE)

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
    updates_pet_table: bool = False

    @property
    def origin(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def is_open(self) -> bool:
        """Whether it may do something to a pet that no figure shows."""
        return self.status not in ("applied", "irrelevant")

    @property
    def is_idle_update(self) -> bool:
        """Whether it is an UPDATE of a table about pets that changed no row, as one with a mistyped id is."""
        return self.updates_pet_table and self.status == "irrelevant" and not self.rows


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
    credited, deletes = _credited_once(statements, [changes, *findings.values()])
    results = [_settled(each, changes, findings) if each.status == "applied" else each for each in credited]
    for place, each in enumerate(credited):
        if origins := deletes.get(each):
            detail = f"{results[place].detail} (with the DELETE at {listed(origins, 2)})"
            results[place] = replace(results[place], detail=detail)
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


def _credited_once(
    statements: Sequence[Statement], effects: Sequence[Mapping[RowId, Sequence[Change | Finding]]]
) -> tuple[list[Statement], dict[Statement, list[str]]]:
    """Gives what a DELETE and a later INSERT do together to the INSERT alone.

    Returns the statements, less each DELETE that does nothing else to pets, and by INSERT the places of those.
    """
    inserts: dict[RowId, Statement] = {}  # Those later than the statement in hand.
    deletes = defaultdict[Statement, list[str]](list)
    kept = []
    for statement in reversed(statements):
        if statement.status == "applied" and _INSERTS.match(statement.text):
            inserts |= dict.fromkeys(statement.rows, statement)
        if statement.status != "applied" or not _DELETES.match(statement.text):
            kept.append(statement)
            continue
        own_rows = set()
        heirs = set()
        for row in statement.rows:
            for effect in (effect for by_row in effects for effect in by_row.get(row, ())):
                if writers := {inserts[each] for each in effect.rows if each in inserts}:
                    heirs |= writers
                else:
                    own_rows.add(row)
        if own_rows:
            kept.append(replace(statement, rows=frozenset(own_rows)))
        elif not heirs:
            kept.append(statement)
        else:
            for heir in heirs:
                deletes[heir].insert(0, statement.origin)
    return kept[::-1], deletes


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
    """One file's entries, with one for all the irrelevant ones if they are many. An idle UPDATE keeps its own."""
    irrelevant = [each for each in statements if each.status == "irrelevant" and not each.is_idle_update]
    if len(irrelevant) <= _MOST_IRRELEVANT:
        return statements
    count = sum(each.count for each in irrelevant)
    detail = f"{count:,} statements, from this one on, change nothing that a pet's damage uses"
    summary = replace(irrelevant[0], detail=detail, rows=frozenset(), count=count)
    return [*(each for each in statements if each.status != "irrelevant" or each.is_idle_update), summary]
