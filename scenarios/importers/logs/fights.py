"""Divides a log into fights, and says which of its events a user chose."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ...inputs.errors import ScenarioError, shown
from .lines import Event

DAY_S = 86_400
BREAK_S = 10  # A fight ends when no pet has attacked for longer.

_MOST_FIGHTS = 20_000
_MOST_NAMES = 20  # Of one fight's pets, and of its targets.
_TIME = r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d{1,4})?))?"
_SPAN = re.compile(rf"(?:(\d\d?)/(\d\d?) +)?{_TIME} *(?:-|\N{{EN DASH}}|to) *{_TIME}", re.ASCII)


class Span(NamedTuple):
    """A span of the log's clock, which may pass midnight."""

    date: str  # Empty for every day.
    start_s: float
    length_s: float

    def holds(self, event: Event) -> bool:
        is_on_date = not self.date or self.date == "/".join(part.lstrip("0") for part in event.date.split("/"))
        return is_on_date and round(event.time_s - self.start_s, 4) % DAY_S <= self.length_s


class Choice(NamedTuple):
    """The part of a log to audit."""

    fight: int | None = None
    span: Span | None = None
    words: str = ""  # For a reader.


WHOLE_LOG = Choice()


def read_choice(fight: int | None, span: str) -> Choice:
    """Checks what a user wrote for `--fight` and `--span`."""
    if fight is not None and span:
        raise ScenarioError("--span", "does not go with --fight; give one of them.")
    if fight is not None:
        if type(fight) is not int or fight < 1:
            raise ScenarioError("--fight", f"should be a fight's number, from 1, not {shown(fight)}.")
        return Choice(fight=fight, words=f"fight {fight}")
    if not span:
        return WHOLE_LOG
    found = _SPAN.fullmatch(str(span).strip())
    if found is None:
        raise ScenarioError("--span", f'should be like 20:15-20:18:30 or "4/14 20:15-20:18", not {shown(span)}.')
    month, day, *clock = found.groups()
    start_s, end_s = _seconds(*clock[:3]), _seconds(*clock[3:])
    if month and end_s < start_s:
        raise ScenarioError("--span", "passes midnight, so it has no one date; leave the date out.")
    date = f"{int(month)}/{int(day)}" if month else ""
    return Choice(span=Span(date=date, start_s=start_s, length_s=round(end_s - start_s, 4) % DAY_S), words=found[0])


def _seconds(hours: str, minutes: str, seconds: str | None) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds or 0)


@dataclass(slots=True)
class Fight:
    """A stretch in which some player's pet keeps attacking."""

    number: int
    date: str
    start_s: float  # Of the day.
    length_s: float = 0
    attacks: int = 0
    pets: Counter[str] = field(default_factory=Counter)
    targets: Counter[str] = field(default_factory=Counter)

    @property
    def start(self) -> str:
        """As the log writes it."""
        minutes, seconds = divmod(int(self.start_s), 60)
        return f"{self.date} {minutes // 60:02}:{minutes % 60:02}:{seconds:02}"

    def pause_s(self, event: Event) -> float:
        """The time from its last attack to an event. Lines may be a moment out of order, which counts as none."""
        pause_s = round(event.time_s - self.start_s - self.length_s, 4) % DAY_S
        return 0 if pause_s > DAY_S - 1 else pause_s


class Fights:
    """Numbers the fights as their attacks come. Every pet counts, so a number does not depend on `--pet`."""

    def __init__(self, choice: Choice) -> None:
        self._choice = choice
        self.all: list[Fight] = []

    def add(self, attack: Event) -> None:
        if not self.all or self.all[-1].pause_s(attack) > BREAK_S:
            if len(self.all) == _MOST_FIGHTS:
                raise ScenarioError("", f"holds more than {_MOST_FIGHTS:,} fights; split it.")
            self.all.append(Fight(number=len(self.all) + 1, date=attack.date, start_s=attack.time_s))
        fight = self.all[-1]
        fight.length_s = round(fight.length_s + fight.pause_s(attack), 4)
        fight.attacks += 1
        for counts, name in ((fight.pets, attack.source.name), (fight.targets, attack.target.name)):
            if name in counts or len(counts) < _MOST_NAMES:
                counts[name] += 1

    def is_chosen(self, event: Event) -> bool:
        if self._choice.span:
            return self._choice.span.holds(event)
        if self._choice.fight:
            return len(self.all) == self._choice.fight and self.all[-1].pause_s(event) <= BREAK_S
        return True
