"""Which numbers of the server's two tables a scenario uses, and what it has for them."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ...game.catalog import Catalog
from ...game.documents import Document
from ...game.pet_rows import Family, Spell
from ...game.tuning import Place, locate_tuning
from ...inputs.errors import ScenarioError
from ...pets.setup import resolve
from ...rotations.character import Character
from ...rotations.setup import resolve as resolve_rotation
from .coverage import concerns
from .schema import BONUSES, LEVELS
from .server import Subject, subjects

TUNING = "tuning."  # How a key under [tuning] starts, in any letter case.


class Use(NamedTuple):
    """One number that a scenario's pet uses."""

    subject: Subject
    column: str
    value: float  # The scenario's, under its rule set and its tuning.
    key: str  # Sets it in this scenario, over any tuning that it has.
    is_overridden: bool  # By one of the overrides that the scenario was given.

    @property
    def server_key(self) -> str:
        return self.subject.tuning_key(self.column)

    @property
    def server_value(self) -> float:
        return self.subject.values[self.column]

    @property
    def label(self) -> str:
        return f"{self.subject.label} {self.column}"


class _Pet(NamedTuple):
    family: Family
    level: int
    spells: list[Spell]


def uses(document: Document, overrides: Mapping[str, Any], server_keys: Container[str]) -> list[Use]:
    """The numbers among `server_keys` that a scenario's pets use."""
    if document.command == "run":
        found = _of_pets(document, overrides, server_keys)
    elif document.command == "rotation":
        found = _of_summons(document, overrides, server_keys)
    else:
        return []  # An arena's pets have tables of their own.
    return list({use.key: use for use in found}.values())


def _of_pets(document: Document, overrides: Mapping[str, Any], server_keys: Container[str]) -> Iterator[Use]:
    setup = resolve(document, overrides)
    for unit in setup.units:
        pet = _Pet(family=unit.family, level=unit.pet.level, spells=[attack.spell for attack in unit.attacks.values()])
        yield from _used_by(pet, setup.catalog, setup.scenario.tuning, overrides, server_keys)


def _of_summons(document: Document, overrides: Mapping[str, Any], server_keys: Container[str]) -> Iterator[Use]:
    setup = resolve_rotation(document, overrides)
    catalog = setup.catalog
    tuning = setup.scenario.tuning
    summons = (member.character for member in setup.roster.members if member.owner is not None)
    for summon in (each for each in summons if each.name not in each.row.guardians):
        yield from _used_by(_as_pet(summon, catalog), catalog, tuning, overrides, server_keys)


def _as_pet(summon: Character, catalog: Catalog) -> _Pet:
    family = catalog.any_family(summon.name)
    names = [name for name in catalog.spells.rows if name.rpartition(".")[2] in summon.abilities]
    spells = (catalog.spell_at(name, summon.level) for name in names if concerns(catalog, family, name))
    return _Pet(family=family, level=summon.level, spells=[spell for spell in spells if spell])


def _used_by(
    pet: _Pet, catalog: Catalog, tuning: Iterable[str], overrides: Iterable[str], server_keys: Container[str]
) -> Iterator[Use]:
    tuned = _places(catalog, tuning)
    tuning_overrides = (key for key in map(str, overrides) if key.lower().startswith(TUNING))
    overridden = _places(catalog, (key[len(TUNING) :] for key in tuning_overrides))
    for subject, row, lineage in _rows_read(pet, catalog):
        for column in (column for column in subject.values if subject.tuning_key(column) in server_keys):
            field = subject.schema.fields[column]
            # Tuning on a Cat wins over that on every hunter pet, so it is the Cat's that has to be replaced.
            names = [name for name in lineage if name == subject.name or (name, subject.part, field) in tuned]
            key = f"tuning.{(names or lineage)[-1]}.{subject.part}.{field}"
            places = {(name, part, field) for name in lineage for part in ("", subject.part)}
            is_overridden = not places.isdisjoint(overridden)
            yield Use(subject=subject, column=column, value=getattr(row, field), key=key, is_overridden=is_overridden)


def _rows_read(pet: _Pet, catalog: Catalog) -> Iterator[tuple[Subject, Any, list[str]]]:
    """Each row of the server's, with the scenario's own and the names under which that is tuned."""
    if subject := subjects(catalog.game).get((LEVELS.name, (pet.family.creature_entry, pet.level))):
        yield subject, catalog.level_stats(pet.family, pet.level, ""), catalog.families.lineage(pet.family.name)
    for spell in pet.spells:
        if (subject := subjects(catalog.game).get((BONUSES.name, (spell.spell_id,)))) and subject.name == spell.name:
            yield subject, spell, [spell.name]


def _places(catalog: Catalog, keys: Iterable[str]) -> set[Place]:
    places = set()
    for key in keys:
        with suppress(ScenarioError):  # The key is of a class's row, and not of a pet's.
            places.add(locate_tuning(catalog.spells, catalog.families, key))
    return places
