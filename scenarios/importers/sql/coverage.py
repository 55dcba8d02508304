"""Plain scenarios for the pets and levels that a patch touches."""

from collections import defaultdict
from typing import Any

from ...catalog import Catalog
from ...loading import Document, preset_names, read_scenario
from ...names import title
from ...schema import Scenario
from .schema import BONUSES
from .server import Subject, creature_entries, subjects

_LOWER_LEVELS = 3
_FIRST_CHOICE = "cat"


def covering(touched: list[Subject]) -> list[Document]:
    """Every family concerned at the highest level concerned, and one of them at a few lower levels."""
    catalog = Catalog(Scenario())
    levels_of = defaultdict[str, list[int]](list)
    for subject in subjects(catalog):
        levels_of[subject.name] += [] if subject.schema is BONUSES else [subject.number]
    by_row = defaultdict(list)
    for subject in touched:
        by_row[subject.name].append(subject)
    cases: dict[tuple[str, int], None] = {}
    for name, group in by_row.items():
        families = _families(catalog, name)
        for family in families:
            possible = levels_of[_kind(catalog, family)]
            levels = sorted({level for subject in group if (level := _level(catalog, subject, possible))})
            cases |= {(family, level): None for level in (_spread(levels) if family == families[0] else levels[-1:])}
    owners = _owners(catalog)
    ordered = sorted(cases, key=lambda case: (-case[1], case[0]))
    return [_document(family, level, owners.get(_kind(catalog, family), {})) for family, level in ordered]


def _families(catalog: Catalog, name: str) -> list[str]:
    def concerned(family: str) -> bool:
        abilities = catalog.any_family(family).abilities
        return name == _kind(catalog, family) or name in (catalog.spell_name(each, "") for each in abilities)

    return sorted(filter(concerned, catalog.family_names()), key=lambda family: family != _FIRST_CHOICE)


def _kind(catalog: Catalog, family: str) -> str:
    entries = creature_entries(catalog)
    return next((name for name in reversed(catalog.families.lineage(family)) if name in entries), family)


def _level(catalog: Catalog, subject: Subject, possible: list[int]) -> int | None:
    """For a rank, the last level at which it is the one in use."""
    if subject.schema is not BONUSES:
        return subject.number
    in_use = (
        level
        for level in reversed(possible)
        if getattr(catalog.spell_at(subject.name, level), "rank", 0) == subject.number
    )
    return next(in_use, None)


def _spread(levels: list[int]) -> list[int]:
    count = _LOWER_LEVELS + 1
    return levels if len(levels) <= count else [levels[len(levels) * step // count - 1] for step in range(1, count + 1)]


def _owners(catalog: Catalog) -> dict[str, dict[str, Any]]:
    """For each kind of pet, the owner's totals in the preset named after one of its families."""
    owners: dict[str, dict[str, Any]] = {}
    for family in sorted(
        set(preset_names()) & set(catalog.family_names()), key=lambda name: (name != _FIRST_CHOICE, name)
    ):
        owner = read_scenario(family).data.get("owner", {})
        totals = {key: value for key, value in owner.items() if isinstance(value, int | float) and key != "level"}
        owners.setdefault(_kind(catalog, family), totals)
    return owners


def _document(family: str, level: int, totals: dict[str, Any]) -> Document:
    share = (level / 80) ** 4  # An assumption about gear: 6% of the level 80 totals at 40, 32% at 60, 59% at 70.
    owner = {key: value if key.endswith(("_pct", "_per_s")) else round(value * share) for key, value in totals.items()}
    name = f"{family}-{level}"
    description = f"A level {level} {title(family)} with no talents or buffs, and an owner whose totals are assumed"
    return Document({"description": description, "owner": owner, "pet": {"family": family, "level": level}}, name, name)
