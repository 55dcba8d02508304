"""Resolving: from a validated scenario and the game's tables to a plan for the timeline kernel."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..game.catalog import Catalog, shared_catalog
from ..game.documents import Document
from ..game.spellbook import assumed_coefficients
from ..inputs.errors import blamed_on
from ..inputs.fields import to_ms
from ..inputs.names import title
from ..inputs.notes import Kind, Note, Notes
from ..timeline.builder import Phase, PlanBuilder
from ..timeline.plan import Labels, Packed
from . import unused_choices
from .allies import add_ally, ally_spell
from .aura_slots import AuraSlots
from .buffs import wear_listed
from .events import EventScheduler, declare_events, dispelled_auras
from .facts import describe
from .gear import with_gear
from .hunter_loadout import HunterLoadout, equip_hunter
from .hunter_sheet import with_extra_stats
from .inputs import Inputs, read_inputs
from .loadout import Loadout, new_loadout, wear_own_auras
from .metrics import metrics_of, note_health
from .pet_priorities import read_pet_lines, wear_tested_dots
from .roster import Roster
from .schema import Scenario, check
from .target import Target, TargetStates
from .unit import Unit, add_unit


@dataclass(frozen=True, eq=False)
class Setup:
    """A scenario, ready to run and to explain."""

    name: str
    document: Document
    scenario: Scenario  # Resolving it again gives this plan. That of `inputs` has the owner's extra stats added in.
    inputs: Inputs
    pet: Unit  # The one that is out at the pull.
    units: list[Unit]  # Every pet that is ever out.
    packed: Packed
    labels: Labels
    metrics: tuple[str, ...]  # The columns worth summarising, the main one first.
    left_out: list[str]  # The spells that a pet or its owner knows, and that these rules do not simulate.
    notes: list[Note]

    @property
    def source(self) -> str:
        return self.document.source

    @property
    def tuning(self) -> dict[str, Any]:
        return self.scenario.tuning

    def packed_with(self, tuning: dict[str, Any]) -> Packed:
        """The plan with this tuning in place of the scenario's."""
        return set_up(self.document, self.scenario.model_copy(update={"tuning": tuning})).packed

    @property
    def catalog(self) -> Catalog:
        return self.inputs.catalog

    @property
    def target_level(self) -> int:
        return self.inputs.defender.level

    @property
    def target_armor(self) -> float:
        return self.inputs.target_armor

    @property
    def facts(self) -> dict[str, str]:
        """A few lines that describe the setup to a reader."""
        return describe(self.inputs, self.pet)

    def pets_before_the_fight(self) -> list[Loadout]:
        """The pet and each one in the stable, with all that it knows, whether or not this fight has a use for it."""
        plan, notes = PlanBuilder(), Notes()  # Neither is kept.
        pets = {"pet": self.scenario.pet} | {f"stable.{name}": pet for name, pet in self.scenario.stable.items()}
        return [
            new_loadout(self.inputs, plan, notes, pet, AuraSlots(plan, notes), key=key) for key, pet in pets.items()
        ]


def resolve(document: Document, overrides: Mapping[str, Any] | None = None) -> Setup:
    """Checks and resolves a pet scenario.

    Parameters
    ----------
    document : Document
    overrides : mapping, optional
        Values by dotted key, which replace the document's.

    Returns
    -------
    Setup

    Raises
    ------
    ScenarioError
        For anything that is wrong with the scenario.
    """
    scenario = check(document, overrides)
    with blamed_on(document.source):
        return set_up(document.noting(overrides), scenario)


def set_up(document: Document, scenario: Scenario, catalog: Catalog | None = None) -> Setup:
    """Resolves a scenario that has been checked, with its own catalog unless one is given."""
    plan = PlanBuilder()
    notes = Notes()
    notes.extend(document.all_notes)
    scenario = with_gear(scenario, document.game, notes)
    catalog = catalog or shared_catalog(document.game, scenario.customisation())
    inputs = read_inputs(with_extra_stats(scenario, catalog), catalog, notes)

    # Stage 1: every spell, aura and state that anyone can have.
    target_states = TargetStates(inputs, plan, notes)
    roster = Roster(inputs, plan, notes, target_states.auras)
    chosen, hunter = _equip(inputs, plan, notes, roster)
    declared = declare_events(inputs, notes, roster, target_states)

    # Stage 2: stats, abilities and procs.
    target = Target(inputs, notes, target_states)
    teams = {
        name: [add_unit(inputs, plan, notes, loadout, hunter, target) for loadout in team]
        for name, team in roster.teams.items()
    }
    pet = teams[roster.first][0]
    units = [unit for team in teams.values() for unit in team]
    if scenario.ally:
        add_ally(inputs, plan, notes, pet.state, scenario.ally)
    EventScheduler(inputs, plan, notes, roster, teams, target_states, declared.shields).schedule_all()

    _report_choices(inputs, plan.labels, notes, target, units, chosen + declared.applied, list(roster.left_out))
    unused_choices.note_owner_keys(inputs, notes, pet.loadout)
    unused_choices.note_stray_rows(inputs, notes, roster.loadouts)
    note_health(scenario, notes)
    attacks = [attack.spell for unit in units for attack in unit.attacks.values()]
    notes.extend(assumed_coefficients(inputs.catalog, attacks))
    if "sweep" in document.data:
        notes.add(Kind.UNUSED, "The [sweep] table is used only by `petbalance sweep`.")
    return Setup(
        name=scenario.name or document.name,
        document=document,
        scenario=scenario,
        inputs=inputs,
        pet=pet,
        units=units,
        packed=_finished(inputs, plan),
        labels=plan.labels,
        metrics=metrics_of(scenario, is_short_lived=bool(plan.labels.summoning)),
        left_out=list(roster.left_out),
        notes=list(notes),
    )


def _finished(inputs: Inputs, plan: PlanBuilder) -> Packed:
    """The plan, packed with what holds for the fight as a whole."""
    scenario, rules = inputs.scenario, inputs.rules
    return plan.finish(
        shortest_ms=inputs.shortest_ms,
        longest_ms=inputs.longest_ms,
        whole_numbers=rules.whole_numbers,
        least_armor_factor=rules.least_armor_factor,
        events=Phase.LATE_EVENTS if rules.pet_acts_first else Phase.EVENTS,
        target_health=scenario.target.health or 0,
        burst_window_ms=to_ms(scenario.fight.burst_window_s or 0),
        keeps_counts=scenario.keeps_counts or any(rows.begun for rows in plan.labels.summoning),
    )


def _equip(inputs: Inputs, plan: PlanBuilder, notes: Notes, roster: Roster) -> tuple[list[str], HunterLoadout | None]:
    """Puts on every pet's buffs and own auras, and its hunter's.

    Returns the talents, glyphs and buffs that the user chose, and the hunter if it is simulated.
    """
    scenario = inputs.scenario
    dispelled = dispelled_auras(inputs, roster)
    chosen: list[str] = []
    hunter = None
    for loadout in roster.loadouts:
        chosen += loadout.spellbook.chosen
        chosen += wear_listed(inputs, plan, notes, loadout, dispelled)
        if scenario.owner.rotation:
            hunter = equip_hunter(inputs, notes, loadout)
        wear_own_auras(inputs, plan, loadout)
        read_pet_lines(inputs, notes, loadout)
        wear_tested_dots(inputs, loadout, [*loadout.lines.values(), *(hunter.lines if hunter else ())])
        chosen += unused_choices.own_passives(loadout)
        unused_choices.note_own_rows(notes, loadout)
    if scenario.ally:
        roster.leader(roster.first).auras.wear_at_times(ally_spell(inputs, scenario.ally))
    return chosen, hunter


def _report_choices(
    inputs: Inputs,
    labels: Labels,
    notes: Notes,
    target: Target,
    units: list[Unit],
    chosen: list[str],
    left_out: list[str],
) -> None:
    """All that the user chose is owed an answer if it does nothing."""
    wearers = [(target.states.auras, target.effects), *((unit.loadout.auras, unit.state.effects) for unit in units)]
    mattering = unused_choices.rows_that_matter(wearers)
    for slots, _ in wearers:
        unused_choices.report_auras(slots, mattering, labels, notes)
    if left_out:
        notes.extend([left_out_note(left_out)])
    unused_choices.note_no_effect(inputs, notes, [name for name in chosen if name not in left_out], mattering)


def left_out_note(spells: Iterable[str]) -> Note:
    """The note that names the spells which a rule set does not simulate."""
    return Note(Kind.LEFT_OUT, f"Not modelled under these rules: {', '.join(map(title, spells))}.")
