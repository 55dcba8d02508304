"""A sweep as a side of a comparison: each cell is a scenario, and a layout says which of them meet at each point."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...reports.common.provenance import Provenance
from ...reports.common.spread import point_text, rival_noun
from ...reports.common.text import encodable
from ...reports.comparison.data import Run
from ...reports.comparison.spreads import SweepLayout
from ...reports.sweep.data import Manifest
from ...reports.sweep.result import Sweep, manifest_of
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import Document, check_within, new_document
from ...scenarios.inputs.errors import ScenarioError, blamed_on
from ...scenarios.inputs.names import snake
from ...scenarios.inputs.overrides import overridden, with_options
from ...scenarios.sweeps.design import VARIANT, Design, Factor
from ...scenarios.sweeps.points import as_points
from ...scenarios.sweeps.reading import SweepSetup, sweep_of
from ...scenarios.sweeps.variants import from_label
from ..game import before_patches
from ..sweep.cells import fingerprint

MOST_CELLS = 2_000


class Cells(NamedTuple):
    entries: dict[str, Document | Run]
    layout: SweepLayout | None  # None if the sweep has no axis of rivals.


def sweep_table(document: Document) -> Any:
    """A document's `[sweep]` table, or None."""
    return next((table for key, table in document.data.items() if snake(str(key)) == "sweep"), None)


def states_spread(document: Document) -> bool:
    """Whether a sweep has a goal for its spread, which makes it a check and not only a study."""
    table = sweep_table(document)
    return isinstance(table, dict) and "spread_pct" in map(snake, map(str, table))


def cells_of_file(document: Document, name: str, game: GameData, prefix: str = "") -> Cells:
    """The cells of a sweep file that was read in `game`. `prefix` begins each one's name."""
    table = sweep_table(document)
    for key, path in table.items() if isinstance(table, dict) else ():
        if snake(str(key)) == "variants" and isinstance(path, str) and game.sources:
            with blamed_on(document.source):
                check_within("sweep.variants", path, document.folder, game.sources.within)
    scenario = document._replace(data={key: item for key, item in document.data.items() if snake(str(key)) != "sweep"})
    setup = sweep_of(scenario, table)
    cells, _ = _cells(setup._replace(estimator=setup.estimator or "controlled"), name, prefix)
    return cells


def cells_of_stored(sweep: Sweep, label: str, game: GameData) -> Cells:
    """The cells of a stored sweep.

    This engine and game give the same timelines again, so its cells are simply run. Any other's must have been kept.
    """
    manifest = manifest_of(sweep)
    identity = manifest.identity
    _check_count(manifest.count, label)
    if not sweep.complete or len(sweep.failed):
        raise ScenarioError("", "is a sweep with cells that failed or have not run; finish it first.", label)
    document = new_document(
        data=before_patches(identity["scenario"], game), source=label, name=manifest.name, game=game
    )
    setup = SweepSetup(
        document=document,
        design=Design(_stored_factors(sweep, manifest)),
        timelines=identity["timelines"],
        seed=identity["seed"],
        target_error=identity["target_error"],
        estimator="controlled" if manifest.estimator == "controlled" else "plain",
        band_across=manifest.band_across,
        spread_pct=manifest.spread_pct,
    )
    cells, numbers = _cells(setup, manifest.name, prefix="")
    digests = fingerprint(document.game)
    if (identity["engine"].partition("-")[0], identity["game data"]) == (digests.engine, digests.data):
        return cells
    if not identity["keep_timelines"]:
        problem = "is a sweep of another engine or server, and kept no timelines to pair"
        cure = "give the --server that it ran with, compare its sweep file, or store it with keep_timelines = true."
        raise ScenarioError("", f"{problem}; {cure}", label)
    return cells._replace(entries=_kept_runs(sweep, manifest, cells, numbers))


def _check_count(cells: int, source: str) -> None:
    if cells > MOST_CELLS:
        raise ScenarioError("sweep", f"has {cells:,} cells, and at most {MOST_CELLS:,} can be compared.", source)


def _cells(setup: SweepSetup, name: str, prefix: str) -> tuple[Cells, dict[str, int]]:
    """A document for each cell, and each one's number in the sweep."""
    document = setup.document
    _check_count(setup.design.count, document.source)
    points = as_points(setup.design.factors, setup.band_across)
    effort = _effort(setup)
    entries: dict[str, Document | Run] = {}
    numbers = {}
    names: list[list[str]] = []
    for point, label in enumerate(points.labels):
        names.append([])
        for rival, rival_name in enumerate(points.rivals):
            cell = encodable(prefix + (", ".join(filter(None, (rival_name, point_text(label)))) or name))
            number = points.number(point, rival)
            if cell in entries:
                cell += f" (cell {number})"
            source = f"{document.source} ({cell})"
            with blamed_on(source):
                data = overridden(document.data, effort | points.cell(point, rival))
            entries[cell] = document._replace(data=data, source=source, name=cell)
            numbers[cell] = number
            names[-1].append(cell)
    layout = SweepLayout(
        name=encodable(name),
        noun=rival_noun(points.across),
        rivals=points.rivals,
        points=points.labels,
        cells=names,
        goal_pct=setup.spread_pct,
    )
    return Cells(entries=entries, layout=layout if points.across else None), numbers


def _effort(setup: SweepSetup) -> dict[str, Any]:
    """The sweep's count, seed and precision, as keys of its kind of scenario."""
    if setup.document.command == "arena":
        return {"matches": setup.timelines, "random_seed": setup.seed}
    if setup.document.command == "rotation":
        return {"timelines": setup.timelines, "seed": setup.seed}
    timelines = None if setup.target_error else setup.timelines  # The comparison has its own limit.
    return with_options(
        {"seed": setup.seed}, timelines=timelines, target_error=setup.target_error, estimator=setup.estimator
    )


def _stored_factors(sweep: Sweep, manifest: Manifest) -> list[Factor]:
    """A complete sweep's factors, from the values that stand beside its cells."""
    cells = sweep.cells.astype(object).where(sweep.cells.notna(), None)
    factors = []
    stride = manifest.count
    for shape in manifest.factors:
        stride //= shape["size"]
        rows = cells.iloc[: stride * shape["size"] : stride]
        columns = {key: _values(key, rows[key].tolist(), manifest.types[key]) for key in shape["keys"]}
        factors.append(Factor("variants" if shape["kind"] == "variants" else "grid", columns))
    return factors


def _values(key: str, labels: Sequence[Any], arrow_type: str) -> list[Any]:
    def value(label: Any) -> Any:
        if label is None or key == VARIANT:
            return label
        return int(label) if arrow_type == "int64" else from_label(key, label)

    return list(map(value, labels))


def _kept_runs(sweep: Sweep, manifest: Manifest, cells: Cells, numbers: dict[str, int]) -> dict[str, Document | Run]:
    metric = manifest.metrics[0]
    by_cell = sweep.timelines.groupby("cell")
    runs: dict[str, Document | Run] = {}
    for name, document in cells.entries.items():
        assert isinstance(document, Document)
        timelines = by_cell.get_group(numbers[name])
        provenance = Provenance(
            name=name,
            scenario=document.data,
            seed=manifest.identity["seed"],
            versions=manifest.versions,
            facts={},
            resource="",
            notes=str(sweep.cells["notes"].iloc[numbers[name]]).splitlines(),
        )
        columns = {column: timelines[column].to_numpy(np.float64) for column in (*manifest.metrics, "length_s")}
        runs[name] = Run(metric=metric, columns=columns, abilities={}, provenance=provenance, has_damage=False)
    return runs


def merged_layouts(
    base: Sequence[SweepLayout], candidate: Sequence[SweepLayout], is_single: bool, goal_pct: float | None
) -> list[SweepLayout]:
    """The candidate's sweeps, with any rivals that only the base has. `goal_pct` replaces their own goals.

    With `is_single`, each side is one sweep, and they pair whatever their names.
    """
    layouts = []
    for new in candidate:
        old = next((each for each in base if is_single or each["name"] == new["name"]), new)
        gone = [at for at, rival in enumerate(old["rivals"]) if rival not in new["rivals"]]
        if old["points"] != new["points"]:
            gone = []
        layout = new.copy()
        layout["rivals"] = [*new["rivals"], *(old["rivals"][at] for at in gone)]
        layout["cells"] = [[*row, *(old["cells"][point][at] for at in gone)] for point, row in enumerate(new["cells"])]
        layout["goal_pct"] = goal_pct or new["goal_pct"] or old["goal_pct"]
        layouts.append(layout)
    return layouts
