"""Showing a job's progress on standard error, for the command line and for `progress=True` in Python."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from ..reports.common.text import duration, plain
from .job import Context, Progress

_PATIENCE_S = 1.0  # Work that takes less shows no progress.
# Without a terminal, lines of progress thin out from the first of these intervals to the second.
_SHORTEST_INTERVAL_S = 10.0
_LONGEST_INTERVAL_S = 60.0


class ProgressDisplay:
    """Shows progress once it has been reported for a second: a bar on a terminal, and elsewhere a line now and then.

    `say` writes such a line. With `dated`, for work that may run all night, it has the time of day and the time left.
    """

    def __init__(self, say: Callable[[str], None], dated: bool = False) -> None:
        from rich import progress
        from rich.console import Console

        self._say = say
        self._dated = dated
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}"),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.fields[detail]}"),
            console=Console(stderr=True, markup=False, highlight=False, emoji=False),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=None, detail="")
        self._first: Progress | None = None
        self._started_s = 0.0
        self._next_shown_s = _PATIENCE_S

    def show(self, progress: Progress) -> None:
        self._bar.update(
            self._task, completed=progress.done, total=progress.total, description=progress.unit, detail=progress.detail
        )
        if self._first is None:
            self._first = progress
            self._started_s = time.monotonic()
        elapsed_s = time.monotonic() - self._started_s
        if elapsed_s < self._next_shown_s:
            return
        if self._bar.console.is_terminal:
            self._bar.start()
        else:
            self._say(self._line(progress, progress.done - self._first.done, elapsed_s))
            self._next_shown_s = elapsed_s + min(max(elapsed_s / 4, _SHORTEST_INTERVAL_S), _LONGEST_INTERVAL_S)

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

    def _line(self, progress: Progress, done_since_first: int, elapsed_s: float) -> str:
        done, total, unit, detail = progress
        parts = [f"{done:,} of {total:,} {unit} ({100 * done // total}%)" if total else f"{done:,} {unit} so far"]
        if detail:
            parts.append(detail)
        if not self._dated:
            return ", ".join(parts)
        if total and done_since_first > 0:
            parts.append(f"{duration((total - done) * elapsed_s / done_since_first)} left")
        return f"{time.strftime('%Y-%m-%d %H:%M:%S')} {', '.join(parts)}"


@contextmanager
def with_progress(context: Context, shown: bool) -> Iterator[Context]:
    """The context of a long job in Python. If `shown`, the job's progress and remarks go to standard error."""
    if not shown:
        yield context
        return
    display = ProgressDisplay(_say, dated=True)
    try:
        yield replace(context, on_progress=display.show, on_remark=_say)
    finally:
        display.close()


def _say(message: str) -> None:
    with suppress(OSError):  # A log on a full disk is no reason to stop the work.
        print(plain(message), file=sys.stderr, flush=True)
