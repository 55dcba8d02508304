"""Reads a pet's priority list, and makes room for the DoTs that any condition tests."""

from collections.abc import Iterable

from ..game.conditions import NEVER
from ..game.pet_rows import Spell
from ..game.spellbook import brought_by
from ..inputs.errors import ScenarioError
from ..inputs.names import folded, title
from ..inputs.notes import Kind, Notes
from .conditions import RESOURCE_QUANTITIES, quantities_in, row_requirements
from .inputs import Inputs
from .loadout import Loadout
from .priority_lists import Line, read_line

_ORDERED_KINDS = ("ability", "command")


def read_pet_lines(inputs: Inputs, notes: Notes, pet: Loadout) -> None:
    """Fills in the loadout's `lines`. A line for an ability that this pet lacks is left out, with a note."""
    list_key = f"{pet.key}.priority"
    known = pet.spellbook.spells
    for number, (written, name) in enumerate(zip(pet.pet.priority, pet.spellbook.listed, strict=True)):
        key = f"{list_key}.{number}"
        meant = _used_spells(inputs, name, key)
        lines = [read_line(inputs, notes, known[each], written, list_key, number) for each in meant if each in known]
        if not lines:
            text = f"{key} does nothing: the {title(pet.family.name)} has no {title(name)} to use in this fight."
            notes.add(Kind.UNUSED, text)
        for line in lines:
            _check(line, pet, key)
            if any(each.condition == NEVER for each in line.requirements):
                notes.add(Kind.UNUSED, f"{key} never holds here, so {title(name)} is not used.")
            pet.lines[line.spell.name] = line


def _used_spells(inputs: Inputs, name: str, key: str) -> list[str]:
    """What a line's name stands for: itself, or the commands that a talent such as Demonic Empowerment brings."""
    spell = inputs.catalog.spell(name, 1)
    if spell.kind in _ORDERED_KINDS:
        return [name]
    if brought := [each.name for each in brought_by(inputs.catalog, spell) if each.kind in _ORDERED_KINDS]:
        return brought
    cure = "move it to owner.rotation" if spell.kind == "owner_ability" else "apply an aura in [[events]]"
    raise ScenarioError(key, f"{name} is neither a pet's ability nor a command; {cure}, or remove the line.")


def _check(line: Line, pet: Loadout, key: str) -> None:
    name = line.spell.name
    if name in pet.lines:
        raise ScenarioError(key, f"{name} is in the list twice; keep one, and join their conditions with `or`.")
    tests_resource = any(quantity.name in RESOURCE_QUANTITIES for quantity in quantities_in(line.requirements))
    if tests_resource and line.spell.kind == "command":
        raise ScenarioError(key, f"{name} is a command, which cannot wait for the pet's resource; remove that test.")


def wear_tested_dots(inputs: Inputs, pet: Loadout, lines: Iterable[Line]) -> None:
    """Gives an aura to each DoT of the pet's that a line or a row tests. A DoT that nothing tests needs none."""
    spells = pet.spellbook.spells
    requirements = [each for line in lines for each in line.requirements]
    requirements += [each for spell in spells.values() for each in row_requirements(spell)]
    for quantity in quantities_in(requirements):
        for written in quantity.names:
            spell = spells.get(inputs.catalog.spells.names.get(folded(written), ""))
            if spell and _is_bare_dot(spell):
                pet.target_auras.wear_at_times(spell)


def _is_bare_dot(spell: Spell) -> bool:
    return spell.ticks > 0 and spell.on != "owner" and not spell.has_aura
