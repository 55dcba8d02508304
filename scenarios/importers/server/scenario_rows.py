"""A scenario's own rows and tuning, as the base that a patch starts from and must then win over."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ...game.catalog import Catalog
from ...game.documents import Document
from ...game.pet_rows import Spell
from ...game.relative import factor_of
from ...game.tuning import Place, tuned_places
from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.fields import flattened, from_text
from ...inputs.names import snake
from ...pets.schema import check
from ..world.changes import GameEdits
from ..world.columns import BONUS_COLUMNS, LEVEL_COLUMNS
from ..world.rows import Key, Row, Rows

_PET_SECTIONS = ("rules", "switches", "abilities", "auras", "families")

Written = dict[str, dict[Key, Row | None]]  # By table.


class Tuned(NamedTuple):
    place: Place
    value: Any


def catalog_of(document: Document, with_factors: bool = False) -> Catalog:
    """The pets' tables as a scenario sees them. By default without its factors, which act on top of a server's rows."""
    if document.command == "arena":
        return Catalog(document.game)
    sections = _PET_SECTIONS if document.command == "run" else ()
    own = {key: value for key, value in document.data.items() if key in sections}
    custom = check(document._replace(data=own), None).customisation()._replace(pets=_pet_families(document))
    written = flattened(document.data.get("tuning"))
    with blamed_on(document.source):
        untuned = Catalog(document.game, custom)
        tuning = {}
        for key, value in written.items() if isinstance(written, dict) else ():
            with suppress(ScenarioError):  # It is of a class's row, or of one that the patch adds.
                if value is not None and (factor_of(value, key) is None or with_factors):
                    tuned_places(untuned.spells, untuned.families, key)
                    tuning[key] = value
        return Catalog(document.game, custom._replace(tuning=tuning))


def _pet_families(document: Document) -> tuple[str, ...]:
    """The families of a pet scenario's pets, which decide whose spell a bare name such as `claw` is.

    The sections are not validated, as the rest of one may name what a patch has yet to add.
    """
    if document.command != "run":
        return ()
    stable = document.data.get("stable")
    pets = [document.data.get("pet"), *(stable.values() if isinstance(stable, Mapping) else ())]
    settings = (setting for pet in pets if isinstance(pet, Mapping) for setting in pet.items())
    return tuple(str(value) for key, value in settings if snake(str(key)) == "family")


def _tuned(catalog: Catalog) -> Iterator[Tuned]:
    for key, value in catalog.custom.tuning.items():
        yield from (Tuned(place, value) for place in tuned_places(catalog.spells, catalog.families, key))


def scenario_rows(rows: Rows, catalog: Catalog) -> Written:
    """The rows that a scenario's tuning and its own abilities stand for, so that `str = str * 1.1` starts from them."""
    tables = {"spell_bonus_data": _own_bonuses(rows, catalog), "pet_levelstats": _own_base_stats(rows, catalog)}
    return {table: written for table, written in tables.items() if written}


def _own_bonuses(rows: Rows, catalog: Catalog) -> dict[Key, Row | None]:
    """The rows of `spell_bonus_data` for a scenario's own attacks, and for the coefficients that it tunes."""
    table = rows.table("spell_bonus_data")
    bonuses: dict[Key, Row | None] = {}
    for name in catalog.spells.rows.keys() - catalog.game.spells.rows.keys():
        if "spell_id" in catalog.spells.rows[name]:
            for spell in catalog.every_rank(name):
                if spell.is_attack and (spell.spell_id,) not in table:
                    bonuses[spell.spell_id,] = _bonus_row(spell)
    for place, _ in _tuned(catalog):
        if place.field in BONUS_COLUMNS and place.row in catalog.spells.rows:
            for spell in catalog.every_rank(place.row):
                key: Key = (spell.spell_id,)
                if spell.spell_id and place.rank in (0, spell.rank):
                    row = bonuses.get(key) or table.get(key) or _bonus_row(spell)
                    bonuses[key] = {**row, BONUS_COLUMNS[place.field]: getattr(spell, place.field)}
    return bonuses


def _own_base_stats(rows: Rows, catalog: Catalog) -> dict[Key, Row | None]:
    """The rows of `pet_levelstats` for the base stats that a scenario tunes."""
    levels: dict[Key, Row | None] = {}
    for place in (place for place, _ in _tuned(catalog) if place.level):
        family = catalog.any_family(place.row)
        key: Key = (family.creature_entry, place.level)
        if stats := levels.get(key) or rows.table("pet_levelstats").get(key):
            value = getattr(catalog.level_stats(family, place.level, ""), place.field)
            levels[key] = {**stats, LEVEL_COLUMNS[place.field]: round(value)}
    return levels


def _bonus_row(spell: Spell) -> Row:
    return {"entry": spell.spell_id, **{column: getattr(spell, field) for field, column in BONUS_COLUMNS.items()}}


def tuning_for(edits: GameEdits, catalog: Catalog) -> dict[str, Any]:
    """The overrides for the edits that no overlay can make: of the scenario's own rows, and of what it tunes."""
    tuned = list(_tuned(catalog))
    overrides = {}
    for place, edit in edits.fields.items():
        if place.row in catalog.spells.rows and place.row not in catalog.game.spells.rows:
            overrides[place] = edit.new
        for theirs, value in tuned:
            row = _narrower(catalog, place.row, theirs.row)
            if row and theirs.field == place.field and (theirs.part == place.part or "" in (theirs.part, place.part)):
                overrides[Place(row, place.part or theirs.part, place.field)] = edit.on(from_text(value))
    return {f"tuning.{place.key}": value for place, value in overrides.items()}


def _narrower(catalog: Catalog, edited: str, tuned: str) -> str | None:
    """The row to set so that an edit wins over some tuning, or None if they do not meet."""
    families = catalog.families
    if edited == tuned:
        return edited
    if edited in families.rows and tuned in families.rows:
        if tuned in families.lineage(edited):
            return edited
        if edited in families.lineage(tuned) and families.rows[edited].get("abstract"):
            return tuned  # Tuning on a Cat wins over what every hunter pet has.
    return None
