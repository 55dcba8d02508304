"""The target dummy: its debuffs, its shields, its phases, and when it can be attacked."""

import functools
from collections.abc import Sequence

from ...kernels import vocabulary as v
from ..game.stat_chain import ONE, ZERO, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..inputs.notes import Kind
from ..timeline.builder import Phase
from .aura_set import Bearer
from .world import World

SHIELD = "shield"


class Target(Bearer):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.shields: list[tuple[int, Sequence[str]]] = []
        fight, events = world.scenario.fight, world.scenario.events
        self.breaks: dict[str, int] = {}
        self.in_combat = self._break("out_of_combat") if any(event.rest_s for event in events) else ONE
        in_reach = self._break("downtime") if any(event.downtime_s for event in events) else ONE
        self.reachable = all_of(self.in_combat, in_reach)
        for name, fraction in (("below_35", fight.below_35_fraction), ("below_20", fight.below_20_fraction)):
            self.states[name] = functools.cache(functools.partial(self._last_part, name, fraction))

    @functools.cached_property
    def armor(self) -> Stat:
        armor = Stat(self.world.target_armor, "Target's armor", "target.armor")
        return armor.scaled_by(self.effects("armor_pct")).floored(self.world.rules.whole_numbers)

    @functools.cached_property
    def resistance(self) -> float:
        own = self.world.scenario.target.resistance
        resistance = Stat(own).plus_each(self.effects("resistance_flat") if own else ())
        if resistance.varies:
            self.world.notes.add(Kind.NOT_MODELLED, "Not modelled: changes to the target's resistance after the pull.")
        return max(resistance.value, 0)

    def _break(self, name: str) -> Stat:
        self.breaks[name], stacks = self.new_aura(name)
        return lacks(stacks)

    def _last_part(self, name: str, fraction: float) -> Stat:
        if not fraction:
            return ZERO
        draft, (aura, stacks) = self.world.draft, self.new_aura(name)
        start = {"start_ms": 0, "start_ppm": round(1e6 * (1 - fraction))}
        grid_ms = max(to_ms(self.world.rules.execute_check_s), 1)
        draft.timer(
            Phase.WORLD, draft.carrier([draft.proc(v.APPLY_AURA, aura)]), ONE, ONE, **start, start_grid_ms=grid_ms
        )
        return stacks

    def new_shield(self, schools: Sequence[str]) -> int:
        """Each shield is a pool of its own. Older ones absorb first."""
        aura, _ = self.new_aura(f"{SHIELD}_{len(self.shields) + 1}" if self.shields else SHIELD, is_shield=True)
        self.shields.append((aura, schools))
        return aura

    def shields_against(self, school: str) -> list[int]:
        return [aura for aura, schools in self.shields if not schools or school in schools]
