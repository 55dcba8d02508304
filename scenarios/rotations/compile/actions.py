"""What an effect does at the moment that it is set off."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ....kernels import vocabulary as v
from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.abilities import Ability
from ...inputs.errors import ScenarioError, suggestion
from ...skirmish.names import PROC, AbilityName, charge_counter
from ...skirmish.specs import FOREVER_S, Boost, Effect
from ..character import SPEND, SourcedEffect
from ..selectors import words_for
from .measures import ConditionWriter, holds, stacks
from .modifiers import party_aura
from .roster import ARRIVE, Member, Roster
from .traits import base_mana

RENEWAL = "renewal"  # The part of an ability that applies its aura and does nothing else.

_POOLS = ("mana", "rage", "energy", "runic_power", "focus", "combo_points", "health")
_SHARES = ("", "max", "base", "cost", "amount")
_SCATTER_PACE = 0.6
_SCATTER_TURN_S = (5, 5)
_MOST_DISPELS = 4  # Of one effect.


class Cause(NamedTuple):
    """The use of an ability that sets an action off."""

    row: Ability
    cost: float
    other: int  # The other party: its subject or, for one who is struck, its user.


def with_charges(roster: Roster, effect: Effect, charges: int) -> list[Effect]:
    """An effect that applies an aura and, if the aura has several charges, one that sets their counter."""
    if charges <= 1:
        return [effect]
    aura = roster.declare(charge_counter(effect.subject), max_stacks=charges)
    return [effect, Effect(s.APPLY_AURA, aura, effect.to, effect.on, duration_s=effect.duration_s, stacks=charges)]


class Actions:
    """Compiles the triggered effects of one member. Each kind of action has the method of its name."""

    def __init__(self, roster: Roster, owner: Member) -> None:
        self.roster = roster
        self.owner = owner
        self.character = owner.character

    def effects(self, sourced: SourcedEffect, cause: Cause) -> list[Effect]:
        """The kernel's effects for one action or proc. An amount that follows its cause's is `of_dealt`."""
        if not sourced.is_action:
            return list(self._proc_aura(sourced, cause))
        effects = list(getattr(self, f"_{sourced.effect.effect}")(sourced, cause))
        if sourced.effect.times:
            times = ConditionWriter(self.roster, self.owner, s.SUBJECT).times(
                self.character.quantity(sourced.effect.times, sourced.source)
            )
            effects = [replace(each, boosts=[Boost(v.MULTIPLY, 1, times)]) for each in effects]
        return effects

    def bearers(self, aura: str, other: int = s.SUBJECT) -> list[tuple[str, int]]:
        """Each copy of one of the member's auras, and the unit that has it."""
        roster = self.roster
        owner = self.owner
        kind = self.owner.bearer(aura)
        if kind == "party":
            return [(party_aura(owner, aura, member), member.unit_ref) for member in roster.team(owner.team)]
        pets = roster.true_pets_of(owner)
        whom = {"target": [other], "self": [owner.unit_ref], "pet": [pet.unit_ref for pet in pets]}
        return [(roster.declare(owner.aura(aura)), unit) for unit in whom.get(kind, [s.OWNER])]

    def _proc_aura(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        """Applies the aura under which a triggered, lasting effect holds."""
        effect = sourced.effect
        for aura, unit in self.bearers(sourced.aura, cause.other):
            harmful = cause.row.hostile and effect.scope in ("target", "enemy")
            self.roster.declare(aura, max_stacks=effect.max_stacks, flags=["harmful"] if harmful else [])
            applying = Effect(s.APPLY_AURA, aura, unit, duration_s=effect.duration_s or FOREVER_S)
            yield from with_charges(self.roster, applying, effect.charges)

    def _named(self, sourced: SourcedEffect) -> list[str]:
        """The member's abilities that an action is done to."""
        words = sourced.subjects
        but = sourced.effect.but
        named = {name: words_for(name, row) for name, row in self.character.abilities.items()}
        return [name for name, each in named.items() if each.intersection(words) and each.isdisjoint(but)]

    def _gain(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        effect = sourced.effect
        stats = self.owner.stats
        pool, _, of = (effect.stat or "").partition("_pct_")
        pool = "combo_points" if pool == "combo_point" else pool
        if pool not in _POOLS or of not in _SHARES:
            raise ScenarioError(f"{sourced.source}.gain.stat", f"is not a resource; {suggestion(pool, _POOLS)}")
        whole = {"": 100, "max": stats.get(f"max_{pool}", 0), "base": base_mana(self.owner), "cost": cause.cost}
        low = effect.value * whole.get(of, 0) / 100
        of_dealt = effect.value / 100 if of == "amount" else 0.0
        for member in self.roster.true_pets_of(self.owner) if effect.scope == "pet" else [self.owner]:
            if pool == "health":
                yield Effect(s.HEAL, to=member.unit_ref, low=low, of_dealt=of_dealt, taken="healing_taken")
            elif pool in member.pools:
                yield Effect(s.GAIN, pool, member.unit_ref, low=low, of_dealt=of_dealt)

    def _cast(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        name = sourced.effect.spell or ""
        if row := self.character.abilities.get(name):
            to = cause.other if row.hostile else s.SUBJECT
            yield Effect(s.TRIGGER, to=to, ability=self.owner.ability(name), of_dealt=1)

    def _apply(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        if sourced.effect.spell in self.character.abilities:
            yield Effect(s.TRIGGER, ability=self._renewal(sourced, sourced.effect.spell))

    def _refresh(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        for name in self._named(sourced):
            for aura, unit in self.bearers(name):
                yield Effect(s.TRIGGER, when=[holds(stacks(unit, aura))], ability=self._renewal(sourced, name))

    def _renewal(self, sourced: SourcedEffect, name: str) -> str:
        """The name of the part that renews an ability's aura."""
        if not self.character.abilities[name].has_aura:
            raise ScenarioError(
                f"{sourced.source}.{sourced.effect.effect}", f"{name} has no aura; give it a duration_s."
            )
        return self.owner.ability(str(AbilityName(name, RENEWAL)))

    def _add_stack(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        for name in self._named(sourced):
            yield from (Effect(s.REMOVE_AURA, aura, unit, stacks=-1) for aura, unit in self.bearers(name))

    def _remove(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        applied = {each.aura for each in self.character.effects}
        procs = [word + PROC for word in sourced.effect.to if word + PROC in applied]
        for name in (*self._named(sourced), *procs):
            yield from (Effect(s.REMOVE_AURA, aura, unit) for aura, unit in self.bearers(name))

    def _spend(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        """Takes one charge or stack from an aura, and removes the aura with its last charge."""
        assert sourced.effect.effect == SPEND
        name = sourced.source
        lasting = (each.effect for each in self.character.effects if each.aura == name)
        row = next(lasting) if name.endswith(PROC) else self.character.abilities[name]
        for aura, unit in self.bearers(name):
            count = charge_counter(aura) if row.charges > 1 else aura
            left = stacks(unit, self.roster.declare(count))
            yield Effect(s.REMOVE_AURA, count, unit, when=[holds(left)], stacks=int(row.charges != 1))
            if row.charges > 1:
                yield Effect(s.REMOVE_AURA, aura, unit, when=[holds(left, "==", 1)])

    def _reset_cooldown(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        """Resets the named cooldowns. An ability never resets its own."""
        rows = self.character.abilities
        for name in self._named(sourced):
            if name != sourced.about and rows[name].cooldown_s:
                yield Effect(s.RESET_COOLDOWN, self.owner.ability(cooldown_of(name, rows)), self.owner.unit_ref)

    def _summon(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        effect = sourced.effect
        for pet in self.roster.pets_of(self.owner):
            if pet.summoned_as == effect.spell:
                yield Effect(s.TRIGGER, to=pet.unit_ref, ability=pet.ability(ARRIVE))

    def _interrupt(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        yield Effect(s.INTERRUPT, duration_s=sourced.effect.duration_s)

    def _taunt(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        yield Effect(s.FIXATE if sourced.effect.scope == "self" else s.TAUNT)

    def _drop_threat(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        yield Effect(s.SCALE_THREAT, to=self.owner.unit_ref, low=max(1 - sourced.effect.value / 100, 0))

    def _leap(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        yield Effect(s.LEAP, to=self.owner.unit_ref, low=sourced.effect.value)

    def _scatter(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        aura = self.roster.declare("scattered", flags=["wandering"], pace=_SCATTER_PACE, turn_s=_SCATTER_TURN_S)
        yield Effect(s.APPLY_AURA, aura, duration_s=sourced.effect.duration_s)

    def _dispel(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        to = self.owner.unit_ref if sourced.effect.scope == "self" else s.SUBJECT
        kinds = "|".join(sourced.effect.kinds) or "magic"
        for _ in range(min(max(round(sourced.effect.value), 1), _MOST_DISPELS)):
            yield Effect(s.DISPEL_MOST_URGENT, kinds, to)

    def _resurrect(self, sourced: SourcedEffect, cause: Cause) -> Iterator[Effect]:
        yield Effect(s.REVIVE, to=self.owner.unit_ref, low=max(sourced.effect.value * self.character.scale, 1))


def cooldown_of(name: str, rows: dict[str, Ability]) -> str:
    """The ability that holds this one's cooldown: the first of its cooldown group, or else itself."""
    group = rows[name].cooldown_group if name in rows else None
    return next(each for each, row in rows.items() if row.cooldown_group == group) if group else name
