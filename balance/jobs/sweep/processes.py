"""Helper processes on this machine, for cells so short that threads would queue for Python's interpreter.

A helper is this module, run as a program. It reads pickled tasks from a pipe and writes their rows to another. Unlike
a child of `multiprocessing`, it never imports the user's script, so a script needs no `if __name__ == "__main__"`; and
it ends with the pipe, however its parent ends.
"""

from __future__ import annotations

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from ...reports.sweep.rows import CellRow
from .cells import Cell, Recipe, fingerprint, run_cells

_LOST = (OSError, ValueError, EOFError, pickle.UnpicklingError)  # What a dead helper, or a closed pipe, raises.


def _send(pipe: IO[bytes] | None, message: Any) -> None:
    assert pipe is not None
    pickle.dump(message, pipe)
    pipe.flush()


def _ask(process: subprocess.Popen[bytes], message: Any) -> Any:
    _send(process.stdin, message)
    assert process.stdout is not None
    return pickle.load(process.stdout)


class HelperProcesses:
    """Processes that run one recipe's cells. One that fails to start, or dies, is simply not asked again."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle = queue.SimpleQueue[subprocess.Popen[bytes]]()

    def start(self, count: int, first_cell: Cell) -> None:
        """Starts helpers and returns at once. Each becomes idle when it has loaded the kernel, by running this cell."""
        for _ in range(count):
            with suppress(OSError):
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
                    start_new_session=True,  # Ctrl-C is for the parent, which saves what is done.
                )
                self._processes.append(process)
                threading.Thread(target=self._prepare, args=(process, first_cell), daemon=True).start()

    def _prepare(self, process: subprocess.Popen[bytes], first_cell: Cell) -> None:
        with suppress(*_LOST):
            # The files on disk may have changed since this process loaded them.
            if _ask(process, self._recipe) == fingerprint(self._recipe.document.game):
                _ask(process, [first_cell])
                self._idle.put(process)

    def try_cells(self, cells: Sequence[Cell]) -> list[CellRow] | None:
        """The rows of these cells from an idle helper. None if there is none, or it is lost on the way."""
        try:
            process = self._idle.get_nowait()
            rows: list[CellRow] = _ask(process, cells)
        except (queue.Empty, *_LOST):
            return None
        self._idle.put(process)
        return rows

    def close(self) -> None:
        """Ends every helper, even in the middle of a task."""
        for process in self._processes:
            process.kill()
        for process in self._processes:
            with suppress(*_LOST), process:  # Closes its pipes, and waits for it.
                pass


def _serve(tasks: IO[bytes], answers: IO[bytes]) -> None:
    """A helper's life: takes a recipe, and then runs cells until the pipe is closed."""
    gc.disable()  # `run_cells` collects when that is cheapest.
    recipe: Recipe = pickle.load(tasks)
    _send(answers, fingerprint(recipe.document.game))
    while True:
        _send(answers, run_cells(recipe, pickle.load(tasks)))
        gc.collect()
        gc.freeze()  # What is left by now is the libraries and the game's tables, which need no second look.


if __name__ == "__main__":
    with suppress(*_LOST):
        _serve(sys.stdin.buffer, sys.stdout.buffer)
