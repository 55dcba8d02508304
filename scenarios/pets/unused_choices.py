"""Tells the user which of their choices made no difference to a plan, and what those that did assume."""

from collections.abc import Iterable, Sequence

from ..game.aura_set import AuraSet
from ..game.pet_rows import Spell
from ..game.row_index import as_list
from ..game.spellbook import brought_by, disclose
from ..inputs.fields import to_ms
from ..inputs.names import folded, title
from ..inputs.notes import Kind, Notes
from ..timeline.plan import Labels
from .aura_slots import AuraSlots
from .inputs import Inputs
from .loadout import Loadout
from .schema import Scenario


def rows_that_matter(wearers: Iterable[tuple[AuraSlots, AuraSet]]) -> set[str]:
    """The rows that the plan relies on or has an effect of, and that are ever up."""
    return {name for slots, effects in wearers for name in slots.relied_on | effects.used if slots.is_ever_up(name)}


def report_auras(slots: AuraSlots, mattering: set[str], labels: Labels, notes: Notes) -> None:
    """Discloses the worn rows that matter, and hides from results the timed auras that are never up."""
    for name, worn in slots.worn.items():
        if name in mattering:
            disclose(worn.row, notes)
        elif not slots.is_ever_up(name):
            labels.auras.pop(slots.timed[name].row, None)


def note_no_effect(inputs: Inputs, notes: Notes, chosen: Sequence[str], mattering: set[str]) -> None:
    """Names the chosen talents, glyphs and auras that matter neither themselves nor by what they bring."""
    catalog = inputs.catalog

    def matters(name: str) -> bool:
        if name in mattering:
            return True
        if name not in catalog.spells.rows:
            return False
        spell = catalog.spell(name, 1)
        brought = brought_by(catalog, spell, (*spell.brings, *spell.talent_brings))
        return any(each.name in mattering for each in brought)

    if idle := [title(name) for name in dict.fromkeys(chosen) if not matters(name)]:
        beyond = ", beyond the owner's given stats" if inputs.scenario.owner.rotation else ""
        notes.add(Kind.NO_EFFECT, f"No effect on this simulation{beyond}: {', '.join(idle)}.")


def own_passives(pet: Loadout) -> list[str]:
    """The scenario's own procs and passives that a pet has. A mistyped tag leaves one idle."""
    return [spell.name for spell in _own_rows(pet) if spell.kind in ("aura", "passive")]


def _own_rows(pet: Loadout) -> list[Spell]:
    return [spell for spell in pet.spellbook.spells.values() if spell.category == "user"]


def note_own_rows(notes: Notes, pet: Loadout) -> None:
    """Names the keys of a pet's procs and DoTs that do not act as they read."""
    for spell in pet.spellbook.spells.values():
        name = title(spell.name)
        if spell.category == "user" and spell.is_proc and not (spell.applied_by or spell.is_used):
            notes.add(
                Kind.UNUSED, f'{name} cannot proc until applied_by names its triggers, as in ["swing", "special"].'
            )
        if not (spell.ticks and spell.max_stacks > 1) or spell.on == "owner":
            continue
        if not spell.dot_stacks:
            cure = 'on = "target", and a stack with each landing'
            notes.add(Kind.ADVICE, f"The ticks of {name} do not grow with its stacks. For that it needs {cure}.")
        elif spell.duration_s and to_ms(spell.duration_s) != spell.ticks * to_ms(spell.tick_interval_s):
            notes.add(Kind.UNUSED, f"{name} lasts as long as its ticks, so its duration_s is not used.")
        if spell.dot_stacks and spell.max_targets > 1:
            notes.add(Kind.NOT_MODELLED, f"Not modelled: separate stacks of {name} for each target.")


def note_stray_rows(inputs: Inputs, notes: Notes, pets: Sequence[Loadout]) -> None:
    """Names the `stray_rows`."""
    if strays := stray_rows(inputs.scenario, pets):
        cure = "List a row in a family's abilities or passives, or in pet.buffs."
        notes.add(Kind.UNUSED, f"Nobody has {', '.join(map(title, strays))}. {cure}")


def stray_rows(scenario: Scenario, pets: Sequence[Loadout]) -> list[str]:
    """The scenario's own abilities and auras that no pet has, and that no family or other row mentions."""
    if not (scenario.abilities or scenario.auras):
        return []
    rows = [*scenario.families.values(), *scenario.abilities.values(), *scenario.auras.values(), scenario.tuning]
    words = [word for row in rows for value in row.values() for word in as_list(value) if isinstance(word, str)]
    words += [name for pet in pets for name in (*pet.spellbook.spells, *pet.auras.worn, *pet.target_auras.worn)]
    words += [name for pet in scenario.stable.values() for name in pet.buffs]
    words += [line.cast for line in scenario.owner.rotation if not isinstance(line, str)]
    mentioned = set(map(folded, words))
    return [name for name in (*scenario.abilities, *scenario.auras) if folded(name) not in mentioned]


def note_owner_keys(inputs: Inputs, notes: Notes, pet: Loadout) -> None:
    """Names the keys of `[owner]` that are given and not used, or needed and not given."""
    owner = inputs.scenario.owner
    if owner.rotation and (owner.ranged_crits_per_s or owner.ranged_hits_per_s):
        text = "The hunter is simulated, so owner.ranged_crits_per_s and ranged_hits_per_s are not used."
        notes.add(Kind.UNUSED, text)
    if owner.precast and not owner.rotation:
        notes.add(Kind.UNUSED, "The hunter has no owner.rotation, so owner.precast is not used.")
    if owner.melee_hits_per_s is not None and not pet.family.proc_talent:
        notes.add(Kind.UNUSED, "No proc summons this pet, so owner.melee_hits_per_s is not used.")
    family = pet.family
    stat = family.owner_power
    shares = (family.inherited_attack_power_pct, family.inherited_spell_power_pct, family.inherited_strength_pct)
    inherits = family.owner_class and any((*shares, family.inherited_weapon_damage_pct))
    if inherits and not getattr(owner, stat) and pet.pet.attack_power is None:
        text = f"The owner has no {stat.replace('_', ' ')}, so the pet inherits none. Set owner.{stat}."
        notes.add(Kind.ADVICE, text)
