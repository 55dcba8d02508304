"""Finds the keys that a sweep varies or sets in vain, by packing some of its cells with other values of each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from ...runtime import models
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.fields import flattened
from ...scenarios.inputs.idle_keys import other_values
from ...scenarios.inputs.notes import Kind, Note
from ...scenarios.pets.setup import resolve
from ...scenarios.pets.unused_keys import ALWAYS_LISTED, unused_keys
from ...scenarios.sweeps.design import VARIANT
from ...scenarios.sweeps.reading import SweepSetup
from ...scenarios.sweeps.schema import DEFAULT_BAND_PCT, SEED_KEYS
from ...scenarios.sweeps.values import canonical

_MOST_CELLS_TRIED = 48  # Enough for each family to be in one.
_MOST_SET_KEYS_TRIED = 20
# These act on the rolls, the effort or the labels, and not through the plan.
_NOT_IN_A_PLAN = (*SEED_KEYS, VARIANT, "timelines", "matches", "target_error", "sweep", "name", "description")


def idle_key_notes(setup: SweepSetup, overrides: Mapping[str, Any]) -> Iterator[Note]:
    """The notes on a sweep's keys that change nothing. `overrides` are those that its document has had."""
    if setup.band_pct != DEFAULT_BAND_PCT and not setup.band_across:
        yield Note(Kind.UNUSED, "sweep.band_pct is not used, as no axis is of families; name one with band_across.")
    design = setup.design
    if design.count <= _MOST_CELLS_TRIED:
        cells = list(range(design.count))
        which = "No cell"
    else:
        cells = design.diagonal(_MOST_CELLS_TRIED)
        which = f"None of the {len(cells)} cells that were checked"

    def plan_of(settings: Mapping[str, Any]) -> object:
        try:
            model = models.prepare(setup.document, settings)
        except ScenarioError:
            return None
        return model.packed, model.metrics

    @cache
    def own_plan(cell: int) -> object:
        return plan_of(design.settings(cell))

    def acts(key: str, values: list[Any]) -> bool:
        working = (cell for cell in cells if own_plan(cell))
        return any(
            plan_of(design.settings(cell) | {key: value}) != own_plan(cell) for cell in working for value in values
        )

    tried = _swept_keys(setup) | _set_keys(setup, overrides)
    keys = [key for key in tried if canonical(key).partition(".")[0] not in _NOT_IN_A_PLAN]
    if idle := [key for key in keys if not acts(key, tried[key])]:
        yield Note(Kind.UNUSED, f"{which} depends on {', '.join(idle)}.")


def _swept_keys(setup: SweepSetup) -> dict[str, list[Any]]:
    """Each key that takes several values, with its last and its first. None is the default."""
    columns = {
        key: column
        for factor in setup.design.factors
        for key, column in factor.columns.items()
        if not (factor.kind == "variants" and key in ALWAYS_LISTED)  # A table of gear has stamina, whatever the fight.
    }
    return {key: [column[-1], column[0]] for key, column in columns.items() if column.count(column[0]) < len(column)}


def _set_keys(setup: SweepSetup, overrides: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The numbers that hold for all cells and may be idle, each with other values to try.

    They are the overrides, the tuning, and whatever `run` would name for the first cell.
    """
    written = flattened(setup.document.data)
    keys = [*overrides, *(key for key in written if key.startswith("tuning."))]
    if setup.document.command == "run":
        with suppress(ScenarioError):
            keys += unused_keys(resolve(setup.document, setup.design.settings(0)))
    swept = set(map(canonical, setup.design.types))
    others = {key: other_values(written.get(key)) for key in keys if canonical(key) not in swept}
    numbers = [key for key, values in others.items() if values][:_MOST_SET_KEYS_TRIED]
    return {key: [None, others[key][0]] for key in numbers}
