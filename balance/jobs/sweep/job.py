"""The sweep job: finds the cells that are left to do, has them run, and stores them as they come."""

from __future__ import annotations

import hashlib
import json
import random
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...reports.common.text import counted
from ...reports.sweep import rows, storage
from ...reports.sweep.data import FactorShape, Identity, Manifest
from ...reports.sweep.result import Sweep, detached, load_sweep
from ...reports.sweep.rows import CellRow
from ...runtime import engine, estimates, models
from ...runtime.job import Context
from ...runtime.provenance import versions
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import ScenarioLike
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.names import snake
from ...scenarios.inputs.notes import texts
from ...scenarios.sweeps.reading import SweepSetup, read_sweep
from . import cluster
from .cells import Recipe, fingerprint, piece_size
from .idle_keys import idle_key_notes
from .recording import record
from .report import check_band
from .workers import ThisMachine, Workers

if TYPE_CHECKING:
    import pyarrow as pa

_MOST_TIMELINES_IN_MEMORY = 20_000_000
_DIAGONAL_PROBES = 32
_SCATTERED_PROBES = 256
_WORDING_KEYS = ("name", "description")  # They may change without making it another sweep.


@dataclass(frozen=True, kw_only=True)
class Request:
    scenario: ScenarioLike
    overrides: Mapping[str, Any] | None = None
    timelines: int | None = None
    seed: int | None = None
    target_error: float | None = None
    estimator: str | None = None
    threads: int | None = None
    scheduler: str | None = None
    report: bool = True  # Whether to draw the charts and the page, if there is a folder.
    needs_band: bool = False  # Whether to refuse a sweep that has no balance band.


def plan(request: Request, game: GameData) -> SweepJob:
    setup = read_sweep(
        request.scenario,
        game,
        request.overrides,
        timelines=request.timelines,
        seed=request.seed,
        target_error=request.target_error,
        estimator=request.estimator,
    )
    if request.needs_band:
        check_band(setup.band_across)
    job = plan_cells(setup, threads=request.threads, scheduler=request.scheduler, report=request.report)
    notes = [*texts(idle_key_notes(setup, request.overrides or {})), *job.recipe.notes]
    return replace(job, recipe=job.recipe._replace(notes=notes))


def plan_cells(setup: SweepSetup, *, threads: int | None, scheduler: str | None, report: bool = False) -> SweepJob:
    """The job for a sweep that has been read already, or that another job has designed."""
    metrics, model = _probe(setup)
    if scheduler is not None:
        cluster.check_address(scheduler)
    recipe = Recipe(
        document=setup.document,
        metrics=metrics,
        timelines=setup.timelines,
        seed=setup.seed,
        target_error=setup.target_error,
        keep_timelines=setup.keep_timelines,
        estimator=estimates.used(estimates.chosen(setup.estimator, setup.target_error), model, setup.timelines),
        notes=estimates.fallback_notes(setup.estimator, model, setup.timelines),
    )
    return SweepJob(
        setup=setup,
        recipe=recipe,
        manifest=_manifest(setup, recipe),
        model=model,
        threads=engine.thread_count(threads),
        scheduler=scheduler,
        report=report,
    )


@dataclass(frozen=True, kw_only=True)
class SweepJob:
    setup: SweepSetup
    recipe: Recipe
    manifest: Manifest
    model: models.Model  # Of one cell that works.
    threads: int
    scheduler: str | None
    report: bool

    @property
    def claim(self) -> None:
        """A sweep is not saved afterwards: it stores cells as they finish, and its manifest guards the folder."""

    def run(self, context: Context) -> Sweep:
        if context.out is not None:
            return self._run_in(context.out, context, self.report)
        if self.setup.keep_timelines and self.manifest.count * self.setup.timelines > _MOST_TIMELINES_IN_MEMORY:
            problem = f"needs a folder to keep over {_MOST_TIMELINES_IN_MEMORY:,} of them in; pass `out`."
            raise ScenarioError("sweep.keep_timelines", problem, self.setup.document.source)
        with tempfile.TemporaryDirectory() as folder:
            return detached(self._run_in(Path(folder), context, report=False))

    def cell_table(self, cells: Sequence[CellRow]) -> pa.Table:
        """These rows as they are stored, beside the values of the swept keys."""
        design = self.setup.design
        return rows.cell_table(cells, design.labels(row.cell for row in cells), design.types, self.recipe.metrics)

    def _run_in(self, folder: Path, context: Context, report: bool) -> Sweep:
        storage.resumes(folder, self.manifest, context.overwrite)  # Refuses a folder before any wait for a cluster.
        if report:
            storage.report_claim(folder, self.manifest).check(folder, context.overwrite)
        with self._workers(context) as workers, storage.writing(folder, self.manifest, context.overwrite) as writer:
            self._finish_cells(workers, writer, context)
            sweep = load_sweep(folder)
            if report:
                context.on_remark(f"Wrote {sweep.write_report(overwrite=context.overwrite)}")
            return sweep

    def _workers(self, context: Context) -> AbstractContextManager[Workers]:
        if self.scheduler is None:
            return nullcontext(ThisMachine(self.threads))
        return cluster.connected(self.scheduler, self.setup.document.game, context.on_remark)

    def _finish_cells(self, workers: Workers, writer: storage.Writer, context: Context) -> None:
        """Runs and stores the cells that the folder lacks."""
        total = self.manifest.count
        left = np.flatnonzero(~writer.recover(context.on_remark))
        if done := total - len(left):
            context.on_remark(f"Resuming: {done:,} of {counted(total, 'cell')} {'is' if done == 1 else 'are'} done.")
        if done == total:
            return
        recipe = self.recipe
        if self.scheduler is None:
            recipe = recipe._replace(piece_timelines=piece_size(self.model))

        def save(cells: list[CellRow]) -> None:
            writer.add(self.cell_table(cells), rows.timeline_table(cells))

        with closing(workers.run(recipe, self.setup.design, left)) as batches:
            record(batches, save, context, done, total)


def scattered(count: int, most: int) -> list[int]:
    """A fair sample of the numbers below `count`. Even steps could keep hitting one value of a factor."""
    return sorted(random.Random(0).sample(range(count), min(count, most)))


def _probe(setup: SweepSetup) -> tuple[tuple[str, ...], models.Model]:
    """The sweep's metrics, and the model of a cell that works.

    If no cell seems to work, the fault is the file's, and the first cell's error is raised.
    """
    design = setup.design
    diagonal = design.diagonal(_DIAGONAL_PROBES)
    working: list[models.Model] = []
    errors = []
    for tried, cell in enumerate([*diagonal, *scattered(design.count, _SCATTERED_PROBES)]):
        if working and tried >= len(diagonal):
            break
        try:
            working.append(models.prepare(setup.document, design.settings(cell)))
        except ScenarioError as error:
            errors.append(error)
    if not working:
        raise errors[0]
    return tuple(dict.fromkeys(metric for model in working for metric in model.metrics)), working[-1]


def _manifest(setup: SweepSetup, recipe: Recipe) -> Manifest:
    document = setup.document
    design = setup.design
    written = {str(key): value for key, value in document.data.items()}
    wording = {snake(key): str(value) for key, value in written.items() if snake(key) in _WORDING_KEYS}
    scenario = {key: value for key, value in written.items() if snake(key) not in _WORDING_KEYS}
    swept_values = _as_json([list(factor.columns.items()) for factor in design.factors])
    digests = fingerprint(document.game)
    identity: Identity = {
        "scenario": json.loads(_as_json(scenario)),
        "swept values": hashlib.sha256(swept_values.encode()).hexdigest()[:16],
        "timelines": setup.timelines,
        "seed": setup.seed,
        "target_error": setup.target_error,
        "estimator": recipe.estimator,
        "keep_timelines": setup.keep_timelines,
        "engine": f"{digests.engine}-{digests.summaries}",
        "game data": digests.data,
    }
    return Manifest(
        name=wording.get("name") or document.name,
        description=wording.get("description", ""),
        identity=identity,
        count=design.count,
        factors=[FactorShape(kind=each.kind, keys=list(each.columns), size=each.size) for each in design.factors],
        types=design.types,
        metrics=list(recipe.metrics),
        band_pct=setup.band_pct,
        band_across=setup.band_across,
        spread_pct=setup.spread_pct,
        versions=versions(document.game),
    )


def _as_json(value: Any) -> str:
    return json.dumps(value, default=lambda item: item.tolist() if hasattr(item, "tolist") else str(item))
