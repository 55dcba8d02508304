"""The stretches of a fight that a condition can test: by the target's health, and by the clock."""

from itertools import pairwise

from ...kernels import vocabulary as v
from ..game.stat_chain import ONE, ZERO, Stat
from ..inputs.fields import to_ms
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Phase, PlanBuilder
from .aura_slots import AuraSlots
from .inputs import Inputs
from .schema import Fight

_WHOLE_FIGHT_PPM = 1_000_000


class Phases:
    """Each phase is a stat that is 0 until the phase begins, and then 1. It joins the plan when first asked for."""

    def __init__(self, inputs: Inputs, plan: PlanBuilder, notes: Notes, target_auras: AuraSlots) -> None:
        self._inputs = inputs
        self._health = inputs.scenario.target.health
        self._plan = plan
        self._notes = notes
        self._target_auras = target_auras
        self._by_health_pct: dict[float, Stat] = {}
        self._by_start: dict[tuple[int, int], Stat] = {}

    def below(self, health_pct: float) -> Stat:
        """An execute phase. It follows the target's health if that is given, and is otherwise the fight's last part."""
        if health_pct <= 0:
            return ZERO
        if health_pct > 100:
            return ONE
        if health_pct not in self._by_health_pct:
            self._by_health_pct[health_pct] = self._add_execute_phase(health_pct)
        return self._by_health_pct[health_pct]

    def from_time(self, at_ms: int) -> Stat:
        """The fight from this time on."""
        return self._ensure_timed(start_ppm=0, start_ms=min(at_ms, v.NEVER_MS))

    def less_left_than(self, left_ms: int) -> Stat:
        """The end of the fight, once less than this is left of it."""
        return self._ensure_timed(start_ppm=_WHOLE_FIGHT_PPM, start_ms=1 - min(left_ms, v.NEVER_MS))

    def note_time_left(self, key: str) -> None:
        """Warns that a line which tests the time left cannot foresee a kill."""
        if self._health:
            self._notes.add(Kind.ADVICE, f"{key} counts the time left until fight.length_s, not until the target dies.")

    def _add_execute_phase(self, health_pct: float) -> Stat:
        if self._health:
            start_ms, start_ppm = v.NEVER_MS, 0
        elif fraction := _fraction_below(self._inputs.scenario.fight, health_pct):
            start_ms, start_ppm = 0, round(_WHOLE_FIGHT_PPM * (1 - fraction))
        else:
            return ZERO
        plan = self._plan
        aura = self._target_auras.new_aura(f"below_{health_pct:g}")
        plan.timer(
            Phase.WORLD,
            plan.carrier([plan.proc(v.APPLY_AURA, aura.row)]),
            ONE,
            start_ms=start_ms,
            start_ppm=start_ppm,
            start_grid_ms=self._check_interval_ms(health_pct),
            start_health=(self._health or 0) * health_pct / 100,
        )
        return aura.stacks

    def _check_interval_ms(self, health_pct: float) -> int:
        """How often a threshold is looked at. Feeding Frenzy's is polled, and so are both of the fight's fractions."""
        is_polled = health_pct == 35 or (health_pct == 20 and not self._health)
        return max(to_ms(self._inputs.rules.execute_check_s), 1) if is_polled else 1

    def _ensure_timed(self, start_ppm: int, start_ms: int) -> Stat:
        if (start_ppm, start_ms) not in self._by_start:
            plan = self._plan
            has_begun = self._by_start[start_ppm, start_ms] = plan.variable(0, "")
            beginning = plan.carrier([plan.proc(v.SET_STAT, plan.row(has_begun))])
            plan.timer(Phase.WORLD, beginning, ONE, start_ms=start_ms, start_ppm=start_ppm)
        return self._by_start[start_ppm, start_ms]


def _fraction_below(fight: Fight, health_pct: float) -> float:
    """The share of a fight in which its target is below a health. Health falls evenly between the shares given."""
    known = {0: 0.0, 20: fight.below_20_fraction, 35: fight.below_35_fraction, 100: 1.0}
    low, high = next((low, high) for low, high in pairwise(known) if health_pct <= high)
    if health_pct == high:
        return known[high]
    return known[low] + (known[high] - known[low]) * (health_pct - low) / (high - low)
