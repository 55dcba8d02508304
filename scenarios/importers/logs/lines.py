"""From a log file to events, a line at a time."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ...inputs.errors import ScenarioError
from ...inputs.files import encoding_of, opened

LONGEST_LINE = 65_536  # Characters. The longest real lines, which list a player's gear, hold a few thousand.
SWING = 0  # In place of a spell id.

_NAME = r'(?:"([^"]{0,200})"|nil)'
_UNIT = rf"([\w-]{{1,80}}), *{_NAME}, *0x([0-9a-f]{{1,8}})(,0x[0-9a-f]{{1,8}}(?![0-9a-f]*, *[\"n]))?"
_START = r"\s*\d\d?/\d\d?(?:/\d{2,4})? +(\d\d?):(\d\d):(\d\d\.\d{3,4})(?:[+-]\d\d?(?::\d\d)?)?\s+"
_FLAGS = re.ASCII | re.IGNORECASE
_EVENT = re.compile(rf"{_START}(\w+), *{_UNIT}, *{_UNIT}(?:, *(\d{{1,9}}), *{_NAME}, *0x[0-9a-f]+)?(,.*|\s*)$", _FLAGS)
# Wrath Classic's lines about the recording, which name no units.
_NOTICE = re.compile(
    rf"{_START}(COMBAT_LOG_VERSION|\w+_CHANGE|(ENCOUNTER|ARENA_MATCH|CHALLENGE_MODE)_\w+|COMBATANT_INFO|EMOTE|WORLD_\w+),",
    _FLAGS,
)
_BLOW = r"(\d{1,10}),%s-?\d+,\w+,(-?\d{1,10}),(\d{1,10}),(\d{1,10}),(1|nil),(1|nil),(?:1|nil)"
_DAMAGE = re.compile(rf",{_BLOW % ''}$", _FLAGS)
# Wrath Classic may put 16 fields about a unit first, and adds the amount before mitigation.
_CLASSIC_DAMAGE = re.compile(rf"(?:(?:,[^,]*){{16}})?,{_BLOW % '-?[0-9]+,'}(?:,(?:1|nil|ST|AOE))?$", _FLAGS)
_GAIN = re.compile(r",(\d{1,10}),-?\d+$")
_CLASSIC_GAIN = re.compile(r"(?:(?:,[^,]*){16})?,(\d{1,10})(?:\.\d+)?,[\d.]+,-?\d+,\d+$")
_MISS = re.compile(r",(MISS|DODGE|PARRY|BLOCK|ABSORB|RESIST|IMMUNE|EVADE|DEFLECT|REFLECT)\b", _FLAGS)
_KINDS = {
    "SWING_DAMAGE": "blow",  # SWING_DAMAGE_LANDED repeats it.
    "SPELL_DAMAGE": "blow",
    "RANGE_DAMAGE": "blow",
    "SPELL_PERIODIC_DAMAGE": "tick",
    "SWING_MISSED": "miss",
    "SPELL_MISSED": "miss",
    "RANGE_MISSED": "miss",
    "SPELL_CAST_SUCCESS": "cast",
    "SPELL_ENERGIZE": "gain",
    "SPELL_AURA_APPLIED": "aura",
    "SPELL_AURA_REFRESH": "aura",
    "SPELL_SUMMON": "summon",
}
_PLAYER_CONTROLLED, _PET_OR_GUARDIAN = 0x100, 0x3000
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!")


class Garbled(ValueError):
    """A line that is cut or unreadable."""


class Unit(NamedTuple):
    guid: str
    name: str
    is_pet: bool


class Event(NamedTuple):
    time_s: float  # Of the day.
    kind: str  # attack, tick, cast, gain, aura or summon.
    source: Unit
    target: Unit
    spell_id: int
    spell_name: str
    outcome: str = ""
    amount: int = 0
    blocked: int = 0
    absorbed: int = 0


def lines(path: Path, progress: Callable[[int], None] | None = None) -> Iterator[str]:
    """Of a line that is too long, only its start. `progress` is told the bytes read."""
    with opened(path) as file:
        start = file.peek(4)[:4]
        if start.startswith(_ARCHIVES):
            raise ScenarioError("", "is an archive; unpack it, and name the text file within.")
        # A crash can leave zeros at the start, which are no sign of UTF-16.
        encoding = encoding_of(start) if any(start[:2]) else "utf-8"
        text, continued, count = io.TextIOWrapper(file, encoding, errors="replace"), False, 0
        while line := text.readline(LONGEST_LINE):
            if not continued:
                yield line.replace("\xa0", " ")
            continued, count = not line.endswith("\n"), count + 1
            if progress and count % 50_000 == 0 and file.seekable():
                progress(file.tell())


def _is_pet(guid: str, flags: str) -> bool:
    bits = int(flags, 16)
    return bool(bits & _PET_OR_GUARDIAN and bits & _PLAYER_CONTROLLED) and guid[:4].upper() not in ("PLAY", "0X00")


def parse(line: str) -> Event | None:
    """None for a line that says nothing about a pet. Raises Garbled."""
    found = _EVENT.match(line)
    if found is None:
        if _NOTICE.match(line) or not line.strip(" \t\n\x1a\ufeff"):
            return None
        raise Garbled
    hours, minutes, seconds, event, guid, name, flags, classic, *rest = found.groups()
    other_guid, other_name, other_flags, _, spell_id, spell_name, tail = rest
    event = event.upper()
    if (spell_id is None and event.startswith(("SPELL_", "RANGE_")) and event != "SPELL_ABSORBED") or tail.count(
        '"'
    ) % 2:
        raise Garbled
    if (kind := _KINDS.get(event)) is None:
        return None
    details = _details(kind, tail.rstrip().replace(" ", ""), bool(classic))
    by_pet, on_pet = _is_pet(guid, flags), _is_pet(other_guid, other_flags)
    if not (by_pet or on_pet or kind == "summon"):
        return None
    source, target = Unit(guid, name or "", by_pet), Unit(other_guid, other_name or "", on_pet)
    time_s = 3600 * int(hours) + 60 * int(minutes) + float(seconds)
    kind = "attack" if kind in ("blow", "miss") else kind
    return Event(time_s, kind, source, target, int(spell_id or SWING), spell_name or "Melee", *details)


def _details(kind: str, tail: str, classic: bool) -> tuple[str, int, int, int]:
    """The outcome, the amount, and what was blocked and absorbed."""
    if kind in ("blow", "tick"):
        amount, _, blocked, absorbed, critical, glancing = _matched(_CLASSIC_DAMAGE if classic else _DAMAGE, tail)
        outcome = "tick" if kind == "tick" else "crit" if critical == "1" else "glance" if glancing == "1" else "hit"
        return outcome, int(amount), int(blocked), int(absorbed)
    if kind == "miss":
        return _matched(_MISS, tail)[0].lower(), 0, 0, 0
    if kind == "gain":
        return "", int(_matched(_CLASSIC_GAIN if classic else _GAIN, tail)[0]), 0, 0
    return "", 0, 0, 0


def _matched(pattern: re.Pattern[str], tail: str) -> tuple[str, ...]:
    if found := pattern.match(tail):
        return found.groups()
    raise Garbled
