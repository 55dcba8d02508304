"""Takes in a sweep's rows as they come: stores them now and then, and says how far the sweep has come."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable

from ...reports.common.text import counted, duration
from ...reports.sweep.rows import CellRow
from ...runtime.job import Context

_MOST_FAILURES_SHOWN = 3
_MOST_WAITING_TIMELINES = 2_000_000
_ROW_SIZE_IN_TIMELINES = 100  # A cell's row takes about as much memory as this many kept timelines.


def save_interval_s(elapsed_s: float) -> float:
    """The work that a crash can cost. It grows, so that a night does not leave a hundred thousand files."""
    return min(max(elapsed_s / 50, 0.5), 30)


def record(
    batches: Iterable[list[CellRow]], save: Callable[[list[CellRow]], None], context: Context, done: int, total: int
) -> None:
    """Saves every row that arrives, even if the sweep is then stopped. `done` of `total` cells were stored before."""
    progress = _Progress(context, done, total)
    waiting: list[CellRow] = []
    waiting_timelines = 0
    next_save_s = 0.0
    try:
        for batch in batches:
            waiting += batch
            waiting_timelines += sum(row.timelines if row.timeline_columns else _ROW_SIZE_IN_TIMELINES for row in batch)
            if waiting and (progress.elapsed_s >= next_save_s or waiting_timelines > _MOST_WAITING_TIMELINES):
                ready = waiting
                waiting = []  # Before saving, so that an interruption cannot save a row twice.
                waiting_timelines = 0
                save(ready)
                next_save_s = progress.elapsed_s + save_interval_s(progress.elapsed_s)
            progress.add(batch)
    finally:
        if waiting:
            save(waiting)
    context.on_remark(f"Ran {counted(progress.cells, 'cell')} in {duration(progress.elapsed_s)}, at {progress.rate}.")


class _Progress:
    """The cells that this run has finished, apart from those that an earlier run stored."""

    def __init__(self, context: Context, done_before: int, total: int) -> None:
        self.cells = 0
        self._timelines = 0
        self._failed = 0
        self._context = context
        self._done_before = done_before
        self._total = total
        self._started_s = time.perf_counter()

    @property
    def elapsed_s(self) -> float:
        return time.perf_counter() - self._started_s

    @property
    def rate(self) -> str:
        return f"{self._timelines / self.elapsed_s:,.0f} timelines/s"

    def add(self, batch: list[CellRow]) -> None:
        """Counts these rows and reports. Raises Cancelled if the sweep is to stop."""
        self.cells += len(batch)
        for row in batch:
            self._timelines += row.timelines
            if row.error:
                self._failed += 1
                if self._failed <= _MOST_FAILURES_SHOWN:
                    self._context.on_remark(f"Cell {row.cell} failed: {row.error}")
        details = []
        if self._failed:
            details.append(f"{self._failed:,} failed")
        if self._timelines:
            details.append(self.rate)
        self._context.report(self._done_before + self.cells, self._total, "cells", detail=", ".join(details))
