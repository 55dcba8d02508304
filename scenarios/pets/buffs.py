"""The buffs and debuffs that a scenario lists, which are up from the pull."""

from collections.abc import Container

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.spellbook import applied_with, aura_named
from ..inputs.errors import ScenarioError
from ..inputs.fields import to_ms
from ..inputs.names import title
from ..inputs.notes import Kind, Notes
from ..timeline.builder import PlanBuilder
from .inputs import Inputs
from .loadout import Loadout


def wear_listed(
    inputs: Inputs, plan: PlanBuilder, notes: Notes, loadout: Loadout, dispelled: Container[str]
) -> list[str]:
    """Puts on the pet's, the target's and the owner's lists, and returns the spells' names.

    Only those that ramp up, or that an event takes away (`dispelled`), need to be auras in the kernel.
    """
    pet_key = f"{loadout.key}.buffs"
    lists = (
        (pet_key, loadout.pet.buffs),
        ("target.debuffs", inputs.scenario.target.debuffs),
        ("owner.buffs", inputs.scenario.owner.buffs),
    )
    worn = []
    for key, names in lists:
        for name in names:
            spell = aura_named(inputs.catalog, name, key, loadout.pet.level)
            _check_list(spell, key, pet_key)
            if spell.is_pressed_item:
                if not inputs.scenario.owner.rotation:
                    cure = "give the hunter an owner.rotation, or apply it in [[events]]."
                    raise ScenarioError(key, f"{spell.name} is an on-use item; {cure}")
                continue  # It joins the hunter's list.
            for each in applied_with(inputs.catalog, spell):
                _wear(plan, notes, loadout, each, can_end=each.name in dispelled)
            worn.append(spell.name)
    return worn


def _check_list(spell: Spell, key: str, pet_key: str) -> None:
    """Refuses an aura that stands in the wrong list."""
    is_owners = spell.category == "item" or all(effect.startswith("owner_") for effect in spell.effects)
    if key == "owner.buffs" and not is_owners:
        raise ScenarioError(key, f"{spell.name} reaches the pet; move it to {pet_key}, where the hunter has it too.")
    if (spell.on == "target") != (key == "target.debuffs"):
        right_key = "target.debuffs" if spell.on == "target" else pet_key
        raise ScenarioError(key, f"{spell.name} goes on the {spell.on}; move it to {right_key}.")


def _wear(plan: PlanBuilder, notes: Notes, loadout: Loadout, spell: Spell, can_end: bool) -> None:
    slots = loadout.slots_for(spell)
    if spell.applied_by:
        loadout.spellbook.learn(spell)
    elif spell.name in slots.worn:
        return
    elif can_end or spell.ramp_s:
        slots.wear_at_times(spell, at_pull=0 if spell.ramp_s else spell.max_stacks)
        slots.listed.add(spell.name)
        if not can_end:
            slots.endless.add(spell.name)
        (proc,) = slots.apply(spell)
        proc = proc._replace(duration_ms=v.NEVER_MS)
        if spell.ramp_s:
            for stack in range(spell.max_stacks):
                plan.schedule(to_ms(stack * spell.ramp_s), [proc])
        else:
            plan.opening.append(proc._replace(stacks=spell.max_stacks))
    else:
        slots.wear_always(spell)
        if spell.category == "cooldown" or (spell.on == "pet" and spell.cooldown_s > (spell.duration_s or 0)):
            text = f"{title(spell.name)} is kept up all fight. To use it once, apply it in [[events]]."
            notes.add(Kind.ADVICE, text)
