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
from ..lowering import SILENT
from ..selectors import words_for
from .actions import Actions, Cause
from .measures import Clause, ConditionWriter, holds, measure, resource, stacks
from .modifiers import Modifier, Modifiers
from .roster import Member, Roster

AVOIDED = v.MISS | v.DODGE | v.PARRY
_FOILED = v.DODGE | v.PARRY | v.BLOCK
_TIMING = ("cast_time_pct", "cast_time_s", "haste_pct")

# By trigger: whose ability sets it off, at which moment of its use, and on which outcomes.
_TRIGGERS = {
    "cast": ("own", "cast", ONCE),
    "leave_stealth": ("own", "cast", ONCE),
    "hit": ("own", "strike", v.LANDED),
    "crit": ("own", "strike", v.CRIT),
    "miss": ("own", "strike", AVOIDED),
    "dodged": ("own", "strike", v.DODGE),
    "tick": ("own", "tick", v.LANDED),
    "expire": ("own", "expire", v.LANDED),
    "shield_consumed": ("own", "consumed", v.LANDED),
    "struck": ("enemy", "strike", v.LANDED),
    "struck_crit": ("enemy", "strike", v.CRIT),
    "avoid": ("enemy", "strike", _FOILED),
    "dodge": ("enemy", "strike", v.DODGE),
    "block": ("enemy", "strike", v.BLOCK),
    "party_avoid": ("enemy", "strike", _FOILED),
    "healed": ("ally", "strike", v.LANDED),
    "party_crit": ("ally", "strike", v.CRIT),
    "pet_hit": ("pet", "strike", v.LANDED),
    "pet_special_crit": ("pet", "strike", v.CRIT),
}
_IMPLIED = {"leave_stealth": "stealth", "healed": "heal", "party_crit": "special", "pet_special_crit": "special"}


class Use(NamedTuple):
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


class Hook(NamedTuple):
    owner: Member
    helds: list[SourcedEffect]  # They share one roll.
    trigger: str
    whose: str
    moment: str
    outcomes: int


class Hooks:
    def __init__(self, roster: Roster, modifiers: list[list[Modifier]]) -> None:
        self.roster, self.modifiers = roster, modifiers
        self.by_moment: dict[str, list[Hook]] = {}
        self.reactions: dict[tuple[int, str], dict[str, str]] = {}
        for hook in (hook for member in roster.members for hook in self._hooks_of(member)):
            self.by_moment.setdefault(hook.moment, []).append(hook)

    def _hooks_of(self, owner: Member) -> Iterator[Hook]:
        groups: dict[object, list[SourcedEffect]] = {}
        for held in owner.character.effects:
            effect = held.effect
            if (held.is_action or held.aura != held.gate) and self.roster.counts(owner, held):
                roll = effect.on, effect.of, effect.when, effect.chance_pct, effect.ppm, effect.icd_s, held.gate
                group = groups.setdefault((held.source, roll, effect.effect == "cast" and effect.spell), [])
                group += [held] if held.is_action or all(held.aura != each.aura for each in group) else []
        for helds in groups.values():
            effect, trigger = helds[0].effect, helds[0].effect.on or "hit"
            if trigger in _TRIGGERS:
                whose, moment, outcomes = _TRIGGERS[trigger]
                if effect.effect == SPEND and whose == "own":
                    whose = "pet" if effect.scope == "pet" else whose
                    moment = "begin" if moment == "cast" and _only_hastens(owner, helds[0].source) else moment
                yield Hook(owner, helds, trigger, whose, moment, outcomes)

    def effects(self, use: Use) -> list[Effect]:
        words = words_for(use.name, use.row, use.hand) - {use.row.part_of}
        hooks = [hook for hook in self.by_moment.get(use.moment, ()) if _hears(hook, use) and _names(hook, use, words)]
        return [effect for hook in hooks for effect in self._set_off(hook, use)]

    def _set_off(self, hook: Hook, use: Use) -> list[Effect]:
        held, owner = hook.helds[0], hook.owner
        when, cause = self._conditions(hook, use), Cause(use.row, use.cost, s.SUBJECT)
        cause = cause._replace(other=use.member.who) if hook.whose == "enemy" else cause
        effects = [each for held in hook.helds for each in Actions(self.roster, owner).effects(held, cause)]
        chance, boosts = self._chance(hook, use)
        if when is None or not effects or not chance:
            return []
        at_once = use.member is owner or held.effect.effect == SPEND
        at_once = at_once and not any(_waits(each, use.row) for each in effects)
        if held.effect.icd_s or not at_once or (len(effects) > 1 and (chance < 1 or boosts)):
            effects = [Effect(s.TRIGGER, ability=self._reaction(hook, effects), of_dealt=1)]
        fields = {"on": hook.outcomes, "chance": chance, "chance_boosts": boosts}
        return [replace(each, when=[*when, *each.when], **fields) for each in effects]  # type: ignore[arg-type]

    def _conditions(self, hook: Hook, use: Use) -> list[Clause] | None:
        held, owner = hook.helds[0], hook.owner
        condition = owner.character.condition(held.effect.when, held.source)
        if condition == NEVER:
            return None
        at_others = hook.whose != "enemy" and (use.row.hostile or use.row.heals)
        when = ConditionWriter(self.roster, owner, s.SUBJECT if at_others else s.TARGET).clauses(condition)
        on_another = bool(held.gate) and owner.bearer(held.gate) == "target"
        if held.gate and held.gate not in owner.character.constant:
            when.append(
                holds(stacks(s.SUBJECT if on_another else owner.who, self.roster.declare(owner.aura(held.gate))))
            )
        if hook.trigger == "healed" or (hook.whose == "enemy" and hook.trigger != "party_avoid" and not on_another):
            when.insert(0, holds(measure(s.SUBJECT, s.NUMBER), "==", owner.index))
        return when

    def _chance(self, hook: Hook, use: Use) -> tuple[float, list[Boost]]:
        effect, owner = hook.helds[0].effect, hook.owner
        chance, boosts = effect.chance_pct / 100, []
        if effect.ppm:
            timed = use.row.hit_table in ("spell", "heal") or not use.weapon
            chance = effect.ppm * (max(use.row.cast_s, 1.5) if timed else use.weapon.speed_s) / 60  # type: ignore[union-attr]
        if effect.effect == "cast" and (row := owner.character.abilities.get(effect.spell or "")) and chance < 1:
            found = Modifiers(self.modifiers[owner.index], frozenset([effect.spell or ""]), row)
            rate, faster = found.total("proc_rate_pct", chance / 100)
            more, likelier = found.total("proc_chance_pct", 0.01)
            chance, boosts = chance + rate + more, [*faster, *likelier]
        if effect.per_combo_point:
            boosts.append(Boost(v.MULTIPLY, 1, resource(owner.who, "combo_points")))
        return min(chance, 1), boosts

    def _reaction(self, hook: Hook, effects: list[Effect]) -> str:
        """An ability of the owner's that has these effects. Those of one hook share its internal cooldown."""
        held, owner = hook.helds[0], hook.owner
        known = self.reactions.setdefault((owner.index, repr(held)), {})
        if (identity := repr(effects)) not in known:
            name = known[identity] = str(AbilityName(held.source, str(len(owner.abilities))))
            owner.abilities[name] = specs.Ability(
                [replace(each, of_dealt=0, of_carried=each.of_dealt) for each in effects],
                hostile=False,
                is_counted=False,
                cooldown_s=held.effect.icd_s,
                shares_cooldown=next(iter(known.values())),
            )
        return owner.ability(known[identity])


def _waits(effect: Effect, row: Ability) -> bool:
    """Within the blow, a heal would share its crit, and a combo point would be spent with the finisher's."""
    return effect.action == s.HEAL or (row.use == "finisher" and effect.subject == "combo_points")


def _only_hastens(owner: Member, aura: str) -> bool:
    """Such an aura is spent as a cast begins, so that one gained meanwhile is kept for the next."""
    kinds = {held.effect.effect for held in owner.character.effects if held.aura == aura}
    return bool(kinds.intersection(_TIMING)) and kinds <= {*_TIMING, "cost_pct", "gcd_s"}


def _hears(hook: Hook, use: Use) -> bool:
    owner, user = hook.owner, use.member
    if hook.whose == "enemy":
        warded = hook.helds[0].effect.scope == "ally"
        return user.team != owner.team and use.row.hostile and (warded or use.row.hit_table == "melee")
    if hook.whose == "ally":
        return user.team == owner.team and (user is not owner or hook.trigger == "party_crit")
    return user.owner == owner.index if hook.whose == "pet" else user is owner


def _names(hook: Hook, use: Use, words: frozenset[str]) -> bool:
    held, effect = hook.helds[0], hook.helds[0].effect
    if hook.whose == "own" and held.about and not effect.of:
        return use.name == held.about and not use.repeats
    if SILENT in words:
        return use.moment == "tick" and use.name in effect.of
    if hook.trigger in _IMPLIED and _IMPLIED[hook.trigger] not in words:
        return False
    if effect.effect == "cast" and effect.spell == use.name:
        return False
    if effect.effect in ("cast", "gain") and not words.isdisjoint(effect.but):
        return False
    if hook.moment == "strike" and not (use.row.hostile or words.intersection(set(effect.of) - {"all"})):
        return hook.trigger == "healed"
    return not effect.of or bool(words.intersection(effect.of))
