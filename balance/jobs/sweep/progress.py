"""How far a sweep has come, in a line that suits a terminal or a log file."""

import sys
import time

from ...reports.common.text import plain

_PATIENCE_S = 1.0
_MOST_FAILURES_SHOWN = 3


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


class Progress:
    """On a terminal, one line that is rewritten. Elsewhere, dated lines that thin out to one a minute."""

    def __init__(self, shown: bool = True) -> None:
        self._shown, self._live, self._width = shown, sys.stderr.isatty(), 0
        self.start(0, 0)

    def start(self, done: int, total: int) -> None:
        self._before, self._total = done, total
        self.cells = self.timelines = self.failed = 0
        self._started = time.monotonic()
        self._due_s = _PATIENCE_S

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._started

    def say(self, message: str) -> None:
        if self._shown:
            self.clear()
            print(plain(message), file=sys.stderr, flush=True)

    def fail(self, cell: int, error: str) -> None:
        self.failed += 1
        if self.failed <= _MOST_FAILURES_SHOWN:
            self.say(f"Cell {cell} failed: {error}")

    def advance(self, cells: int, timelines: int = 0) -> None:
        self.cells += cells
        self.timelines += timelines
        if not self._shown or (elapsed_s := self.elapsed_s) < self._due_s:
            return
        self._due_s = elapsed_s + (0.25 if self._live else min(max(elapsed_s / 4, 5), 60))
        line = self._line(elapsed_s)
        if self._live:
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width = len(line)
        else:
            self.say(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {line}")

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0

    def _line(self, elapsed_s: float) -> str:
        done = self._before + self.cells
        parts = [f"{done:,} of {self._total:,} cells ({100 * done // self._total}%)"]
        parts += [f"{self.failed:,} failed"] if self.failed else []
        parts += [f"{self.timelines / elapsed_s:,.0f} timelines/s"] if self.timelines else []
        parts += [f"{duration((self._total - done) * elapsed_s / self.cells)} left"] if self.cells else []
        return ", ".join(parts)
