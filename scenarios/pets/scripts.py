"""A guardian's script: the timers that say when it casts, in place of a pet's autocast."""

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..inputs.names import stream
from ..timeline.builder import Phase, PlanBuilder
from ..timeline.rows import chance
from .aura_slots import KernelAura, add_hidden_aura
from .pet_state import PetState

_SWING_TIME_BITS = 8  # A random swing time is one of 256, evenly spaced.


class _RandomWait:
    """Keeps an aura up for a time that is uniform between two bounds: first the least, then a part of the spread."""

    def __init__(self, plan: PlanBuilder, aura: KernelAura, rolls_by: str) -> None:
        self._plan = plan
        self._aura = aura
        self._least_ms = plan.variable(1, "Least wait (ms)")
        self._mean_extra_ms = plan.variable(1, "Mean further wait (ms)")
        # The kernel starts an irregular timer at the pull, and one may be left over from the last summoning.
        self._is_in_spread = plan.variable(0, "Past the least wait")
        ending = plan.carrier([plan.proc(v.REMOVE_AURA, aura.row)], rolls_by)
        extra = plan.timer(Phase.WORLD, ending, self._mean_extra_ms, self._is_in_spread, rescales=False, irregular=True)
        going_on = plan.carrier([self._setting(self._is_in_spread, 1), plan.proc(v.START_TIMER, extra)])
        self._timer = plan.timer(Phase.WORLD, going_on, self._least_ms, rescales=False)

    def starting(self, least_s: float, most_s: float) -> list[v.Proc]:
        """The procs that begin a wait, in place of any that is under way."""
        return [
            self._plan.proc(v.APPLY_AURA, self._aura.row),
            self._setting(self._is_in_spread, 0),
            self._setting(self._least_ms, to_ms(least_s)),
            self._setting(self._mean_extra_ms, to_ms(max(most_s - least_s, 0) / 2)),
            self._plan.proc(v.START_TIMER, self._timer),
        ]

    def _setting(self, variable: Stat, value: float) -> v.Proc:
        return self._plan.proc(v.SET_STAT, self._plan.row(variable), amount=value)


class Script:
    """Adds one pet's script to the plan. A pet that has none adds nothing.

    Attributes
    ----------
    starting : list of Proc
        What sets the script going, each time that the pet is summoned.
    casting : KernelAura or None
        Up during a cast that stops the pet's swings, or that another spell can break.
    """

    def __init__(self, plan: PlanBuilder, pet: PetState) -> None:
        self._plan = plan
        self._pet = pet
        self._family = pet.loadout.family
        self._rolls_prefix = pet.loadout.rolls_prefix
        self.starting: list[v.Proc] = []
        spells = [spell for spell in pet.loadout.spellbook.spells.values() if spell.is_used]
        self._has_breaker = any(spell.breaks_casts for spell in spells)
        self.casting = add_hidden_aura(self._plan, "casting") if any(map(self.begins_apart, spells)) else None
        self._decided = self._add_decisions() if self._family.decides_every_s else ONE

    # Swings.

    def can_swing(self) -> Stat:
        """A stat that is above 0 while the pet is at its target and is not casting."""
        in_range = self._pet.presence.in_range
        return all_of(in_range, lacks(self.casting.stacks)) if self.casting else in_range

    def swing_interval_ms(self) -> Stat:
        """The time between swings, with the part that is drawn anew at each summoning."""
        stats = self._pet.stats
        if not self._family.swing_spread_s:
            return stats.swing_interval_ms
        plan = self._plan
        fraction = plan.variable(0, "Share of the spread in swing time")
        row = plan.row(fraction)
        drawing = [plan.proc(v.SET_STAT, row, amount=0.5 ** (_SWING_TIME_BITS + 1))]
        for bit in range(1, _SWING_TIME_BITS + 1):  # Each is a toss of a coin.
            adding = plan.proc(v.ADD_TO_STAT, row, amount=0.5**bit)
            drawing.append(adding._replace(chance=chance(50), purpose=stream(f"bit {bit}")))
        timer = plan.timer(Phase.WORLD, plan.carrier(drawing, f"{self._rolls_prefix}swing time"), ONE)
        self.starting.append(plan.proc(v.START_TIMER, timer))
        return Stat(1).plus(fraction, self._family.swing_spread_s / stats.base_swing_s).times(stats.swing_interval_ms)

    # When a spell is due.

    def _add_decisions(self) -> Stat:
        """A stat that is above 0 in the instants at which the pet looks for a spell to cast."""
        plan = self._plan
        family = self._family
        deciding = add_hidden_aura(self._plan, "deciding")
        name = f"{self._rolls_prefix}decision"
        proc = plan.proc(v.APPLY_AURA, deciding.row, duration_ms=1)
        carrier = plan.carrier([proc._replace(chance=chance(family.decides_to_cast_pct), purpose=stream(name))], name)
        every_ms = Stat(to_ms(family.decides_every_s))
        plan.timer(Phase.WORLD, carrier, every_ms, self._pet.presence.in_range, repeats=True, start_ms=0)
        return deciding.stacks

    def add_timers(self, spell: Spell) -> tuple[Stat, list[v.Proc]]:
        """Adds a spell's timers. Returns a stat that is above 0 while it is due, and the procs of beginning it."""
        is_due = self._decided if spell.kind == "ability" else ONE
        if not (spell.first_s or spell.first_max_s or spell.repeats_at_random):
            return is_due, []
        waiting = add_hidden_aura(self._plan, f"{spell.name} waits")
        is_due = all_of(is_due, lacks(waiting.stacks))
        if spell.first_max_s <= spell.first_s and not spell.repeats_at_random:
            self.starting.append(self._plan.proc(v.APPLY_AURA, waiting.row, duration_ms=to_ms(spell.first_s)))
            return is_due, []
        wait = _RandomWait(self._plan, waiting, f"{self._rolls_prefix}{spell.name} timer")
        self.starting += wait.starting(spell.first_s, spell.first_max_s)
        # A fixed time between uses is the spell's cooldown.
        return is_due, wait.starting(spell.repeat_s, spell.repeat_max_s) if spell.repeats_at_random else []

    # Casting.

    def begins_apart(self, spell: Spell) -> bool:
        """Whether something happens as a cast begins. The kernel's own casts act only as they end."""
        return bool(spell.cast_s) and (spell.restarts_swing or spell.repeats_at_random or self._has_breaker)

    def breaking(self, spell: Spell) -> list[v.Proc]:
        """The procs by which a spell ends the cast in progress."""
        return [self._plan.proc(v.REMOVE_AURA, self.casting.row)] if spell.breaks_casts and self.casting else []

    def finishing(self, spell: Spell, swing_timer: int) -> list[v.Proc]:
        """The procs of a spell that takes effect."""
        procs = []
        if self.casting and self.begins_apart(spell):
            procs.append(self._plan.proc(v.REMOVE_AURA, self.casting.row))
        if spell.restarts_swing and swing_timer != v.NONE:
            procs.append(self._plan.proc(v.START_TIMER, swing_timer))
        return procs

    def beginning(self, ability: int, cast_ms: Stat) -> list[v.Proc]:
        """The procs that begin a cast, at the end of which `ability` is used."""
        assert self.casting is not None
        plan = self._plan
        is_unbroken = all_of(self._pet.presence.in_range, self.casting.stacks)
        timer = plan.timer(Phase.SWINGS, ability, cast_ms, is_unbroken, rescales=False)
        # The cast's end removes the aura. Its length matters only for a cast whose target has gone.
        lasting = plan.proc(v.APPLY_AURA, self.casting.row, duration_ms=round(2 * cast_ms.value))
        return [lasting, plan.proc(v.START_TIMER, timer)]
