"""A simulated hunter's cooldowns, as its list sees them: how long each has to run, and those that items share."""

from collections.abc import Iterator

from ...kernels import vocabulary as v
from ..game.catalog import Catalog
from ..game.pet_rows import Spell
from ..game.stat_chain import ZERO, Stat, all_of, lacks
from ..inputs.errors import ScenarioError
from ..inputs.fields import to_ms
from ..inputs.names import title
from ..timeline.builder import PlanBuilder
from .aura_slots import KernelAura, add_hidden_aura
from .conditions import cooldown_tests
from .hunter_loadout import HunterLoadout
from .priority_lists import Line
from .shots import Shots

# In place of a time left: a watch that never ends before its cooldown does, however haste shortens the spell's cast.
_TO_THE_END = -1


class HunterCooldowns:
    """The kernel's stats cannot read a cooldown, so each test of one is a hidden aura that ends when the test would."""

    def __init__(self, catalog: Catalog, plan: PlanBuilder, shots: Shots, loadout: HunterLoadout) -> None:
        self._catalog = catalog
        self._plan = plan
        self._shots = shots
        self._precast = loadout.precast
        self._groups = {line.spell.cooldown_name for line in loadout.lines}
        self._shared: dict[str, KernelAura] = {}
        self._watches: dict[str, dict[int, KernelAura]] = {}  # By cooldown, then by the time that it has left.
        for line in loadout.lines:
            for group, left_ms in self._tested_by(line):
                watches = self._watches.setdefault(group, {})
                if group in self._groups and left_ms not in watches:
                    watches[left_ms] = add_hidden_aura(self._plan)
        self._from_before: dict[str, KernelAura] = {}  # By cooldown: up while it runs from before the pull.
        for spell, before_s in loadout.precast:
            self._start_before_the_pull(spell, to_ms(before_s))

    def _start_before_the_pull(self, spell: Spell, before_ms: int) -> None:
        """Opens the fight with what is left of a spell's cooldowns. They are auras, so that Readiness can end them."""
        group = spell.cooldown_name
        left_ms = self._left_at_pull_ms(group)
        if left_ms and group in self._groups and group not in self._from_before:
            self._from_before[group] = add_hidden_aura(self._plan)
            self._open_with(self._from_before[group], left_ms)
            for watched_ms, aura in self._watches.get(group, {}).items():
                self._open_with(aura, left_ms - max(watched_ms, 0))
        if spell.shared_cooldown:
            self._open_with(self._ensure_shared(spell.shared_cooldown), _locks_ms(spell) - before_ms)

    def _open_with(self, aura: KernelAura, lasts_ms: int) -> None:
        if lasts_ms > 0:
            self._plan.opening.append(self._plan.proc(v.APPLY_AURA, aura.row, duration_ms=lasts_ms))

    def _tested_by(self, line: Line) -> Iterator[tuple[str, int]]:
        if line.wait_ms:
            yield line.spell.cooldown_name, _TO_THE_END
            yield line.spell.cooldown_name, line.wait_ms
        for written, left_ms, key in cooldown_tests(line.requirements):
            yield self._group_named(written, key), max(left_ms, 0)

    def _group_named(self, written: str, key: str) -> str:
        spell = self._catalog.spell(self._catalog.spell_name(written, key, "abilities"), 1)
        if spell.kind != "owner_ability":
            raise ScenarioError(key, f"can test only the cooldown of what the hunter casts, not {title(spell.name)}.")
        return spell.cooldown_name

    def length_s(self, spell: Spell) -> Stat:
        """A spell's cooldown, after talents, glyphs and auras."""
        return Stat(spell.cooldown_s).plus_each(self._shots.use_effects("cooldown_s", spell)).at_least(0)

    def length_ms(self, spell: Spell) -> int:
        """`length_s` at the pull."""
        return to_ms(self.length_s(spell).value)

    def is_tested(self, spell: Spell) -> bool:
        """Whether a line of the list asks how long a spell's cooldown has to run."""
        return bool(self._watches.get(spell.cooldown_name))

    def _left_at_pull_ms(self, group: str) -> int:
        """What is left of a cooldown that was started before the pull."""
        left_ms = [0]
        for spell, before_s in self._precast:
            if spell.cooldown_name == group:
                left_ms.append((to_ms(spell.precast_cooldown_s) or self.length_ms(spell)) - to_ms(before_s))
        return max(left_ms)

    def has_more_left(self, written: str, left_ms: int, key: str) -> Stat:
        """1 while more than this is left of a spell's cooldown."""
        aura = self._watches[self._group_named(written, key)].get(left_ms)
        return aura.stacks if aura else ZERO

    def is_awaited(self, line: Line) -> Stat:
        """1 while a line's spell is so nearly ready that the lines below it wait."""
        watches = self._watches[line.spell.cooldown_name]
        return all_of(watches[_TO_THE_END].stacks, lacks(watches[line.wait_ms].stacks))

    def is_unlocked(self, spell: Spell) -> Stat:
        """1 unless a spell's use before the pull, or the use of another item, locks it."""
        locks = []
        if spell.cooldown_name in self._from_before:
            locks.append(self._from_before[spell.cooldown_name])
        if spell.shared_cooldown:
            locks.append(self._ensure_shared(spell.shared_cooldown))
        return all_of(*(lacks(lock.stacks) for lock in locks))

    def _ensure_shared(self, name: str) -> KernelAura:
        if name not in self._shared:
            self._shared[name] = add_hidden_aura(self._plan)
        return self._shared[name]

    def starting(self, spell: Spell, cast_ms: Stat | None) -> list[v.Proc]:
        """The procs that follow a spell's cooldowns. They act as its cast ends, and a cooldown starts as it begins."""
        procs = []
        for left_ms, aura in self._watches.get(spell.cooldown_name, {}).items():
            lasts_ms = self.length_ms(spell)
            if left_ms != _TO_THE_END:
                lasts_ms -= left_ms + (round(cast_ms.value) if cast_ms else 0)
            if lasts_ms > 0:
                procs.append(self._plan.proc(v.APPLY_AURA, aura.row, duration_ms=lasts_ms))
        if spell.shared_cooldown and _locks_ms(spell):
            lock = self._ensure_shared(spell.shared_cooldown)
            procs.append(self._plan.proc(v.APPLY_AURA, lock.row, duration_ms=_locks_ms(spell)))
        return procs

    def resetting(self, group: str) -> list[v.Proc]:
        """The procs that end a cooldown."""
        plan = self._plan
        auras = list(self._watches.get(group, {}).values())
        if group in self._from_before:
            auras.append(self._from_before[group])
        ending = [plan.proc(v.REMOVE_AURA, aura.row) for aura in auras]
        return [plan.proc(v.RESET_COOLDOWN, plan.cooldown(group)), *ending]


def _locks_ms(item: Spell) -> int:
    """How long an item's use locks those that share a cooldown with it."""
    return to_ms(item.shared_cooldown_s or item.duration_s or 0)
