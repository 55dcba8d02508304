"""Packs many variants of a scenario in one pass, where they differ only in numbers.

Each number that differs becomes a Bundle. `game/bundles.py` states the rule that this lays on all resolving code.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..game.bundles import Diverged, merged, unbundled
from ..game.catalog import Catalog, Catalogs, shared_catalog
from ..game.documents import Document
from ..inputs.errors import ScenarioError
from ..inputs.names import snake
from ..timeline.plan import Packed
from .schema import Scenario, check
from .setup import Setup, set_up

_FEWEST = 3  # Below this, one at a time is as quick.
_CATALOG_SECTIONS = {"tuning", "abilities", "auras", "families"}


class PackedVariant(NamedTuple):
    position: int  # Among the variants that were given.
    packed: Packed
    group: Setup  # Its labels and notes hold for this variant. Its numbers may be Bundles.


class _Variant(NamedTuple):
    position: int
    scenario: Scenario
    catalog: Catalog


def pack_together(document: Document, variants: Sequence[Mapping[str, Any]]) -> Iterator[PackedVariant]:
    """Packs those variants that can share a pass.

    Parameters
    ----------
    document : Document
    variants : sequence of mapping
        The overrides of each variant.

    Yields
    ------
    PackedVariant
        In no set order. A variant with an error, or with too few of its like, is left out: resolve it alone.
    """
    alike: dict[str, list[int]] = {}
    for position, overrides in enumerate(variants):
        shape = [(key, None if _may_be_bundled(key, value) else value) for key, value in overrides.items()]
        alike.setdefault(repr(shape), []).append(position)
    for positions in alike.values():
        sections = {snake(key.partition(".")[0]) for key in variants[positions[0]]}
        if len(positions) >= _FEWEST and not _changes_gear(document, sections):
            group = _checked(document, {position: variants[position] for position in positions}, sections)
            if group:
                yield from _pack_group(document.noting(variants[group[0].position]), group, sections)


def _may_be_bundled(key: str, value: Any) -> bool:
    """Whether variants that differ in this value are worth trying together. A pet's level picks other rows."""
    return type(value) in (int, float) and snake(key) != "pet.level"


def _changes_gear(document: Document, sections: set[str]) -> bool:
    """Whether the variants may differ in a geared owner. Gear is interpolated and validated, so it takes no Bundle."""
    return "gear_tiers" in sections or ("owner" in sections and ("gear" in sections or "gear" in document.data))


def _checked(document: Document, variants: Mapping[int, Mapping[str, Any]], sections: set[str]) -> list[_Variant]:
    """The variants that are valid. They share a catalog unless they override one of its `sections`."""
    checked: list[_Variant] = []
    for position, overrides in variants.items():
        try:
            scenario = check(document, overrides)
            if checked and not sections & _CATALOG_SECTIONS:
                catalog = checked[-1].catalog
            else:
                catalog = shared_catalog(document.game, scenario.customisation())
        except ScenarioError:
            continue
        checked.append(_Variant(position, scenario, catalog))
    return checked


def _pack_group(document: Document, group: list[_Variant], sections: set[str]) -> Iterator[PackedVariant]:
    """Resolves a group at once, and splits it wherever its variants take different branches."""
    if len(group) < _FEWEST:
        return
    try:
        setup = set_up(document, _merged_scenario(group, sections), _merged_catalog(group, sections))
    except Diverged as split:
        for places in split.groups():
            yield from _pack_group(document, [group[place] for place in places], sections)
    except ScenarioError:
        return
    else:
        for variant, packed in zip(group, unbundled(setup.packed, len(group)), strict=True):
            yield PackedVariant(position=variant.position, packed=packed, group=setup)


def _merged_scenario(group: list[_Variant], sections: set[str]) -> Scenario:
    differing = (sections & Scenario.model_fields.keys()) - _CATALOG_SECTIONS
    update = {name: merged([getattr(variant.scenario, name) for variant in group]) for name in differing}
    return group[0].scenario.model_copy(update=update)


def _merged_catalog(group: list[_Variant], sections: set[str]) -> Catalog:
    return Catalogs([variant.catalog for variant in group]) if sections & _CATALOG_SECTIONS else group[0].catalog
