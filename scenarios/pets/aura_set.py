"""The auras and passives on one unit, and their effects after exclusive groups have had their say."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game import aura_set
from ..game.pet_rows import Family, Spell
from ..game.stat_chain import ONE, ZERO, Effect, Stat, all_of, lacks, reaches
from ..inputs.errors import ScenarioError, shown
from ..inputs.fields import to_ms
from ..inputs.names import folded, title
from ..inputs.notes import Kind
from .world import World


class Worn(NamedTuple):
    row: Spell | Family
    stacks: Stat
    aura: int  # NONE for what lasts all fight, and so is folded into constants.


class Bearer:
    """Everything must be put on before any effect is read."""

    def __init__(self, world: World, prefix: str = "") -> None:
        self.world, self.prefix = world, prefix
        self.worn: dict[str, Worn] = {}
        self.states: dict[str, Callable[[], Stat]] = {}  # Conditions that are no spell, such as low health.
        self.felt: set[str] = set()  # Rows that have made a difference to something.
        self.set_off: set[str] = set()  # Timed auras that something applies.
        self.from_pull: set[str] = set()  # Those of them that the scenario lists as buffs or debuffs.
        self.lasting: set[str] = set()  # Those of them that nothing dispels.
        self.others: list[Bearer] = []  # Where else a condition is looked for.

    def wear_always(self, row: Spell | Family) -> None:
        if row.name not in self.worn:
            stacks = row.max_stacks if isinstance(row, Spell) else 1
            self.worn[row.name] = Worn(row, ONE if stacks == 1 else Stat(stacks), v.NONE)

    def wear_at_times(self, spell: Spell, at_pull: int = 0) -> None:
        """With stacks `at_pull`, it is part of any total that the scenario gives."""
        if spell.name not in self.worn:
            aura, stacks = self.new_aura(spell.name, spell.max_stacks, at_pull=at_pull)
            self.worn[spell.name] = Worn(spell, stacks, aura)

    def new_aura(
        self, name: str, max_stacks: int = 1, is_shield: bool = False, shown: bool = True, at_pull: int = 0
    ) -> tuple[int, Stat]:
        stacks = self.world.draft.variable(at_pull, title(name))
        aura = self.world.draft.aura(stacks, max_stacks, is_shield)
        if shown:
            self.world.labels.auras[aura] = self.prefix + name
        return aura, stacks

    def timed(self) -> list[tuple[Spell, int]]:
        return [(row, aura) for row, _, aura in self.worn.values() if aura != v.NONE and isinstance(row, Spell)]

    def applying(self, spell: Spell, duration_s: float | None = None, stacks: int | None = None) -> list[v.Proc]:
        """What applies a spell's aura: nothing, if it is up all fight anyway."""
        aura, duration_s = self.worn[spell.name].aura, duration_s or spell.duration_s
        if aura == v.NONE:
            return []
        if (parent := self.worn.get(spell.ends_with or "")) and parent.aura != v.NONE:
            self.world.draft.auras[aura] = self.world.draft.auras[aura]._replace(ends_with=parent.aura)
        self.set_off.add(spell.name)
        if (stacks := stacks or spell.stacks) > spell.max_stacks:
            self.world.notes.add(
                Kind.ADVICE,
                f"{title(spell.name)} holds {spell.max_stacks} of the {stacks} stacks given; see its max_stacks.",
            )
        duration_ms = to_ms(duration_s) if duration_s and spell.name not in self.lasting else v.NEVER_MS
        return [self.world.draft.proc(v.APPLY_AURA, aura, stacks=stacks, duration_ms=duration_ms)]

    def condition(self, spell: Spell) -> Stat:
        """1 while what the spell needs is up, and what bars it is not."""
        needed = self.is_up(spell.needs, f"{spell.name}.needs") if spell.needs else ONE
        return all_of(needed, lacks(self.is_up(spell.unless, f"{spell.name}.unless"))) if spell.unless else needed

    def is_up(self, written: str, key: str) -> Stat:
        """1 while an aura or a state is up, here or on a related unit."""
        state = next((name for name in STATES if folded(name) == folded(written)), None)
        name = state or self.world.catalog.spells.names.get(folded(written))
        if name is None:
            raise ScenarioError(key, f"{shown(written)} is no aura, nor one of {', '.join(STATES)}; correct it.")
        for bearer in (self, *self.others):
            if name in bearer.states:
                return bearer.states[name]()
            if name in bearer.worn:
                bearer.felt.add(name)
                return reaches(bearer.worn[name].stacks, 1)
        return ZERO

    def effects(self, stat: str, tags: Iterable[str] = (), general: bool = True) -> list[Effect]:
        effects = self._set.use(stat, tags, general)
        self.felt |= self._set.used
        return effects

    @cached_property
    def _set(self) -> aura_set.AuraSet:
        worn = [aura_set.Worn(row, stacks) for row, stacks, _ in self.worn.values()]
        return aura_set.AuraSet(worn, self.condition, self.world.notes)

    def mattered(self, name: str) -> bool:
        """Whether something reads its effects, and it is ever up."""
        worn = self.worn.get(name)
        return name in self.felt and (worn is None or worn.aura == v.NONE or name in self.set_off)


STATES: tuple[str, ...] = ("below_35", "below_20", "low_health", "dead", "travelling", "in_charge_range")
