"""A server's changes, in words and tables."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ..common.summary import Findings, Section, Table

_PART = re.compile(r"(?<=\.)(rank|level)_(\d+)")
_BOOKKEEPING = ("aliases", "category", "source")


def findings(report: Mapping[str, Any]) -> Findings:
    changes, unpriced = report["changes"], report["unpriced"]
    headline = f"{len(changes):,} priced and {len(unpriced):,} unpriced differences from stock"
    flagged = [[each["subject"], each["reason"], each["origin"]] for each in unpriced]
    return Findings(
        name=", ".join(report["sources"]),
        headline=headline if changes or unpriced else "No difference from stock bears on pets",
        lines=[f"Read whole: {', '.join(report['tables']) or 'no table'}. All else is taken to be stock."],
        sections=[
            Section("Priced", Table(["Key", "Change", "From"], _change_rows(changes)), is_prose=True),
            Section("Unpriced", Table(["What", "Why", "From"], flagged), is_prose=True),
        ],
        notes=report["notes"],
    )


def _change_rows(changes: list[dict[str, Any]]) -> list[list[str]]:
    """A row for each change. Three or more ranks or levels of one number share a row, with the highest's values."""
    groups = defaultdict(list)
    for change in changes:
        groups[_PART.sub(r"\1_N", change["key"]), change["origin"]].append(change)
    rows = []
    for (key, origin), group in groups.items():
        if len(group) < 3:
            rows += [[each["key"], _move(each), origin] for each in group]
        else:
            first, last = (_PART.findall(each["key"])[0] for each in (group[0], group[-1]))
            span = f"{key} ({len(group)} {first[0]}s, {first[1]} to {last[1]})"
            rows.append([span, f"{_move(group[-1])} at {last[1]}", origin])
    return rows


def _move(change: Mapping[str, Any]) -> str:
    new = _text(change["new"])
    return f"new: {new}" if change["old"] is None else f"{_text(change['old'])} to {new}"


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{key} {_text(item)}" for key, item in value.items() if key not in _BOOKKEEPING)
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else "none" if value is None else str(value)
