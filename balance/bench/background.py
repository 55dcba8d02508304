"""Runs a page's jobs off the server's thread, so that the page stays live, and a newer task cancels an older one."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from bokeh.document import Document

from ..reports.common.files import StorageError
from ..runtime.job import Cancelled, Context, Progress
from ..scenarios.inputs.errors import ScenarioError

Show = Callable[..., None]  # Takes a function and its arguments, and has the server's thread call it.
Task = Callable[[Context, Show], None]


class Background:
    """One task at a time, for one part of one page. `on_error` and `on_progress` are called on the server's thread."""

    def __init__(
        self, document: Document, on_error: Callable[[str], None], on_progress: Callable[[Progress], None] | None = None
    ) -> None:
        self._document = document
        self._on_error = on_error
        self._on_progress = on_progress
        self._pool = ThreadPoolExecutor(1)
        self._cancel = threading.Event()

    def start(self, task: Task) -> None:
        """Cancels the task before, and drops whatever it has yet to show."""
        self.cancel()
        self._cancel = threading.Event()
        # While a page is being built, Bokeh keeps callbacks in no order, so a rough answer could replace a fine one.
        self._document.add_next_tick_callback(partial(self._submit, task, self._cancel))

    def _submit(self, task: Task, cancel: threading.Event) -> None:
        if not cancel.is_set():
            self._pool.submit(self._run, task, cancel)

    def cancel(self) -> None:
        self._cancel.set()

    def close(self) -> None:
        self.cancel()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _run(self, task: Task, cancel: threading.Event) -> None:
        def show_if_wanted(function: Callable[..., None], *arguments: Any) -> None:
            if not cancel.is_set():
                function(*arguments)

        def show(function: Callable[..., None], *arguments: Any) -> None:
            if not cancel.is_set():
                self._document.add_next_tick_callback(partial(show_if_wanted, function, *arguments))

        context = Context(cancel=cancel)
        if self._on_progress:
            context = Context(cancel=cancel, on_progress=partial(show, self._on_progress))
        try:
            context.stop_if_cancelled()
            task(context, show)
        except Cancelled:
            pass
        except (ScenarioError, StorageError) as error:
            show(self._on_error, str(error))
        except Exception as error:  # A pool would keep it to itself, and the page would wait for ever.
            show(self._on_error, f"The workbench failed: {error!r}")
