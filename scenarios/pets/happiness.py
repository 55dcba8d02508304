"""A pet's happiness during a fight."""

from ...kernels import vocabulary as v
from ..game.pet_stats import starting_happiness
from ..game.schema import Pet
from ..game.stat_chain import Stat
from ..inputs.fields import to_ms
from ..inputs.notes import Kind, Notes
from ..timeline.builder import PlanBuilder
from .inputs import Inputs
from .upkeep import mood_lasts_s


class Happiness:
    """One pet's happiness. `value` is a variable in the kernel only if the pet's mood could change."""

    def __init__(self, inputs: Inputs, plan: PlanBuilder, notes: Notes, pet: Pet, key: str) -> None:
        self._rules = inputs.rules
        self._plan = plan
        self._notes = notes
        at_pull = starting_happiness(pet, inputs.rules, notes, key)
        self.value = plan.variable(at_pull, "Happiness") if _mood_can_change(inputs, at_pull) else Stat(at_pull)

    def changing(self, amount: Stat) -> list[v.Proc]:
        """The procs that add an amount to it."""
        if not self.value.varies:
            return []
        cap = self._plan.constant(self._rules.most_happiness)
        return [self._plan.proc(v.ADD_TO_STAT, self._plan.row(self.value), source=amount, cap=cap)]

    def add_decay(self, present: Stat, in_combat: Stat) -> None:
        """Makes it fall while the pet is out."""
        if not self.value.varies:
            return
        rules = self._rules
        change = Stat(-rules.decay_at_rest).plus(in_combat, rules.decay_at_rest - rules.decay_in_combat)
        every_ms = to_ms(rules.decay_every_s)
        self._plan.every(every_ms, self.changing(change.times(present)), start_ms=every_ms)
        self._notes.add(
            Kind.ASSUMPTION,
            f"Assumption: happiness falls by {rules.decay_in_combat:,.0f} every {rules.decay_every_s:g} s in "
            "combat, a rate that the core itself calls a guess.",
        )


def _mood_can_change(inputs: Inputs, at_pull: float) -> bool:
    """Whether a death, a meal or plain decay can move happiness into another band."""
    scenario, rules = inputs.scenario, inputs.rules
    if not rules.happiness_changes:
        return False
    if scenario.incoming or any(event.feed for event in scenario.events):
        return True
    lasts_s = min(mood_lasts_s(at_pull, rules, in_combat) for in_combat in (True, False))
    return lasts_s * 1000 <= inputs.longest_ms
