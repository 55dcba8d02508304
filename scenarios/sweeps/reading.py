"""From a sweep file, a bundled sweep's name or a mapping to its checked cells."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..game.database import GameData
from ..game.documents import Document, ScenarioLike, beside, extended, read_scenario
from ..inputs.errors import ScenarioError, blamed_on, shown, suggestion
from ..inputs.fields import validated
from ..inputs.names import snake
from ..inputs.overrides import overridden
from ..pets.schema import Estimator, Scenario
from . import design
from .design import Design, Factor
from .schema import DEFAULT_BAND_PCT, MOST_CELL_TIMELINES, SEED_KEYS, Effort, SweepTable
from .values import canonical
from .variants import read_variants

DEFAULT_TIMELINES = 2000
DEFAULT_SEED = 1


class SweepSetup(NamedTuple):
    """A checked sweep: its scenario, its cells, and how much to simulate in each."""

    document: Document  # Without its [sweep] table.
    design: Design
    timelines: int  # With a target error, the most that a cell may take.
    seed: int
    target_error: float | None = None
    estimator: Estimator | None = None  # As stated.
    keep_timelines: bool = False
    band_pct: float = DEFAULT_BAND_PCT
    band_across: str | None = None
    spread_pct: float | None = None  # The widest that the spread along `band_across` may be, at any point.


def split_sweep(
    scenario: ScenarioLike, game: GameData, overrides: Mapping[str, Any] | None = None
) -> tuple[Document, Any]:
    """A scenario with its overrides applied, and apart from it its `[sweep]` table, or None."""
    document = read_scenario(scenario, game)
    with blamed_on(document.source):
        data = overridden(document.data, overrides or {})
    if "extends" in data:  # From an override. Merged in now, as a worker may not have the file.
        with blamed_on("scenario"):
            data = extended(data)
    tables = [data.pop(key) for key in list(data) if snake(str(key)) == "sweep"]
    return document.noting(overrides)._replace(data=data), next(iter(tables), None)


def effort_of(document: Document, *preferred: Mapping[str, Any]) -> Effort:
    """The fields of `Effort`: each from the first of `preferred` that has it, or else the scenario's."""
    own = {snake(str(key)): value for key, value in document.data.items()}
    own["seed"] = next((own[key] for key in SEED_KEYS if own.get(key) is not None), None)
    chosen = {"seed": DEFAULT_SEED}
    for source in (own, *reversed(preferred)):
        chosen |= {key: source[key] for key in Effort.model_fields if source.get(key) is not None}
    with blamed_on(document.source):
        return validated(Effort, chosen)


def read_sweep(
    sweep: ScenarioLike,
    game: GameData,
    overrides: Mapping[str, Any] | None = None,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    target_error: float | None = None,
    estimator: str | None = None,
) -> SweepSetup:
    """Reads and checks a sweep. The last four arguments win over `overrides`, and those win over the file."""
    document, written_table = split_sweep(sweep, game, overrides)
    options = {"timelines": timelines, "seed": seed, "target_error": target_error, "estimator": estimator}
    return sweep_of(document, written_table, options, overrides or {})


def sweep_of(document: Document, written_table: Any, *efforts: Mapping[str, Any]) -> SweepSetup:
    """Checks the two parts that `split_sweep` gives. `efforts` are as for `effort_of`, and win over the table."""
    with blamed_on(document.source):
        if written_table is None:
            raise ScenarioError("", "has no [sweep] table; add one, or try a bundled sweep such as armor.")
        table = validated(SweepTable, written_table, "sweep")
        effort = effort_of(document, *efforts, dict(table))
        cells = Design(_factors(table, effort.seed or 0, document))
        band_across = _band_axis(table, cells)
        if table.spread_pct and not band_across:
            raise ScenarioError("sweep.spread_pct", "needs an axis of families; name one with sweep.band_across.")
        return SweepSetup(
            document=document,
            design=cells,
            timelines=effort.timelines or (MOST_CELL_TIMELINES if effort.target_error else DEFAULT_TIMELINES),
            seed=effort.seed or 0,
            target_error=effort.target_error,
            estimator=effort.estimator,
            keep_timelines=table.keep_timelines,
            band_pct=table.band_pct,
            band_across=band_across,
            spread_pct=table.spread_pct,
        )


def sections(document: Document) -> set[str]:
    """The words that a key of this scenario may begin with."""
    return {*Scenario.model_fields, *(snake(str(key)) for key in document.data)}


def _factors(table: SweepTable, seed: int, document: Document) -> list[Factor]:
    factors = []
    cells = table.sample.count if table.sample else 1
    for key, axis in table.grid.items():  # Counted as they come, since each may take a second to write out.
        factors.append(design.grid_factor(document, key, axis, f"sweep.grid.{key}"))
        cells *= factors[-1].size
        design.check_count(cells)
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
        usual = axes.get("pet.family") or axes.get("spec")
        if usual is None and {"band_pct", "spread_pct"} & table.model_fields_set:
            return next((key for key in axes.values() if cells.types[key] == "string"), None)
        return usual
    if canonical(asked) not in axes:
        raise ScenarioError("sweep.band_across", f"{shown(asked)} is not an axis; {suggestion(asked, axes)}")
    return axes[canonical(asked)]
