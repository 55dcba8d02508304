"""What is kept of each pet in a log."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from .lines import Event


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

    def merge(self, other: Outcome) -> None:
        self.low = min(self.low, other.low) if self.count else other.low
        self.high = max(self.high, other.high)
        _add_up(self, other, "count", "total", "blocks", "prevented")


@dataclass(slots=True)
class Spell:
    """The totals of one spell id, for one pet."""

    name: str
    outcomes: defaultdict[str, Outcome] = field(default_factory=lambda: defaultdict(Outcome))
    casts: int = 0
    active_uses: int = 0  # Attacks that followed another of the pet's without a pause.
    gains: int = 0
    gained: int = 0
    active_gains: int = 0  # Those that came while the pet was attacking.
    auras: int = 0  # Times that it was put on the pet.

    @property
    def damage(self) -> int:
        return sum(outcome.total for outcome in self.outcomes.values())

    @property
    def attacks(self) -> int:
        return sum(outcome.count for name, outcome in self.outcomes.items() if name != "tick")

    def merge(self, other: Spell) -> None:
        for name, outcome in other.outcomes.items():
            self.outcomes[name].merge(outcome)
        _add_up(self, other, "casts", "active_uses", "gains", "gained", "active_gains", "auras")


class Aura(NamedTuple):
    """An aura that was up when an attack was made."""

    spell_id: int
    name: str
    stacks: int  # 0 if the log gave no number, as for a fresh application.


class Blow(NamedTuple):
    """One swing, direct attack or tick."""

    fight: int
    time_s: float  # Since that fight began.
    spell_id: int
    outcome: str
    damage: int  # Before resists, blocks and absorbs.
    on_pet: tuple[Aura, ...]  # For a tick, those at the cast.
    on_target: tuple[Aura, ...]
    swing_gap_s: float | None = None  # Since the same creature's last swing, unless it paused.


@dataclass(slots=True)
class Pet:
    """The totals of one pet, over all its summonings."""

    name: str
    guid: str  # The first seen; it changes with each summoning.
    entry: int  # Its creature id, or 0 where the GUID does not hold it.
    owner: str
    is_mine: bool
    blows: list[Blow] = field(default_factory=list)  # Its first swings and direct attacks, up to a limit.
    ticks: list[Blow] = field(default_factory=list)  # Those that came among them.
    spells: dict[int, Spell] = field(default_factory=dict)
    targets: Counter[str] = field(default_factory=Counter)
    swing_gaps: int = 0
    swing_gaps_s: float = 0
    active_gaps: int = 0
    active_s: float = 0

    @property
    def damage(self) -> int:
        return sum(spell.damage for spell in self.spells.values())

    @property
    def is_guardian(self) -> bool:
        """Whether it is a creature that is known only by its entry, and has no pet number."""
        return not self.guid.upper().startswith(("0XF14", "PET"))

    def merge(self, other: Pet) -> None:
        for spell_id, spell in other.spells.items():
            self.spells.setdefault(spell_id, Spell(spell.name)).merge(spell)
        self.targets += other.targets
        self.blows = sorted(self.blows + other.blows, key=lambda blow: (blow.fight, blow.time_s))
        self.ticks += other.ticks
        _add_up(self, other, "swing_gaps", "swing_gaps_s", "active_gaps", "active_s")


def _add_up(totals: object, other: object, *names: str) -> None:
    for name in names:
        setattr(totals, name, getattr(totals, name) + getattr(other, name))
