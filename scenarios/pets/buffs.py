"""Buffs and debuffs that are up from the pull."""

from collections.abc import Container

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..inputs.errors import ScenarioError
from ..inputs.fields import to_ms
from ..inputs.names import title
from ..inputs.notes import Kind
from .unit import Unit
from .world import World


def aura_named(world: World, name: str, key: str, level: int) -> Spell:
    catalog = world.catalog
    found = catalog.spell_name(name, key)
    spell = catalog.rank_by_id(found, name) or catalog.spell_at(found, level) or catalog.spell(found, 1)
    if not spell.has_aura and not spell.applied_by:
        raise ScenarioError(key, f"{found} is not an aura; see `petbalance list auras`.")
    return spell


def wear_lasting(unit: Unit, dispelled: Container[str]) -> list[str]:
    """Only what an event can take away needs to be an aura in the kernel. Gives the spells' names."""
    world, worn = unit.world, []
    lists = {"pet": (f"{unit.key}.buffs", unit.pet.buffs), "target": ("target.debuffs", world.scenario.target.debuffs)}
    for side, (key, names) in (*lists.items(), ("owner", ("owner.buffs", world.scenario.owner.buffs))):
        for name in names:
            spell = aura_named(world, name, key, unit.pet.level)
            if side == "owner" and not all(effect.startswith("owner_") for effect in spell.effects):
                raise ScenarioError(
                    key, f"{spell.name} reaches the pet; move it to {lists['pet'][0]}, where the hunter has it too."
                )
            if (spell.on == "target") != (side == "target"):
                raise ScenarioError(
                    key, f"{spell.name} goes on the {spell.on}; move it to {lists.get(spell.on, lists['pet'])[0]}."
                )
            for each in world.applied_with(spell):
                _wear(unit, each, each.name in dispelled)
            worn.append(spell.name)
    return worn


def _wear(unit: Unit, spell: Spell, can_end: bool) -> None:
    world, bearer = unit.world, unit.bearer_of(spell)
    if spell.applied_by:
        unit.spellbook.learn(spell)
    elif spell.name in bearer.worn:
        return
    elif can_end or spell.ramp_s:
        bearer.wear_at_times(spell, at_pull=0 if spell.ramp_s else spell.max_stacks)
        bearer.from_pull.add(spell.name)
        proc = bearer.applying(spell)[0]._replace(duration_ms=v.NEVER_MS)
        bearer.lasting.update([] if can_end else [spell.name])
        if spell.ramp_s:
            world.draft.schedule += [(to_ms(stack * spell.ramp_s), proc) for stack in range(spell.max_stacks)]
        else:
            world.draft.opening.append(proc._replace(stacks=spell.max_stacks))
    else:
        bearer.wear_always(spell)
        if spell.category == "cooldown" or (spell.on == "pet" and spell.cooldown_s > (spell.duration_s or 0)):
            world.notes.add(
                Kind.ADVICE, f"{title(spell.name)} is kept up all fight. To use it once, apply it in [[events]]."
            )
