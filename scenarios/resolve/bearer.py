"""The auras and passives on one unit, and their effects after exclusive groups have had their say."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..errors import ScenarioError, shown
from ..fields import to_ms
from ..names import folded, title
from ..rows import Family, Spell, split_effect
from ..sheet import ONE, ZERO, Effect, Stat, all_of, reaches
from .world import World

STRONGEST = "the strongest of its group"


class Worn(NamedTuple):
    row: Spell | Family
    stacks: Stat
    aura: int  # NONE for what lasts all fight, and so is folded into constants.


class Bearer:
    """Everything must be put on before any effect is read."""

    def __init__(self, world: World, prefix: str = "") -> None:
        self.world, self.prefix = world, prefix
        self.worn: dict[str, Worn] = {}
        self.states: dict[str, Stat] = {}  # Conditions that are no spell, such as low health.
        self.felt: set[str] = set()  # Rows that have made a difference to something.
        self.others: list[Bearer] = []  # Where else a condition is looked for.

    def wear_always(self, row: Spell | Family) -> None:
        if row.name not in self.worn:
            stacks = row.max_stacks if isinstance(row, Spell) else 1
            self.worn[row.name] = Worn(row, ONE if stacks == 1 else Stat(stacks), v.NONE)
            self.world.disclose(row)

    def wear_at_times(self, spell: Spell) -> None:
        if spell.name not in self.worn:
            aura, stacks = self.new_aura(spell.name, spell.max_stacks)
            self.worn[spell.name] = Worn(spell, stacks, aura)
            self.world.disclose(spell)

    def new_aura(self, name: str, max_stacks: int = 1, is_shield: bool = False) -> tuple[int, Stat]:
        stacks = self.world.draft.variable(0, title(name))
        aura = self.world.draft.aura(stacks, max_stacks, is_shield)
        self.world.aura_names[aura] = self.prefix + name
        return aura, stacks

    def timed(self) -> list[tuple[Spell, int]]:
        return [(row, aura) for row, _, aura in self.worn.values() if aura != v.NONE and isinstance(row, Spell)]

    def applying(self, spell: Spell, duration_s: float | None = None, stacks: int | None = None) -> list[v.Proc]:
        """What applies a spell's aura: nothing, if it is up all fight anyway."""
        aura, duration_s = self.worn[spell.name].aura, duration_s or spell.duration_s
        if aura == v.NONE:
            return []
        duration_ms = to_ms(duration_s) if duration_s else v.NEVER_MS
        return [self.world.draft.proc(v.APPLY_AURA, aura, stacks=stacks or spell.stacks, duration_ms=duration_ms)]

    def condition(self, spell: Spell) -> Stat:
        """1 while what the spell needs is up, here or on a related unit."""
        if spell.needs is None:
            return ONE
        state = next((name for name in STATES if folded(name) == folded(spell.needs)), None)
        name = state or self.world.catalog.spells.names.get(folded(spell.needs))
        if name is None:
            problem = f"{shown(spell.needs)} is no aura, nor one of {', '.join(STATES)}; correct it."
            raise ScenarioError(f"{spell.name}.needs", problem)
        for bearer in (self, *self.others):
            if name in bearer.states:
                return bearer.states[name]
            if name in bearer.worn:
                bearer.felt.add(name)
                return reaches(bearer.worn[name].stacks, 1)
        return ZERO

    def effects(self, stat: str, tags: Iterable[str] = (), general: bool = True) -> list[Effect]:
        """The effects on a stat, for an attack with these tags. Of a group, only the strongest counts."""
        by_scope = self._index.get(stat)
        if not by_scope:
            return []
        found: list[Effect] = []
        groups: dict[tuple[str, bool], list[Effect]] = {}
        for scope in ("", *tags) if general else tags:
            for name, group, effect in by_scope.get(scope, ()):
                self.felt.add(name)
                (groups.setdefault((group, effect.amount > 0), []) if group else found).append(effect)
        return found + [_strongest(members) for members in groups.values()]

    @cached_property
    def _index(self) -> dict[str, dict[str, list[tuple[str, str | None, Effect]]]]:
        index: dict[str, dict[str, list[tuple[str, str | None, Effect]]]] = {}
        for row, stacks, _ in self.worn.values():
            group, origin = None, row.category.replace("_", " ")
            if isinstance(row, Spell):
                group = row.group
                origin = f"spell {row.spell_id}" if row.spell_id else origin
                if row.needs and not (row.is_used or row.applied_by):
                    stacks = all_of(stacks, self.condition(row))
            for key, amount in row.effects.items():
                if amount and (stacks.varies or stacks.value) and (parts := split_effect(key)):
                    entry = row.name, group, Effect(stacks, amount, title(row.name), origin)
                    index.setdefault(parts[1], {}).setdefault(parts[0], []).append(entry)
        return index


STATES: tuple[str, ...] = ("below_35", "low_health")


def _strongest(members: list[Effect]) -> Effect:
    if len(members) == 1:
        return members[0]
    strongest = Stat(0, STRONGEST)
    for source, amount, label, origin in members:
        strongest.then(v.AT_LEAST if amount > 0 else v.AT_MOST, source, amount, label, origin)
    return Effect(strongest, 1, STRONGEST)
