"""What a command shows while it works."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .output import console, say

_PATIENCE_S = 1.0
# By the module of its entry point.
_KERNELS = {"timeline.loop": "pet scenarios", "skirmish.loop": "arena matches and rotations"}


@contextmanager
def compile_notice() -> Iterator[None]:
    """Says why the wait is long, if a kernel turns out to need compiling."""
    from numba.core import event

    unsaid = dict(_KERNELS)

    class Notice(event.Listener):
        def on_start(self, started: Any) -> None:
            module = started.data["dispatcher"].py_func.__module__.rpartition("kernels.")[2]
            if use := unsaid.pop(module, None):
                say(f"Compiling the kernel for {use}, one of two. It takes up to half a minute, and is then kept.")
                if not os.environ.get("NUMBA_CACHE_DIR") and not os.access(os.path.expanduser("~"), os.W_OK):
                    say("If this happens every time, set NUMBA_CACHE_DIR to a folder that you can write to.")

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield


@contextmanager
def progress_bar(total: int | None, noun: str = "timelines") -> Iterator[Callable[[int], None]]:
    """Appears only once the work has lasted a second. Without a terminal, it writes a line now and then."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn(noun), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False)
    task, due = bar.add_task(noun, total=total), None

    def advance(done: int) -> None:
        nonlocal due
        bar.update(task, completed=done)
        due = due or time.monotonic() + _PATIENCE_S
        if time.monotonic() < due:
            return
        if bar.console.is_terminal:
            bar.start()
        else:
            say(f"{done:,} of {total:,} {noun} ({done / total:.0%})" if total else f"{done:,} {noun} so far")
            due = time.monotonic() + 10

    try:
        with compile_notice():
            yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
