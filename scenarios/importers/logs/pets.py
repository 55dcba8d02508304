"""Finds the pets in a log and keeps running totals for each, so that memory does not grow with the log."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.names import folded
from .lines import SWING, Event, Garbled, Unit, lines, parse

# Longer gaps are time spent moving or idle. The first allows for a slowed 2 s swing and for lag.
LONGEST_SWING_S = 2.6
LONGEST_PAUSE_S = 4.0

MOST_TOTALS = 100_000  # Pets, with each of their spells and targets: hundreds of times a raid night's.
_MOST_GUIDS = 20_000
_GARBLED_LISTED = 5
_GARBLED_START = 10_000  # So many lines with none readable are no log.
_DAY_S = 86_400


@dataclass(slots=True)
class Outcome:
    count: int = 0
    total: int = 0
    low: int = 0
    high: int = 0
    blocks: int = 0
    prevented: int = 0  # Blocked and absorbed damage, which `total` leaves out.

    def add(self, event: Event) -> None:
        self.low, self.high = min(self.low, event.amount) if self.count else event.amount, max(self.high, event.amount)
        self.count += 1
        self.total += event.amount
        self.blocks += bool(event.blocked or event.outcome == "block")
        self.prevented += event.blocked + event.absorbed


@dataclass(slots=True)
class Spell:
    name: str
    outcomes: defaultdict[str, Outcome] = field(default_factory=lambda: defaultdict(Outcome))
    casts: int = 0
    active_uses: int = 0  # Attacks that followed another of the pet's without a pause.
    gains: int = 0
    gained: int = 0
    auras: int = 0  # Times that it was put on the pet.

    @property
    def damage(self) -> int:
        return sum(outcome.total for outcome in self.outcomes.values())

    @property
    def attacks(self) -> int:
        return sum(outcome.count for name, outcome in self.outcomes.items() if name != "tick")


@dataclass(slots=True)
class Pet:
    name: str
    guid: str  # The first seen; it changes with each summoning.
    entry: int  # Its creature id, or 0 where the GUID does not hold it.
    owner: str
    spells: dict[int, Spell] = field(default_factory=dict)
    targets: Counter[str] = field(default_factory=Counter)
    swing_gaps: int = 0
    swing_gaps_s: float = 0
    active_gaps: int = 0
    active_s: float = 0

    @property
    def damage(self) -> int:
        return sum(spell.damage for spell in self.spells.values())


@dataclass
class Log:
    source: str
    pets: list[Pet] = field(default_factory=list)  # Those that dealt damage, the most first.
    lines: int = 0
    garbled: int = 0
    first_garbled: list[int] = field(default_factory=list)  # Line numbers.


def read_log(path: Path, pet: str = "", target: str = "", progress: Callable[[int], None] | None = None) -> Log:
    """`pet` (a name or a GUID) and `target` (a name) keep only the attacks of one and on the other."""
    log, census = Log(str(path)), _Census(folded(pet), folded(target))
    with blamed_on(log.source):
        for line in lines(path, progress):
            log.lines += 1
            try:
                if event := parse(line):
                    census.add(event)
            except Garbled:
                log.garbled += 1
                log.first_garbled += [log.lines] * (log.garbled <= _GARBLED_LISTED)
                if log.garbled == log.lines == _GARBLED_START:
                    break
        if not census.pets and 2 * log.garbled >= log.lines:
            example = "4/14 11:52:30.761  SWING_DAMAGE,..."
            raise ScenarioError(
                "", f"is no combat log, whose lines read {example}; type /combatlog in the game to get one."
            )
    log.pets = sorted(filter(census.is_wanted, census.pets.values()), key=lambda each: -each.damage)
    return log


def _identity(guid: str) -> tuple[str, int]:
    """What stays of a pet's GUID from one summoning to the next, and its creature id. Guardians keep only the id."""
    if guid.startswith("0XF14"):
        return guid[:12], 0
    parts = guid.split("-")
    if len(parts) == 7 and parts[5].isdecimal():
        return parts[6][2:] if parts[0] == "PET" else "", int(parts[5])
    is_hex = len(guid) == 18 and not guid[6:12].strip("0123456789ABCDEF")
    return ("", int(guid[6:12], 16)) if is_hex else (guid, 0)


class _Census:
    def __init__(self, pet: str, target: str) -> None:
        self.pet, self.target, self.totals = pet, target, 0
        self.pets: dict[tuple[str, int, str], Pet] = {}
        # By whole GUID, since two Spirit Wolves are one pet here.
        self.owners: dict[str, str] = {}
        self.last_swing_s: dict[str, float] = {}
        self.last_attack_s: dict[str, float] = {}

    def is_wanted(self, pet: Pet) -> bool:
        return pet.damage > 0 and self.pet in ("", folded(pet.name), folded(pet.guid))

    def add(self, event: Event) -> None:
        if event.kind == "summon":
            _remember(self.owners, event.target.guid, event.source.name)
        elif event.kind in ("gain", "aura"):
            if event.target.is_pet:
                spell = self._spell(self._pet(event.target), event)
                spell.auras += event.kind == "aura"
                spell.gains += event.kind == "gain"
                spell.gained += event.amount
        elif event.source.is_pet and event.kind == "cast":
            self._spell(self._pet(event.source), event).casts += 1
        elif event.source.is_pet and (not self.target or self.target == folded(event.target.name)):
            self._add_attack(self._pet(event.source), event)

    def _add_attack(self, pet: Pet, event: Event) -> None:
        spell = self._spell(pet, event)
        spell.outcomes[event.outcome].add(event)
        if event.kind == "tick":
            return
        self._count(event.target.name not in pet.targets)
        pet.targets[event.target.name] += 1
        if (gap_s := _gap_s(self.last_attack_s, event)) <= LONGEST_PAUSE_S:
            pet.active_gaps, pet.active_s = pet.active_gaps + 1, pet.active_s + gap_s
            spell.active_uses += 1
        if event.spell_id == SWING and (gap_s := _gap_s(self.last_swing_s, event)) <= LONGEST_SWING_S:
            pet.swing_gaps, pet.swing_gaps_s = pet.swing_gaps + 1, pet.swing_gaps_s + gap_s

    def _pet(self, unit: Unit) -> Pet:
        number, entry = _identity(unit.guid.upper())
        owner = self.owners.get(unit.guid, "")
        key = number, entry, "" if number else owner
        if key not in self.pets:
            self._count(True)
            self.pets[key] = Pet(unit.name, unit.guid, entry, owner)
        pet = self.pets[key]
        pet.owner = pet.owner or owner
        if unit.name not in ("", "Unknown"):  # The client logs a unit before it has learnt its name.
            pet.name = unit.name
        return pet

    def _spell(self, pet: Pet, event: Event) -> Spell:
        if event.spell_id not in pet.spells:
            self._count(True)
            pet.spells[event.spell_id] = Spell(event.spell_name)
        return pet.spells[event.spell_id]

    def _count(self, is_new: bool) -> None:
        self.totals += is_new
        if self.totals > MOST_TOTALS:
            raise ScenarioError("", f"holds more than {MOST_TOTALS:,} pets, spells and targets in all; split it.")


def _remember(recent: dict[str, Any], guid: str, value: object) -> None:
    if len(recent) >= _MOST_GUIDS:
        for old in list(recent)[: _MOST_GUIDS // 2]:
            del recent[old]
    recent.pop(guid, None)
    recent[guid] = value


def _gap_s(last_s: dict[str, float], event: Event) -> float:
    before = last_s.get(event.source.guid)
    _remember(last_s, event.source.guid, event.time_s)
    return _DAY_S if before is None else round(event.time_s - before, 4) % _DAY_S
