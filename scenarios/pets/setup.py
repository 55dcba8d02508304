"""Resolving: from a validated scenario and the game's tables to a plan for the timeline kernel."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ...kernels import vocabulary as v
from ..game.catalog import Catalog
from ..game.documents import Document
from ..inputs.errors import blamed_on
from ..inputs.names import title
from ..inputs.notes import Kind, Note
from ..timeline.builder import Packed, Phase
from .allies import add_ally, add_owner_shots
from .buffs import aura_named, wear_lasting
from .enemies import add_incoming
from .events import Events
from .hunter import Hunter
from .schema import Scenario, check
from .target import Target
from .unit import Unit
from .upkeep import mood
from .world import Labels, World


@dataclass(frozen=True, eq=False)
class Setup:
    """A scenario, ready to run and to explain."""

    name: str
    document: Document
    world: World
    units: list[Unit]
    packed: Packed

    @property
    def source(self) -> str:
        return self.document.source

    @property
    def scenario(self) -> Scenario:
        return self.world.scenario

    @property
    def tuning(self) -> dict[str, Any]:
        return self.scenario.tuning

    def packed_with(self, tuning: dict[str, Any]) -> Packed:
        """The plan with this tuning in place of the scenario's."""
        return set_up(self.document, self.scenario.model_copy(update={"tuning": tuning})).packed

    @property
    def catalog(self) -> Catalog:
        return self.world.catalog

    @property
    def pet(self) -> Unit:
        """The pet that is out at the pull."""
        return self.units[0]

    @property
    def labels(self) -> Labels:
        return self.world.labels

    @property
    def left_out(self) -> list[str]:
        """The spells that the pet or its owner knows, and that these rules do not simulate."""
        return list(self.world.left_out)

    @property
    def target_level(self) -> int:
        return self.world.target_level

    @property
    def target_armor(self) -> float:
        return self.world.target_armor

    @property
    def notes(self) -> list[Note]:
        return list(self.world.notes)

    @property
    def facts(self) -> dict[str, str]:
        """A few lines that describe the setup to a reader."""
        world, unit, scenario = self.world, self.units[0], self.scenario
        pet, stats, fight, count = unit.pet, unit.stats, scenario.fight, scenario.target.count
        switches = [f"{name} as in {rule_set}" for name, rule_set in scenario.switches.items()]
        who = [pet.name, f"level {pet.level} {title(unit.family.name)}"]
        who += [mood(unit.happiness.value.value, world.rules)] if unit.happiness else []
        who += [f"{'behind' if pet.position == 'behind' else 'in front of'} its target"]
        pull = [f"{stats.spell_power.value:,.0f} spell power"] if "spell_power" in vars(stats) else []
        if unit.family.swings:
            pull = [
                f"{stats.attack_power.value:,.0f} attack power",
                *pull,
                f"{stats.crit_pct('melee').value:.4g}% crit",
            ]
            pull += [f"a swing every {stats.swing_interval_ms.value / 1000:.4g} s"]
        facts = {
            "Rules": ", ".join([scenario.rules, *switches]),
            "Pet": ", ".join(filter(None, who)),
            "At the pull": ", ".join(pull + [f"{stats.max_health.value:,.0f} health" for _ in scenario.incoming[:1]]),
            "Target": f"{f'{count} × ' * (count > 1)}level {world.target_level}{' boss' * world.target_is_boss}, "
            f"{world.target_armor:,.0f} armor",
            "Fight": f"{fight.length_s:g}{f' ± {fight.length_variation_s:g}' * bool(fight.length_variation_s)} s",
            "Pet talents": _ranks(unit.spellbook.pet_build),
            "Owner's talents": _ranks(unit.spellbook.owner_build),
            "Buffs": ", ".join(self._titles(pet.buffs)),
            "Debuffs": ", ".join(self._titles(scenario.target.debuffs)),
            "Tuning": ", ".join(f"{key} = {value}" for key, value in scenario.tuning.items()),
        }
        return {label: text for label, text in facts.items() if text}

    def _titles(self, names: tuple[str, ...]) -> list[str]:
        return [title(self.world.catalog.spell_name(name, "")) for name in names]


def resolve(document: Document, overrides: Mapping[str, Any] | None = None) -> Setup:
    """Checks and resolves a pet scenario. Raises ScenarioError for anything wrong with it."""
    scenario = check(document, overrides)
    with blamed_on(document.source):
        return set_up(document, scenario)


def set_up(document: Document, scenario: Scenario, catalog: Catalog | None = None) -> Setup:
    world = World(document.game, scenario, catalog)
    target = Target(world)
    events = Events(world, target)
    chosen = _put_on_auras(world, events)
    for unit in events.units:
        unit.enter_fight()
        add_incoming(unit)
        if unit.hunter:
            unit.hunter.enter_fight()
        else:
            add_owner_shots(unit)
    if scenario.ally:
        add_ally(events.units[0], scenario.ally, aura_named(world, scenario.ally.casts, "ally.casts", 80))
    events.schedule()
    _report(world, events.units, chosen, "sweep" in document.data)
    rules = world.rules
    phase = Phase.LATE_EVENTS if rules.pet_acts_first else Phase.EVENTS
    packed = world.draft.finish(
        world.shortest_ms, world.longest_ms, rules.whole_numbers, rules.least_armor_factor, phase
    )
    return Setup(scenario.name or document.name, document, world, events.units, packed)


def _put_on_auras(world: World, events: Events) -> list[str]:
    """Gives the names of all that the user chose, which are owed an answer if they do nothing."""
    chosen, dispelled = [], events.dispelled
    for unit in events.units:
        chosen += [*unit.spellbook.chosen, *wear_lasting(unit, dispelled)]
        if world.scenario.owner.rotation:
            unit.hunter = Hunter(unit)
            unit.hunter.wear_own_auras()
        unit.wear_own_auras()
    if ally := world.scenario.ally:
        events.units[0].bearer.wear_at_times(aura_named(world, ally.casts, "ally.casts", 80))
    return chosen + events.declare()


def _report(world: World, units: list[Unit], chosen: list[str], has_sweep: bool) -> None:
    bearers, rows = [units[0].target, *(unit.bearer for unit in units)], world.catalog.spells.rows
    felt = {name for bearer in bearers for name in bearer.felt if bearer.mattered(name)}
    for bearer in bearers:
        for name, worn in bearer.worn.items():
            if name in felt:
                world.disclose(worn.row)
            elif worn.aura != v.NONE and name not in bearer.set_off:
                del world.labels.auras[worn.aura]

    def matters(name: str) -> bool:
        if name in felt:
            return True
        if name not in rows:
            return False
        spell = world.catalog.spell(name, 1)
        return any(each.name in felt for each in world.brought_by(spell, (*spell.brings, *spell.talent_brings)))

    if world.left_out:
        world.notes.extend([left_out_note(world.left_out)])
    beyond = ", beyond the owner's given stats" if units[0].hunter else ""
    if idle := [title(name) for name in dict.fromkeys(chosen) if not matters(name) and name not in world.left_out]:
        world.notes.add(Kind.NO_EFFECT, f"No effect on this simulation{beyond}: {', '.join(idle)}.")
    if world.scenario.owner.rotation and (
        world.scenario.owner.ranged_crits_per_s or world.scenario.owner.ranged_hits_per_s
    ):
        world.notes.add(
            Kind.UNUSED, "The hunter is simulated, so owner.ranged_crits_per_s and ranged_hits_per_s are not used."
        )
    family, scenario = units[0].family, world.scenario
    if family.owner_class and not getattr(scenario.owner, family.owner_power) and scenario.pet.attack_power is None:
        stat = family.owner_power
        world.notes.add(
            Kind.ADVICE, f"The owner has no {stat.replace('_', ' ')}, so the pet inherits none. Set owner.{stat}."
        )
    if has_sweep:
        world.notes.add(Kind.UNUSED, "The [sweep] table is used only by `petbalance sweep`.")


def left_out_note(spells: Iterable[str]) -> Note:
    return Note(Kind.LEFT_OUT, f"Not modelled under these rules: {', '.join(map(title, spells))}.")


def _ranks(build: Mapping[str, int]) -> str:
    return ", ".join(f"{title(name)} {rank}" for name, rank in build.items())
