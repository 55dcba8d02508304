"""The log of one match, in the game's manner: a time, a tag, then text."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from ..common.event_log import EventLog


class Event(NamedTuple):
    time_s: float  # The countdown included.
    event: str
    source: str
    target: str
    ability: str
    other: str  # An aura, or the spell that was interrupted.
    mark: str  # crit or tick; control or buff; or a dispel's word.
    amount: float  # Damage, healing, a shield's size, or the seconds of a cast or lockout.
    absorbed: float  # By a shield, or for a heal, the overhealing.


_LINES = {
    "begin": ("CAST", "{source} begins {ability}{on}"),
    "use": ("CAST", "{source} uses {ability}{on}"),
    "cancel": ("CAST", "{source} stops casting {ability}"),
    "immune": ("DMG", "{target} is immune to {source}'s {ability}"),
    "damage": ("DMG", "{source}'s {ability} {verb} {target} for {amount:.1f}"),
    "heal": ("HEAL", "{source}'s {ability} heals {target} for {amount:.1f}"),
    "interrupt": ("CC", "{source}'s {ability} interrupts {target}'s {other} (school locked for {amount:g} s)"),
    "dispel": ("BUFF", "[{mark}] {source}'s {ability} removes {other} from {target}"),
    "gain": ("AURA+", "{target} gains {other}{by}"),
    "fade": ("AURA-", "{other} fades from {target}"),
    "break": ("AURA-", "{other} on {target} is broken by damage"),
    "death": ("DEATH", "{source} dies"),
    "target": ("EVENT", "{source} targets {target}"),
}
_GAIN_TAGS = {"control": "CC", "buff": "BUFF"}
_VERBS = {"crit": "crits", "tick": "ticks on"}


class _Line(NamedTuple):
    time_s: float
    tag: str
    text: str


def _worded(event: Event) -> _Line:
    tag, pattern = _LINES[event.event]
    if event.event == "gain":
        tag = _GAIN_TAGS.get(event.mark, tag)
    is_on_self = event.source == event.target
    words = {
        "on": "" if is_on_self else f" on {event.target}",
        "by": "" if is_on_self else f" from {event.source}",
        "verb": _VERBS.get(event.mark, "hits"),
        "target": event.target or "nobody",
    }
    text = pattern.format_map(event._asdict() | words)
    if event.event == "heal" and event.mark == "crit":
        text += " (critical)"
    if event.absorbed >= 0.05:
        text += f" ({event.absorbed:.1f} {'overhealed' if event.event == 'heal' else 'absorbed'})"
    return _Line(event.time_s, tag, text)


@dataclass(frozen=True, repr=False)
class MatchLog(EventLog):
    """One match's events. `str` gives the text, and `pandas.DataFrame(log.events)` a table."""

    heading: str
    events: list[Event]
    countdown_s: float
    length_s: float  # From the gates.
    winner: int  # 0 for a draw.

    def _lines(self) -> list[str]:
        ending = f"Team {self.winner} wins" if self.winner else "The match is drawn"
        lines = [_Line(0.0, "EVENT", self.heading), _Line(self.countdown_s, "EVENT", "The gates open")]
        lines += map(_worded, self.events)
        lines.sort(key=lambda line: line.time_s)
        lines.append(_Line(self.countdown_s + self.length_s, "EVENT", f"{ending} after {self.length_s:.2f} s"))
        return [f"[{line.time_s:7.2f}s] [{line.tag}] {line.text}" for line in lines]
