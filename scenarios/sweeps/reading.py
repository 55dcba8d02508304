"""From a sweep file, a bundled sweep's name or a mapping to a checked plan."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..game.database import GameData
from ..game.documents import Document, ScenarioLike, beside, read_scenario
from ..inputs.errors import ScenarioError, blamed_on, shown, suggestion
from ..inputs.fields import validated
from ..inputs.names import snake
from ..inputs.overrides import overridden
from ..pets.schema import Scenario
from . import design
from .design import Design, Factor
from .schema import MOST_CELL_TIMELINES, SEED_KEYS, Effort, SweepTable
from .values import canonical
from .variants import read_variants

DEFAULT_TIMELINES = 2000


class Plan(NamedTuple):
    document: Document  # Without its [sweep] table.
    design: Design
    timelines: int  # With a target error, the most that a cell may take.
    seed: int
    target_error: float | None = None
    keep_timelines: bool = False
    band_pct: float = 5
    band_across: str | None = None


def split_sweep(
    scenario: ScenarioLike, game: GameData, overrides: Mapping[str, Any] | None = None
) -> tuple[Document, Any]:
    """A scenario with its overrides applied, and apart from it its `[sweep]` table, or None."""
    document = read_scenario(scenario, game)
    with blamed_on(document.source):
        data = overridden(document.data, overrides or {})
    if "extends" in data:  # From an override. Merged in now, as a worker may not have the file.
        data = read_scenario(data, game).data
    tables = [data.pop(key) for key in list(data) if snake(str(key)) == "sweep"]
    return document._replace(data=data), next(iter(tables), None)


def effort_of(document: Document, *preferred: Mapping[str, Any]) -> Effort:
    """Timelines, seed and target error: each from the first of `preferred` that has it, or else the scenario's."""
    given = {snake(str(key)): value for key, value in document.data.items()}
    given["seed"] = next((given[key] for key in SEED_KEYS if given.get(key) is not None), None)
    for options in reversed(preferred):
        given |= {key: value for key, value in options.items() if value is not None}
    with blamed_on(document.source):
        return validated(Effort, {"seed": 1} | {k: given[k] for k in Effort.model_fields if given.get(k) is not None})


def read_sweep(sweep: ScenarioLike, game: GameData, overrides: Mapping[str, Any] | None = None, **options: Any) -> Plan:
    """`options` are timelines, seed and target_error. They win over the file, as do overrides of those names."""
    document, raw = split_sweep(sweep, game, overrides)
    with blamed_on(document.source):
        if raw is None:
            raise ScenarioError("", "has no [sweep] table; add one, or try a bundled sweep such as armor.")
        table = validated(SweepTable, raw, "sweep")
        effort = effort_of(document, options, overrides or {}, dict(table))
        seed = effort.seed or 0
        cells = Design(_factors(table, seed, document))
        timelines = effort.timelines or (MOST_CELL_TIMELINES if effort.target_error else DEFAULT_TIMELINES)
        band = table.band_pct, _band_axis(table, cells)
    return Plan(document, cells, timelines, seed, effort.target_error, table.keep_timelines, *band)


def sections(document: Document) -> set[str]:
    """The words that a key of this scenario may begin with."""
    return {*Scenario.model_fields, *(snake(str(key)) for key in document.data)}


def _factors(table: SweepTable, seed: int, document: Document) -> list[Factor]:
    factors, cells = [], table.sample.count if table.sample else 1
    for key, axis in table.grid.items():  # Counted as they come, since each may take a second to write out.
        factors.append(design.grid_factor(document.game, key, axis, f"sweep.grid.{key}"))
        design.check_count(cells := cells * factors[-1].size)
    if isinstance(variants := table.variants, str | os.PathLike):
        variants = read_variants(beside(document.folder, variants), sections(document))
    if variants is not None:
        if not isinstance(variants, Mapping) or not variants:
            raise ScenarioError("sweep.variants", f"should name a CSV file or hold tables, not {shown(variants)}.")
        factors.append(design.variants_factor(variants))
    if table.sample:
        ranges = design.read_ranges(table.sample.ranges, "sweep.sample.ranges")
        points = design.unit_points(table.sample.method, len(ranges), table.sample.count, seed)
        factors.append(design.sample_factor(ranges, points))
    if not factors:
        raise ScenarioError("sweep", "changes nothing; add [sweep.grid], [sweep.sample] or variants.")
    return factors


def _band_axis(table: SweepTable, cells: Design) -> str | None:
    """The axis along which cells should be level. Gear or armor should not be, so by default only families are."""
    factors = [factor for factor in cells.factors if factor.kind != "sample" and factor.size > 1]
    axes = {canonical(key): next(iter(factor.columns)) for factor in factors for key in factor.columns}
    if (asked := table.band_across) is None:
        names = [key for key in axes.values() if cells.types[key] == "string" and "band_pct" in table.model_fields_set]
        return axes.get("pet.family") or axes.get("spec") or next(iter(names), None)
    if canonical(asked) not in axes:
        raise ScenarioError("sweep.band_across", f"{shown(asked)} is not an axis; {suggestion(asked, axes)}")
    return axes[canonical(asked)]
