"""Whether a pet is there to attack: its health and death, its absences, and its way to the target."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.stat_chain import ONE, ZERO, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..inputs.notes import Kind
from ..timeline.builder import CARRIER, Phase, stream

if TYPE_CHECKING:
    from .unit import Unit

LOW_HEALTH = 0.35
CHARGE_RANGE_YD = (8, 25)
HEALING_EVERY_MS = 1000


class Life:
    """Each state is an aura, made only if the scenario can bring it about. All must exist before `present` is read."""

    def __init__(self, unit: Unit) -> None:
        self.unit, self.world, self.draft = unit, unit.world, unit.world.draft
        self._states: dict[str, tuple[int, Stat]] = {}
        self._routes: dict[float, list[v.Proc]] = {}
        self.is_mortal = bool(self.world.scenario.incoming)
        if self.is_mortal:
            self.state("dead")
        unit.bearer.states |= {
            "dead": lambda: self.is_in("dead"),
            "travelling": lambda: self.is_in("travelling"),
            "in_charge_range": lambda: self.is_in("in_charge_range"),
            "low_health": lambda: self._is_low,
        }

    def state(self, name: str, shown: bool = True) -> int:
        if name not in self._states:
            self._states[name] = self.unit.bearer.new_aura(name, shown=shown)
        return self._states[name][0]

    def is_in(self, name: str) -> Stat:
        return self._states[name][1] if name in self._states else ZERO

    @cached_property
    def summoned(self) -> Stat:
        return all_of(lacks(self.is_in("dismissed")), lacks(self.is_in("stabled")))

    @cached_property
    def present(self) -> Stat:
        return all_of(self.summoned, lacks(self.is_in("dead")))

    @cached_property
    def engaged(self) -> Stat:
        return all_of(self.present, self.unit.target.reachable)

    @cached_property
    def in_range(self) -> Stat:
        busy = Stat(0).plus_each(self.unit.bearer.effects("channelling") if self.is_mortal else ())
        return all_of(self.engaged, lacks(self.is_in("travelling")), lacks(busy))

    def leaving(self, state: str) -> list[v.Proc]:
        """A pet that dies or goes loses its timed auras. Its DoTs are the target's, and stay."""
        listed = self.unit.bearer.from_pull
        fading = [
            self.draft.proc(v.REMOVE_AURA, aura)
            for spell, aura in self.unit.bearer.timed()
            if spell.name not in listed and not (self.unit.hunter and spell.reaches_owner)
        ]
        return [self.draft.proc(v.APPLY_AURA, self.state(state)), *fading]

    # Health.

    @cached_property
    def health(self) -> Stat:
        return self.draft.variable(self.unit.stats.max_health.value, "Health")

    @cached_property
    def _is_low(self) -> Stat:
        """Set by a proc, as effects that wait for it may in turn change the maximum that it rests on."""
        return self.draft.variable(0, "Low health") if self.is_mortal else ZERO

    def _noticing(self) -> v.Proc:
        margin = Stat(0).plus(self.health).plus(self.unit.stats.max_health, -LOW_HEALTH)
        return self.draft.proc(v.SET_STAT, self.draft.row(self._is_low), source=lacks(margin, 0))

    def _adding_health(self, amount: Stat) -> list[v.Proc]:
        draft, cap = self.draft, self.draft.row(self.unit.stats.max_health)
        return [draft.proc(v.ADD_TO_STAT, draft.row(self.health), source=amount, cap=cap), self._noticing()]

    def healing(self, percent: float) -> list[v.Proc]:
        if not (self.is_mortal and percent):
            return []
        return self._adding_health(Stat(percent / 100).times(self.unit.stats.max_health).times(self.present))

    def reviving(self, spell: Spell) -> list[v.Proc]:
        if not self.is_mortal:
            return []
        percent = Stat(spell.heal_pct).plus_each(self.unit.bearer.effects("revived_health_pct"))
        restored = self._adding_health(Stat(0.01).times(percent).times(self.unit.stats.max_health).at_least(1))
        return [*restored, self.draft.proc(v.REMOVE_AURA, self.state("dead"))]

    def after_a_blow(self) -> list[v.Proc]:
        return [self._noticing(), *(proc._replace(on=v.KILLED) for proc in self._dying)]

    @cached_property
    def _dying(self) -> list[v.Proc]:
        unit, world, draft = self.unit, self.world, self.draft
        procs = self.leaving("dead") + (
            unit.happiness.changing(Stat(-world.rules.death_penalty)) if unit.happiness else []
        )
        if unit.pet.revive_after_s is not None:
            spell = world.catalog.spell("revive_pet", 1)
            world.disclose(spell)
            cast_s = Stat(spell.cast_s).plus_each(unit.bearer.effects("cast_s", spell.all_tags[:1], general=False))
            revival = draft.ability(CARRIER._replace(stream=stream(spell.name)), self.reviving(spell))
            world.labels.abilities[revival] = unit.bearer.prefix + spell.name
            wait_ms = Stat(to_ms(unit.pet.revive_after_s + max(cast_s.value, 0)))
            procs.append(draft.proc(v.START_TIMER, draft.timer(Phase.WORLD, revival, wait_ms, self.is_in("dead"))))
        return procs

    def heal_over_time(self) -> None:
        effects, max_health = self.unit.bearer.effects, self.unit.stats.max_health
        per_s = Stat(0).plus_each(effects("health_pct_per_s"), 0.01).times(max_health)
        per_s.plus_each(effects("health_per_s")).plus(ONE, self.unit.pet.healing_per_s)
        if effects("health_pct_per_s") or effects("health_per_s") or self.unit.pet.healing_per_s:
            healed = self._adding_health(per_s.scaled_by(effects("healing_taken_pct")).times(self.present))
            self.draft.every(HEALING_EVERY_MS, healed, start_ms=HEALING_EVERY_MS)
            self.world.notes.add(Kind.ASSUMPTION, "Assumption: healing over time on the pet comes once a second.")

    # Travel.

    def expect_travel(self) -> None:
        self.state("travelling")
        self.state("in_charge_range", shown=False)

    def arriving(self) -> list[v.Proc]:
        states = [name for name in ("travelling", "in_charge_range") if name in self._states]
        return [self.draft.proc(v.REMOVE_AURA, self.state(name)) for name in states]

    def setting_out(self, distance_yd: float) -> list[v.Proc]:
        if distance_yd and distance_yd not in self._routes:
            self._routes[distance_yd] = self._route(distance_yd)
        return self._routes.get(distance_yd, [])

    def _route(self, distance_yd: float) -> list[v.Proc]:
        """Two legs, so that Charge can be used on the second. A change of speed rescales the leg in progress."""
        draft, (nearest_yd, farthest_yd) = self.draft, CHARGE_RANGE_YD
        speed = self.unit.family.speed_yd_per_s
        self.world.notes.add(
            Kind.ASSUMPTION, f"Assumption: the pet runs {speed:g} yd a second, and attacks only once it has arrived."
        )
        faster = Stat(1).scaled_by(self.unit.bearer.effects("move_speed_pct")).at_least(0.01).plus(ONE, -1)

        def leg(length_yd: float, then: list[v.Proc]) -> v.Proc:
            time_ms = Stat(1000 * length_yd / speed).then(v.HASTEN, faster)
            return draft.proc(
                v.START_TIMER, draft.timer(Phase.WORLD, draft.carrier(then), time_ms, self.is_in("travelling"))
            )

        near = [leg(min(distance_yd, farthest_yd), self.arriving())]
        near += [draft.proc(v.APPLY_AURA, self.state("in_charge_range"))] if distance_yd >= nearest_yd else []
        start = [leg(distance_yd - farthest_yd, near)] if distance_yd > farthest_yd else near
        return [draft.proc(v.APPLY_AURA, self.state("travelling")), *start]
