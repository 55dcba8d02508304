"""Everyone in an encounter, and what they share while they are being described."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.enemies import Group
from ...game.rules import Rules
from ...inputs.notes import Notes
from ...skirmish import specs
from ...skirmish.names import PROC, AbilityName, hidden_ability, unit_aura
from ..character import Character, SourcedEffect

PARTY, ENEMIES = range(2)
GATES_S = 30  # Before the pull, for stances, buffs and pets.
ARRIVE = hidden_ability("arrive")  # Brings a summon or an enemy into the fight.


@dataclass
class Member:
    """A character's place in an encounter, and the stats, pools and abilities compiled for it so far."""

    character: Character
    index: int
    team: int
    name: str  # Its rolls follow from this, so it does not depend on who else is there.
    x: float = 0
    z: float = 0
    owner: int | None = None
    summoned_as: str = ""  # The `spell` of the effect that brings it.
    stays_s: float = 0  # Of a summon that does not last.
    late_s: float = 0  # From its summoning to its arrival.
    idle_s: float = 0  # From its arrival to its first action.
    arrival_chance: float = 1
    group: Group | None = None  # Of an enemy.
    flags: list[str] = field(default_factory=list)
    stats: dict[str, float] = field(default_factory=dict)
    pools: dict[str, specs.Pool] = field(default_factory=dict)
    abilities: dict[str, specs.Ability] = field(default_factory=dict)
    watches: list[specs.Effect] = field(default_factory=list)  # Looked at once a second.

    @property
    def unit_ref(self) -> int:
        """The number by which any unit's effects and conditions refer to this member."""
        return s.UNIT + self.index

    @property
    def is_player(self) -> bool:
        return self.team == PARTY and self.owner is None

    def takes(self, provider: Self, sourced: SourcedEffect) -> bool:
        """False for a buff that this member refuses. Its own effects always act."""
        is_own = provider is self and not sourced.personal
        return is_own or not self.character.refuses(sourced)

    def aura(self, name: str) -> str:
        """The name of one of this member's auras in the whole skirmish."""
        return unit_aura(self.index, name)

    def waiting_aura(self, ability: str) -> str:
        """The name of the aura by which a guardian's script holds one of its spells back."""
        return self.aura(hidden_ability(f"{ability} waits"))

    def ability(self, name: str) -> str:
        """The name by which any unit may refer to one of this member's abilities."""
        return str(AbilityName(name, unit=self.index))

    def bearer(self, aura: str) -> str:
        """Who has one of its auras, seen from the ability that it uses: self, target, pet, owner or party."""
        if not aura.endswith(PROC):
            return self.character.abilities[aura].bearer
        scope = next(sourced.effect.scope for sourced in self.character.effects if sourced.aura == aura) or "self"
        return "target" if scope in ("ally", "enemy") else scope


@dataclass
class Roster:
    """The members of an encounter, with the rules, auras and notes that they share."""

    rules: Rules
    parameters: Mapping[str, float]
    covered: frozenset[str]  # Groups of effects that the raid stands in for.
    glance_factor: float = 1
    members: list[Member] = field(default_factory=list)
    auras: dict[str, specs.Aura] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    _first_in_group: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add(self, character: Character, team: int, name: str, **fields: Any) -> Member:
        self.members.append(Member(character, len(self.members), team, name, **fields))
        return self.members[-1]

    def team(self, team: int) -> list[Member]:
        return [member for member in self.members if member.team == team]

    def pets_of(self, owner: Member) -> list[Member]:
        return [member for member in self.members if member.owner == owner.index]

    def true_pets_of(self, owner: Member) -> list[Member]:
        """The summons that effects on "the pet" reach."""
        return [member for member in self.pets_of(owner) if not member.character.is_guardian]

    @property
    def tank(self) -> Member | None:
        return next((member for member in self.members if member.character.role == "tank"), None)

    def declare(self, aura: str, **fields: Any) -> str:
        """Registers an aura, sets the given fields, adds to its flags, and returns its name."""
        old = self.auras.get(aura) or specs.Aura()
        flags = tuple(dict.fromkeys((*old.flags, *fields.pop("flags", ()))))
        self.auras[aura] = replace(old, flags=flags, **fields)
        return aura

    def modify(self, aura: str, stat: str, scales: bool, amount: float) -> None:
        """Makes an aura scale a stat by a share, or add an amount to it, on top of what it already does."""
        row = self.auras[self.declare(aura)]
        adds = dict(row.adds)
        factors = dict(row.scales)
        if scales:
            factors[stat] = (1 + factors.get(stat, 0)) * (1 + amount) - 1
        else:
            adds[stat] = adds.get(stat, 0) + amount
        self.auras[aura] = replace(row, adds=adds, scales=factors)

    def can_change(self, stat: str) -> bool:
        """Whether any aura that is declared so far changes a stat."""
        return any(stat in aura.adds or stat in aura.scales for aura in self.auras.values())

    def counts(self, provider: Member, sourced: SourcedEffect) -> bool:
        """Whether an effect acts. In a group that does not stack, only the raid's does, or the first to ask."""
        group = sourced.effect.group
        if group is None:
            return True
        asker = provider.index, sourced.source
        return group not in self.covered and self._first_in_group.setdefault(group, asker) == asker

    def reaching(self, member: Member) -> Iterator[tuple[Member, SourcedEffect]]:
        """Lasting effects that may change this member's abilities, and whose they are."""
        for provider in self.team(member.team):
            scopes = {"party", "enemy", "ally"}
            if member.owner == provider.index and not member.character.is_guardian:
                scopes.add("pet")
            if provider.owner == member.index:
                scopes.add("owner")
            for sourced in provider.character.effects:
                own = provider is member and sourced.effect.scope not in ("pet", "owner")
                shared = sourced.effect.scope in scopes and not sourced.personal
                reaches = (own or shared) and member.takes(provider, sourced)
                if reaches and not sourced.is_action and self.counts(provider, sourced):
                    yield provider, sourced
