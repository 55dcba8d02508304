"""Resolving: from a validated scenario and the game's tables to a plan for the timeline kernel."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..draft import Packed, Phase
from ..errors import blamed_on
from ..loading import Document, ScenarioLike, check, read_scenario
from ..names import title
from ..rows import Spell
from ..schema import Scenario
from .events import schedule_events, wear_lasting
from .happiness import mood
from .target import Target
from .unit import Unit
from .world import World


@dataclass(frozen=True, eq=False)
class Setup:
    """A scenario, ready to run and to explain."""

    name: str
    source: str
    world: World
    units: list[Unit]
    packed: Packed

    @property
    def scenario(self) -> Scenario:
        return self.world.scenario

    @property
    def notes(self) -> list[str]:
        return list(self.world.notes)

    @property
    def facts(self) -> dict[str, str]:
        """A few lines that describe the setup to a reader."""
        world, unit, scenario = self.world, self.units[0], self.scenario
        pet, stats = unit.pet, unit.stats
        switches = [f"{name} as in {rule_set}" for name, rule_set in scenario.switches.items()]
        facts = {
            "Rules": ", ".join([scenario.rules, *switches]),
            "Pet": f"level {pet.level} {title(unit.family.name)}, {mood(unit.happiness.value, world.rules)}, "
            f"{'behind' if pet.position == 'behind' else 'in front of'} its target",
            "At the pull": f"{stats.attack_power.value:,.0f} attack power, {stats.crit_pct('melee').value:.4g}% crit, "
            f"a swing every {stats.swing_interval_ms.value / 1000:.4g} s",
            "Target": f"level {world.target_level}{' boss' * world.target_is_boss}, {world.target_armor:,.0f} armor",
            "Fight": f"{scenario.fight.length_s:g} s",
            "Buffs": ", ".join(self._titles(pet.buffs)),
            "Debuffs": ", ".join(self._titles(scenario.target.debuffs)),
            "Tuning": ", ".join(f"{key} = {value}" for key, value in scenario.tuning.items()),
        }
        return {label: text for label, text in facts.items() if text}

    def _titles(self, names: tuple[str, ...]) -> list[str]:
        return [title(self.world.catalog.spell_name(name, "")) for name in names]


def load(scenario: ScenarioLike, overrides: Mapping[str, Any] | None = None) -> Setup:
    """Reads, checks and resolves a scenario. Raises ScenarioError for anything wrong with it."""
    return resolve(read_scenario(scenario), overrides)


def resolve(document: Document, overrides: Mapping[str, Any] | None = None) -> Setup:
    scenario = check(document, overrides)
    with blamed_on(document.source):
        world = World(scenario)
        target = Target(world)
        unit = Unit(world, target, scenario.pet)
        chosen = wear_lasting(world, unit)
        unit.wear_own_auras()
        chosen += schedule_events(world, unit, target)
        unit.enter_fight()
        _report_idle(world, chosen, unit.bearer.felt | target.felt)
        rules = world.rules
        events = Phase.LATE_EVENTS if rules.pet_acts_first else Phase.EVENTS
        packed = world.draft.finish(
            world.shortest_ms, world.longest_ms, rules.whole_numbers, rules.least_armor_factor, events
        )
    return Setup(scenario.name or document.name, document.source, world, [unit], packed)


def _report_idle(world: World, chosen: list[Spell], felt: set[str]) -> None:
    if idle := dict.fromkeys(title(spell.name) for spell in chosen if spell.name not in felt):
        world.note(f"No effect on this simulation: {', '.join(idle)}.")
    if not world.scenario.owner.ranged_attack_power and world.scenario.pet.attack_power is None:
        world.note("The owner has no ranged attack power, so the pet inherits none. Set owner.ranged_attack_power.")
