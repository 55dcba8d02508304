"""Finds the pets in a log and keeps running totals for each, so that memory does not grow with the log."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.names import folded
from .fights import DAY_S, WHOLE_LOG, Choice, Fight, Fights
from .lines import AURA_KINDS, SWING, Event, Garbled, OtherVersion, Unit, lines, other_version, parse
from .totals import Aura, Blow, Pet, Spell

# Longer gaps are spent moving or idle. The first allows for a slowed 2 s swing or a Bloodworm's, and for lag.
LONGEST_SWING_S = 2.9
LONGEST_PAUSE_S = 4.0

MOST_TOTALS = 100_000  # Pets, with each of their spells and targets: hundreds of times a raid night's.
MOST_BLOWS = 5000  # Kept one by one for each pet.
_MOST_BLOWS_IN_ALL = 100_000
_MOST_AURAS = 80  # On one unit.
_MOST_GUIDS = 20_000
_GARBLED_LISTED = 5
_GARBLED_START = 10_000  # So many lines with none readable are no log.

Value = TypeVar("Value")


@dataclass
class Log:
    source: str
    pets: list[Pet] = field(default_factory=list)  # Those that dealt damage, the most first.
    fights: list[Fight] = field(default_factory=list)  # All of them, whatever was chosen.
    lines: int = 0
    garbled: int = 0
    first_garbled: list[int] = field(default_factory=list)  # Line numbers.


def read_log(
    path: Path,
    pet: str = "",
    target: str = "",
    on_progress: Callable[[int], None] | None = None,
    choice: Choice = WHOLE_LOG,
) -> Log:
    """Reads a whole log into totals.

    `pet`, a name or a GUID, keeps only that pet. `target`, a name, keeps only the attacks on such targets.
    `choice` keeps only one fight, or a span of time.
    """
    log = Log(source=str(path))
    totals = _Totals(pet=folded(pet), target=folded(target), fights=Fights(choice))
    has_foreign_lines = False
    with blamed_on(log.source):
        for line in lines(path, on_progress):
            log.lines += 1
            try:
                if event := parse(line):
                    totals.add(event)
            except Garbled as error:
                has_foreign_lines |= isinstance(error, OtherVersion)
                log.garbled += 1
                if log.garbled <= _GARBLED_LISTED:
                    log.first_garbled.append(log.lines)
                if log.garbled == log.lines == _GARBLED_START:
                    break
        if has_foreign_lines and not totals.fights.all:
            raise other_version()
        if not (totals.pets or totals.fights.all) and 2 * log.garbled >= log.lines:
            problem = "is not a combat log, whose lines read 4/14 11:52:30.761  SWING_DAMAGE,..."
            raise ScenarioError("", f"{problem}; type /combatlog in the game to get one.")
    log.pets = sorted(
        filter(totals.is_wanted, _with_strays_merged(totals.pets.values())), key=lambda each: -each.damage
    )
    log.fights = totals.fights.all
    return log


def _with_strays_merged(pets: Collection[Pet]) -> list[Pet]:
    """The pets, with each guardian whose summoning was not logged given to its owner, if only one can be that."""
    owned = defaultdict(list)
    for pet in pets:
        if pet.is_guardian and pet.owner:
            owned[pet.entry, pet.is_mine].append(pet)
    kept = []
    for pet in pets:
        alike = owned[pet.entry, pet.is_mine]
        if pet.is_guardian and pet.entry and not pet.owner and len(alike) == 1:
            alike[0].merge(pet)
        else:
            kept.append(pet)
    return kept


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

    def __init__(self, pet: str, target: str, fights: Fights) -> None:
        self.fights = fights
        self.blows = 0
        self.pet = pet
        self.target = target
        self.entries = 0  # Pets, spells and targets that have a total.
        self.pets: dict[tuple[str, int, str, bool], Pet] = {}
        # By whole GUID, since two Spirit Wolves are one pet here.
        self.owners: dict[str, str] = {}
        self.auras: dict[str, tuple[Aura, ...]] = {}
        self.auras_at_cast: dict[str, tuple[Aura, ...]] = {}  # By `_cast_key`.
        self.last_swing_s: dict[str, float] = {}
        self.last_attack_s: dict[str, float] = {}

    def is_wanted(self, pet: Pet) -> bool:
        return pet.damage > 0 and self._is_asked_for(pet)

    def _is_asked_for(self, pet: Pet) -> bool:
        return self.pet in ("", folded(pet.name), folded(pet.guid))

    def add(self, event: Event) -> None:
        if event.kind == "summon":
            owner = self.owners.get(event.source.guid, event.source.name)  # A totem summons for its shaman.
            _remember(self.owners, event.target.guid, owner)
            return
        if event.kind in AURA_KINDS:
            self._follow_aura(event)
        elif event.kind == "attack" and event.source.is_pet:
            self.fights.add(event)
        if event.kind in ("attack", "cast") and event.spell_id != SWING and event.source.is_pet:
            _remember(self.auras_at_cast, _cast_key(event), self.auras.get(event.source.guid, ()))
        if self.fights.is_chosen(event):
            self._add_chosen(event)

    def _follow_aura(self, event: Event) -> None:
        worn = self.auras.get(event.target.guid, ())
        others = tuple(aura for aura in worn if aura.spell_id != event.spell_id)
        is_refresh = event.kind == "aura" and len(others) < len(worn)
        if event.kind == "fade":
            _remember(self.auras, event.target.guid, others)
        elif not is_refresh:
            aura = Aura(spell_id=event.spell_id, name=event.spell_name, stacks=event.amount)
            _remember(self.auras, event.target.guid, (*others[-_MOST_AURAS:], aura))

    def _add_chosen(self, event: Event) -> None:
        if event.kind == "gain" or event.kind in AURA_KINDS:
            if event.target.is_pet and event.kind in ("gain", "aura"):
                spell = self._spell(self._pet(event.target), event)
                if event.kind == "aura":
                    spell.auras += 1
                else:
                    spell.gains += 1
                    spell.gained += event.amount
                    spell.active_gains += self._is_attacking(event.target, event.time_s)
        elif event.source.is_pet and event.kind == "cast":
            self._spell(self._pet(event.source), event).casts += 1
        elif event.source.is_pet and (not self.target or self.target == folded(event.target.name)):
            self._add_attack(self._pet(event.source), event)

    def _is_attacking(self, unit: Unit, time_s: float) -> bool:
        last_s = self.last_attack_s.get(unit.guid)
        return last_s is not None and (time_s - last_s) % DAY_S <= LONGEST_PAUSE_S

    def _add_attack(self, pet: Pet, event: Event) -> None:
        spell = self._spell(pet, event)
        spell.outcomes[event.outcome].add(event)
        if event.kind == "tick":
            if len(pet.ticks) < MOST_BLOWS and self._has_room(pet) and self.fights.all:
                pet.ticks.append(self._kept(event))
            return
        if event.target.name not in pet.targets:
            self._count_entry()
        pet.targets[event.target.name] += 1
        if (gap_s := _gap_s(self.last_attack_s, event)) <= LONGEST_PAUSE_S:
            pet.active_gaps += 1
            pet.active_s += gap_s
            spell.active_uses += 1
        swing_gap_s = None
        if event.spell_id == SWING and (gap_s := _gap_s(self.last_swing_s, event)) <= LONGEST_SWING_S:
            pet.swing_gaps += 1
            pet.swing_gaps_s += gap_s
            swing_gap_s = gap_s
        if self._has_room(pet):
            pet.blows.append(self._kept(event, swing_gap_s))

    def _has_room(self, pet: Pet) -> bool:
        return len(pet.blows) < MOST_BLOWS and self.blows < _MOST_BLOWS_IN_ALL and self._is_asked_for(pet)

    def _kept(self, event: Event, swing_gap_s: float | None = None) -> Blow:
        """The record of an attack or a tick, which counts towards the limit for all pets."""
        self.blows += 1
        fight = self.fights.all[-1]
        on_pet = self.auras.get(event.source.guid, ())
        if event.kind == "tick":
            on_pet = self.auras_at_cast.get(_cast_key(event), on_pet)
        return Blow(
            fight=fight.number,
            time_s=fight.length_s,
            spell_id=event.spell_id,
            outcome=event.outcome,
            damage=event.amount + event.resisted + event.blocked + event.absorbed,
            on_pet=on_pet,
            on_target=self.auras.get(event.target.guid, ()),
            swing_gap_s=swing_gap_s,
        )

    def _pet(self, unit: Unit) -> Pet:
        number, entry = _identity(unit.guid.upper())
        owner = self.owners.get(unit.guid, "")
        # A guardian has no number, so its owner tells it apart.
        key = (number, entry, "", False) if number else ("", entry, owner, unit.is_mine)
        if key not in self.pets:
            self._count_entry()
            self.pets[key] = Pet(name=unit.name, guid=unit.guid, entry=entry, owner=owner, is_mine=unit.is_mine)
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


def _cast_key(event: Event) -> str:
    return f"{event.source.guid} {event.spell_id}"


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
    return DAY_S if before is None else round(event.time_s - before, 4) % DAY_S
