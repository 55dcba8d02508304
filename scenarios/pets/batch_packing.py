"""Packing variants of a scenario together, where they differ only in numbers. See `scenarios.bundles`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..game.bundles import Diverged, merged, unbundled
from ..game.catalog import Catalog, Catalogs
from ..game.documents import Document
from ..inputs.errors import ScenarioError
from ..inputs.names import snake
from ..timeline.builder import Packed
from .schema import Scenario, check
from .setup import Setup, set_up

_FEWEST = 3  # Below this, one at a time is as quick.
_CATALOGS_OWN = {"tuning", "abilities", "auras", "families"}


class _Variant(NamedTuple):
    position: int
    scenario: Scenario
    catalog: Catalog


def pack_together(document: Document, variants: Sequence[Mapping[str, Any]]) -> Iterator[tuple[int, Packed, Setup]]:
    """Gives a variant's position, its plan, and the Setup of its group, which has its labels and its notes.

    It leaves out any that has an error or too few of its like: resolve those alone.
    """
    alike: dict[str, list[int]] = {}
    for position, settings in enumerate(variants):
        shape = [(key, None if type(value) in (int, float) else value) for key, value in settings.items()]
        alike.setdefault(repr(shape), []).append(position)
    for positions in alike.values():
        if len(positions) >= _FEWEST:
            sections = {snake(key.partition(".")[0]) for key in variants[positions[0]]}
            yield from _packed(document, list(_checked(document, variants, positions, sections)), sections)


def _checked(
    document: Document, variants: Sequence[Mapping[str, Any]], positions: list[int], sections: set[str]
) -> Iterator[_Variant]:
    catalog = None
    for position in positions:
        with suppress(ScenarioError):
            scenario = check(document, variants[position])
            catalog = (
                Catalog(document.game, scenario.customisation())
                if catalog is None or sections & _CATALOGS_OWN
                else catalog
            )
            yield _Variant(position, scenario, catalog)


def _packed(document: Document, group: list[_Variant], sections: set[str]) -> Iterator[tuple[int, Packed, Setup]]:
    if len(group) < _FEWEST:
        return
    positions, scenarios, catalogs = zip(*group, strict=True)
    try:
        differing = sections & Scenario.model_fields.keys() - _CATALOGS_OWN
        scenario = scenarios[0].model_copy(
            update={name: merged([getattr(each, name) for each in scenarios]) for name in differing}
        )
        setup = set_up(document, scenario, Catalogs(catalogs) if sections & _CATALOGS_OWN else catalogs[0])
    except Diverged as split:
        for places in split.groups():
            yield from _packed(document, [group[place] for place in places], sections)
    except (ScenarioError, TypeError):  # The second is arithmetic that a Bundle lacks.
        return
    else:
        for position, packed in zip(positions, unbundled(setup.packed, len(group)), strict=True):
            yield position, packed, setup
