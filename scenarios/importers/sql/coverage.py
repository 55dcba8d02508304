"""Plain scenarios for the pets and levels that a patch touches."""

from collections import defaultdict
from typing import Any

from ...game.catalog import Catalog
from ...game.database import GameData
from ...game.documents import Document
from ...game.pet_rows import Family
from ...game.talents import pet_tree
from ...inputs.names import title
from .schema import BONUSES
from .server import Subject, subjects

_LOWER_LEVELS = 3
_FIRST_CHOICE = "cat"  # The family that is tried at lower levels too, if the patch concerns it.
# Assumptions: a level 80 owner in early raid gear, as in the presets.
_OWNER_POWER = {"ranged_attack_power": 5000, "attack_power": 5000, "spell_power": 2500, "strength": 1800}
_OWNER_STAMINA = 1500
_OWNER_INTELLECT = 1000
_OWNER_HIT_PCT = 5


def covering(touched: list[Subject], game: GameData) -> list[Document]:
    """Scenarios of every family concerned at the highest level concerned, and of one at a few lower levels."""
    catalog = Catalog(game)
    levels_by_entry = defaultdict[int, list[int]](list)
    for subject in subjects(game).values():
        if subject.schema is not BONUSES:
            levels_by_entry[subject.key[0]].append(subject.number)
    touched_by_name = defaultdict(list)
    for subject in touched:
        touched_by_name[subject.name].append(subject)
    names = sorted(catalog.family_names(), key=lambda name: name != _FIRST_CHOICE)
    families = [family for family in map(catalog.any_family, names) if family.creature_entry]
    cases = defaultdict[tuple[str, int], list[str]](list)  # By family and level, the rows that it is there for.
    for name, group in touched_by_name.items():
        for place, family in enumerate(each for each in families if concerns(catalog, each, name)):
            possible = levels_by_entry[family.creature_entry]
            levels = sorted({level for subject in group if (level := _level(catalog, subject, possible))})
            chosen = _spread(levels) if place == 0 else levels[-1:]
            for level in chosen:
                cases[family.name, level].append(name)
    ordered = sorted(cases, key=lambda case: (-case[1], case[0]))
    return [_document(catalog, catalog.any_family(name), level, cases[name, level]) for name, level in ordered]


def _talents(catalog: Catalog, family: Family) -> set[str]:
    return {talent.name for talent in pet_tree(catalog.game, family.tree, family.name)}


def concerns(catalog: Catalog, family: Family, name: str) -> bool:
    """Whether a row of the catalog is this family's own, or an ability or a talent that it can learn."""
    known = (catalog.spell_name(each, "") for each in (*family.abilities, *family.also_knows))
    return name in (*catalog.families.lineage(family.name), *known, *_talents(catalog, family))


def _level(catalog: Catalog, subject: Subject, possible: list[int]) -> int | None:
    """The level at which to try a row. For a rank, it is the last level at which that rank is in use."""
    if subject.schema is not BONUSES:
        return subject.number
    ranks = ((level, catalog.spell_at(subject.name, level)) for level in reversed(possible))
    return next((level for level, spell in ranks if spell and spell.rank == subject.number), None)


def _spread(levels: list[int]) -> list[int]:
    """The highest of these levels, and a few evenly spaced lower ones."""
    count = _LOWER_LEVELS + 1
    return levels if len(levels) <= count else [levels[len(levels) * step // count - 1] for step in range(1, count + 1)]


def _document(catalog: Catalog, family: Family, level: int, rows: list[str]) -> Document:
    share = (level / 80) ** 4  # An assumption about gear: 6% of the level 80 totals at 40, 32% at 60, 59% at 70.
    totals = {family.owner_power: _OWNER_POWER[family.owner_power], "stamina": _OWNER_STAMINA}
    if family.inherited_intellect_pct:
        totals["intellect"] = _OWNER_INTELLECT
    owner = {key: max(round(total * share), 1) for key, total in totals.items()} | {"hit_pct": _OWNER_HIT_PCT}
    pet: dict[str, Any] = {"family": family.name, "level": level}
    if learned := {name: 1 for name in rows if name in _talents(catalog, family)}:
        pet["talents"] = learned
    spells = [name for name in rows if name in catalog.spells.rows]
    if off_by_default := {name: True for name in spells if not catalog.spell(name, 1).autocast}:
        pet["autocast"] = off_by_default
    name = f"{family.name}-{level}"
    description = f"A level {level} {title(family.name)} with no buffs, and an owner whose totals are assumed"
    data = {"description": description, "owner": owner, "pet": pet}
    return Document(data=data, source=name, name=name, game=catalog.game)
