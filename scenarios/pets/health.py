"""A pet's health: healing, death and revival. Only a pet that takes blows has any."""

from functools import cached_property

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.pet_stats import PetStats
from ..game.spellbook import disclose
from ..game.stat_chain import ONE, Stat, lacks
from ..inputs.fields import to_ms
from ..inputs.names import stream
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Phase, PlanBuilder
from ..timeline.rows import CARRIER
from .inputs import Inputs
from .loadout import Loadout
from .presence import Presence

LOW_HEALTH_FRACTION = 0.35
HEALING_EVERY_MS = 1000


class Health:
    """The procs that change one pet's health."""

    def __init__(
        self, inputs: Inputs, plan: PlanBuilder, notes: Notes, loadout: Loadout, stats: PetStats, presence: Presence
    ) -> None:
        self._inputs = inputs
        self._plan = plan
        self._notes = notes
        self._loadout = loadout
        self._states = loadout.states
        self._stats = stats
        self._presence = presence

    @cached_property
    def current(self) -> Stat:
        """The variable that blows drain. It joins the plan when it is first needed."""
        return self._plan.variable(self._stats.max_health.value, "Health")

    def healing(self, percent: float) -> list[v.Proc]:
        """The procs that give a living pet a percentage of its maximum."""
        if not (self._states.is_mortal and percent):
            return []
        return self._adding(Stat(percent / 100).times(self._stats.max_health).times(self._presence.present))

    def reviving(self, spell: Spell) -> list[v.Proc]:
        """The procs by which a spell brings a dead pet back."""
        if not self._states.is_mortal:
            return []
        percent = Stat(spell.heal_pct).plus_each(self._stats.effects("revived_health_pct"))
        restoring = self._adding(Stat(0.01).times(percent).times(self._stats.max_health).at_least(1))
        return [*restoring, self._states.ending("dead")]

    def after_a_blow(self) -> list[v.Proc]:
        """The procs that every blow at the pet carries."""
        return [self._checking_if_low(), *(proc._replace(on=v.KILLED) for proc in self._dying)]

    def add_healing_over_time(self) -> None:
        """Adds the healing that auras and `pet.healing_per_s` give."""
        effects, given_per_s = self._stats.effects, self._loadout.pet.healing_per_s
        shares = effects("health_pct_per_s")
        amounts = effects("health_per_s")
        if not (shares or amounts or given_per_s):
            return
        per_s = Stat(0).plus_each(shares, 0.01).times(self._stats.max_health).plus_each(amounts).plus(ONE, given_per_s)
        healing = self._adding(per_s.scaled_by(effects("healing_taken_pct")).times(self._presence.present))
        self._plan.every(HEALING_EVERY_MS, healing, start_ms=HEALING_EVERY_MS)
        self._notes.add(Kind.ASSUMPTION, "Assumption: healing over time on the pet comes once a second.")

    def _adding(self, amount: Stat) -> list[v.Proc]:
        plan = self._plan
        cap = plan.row(self._stats.max_health)
        return [plan.proc(v.ADD_TO_STAT, plan.row(self.current), source=amount, cap=cap), self._checking_if_low()]

    def _checking_if_low(self) -> v.Proc:
        margin = Stat(0).plus(self.current).plus(self._stats.max_health, -LOW_HEALTH_FRACTION)
        return self._plan.proc(v.SET_STAT, self._plan.row(self._states.ensure_low_health()), source=lacks(margin, 0))

    @cached_property
    def _dying(self) -> list[v.Proc]:
        """All blows share these procs, and so one timer for the revival."""
        procs = self._presence.leaving("dead")
        if happiness := self._loadout.happiness:
            procs += happiness.changing(Stat(-self._inputs.rules.death_penalty))
        if (after_s := self._loadout.pet.revive_after_s) is not None:
            procs.append(self._plan.proc(v.START_TIMER, self._add_revival_timer(after_s)))
        return procs

    def _add_revival_timer(self, after_s: float) -> int:
        """The owner waits, and then casts Revive Pet."""
        spell = self._inputs.catalog.spell("revive_pet", 1)
        disclose(spell, self._notes)
        cast_s = Stat(spell.cast_s).plus_each(self._stats.effects("cast_s", [spell.name], general=False))
        row = CARRIER._replace(stream=stream(spell.name))
        revival = self._plan.ability(row, self.reviving(spell), label=self._loadout.prefix + spell.name)
        wait_ms = Stat(to_ms(after_s)).plus(cast_s.at_least(0), 1000)
        return self._plan.timer(Phase.WORLD, revival, wait_ms, self._states.is_in("dead"), rescales=not wait_ms.varies)
