"""How a command executes its job, and what it shows while the job works."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .output import console, say, show_outcome, wrote

if TYPE_CHECKING:
    from ..reports.common.base import Shown
    from ..reports.common.overwrite import Claim
    from ..runtime.job import Context, Job, Progress

Result = TypeVar("Result")

_PATIENCE_S = 1.0  # Work that takes less shows no progress.
_LINE_INTERVAL_S = 10.0  # Between lines of progress, where there is no terminal.
# What each kernel is for, by the module of its entry point.
_KERNELS = {"timeline.loop": "pet scenarios", "skirmish.loop": "arena matches and rotations"}


def run_job(
    job: Job[Result],
    *,
    out: Path | None = None,
    overwrite: bool = False,
    as_json: bool = False,
    show: Callable[[Result], None] | None = None,
) -> Result:
    """Executes a job that simulates: shows its progress, prints its result, and saves that in `out`.

    `show` prints the result in place of the result's own text or JSON. Ctrl-C reaches the job as KeyboardInterrupt.
    """
    from ..reports.common.base import Saved, main_file
    from ..runtime.job import Context, execute

    def show_as_asked(result: Any) -> None:
        show_outcome(result, as_json)

    result = execute(_WithProgress(job), Context(out=out, overwrite=overwrite, on_remark=say), show or show_as_asked)
    if out and job.claim and isinstance(result, Saved):
        wrote(out / main_file(result))
    return result


def look_up(job: Job[Shown], *, as_json: bool = False) -> None:
    """Executes a job that loads no kernel and saves nothing, and prints its result."""
    from ..runtime.job import execute

    show_outcome(execute(job), as_json)


class _WithProgress(Generic[Result]):
    """A job whose progress is on display for just as long as it works, so that the bar is gone before the result."""

    def __init__(self, job: Job[Result]) -> None:
        self._job = job

    @property
    def claim(self) -> Claim | None:
        return self._job.claim

    def run(self, context: Context) -> Result:
        from dataclasses import replace

        with progress_display() as on_progress:
            return self._job.run(replace(context, on_progress=on_progress))


@contextmanager
def compile_notice() -> Iterator[None]:
    """Says why the wait is long, if a kernel turns out to need compiling."""
    from numba.core import event

    unannounced = dict(_KERNELS)

    class Notice(event.Listener):
        def on_start(self, started: Any) -> None:
            module = started.data["dispatcher"].py_func.__module__.rpartition("kernels.")[2]
            if use := unannounced.pop(module, None):
                say(f"Compiling the kernel for {use}, one of two. It takes up to half a minute, and is then kept.")
                if not os.environ.get("NUMBA_CACHE_DIR") and not os.access(os.path.expanduser("~"), os.W_OK):
                    say("If this happens every time, set NUMBA_CACHE_DIR to a folder that you can write to.")

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    """Shows progress on standard error, once it has been reported for a second.

    A terminal gets a bar, and anything else gets a line now and then.
    """
    from rich import progress as bars

    bar = bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("", total=None)
    next_shown_s: float | None = None

    def on_progress(progress: Progress) -> None:
        nonlocal next_shown_s
        bar.update(task, completed=progress.done, total=progress.total, description=progress.unit)
        if next_shown_s is None:
            next_shown_s = time.monotonic() + _PATIENCE_S
        if time.monotonic() < next_shown_s:
            return
        if bar.console.is_terminal:
            bar.start()
        else:
            say(_progress_line(progress))
            next_shown_s = time.monotonic() + _LINE_INTERVAL_S

    try:
        with compile_notice():
            yield on_progress
    finally:
        if bar.live.is_started:
            bar.stop()


def _progress_line(progress: Progress) -> str:
    done, total, unit = progress
    return f"{done:,} of {total:,} {unit} ({done / total:.0%})" if total else f"{done:,} {unit} so far"


@contextmanager
def progress_bar(total: int | None, noun: str = "timelines") -> Iterator[Callable[[int], None]]:
    """The same display, for a command that does not use `run_job`."""
    from ..runtime.job import Progress

    with progress_display() as on_progress:
        yield lambda done: on_progress(Progress(done, total, noun))
