"""The comings and goings of a short-lived summon: on cooldown from the pull, or by its owner's proc."""

from ...kernels import vocabulary as v
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..game.summoning import arrival_chance
from ..inputs.fields import to_ms
from ..inputs.names import stream, title
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Phase, PlanBuilder
from ..timeline.plan import SummoningRows
from ..timeline.rows import chance
from .inputs import Inputs
from .roster import times_ms
from .unit import Unit

USUAL_WEAPON_HITS_PER_S = 0.8  # Assumption: a two-handed weapon's swings, and a strike every three seconds.


class Arrivals:
    """Brings one pack, or one pet, into the fight.

    Parameters
    ----------
    inputs : Inputs
    plan : PlanBuilder
    notes : Notes
    pack : list of Unit
    in_combat : Stat
        Above 0 while the owner has something to hit.
    """

    def __init__(self, inputs: Inputs, plan: PlanBuilder, notes: Notes, pack: list[Unit], in_combat: Stat) -> None:
        self._inputs = inputs
        self._plan = plan
        self._notes = notes
        self._pack = pack
        self._in_combat = in_combat
        self._family = pack[0].family
        self._summoning = pack[0].loadout.summoning
        self._lasts_ms = to_ms(self._summoning.lasts_s or 0)
        returns_s = self._summoning.returns_s
        self._returns_ms = to_ms(returns_s) if returns_s else v.NEVER_MS
        self._is_by_chance = bool(self._family.proc_talent or self._family.least_count)

    def schedule(self) -> None:
        """Adds every arrival and departure."""
        plan = self._plan
        if not self._lasts_ms:
            for unit in self._pack:
                plan.opening += self._waking(unit)
            return
        self._note_how_long()
        if not self._family.proc_talent:
            self._mark_lives()
        if self._is_by_chance:
            self._add_by_chance()
            return
        for copy, unit in enumerate(self._pack):
            plan.opening += [unit.loadout.states.entering("dismissed")] if self._delay_ms(copy) else self._waking(unit)
        for at_ms in self._times_ms():
            for copy, unit in enumerate(self._pack):
                arrives_ms = at_ms + self._delay_ms(copy)
                if arrives_ms > 0:
                    self._at(arrives_ms, self._arriving(unit))
                self._at(arrives_ms + self._lasts_ms, unit.state.presence.leaving("dismissed"))

    def schedule_readings(self) -> None:
        """Adds the moments at which amounts are fixed. Called after the events, so that those of the instant count."""
        if self._is_by_chance:
            return
        for copy, unit in enumerate(self._pack):
            if unit.state.reading_owner:
                for at_ms in self._times_ms():
                    self._at(at_ms + self._delay_ms(copy), unit.state.reading_owner)

    def _times_ms(self) -> list[int]:
        return times_ms(0, self._returns_ms, self._inputs.longest_ms)

    def _delay_ms(self, copy: int) -> int:
        return to_ms(copy * self._family.arrives_every_s)

    def _at(self, at_ms: int, procs: list[v.Proc]) -> None:
        if at_ms <= self._inputs.longest_ms:
            self._plan.schedule(at_ms, procs)

    def _note_how_long(self) -> None:
        is_regular = self._summoning.returns_s and not self._family.proc_talent
        how_often = f", every {self._returns_ms / 1000:g} s" if is_regular else " at a time"
        text = f"It is summoned for {self._lasts_ms / 1000:g} s{how_often}; DPS is over the whole fight."
        self._notes.add(Kind.ADVICE, text)

    def _mark_lives(self) -> None:
        """Schedules an aura that lasts as long as each life, from which results count summonings."""
        aura = self._pack[0].loadout.auras.new_aura("summoning", is_shown=False)
        self._show(SummoningRows(aura=aura.row))
        for at_ms in self._times_ms():
            self._at(at_ms, [self._plan.proc(v.APPLY_AURA, aura.row, duration_ms=self._lasts_ms)])

    def _counting_lives(self, talent: str) -> list[v.Proc]:
        """The procs that count a life's beginning, and later its end."""
        plan = self._plan
        rows = SummoningRows(begun=talent, ended=f"{talent} ended")
        if not self._show(rows):
            return []
        ending = plan.timer(Phase.WORLD, plan.carrier([plan.counting(rows.ended)]), Stat(self._lasts_ms - 1))
        return [plan.counting(rows.begun), plan.proc(v.START_TIMER, ending)]

    def _show(self, rows: SummoningRows) -> bool:
        """Gives results a damage per summoning, unless several pets take turns. Says whether it did."""
        if not self._inputs.scenario.stable:
            self._plan.labels.summoning.append(rows)
        return not self._inputs.scenario.stable

    def _waking(self, unit: Unit) -> list[v.Proc]:
        """The procs that start a pet's idle time and its script."""
        idle_s = self._family.idle_s
        idling = [unit.loadout.states.entering("idle")._replace(duration_ms=to_ms(idle_s))] if idle_s else []
        return [*idling, *unit.starting]

    def _arriving(self, unit: Unit) -> list[v.Proc]:
        """The procs that bring a new one, which is alive and whole whatever became of the last."""
        states = unit.loadout.states
        procs = [*self._waking(unit), states.ending("dismissed")]
        if states.is_mortal:
            procs += [states.ending("dead"), *unit.state.health.healing(100)]
        return procs

    # A pack whose size or time is random comes and goes on timers, as the schedule is the same for every timeline.

    def _add_by_chance(self) -> None:
        plan = self._plan
        plan.opening += [unit.loadout.states.entering("dismissed") for unit in self._pack]
        procs = self._counting_lives(self._family.proc_talent) if self._family.proc_talent else []
        for copy in range(len(self._pack)):
            odds = chance(100 * arrival_chance(len(self._pack), self._family.least_count, copy))
            procs.append(self._add_life(copy)._replace(chance=odds, purpose=stream("count")))  # One roll for all.
        timer = plan.timer(Phase.WORLD, plan.carrier(procs, f"{self._pack[0].loadout.prefix}summoning"), ONE)
        summoning = plan.proc(v.START_TIMER, timer)
        if self._family.proc_talent:
            self._add_owners_hits(self._family.proc_talent, summoning)
            return
        for at_ms in self._times_ms():
            self._at(at_ms, [summoning])

    def _add_life(self, copy: int) -> v.Proc:
        """Adds the timers of one member's arrival and departure. Returns the proc that starts them."""
        plan = self._plan
        unit = self._pack[copy]
        leaving = plan.timer(Phase.WORLD, plan.carrier(unit.state.presence.leaving("dismissed")), Stat(self._lasts_ms))
        procs = [*unit.state.reading_owner, *self._arriving(unit), plan.proc(v.START_TIMER, leaving)]
        return plan.proc(v.START_TIMER, plan.timer(Phase.WORLD, plan.carrier(procs), Stat(self._delay_ms(copy))))

    def _add_owners_hits(self, talent: str, summoning: v.Proc) -> None:
        """Adds the owner's weapon hits, each of which may summon the pack once its cooldown is over."""
        plan = self._plan
        hits_per_s = self._hits_per_s()
        if not hits_per_s:
            return
        cooling = self._pack[0].loadout.auras.new_aura("summoning cooldown", is_shown=False)
        odds = chance(min(self._rank(talent) * self._family.proc_pct_per_rank, 100))
        procs = [summoning, plan.proc(v.APPLY_AURA, cooling.row, duration_ms=self._returns_ms)]
        procs = [proc._replace(chance=odds, purpose=stream(talent)) for proc in procs]
        is_ready = all_of(self._in_combat, lacks(cooling.stacks))
        hit = plan.carrier(plan.only_while(is_ready, procs), "owner's weapon")
        plan.timer(Phase.WORLD, hit, Stat(1000 / hits_per_s), repeats=True, irregular=True)

    def _hits_per_s(self) -> float:
        given = self._inputs.scenario.owner.melee_hits_per_s
        if given is None:
            text = f"Assumption: the owner lands {USUAL_WEAPON_HITS_PER_S:g} weapon hits a second."
            self._notes.add(Kind.ASSUMPTION, f"{text} Set owner.melee_hits_per_s.")
            return USUAL_WEAPON_HITS_PER_S
        return given

    def _rank(self, talent: str) -> int:
        """The owner's rank in the talent that summons the pack. An owner without it is taken to have the highest."""
        loadout = self._pack[0].loadout
        loadout.auras.relied_on.add(talent)
        if rank := loadout.spellbook.owner_build.get(talent):
            return rank
        rank = next((each.max_rank for each in loadout.spellbook.owner_tree if each.name == talent), 1)
        text = f"Assumption: the owner has rank {rank} of {title(talent)}. Set owner.talents.{talent}."
        self._notes.add(Kind.ASSUMPTION, text)
        return rank
