"""Lasting buffs and debuffs, and the scenario's timed events."""

from collections.abc import Iterator

from ...kernels import vocabulary as v
from ..errors import ScenarioError
from ..fields import to_ms
from ..names import folded, title
from ..rows import Spell
from ..schema import Event
from ..sheet import lacks
from .bearer import Bearer
from .target import SHIELD, Target
from .unit import Unit
from .world import World


def aura_named(world: World, name: str, key: str, level: int) -> Spell:
    catalog = world.catalog
    found = catalog.spell_name(name, key)
    spell = catalog.spell_at(found, level) or catalog.spell(found, 1)
    if not spell.has_aura:
        raise ScenarioError(key, f"{found} is not an aura; see `petbalance list auras`.")
    return spell


def _is_shield(name: str) -> bool:
    return folded(name) == SHIELD


def _in_order(world: World) -> Iterator[tuple[str, Event]]:
    for number, event in sorted(enumerate(world.scenario.events), key=lambda item: item[1].at_s):
        yield f"events.{number}", event


def wear_lasting(world: World, unit: Unit) -> list[Spell]:
    """Puts on what is up at the pull. Only what an event can take away needs to be an aura in the kernel."""
    dispelled = {
        world.catalog.spell_name(event.dispel, f"{key}.dispel")
        for key, event in _in_order(world)
        if event.dispel and not _is_shield(event.dispel)
    }
    lists = {"pet": (f"{unit.key}.buffs", unit.pet.buffs), "target": ("target.debuffs", world.scenario.target.debuffs)}
    worn = []
    for side, (key, names) in lists.items():
        for name in names:
            spell = aura_named(world, name, key, unit.pet.level)
            if spell.on != side:
                raise ScenarioError(key, f"{spell.name} goes on the {spell.on}; move it to {lists[spell.on][0]}.")
            _wear(world, unit.bearer_of(spell), spell, spell.name in dispelled)
            worn.append(spell)
    return worn


def _wear(world: World, bearer: Bearer, spell: Spell, can_end: bool) -> None:
    if spell.name in bearer.worn:
        return
    if spell.applied_by:
        bearer.wear_at_times(spell)
    elif can_end:
        bearer.wear_at_times(spell)
        applying = bearer.applying(spell, stacks=spell.max_stacks)
        world.draft.opening += [proc._replace(duration_ms=v.NEVER_MS) for proc in applying]
    else:
        bearer.wear_always(spell)
        if spell.cooldown_s > (spell.duration_s or 0) or spell.category == "cooldown":
            world.note(f"{title(spell.name)} is kept up all fight. To use it once, apply it in [[events]].")


def schedule_events(world: World, unit: Unit, target: Target) -> list[Spell]:
    """Gives the spells that events apply."""
    applied = {
        key: aura_named(world, event.apply, f"{key}.apply", unit.pet.level)
        for key, event in _in_order(world)
        if event.apply
    }
    for spell in applied.values():
        unit.bearer_of(spell).wear_at_times(spell)
    for key, event in _in_order(world):
        if to_ms(event.at_s) > world.longest_ms:
            world.note(f"{key} comes at {event.at_s:g} s, after the fight has ended.")
        if key in applied:
            procs = unit.bearer_of(applied[key]).applying(applied[key], event.duration_s, event.stacks)
        elif event.dispel:
            procs = _dispelling(world, unit, target, event.dispel, key)
        elif event.shield is not None:
            duration_ms = to_ms(event.duration_s) if event.duration_s else v.NEVER_MS
            shield = target.new_shield(event.schools)
            procs = [world.draft.proc(v.APPLY_AURA, shield, amount=event.shield, duration_ms=duration_ms)]
        else:
            procs = _dismissing(world, unit)
        world.draft.schedule += [(to_ms(event.at_s), proc) for proc in procs]
    return list(applied.values())


def _dispelling(world: World, unit: Unit, target: Target, name: str, key: str) -> list[v.Proc]:
    if _is_shield(name):
        auras = [aura for aura, _ in target.shields]
    else:
        spell = aura_named(world, name, f"{key}.dispel", unit.pet.level)
        auras = [aura for worn, aura in unit.bearer_of(spell).timed() if worn.name == spell.name]
    if not auras:
        world.note(f"{key} dispels {name}, which is never up by then.")
    return [world.draft.proc(v.REMOVE_AURA, aura) for aura in auras]


def _dismissing(world: World, unit: Unit) -> list[v.Proc]:
    if unit.present.varies:
        return []
    dismissed, stacks = unit.bearer.new_aura("dismissed")
    unit.present = lacks(stacks)
    fading = [world.draft.proc(v.REMOVE_AURA, aura) for _, aura in unit.bearer.timed()]
    return [world.draft.proc(v.APPLY_AURA, dismissed), *fading]
