"""What autocast minds besides cost and cooldown: the auras that are up, and regeneration that is not steady."""

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.rules import Rules
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..timeline.builder import PlanBuilder
from .aura_slots import AuraSlots
from .pet_state import PetState


def aura_is_wanted(rules: Rules, slots: AuraSlots, spell: Spell) -> Stat:
    """A stat that is above 0 while autocast would apply a spell's aura to the unit that has these slots."""
    conditions = [lacks(slots.worn[spell.name].stacks, spell.max_stacks if rules.autocast_builds_stacks else 1)]
    if rules.autocast_yields_to_rivals and spell.group:
        for rival, stacks in slots.worn.values():
            if isinstance(rival, Spell) and rival.group == spell.group and rival.name != spell.name:
                conditions += [lacks(stacks, enough) for enough in _stacks_that_outdo(rival, spell)]
    return all_of(*conditions)


def _stacks_that_outdo(rival: Spell, spell: Spell) -> list[float]:
    """For each effect that both have, the fewest stacks at which the rival's is stronger than one of the spell's."""
    return [
        abs(amount) // abs(rival.effects[effect]) + 1
        for effect, amount in spell.effects.items()
        if rival.effects.get(effect)
    ]


def add_varying_regeneration(plan: PlanBuilder, pet: PetState) -> list[v.Proc]:
    """Adds what each tick of resource gives beyond the pool's steady gain. Returns the procs that a cast carries."""
    per_tick = pet.stats.resource_per_tick
    if not per_tick.varies:
        return []
    family = pet.loadout.family
    is_regaining, pausing = ONE, []
    if family.resource_pause_s:
        has_paid = plan.variable(0, "")
        is_regaining = lacks(has_paid)
        pausing = [plan.proc(v.APPLY_AURA, plan.aura(has_paid), duration_ms=to_ms(family.resource_pause_s))]
    extra = Stat(-per_tick.steady_part).plus(per_tick).at_least(0)
    tick_ms = to_ms(family.resource_tick_s)
    plan.every(tick_ms, [plan.proc(v.GAIN_RESOURCE, pet.pool, source=extra, needs=is_regaining)], start_ms=tick_ms)
    return pausing


def add_idle_regeneration(plan: PlanBuilder, rules: Rules, pet: PetState) -> list[v.Proc]:
    """Adds the mana that a pet regains only after a pause in its casting. Returns the procs that a cast carries."""
    bonus = pet.stats.idle_bonus_per_tick
    if not (bonus.varies or bonus.value):
        return []
    has_cast = plan.variable(0, "")
    tick_ms = to_ms(pet.loadout.family.resource_tick_s)
    is_idle = all_of(lacks(has_cast), pet.presence.present)
    plan.every(tick_ms, [plan.proc(v.GAIN_RESOURCE, pet.pool, source=bonus, needs=is_idle)], start_ms=tick_ms)
    return [plan.proc(v.APPLY_AURA, plan.aura(has_cast), duration_ms=max(to_ms(rules.regen_pause_s), 1))]
