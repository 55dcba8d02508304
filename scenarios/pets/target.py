"""The target dummy: its debuffs, shields and execute phases, when it can be attacked, and its defences."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game import combat
from ..game.pet_rows import Spell
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.notes import Kind, Notes
from ..timeline.builder import PlanBuilder
from ..timeline.rows import NO_RESIST, partial_resist
from .aura_slots import AuraSlots
from .conditions import ConditionCompiler
from .inputs import Inputs
from .phases import Phases

SHIELD = "shield"


class Shield(NamedTuple):
    aura: int
    schools: Sequence[str]  # Empty for all.


class TargetStates:
    """The target's places in the plan: its auras, its shields, the breaks in the fight, and its execute phases.

    Attributes
    ----------
    breaks : dict of str to int
        The aura for "out_of_combat" and for "downtime", if the scenario has such events.
    in_combat, reachable : Stat
        1 outside rests; and 1 outside both rests and downtime.
    phases : Phases
    """

    def __init__(self, inputs: Inputs, plan: PlanBuilder, notes: Notes) -> None:
        self.auras = AuraSlots(plan, notes)
        self.shields: list[Shield] = []
        self.breaks: dict[str, int] = {}
        events = inputs.scenario.events
        self.in_combat = self._add_break("out_of_combat") if any(event.rest_s for event in events) else ONE
        in_reach = self._add_break("downtime") if any(event.downtime_s for event in events) else ONE
        self.reachable = all_of(self.in_combat, in_reach)
        self.phases = Phases(inputs, plan, notes, self.auras)

    def _add_break(self, name: str) -> Stat:
        """Adds the aura for a kind of break. Returns a stat that is 1 outside such breaks."""
        aura = self.auras.new_aura(name)
        self.breaks[name] = aura.row
        return lacks(aura.stacks)

    def add_shield(self, schools: Sequence[str]) -> int:
        """Adds a shield, and returns its aura. Each is a pool of its own, and older ones absorb first."""
        name = f"{SHIELD}_{len(self.shields) + 1}" if self.shields else SHIELD
        aura = self.auras.new_aura(name, is_shield=True).row
        self.shields.append(Shield(aura, schools))
        return aura

    def shields_against(self, school: str) -> list[int]:
        """The auras that absorb damage of a school, in order."""
        return [shield.aura for shield in self.shields if not shield.schools or school in shield.schools]


class Target:
    """The target's defences, once all its debuffs are known. Each is built when an attack first meets it."""

    def __init__(self, inputs: Inputs, notes: Notes, states: TargetStates) -> None:
        self._inputs = inputs
        self._notes = notes
        self.states = states
        conditions = ConditionCompiler(inputs.catalog, notes, [states.auras], {}, states.phases)
        self.effects = states.auras.close(conditions.compile_row)
        self._resists: dict[int, v.Resist] = {}  # By the attacker's level.

    @cached_property
    def armor(self) -> Stat:
        armor = Stat(self._inputs.target_armor, "Target's armor", "target.armor")
        return armor.scaled_by(self.effects.use("armor_pct")).floored(self._inputs.rules.whole_numbers)

    @cached_property
    def _resistance(self) -> float:
        resistance = Stat(self._inputs.scenario.target.resistance)
        if resistance.value:
            resistance.plus_each(self.effects.use("resistance_flat"))
        if resistance.varies:
            self._notes.add(Kind.NOT_MODELLED, "Not modelled: changes to the target's resistance after the pull.")
        return max(resistance.value, 0)

    @property
    def block_value(self) -> float:
        given = self._inputs.scenario.target.block_value
        return self._inputs.defender.block_value if given is None else given

    def resist(self, spell: Spell, attacker_level: int) -> v.Resist:
        """The partial resists that a spell meets."""
        if spell.school == "physical" or self._is_binary(spell):
            return NO_RESIST
        if attacker_level not in self._resists:
            average = combat.average_resist(self._inputs.rules, self._inputs.defender, attacker_level, self._resistance)
            self._resists[attacker_level] = partial_resist(average, combat.resist_chances(average))
        return self._resists[attacker_level]

    def whole_resist_pct(self, spell: Spell, attacker_level: int) -> float:
        """What resistance adds to the chance that a binary spell misses."""
        if spell.school == "physical" or spell.table != "spell" or not self._is_binary(spell):
            return 0
        return 100 * combat.resisted_share(self._inputs.rules, self._inputs.defender, attacker_level, self._resistance)

    def _is_binary(self, spell: Spell) -> bool:
        return spell.binary and self._inputs.rules.has_binary_spells

    def chances(
        self, attacker_level: int, table: str, *, is_swing: bool = False, expertise: float = 0, in_front: bool = False
    ) -> combat.Chances:
        """`combat.base_chances` against this target. The reader is told of any assumption in them."""
        rules, defender = self._inputs.rules, self._inputs.defender
        self._notes.extend(combat.table_notes(rules, defender, attacker_level))
        return combat.base_chances(
            rules, defender, attacker_level, table, is_swing=is_swing, expertise=expertise, in_front=in_front
        )
