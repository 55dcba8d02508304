"""Triggers: each becomes an effect of every ability that can set it off."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ....kernels import vocabulary as v
from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.abilities import Ability
from ...game.class_rows.profiles import Weapon
from ...game.conditions import NEVER
from ...skirmish import specs
from ...skirmish.names import AbilityName
from ...skirmish.specs import ONCE, Boost, Effect
from ..character import SPEND, SourcedEffect
from ..selectors import SILENT, words_for
from .actions import Actions, Cause
from .measures import Clause, ConditionWriter, holds, measure, resource, stacks
from .modifiers import Modifier, Modifiers
from .roster import Member, Roster

AVOIDED = v.MISS | v.DODGE | v.PARRY
_FOILED = v.DODGE | v.PARRY | v.BLOCK
_TIMING = ("cast_time_pct", "cast_time_s", "haste_pct")
_LEAST_PPM_CAST_S = 1.5  # For procs per minute, a quicker spell counts as one global cooldown.


class _Trigger(NamedTuple):
    """When a kind of proc fires."""

    whose: str  # Whose ability sets it off: own, enemy, ally or pet.
    moment: str  # Of that ability's use.
    outcomes: int


_TRIGGERS = {
    "cast": _Trigger(whose="own", moment="cast", outcomes=ONCE),
    "leave_stealth": _Trigger(whose="own", moment="cast", outcomes=ONCE),
    "hit": _Trigger(whose="own", moment="strike", outcomes=v.LANDED),
    "crit": _Trigger(whose="own", moment="strike", outcomes=v.CRIT),
    "miss": _Trigger(whose="own", moment="strike", outcomes=AVOIDED),
    "dodged": _Trigger(whose="own", moment="strike", outcomes=v.DODGE),
    "tick": _Trigger(whose="own", moment="tick", outcomes=v.LANDED),
    "expire": _Trigger(whose="own", moment="expire", outcomes=v.LANDED),
    "shield_consumed": _Trigger(whose="own", moment="consumed", outcomes=v.LANDED),
    "struck": _Trigger(whose="enemy", moment="strike", outcomes=v.LANDED),
    "struck_crit": _Trigger(whose="enemy", moment="strike", outcomes=v.CRIT),
    "avoid": _Trigger(whose="enemy", moment="strike", outcomes=_FOILED),
    "dodge": _Trigger(whose="enemy", moment="strike", outcomes=v.DODGE),
    "block": _Trigger(whose="enemy", moment="strike", outcomes=v.BLOCK),
    "party_avoid": _Trigger(whose="enemy", moment="strike", outcomes=_FOILED),
    "healed": _Trigger(whose="ally", moment="strike", outcomes=v.LANDED),
    "party_crit": _Trigger(whose="ally", moment="strike", outcomes=v.CRIT),
    "pet_hit": _Trigger(whose="pet", moment="strike", outcomes=v.LANDED),
    "pet_special_crit": _Trigger(whose="pet", moment="strike", outcomes=v.CRIT),
}
# By trigger: a word that the ability which sets it off must have.
_IMPLIED = {"leave_stealth": "stealth", "healed": "heal", "party_crit": "special", "pet_special_crit": "special"}


class AbilityEvent(NamedTuple):
    """An ability at one moment: begin, cast, strike, tick, expire or consumed."""

    member: Member
    name: str
    row: Ability
    moment: str
    hand: str | None = None
    cost: float = 0
    repeats: bool = False  # The second hand, or a later pulse.

    @property
    def weapon(self) -> Weapon | None:
        sheet = self.member.character.sheet
        return getattr(sheet, self.hand) if self.hand else sheet.main_hand

    @property
    def ppm_interval_s(self) -> float:
        """The time that this use stands for in procs per minute: the weapon's speed, or a spell's cast time."""
        if self.weapon and self.row.hit_table not in ("spell", "heal"):
            return self.weapon.speed_s
        return max(self.row.cast_s, _LEAST_PPM_CAST_S)


class Hook(NamedTuple):
    """One proc of a member's: its effects, and the event that sets them off."""

    owner: Member
    effects: list[SourcedEffect]  # They share one roll.
    trigger: str
    whose: str
    moment: str
    outcomes: int

    @property
    def first(self) -> SourcedEffect:
        """The first effect, whose trigger, chance and condition are those of all."""
        return self.effects[0]


class Hooks:
    """The procs of everyone in an encounter. `modifiers` holds each member's, by its index."""

    def __init__(self, roster: Roster, modifiers: list[list[Modifier]]) -> None:
        self.roster = roster
        self.modifiers = modifiers
        self.by_moment: dict[str, list[Hook]] = {}
        self.reactions: dict[tuple[int, str], dict[str, str]] = {}
        for hook in (hook for member in roster.members for hook in self._hooks_of(member)):
            self.by_moment.setdefault(hook.moment, []).append(hook)

    def _hooks_of(self, owner: Member) -> Iterator[Hook]:
        """The procs of one member."""
        for group in self._sharing_a_roll(owner):
            effect = group[0].effect
            trigger = effect.on or "hit"
            if trigger not in _TRIGGERS:
                continue
            whose, moment, outcomes = _TRIGGERS[trigger]
            if effect.effect == SPEND and whose == "own":
                if effect.scope == "pet":
                    whose = "pet"
                if moment == "cast" and _only_hastens(owner, group[0].source):
                    moment = "begin"
            yield Hook(owner=owner, effects=group, trigger=trigger, whose=whose, moment=moment, outcomes=outcomes)

    def _sharing_a_roll(self, owner: Member) -> list[list[SourcedEffect]]:
        """A member's triggered effects, grouped by the roll that sets them off. A group applies each aura once."""
        groups: dict[object, list[SourcedEffect]] = {}
        for sourced in owner.character.effects:
            effect = sourced.effect
            if (sourced.is_action or sourced.aura != sourced.gate) and self.roster.counts(owner, sourced):
                roll = effect.on, effect.of, effect.when, effect.chance_pct, effect.ppm, effect.icd_s, sourced.gate
                group = groups.setdefault((sourced.source, roll, effect.effect == "cast" and effect.spell), [])
                if sourced.is_action or all(sourced.aura != each.aura for each in group):
                    group.append(sourced)
        return list(groups.values())

    def effects(self, event: AbilityEvent) -> list[Effect]:
        """The effects of every proc that an ability can set off at one moment."""
        words = words_for(event.name, event.row, event.hand) - {event.row.part_of}
        hooks = [
            hook
            for hook in self.by_moment.get(event.moment, ())
            if _is_by_right_unit(hook, event) and _is_right_ability(hook, event, words)
        ]
        return [effect for hook in hooks for effect in self._set_off(hook, event)]

    def _set_off(self, hook: Hook, event: AbilityEvent) -> list[Effect]:
        """One proc's effects, as effects of the ability that sets it off."""
        sourced = hook.first
        owner = hook.owner
        when = self._conditions(hook, event)
        cause = Cause(
            row=event.row, cost=event.cost, other=event.member.unit_ref if hook.whose == "enemy" else s.SUBJECT
        )
        effects = [each for sourced in hook.effects for each in Actions(self.roster, owner).effects(sourced, cause)]
        chance, boosts = self._chance(hook, event)
        if when is None or not effects or not chance:
            return []
        at_once = event.member is owner or sourced.effect.effect == SPEND
        at_once = at_once and not any(_waits(each, event.row) for each in effects)
        if sourced.effect.icd_s or not at_once or (len(effects) > 1 and (chance < 1 or boosts)):
            effects = [Effect(s.TRIGGER, ability=self._reaction(hook, effects), of_dealt=1)]
        return [
            replace(each, when=[*when, *each.when], on=hook.outcomes, chance=chance, chance_boosts=boosts)
            for each in effects
        ]

    def _conditions(self, hook: Hook, event: AbilityEvent) -> list[Clause] | None:
        """What must hold for a proc to fire, or None if it never can."""
        sourced = hook.first
        owner = hook.owner
        condition = owner.character.condition(sourced.effect.when, sourced.source)
        if condition == NEVER:
            return None
        at_others = hook.whose != "enemy" and (event.row.hostile or event.row.heals)
        when = ConditionWriter(self.roster, owner, s.SUBJECT if at_others else s.TARGET).clauses(condition)
        on_another = bool(sourced.gate) and owner.bearer(sourced.gate) == "target"
        if sourced.gate and sourced.gate not in owner.character.constant:
            when.append(
                holds(
                    stacks(s.SUBJECT if on_another else owner.unit_ref, self.roster.declare(owner.aura(sourced.gate)))
                )
            )
        if hook.trigger == "healed" or (hook.whose == "enemy" and hook.trigger != "party_avoid" and not on_another):
            when.insert(0, holds(measure(s.SUBJECT, s.NUMBER), "==", owner.index))
        return when

    def _chance(self, hook: Hook, event: AbilityEvent) -> tuple[float, list[Boost]]:
        """A proc's chance on this use: a constant, and the boosts that change it during the fight."""
        effect = hook.first.effect
        owner = hook.owner
        chance = effect.chance_pct / 100
        boosts = []
        if effect.ppm:
            chance = effect.ppm * event.ppm_interval_s / 60
        if effect.effect == "cast" and (row := owner.character.abilities.get(effect.spell or "")) and chance < 1:
            found = Modifiers(self.modifiers[owner.index], frozenset([effect.spell or ""]), row)
            rate, faster = found.total("proc_rate_pct", chance / 100)
            more, likelier = found.total("proc_chance_pct", 0.01)
            chance = chance + rate + more
            boosts = [*faster, *likelier]
        if effect.per_combo_point:
            boosts.append(Boost(v.MULTIPLY, 1, resource(owner.unit_ref, "combo_points")))
        return min(chance, 1), boosts

    def _reaction(self, hook: Hook, effects: list[Effect]) -> str:
        """Names an ability of the proc's owner that has these effects. Those of one proc share a cooldown."""
        sourced = hook.first
        owner = hook.owner
        known = self.reactions.setdefault((owner.index, repr(sourced)), {})
        if (identity := repr(effects)) not in known:
            name = known[identity] = str(AbilityName(sourced.source, str(len(owner.abilities))))
            owner.abilities[name] = specs.Ability(
                [replace(each, of_dealt=0, of_carried=each.of_dealt) for each in effects],
                hostile=False,
                is_counted=False,
                cooldown_s=sourced.effect.icd_s,
                shares_cooldown=next(iter(known.values())),
            )
        return owner.ability(known[identity])


def _waits(effect: Effect, row: Ability) -> bool:
    """Whether an effect must follow the blow: within it a heal would share its crit, and a combo point be spent."""
    return effect.action == s.HEAL or (row.use == "finisher" and effect.subject == "combo_points")


def _only_hastens(owner: Member, aura: str) -> bool:
    """Whether an aura only speeds casts. It is spent as a cast begins, so one gained meanwhile is kept."""
    kinds = {sourced.effect.effect for sourced in owner.character.effects if sourced.aura == aura}
    return bool(kinds.intersection(_TIMING)) and kinds <= {*_TIMING, "cost_pct", "gcd_s"}


def _is_by_right_unit(hook: Hook, event: AbilityEvent) -> bool:
    """Whether the ability's user is one whom the proc listens to: its owner, pet, ally or enemy."""
    owner = hook.owner
    user = event.member
    if hook.whose == "enemy":
        guards_ally = hook.first.effect.scope == "ally"
        return user.team != owner.team and event.row.hostile and (guards_ally or event.row.hit_table == "melee")
    if hook.whose == "ally":
        return user.team == owner.team and (user is not owner or hook.trigger == "party_crit")
    if hook.whose == "pet":
        return user.owner == owner.index and not user.character.is_guardian
    return user is owner


def _is_right_ability(hook: Hook, event: AbilityEvent, words: frozenset[str]) -> bool:
    """Whether the ability, which has these words, is among those that set the proc off."""
    sourced = hook.first
    effect = hook.first.effect
    if hook.whose == "own" and sourced.about and not effect.of:
        return event.name == sourced.about and not event.repeats
    if SILENT in words:
        return event.moment == "tick" and event.name in effect.of
    if hook.trigger in _IMPLIED and _IMPLIED[hook.trigger] not in words:
        return False
    if effect.effect == "cast" and effect.spell == event.name:
        return False
    if effect.effect in ("cast", "gain") and not words.isdisjoint(effect.but):
        return False
    if hook.moment == "strike" and not (event.row.hostile or words.intersection(set(effect.of) - {"all"})):
        return hook.trigger == "healed"
    return not effect.of or bool(words.intersection(effect.of))
