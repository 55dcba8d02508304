"""Those beside the pet who are not simulated in full: its owner's shots, and an ally's script."""

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.spellbook import aura_named
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..inputs.names import stream
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Phase, PlanBuilder
from ..timeline.rows import CARRIER, NO_USAGE
from .aura_slots import AuraSlots
from .inputs import Inputs
from .pet_state import PetState
from .procs import Procs
from .schema import Ally

_ALLY_LEVEL = 80


def add_owner_shots(inputs: Inputs, plan: PlanBuilder, notes: Notes, pet: PetState, procs: Procs) -> None:
    """Stands in for a hunter who is not simulated, with hits and crits at given rates that set the pet's procs off."""
    owner = inputs.scenario.owner
    shares = {"owner_shot": 1, "auto_shot": owner.auto_shot_fraction, "steady_shot": 1 - owner.auto_shot_fraction}
    for crits, per_s in ((True, owner.ranged_crits_per_s), (False, owner.ranged_hits_per_s)):
        carried = procs.standing_in(shares, crits, pet.target.states.reachable) if per_s else []
        if carried:
            carrier = plan.carrier(carried, rolls_by="owner crit" if crits else "owner hit")
            gap_ms = Stat(min(1000 / per_s, v.NEVER_MS // 2))
            plan.timer(Phase.WORLD, carrier, gap_ms, repeats=True, irregular=True)
            notes.add(
                Kind.ASSUMPTION,
                "Assumption: the gaps between the owner's shots are uniform up to twice their mean, and "
                f"{1 - owner.auto_shot_fraction:.0%} of the shots are Steady, Arcane or Kill Shots.",
            )


def ally_spell(inputs: Inputs, ally: Ally) -> Spell:
    """The buff that an ally casts."""
    return aura_named(inputs.catalog, ally.casts, "ally.casts", _ALLY_LEVEL)


def add_ally(inputs: Inputs, plan: PlanBuilder, notes: Notes, pet: PetState, ally: Ally) -> None:
    """Adds an ally that casts its buff on one at random of the living creatures in range that lack it, or on itself."""
    spell = ally_spell(inputs, ally)
    pet_auras, pet_lives = pet.loadout.auras, pet.presence.present
    itself = pet_auras if ally.is_subject else AuraSlots(plan, notes, "ally.")
    candidates = [itself, *(AuraSlots(plan, notes, f"ally_{number + 2}.") for number in range(ally.others))]
    if not ally.is_subject:
        if ally.distance_yd <= ally.range_yd:
            candidates.append(pet_auras)
        else:
            notes.add(
                Kind.ADVICE,
                f"The ally is {ally.distance_yd:g} yd away, so its {ally.range_yd:g} yd spell never reaches the "
                "subject.",
            )

    def wants_buff(auras: AuraSlots) -> Stat:
        is_alive = pet_lives if auras is pet_auras else ONE
        caster_lives = pet_lives if ally.is_subject else ONE
        return all_of(lacks(auras.worn[spell.name].stacks), is_alive, caster_lives, pet.target.states.in_combat)

    first = plan.next_ability
    for auras in candidates:
        auras.wear_at_times(spell)
        usage = NO_USAGE._replace(
            needs=plan.row(wants_buff(auras)),
            first_ms=to_ms(ally.first_s),
            gcd=plan.constant(to_ms(ally.wait_s)),
            cooldown=plan.cooldown("ally"),
        )
        plan.ability(CARRIER._replace(targets=0, usage=usage), auras.apply(spell))
    plan.rotation(Phase.WORLD, first, v.NONE, stream=stream("ally"), at_random=True)
    if ally.on_itself_at_s is not None:
        plan.schedule(to_ms(ally.on_itself_at_s), plan.only_while(wants_buff(itself), itself.apply(spell)))
