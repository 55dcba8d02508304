"""The log of one fight."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ..common.event_log import EventLog
from ..common.text import title


class Event(NamedTuple):
    time_s: float  # From the pull. What is set up before it has a negative time.
    event: str
    source: str
    target: str
    ability: str
    detail: str  # An outcome, an aura, the spell that was interrupted, or the reason for idling.
    amount: float  # Damage, healing, a shield's size, or the seconds of a cast.
    absorbed: float  # By a shield, or for a heal, the overhealing.


_LINES = {
    "begin": "{source} begins {ability}{on} ({amount:.2f} s)",
    "use": "{source} uses {ability}{on}",
    "cancel": "{source} stops casting {ability}",
    "avoid": "{source}'s {ability} fails on {target}{outcome}",
    "damage": "{source}'s {ability} hits {target} for {amount:,.0f}{outcome}",
    "heal": "{source}'s {ability} heals {target} for {amount:,.0f}{outcome}",
    "interrupt": "{source}'s {ability} interrupts {target}'s {name}",
    "dispel": "{source}'s {ability} removes {name} from {target}",
    "gain": "{target} gains {name}",
    "fade": "{name} fades from {target}",
    "death": "{source} dies",
    "target": "{source} targets {target}",
    "idle": "{source} idles: {detail}",
}


def _worded(event: Event) -> str:
    remarks = [event.detail] if event.detail else []
    if event.absorbed >= 0.5:
        remarks.append(f"{event.absorbed:,.0f} {'overhealed' if event.event == 'heal' else 'absorbed'}")
    words = {
        "ability": title(event.ability),
        "name": title(event.detail),
        "outcome": f" ({', '.join(remarks)})" if remarks else "",
        "on": "" if event.source == event.target else f" on {event.target}",
        "target": event.target or "nobody",
    }
    return f"[{event.time_s:8.2f}s] {_LINES[event.event].format_map(event._asdict() | words)}"


@dataclass(frozen=True, repr=False)
class FightLog(EventLog):
    """One fight's events. `str` gives the text, and `pandas.DataFrame(log.events)` a table."""

    heading: str
    events: list[Event]

    def _lines(self) -> list[str]:
        return [self.heading, *map(_worded, self.events)]
