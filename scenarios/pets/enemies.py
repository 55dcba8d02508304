"""Blows at the pet."""

from ...kernels import vocabulary as v
from ..game.stat_chain import ONE, ZERO, Stat, all_of
from ..inputs.errors import ScenarioError
from ..inputs.fields import to_ms
from ..inputs.notes import Kind
from ..timeline.builder import CARRIER, Phase, stream
from .attacks import Formula, Odds, armor_constant
from .schema import Incoming
from .unit import Unit


def add_incoming(unit: Unit) -> None:
    world = unit.world
    for number, blow in enumerate(world.scenario.incoming):
        if blow.damage_max is not None and blow.damage_max < blow.damage:
            raise ScenarioError(f"incoming.{number}.damage_max", "is below its damage; raise it.")
        _add_blow(unit, blow, f"incoming_{number + 1}" if number else "incoming")
    if world.scenario.incoming:
        unit.life.heal_over_time()
        world.notes.add(
            Kind.NOT_MODELLED, "Not modelled: the pet's resistances, and crushing blows, stuns and disarms."
        )


def _add_blow(unit: Unit, blow: Incoming, name: str) -> None:
    world, draft = unit.world, unit.world.draft
    physical = blow.school == "physical"
    melee = physical if blow.melee is None else blow.melee
    taken = Stat(1).scaled_by(unit.bearer.effects("damage_taken_pct", [blow.school, *([] if physical else ["magic"])]))
    highest = blow.damage if blow.damage_max is None else blow.damage_max
    hit = Formula(Stat(blow.damage), Stat(highest), ZERO, ONE, taken, unit.stats.armor if physical else None)
    row = CARRIER._replace(
        stream=stream(name),
        has_hit=True,
        victim_health=draft.row(unit.life.health),
        armor_constant=armor_constant(world.target_level),
        table=(_melee_odds(unit) if melee else Odds.certain()).packed(draft),
        hit=hit.packed(draft),
    )
    procs = unit.triggers.procs_for(("enemy", "enemy_melee") if melee else ("enemy",)) + unit.life.after_a_blow()
    ability = draft.ability(row, procs)
    world.labels.abilities[ability] = unit.bearer.prefix + name
    # A melee blow needs the pet in reach; anything else finds it wherever it is.
    active = unit.life.in_range if melee else all_of(unit.life.present, unit.target.in_combat)
    interval_ms = Stat(to_ms(blow.every_s or 1))
    draft.timer(Phase.TICKS, ability, interval_ms, active, repeats=bool(blow.every_s), start_ms=to_ms(blow.at_s))


def _melee_odds(unit: Unit) -> Odds:
    world, effects = unit.world, unit.bearer.effects
    base_pct, skill_pct = (
        world.rules.pet_avoidance_pct,
        world.rules.defence_per_level_pct * world.level_gap(unit.pet.level),
    )
    world.notes.add(
        Kind.ASSUMPTION,
        f"Assumption: before levels and talents, {base_pct:g}% of melee blows miss the pet, are dodged, or crit.",
    )
    miss = Stat(base_pct - skill_pct).plus_each(effects("hit_taken_pct") + unit.target.effects("hit_pct"), -1)
    dodge = Stat(base_pct - skill_pct).plus_each(effects("dodge_pct"))
    crit = Stat(base_pct + skill_pct).plus_each(effects("crit_taken_pct"))
    return Odds.certain()._replace(
        kind=v.ONE_ROLL, miss=miss, dodge=dodge, crit=crit, crit_factor=world.rules.melee_crit_factor
    )
