"""Plain scenarios for the pets and levels that a patch changes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ..game.catalog import Catalog
from ..game.database import STOCK_TOP_LEVEL, GameData
from ..game.documents import Document
from ..game.pet_rows import Family
from ..game.talents import pet_tree
from ..inputs.errors import ScenarioError
from ..inputs.names import folded, title
from ..pets.setup import resolve

_MOST_LEVELS = 8
_MOST_CHOICES_TRIED = 40  # Talents, glyphs and buffs that each get a scenario.
_FIRST_CHOICE = "cat"  # The family that is tried at lower levels too, if the patch concerns it.
# Assumptions: a level 80 owner in early raid gear, as in the presets.
_OWNER_POWER = {"ranged_attack_power": 5000, "attack_power": 5000, "spell_power": 2500, "strength": 1800}
_OWNER_STAMINA = 1500
_OWNER_INTELLECT = 1000
_OWNER_HIT_PCT = 5
_OWNER_SHOTS = {"ranged_hits_per_s": 1.0, "ranged_crits_per_s": 0.4}
_OWNER_CRIT_PCT = 25

Feels = Callable[[Document], bool]  # Whether the patch changes a scenario's fight.


class Coverage(NamedTuple):
    documents: list[Document]
    unfelt: list[str]  # The changed rows that no plain scenario shows.


def covering(keys: Iterable[str], game: GameData, feels: Feels) -> Coverage:
    """Scenarios for the rows of these tuning keys.

    Every family concerned is tried at the highest level concerned, and one of them at lower levels too.
    """
    catalog = Catalog(game)
    families = _families(catalog)
    documents: dict[str, Document] = {}
    cases = defaultdict[tuple[str, int], list[str]](list)  # By family and level, the rows that it is there for.
    unfelt = []
    choices_tried = 0
    for row, parts in _parts_by_row(catalog, keys).items():
        own = list(_own_cases(catalog, families, row, parts))
        is_base_stats = all(part.startswith("level") for part in parts)  # Such as armor, which need not move damage.
        if any(is_base_stats or feels(_document(catalog, family, level, [row])) for family, level in own):
            for family, level in own:
                cases[family.name, level].append(row)
            continue
        choices_tried += 1
        tried = _with_choice(catalog, families, row, parts) if choices_tried <= _MOST_CHOICES_TRIED else ()
        if felt := next(filter(feels, filter(_is_valid, tried)), None):
            documents[felt.name] = felt
        else:
            unfelt.append(row)
    ordered = sorted(cases, key=lambda case: (-case[1], case[0]))
    plain = [_document(catalog, catalog.any_family(name), level, cases[name, level]) for name, level in ordered]
    return Coverage([*plain, *documents.values()], unfelt)


def _families(catalog: Catalog) -> list[Family]:
    names = sorted(catalog.family_names(), key=lambda name: name != _FIRST_CHOICE)
    return [family for family in map(catalog.any_family, names) if family.creature_entry]


def _one_of_each_kind(families: list[Family]) -> list[Family]:
    """The first of the families that share a creature entry, as all hunter pets do."""
    kinds: dict[int, Family] = {}
    for family in families:
        kinds.setdefault(family.creature_entry, family)
    return list(kinds.values())


def _parts_by_row(catalog: Catalog, keys: Iterable[str]) -> dict[str, set[str]]:
    """Each row's changed ranks or levels, as in rank_3. The empty part is the whole row."""
    parts = defaultdict[str, set[str]](set)
    for key in keys:
        written = key.rpartition(".")[0] or key
        part = ""
        if numbered := re.fullmatch(r"(.*)\.((?:rank|level)_\d+)", written):
            written, part = numbered.groups()
        indexes = (catalog.families,) if part.startswith("level") else (catalog.spells, catalog.families)
        names = [index.names[folded(written)] for index in indexes if folded(written) in index.names]
        for name in names or [written]:
            parts[name].add(part)
    return parts


def _own_cases(catalog: Catalog, families: list[Family], row: str, parts: set[str]) -> Iterator[tuple[Family, int]]:
    """The families and levels to try, for a row that pets have without anyone choosing it."""
    if row == "rules":
        concerned = _one_of_each_kind(families)
    else:
        concerned = [each for each in families if _has(catalog, each, row)]
    for place, family in enumerate(concerned):
        levels = _levels(catalog, family, row, parts)
        for level in _spread(levels) if place == 0 else levels[-1:]:
            if _is_valid(_document(catalog, family, level, [row])):
                yield family, level


def _talents(catalog: Catalog, family: Family) -> set[str]:
    return {talent.name for talent in pet_tree(catalog.game, family.tree, family.name)}


def _has(catalog: Catalog, family: Family, name: str) -> bool:
    """Whether a row of the catalog is this family's own, or one of its abilities."""
    known = (catalog.spell_name(each, "") for each in (*family.abilities, *family.also_knows))
    return name in (*catalog.families.lineage(family.name), *known)


def _levels(catalog: Catalog, family: Family, row: str, parts: set[str]) -> list[int]:
    """The levels at which to try a row. For a rank, it is the last level at which that rank is in use."""
    levels = {int(part.removeprefix("level_")) for part in parts if part.startswith("level")}
    if row in catalog.spells.rows:
        possible = (level for level in range(1, STOCK_TOP_LEVEL + 1) if catalog.has_level_stats(family, level))
        last_levels = {spell.rank: level for level in possible if (spell := catalog.spell_at(row, level))}
        levels |= {level for rank, level in last_levels.items() if parts & {"", f"rank_{rank}"}}
    elif not all(part.startswith("level") for part in parts):
        levels.add(STOCK_TOP_LEVEL)
    return sorted(levels)


def _spread(levels: list[int]) -> list[int]:
    """The highest of these levels, and a few evenly spaced lower ones."""
    if len(levels) <= _MOST_LEVELS:
        return levels
    return [levels[len(levels) * step // _MOST_LEVELS - 1] for step in range(1, _MOST_LEVELS + 1)]


def _with_choice(catalog: Catalog, families: list[Family], row: str, parts: set[str]) -> Iterator[Document]:
    """Scenarios that might have a row as a talent, a glyph or a buff: one for each way, and each kind of pet."""
    ranks = [int(part.removeprefix("rank_")) for part in parts if part.startswith("rank")]
    rank = max(ranks, default=catalog.ranks(row) if row in catalog.spells.rows else 1)
    choices: list[tuple[str, str, Any]] = [("pet", "buffs", [])]
    if row in catalog.spells.rows:
        choices += [("owner", "talents", {row: rank}), ("pet", "talents", {row: rank}), ("owner", "glyphs", [row])]
        choices += [("pet", "buffs", [row]), ("target", "debuffs", [row])]
    with_talent = [family for family in families if row in _talents(catalog, family)]
    for family in with_talent[:1] or _one_of_each_kind(families):
        plain = _document(catalog, family, STOCK_TOP_LEVEL, [])
        busy = _OWNER_SHOTS if family.owner_class == "hunter" else {}
        data = plain.data | {"owner": plain.data["owner"] | busy | {"crit_pct": _OWNER_CRIT_PCT}}
        for section, key, value in choices:
            name = f"{plain.name}-{row}"
            yield plain._replace(data=data | {section: data.get(section, {}) | {key: value}}, source=name, name=name)


def _is_valid(document: Document) -> bool:
    try:
        resolve(document)
    except ScenarioError:
        return False
    return True


def _document(catalog: Catalog, family: Family, level: int, rows: list[str]) -> Document:
    """A plain scenario of one family and level, in which the pet uses the spells among these rows."""
    share = (
        level / STOCK_TOP_LEVEL
    ) ** 4  # An assumption about gear: 6% of the level 80 totals at 40, 32% at 60, 59% at 70.
    totals = {family.owner_power: _OWNER_POWER[family.owner_power], "stamina": _OWNER_STAMINA}
    if family.inherited_intellect_pct:
        totals["intellect"] = _OWNER_INTELLECT
    owner = {key: max(round(total * share), 1) for key, total in totals.items()} | {"hit_pct": _OWNER_HIT_PCT}
    pet: dict[str, Any] = {"family": family.name, "level": level}
    spells = [name for name in rows if name in catalog.spells.rows]
    if off_by_default := {name: True for name in spells if not catalog.spell(name, 1).autocast}:
        pet["autocast"] = off_by_default
    name = f"{family.name}-{level}"
    description = f"A level {level} {title(family.name)} with no buffs, and an owner whose totals are assumed"
    data = {"description": description, "owner": owner, "pet": pet}
    return Document(data=data, source=name, name=name, game=catalog.game)
