"""Happiness during a fight, and its damage factor."""

from ...kernels import vocabulary as v
from ..game.pet_stats import happiness_factor, starting_happiness
from ..game.schema import Pet
from ..game.stat_chain import Stat
from ..inputs.fields import to_ms
from ..inputs.notes import Kind
from .upkeep import mood_lasts_s
from .world import World


class Happiness:
    """A variable in the kernel only if it could change band; otherwise a constant."""

    def __init__(self, world: World, pet: Pet, key: str) -> None:
        self.world, self.rules = world, world.rules
        value = starting_happiness(pet, self.rules, world.notes, key)
        scenario = world.scenario
        lasts_s = min(mood_lasts_s(value, self.rules, in_combat) for in_combat in (True, False))
        changes = (
            scenario.incoming or any(event.feed for event in scenario.events) or lasts_s * 1000 <= world.longest_ms
        )
        self.value = (
            world.draft.variable(value, "Happiness") if changes and self.rules.happiness_changes else Stat(value)
        )

    def factor(self) -> Stat:
        return happiness_factor(self.value, self.rules)

    def changing(self, amount: Stat) -> list[v.Proc]:
        if not self.value.varies:
            return []
        draft = self.world.draft
        cap = draft.constant(self.rules.most_happiness)
        return [draft.proc(v.ADD_TO_STAT, draft.row(self.value), source=amount, cap=cap)]

    def decay(self, present: Stat, in_combat: Stat) -> None:
        if self.value.varies:
            rules, every_ms = self.rules, to_ms(self.rules.decay_every_s)
            loss = Stat(-rules.decay_at_rest).plus(in_combat, rules.decay_at_rest - rules.decay_in_combat)
            self.world.draft.every(every_ms, self.changing(loss.times(present)), start_ms=every_ms)
            self.world.notes.add(
                Kind.ASSUMPTION,
                f"Assumption: happiness falls by {rules.decay_in_combat:,.0f} every {rules.decay_every_s:g} s in "
                "combat, a rate that the core itself calls a guess.",
            )
