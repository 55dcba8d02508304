"""What commands print: results on standard output, as text or JSON, and remarks on standard error."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from ..reports.common.files import StorageError
from ..reports.common.text import plain

if TYPE_CHECKING:
    from ..reports.common.base import Shown


def show_outcome(outcome: Shown, as_json: bool) -> None:
    """Prints a result as JSON, or as its own text and tables."""
    if as_json:
        emit_json(outcome.to_dict())
        return
    from rich.console import Console

    from ..reports.common.base import print_on

    console = Console(markup=False, highlight=False, emoji=False)
    with _explained(), console.capture() as captured:  # It writes an empty text as it ends, which can fail too.
        print_on(console, outcome)
    emit("\n".join(line.rstrip(" ") for line in captured.get().split("\n")))  # Tables pad their last column.


def emit_json(document: dict[str, Any]) -> None:
    emit(json.dumps(document, indent=2, allow_nan=False) + "\n")


def emit(text: str) -> None:
    """Prints on standard output. A reader that leaves early, as `head` does, costs no file and no status."""
    with _explained():
        print(text, end="", flush=True)


@contextmanager
def _explained() -> Iterator[None]:
    """Turns a failure to write to standard output into a StorageError, unless its reader has left."""
    try:
        yield
    except OSError as error:
        abandon(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise StorageError(f"Cannot write to standard output: {error.strerror}. Send it elsewhere.") from None


def say(message: str) -> None:
    """Prints a remark on standard error, which leaves standard output to the result."""
    try:
        print(plain(message), file=sys.stderr, flush=True)
    except OSError:  # A log on a full disk is no reason to stop the work.
        abandon(sys.stderr)


def abandon(stream: TextIO) -> None:
    """Drops all further output to a stream that cannot be written, or Python would fail on it again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def wrote(path: Path) -> None:
    say(f"Wrote {path}")
