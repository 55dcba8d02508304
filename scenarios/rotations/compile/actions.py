"""What an effect does at the moment that it is set off."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ....kernels import vocabulary as v
from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.abilities import Ability
from ...inputs.errors import ScenarioError, suggestion
from ...skirmish.names import PROC, AbilityName
from ...skirmish.specs import FOREVER_S, Boost, Effect
from ..character import SPEND, SourcedEffect
from ..selectors import words_for
from .measures import ConditionWriter, holds, stacks
from .modifiers import party_aura
from .roster import Member, Roster
from .traits import base_mana

RENEWAL = "renewal"  # The part of an ability that applies its aura and does nothing else.

_POOLS = ("mana", "rage", "energy", "runic_power", "focus", "combo_points", "health")
_SHARES = ("", "max", "base", "cost", "amount")
_SCATTER_PACE = 0.6


class Cause(NamedTuple):
    """The use of an ability that sets an action off."""

    row: Ability
    cost: float
    other: int  # The other party: its subject or, for one who is struck, its user.


def counter(aura: str) -> str:
    """The aura whose stacks are another's charges."""
    return f"{aura}~charges"


def with_charges(roster: Roster, effect: Effect, charges: int) -> list[Effect]:
    if charges <= 1:
        return [effect]
    aura = roster.declare(counter(effect.subject), max_stacks=charges)
    return [effect, Effect(s.APPLY_AURA, aura, effect.to, effect.on, duration_s=effect.duration_s, stacks=charges)]


class Actions:
    def __init__(self, roster: Roster, owner: Member) -> None:
        self.roster, self.owner, self.character = roster, owner, owner.character

    def effects(self, held: SourcedEffect, cause: Cause) -> list[Effect]:
        """Amounts that depend on the cause's are `of_dealt`."""
        if not held.is_action:
            return list(self._proc_aura(held, cause))
        effects = list(getattr(self, f"_{held.effect.effect}")(held, cause))
        if held.effect.times:
            times = ConditionWriter(self.roster, self.owner, s.SUBJECT).times(
                self.character.quantity(held.effect.times, held.source)
            )
            effects = [replace(each, boosts=[Boost(v.MULTIPLY, 1, times)]) for each in effects]
        return effects

    def bearers(self, aura: str, other: int = s.SUBJECT) -> list[tuple[str, int]]:
        """Each copy of one of its auras, and who has it."""
        roster, owner, kind = self.roster, self.owner, self.owner.bearer(aura)
        if kind == "party":
            return [(party_aura(owner, aura, member), member.who) for member in roster.team(owner.team)]
        whom = {"target": [other], "self": [owner.who], "pet": [pet.who for pet in roster.pets_of(owner)]}
        return [(roster.declare(owner.aura(aura)), who) for who in whom.get(kind, [s.OWNER])]

    def _proc_aura(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        effect = held.effect
        for aura, who in self.bearers(held.aura, cause.other):
            harmful = cause.row.hostile and effect.scope in ("target", "enemy")
            self.roster.declare(aura, max_stacks=effect.max_stacks, flags=["harmful"] * harmful)
            applying = Effect(s.APPLY_AURA, aura, who, duration_s=effect.duration_s or FOREVER_S)
            yield from with_charges(self.roster, applying, effect.charges)

    def _named(self, held: SourcedEffect) -> list[str]:
        words, but = held.subjects, held.effect.but
        named = {name: words_for(name, row) for name, row in self.character.abilities.items()}
        return [name for name, each in named.items() if each.intersection(words) and each.isdisjoint(but)]

    def _gain(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        effect, stats = held.effect, self.owner.stats
        pool, _, of = (effect.stat or "").partition("_pct_")
        pool = "combo_points" if pool == "combo_point" else pool
        if pool not in _POOLS or of not in _SHARES:
            raise ScenarioError(f"{held.source}.gain.stat", f"is not a resource; {suggestion(pool, _POOLS)}")
        whole = {"": 100, "max": stats.get(f"max_{pool}", 0), "base": base_mana(self.owner), "cost": cause.cost}
        low, of_dealt = effect.value * whole.get(of, 0) / 100, effect.value / 100 * (of == "amount")
        for member in self.roster.pets_of(self.owner) if effect.scope == "pet" else [self.owner]:
            if pool == "health":
                yield Effect(s.HEAL, to=member.who, low=low, of_dealt=of_dealt, taken="healing_taken")
            elif pool in member.pools:
                yield Effect(s.GAIN, pool, member.who, low=low, of_dealt=of_dealt)

    def _cast(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        name = held.effect.spell or ""
        if row := self.character.abilities.get(name):
            to = cause.other if row.hostile else s.SUBJECT
            yield Effect(s.TRIGGER, to=to, ability=self.owner.ability(name), of_dealt=1)

    def _apply(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        if held.effect.spell in self.character.abilities:
            yield Effect(s.TRIGGER, ability=self._renewal(held, held.effect.spell))

    def _refresh(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        for name in self._named(held):
            for aura, who in self.bearers(name):
                yield Effect(s.TRIGGER, when=[holds(stacks(who, aura))], ability=self._renewal(held, name))

    def _renewal(self, held: SourcedEffect, name: str) -> str:
        if not self.character.abilities[name].has_aura:
            raise ScenarioError(f"{held.source}.{held.effect.effect}", f"{name} has no aura; give it a duration_s.")
        return self.owner.ability(str(AbilityName(name, RENEWAL)))

    def _add_stack(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        for name in self._named(held):
            yield from (Effect(s.REMOVE_AURA, aura, who, stacks=-1) for aura, who in self.bearers(name))

    def _remove(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        applied = {each.aura for each in self.character.effects}
        procs = [word + PROC for word in held.effect.to if word + PROC in applied]
        for name in (*self._named(held), *procs):
            yield from (Effect(s.REMOVE_AURA, aura, who) for aura, who in self.bearers(name))

    def _spend(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        assert held.effect.effect == SPEND
        name = held.source
        lasting = (each.effect for each in self.character.effects if each.aura == name)
        row = next(lasting) if name.endswith(PROC) else self.character.abilities[name]
        for aura, who in self.bearers(name):
            count = counter(aura) if row.charges > 1 else aura
            left = stacks(who, self.roster.declare(count))
            yield Effect(s.REMOVE_AURA, count, who, when=[holds(left)], stacks=int(row.charges != 1))
            if row.charges > 1:
                yield Effect(s.REMOVE_AURA, aura, who, when=[holds(left, "==", 1)])

    def _reset_cooldown(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        """An ability never resets itself."""
        rows = self.character.abilities
        for name in self._named(held):
            if name != held.about and rows[name].cooldown_s:
                yield Effect(s.RESET_COOLDOWN, self.owner.ability(cooldown_of(name, rows)), self.owner.who)

    def _summon(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        effect = held.effect
        for pet in self.roster.pets_of(self.owner):
            if pet.summoned_as == effect.spell:
                yield Effect(s.TRIGGER, to=pet.who, ability=pet.ability("~arrive"))

    def _interrupt(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        yield Effect(s.INTERRUPT, duration_s=held.effect.duration_s)

    def _taunt(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        yield Effect(s.FIXATE if held.effect.scope == "self" else s.TAUNT)

    def _drop_threat(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        yield Effect(s.SCALE_THREAT, to=self.owner.who, low=max(1 - held.effect.value / 100, 0))

    def _leap(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        yield Effect(s.LEAP, to=self.owner.who, low=held.effect.value)

    def _scatter(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        aura = self.roster.declare("scattered", flags=["wandering"], pace=_SCATTER_PACE, turn_s=(5, 5))
        yield Effect(s.APPLY_AURA, aura, duration_s=held.effect.duration_s)

    def _dispel(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        to = self.owner.who if held.effect.scope == "self" else s.SUBJECT
        kinds = "|".join(held.effect.kinds) or "magic"
        yield from [Effect(s.DISPEL_MOST_URGENT, kinds, to)] * min(max(round(held.effect.value), 1), 4)

    def _resurrect(self, held: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        yield Effect(s.REVIVE, to=self.owner.who, low=max(held.effect.value * self.character.scale, 1))


def cooldown_of(name: str, rows: dict[str, Ability]) -> str:
    """The first ability of its group, which holds the cooldown for all."""
    group = rows[name].cooldown_group if name in rows else None
    return next(each for each, row in rows.items() if row.cooldown_group == group) if group else name
