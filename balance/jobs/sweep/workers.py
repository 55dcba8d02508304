"""Where cells run: on this machine's threads, or on a Dask cluster. Both give outcomes in the cells' order."""

from __future__ import annotations

import gc
import logging
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...reports.sweep.rows import CRASHED, Outcome
from ...runtime import engine
from ...scenarios.inputs.errors import ScenarioError, shown
from ...scenarios.sweeps.design import Design
from .cells import Cell, Job, fingerprint, run_cells
from .progress import Progress

CONNECT_S = 10
# Timelines in a task: enough to hide the cost of handing it over, which is far higher on a cluster.
_THREAD_TASK, _CLUSTER_TASK = 131_072, 262_144
_MOST_TASK_CELLS = 128
_COLLECT_S, _SWITCH_S = 10, 0.0002

Outcomes = Generator[list[Outcome], None, None]
Runner = Callable[[Job, Design, NDArray[np.int64]], Outcomes]


@contextmanager
def runner(threads: int | None, scheduler: str | None, progress: Progress) -> Iterator[Runner]:
    """Connects to the cluster and checks its workers, if there is one."""
    count = engine.thread_count(threads)
    if scheduler is None:
        yield partial(_on_threads, count)
        return
    with closing(_connect(scheduler)) as client:
        cluster = _Cluster(client, scheduler, progress)
        cluster.check_workers()
        yield cluster.run


def _tasks(job: Job, design: Design, numbers: NDArray[np.int64], timelines: int, slots: int) -> Iterator[list[Cell]]:
    size = max(min(timelines // job.timelines, len(numbers) // (8 * slots), _MOST_TASK_CELLS), 1)
    for start in range(0, len(numbers), size):
        yield [(number, design.settings(number)) for number in numbers[start : start + size].tolist()]


def _in_order(
    tasks: Iterator[list[Cell]], submit: Callable[[list[Cell]], Any], slots: Callable[[], int], deaths: Any = ()
) -> Outcomes:
    """Keeps a few tasks ahead for each slot. An empty list after each quiet second lets the caller save and report."""
    waiting = deque[tuple[Any, list[Cell]]]()
    while True:
        waiting += ((submit(cells), cells) for cells in islice(tasks, max(4 * slots() - len(waiting), 0)))
        if not waiting:
            return
        future, cells = waiting[0]
        try:
            outcomes = future.result(timeout=1)
        except TimeoutError:
            yield []
            continue
        except deaths:
            outcomes = [Outcome(number, error=f"{CRASHED}every worker that took it died") for number, _ in cells]
        waiting.popleft()
        yield outcomes


def _on_threads(threads: int, job: Job, design: Design, numbers: NDArray[np.int64]) -> Outcomes:
    outer = max(min(threads, len(numbers)), 1)  # With few cells, the spare threads work within them.
    pool, stop, finished = ThreadPoolExecutor(outer), threading.Event(), False
    submit = partial(pool.submit, partial(run_cells, job, stop=stop, threads=threads // outer))
    try:
        with _tuned_interpreter() as collect:
            for outcomes in _in_order(_tasks(job, design, numbers, _THREAD_TASK, outer), submit, lambda: outer):
                collect()
                yield outcomes
        finished = True
    finally:
        stop.set()
        pool.shutdown(wait=finished, cancel_futures=True)  # After Ctrl-C, saving the finished cells comes first.


@contextmanager
def _tuned_interpreter() -> Iterator[Callable[[], None]]:
    """Gives the function that collects garbage now and then, in place of Python's own and costlier schedule.

    Threads also take turns sooner, or one that leaves the kernel would wait 5 ms for another's packing.
    """
    was_enabled, switch_s, due = gc.isenabled(), sys.getswitchinterval(), time.monotonic() + _COLLECT_S

    def collect() -> None:
        nonlocal due
        if time.monotonic() >= due:
            gc.collect()
            due = time.monotonic() + _COLLECT_S

    gc.disable()
    sys.setswitchinterval(_SWITCH_S)
    try:
        yield collect
    finally:
        sys.setswitchinterval(switch_s)
        if was_enabled:
            gc.enable()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ScenarioError("--scheduler", 'needs Dask; install it with: pip install "petbalance[dask]"') from None
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster of its own.
        raise ScenarioError("--scheduler", "should be an address, such as tcp://127.0.0.1:8786.")
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # Its failures are explained below.
    try:
        return Client(address.strip(), timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        cure = "check the address, and that `dask scheduler` is running there."
        raise ScenarioError("--scheduler", f"cannot reach {shown(address)} ({error}); {cure}") from None


def _run_if_alike(expected: dict[str, str], job: Job, cells: Sequence[Cell]) -> list[Outcome]:
    """Checked with every task, as a worker may join at any time."""
    from distributed import get_worker

    _check_worker(get_worker().address, fingerprint(), expected)
    return run_cells(job, cells)


def _check_worker(address: str, found: Any, expected: dict[str, str]) -> None:
    if found == expected:
        return
    if isinstance(found, dict):
        problem = f"differs in its {' and '.join(part for part in expected if found.get(part) != expected[part])}"
    else:
        problem = f"cannot run petbalance ({found!r})"
    raise ScenarioError("--scheduler", f"worker {address} {problem}; install this same petbalance there, or stop it.")


class _Cluster:
    def __init__(self, client: Any, address: str, progress: Progress) -> None:
        self._client, self._address, self._progress = client, address, progress
        self._threads: int | None = None

    def check_workers(self) -> None:
        with self._explained():
            for address, found in self._client.run(fingerprint, on_error="return").items():
                if not isinstance(found, OSError):  # That one has just left.
                    _check_worker(address, found, fingerprint())

    def run(self, job: Job, design: Design, numbers: NDArray[np.int64]) -> Outcomes:
        """Dask itself runs a lost worker's tasks again."""
        from distributed import KilledWorker

        def submit(cells: list[Cell]) -> Any:
            # As one opaque callable, or Dask would search every setting for the names of other tasks.
            task = partial(_run_if_alike, fingerprint(), job, cells)
            return self._client.submit(task, pure=False, priority=-cells[0][0])

        with self._explained():
            tasks = _tasks(job, design, numbers, _CLUSTER_TASK, self._count_threads())
            yield from _in_order(tasks, submit, self._count_threads, KilledWorker)

    def _count_threads(self) -> int:
        threads = sum(self._client.nthreads().values())
        if threads != self._threads:
            self._progress.say(f"Worker threads on {self._address}: {threads or 'none; waiting for one to join'}.")
        self._threads = threads
        return max(threads, 1)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except ScenarioError:
            raise
        except Exception as error:  # Dask reports a lost scheduler, or a worker without petbalance, in many ways.
            cure = "finished cells are kept, and the same command will run the rest."
            raise ScenarioError("--scheduler", f"the cluster at {self._address} failed ({error!r}); {cure}") from None
