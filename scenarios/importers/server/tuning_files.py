"""A tuning file as a patch, such as the one that `solve` writes."""

from collections.abc import Mapping
from typing import Any

from ...game.catalog import Catalog
from ...game.documents import Document
from ...game.relative import GROUPS, as_relative, factor_of
from ...game.tuning import Place, locate_tuning
from ...inputs.errors import ScenarioError
from ...inputs.fields import flattened
from ...inputs.names import snake
from ...inputs.overrides import overridden
from ..world.changes import Change, Edit, GameEdits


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
    """A document with a tuning file on it, and a change for each key of its `[tuning]`.

    A number also replaces the scenario's narrower tuning of it, such as one rank's, which would otherwise hide it.
    """
    from .scenario_rows import catalog_of, tuning_for  # They need the pets' schema, which other commands do without.

    catalog = catalog_of(document)
    changes = []
    edits = GameEdits()
    for written, value in overrides.items():
        section, _, key = written.partition(".")
        if snake(section) != "tuning" or not key:
            continue
        try:
            place = locate_tuning(catalog.spells, catalog.families, key)
            changes.append(Change(".".join(filter(None, place)), _present(catalog, place), value, origin))
        except ScenarioError:  # It may be of a class or an arena. Resolving the scenario judges it.
            changes.append(Change(key, None, value, origin))
        else:
            if factor_of(value, key) is None:
                edits.fields[place] = Edit(None, value)
    return with_overrides(document, {**tuning_for(edits, catalog), **overrides}), changes


def _present(catalog: Catalog, place: Place) -> Any:
    """A field's value in the scenario. That of a whole spell is its top rank's."""
    if place.field in GROUPS:
        return catalog.custom.tuning.get(".".join(filter(None, place)), as_relative(1))
    number = int(place.part.rpartition("_")[2] or 0)
    if place.row == "rules":
        return getattr(catalog.rules, place.field)
    if place.part.startswith("level_"):
        return getattr(catalog.level_stats(catalog.any_family(place.row), number, ""), place.field)
    is_spell = place.row in catalog.spells.rows
    row = catalog.spell(place.row, number or catalog.ranks(place.row)) if is_spell else catalog.any_family(place.row)
    return row.effects.get(place.field, getattr(row, place.field, None))
