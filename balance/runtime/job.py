"""The one form that every job has, and the one function that runs a job.

A job's module holds a frozen `Request` and `plan(request, game)`. Planning checks all of the input, raises
ScenarioError if any is bad, and simulates nothing. The command line and the Python API only build requests, pass the
planned jobs to `execute`, and show or return the results.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from ..reports.common.base import Saved
from ..reports.common.files import StorageError
from ..reports.common.overwrite import Claim

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)


class Cancelled(BaseException):
    """Unwinds a job that was asked to stop. Like KeyboardInterrupt, it passes through `except Exception`."""


class Progress(NamedTuple):
    """How far a job has come."""

    done: int
    total: int | None  # None while the job cannot tell.
    unit: str  # A plural noun, such as "timelines".
    detail: str = ""  # More to show beside the count, such as "2 failed".


def _ignore(_: object) -> None:
    pass


@dataclass(frozen=True)
class Context:
    """What a running job has of its caller."""

    out: Path | None = None  # Where the result will be saved. A job too large for memory spools its rows there.
    overwrite: bool = False
    on_progress: Callable[[Progress], None] = _ignore
    on_remark: Callable[[str], None] = _ignore  # Gets what is worth saying at once, such as that a cell failed.
    cancel: threading.Event = field(default_factory=threading.Event)

    def report(self, done: int, total: int | None, unit: str, detail: str = "") -> None:
        """Says how far the job has come, and raises Cancelled if it is to stop."""
        self.on_progress(Progress(done, total, unit, detail))
        self.stop_if_cancelled()

    def stop_if_cancelled(self) -> None:
        if self.cancel.is_set():
            raise Cancelled


class Job(Protocol, Generic[Result_co]):
    @property
    def claim(self) -> Claim | None:
        """The files that it would write, and all that decides them. None if its result cannot be saved."""

    def run(self, context: Context) -> Result_co:
        """Does the work, and calls `context.report` a few times a second."""


@dataclass(frozen=True)
class Ready(Generic[Result_co]):
    """A job that simulates nothing, so that checking its input gave its result as well."""

    result: Result_co
    claim: Claim | None = None

    def run(self, context: Context) -> Result_co:
        return self.result


def execute(job: Job[Result], context: Context | None = None, show: Callable[[Result], None] = _ignore) -> Result:
    """Runs a job, and saves its result if the context has a folder.

    A folder that holds anything but this job's own files, or in which another job is writing them, is refused before
    the work starts. `show` gets the result before it is saved, so that a full disk does not cost the answer, and the
    result is saved even if it cannot be shown. It is saved by its own `save`, so the command line and Python agree on
    what a folder holds.
    """
    context = context or Context()
    claim = job.claim if context.out else None

    def save(result: Result) -> None:
        if claim and context.out and isinstance(result, Saved):
            result.save(context.out, overwrite=context.overwrite)

    with claim.reserved(context.out, context.overwrite) if claim and context.out else nullcontext():
        context.stop_if_cancelled()
        result = job.run(context)
        try:
            show(result)
        except StorageError:
            save(result)
            raise
        save(result)
    return result
