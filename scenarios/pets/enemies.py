"""The scenario's `incoming` blows at a pet."""

from ...kernels import vocabulary as v
from ..game.combat import armor_constant
from ..game.stat_chain import Stat, all_of
from ..inputs.errors import ScenarioError
from ..inputs.fields import to_ms
from ..inputs.names import stream
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Phase, PlanBuilder
from ..timeline.rows import CARRIER
from .attacks import Formula, Odds
from .inputs import Inputs
from .pet_state import PetState
from .procs import Procs
from .schema import Incoming


def add_incoming(inputs: Inputs, plan: PlanBuilder, notes: Notes, pet: PetState, procs: Procs) -> None:
    """Adds the blows at one pet, and the healing over time that answers them."""
    if not inputs.scenario.incoming:
        return
    for number, blow in enumerate(inputs.scenario.incoming):
        if blow.damage_max is not None and blow.damage_max < blow.damage:
            raise ScenarioError(f"incoming.{number}.damage_max", "is below its damage; raise it.")
        _add_blow(inputs, plan, notes, pet, procs, blow, f"incoming_{number + 1}" if number else "incoming")
    pet.health.add_healing_over_time()
    notes.add(Kind.NOT_MODELLED, "Not modelled: the pet's resistances, and crushing blows, stuns and disarms.")


def _add_blow(
    inputs: Inputs, plan: PlanBuilder, notes: Notes, pet: PetState, procs: Procs, blow: Incoming, name: str
) -> None:
    is_melee = blow.school == "physical" if blow.melee is None else blow.melee
    formula = _formula(pet, blow)
    health = plan.row(pet.health.current)
    odds = _melee_odds(inputs, notes, pet) if is_melee else Odds()
    row = CARRIER._replace(
        stream=stream(name),
        has_hit=True,
        victim_health=health,
        armor_constant=armor_constant(inputs.defender.level),
        table=odds.packed(plan),
        hit=formula.packed(plan),
    )
    carried = procs.carried_by(("enemy", "enemy_melee") if is_melee else ("enemy",)) + pet.health.after_a_blow()
    ability = plan.ability(row, carried, label=pet.loadout.prefix + name)
    # A melee blow needs the pet in reach; anything else finds it wherever it is.
    active = pet.presence.in_range if is_melee else all_of(pet.presence.present, pet.target.states.in_combat)
    interval_ms = Stat(to_ms(blow.every_s or 1))
    plan.timer(Phase.TICKS, ability, interval_ms, active, repeats=bool(blow.every_s), start_ms=to_ms(blow.at_s))


def _formula(pet: PetState, blow: Incoming) -> Formula:
    is_physical = blow.school == "physical"
    tags = [blow.school] if is_physical else [blow.school, "magic"]
    return Formula(
        low=Stat(blow.damage),
        high=Stat(blow.damage if blow.damage_max is None else blow.damage_max),
        taken=Stat(1).scaled_by(pet.effects.use("damage_taken_pct", tags)),
        armor=pet.stats.armor if is_physical else None,
    )


def _melee_odds(inputs: Inputs, notes: Notes, pet: PetState) -> Odds:
    rules = inputs.rules
    base_pct = rules.pet_avoidance_pct
    skill_pct = rules.defence_per_level_pct * inputs.defender.level_gap(pet.loadout.pet.level)
    text = f"Assumption: before levels and talents, {base_pct:g}% of melee hits miss the pet, are dodged, or crit."
    notes.add(Kind.ASSUMPTION, text)
    hit_effects = pet.effects.use("hit_taken_pct") + pet.target.effects.use("hit_pct")
    return Odds(
        kind=v.ONE_ROLL,
        miss=Stat(base_pct - skill_pct).plus_each(hit_effects, -1),
        dodge=Stat(base_pct - skill_pct).plus_each(pet.effects.use("dodge_pct")),
        crit=Stat(base_pct + skill_pct).plus_each(pet.effects.use("crit_taken_pct")),
        crit_factor=Stat(rules.melee_crit_factor),
    )
