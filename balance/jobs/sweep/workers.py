"""Where cells run. `Workers` is what a sweep needs of any such place, and `ThisMachine` is the usual one."""

from __future__ import annotations

import gc
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...reports.sweep.rows import CRASHED, CellRow
from ...scenarios.sweeps.design import Design
from .cells import Cell, Recipe, run_cells
from .processes import HelperProcesses

_THREAD_TASK_TIMELINES = 131_072  # Enough to hide the cost of handing a task over.
_MOST_TASK_CELLS = 128
_FEWEST_TASKS_PER_SLOT = 8  # So that the last task does not leave the other slots idle for long.
_QUEUED_TASKS_PER_SLOT = 4
_CROWDED_CELLS_PER_S = 40  # Each takes a few milliseconds of Python, which only one thread can run at a time.
_HELPER_PAYS_AFTER_S = 3  # A helper process takes about a second to start.
_MOST_HELPERS = 31  # Each holds about 150 MB.
_QUIET_S = 0.25
_COLLECT_INTERVAL_S = 10
_SWITCH_INTERVAL_S = 0.0002

CellNumbers = NDArray[np.int64]
Batches = Generator[list[CellRow], None, None]


class Workers(Protocol):
    def run(self, recipe: Recipe, design: Design, numbers: CellNumbers) -> Batches:
        """The rows of these cells, in order, a batch at a time. Closing the generator stops the work.

        While it waits it gives empty batches, so that the caller can save, report and cancel.
        """


def tasks(design: Design, numbers: CellNumbers, cells_per_task: int, slots: int) -> Iterator[list[Cell]]:
    """Splits cells into tasks of up to this size, for `slots` threads to share."""
    size = max(min(cells_per_task, len(numbers) // (_FEWEST_TASKS_PER_SLOT * slots), _MOST_TASK_CELLS), 1)
    for start in range(0, len(numbers), size):
        yield [Cell(number, design.settings(number)) for number in numbers[start : start + size].tolist()]


def rows_in_order(
    waiting: Iterator[list[Cell]],
    submit: Callable[[list[Cell]], Future[list[CellRow]]],
    count_slots: Callable[[], int],
    deaths: Sequence[type[Exception]] = (),
) -> Batches:
    """Keeps a few tasks ahead for each slot, and gives their rows. `deaths` are the errors of a task's lost workers."""
    submitted = deque[tuple[Future[list[CellRow]], list[Cell]]]()
    while True:
        room = max(_QUEUED_TASKS_PER_SLOT * count_slots() - len(submitted), 0)
        submitted.extend((submit(cells), cells) for cells in islice(waiting, room))
        if not submitted:
            return
        future, cells = submitted[0]
        try:
            rows = future.result(timeout=_QUIET_S)
        except TimeoutError:
            yield []
            continue
        except tuple(deaths):
            rows = [CellRow(cell=cell.number, error=f"{CRASHED}every worker that took it died") for cell in cells]
        submitted.popleft()
        yield rows


class ThisMachine:
    """Runs cells on threads. In a long sweep of short cells, all but one of the threads pass theirs on to a process."""

    def __init__(self, count: int) -> None:
        self._count = count

    def run(self, recipe: Recipe, design: Design, numbers: CellNumbers) -> Batches:
        slots = max(min(self._count, len(numbers)), 1)  # With few cells, the spare threads work within them.
        waiting = tasks(design, numbers, _THREAD_TASK_TIMELINES // recipe.timelines, slots)
        stop = threading.Event()
        helpers = HelperProcesses(recipe)

        def work(cells: list[Cell]) -> list[CellRow]:
            return helpers.try_cells(cells) or run_cells(recipe, cells, stop, threads=self._count // slots)

        pool = ThreadPoolExecutor(slots)
        pace = _Pace(len(numbers))
        unstarted_helpers = min(slots - 1, _MOST_HELPERS)
        finished = False
        try:
            with _interpreter_tuning:
                for rows in rows_in_order(waiting, lambda cells: pool.submit(work, cells), lambda: slots):
                    pace.done += len(rows)
                    if unstarted_helpers and pace.repays_helpers():
                        helpers.start(unstarted_helpers, Cell(int(numbers[0]), design.settings(int(numbers[0]))))
                        unstarted_helpers = 0
                    _interpreter_tuning.collect_if_due()
                    yield rows
            finished = True
        finally:
            stop.set()
            helpers.close()
            pool.shutdown(wait=finished, cancel_futures=True)  # After Ctrl-C, saving the finished cells comes first.


class _Pace:
    """How fast a sweep's cells have been finishing."""

    def __init__(self, total: int) -> None:
        self.done = 0
        self._total = total
        self._started_s = time.monotonic()

    def repays_helpers(self) -> bool:
        """Whether cells are short enough for threads to wait on each other, and enough are left to outlast a start."""
        cells_per_s = self.done / max(time.monotonic() - self._started_s, 1e-3)
        return cells_per_s > _CROWDED_CELLS_PER_S and self._total - self.done > _HELPER_PAYS_AFTER_S * cells_per_s


class _InterpreterTuning:
    """Suits the interpreter to threaded sweeps, from when the first of them starts until the last of them ends.

    Garbage is collected now and then, in place of Python's own and costlier schedule. Threads also take turns sooner,
    or one that leaves the kernel would wait 5 ms for another's packing. Both settings belong to the whole process.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sweeps = 0

    def __enter__(self) -> None:
        with self._lock:
            if self._sweeps == 0:
                self._gc_was_enabled = gc.isenabled()
                self._usual_switch_interval_s = sys.getswitchinterval()
                self._collected_at_s = time.monotonic()
                gc.disable()
                sys.setswitchinterval(_SWITCH_INTERVAL_S)
            self._sweeps += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._sweeps -= 1
            if self._sweeps == 0:
                sys.setswitchinterval(self._usual_switch_interval_s)
                if self._gc_was_enabled:
                    gc.enable()

    def collect_if_due(self) -> None:
        if time.monotonic() - self._collected_at_s >= _COLLECT_INTERVAL_S:
            gc.collect()
            self._collected_at_s = time.monotonic()


_interpreter_tuning = _InterpreterTuning()
