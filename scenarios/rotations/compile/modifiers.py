"""What talents, auras and debuffs do to one ability: constants where possible, and boosts where not."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ....kernels import vocabulary as v
from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.abilities import Ability
from ...game.class_rows.effects import MODIFIERS
from ...game.conditions import NEVER
from ...skirmish.specs import Boost
from ..character import SourcedEffect
from .measures import ConditionWriter, holds, stacks
from .roster import Member, Roster


class Modifier(NamedTuple):
    held: SourcedEffect
    boost: Boost  # Its amount is the effect's value.
    on_target: bool  # It follows an aura of the target's, so a tick reads it anew.

    @property
    def is_constant(self) -> bool:
        return self.boost.times is None and not self.boost.when


def modifiers_of(roster: Roster, member: Member) -> list[Modifier]:
    found: dict[object, Modifier] = {}
    for provider, held in roster.reaching(member):
        if held.effect.effect in MODIFIERS and (modifier := _modifier(roster, member, provider, held)):
            shared = held.aura and held.effect.name  # Two talents that give one aura do not stack.
            found.setdefault((held.aura, held.effect.effect, held.effect.to) if shared else len(found), modifier)
    return list(found.values())


def party_aura(provider: Member, aura: str, member: Member) -> str:
    """Each of the party has a copy of its own, as their amounts differ."""
    return provider.aura(aura if member is provider else f"{aura}/{member.index}")


def _modifier(roster: Roster, member: Member, provider: Member, held: SourcedEffect) -> Modifier | None:
    effect, character = held.effect, provider.character
    lens = ConditionWriter(roster, provider, s.SUBJECT)
    condition = () if held.aura != held.gate else character.condition(effect.when, held.source, held.about)
    if condition == NEVER:
        return None
    when, times, on_target = lens.clauses(condition), None, False
    if effect.times:
        times = lens.times(character.quantity(effect.times, held.source))
    if held.aura and held.aura not in character.constant:
        bearer = provider.bearer(held.aura)
        on_target = bearer == "target" and effect.scope != "ally"
        aura = party_aura(provider, held.aura, member) if bearer == "party" else provider.aura(held.aura)
        who = s.SUBJECT if on_target else provider.who if bearer == "self" else member.who
        count = stacks(who, roster.declare(aura))
        when, times = (when, count) if effect.per_stack and not times else ([*when, holds(count)], times)
    return Modifier(held, Boost(v.ADD, effect.value, times, when=when), on_target or effect.scope == "enemy")


class Tuned(NamedTuple):
    constant: float
    boosts: list[Boost]


class Modifiers:
    """Those that pick out one ability."""

    def __init__(self, found: Iterable[Modifier], words: frozenset[str], row: Ability) -> None:
        self.by_kind: dict[str, list[Modifier]] = defaultdict(list)
        for modifier in found:
            effect, about = modifier.held.effect, modifier.held.about
            named = words.intersection(effect.to or [about or "all"]) and words.isdisjoint(effect.but)
            # A share of another hit has had that hit's modifiers.
            fresh = not row.of_hit_pct or (effect.to == ("bleed",) and effect.scope == "enemy")
            if named and fresh and (row.hostile or effect.scope != "enemy"):
                self.by_kind[effect.effect].append(modifier)

    def of(self, *kinds: str, on_target: bool | None = None) -> list[Modifier]:
        return [each for kind in kinds for each in self.by_kind[kind] if on_target in (None, each.on_target)]

    def total(self, kind: str, unit: float = 1) -> Tuned:
        found = self.of(kind)
        boosts = [each.boost._replace(amount=each.boost.amount * unit) for each in found if not each.is_constant]
        return Tuned(unit * sum(each.boost.amount for each in found if each.is_constant), boosts)

    def added(self, kind: str, unit: float, more: float = 0) -> list[Boost]:
        constant, boosts = self.total(kind, unit)
        return [*[Boost(v.ADD, constant + more)] * bool(constant + more), *boosts]

    def factor(self, *kinds: str, on_target: bool | None = None) -> Tuned:
        summed, product, boosts = 1.0, 1.0, []
        for each in self.of(*kinds, on_target=on_target):
            share = each.boost.amount / 100
            if not each.is_constant:
                boosts.append(each.boost._replace(operation=v.SCALE, amount=share))
            elif each.held.effect.adds:
                summed += share
            else:
                product *= max(1 + share, 0)
        return Tuned(max(summed, 0) * product, boosts)

    def changed(self, base: float, flat: str, percent: str, unit: float = 1) -> Tuned:
        """The flat changes first, then the percentages."""
        (more, adds), (factor, scales) = self.total(flat, unit), self.factor(percent)
        adds = [each._replace(amount=each.amount * factor) for each in adds]
        return Tuned(max(base + more / unit, 0) * factor, [*adds, *scales])
