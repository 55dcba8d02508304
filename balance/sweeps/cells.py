"""Simulating cells and summarising each. Threads and Dask workers run this same code."""

from __future__ import annotations

import functools
import math
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import digests, engine, models, precision
from ..reports.sweeps.rows import CRASHED, PERCENTILES, STATISTICS, Outcome
from ..scenarios.errors import ScenarioError
from ..scenarios.fields import validated
from ..scenarios.loading import Document
from ..scenarios.sweeps.schema import Effort

BLOCK = 2048  # Timelines between looks at Ctrl-C. Fixed, so that sums are always taken in one order.
# What stands between the kernels and a cell's row, beside the code and the tables of the other two digests.
_SUMMARISING = (
    "*model*.py",
    "engine.py",
    "tally.py",
    "precision.py",
    "sweeps/cells.py",
    "arenas/*.py",
    "rotations/*.py",
)

Cell = tuple[int, Mapping[str, Any]]  # Its number and its settings.


class Job(NamedTuple):
    """All that a worker needs besides the cells themselves."""

    document: Document
    metrics: tuple[str, ...]
    timelines: int
    seed: int
    target_error: float | None
    keep_timelines: bool


class Stopped(BaseException):
    """Unwinds a thread whose sweep has been interrupted."""


@functools.cache
def fingerprint() -> dict[str, str]:
    """Equal wherever a cell would come out the same."""
    package = Path(models.__file__).parent
    files = [file for pattern in _SUMMARISING for file in sorted(package.glob(pattern))]
    return {"engine": digests.engine_digest(), "data": digests.data_digest(), "summaries": digests._digest(files)}


def reason(error: ScenarioError) -> str:
    """Without the file's name, which is no part of a sweep's identity."""
    return str(ScenarioError(error.key, error.problem))


def run_cells(job: Job, cells: Sequence[Cell], stop: threading.Event | None = None, threads: int = 1) -> list[Outcome]:
    outcomes = []
    for number, settings in cells:
        try:
            outcomes.append(_run_cell(job, number, settings, stop, threads))
        except ScenarioError as error:
            outcomes.append(Outcome(number, error=reason(error)))
        except Exception as error:  # One cell's fault, or a lack of memory, must not cost the night.
            outcomes.append(Outcome(number, error=f"{CRASHED}{error!r}"))
    return outcomes


def _run_cell(
    job: Job, number: int, settings: Mapping[str, Any], stop: threading.Event | None, threads: int
) -> Outcome:
    model = models.prepare(job.document, settings)
    seed = validated(Effort, {"seed": settings["seed"]}).seed or 0 if "seed" in settings else job.seed
    run, main = Run(model, seed, stop, threads), model.metrics[0]
    count = planned_count(job, model, seed)
    while run.count < count:
        run.extend_to(count)
        if job.target_error:
            count = precision.topped_up_count(run.column(main), job.target_error, job.timelines)
    statistics = [value for metric in job.metrics for value in _summary(run.column(metric))]
    rows = {name: run.column(name) for name in (*job.metrics, "length_s")} if job.keep_timelines else None
    damage = [(name, total / count) for name, total in run.damage.items()]
    return Outcome(number, count, statistics, damage, "\n".join(model.provenance.notes), rows)


def planned_count(job: Job, model: models.Model, seed: int) -> int:
    if not job.target_error:
        return job.timelines
    pilot = model.sample(precision.pilot_seed(seed), 0, precision.PILOT_TIMELINES).columns[model.metrics[0]]
    return precision.planned_count(pilot, job.target_error, job.timelines)


class Run:
    """A model's timelines so far: each one's metrics and length, and damage in total."""

    def __init__(self, model: models.Model, seed: int, stop: threading.Event | None, threads: int = 1) -> None:
        self._model, self._seed, self._stop, self._threads = model, seed, stop, threads
        self._blocks: dict[str, list[NDArray[np.float64]]] = {name: [] for name in (*model.metrics, "length_s")}
        self.damage: dict[str, float] = {}
        self.count = 0

    def extend_to(self, count: int) -> None:
        def block(first: int) -> dict[str, NDArray[np.float64]]:
            if self._stop and self._stop.is_set():
                raise Stopped
            return self._model.sample(self._seed, first, min(BLOCK, count - first)).columns

        for columns in engine.in_order(block, range(self.count, count, BLOCK), self._threads):
            for name, values in columns.items():
                if name in self._blocks:
                    self._blocks[name].append(values.copy())  # A view would keep every column alive.
                elif name.startswith("damage."):
                    source = name.removeprefix("damage.")
                    self.damage[source] = self.damage.get(source, 0.0) + float(values.sum())
        self.count = count

    def column(self, name: str) -> NDArray[np.float64]:
        """NaN for a metric that only other cells have."""
        blocks = self._blocks.get(name) or [np.full(self.count, np.nan)]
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
