"""Running a sweep's cells on a Dask cluster."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from ...reports.sweep.rows import CellRow
from ...scenarios.game.database import GameData
from ...scenarios.inputs.errors import ScenarioError, needs_extra, shown
from ...scenarios.sweeps.design import Design
from .cells import Cell, Fingerprint, Recipe, fingerprint, run_cells
from .workers import Batches, CellNumbers, rows_in_order, tasks

CONNECT_S = 10
_TASK_TIMELINES = 262_144  # More than a thread's, as handing a task over costs far more.


def check_address(address: str) -> None:
    """Raises ScenarioError unless Dask is installed and this could be a scheduler's address. Connects to nothing."""
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise ScenarioError("--scheduler", needs_extra("Dask", "dask")) from None
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster of its own.
        raise ScenarioError("--scheduler", "should be an address, such as tcp://127.0.0.1:8786.")


@contextmanager
def connected(address: str, game: GameData, say: Callable[[str], None]) -> Iterator[Cluster]:
    """The cluster at an address, once its workers have shown that they would give the same cells as this process."""
    from distributed import Client

    with _client_log_muted():
        try:
            client = Client(address.strip(), timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            cure = "check the address, and that `dask scheduler` is running there."
            raise ScenarioError("--scheduler", f"cannot reach {shown(address)} ({error}); {cure}") from None
        with closing(client):
            cluster = Cluster(client, address, say)
            cluster.check_workers(game)
            yield cluster


@contextmanager
def _client_log_muted() -> Iterator[None]:
    """Hides the client's own log of failures, which are explained here. Each sweep has a filter of its own."""

    def is_critical(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.CRITICAL

    logger = logging.getLogger("distributed.client")
    logger.addFilter(is_critical)
    try:
        yield
    finally:
        logger.removeFilter(is_critical)


class Cluster:
    """Runs cells on a Dask scheduler's workers. Dask itself runs a lost worker's tasks again."""

    def __init__(self, client: Any, address: str, say: Callable[[str], None]) -> None:
        self._client = client
        self._address = address
        self._say = say
        self._threads: int | None = None

    def check_workers(self, game: GameData) -> None:
        with self._failures_explained():
            for address, found in self._client.run(fingerprint, game, on_error="return").items():
                if not isinstance(found, OSError):  # That worker has just left.
                    _check_worker(address, found, fingerprint(game))

    def run(self, recipe: Recipe, design: Design, numbers: CellNumbers) -> Batches:
        from distributed import KilledWorker

        expected = fingerprint(recipe.document.game)

        def submit(cells: list[Cell]) -> Any:
            # As one opaque callable, or Dask would search every setting for the names of other tasks.
            task = partial(_run_if_alike, expected, recipe, cells)
            return self._client.submit(task, pure=False, priority=-cells[0].number)

        with self._failures_explained():
            waiting = tasks(design, numbers, _TASK_TIMELINES // recipe.timelines, self._count_threads())
            yield from rows_in_order(waiting, submit, self._count_threads, deaths=[KilledWorker])

    def _count_threads(self) -> int:
        threads = sum(self._client.nthreads().values())
        if threads != self._threads:
            self._say(f"Worker threads on {self._address}: {threads or 'none; waiting for one to join'}.")
        self._threads = threads
        return max(threads, 1)

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except ScenarioError:
            raise
        except Exception as error:  # Dask reports a lost scheduler, or a worker without petbalance, in many ways.
            cure = "finished cells are kept, and the same command will run the rest."
            raise ScenarioError("--scheduler", f"the cluster at {self._address} failed ({error!r}); {cure}") from None


def _run_if_alike(expected: Fingerprint, recipe: Recipe, cells: Sequence[Cell]) -> list[CellRow]:
    """One task, on a worker. Every task checks its worker, as one may join at any time."""
    from distributed import get_worker

    _check_worker(get_worker().address, fingerprint(recipe.document.game), expected)
    return run_cells(recipe, cells)


def _check_worker(address: str, found: Fingerprint | Exception, expected: Fingerprint) -> None:
    if found == expected:
        return
    if isinstance(found, Fingerprint):
        differing = [part for part in Fingerprint._fields if getattr(found, part) != getattr(expected, part)]
        problem = f"differs in its {' and '.join(differing)}"
    else:
        problem = f"cannot run petbalance ({found!r})"
    raise ScenarioError("--scheduler", f"worker {address} {problem}; install this same petbalance there, or stop it.")
