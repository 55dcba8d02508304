"""One use of an ability: an attack on each target, then its DoT and its procs."""

from .. import vocabulary as v
from ..combat import after_outcome, rolled_glance_factor
from ..jit import inlined
from ..lanes import Ints, Mask, any_lane, count, only, splat
from ..rolls import Rolls
from . import log
from .damage import deal, normal_hit, roll_outcome, tally_outcome, wound
from .dots import apply_dot
from .layout import Fight, Plan
from .luck import note_attack
from .procs import run_procs
from .stats import crit_factor
from .timers import draw, draw_into


@inlined
def attack(plan: Plan, fight: Fight, index: int, target: int, lanes: Mask, rolls: Rolls) -> Ints:
    """Gives the outcome, which is 0 in other lanes."""
    ability = plan.abilities[index]
    outcome, dealt, absorbed = only(lanes, v.LANDED), splat(0.0), splat(0.0)
    if ability.table.kind != v.NO_ATTACK:
        outcome = only(lanes, roll_outcome(fight, ability.table, rolls))
        tally_outcome(fight.tallies[index], ability.table, outcome)
    amount = normal_hit(plan, fight, ability, rolls.damage) if ability.has_hit else splat(0.0)
    if plan.luck_sums > 0:
        note_attack(plan, fight, index, target, lanes, rolls, outcome, amount)
    if ability.has_hit:
        table = ability.table
        glance = rolled_glance_factor(table, rolls.spare) if table.glance_steps > 1 else splat(table.glance_factor)
        amount = after_outcome(amount, outcome, table, crit_factor(fight, table), glance, plan.settings.whole_numbers)
        dealt, absorbed = deal(plan, fight, index, target, lanes, amount, rolls.spare)
        fight.stats[v.LAST_DAMAGE] = dealt
        if ability.first_shield < ability.end_shield:
            outcome |= only((absorbed > 0) & (dealt <= 0), v.ABSORBED)
        if ability.victim_health != v.NONE:
            outcome |= only(wound(plan, fight, ability.victim_health, lanes, dealt) & lanes, v.KILLED)
    if fight.tracing:
        log.write(fight, lanes, v.LOG_USE, index, target, outcome, dealt, absorbed)
    return outcome


@inlined
def main_target_rolls(plan: Plan, fight: Fight, index: int, lanes: Mask) -> Rolls:
    """A draw fills every lane, so the lanes that take no part keep theirs, and often need none at their next use."""
    ability, state = plan.abilities[index], fight.abilities[index]
    if not ability.is_random or ability.targets == 0:
        return fight.blank_rolls
    if any_lane(lanes & (state.rolled_for != state.uses)):
        draw_into(state.rolls, fight, ability.stream + 0, state.uses, 0)
        state.rolled_for = state.uses
    return state.rolls


@inlined
def use_ability(plan: Plan, fight: Fight, index: int, lanes: Mask) -> None:
    ability, state = plan.abilities[index], fight.abilities[index]
    main_rolls = main_target_rolls(plan, fight, index, lanes)
    outcome, struck = only(lanes, v.USED), splat(0)
    for target in range(ability.targets):
        rolls = draw(fight, ability.stream, state.uses, target) if target > 0 and ability.is_random else main_rolls
        result = attack(plan, fight, index, target, lanes, rolls)
        outcome |= result
        if ability.dot.ticks > 0:
            struck |= only((result & v.LANDED) != 0, 1 << target)
    state.uses += count(lanes)
    if ability.dot.ticks > 0 and not ability.dot.after_procs:
        apply_dot(plan, fight, index, struck, main_rolls.spare)
    run_procs(plan, fight, ability.first_proc, ability.end_proc, outcome, main_rolls)
    if ability.dot.ticks > 0 and ability.dot.after_procs:
        apply_dot(plan, fight, index, struck, main_rolls.spare)
