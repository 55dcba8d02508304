"""A scenario from the log alone: what the log shows, with the owner's hit and power fitted."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...reports.common.text import abridged
from ...reports.log_audit.data import Draft, Fit
from ...scenarios.game.catalog import Catalog
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import Document, new_document
from ...scenarios.game.pet_rows import Family
from ...scenarios.importers.logs.draft import Drafter, likeliest_hit_pct
from ...scenarios.importers.logs.spells import LoggedSpells, likeliest_families
from ...scenarios.importers.logs.totals import Pet
from ...scenarios.inputs.names import title
from ...scenarios.pets.schema import check
from ...scenarios.pets.setup import Setup, resolve
from ..tidying import tidied
from .changes import changed, power_key
from .hit_model import HitModel
from .power_fit import fit_power, usable_power

_MOST_NAMED = 6


class Drafted(NamedTuple):
    draft: Draft
    fit: Fit | None
    model: HitModel
    power: float  # The owner's, as the draft has it.


def blank_draft(game: GameData) -> Document:
    """A draft that holds nothing yet but the tuning of the user's patches."""
    return new_document({}, source="the draft", name="draft", game=game)


def drafted(pets: list[Pet], game: GameData, overrides: Mapping[str, Any]) -> Drafted | None:
    """The draft for the first of these pets whose family can be told, with `overrides` laid over it."""
    blank = blank_draft(game)
    given = check(blank, overrides)
    catalog = Catalog(blank.game, given.customisation())
    for pet in pets:
        if "family" in given.pet.model_fields_set:
            families = [catalog.family(given.pet.family, "pet.family")]
        else:
            families = likeliest_families(catalog, pet)
        if families and pet.blows:
            return _draft(blank, catalog, pet, families, overrides)
    return None


def _draft(
    blank: Document, catalog: Catalog, pet: Pet, families: list[Family], overrides: Mapping[str, Any]
) -> Drafted:
    drafter = Drafter(catalog, pet, families[0])
    setup = resolve(blank._replace(data=blank.data | drafter.data), overrides)
    given = check(blank, overrides)
    if "hit_pct" not in given.owner.model_fields_set:
        hit_pct = likeliest_hit_pct(blank._replace(data=setup.scenario.document()), pet)
        setup = changed(setup, {"owner.hit_pct": hit_pct})
    # Each hit meets the auras that the log has for it, and not the draft's summary of them.
    lists = {"pet.buffs": list(given.pet.buffs), "target.debuffs": list(given.target.debuffs), "events": []}
    model = HitModel(changed(setup, lists), pet)
    fit = fit_power(model, pet.guid)
    stat = setup.pet.family.owner_power
    assumptions = [*drafter.assumptions, *_assumptions(setup, pet, families)]
    if stat not in given.owner.model_fields_set:
        if fit:
            setup = changed(setup, {fit["key"]: usable_power(fit)})
        if fit is None or fit["verdict"] != "fitted":
            assumptions.append(f"{power_key(setup)} could not be fitted {'well' if fit else 'at all'}; set it.")
    draft = Draft(pet=pet.guid, scenario=tidied(setup.scenario.document()), assumptions=assumptions)
    return Drafted(draft=draft, fit=fit, model=model, power=getattr(setup.scenario.owner, stat))


def _assumptions(setup: Setup, pet: Pet, families: list[Family]) -> Iterator[str]:
    if len(families) > 1:
        others = abridged([title(family.name) for family in families[1:]], _MOST_NAMED)
        yield f"pet.family could as well be {', '.join(others)}."
    if setup.scenario.target.armor is None:
        yield f"The target is taken to be level {setup.target_level}, with {setup.target_armor:,.0f} armor."
    unseen = "happiness, passive talents" if setup.pet.family.has_happiness else "passive talents"
    yield f"A log shows no {unseen}, glyphs, or buffs from before it began. Add yours with --set."
    spells = LoggedSpells(setup.catalog, setup.pet.family)
    auras = {aura for blow in pet.blows for aura in blow.on_pet}
    unknown = {aura.name for aura in auras if not spells.find(aura.spell_id, aura.name)}
    unknown |= {each.name for spell_id, each in pet.spells.items() if each.damage and not spells.attack_name(spell_id)}
    if unknown:
        yield f"Left out, as the tables lack them: {', '.join(abridged(sorted(unknown), _MOST_NAMED))}."
    known = (spells.find(aura.spell_id, aura.name) for aura in auras if not spells.find(aura.spell_id, ""))
    if by_name := sorted({title(spell.name) for spell in known if spell}):
        yield f"Known by name only, so taken at the top rank: {', '.join(by_name)}."
