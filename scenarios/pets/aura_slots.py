"""The places in a plan for the auras of one unit, and the procs that apply them."""

from collections.abc import Callable
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.aura_set import AuraSet, Worn, permanent
from ..game.pet_rows import Family, Spell
from ..game.refusals import NO_REFUSALS, Refusals
from ..game.stat_chain import Stat
from ..inputs.fields import to_ms
from ..inputs.names import title
from ..inputs.notes import Kind, Notes
from ..timeline.builder import PlanBuilder


class KernelAura(NamedTuple):
    """An aura's row in the plan, and the variable that holds its stacks."""

    row: int
    stacks: Stat


def add_hidden_aura(plan: PlanBuilder, label: str = "") -> KernelAura:
    """Adds an aura that only keeps time, as for a cooldown. No unit wears it, and results do not show it."""
    stacks = plan.variable(0, label)
    return KernelAura(plan.aura(stacks), stacks)


class TimedAura(NamedTuple):
    """A spell's aura that comes and goes."""

    spell: Spell
    row: int
    stacks: Stat


class AuraSlots:
    """All that one unit can wear. A permanent row is folded into constants; a timed one is an aura in the kernel.

    Attributes
    ----------
    worn : dict of str to Worn
        Every row, permanent or timed.
    timed : dict of str to TimedAura
        Those that come and go.
    applied : set of str
        The timed auras that something applies.
    listed : set of str
        The timed auras that the scenario lists as buffs or debuffs, and so are up from the pull.
    endless : set of str
        The listed auras that no event dispels.
    relied_on : set of str
        Spells that matter other than through their effects: as an attack, a condition or a source of resource.
    """

    def __init__(self, plan: PlanBuilder, notes: Notes, prefix: str = "") -> None:
        self._plan = plan
        self._notes = notes
        self._prefix = prefix
        self._is_closed = False
        self.worn: dict[str, Worn] = {}
        self.timed: dict[str, TimedAura] = {}
        self.applied: set[str] = set()
        self.listed: set[str] = set()
        self.endless: set[str] = set()
        self.relied_on: set[str] = set()

    def wear_always(self, row: Spell | Family) -> None:
        """Adds a permanent row, unless it is worn already."""
        if row.name not in self.worn:
            self._wear(permanent(row))

    def wear_at_times(self, spell: Spell, at_pull: int = 0) -> None:
        """Adds a timed aura, unless it is worn already. Its stacks `at_pull` count in any total that is given."""
        if spell.name not in self.worn:
            is_shown = not spell.is_instant_proc
            row, stacks = self.new_aura(spell.name, spell.max_stacks, is_shown=is_shown, at_pull=at_pull)
            self._wear(Worn(spell, stacks))
            self.timed[spell.name] = TimedAura(spell, row, stacks)

    def _wear(self, worn: Worn) -> None:
        if self._is_closed:
            raise RuntimeError(f"{worn.row.name} was put on after the unit's effects were worked out")
        self.worn[worn.row.name] = worn

    def close(self, condition: Callable[[Spell], Stat], refusals: Refusals = NO_REFUSALS) -> AuraSet:
        """Works out the effects of all that is worn. Nothing can be put on afterwards."""
        self._is_closed = True
        return AuraSet(list(self.worn.values()), condition, self._notes, refusals)

    def new_aura(
        self, name: str, max_stacks: int = 1, *, is_shield: bool = False, is_shown: bool = True, at_pull: int = 0
    ) -> KernelAura:
        """Adds an aura to the plan that need not be a spell, such as being dead."""
        stacks = self._plan.variable(at_pull, title(name))
        row = self._plan.aura(stacks, max_stacks, is_shield)
        if is_shown:
            self._plan.labels.auras[row] = self._prefix + name
        return KernelAura(row, stacks)

    def apply(self, spell: Spell, duration_s: float | None = None, stacks: int | None = None) -> list[v.Proc]:
        """Counts a spell's aura as `applied`, and returns the proc that applies it; none if it is permanent."""
        aura = self.timed.get(spell.name)
        if aura is None:
            return []
        if parent := self.timed.get(spell.ends_with or ""):
            self._plan.end_together(aura.row, parent.row)
        self.applied.add(spell.name)
        stacks = stacks or spell.stacks
        if stacks > spell.max_stacks:
            text = f"{title(spell.name)} holds {spell.max_stacks} of the {stacks} stacks given; see its max_stacks."
            self._notes.add(Kind.ADVICE, text)
        duration_s = duration_s or spell.duration_s
        duration_ms = to_ms(duration_s) if duration_s and spell.name not in self.endless else v.NEVER_MS
        return [self._plan.proc(v.APPLY_AURA, aura.row, stacks=stacks, duration_ms=duration_ms)]

    def is_ever_up(self, name: str) -> bool:
        """False for a timed aura that nothing applies."""
        return name not in self.timed or name in self.applied
