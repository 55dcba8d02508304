"""A tuning file as a patch, such as the one that `solve` writes."""

from collections.abc import Mapping
from typing import Any

from ...game.catalog import Catalog
from ...game.documents import Document
from ...game.relative import GROUPS, TABLE, as_relative, factor_of, is_of_table, times
from ...game.tuning import Place, locate_tuning
from ...inputs.errors import ScenarioError
from ...inputs.fields import flattened
from ...inputs.names import folded, snake
from ...inputs.overrides import overridden
from ..world.changes import Change


def tuning_overrides(written: Mapping[str, Any]) -> dict[str, Any]:
    """A tuning file's keys, as `--set` would give them."""
    if named := {snake(key) for key in written} & {"extends", "server", "sweep"}:
        raise ScenarioError(min(named), "cannot be in a patch; keep only [tuning] and the other keys to set.")
    overrides = dict(flattened(written))
    if not overrides:
        raise ScenarioError("", 'sets nothing; add a [tuning] table, with lines such as "claw.cost" = 20.')
    return overrides


def with_overrides(document: Document, overrides: Mapping[str, Any]) -> Document:
    """A document with dotted keys set over its own."""
    data = dict(document.data)
    if "tuning" in data:  # A nested `claw.min` must be replaced by a quoted "claw.min".
        data["tuning"] = flattened(data["tuning"])
    return document._replace(data=overridden(data, overrides))


def with_tuning(document: Document, overrides: Mapping[str, Any], origin: str) -> tuple[Document, list[Change]]:
    """A document with a tuning file on it, and a change for each key of its `[tuning]`."""
    from .own_tuning import OwnTuning, tuning_key  # They need the pets' schema, which other commands do without.
    from .scenario_rows import catalog_of

    catalog = catalog_of(document, with_factors=document.command == "run")
    changes = [_change(catalog, key, value, origin) for name, value in overrides.items() if (key := tuning_key(name))]
    return with_overrides(document, OwnTuning(document).overrides_for(overrides)), changes


def revision(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The `[tuning]` that, as a patch on top of a tuning file's old version, gives what its new version would."""
    olds = {folded(key): value for key, value in flattened(old).items()}
    tuning = {}
    for key, value in flattened(new).items():
        factor = None if is_of_table(value) else factor_of(value, key)
        if factor is None or (earlier := olds.get(folded(key))) is None:
            tuning[key] = value
        elif not is_of_table(earlier) and (earlier_factor := factor_of(earlier, key)):
            tuning[key] = f"*{factor / earlier_factor!r}"
        else:
            tuning[key] = TABLE + as_relative(factor)
    return tuning


def _change(catalog: Catalog, key: str, value: Any, origin: str) -> Change:
    try:
        place = locate_tuning(catalog.spells, catalog.families, key)
        old = _present(catalog, place)
        factor = None if is_of_table(value) else factor_of(value, key)
        new = value if factor is None else times(old, factor, key)
    except ScenarioError:  # It may be of a class or an arena. Resolving the scenario judges it.
        return Change(key, None, value, origin)
    return Change(place.key, old, new, origin)


def _present(catalog: Catalog, place: Place) -> Any:
    """A field's value in the scenario. That of a whole spell is its top rank's."""
    if place.field in GROUPS:
        return catalog.custom.tuning.get(place.key, as_relative(1))
    if place.row == "rules":
        return getattr(catalog.rules, place.field)
    if place.level:
        return getattr(catalog.level_stats(catalog.any_family(place.row), place.level, ""), place.field)
    if place.row in catalog.spells.rows:
        return catalog.spell(place.row, place.rank or catalog.ranks(place.row)).number(place.field)
    return catalog.any_family(place.row).number(place.field)
