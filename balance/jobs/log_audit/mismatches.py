"""Ways in which a scenario may not describe the logged fight, whatever the rules."""

from collections.abc import Iterator

from ...scenarios.game.pet_rows import Spell
from ...scenarios.importers.logs.lines import SWING
from ...scenarios.importers.logs.spells import LoggedSpells, changes_damage
from ...scenarios.importers.logs.totals import Pet
from ...scenarios.pets.setup import Setup


def mismatches(pet: Pet, setup: Setup, is_off: bool) -> Iterator[str]:
    """A note on each way in which the scenario may not describe the logged pet."""
    attacks = setup.pet.attacks
    spells = LoggedSpells(setup.catalog, setup.pet.family)
    for spell_id, spell in pet.spells.items():
        name = spells.attack_name(spell_id)
        if spell.damage and name not in attacks:
            yield f"Not compared: {spell.name} ({spell_id}), which the scenario's pet does not use."
        elif spell.damage and spell_id != SWING and spell_id != attacks[name].spell.spell_id:
            yield f"The log's {spell.name} ({spell_id}) is of another rank than the scenario's. Check pet.level."
    if lacking := sorted(name for spell, name in spells.shown(pet).values() if _is_lacking(spell, setup)):
        yield f"The log shows buffs, debuffs or talents that the scenario lacks: {', '.join(lacking)}."
    if len(pet.targets) > 1:
        yield f"The log mixes {len(pet.targets)} kinds of target, whose armor may differ. Choose one with --target."
    if is_off:
        yield "A log shows no talents, happiness or armor. Check those and the owner's stats before you blame a rule."


def _is_lacking(spell: Spell, setup: Setup) -> bool:
    """Whether a logged spell changes damage, and the scenario has neither it nor another of its group."""
    catalog = setup.catalog
    loadout = setup.pet.loadout
    listed = [catalog.spell_name(name, "") for name in setup.scenario.pet.buffs]  # The rules may refuse one.
    names = {*loadout.auras.worn, *loadout.target_auras.worn, *loadout.spellbook.spells, *listed}
    rows = names & catalog.spells.rows.keys()
    forms = {form for name in rows for form in catalog.spells.lineage(name)}  # Talented or not.
    groups = {catalog.spell(name, 1).group for name in rows} - {None}
    return changes_damage(spell) and spell.name not in forms and spell.group not in groups
