"""Simulating cells and summarising each. Threads and Dask workers run this same code."""

from __future__ import annotations

import functools
import gc
import math
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from ... import runtime
from ...reports.common import controls, statistics
from ...reports.common.controls import Estimator
from ...reports.common.statistics import Moments, Values
from ...reports.sweep.rows import CRASHED, PERCENTILES, STATISTICS, CellRow
from ...runtime import engine, estimates, models, precision, provenance
from ...runtime.job import Cancelled
from ...runtime.sample import Sample
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import Document
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.names import snake
from ...scenarios.sweeps.schema import SEED_KEYS

BLOCK_TIMELINES = 2048  # Fixed, so that sums are always taken in one order.
_PIECE_S = 0.3
_TIMED_TIMELINES = 32
_GROUP_CELLS = 64


class Cell(NamedTuple):
    number: int
    settings: Mapping[str, Any]


class Recipe(NamedTuple):
    """How to simulate any cell of a sweep: all that a worker needs besides the cells. It can be pickled."""

    document: Document  # With its game.
    metrics: tuple[str, ...]
    timelines: int
    seed: int
    target_error: float | None
    keep_timelines: bool
    estimator: Estimator = "plain"
    notes: Sequence[str] = ()  # For every cell.
    piece_timelines: int = BLOCK_TIMELINES  # How many run between checks for a stop. It changes no result.


class Fingerprint(NamedTuple):
    """Digests that are equal wherever a cell would come out the same."""

    engine: str
    data: str
    summaries: str  # The code between the kernels and a cell's row.


def fingerprint(game: GameData) -> Fingerprint:
    return Fingerprint(engine=provenance.engine_digest(), data=game.digest, summaries=_summaries_digest())


@functools.cache
def _summaries_digest() -> str:
    return provenance.source_digest(runtime, statistics, controls, sys.modules[__name__])


def piece_size(model: models.Model) -> int:
    """Loads the model's kernel, and finds how many timelines it runs in a moment."""
    model.warm_up()
    for _ in range(2):  # The first call also pays for imports.
        started = time.perf_counter()
        with suppress(ScenarioError):  # Its cell will say so.
            model.sample(0, 0, _TIMED_TIMELINES)
    calls = max(int(_PIECE_S / (time.perf_counter() - started)), 1)
    return min(calls * _TIMED_TIMELINES, BLOCK_TIMELINES)


def reason(error: ScenarioError) -> str:
    """An error's message without the file's name, which is no part of a sweep's identity."""
    return str(ScenarioError(error.key, error.problem))


def planned_count(recipe: Recipe, model: models.Model, seed: int) -> int:
    """How many timelines a cell should take. With a target error, finding out takes a pilot run."""
    if not recipe.target_error:
        return recipe.timelines
    return estimates.planned_count(model, recipe.estimator, seed, recipe.target_error, recipe.timelines)


def run_cells(
    recipe: Recipe, cells: Sequence[Cell], stop: threading.Event | None = None, threads: int = 1
) -> list[CellRow]:
    """A row for each cell, in order. `threads` work within each cell. Raises Cancelled soon after `stop` is set."""
    rows = []
    for start in range(0, len(cells), _GROUP_CELLS):
        rows += _run_group(recipe, cells[start : start + _GROUP_CELLS], stop, threads)
    return rows


def _run_group(recipe: Recipe, cells: Sequence[Cell], stop: threading.Event | None, threads: int) -> list[CellRow]:
    """Packs all of the cells, then simulates all, then summarises all.

    Python is far quicker when the kernel has not just run, so this beats taking one cell at a time.
    """
    rows: dict[int, CellRow] = {}  # A cell that fails gets its row at once, and leaves the later stages.

    packed = []
    together = models.prepare_together(recipe.document, [cell.settings for cell in cells])
    for position, cell in enumerate(cells):
        _stop_if_asked(stop)
        with _failure_recorded(cell, rows):
            model = together.get(position) or models.prepare(recipe.document, cell.settings)
            packed.append(_CellRun(recipe, cell, model))
    gc.collect(0)  # Packing leaves cycles, which are cheapest to free while they are still in the cache.

    simulated = []
    for run in packed:
        with _failure_recorded(run.cell, rows):
            run.simulate(stop, threads)
            simulated.append(run)

    for run in simulated:
        with _failure_recorded(run.cell, rows):
            rows[run.cell.number] = run.row()
    return [rows[cell.number] for cell in cells]


@contextmanager
def _failure_recorded(cell: Cell, rows: dict[int, CellRow]) -> Iterator[None]:
    """Turns an error into the cell's row, since one cell's fault, or a lack of memory, must not end the sweep."""
    try:
        yield
    except ScenarioError as error:
        rows[cell.number] = CellRow(cell=cell.number, error=reason(error))
    except Exception as error:
        rows[cell.number] = CellRow(cell=cell.number, error=f"{CRASHED}{error!r}")


def _stop_if_asked(stop: threading.Event | None) -> None:
    if stop and stop.is_set():
        raise Cancelled


class _CellRun:
    """One cell's timelines so far: the metrics of each, and the damage of all."""

    def __init__(self, recipe: Recipe, cell: Cell, model: models.Model) -> None:
        self.cell = cell
        self._recipe = recipe
        self._model = model
        has_own_seed = any(snake(key) in SEED_KEYS for key in cell.settings)
        self._seed = model.provenance.seed if has_own_seed else recipe.seed
        self._stored_columns = (*recipe.metrics, "length_s") if recipe.keep_timelines else recipe.metrics
        self._for_rare_procs = 0  # Timelines that it takes to have seen them.
        self._start_again()

    def _start_again(self) -> None:
        self._blocks: dict[str, list[Values]] = {name: [] for name in (*self._stored_columns, *self._model.metrics)}
        self._controlled_blocks: dict[str, list[Values]] = {}
        self._damage_by_source: dict[str, float] = {}
        self._count = 0
        self._latest_block: Sample | None = None  # Not yet added in, so that a cell of one block leaves that to `row`.

    def simulate(self, stop: threading.Event | None, threads: int) -> None:
        recipe = self._recipe
        count = planned_count(recipe, self._model, self._seed)
        while self._count < count:
            if recipe.estimator == "controlled":
                self._start_again()  # The blocks that are fitted depend on the whole count.
                spans: Iterable[range] = controls.blocks(count)
            else:
                spans = engine.spans(self._count, count - self._count, BLOCK_TIMELINES)
            for block in engine.in_order(functools.partial(self._block, stop=stop), spans, threads):
                self._add_latest_block()
                self._latest_block = block
            self._count = count
            if recipe.target_error:
                values = self._for_mean(self._model.metrics[0])
                count = precision.topped_up_count(
                    values, count, recipe.target_error, recipe.timelines, self._for_rare_procs
                )

    def row(self) -> CellRow:
        columns = {name: self._column(name) for name in self._stored_columns}
        trusted = precision.trusted_count(self._for_mean(self._model.metrics[0]), self._for_rare_procs)
        return CellRow(
            cell=self.cell.number,
            timelines=self._count,
            statistics=[figure for name in self._recipe.metrics for figure in self._statistics(name, columns[name])],
            damage=[(source, total / self._count) for source, total in self._damage_by_source.items()],
            notes=[*self._recipe.notes, *self._model.notes],
            timeline_columns=columns if self._recipe.keep_timelines else None,
            wanted_timelines=trusted if statistics.is_unreliable(self._count, trusted) else 0,
        )

    def _block(self, span: range, stop: threading.Event | None) -> Sample:
        _stop_if_asked(stop)
        if estimates.has_luck(self._model):  # Its batches are short enough to stop between.
            return estimates.sample(
                self._model, self._recipe.estimator, self._seed, span, 1, lambda _: _stop_if_asked(stop)
            )
        pieces = []
        for piece in engine.spans(span.start, len(span), self._recipe.piece_timelines):
            _stop_if_asked(stop)
            pieces.append(self._model.sample(self._seed, piece.start, len(piece)))
        if len(pieces) == 1:
            return pieces[0]
        columns = {name: np.concatenate([piece.columns[name] for piece in pieces]) for name in pieces[0].columns}
        return pieces[0]._replace(columns=columns)

    def _add_latest_block(self) -> None:
        if (block := self._latest_block) is None:
            return
        self._latest_block = None
        self._for_rare_procs = block.timelines_for_rare_procs()
        metrics = [name for name in block.columns if name in self._blocks]
        sources = [name for name in block.columns if name.startswith("damage.")]
        for_means = block.controlled_columns([*metrics, *sources])
        for name in metrics:
            self._blocks[name].append(block.columns[name].copy())  # A view would keep every column alive.
            if block.luck is not None:
                self._controlled_blocks.setdefault(name, []).append(for_means[name].copy())
        for name in sources:
            source = name.removeprefix("damage.")
            self._damage_by_source[source] = self._damage_by_source.get(source, 0.0) + float(for_means[name].sum())

    def _column(self, name: str) -> Values:
        """A value for each timeline so far. They are NaN for a metric that only other cells have."""
        self._add_latest_block()
        blocks = self._blocks[name] or [np.full(self._count, np.nan)]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _for_mean(self, name: str) -> Values:
        """The values that give a metric's mean and its interval, by the sweep's estimator."""
        self._add_latest_block()
        return np.concatenate(self._controlled_blocks[name]) if self._controlled_blocks else self._column(name)

    def _statistics(self, name: str, values: Values) -> list[float]:
        """One metric's figures, in the order of STATISTICS."""
        moments = Moments.of(values)
        if math.isnan(moments.mean):
            return [math.nan for _ in STATISTICS]
        # Kills are counted: a controlled share could pass 1, and hide that some targets survived.
        is_controlled = self._controlled_blocks and name != "killed"
        estimate = Moments.of(self._for_mean(name)) if is_controlled else moments
        return [estimate.mean, estimate.stderr, moments.stdev, *statistics.percentiles(values, PERCENTILES)]
