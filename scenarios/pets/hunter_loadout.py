"""What a simulated hunter brings to a fight: its mana, its priority list, and the auras of its spells."""

from collections.abc import Iterator
from typing import NamedTuple

from ..game.conditions import NEVER
from ..game.pet_rows import Spell
from ..game.schema import Priorities
from ..game.spellbook import Spellbook
from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import Table, validated
from ..inputs.names import snake, title
from ..inputs.notes import Kind, Notes
from .inputs import Inputs
from .loadout import Loadout
from .priority_lists import Line, read_line

MOST_TICKS = 255
_KEY = "owner.rotation"


class Precast(NamedTuple):
    """A spell that is used before the pull. Its damage lands at the pull."""

    spell: Spell
    before_s: float


class HunterLoadout(NamedTuple):
    """A simulated hunter's mana, and all that it casts."""

    base_mana: float
    max_mana: float
    auto_shot: Spell
    lines: list[Line]
    precast: list[Precast]


class _NamedList(Table):
    rotation: Priorities


def equip_hunter(inputs: Inputs, notes: Notes, pet: Loadout) -> HunterLoadout:
    """Reads the hunter's list, and adds its spells and their auras to its pet's loadout."""
    owner = inputs.scenario.owner
    if pet.family.owner_class != "hunter" or pet.family.reached_by is not None or inputs.scenario.stable:
        raise ScenarioError(_KEY, "needs one hunter's pet; remove it, or the [stable], or change the family.")
    if pet.summoning.pack_size > 1:
        raise ScenarioError(_KEY, f"needs one pet, not a pack; remove it, or give the {pet.family.name} a count of 1.")
    if owner.base_mana is None and inputs.owner_level < 80:
        raise ScenarioError("owner.base_mana", "is missing; shots cost a share of it, and only level 80's is known.")
    if not 0 < owner.weapon_min <= owner.weapon_max:
        raise ScenarioError("owner.weapon_max", "a hunter who shoots needs a weapon; set weapon_min and weapon_max.")
    base_mana = owner.base_mana or inputs.catalog.game.table("hunter")["base_mana"]
    lines = _with_pressed_items(inputs, pet, _read_lines(inputs, notes, pet.spellbook))
    precast = list(_read_precast(inputs, notes, pet.spellbook))
    auto_shot = inputs.catalog.spell("auto_shot", 1)
    known = pet.spellbook.spells
    pet.spellbook.learn(auto_shot)
    if auto_shot.name not in known:
        raise ScenarioError(_KEY, "always fires Auto Shot; remove the key that switches auto_shot off.")
    for spell in (*(line.spell for line in lines), *(early.spell for early in precast)):
        pet.spellbook.learn(spell)
        if spell.name not in known:
            notes.add(Kind.UNUSED, f"{title(spell.name)} is switched off, so the hunter does not use it.")
    _wear_own_auras(pet)
    return HunterLoadout(
        base_mana=base_mana,
        max_mana=owner.mana or base_mana,
        auto_shot=auto_shot,
        lines=[line for line in lines if line.spell.name in known],
        precast=[early for early in precast if early.spell.name in known],
    )


def _wear_own_auras(pet: Loadout) -> None:
    """Makes room for the auras of what the hunter casts, which are worn with its pet's."""
    for spell in pet.spellbook.spells.values():
        if spell.is_hunters_dot:
            # A hunter's DoT is an aura whose stacks are the ticks that it has left.
            pet.auras.wear_at_times(spell.changed(max_stacks=MOST_TICKS, per_stack=False))
        elif spell.kind == "owner_ability" and spell.has_aura:
            pet.auras.wear_at_times(spell)


def _with_pressed_items(inputs: Inputs, pet: Loadout, lines: list[Line]) -> list[Line]:
    """The list, led by the pressed items among the buffs that have no line of their own."""
    catalog = inputs.catalog
    names = (catalog.spell_name(name, "owner.buffs") for name in (*inputs.scenario.owner.buffs, *pet.pet.buffs))
    listed = {catalog.spell_name(line.cast, _KEY, "abilities") for line in _written_list(inputs)}
    spells = (catalog.spell(name, catalog.ranks(name)) for name in dict.fromkeys(names) if name not in listed)
    return [*(Line(spell) for spell in spells if spell.is_pressed_item), *lines]


def _read_precast(inputs: Inputs, notes: Notes, spellbook: Spellbook) -> Iterator[Precast]:
    for written, before_s in inputs.scenario.owner.precast.items():
        key = f"owner.precast.{written}"
        name = inputs.catalog.spell_name(written, key, "abilities")
        spell = _learned(inputs, spellbook, name)
        if spell is None:
            notes.add(Kind.UNUSED, f"The hunter has not learned {title(name)}, so {key} is not used.")
        elif spell.kind != "owner_ability" or spell.channelled:
            raise ScenarioError(key, "cannot be used before the pull; name a shot, a trap, a potion or a cooldown.")
        elif spell.duration_s and before_s >= spell.duration_s:
            raise ScenarioError(key, f"would be over by the pull, as it lasts {spell.duration_s:g} s; lower it.")
        else:
            yield Precast(spell, before_s)


def _learned(inputs: Inputs, spellbook: Spellbook, name: str) -> Spell | None:
    """The hunter's rank of a spell, or None if its level or its talents do not give it."""
    untaken_talents = {talent.name for talent in spellbook.owner_tree} - spellbook.owner_build.keys()
    if untaken_talents.intersection(inputs.catalog.spells.lineage(name)):
        return None
    return inputs.catalog.spell_at(name, inputs.owner_level)


def _written_list(inputs: Inputs) -> Priorities:
    """The scenario's own list, or the bundled one that it names."""
    listed: Priorities | str = inputs.scenario.owner.rotation
    if not isinstance(listed, str):
        return listed
    named = inputs.catalog.game.table("owners")["rotations"]
    if snake(listed) not in named:
        raise ScenarioError(_KEY, f"there is no list called {shown(listed)}; {suggestion(listed, named)}")
    return validated(_NamedList, {"rotation": named[snake(listed)]}).rotation


def _read_lines(inputs: Inputs, notes: Notes, spellbook: Spellbook) -> list[Line]:
    """The lines that can come into play: the hunter knows the spell, and the number of targets suits it."""
    catalog = inputs.catalog
    lines: list[Line] = []
    for number, written in enumerate(_written_list(inputs)):
        key = f"{_KEY}.{number}"
        name = catalog.spell_name(written.cast, key, "abilities")
        if catalog.spell(name, 1).kind != "owner_ability":
            cure = (
                'a command is timed in [cooldowns] or pet.priority, and your own ability needs kind = "owner_ability".'
            )
            raise ScenarioError(key, f"the hunter cannot cast {name}; {cure}")
        if any(line.spell.name == name for line in lines):
            raise ScenarioError(key, f"{name} is in the list twice; keep one.")
        spell = _learned(inputs, spellbook, name)
        line = read_line(inputs, notes, spell or catalog.spell(name, 1), written, _KEY, number)
        never_met = [each for each in line.requirements if each.condition == NEVER]
        if spell is None:
            notes.add(Kind.UNUSED, f"The hunter has not learned {title(name)}, which is left out of its list.")
        elif not never_met:
            lines.append(line)
        elif never_met[0].is_text:
            notes.add(Kind.UNUSED, f"{key}.when never holds here, so {title(name)} is left out of the hunter's list.")
    return lines
