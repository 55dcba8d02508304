"""What one pet brings to a fight: its spells, and a slot for every aura and state that it can have."""

from functools import partial
from typing import NamedTuple

from ..game.pet_rows import Family, LevelStats, Spell
from ..game.schema import Pet
from ..game.spellbook import Spellbook, disclose
from ..game.summoning import Summoning, summoning_of
from ..inputs.notes import Notes
from ..timeline.builder import PlanBuilder
from .aura_slots import AuraSlots
from .happiness import Happiness
from .inputs import Inputs
from .presence import TRAVEL_STATES, StateAuras
from .priority_lists import Line


class Loadout(NamedTuple):
    """One pet before its stats are known. Buffs and events add to its spellbook, its auras and its states."""

    pet: Pet
    key: str  # Where the scenario describes it: "pet", or "stable.NAME".
    prefix: str  # Of its rows' names in results.
    rolls_prefix: str  # Of the names that it rolls by. Two wolves share their rows' names, but not their rolls.
    family: Family
    base: LevelStats
    spellbook: Spellbook
    summoning: Summoning
    auras: AuraSlots
    target_auras: AuraSlots
    states: StateAuras
    happiness: Happiness | None
    lines: dict[str, Line]  # Its priority list, by spell.

    def slots_for(self, spell: Spell) -> AuraSlots:
        """Where a spell's aura goes. A hunter's auras are worn with its pet's, as many reach both."""
        if spell.dot_stacks:
            return self.dot_slots(spell)
        return self.target_auras if spell.on == "target" else self.auras

    def dot_slots(self, spell: Spell) -> AuraSlots:
        """Where a DoT's aura goes. Each member of a pack has its own stacks, so it keeps them itself."""
        return self.auras if spell.dot_stacks and self.summoning.pack_size > 1 else self.target_auras

    def openers(self) -> list[Spell]:
        """The auras that the pet enters before a pull, such as Prowl."""
        return [spell for spell in self.spellbook.spells.values() if spell.kind == "opener" and spell.has_aura]


def new_loadout(
    inputs: Inputs,
    plan: PlanBuilder,
    notes: Notes,
    pet: Pet,
    target_auras: AuraSlots,
    *,
    key: str,
    prefix: str = "",
    copy: int = 0,
    left_out: dict[str, None] | None = None,
) -> Loadout:
    """A pet that knows its own spells and wears only its family's row. `copy` numbers the members of a pack."""
    scenario, catalog = inputs.scenario, inputs.catalog
    read_spells = partial(
        Spellbook,
        catalog,
        owner=scenario.owner,
        owner_level=inputs.owner_level,
        notes=notes,
        key=key,
        builds={str(tree): build for tree, build in scenario.builds.items()},
        cooldowns=scenario.cooldowns,
        left_out=left_out,
    )
    spellbook = read_spells(pet)
    auras = AuraSlots(plan, notes, prefix)
    if (replacing := spellbook.replacing) and replacing.summons_instead:
        pet = pet.model_copy(update={"family": replacing.summons_instead})
        spellbook = read_spells(pet)
        auras.relied_on.add(replacing.name)
    family = spellbook.family
    disclose(family, notes)
    base = catalog.level_stats(family, pet.level, f"{key}.level")
    summoning = summoning_of(catalog, spellbook)
    auras.relied_on |= summoning.changed_by
    auras.wear_always(family)
    happiness = Happiness(inputs, plan, notes, pet, key) if family.has_happiness else None
    return Loadout(
        pet=pet,
        key=key,
        prefix=prefix,
        rolls_prefix=f"{prefix}{copy or ''}",
        family=family,
        base=base,
        spellbook=spellbook,
        summoning=summoning,
        auras=auras,
        target_auras=target_auras,
        states=StateAuras(plan, auras, is_mortal=bool(scenario.incoming)),
        happiness=happiness,
        lines={},
    )


def wear_own_auras(inputs: Inputs, plan: PlanBuilder, loadout: Loadout) -> None:
    """Puts on the auras of the spells that a pet knows, and drops the spells that can never be used in this fight."""
    for spell in list(loadout.spellbook.spells.values()):
        if spell.kind == "owner_ability" or spell.is_hunters_dot:
            continue  # `hunter_loadout` puts these on.
        if (spell.is_used or spell.applied_by) and not _can_arise(inputs, loadout, spell.needs):
            loadout.spellbook.forget(spell.name)
        elif spell.kind in ("passive", "aura") and not spell.applied_by:
            loadout.slots_for(spell).wear_always(spell)
        elif spell.has_aura or spell.dot_stacks:
            loadout.slots_for(spell).wear_at_times(spell)
    for spell in loadout.openers():
        plan.opening += loadout.slots_for(spell).apply(spell)


def _can_arise(inputs: Inputs, loadout: Loadout, state: str | None) -> bool:
    if state in ("dead", "low_health"):
        return loadout.states.is_mortal
    return inputs.has_travel or state not in TRAVEL_STATES
