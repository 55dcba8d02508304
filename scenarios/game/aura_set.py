"""The auras and passives on one unit, and their effects as parts of stat chains."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from ...kernels import vocabulary as v
from ..inputs.names import title
from ..inputs.notes import Kind, Notes
from .pet_rows import Family, Spell
from .refusals import NO_REFUSALS, Refusals
from .stat_chain import ONE, Effect, Stat, all_of, reaches

STRONGEST = "the strongest of its group"


class Worn(NamedTuple):
    """A row on a unit. Its stacks are a constant if it is permanent, and a variable if it comes and goes."""

    row: Spell | Family
    stacks: Stat


def permanent(row: Spell | Family) -> Worn:
    """A row that is up all fight, at full stacks."""
    stacks = row.max_stacks if isinstance(row, Spell) else 1
    return Worn(row, ONE if stacks == 1 else Stat(stacks))


class EffectLookup(Protocol):
    """`AuraSet.effects` or `AuraSet.use`."""

    def __call__(self, stat: str, tags: Iterable[str] = (), general: bool = True) -> list[Effect]: ...


_Entry = tuple[str, str | None, Effect]  # The row's name, its exclusive group, and its effect.


class AuraSet:
    """The effects of all that one unit can ever wear. Nothing can be added once it is made.

    Parameters
    ----------
    worn : sequence of Worn
        The unit's family, passives, buffs and timed auras.
    condition : callable
        Gives, for a passive with `needs` or `unless`, a stat that is 1 while the passive acts and otherwise 0.
    notes : Notes
        Is told of what cannot be modelled, and of what is refused.
    refusals : Refusals
        The effects that do nothing to this unit.

    Attributes
    ----------
    used : set of str
        The rows that `use` has handed out an effect of, and those that raise another row's amounts.
    """

    def __init__(
        self, worn: Sequence[Worn], condition: Callable[[Spell], Stat], notes: Notes, refusals: Refusals = NO_REFUSALS
    ) -> None:
        self._refusals = refusals
        self._refused: dict[str, None] = {}  # The titles of rows with an effect that is refused.
        self.used: set[str] = set()
        self._entries: dict[str, dict[str, list[_Entry]]] = {}  # By stat, then by scope.
        raisers = _raisers(worn, notes)
        for row, stacks in worn:
            if row.effects:
                added = 0.0
                if raised_by := raisers.get(row.name):
                    self.used.update(raised_by)
                    added = sum(raised_by.values())
                self._index(row, _multipliers(row, stacks, condition), added)
        if self._refused:
            text = f"The server makes this pet refuse some or all of: {', '.join(self._refused)}."
            notes.add(Kind.UNUSED, f"{text} See the switch refused_buffs.")

    def _index(self, row: Spell | Family, multipliers: list[Stat], added: float) -> None:
        group = None
        origin = "family" if row.category == "user" else row.category
        if isinstance(row, Spell):
            group = row.group
            origin = f"spell {row.spell_id}" if row.spell_id else row.category
        label = title(row.name)
        for scope, stat, amount in row.split_effects:
            if self._refusals.bars(row, scope, stat):
                self._refused[label] = None
                continue
            entries = self._entries.setdefault(stat, {}).setdefault(scope, [])
            for multiplier in multipliers:
                entries.append((row.name, group, Effect(multiplier, amount + added, label, origin)))

    def effects(self, stat: str, tags: Iterable[str] = (), general: bool = True) -> list[Effect]:
        """The effects on a stat. Of an exclusive group, only the strongest counts.

        Parameters
        ----------
        stat : str
            A key of `pet_effects`, without its scope: `damage_pct`.
        tags : iterable of str
            An attack's tags, to include the effects that are narrowed to them: `claw_damage_pct`.
        general : bool
            Whether to include the effects that have no scope.

        Returns
        -------
        list of Effect
        """
        return _after_groups(self._matching(stat, tags, general))

    def use(self, stat: str, tags: Iterable[str] = (), general: bool = True) -> list[Effect]:
        """Takes `effects` into a simulation, and counts their rows as `used`."""
        if stat not in self._entries:  # As for most stats.
            return []
        entries = self._matching(stat, tags, general)
        for row_name, _, _ in entries:
            self.used.add(row_name)
        return _after_groups(entries)

    def _matching(self, stat: str, tags: Iterable[str], general: bool) -> list[_Entry]:
        by_scope = self._entries.get(stat, {})
        entries: list[_Entry] = []
        for scope in ("", *tags) if general else tags:
            if scope in by_scope:
                entries += by_scope[scope]
        return entries


def _raisers(worn: Sequence[Worn], notes: Notes) -> dict[str, dict[str, float]]:
    """For each row, the talents and glyphs that add to every amount of it, and how much they add."""
    raisers: dict[str, dict[str, float]] = {}
    for row, stacks in worn:
        for scope, stat, amount in row.split_effects:
            if stat != "amount_flat":
                continue
            if stacks.varies:
                text = f"Not modelled: what {title(row.name)} adds to {title(scope)} while it is up."
                notes.add(Kind.NOT_MODELLED, text)
            else:
                raisers.setdefault(scope, {})[row.name] = amount
    return raisers


def _multipliers(row: Spell | Family, stacks: Stat, condition: Callable[[Spell], Stat]) -> list[Stat]:
    """What each of a row's amounts is multiplied by. Stacks that compound give one effect each."""
    if not isinstance(row, Spell):
        return [stacks]
    if stacks is ONE and not (row.needs or row.unless or row.compounds):  # As for most talents and buffs.
        return [ONE]
    if row.compounds:
        multipliers = [reaches(stacks, stack) for stack in range(1, row.max_stacks + 1)]
    else:
        multipliers = [stacks if row.per_stack else reaches(stacks, 1)]
    # The condition of an ability or a proc decides when it is applied, and not whether its aura acts.
    if (row.needs or row.unless) and not (row.is_used or row.applied_by):
        multipliers = [all_of(multiplier, condition(row)) for multiplier in multipliers]
    return [multiplier for multiplier in multipliers if multiplier.varies or multiplier.value]


def _after_groups(entries: list[_Entry]) -> list[Effect]:
    """A group's bonuses compete with each other, and so do its penalties."""
    effects: list[Effect] = []
    groups: dict[tuple[str, bool], list[Effect]] = {}
    for _, group, effect in entries:
        if group:
            groups.setdefault((group, effect.amount > 0), []).append(effect)
        else:
            effects.append(effect)
    for members in groups.values():
        effects.append(_strongest(members))
    return effects


def _strongest(members: list[Effect]) -> Effect:
    if len(members) == 1:
        return members[0]
    strongest = Stat(0, STRONGEST)
    for source, amount, label, origin in members:
        strongest.then(v.AT_LEAST if amount > 0 else v.AT_MOST, source, amount, label, origin)
    return Effect(strongest, 1, STRONGEST)
