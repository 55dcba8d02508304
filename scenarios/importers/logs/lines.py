"""From a log file to events, a line at a time."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypedDict

from ...inputs.errors import ScenarioError
from ...inputs.files import opened, streamed

LONGEST_LINE = 65_536  # Characters. The longest real lines, which list a player's gear, hold a few thousand.
SWING = 0  # In place of a spell id.

_NAME = r'(?:"([^"]{0,200})"|nil)'
_UNIT = rf"([\w-]{{1,80}}), *{_NAME}, *0x([0-9a-f]{{1,8}})(,0x[0-9a-f]{{1,8}}(?![0-9a-f]*, *[\"n]))?"
_START = r"\s*(\d\d?/\d\d?)(?:/\d{2,4})? +(\d\d?):(\d\d):(\d\d\.\d{3,4})(?:[+-]\d\d?(?::\d\d)?)?\s+"
_FLAGS = re.ASCII | re.IGNORECASE
_EVENT = re.compile(rf"{_START}(\w+), *{_UNIT}, *{_UNIT}(?:, *(\d{{1,9}}), *{_NAME}, *0x[0-9a-f]+)?(,.*|\s*)$", _FLAGS)
# Wrath Classic's lines about the recording, which name no units.
_NOTICE = re.compile(
    rf"{_START}(COMBAT_LOG_VERSION|\w+_CHANGE|(ENCOUNTER|ARENA_MATCH|CHALLENGE_MODE)_\w+|COMBATANT_INFO|EMOTE|WORLD_\w+),",
    _FLAGS,
)
_DAMAGE_FIELDS = r"(\d{1,10}),%s-?\d+,\w+,(-?\d{1,10}),(\d{1,10}),(\d{1,10}),(1|nil),(1|nil),(?:1|nil)"
_DAMAGE = re.compile(rf",{_DAMAGE_FIELDS % ''}$", _FLAGS)
# Wrath Classic may put 16 fields about a unit first, and adds the amount before mitigation.
_CLASSIC_DAMAGE = re.compile(rf"(?:(?:,[^,]*){{16}})?,{_DAMAGE_FIELDS % '-?[0-9]+,'}(?:,(?:1|nil|ST|AOE))?$", _FLAGS)
_OLDER_DAMAGE = re.compile(r"(?:,\d{1,10}){5}(?:,(?:1|nil)){3}$")  # The Burning Crusade's has no overkill.
_BUILD = re.compile(r"BUILD_VERSION,(\d{1,3})\.[\d.]{1,12},")
_STACKS = re.compile(r",(?:DE)?BUFF,(\d{1,3})$", _FLAGS)
_GAIN = re.compile(r",(\d{1,10}),-?\d+$")
_CLASSIC_GAIN = re.compile(r"(?:(?:,[^,]*){16})?,(\d{1,10})(?:\.\d+)?,[\d.]+,-?\d+,\d+$")
_MISS = re.compile(r",(MISS|DODGE|PARRY|BLOCK|ABSORB|RESIST|IMMUNE|EVADE|DEFLECT|REFLECT)\b", _FLAGS)
_KINDS = {
    "SWING_DAMAGE": "damage",  # SWING_DAMAGE_LANDED repeats it.
    "SPELL_DAMAGE": "damage",
    "RANGE_DAMAGE": "damage",
    "SPELL_PERIODIC_DAMAGE": "tick",
    "SWING_MISSED": "miss",
    "SPELL_MISSED": "miss",
    "RANGE_MISSED": "miss",
    "SPELL_CAST_SUCCESS": "cast",
    "SPELL_ENERGIZE": "gain",
    "SPELL_AURA_APPLIED": "aura",
    "SPELL_AURA_REFRESH": "aura",
    "SPELL_AURA_APPLIED_DOSE": "stacks",
    "SPELL_AURA_REMOVED_DOSE": "stacks",
    "SPELL_AURA_REMOVED": "fade",
    "SPELL_SUMMON": "summon",
}
AURA_KINDS = ("aura", "stacks", "fade")
# Bits of a unit's flags.
_MINE = 0x1
_PLAYER_CONTROLLED = 0x100
_PET_OR_GUARDIAN = 0x3000

_LINES_PER_REPORT = 20_000  # About a fifth of a second's reading.
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!")  # How such files start.


class Garbled(ValueError):
    """A line that is cut or unreadable."""


class OtherVersion(Garbled):
    """A whole line, in the format of another version of the game."""


class Unit(NamedTuple):
    guid: str
    name: str
    is_pet: bool
    is_mine: bool  # It belongs to the player who kept the log.


class Event(NamedTuple):
    date: str
    time_s: float  # Of the day.
    kind: str  # attack, tick, cast, gain, summon, or one of AURA_KINDS.
    source: Unit
    target: Unit
    spell_id: int
    spell_name: str
    outcome: str = ""
    amount: int = 0  # Damage, a gain, or an aura's stacks.
    resisted: int = 0
    blocked: int = 0
    absorbed: int = 0


class _Details(TypedDict, total=False):
    """The fields of an event that follow its units and its spell. A dict, as that is quick to make for every line."""

    outcome: str
    amount: int
    resisted: int
    blocked: int
    absorbed: int


def lines(path: Path, on_progress: Callable[[int], None] | None = None) -> Iterator[str]:
    """The lines of a log, each cut to LONGEST_LINE. `on_progress` is told the bytes read now and then."""
    with opened(path) as file:
        if file.peek(1).startswith(_ARCHIVES):
            raise ScenarioError("", "is an archive; unpack it, and name the text file within.")
        text = streamed(file)
        starts_a_line = True
        for count, piece in enumerate(iter(partial(text.readline, LONGEST_LINE), ""), start=1):
            if starts_a_line:
                yield piece.removeprefix("\ufeff").replace("\xa0", " ")
            starts_a_line = piece.endswith("\n")
            if on_progress and count % _LINES_PER_REPORT == 0:
                on_progress(file.tell() if file.seekable() else 0)


def other_version() -> ScenarioError:
    """The refusal of a log whose lines and numbers are not Wrath's."""
    return ScenarioError("", "is from another version of the game; use a log from 3.3.5a or Wrath Classic.")


def _is_pet(guid: str, flags: str) -> bool:
    bits = int(flags, 16)
    return bool(bits & _PET_OR_GUARDIAN and bits & _PLAYER_CONTROLLED) and guid[:4].upper() not in ("PLAY", "0X00")


def parse(line: str) -> Event | None:
    """The event on a line, or None if the line says nothing about a pet or an aura. Raises Garbled."""
    found = _EVENT.match(line)
    if found is None:
        if (build := _BUILD.search(line)) and build[1] != "3":
            raise other_version()
        if _NOTICE.match(line) or not line.strip(" \t\n\x1a\ufeff"):
            return None
        raise Garbled
    date, hours, minutes, seconds, event, guid, name, flags, classic, *rest = found.groups()
    other_guid, other_name, other_flags, _, spell_id, spell_name, tail = rest
    event = event.upper()
    needs_spell = event.startswith(("SPELL_", "RANGE_")) and event != "SPELL_ABSORBED"
    has_open_quote = tail.count('"') % 2 == 1
    if (needs_spell and spell_id is None) or has_open_quote:
        raise Garbled
    if classic and guid[:2].lower() == other_guid[:2].lower() == "0x":  # As from Cataclysm and Mists of Pandaria.
        raise OtherVersion
    if (kind := _KINDS.get(event)) is None:
        return None
    details = _details(kind, tail.rstrip().replace(" ", ""), is_classic=bool(classic))
    by_pet = _is_pet(guid, flags)
    on_pet = _is_pet(other_guid, other_flags)
    is_from_another = kind in AURA_KINDS and guid != other_guid  # It may be a debuff on a pet's target.
    if not (by_pet or on_pet or is_from_another or kind == "summon"):
        return None
    return Event(
        date=date,
        time_s=3600 * int(hours) + 60 * int(minutes) + float(seconds),
        kind="attack" if kind in ("damage", "miss") else kind,
        source=Unit(guid, name or "", by_pet, is_mine=bool(int(flags, 16) & _MINE)),
        target=Unit(other_guid, other_name or "", on_pet, is_mine=bool(int(other_flags, 16) & _MINE)),
        spell_id=int(spell_id or SWING),
        spell_name=spell_name or "Melee",
        **details,
    )


def _details(kind: str, tail: str, is_classic: bool) -> _Details:
    if kind in ("damage", "tick"):
        found = (_CLASSIC_DAMAGE if is_classic else _DAMAGE).match(tail)
        if found is None:
            is_whole = tail.endswith(("nil,nil,nil", "ST", "AOE")) if is_classic else _OLDER_DAMAGE.match(tail)
            raise OtherVersion if is_whole else Garbled
        amount, resisted, blocked, absorbed, critical, glancing = found.groups()
        if kind == "tick":
            outcome = "tick"
        elif critical == "1":
            outcome = "crit"
        elif glancing == "1":
            outcome = "glance"
        else:
            outcome = "hit"
        return {
            "outcome": outcome,
            "amount": int(amount),
            "resisted": max(int(resisted), 0),
            "blocked": int(blocked),
            "absorbed": int(absorbed),
        }
    if kind == "miss":
        return {"outcome": _matched(_MISS, tail)[0].lower()}
    if kind == "gain":
        return {"amount": int(_matched(_CLASSIC_GAIN if is_classic else _GAIN, tail)[0])}
    if kind == "stacks":
        return {"amount": int(_matched(_STACKS, tail)[0])}
    return {}


def _matched(pattern: re.Pattern[str], tail: str) -> tuple[str, ...]:
    if found := pattern.match(tail):
        return found.groups()
    raise Garbled
