"""Finds the pets in a log and keeps running totals for each, so that memory does not grow with the log."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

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

Value = TypeVar("Value")


@dataclass(slots=True)
class Outcome:
    """The totals of one spell's attacks that ended alike, such as its crits."""

    count: int = 0
    total: int = 0
    low: int = 0
    high: int = 0
    blocks: int = 0
    prevented: int = 0  # Blocked and absorbed damage, which `total` leaves out.

    def add(self, event: Event) -> None:
        self.low = min(self.low, event.amount) if self.count else event.amount
        self.high = max(self.high, event.amount)
        self.count += 1
        self.total += event.amount
        if event.blocked or event.outcome == "block":
            self.blocks += 1
        self.prevented += event.blocked + event.absorbed


@dataclass(slots=True)
class Spell:
    """The totals of one spell id, for one pet."""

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
    """The totals of one pet, over all its summonings."""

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


def read_log(path: Path, pet: str = "", target: str = "", on_progress: Callable[[int], None] | None = None) -> Log:
    """Reads a whole log into totals.

    `pet`, a name or a GUID, keeps only that pet. `target`, a name, keeps only the attacks on such targets.
    """
    log = Log(source=str(path))
    totals = _Totals(pet=folded(pet), target=folded(target))
    with blamed_on(log.source):
        for line in lines(path, on_progress):
            log.lines += 1
            try:
                if event := parse(line):
                    totals.add(event)
            except Garbled:
                log.garbled += 1
                if log.garbled <= _GARBLED_LISTED:
                    log.first_garbled.append(log.lines)
                if log.garbled == log.lines == _GARBLED_START:
                    break
        if not totals.pets and 2 * log.garbled >= log.lines:
            problem = "is no combat log, whose lines read 4/14 11:52:30.761  SWING_DAMAGE,..."
            raise ScenarioError("", f"{problem}; type /combatlog in the game to get one.")
    log.pets = sorted(filter(totals.is_wanted, totals.pets.values()), key=lambda each: -each.damage)
    return log


def _identity(guid: str) -> tuple[str, int]:
    """What stays of a pet's GUID from one summoning to the next, and its creature id. Guardians keep only the id."""
    if guid.startswith("0XF14"):
        return guid[:12], 0
    parts = guid.split("-")
    if len(parts) == 7 and parts[5].isdecimal():
        pet_number = parts[6][2:] if parts[0] == "PET" else ""
        return pet_number, int(parts[5])
    is_hex = len(guid) == 18 and not guid[6:12].strip("0123456789ABCDEF")
    return ("", int(guid[6:12], 16)) if is_hex else (guid, 0)


class _Totals:
    """Adds each event to the totals of the pet that it concerns."""

    def __init__(self, pet: str, target: str) -> None:
        self.pet = pet
        self.target = target
        self.entries = 0  # Pets, spells and targets that have a total.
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
                if event.kind == "aura":
                    spell.auras += 1
                else:
                    spell.gains += 1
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
        if event.target.name not in pet.targets:
            self._count_entry()
        pet.targets[event.target.name] += 1
        if (gap_s := _gap_s(self.last_attack_s, event)) <= LONGEST_PAUSE_S:
            pet.active_gaps += 1
            pet.active_s += gap_s
            spell.active_uses += 1
        if event.spell_id == SWING and (gap_s := _gap_s(self.last_swing_s, event)) <= LONGEST_SWING_S:
            pet.swing_gaps += 1
            pet.swing_gaps_s += gap_s

    def _pet(self, unit: Unit) -> Pet:
        number, entry = _identity(unit.guid.upper())
        owner = self.owners.get(unit.guid, "")
        key = (number, entry, "" if number else owner)  # A guardian has no number, so its owner tells it apart.
        if key not in self.pets:
            self._count_entry()
            self.pets[key] = Pet(name=unit.name, guid=unit.guid, entry=entry, owner=owner)
        pet = self.pets[key]
        pet.owner = pet.owner or owner
        if unit.name not in ("", "Unknown"):  # The client logs a unit before it has learnt its name.
            pet.name = unit.name
        return pet

    def _spell(self, pet: Pet, event: Event) -> Spell:
        if event.spell_id not in pet.spells:
            self._count_entry()
            pet.spells[event.spell_id] = Spell(event.spell_name)
        return pet.spells[event.spell_id]

    def _count_entry(self) -> None:
        self.entries += 1
        if self.entries > MOST_TOTALS:
            raise ScenarioError("", f"holds more than {MOST_TOTALS:,} pets, spells and targets in all; split it.")


def _remember(recent: dict[str, Value], guid: str, value: Value) -> None:
    """Stores a value by GUID, and forgets the older half of the GUIDs when they become too many."""
    if len(recent) >= _MOST_GUIDS:
        for old in list(recent)[: _MOST_GUIDS // 2]:
            del recent[old]
    recent.pop(guid, None)
    recent[guid] = value


def _gap_s(last_s: dict[str, float], event: Event) -> float:
    """The time since this unit's last event in `last_s`, which it then replaces. A whole day for its first."""
    before = last_s.get(event.source.guid)
    _remember(last_s, event.source.guid, event.time_s)
    return _DAY_S if before is None else round(event.time_s - before, 4) % _DAY_S
