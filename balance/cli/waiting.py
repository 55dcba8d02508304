"""How a command executes its job, and what it shows while the job works."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .output import say, show_outcome, wrote

if TYPE_CHECKING:
    from ..reports.common.base import Shown
    from ..reports.common.overwrite import Claim
    from ..runtime.job import Context, Job, Progress

Result = TypeVar("Result")

# What each kernel is for, by the module of its entry point.
_KERNELS = {"timeline.loop": "pet scenarios", "skirmish.loop": "arena matches and rotations"}


def run_job(
    job: Job[Result],
    *,
    out: Path | None = None,
    overwrite: bool = False,
    as_json: bool = False,
    dated: bool = False,
    show: Callable[[Result], None] | None = None,
) -> Result:
    """Executes a job that simulates: shows its progress, prints its result, and saves that in `out`.

    `show` prints the result in place of the result's own text or JSON. Ctrl-C reaches the job as KeyboardInterrupt.
    `dated` is for a job that may run all night, as in ProgressDisplay.
    """
    from ..reports.common.base import Saved, main_file
    from ..runtime.job import Context, execute

    def show_as_asked(result: Any) -> None:
        show_outcome(result, as_json)

    context = Context(out=out, overwrite=overwrite, on_remark=say)
    result = execute(_WithProgress(job, dated), context, show or show_as_asked)
    if out and job.claim and isinstance(result, Saved):
        wrote(out / main_file(result))
    return result


def look_up(job: Job[Shown], *, as_json: bool = False) -> None:
    """Executes a job that loads no kernel and saves nothing, and prints its result."""
    from ..runtime.job import execute

    show_outcome(execute(job), as_json)


class _WithProgress(Generic[Result]):
    """A job whose progress is on display for just as long as it works, so that the bar is gone before the result."""

    def __init__(self, job: Job[Result], dated: bool) -> None:
        self._job = job
        self._dated = dated

    @property
    def claim(self) -> Claim | None:
        return self._job.claim

    def run(self, context: Context) -> Result:
        from dataclasses import replace

        with progress_display(self._dated) as on_progress:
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
def progress_display(dated: bool = False) -> Iterator[Callable[[Progress], None]]:
    """Shows progress on standard error, and says so if a kernel needs compiling."""
    from ..runtime.progress import ProgressDisplay

    with closing(ProgressDisplay(say, dated)) as display, compile_notice():
        yield display.show
