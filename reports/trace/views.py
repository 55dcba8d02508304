"""A trace's events in words."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

from ..common.text import plain, title

if TYPE_CHECKING:
    from .result import Trace

PET = -1  # in the `target` column

_VERBS = {
    "hit": "hits",
    "crit": "crits",
    "glance": "glances",
    "block": "is partly blocked, hits",
    "blocked crit": "is partly blocked, crits",
    "tick": "ticks",
}
_AVOIDED = {"miss": "misses", "dodge": "is dodged", "parry": "is parried"}


class Line(NamedTuple):
    """An event in words, with the columns that a display may colour it by."""

    text: str
    event: str
    outcome: str


def heading(trace: Trace) -> str:
    """Say which timeline this is, and how it went."""
    return f"{plain(trace.provenance.name)}, {verdict(trace)}"


def verdict(trace: Trace) -> str:
    """The heading without the scenario's name."""
    return (
        f"timeline {trace.timeline} of seed {trace.provenance.seed}: "
        f"{trace.pet_dps:,.1f} pet DPS over {trace.length_s:,g} s"
    )


def lines(trace: Trace) -> list[Line]:
    """Return a line an event: its time in seconds, its kind and what happened."""
    resource = plain(trace.provenance.resource)
    width = len(f"{trace.length_s:.3f}")
    return [
        Line(
            f"{row['time_s']:{width}.3f}  {plain(row['event']):5}  {_sentence(row, resource)}",
            row["event"],
            row["outcome"],
        )
        for row in trace.events.to_dict("records")
    ]


def document(trace: Trace) -> str:
    """Return the log as a file: comment lines on its origin, then the events."""
    source = trace.provenance
    comments = [
        heading(trace),
        *(f"{label}: {fact}" for label, fact in source.facts.items()),
        *(f"Note: {note}" for note in source.notes),
        "Versions: " + ", ".join(f"{name} {version}" for name, version in source.versions.items()),
    ]
    return "".join(f"# {plain(comment)}\n" for comment in comments) + trace.log() + "\n"


def _sentence(row: dict[Any, Any], resource: str) -> str:
    action = _aura_change(row) if row["event"] == "aura" else _attack(row)
    left = "" if math.isnan(row["resource"]) else f" ({row['resource']:,.0f} {resource} left)"
    return f"{title(row['name'])} {action}{left}"


def _attack(row: dict[Any, Any]) -> str:
    outcome, target = row["outcome"], row["target"]
    if not outcome:
        return "is cast" + (f" on target {target}" if target > 0 else "")
    victim = "the pet" if target == PET else f"target {target}"
    where = f" on {victim}" if target else ""
    if outcome in _AVOIDED:
        return _AVOIDED[outcome] + where
    absorbed = f", {row['absorbed']:,.0f} absorbed" if row["absorbed"] else ""
    return f"{_VERBS.get(outcome, plain(outcome))} for {row['damage']:,.0f}{where}{absorbed}"


def _aura_change(row: dict[Any, Any]) -> str:
    outcome, stacks = row["outcome"], int(row["stacks"])
    where = f" on target {row['target']}" if row["target"] > 0 else ""
    if outcome == "stacks":
        return f"now has {stacks} stack{'' if stacks == 1 else 's'}{where}"
    return plain(outcome) + where + (f", {stacks} stacks" if stacks > 1 else "")
