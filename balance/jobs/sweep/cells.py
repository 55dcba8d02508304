"""Simulating cells and summarising each. Threads and Dask workers run this same code."""

from __future__ import annotations

import functools
import gc
import math
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...reports.sweep.rows import CRASHED, PERCENTILES, STATISTICS, Outcome
from ...runtime import engine, models, precision, provenance
from ...runtime.pet_model import prepare_together
from ...scenarios.game.database import bundled
from ...scenarios.game.documents import Document
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.names import snake
from ...scenarios.sweeps.schema import SEED_KEYS

BLOCK = 2048  # Timelines. Fixed, so that sums are always taken in one order.
_PIECE_S = 0.3
# What stands between the kernels and a cell's row, beside the code and the tables of the other two digests.
_SUMMARISING = ("runtime/*.py", "jobs/sweep/cells.py")
_STAGED_CELLS = 64

Columns = dict[str, NDArray[np.float64]]
Cell = tuple[int, Mapping[str, Any]]  # Its number and its settings.


class Job(NamedTuple):
    """All that a worker needs besides the cells themselves."""

    document: Document
    metrics: tuple[str, ...]
    timelines: int
    seed: int
    target_error: float | None
    keep_timelines: bool
    piece: int = BLOCK  # Timelines between looks at Ctrl-C. It changes no result.


class Stopped(BaseException):
    """Unwinds a thread whose sweep has been interrupted."""


def _heed(stop: threading.Event | None) -> None:
    if stop and stop.is_set():
        raise Stopped


@functools.cache
def fingerprint() -> dict[str, str]:
    """Equal wherever a cell would come out the same."""
    package = Path(models.__file__).parents[1]
    files = [file for pattern in _SUMMARISING for file in sorted(package.glob(pattern))]
    return {"engine": provenance.engine_digest(), "data": bundled().digest, "summaries": provenance.digest_of(files)}


def piece_size(model: models.Model) -> int:
    """Loads the model's kernel, and finds how many timelines it runs in a moment."""
    model.warm_up()
    for _ in range(2):  # The first call also pays for imports.
        started = time.perf_counter()
        with suppress(ScenarioError):  # Its cell will say so.
            model.sample(0, 0, 32)
    return min(max(int(_PIECE_S / (time.perf_counter() - started)), 1) * 32, BLOCK)


def reason(error: ScenarioError) -> str:
    """Without the file's name, which is no part of a sweep's identity."""
    return str(ScenarioError(error.key, error.problem))


def run_cells(job: Job, cells: Sequence[Cell], stop: threading.Event | None = None, threads: int = 1) -> list[Outcome]:
    """A few cells go through each stage together, as Python is far quicker when the kernel has not just run."""
    outcomes: dict[int, Outcome] = {}

    def stage(step: Callable[[Any], Any], inputs: Iterable[tuple[int, Any]]) -> list[tuple[int, Any]]:
        outputs = []
        for number, given in inputs:
            try:
                outputs.append((number, step(given)))
            except ScenarioError as error:
                outcomes[number] = Outcome(number, error=reason(error))
            except Exception as error:  # One cell's fault, or a lack of memory, must not cost the night.
                outcomes[number] = Outcome(number, error=f"{CRASHED}{error!r}")
        return outputs

    def begin(cell: tuple[Mapping[str, Any], models.Model | None]) -> Run:
        _heed(stop)
        return Run(job, *cell, stop, threads)

    for start in range(0, len(cells), _STAGED_CELLS):
        numbers, settings = zip(*cells[start : start + _STAGED_CELLS], strict=True)
        ready = prepare_together(job.document, settings) if job.document.command == "run" else {}
        runs = stage(begin, [(number, (settings[at], ready.get(at))) for at, number in enumerate(numbers)])
        gc.collect(0)  # Resolving leaves cycles, which are cheapest to free while they are still in the cache.
        for number, fields in stage(Run.summary, stage(Run.simulate, runs)):
            outcomes[number] = Outcome(number, *fields)
    return [outcomes[number] for number, _ in cells]


def planned_count(job: Job, model: models.Model, seed: int) -> int:
    if not job.target_error:
        return job.timelines
    pilot = model.sample(precision.pilot_seed(seed), 0, precision.PILOT_TIMELINES).columns[model.metrics[0]]
    return precision.planned_count(pilot, job.target_error, job.timelines)


class Run:
    """One cell's timelines so far: each one's metrics, and damage in total."""

    def __init__(
        self,
        job: Job,
        settings: Mapping[str, Any],
        model: models.Model | None,
        stop: threading.Event | None,
        threads: int,
    ) -> None:
        self._job, self._stop, self._threads = job, stop, threads
        self._model = model or models.prepare(job.document, settings)
        self._seed = self._model.provenance.seed if any(snake(key) in SEED_KEYS for key in settings) else job.seed
        self._kept = (*job.metrics, "length_s") if job.keep_timelines else job.metrics
        self._blocks: dict[str, list[NDArray[np.float64]]] = {name: [] for name in (*self._kept, *self._model.metrics)}
        self._damage: dict[str, float] = {}
        self._count = 0
        self._last: Columns = {}  # The latest block, whose sums wait for the next stage.

    def simulate(self) -> Run:
        job = self._job
        count = planned_count(job, self._model, self._seed)
        while self._count < count:
            starts = range(self._count, count, BLOCK)
            for columns in engine.in_order(functools.partial(self._block, count), starts, self._threads):
                self._gather()
                self._last = columns
            self._count = count
            if job.target_error:
                values = self._column(self._model.metrics[0])
                count = precision.topped_up_count(values, count, job.target_error, job.timelines)
        return self

    def summary(self) -> tuple[Any, ...]:
        """The fields of an Outcome, after its number."""
        statistics = [value for metric in self._job.metrics for value in _summary(self._column(metric))]
        damage = [(name, total / self._count) for name, total in self._damage.items()]
        rows = {name: self._column(name) for name in self._kept} if self._job.keep_timelines else None
        return self._count, statistics, damage, "\n".join(self._model.notes), rows

    def _block(self, end: int, first: int) -> Columns:
        end, pieces = min(first + BLOCK, end), []
        for start in range(first, end, self._job.piece):
            _heed(self._stop)
            pieces.append(self._model.sample(self._seed, start, min(self._job.piece, end - start)).columns)
        if len(pieces) == 1:
            return pieces[0]
        return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}

    def _gather(self) -> None:
        for name, values in self._last.items():
            if name in self._blocks:
                self._blocks[name].append(values.copy())  # A view would keep every column alive.
            elif name.startswith("damage."):
                source = name.removeprefix("damage.")
                self._damage[source] = self._damage.get(source, 0.0) + float(values.sum())
        self._last = {}

    def _column(self, name: str) -> NDArray[np.float64]:
        """NaN for a metric that only other cells have."""
        self._gather()
        blocks = self._blocks[name] or [np.full(self._count, np.nan)]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


def _summary(values: NDArray[np.float64]) -> list[float]:
    """In the order of STATISTICS. NumPy's own percentile and std would take a tenth as long as a whole cell."""
    ranked, last = np.sort(values), len(values) - 1
    if ranked[0] == ranked[last]:
        return [float(ranked[0]), 0.0, 0.0] + [float(ranked[0])] * len(PERCENTILES)
    if math.isnan(ranked[last]):
        return [math.nan] * len(STATISTICS)
    mean = float(values.sum()) / len(values)
    stdev = math.sqrt(float(np.square(values - mean).sum()) / last)
    summary = [mean, stdev / math.sqrt(len(values)), stdev]
    for rank in PERCENTILES:
        below, part = divmod(last * rank, 100)
        low, high = ranked[below : below + 2].tolist()
        summary.append(low + (high - low) * part / 100)
    return summary
