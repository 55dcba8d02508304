"""Which numbers of the server's two tables a scenario uses, and what it has for them."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ...game.catalog import Catalog
from ...game.documents import Document
from ...game.pet_rows import Family, Spell
from ...game.tuning import locate_tuning
from ...inputs.errors import ScenarioError
from ...pets.setup import resolve
from ...rotations import setup as encounter
from ...rotations.character import Character
from .coverage import concerns
from .schema import BONUSES, LEVELS
from .server import Subject, subjects

Place = tuple[str, str, str]  # What a tuning key names: a row, a part of it and a field.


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
    """Those of these numbers that its pets use. An arena's pets have tables of their own, and use none."""
    reader = {"run": _of_pets, "rotation": _of_summons}.get(document.command)
    return list({use.key: use for use in reader(document, overrides, server_keys)}.values()) if reader else []


def _of_pets(document: Document, overrides: Mapping[str, Any], server_keys: Container[str]) -> Iterator[Use]:
    setup = resolve(document, overrides)
    for unit in setup.units:
        pet = _Pet(unit.family, unit.pet.level, [attack.spell for attack in unit.attacks.values()])
        yield from _used_by(pet, setup.catalog, setup.scenario.tuning, overrides, server_keys)


def _of_summons(document: Document, overrides: Mapping[str, Any], server_keys: Container[str]) -> Iterator[Use]:
    setup = encounter.resolve(document, overrides)
    catalog = setup.catalog
    tuning = setup.scenario.tuning
    summons = (member.character for member in setup.roster.members if member.owner is not None)
    for summon in (each for each in summons if each.name not in each.row.guardians):
        yield from _used_by(_as_pet(summon, catalog), catalog, tuning, overrides, server_keys)


def _as_pet(summon: Character, catalog: Catalog) -> _Pet:
    family = catalog.any_family(summon.name)
    names = [name for name in catalog.spells.rows if name.rpartition(".")[2] in summon.abilities]
    spells = (catalog.spell_at(name, summon.level) for name in names if concerns(catalog, family, name))
    return _Pet(family, summon.level, [spell for spell in spells if spell])


def _used_by(
    pet: _Pet, catalog: Catalog, tuning: Iterable[str], overrides: Iterable[str], server_keys: Container[str]
) -> Iterator[Use]:
    tuned = _places(catalog, tuning)
    overridden = _places(catalog, (key[7:] for key in map(str, overrides) if key.lower().startswith("tuning.")))
    for subject, row, lineage in _rows_read(pet, catalog):
        for column in (column for column in subject.values if subject.tuning_key(column) in server_keys):
            field = subject.schema.fields[column]
            # Tuning on a Cat wins over that on every hunter pet, so it is the Cat's that has to be replaced.
            names = [name for name in lineage if name == subject.name or (name, subject.part, field) in tuned]
            key = f"tuning.{(names or lineage)[-1]}.{subject.part}.{field}"
            places = {(name, part, field) for name in lineage for part in ("", subject.part)}
            yield Use(subject, column, getattr(row, field), key, not places.isdisjoint(overridden))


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
        with suppress(ScenarioError):  # One of a class's.
            places.add(locate_tuning(catalog.spells, catalog.families, key))
    return places
