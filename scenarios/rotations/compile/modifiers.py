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
    """One lasting effect that changes abilities, as a boost."""

    sourced: SourcedEffect
    boost: Boost  # Its amount is the effect's value.
    on_target: bool  # It follows an aura of the target's, so a tick reads it anew.

    @property
    def is_constant(self) -> bool:
        return self.boost.times is None and not self.boost.when


def modifiers_of(roster: Roster, member: Member) -> list[Modifier]:
    """Every modifier that may reach a member's abilities, whoever provides it."""
    found: dict[object, Modifier] = {}
    for provider, sourced in roster.reaching(member):
        if sourced.effect.effect in MODIFIERS and (modifier := _modifier(roster, member, provider, sourced)):
            shared = sourced.aura and sourced.effect.name  # Two talents that give one aura do not stack.
            found.setdefault(
                (sourced.aura, sourced.effect.effect, sourced.effect.to) if shared else len(found), modifier
            )
    return list(found.values())


def party_aura(provider: Member, aura: str, member: Member) -> str:
    """The name of one member's copy of a party-wide aura. Each has its own, as their amounts differ."""
    return provider.aura(aura if member is provider else f"{aura}/{member.index}")


def _modifier(roster: Roster, member: Member, provider: Member, sourced: SourcedEffect) -> Modifier | None:
    """A provider's effect as a modifier of a member's abilities, or None if its condition can never hold."""
    effect = sourced.effect
    character = provider.character
    conditions = ConditionWriter(roster, provider, s.SUBJECT)
    condition = () if sourced.aura != sourced.gate else character.condition(effect.when, sourced.source, sourced.about)
    if condition == NEVER:
        return None
    when = conditions.clauses(condition)
    times = None
    on_target = False
    if effect.times:
        times = conditions.times(character.quantity(effect.times, sourced.source))
    if sourced.aura and sourced.aura not in character.constant:
        bearer = provider.bearer(sourced.aura)
        on_target = bearer == "target" and effect.scope != "ally"
        aura = party_aura(provider, sourced.aura, member) if bearer == "party" else provider.aura(sourced.aura)
        wearer = provider if bearer == "self" else member
        count = stacks(s.SUBJECT if on_target else wearer.unit_ref, roster.declare(aura))
        if effect.per_stack and not times:
            times = count
        else:
            when.append(holds(count))
    boost = Boost(v.ADD, effect.value, times, when=when)
    return Modifier(sourced=sourced, boost=boost, on_target=on_target or effect.scope == "enemy")


class Modified(NamedTuple):
    """A number under its modifiers: the part known before the fight, and the boosts that change it during one."""

    constant: float
    boosts: list[Boost]


class Modifiers:
    """The modifiers that pick out one ability, by kind of effect."""

    def __init__(self, found: Iterable[Modifier], words: frozenset[str], row: Ability) -> None:
        self.by_kind: dict[str, list[Modifier]] = defaultdict(list)
        for modifier in found:
            effect = modifier.sourced.effect
            about = modifier.sourced.about
            named = words.intersection(effect.to or [about or "all"]) and words.isdisjoint(effect.but)
            # A share of another hit has had that hit's modifiers.
            fresh = not row.of_hit_pct or (effect.to == ("bleed",) and effect.scope == "enemy")
            if named and fresh and (row.hostile or effect.scope != "enemy"):
                self.by_kind[effect.effect].append(modifier)

    def of(self, *kinds: str, on_target: bool | None = None) -> list[Modifier]:
        """The modifiers of these kinds. `on_target` keeps only those that do, or do not, follow the target."""
        return [each for kind in kinds for each in self.by_kind[kind] if on_target in (None, each.on_target)]

    def total(self, kind: str, unit: float = 1) -> Modified:
        """The sum of one kind's values, each times `unit`."""
        found = self.of(kind)
        boosts = [each.boost._replace(amount=each.boost.amount * unit) for each in found if not each.is_constant]
        return Modified(unit * sum(each.boost.amount for each in found if each.is_constant), boosts)

    def added(self, kind: str, unit: float, more: float = 0) -> list[Boost]:
        """The sum of one kind's values, plus `more`, as boosts alone."""
        constant, boosts = self.total(kind, unit)
        if constant + more:
            return [Boost(v.ADD, constant + more), *boosts]
        return boosts

    def factor(self, *kinds: str, on_target: bool | None = None) -> Modified:
        """The factor that these kinds' percentages make. Those marked `adds` are summed; the rest multiply."""
        summed = 1.0
        product = 1.0
        boosts = []
        for each in self.of(*kinds, on_target=on_target):
            share = each.boost.amount / 100
            if not each.is_constant:
                boosts.append(each.boost._replace(operation=v.SCALE, amount=share))
            elif each.sourced.effect.adds:
                summed += share
            else:
                product *= max(1 + share, 0)
        return Modified(max(summed, 0) * product, boosts)

    def changed(self, base: float, flat: str, percent: str, unit: float = 1) -> Modified:
        """`base` under its flat changes, then its percentages. The boosts are in the kernel's `unit`."""
        more, adds = self.total(flat, unit)
        factor, scales = self.factor(percent)
        adds = [each._replace(amount=each.amount * factor) for each in adds]
        return Modified(max(base + more / unit, 0) * factor, [*adds, *scales])
