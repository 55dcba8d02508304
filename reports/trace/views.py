"""A trace's events in words: as a log, as a file, and on a terminal."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..common.text import plain, title
from .data import PET, Event, TraceData, description, resource_of

if TYPE_CHECKING:
    from rich.console import Console

_VERBS = {
    "hit": "hits",
    "crit": "crits",
    "glance": "glances",
    "block": "is partly blocked, hits",
    "blocked crit": "is partly blocked, crits",
    "tick": "ticks",
}
_AVOIDED = {"miss": "misses", "dodge": "is dodged", "parry": "is parried"}
_AURA_STYLE = "cyan"
_OUTCOME_STYLES = {"crit": "bold", "blocked crit": "bold", "miss": "yellow", "dodge": "yellow", "parry": "yellow"}


def heading(trace: TraceData) -> str:
    return f"{plain(trace.provenance.name)}, {description(trace)}"


def log(trace: TraceData) -> str:
    return "\n".join(_line(event, trace) for event in _events(trace))


def log_file(trace: TraceData) -> str:
    """The log, after comment lines on where it came from."""
    source = trace.provenance
    comments = [
        heading(trace),
        *(f"{label}: {fact}" for label, fact in source.facts.items()),
        *(f"Note: {note}" for note in source.notes),
        "Versions: " + ", ".join(f"{name} {version}" for name, version in source.versions.items()),
    ]
    return "".join(f"# {plain(comment)}\n" for comment in comments) + log(trace) + "\n"


def print_trace(trace: TraceData, console: Console) -> None:
    """Prints the log, a line an event however narrow the terminal, then its total and the notes."""
    from rich.text import Text

    from ..common.terminal import print_notes, printable

    lines = [printable(_line(event, trace), console, _style(event)) for event in _events(trace)]
    console.print(Text("\n").join(lines), soft_wrap=True)
    console.print()
    console.print(printable(heading(trace), console, "bold"))
    print_notes(trace.provenance.notes, console)


def _events(trace: TraceData) -> list[Event]:
    return [Event._make(row) for row in trace.events[list(Event._fields)].itertuples(index=False)]


def _style(event: Event) -> str:
    return _AURA_STYLE if event.event == "aura" else _OUTCOME_STYLES.get(event.outcome, "")


def _line(event: Event, trace: TraceData) -> str:
    """An event's time in seconds, its kind, and what happened."""
    time_width = len(f"{trace.length_s:.3f}")
    action = _aura_change(event) if event.event == "aura" else _attack(event)
    line = f"{event.time_s:{time_width}.3f}  {plain(event.event):5}  {title(event.name)} {action}"
    if math.isnan(event.resource):
        return line
    return f"{line} ({event.resource:,.0f} {plain(resource_of(trace, event.name))} left)"


def _attack(event: Event) -> str:
    if not event.outcome:
        return f"is cast{_on_other_target(event)}"
    where = " on the pet" if event.target == PET else _on_other_target(event)
    if event.outcome in _AVOIDED:
        return _AVOIDED[event.outcome] + where
    if event.outcome == "hit" and not event.damage and not event.absorbed:  # Such as a DoT with no direct hit.
        return f"lands{where}"
    verb = _VERBS.get(event.outcome, plain(event.outcome))
    absorbed = f", {event.absorbed:,.0f} absorbed" if event.absorbed else ""
    return f"{verb} for {event.damage:,.0f}{where}{absorbed}"


def _aura_change(event: Event) -> str:
    stacks = int(event.stacks)
    where = _on_other_target(event)
    if event.outcome == "stacks":
        return f"now has {stacks} stack{'' if stacks == 1 else 's'}{where}"
    return plain(event.outcome) + where + (f", {stacks} stacks" if stacks > 1 else "")


def _on_other_target(event: Event) -> str:
    """Names the target, unless it is the main one."""
    return f" on target {event.target}" if event.target > 0 else ""
