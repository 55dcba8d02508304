"""How every command ends: it shows its result as text or JSON, and saves it if asked."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..reports.common.files import StorageError
from ..reports.common.text import plain

if TYPE_CHECKING:
    from rich.console import Console

    from ..reports.common.base import Saved, Shown
    from ..reports.common.overwrite import Claim


class Output:
    """Made before the work, as that is when it refuses a folder."""

    def __init__(self, claim: Claim, out: Path | None, overwrite: bool, as_json: bool) -> None:
        self._claim, self._out, self._overwrite, self._as_json = claim, out, overwrite, as_json
        if out:
            claim.check(out, overwrite)

    def deliver(self, outcome: Saved) -> None:
        from ..reports.common.base import save_as

        show_outcome(outcome, self._as_json)
        if self._out:
            save_as(outcome, self._claim, self._out, self._overwrite)
            wrote(self._out / self._claim.names[0])


def show_outcome(outcome: Shown, as_json: bool) -> None:
    from ..reports.common.base import print_on

    show(outcome.to_dict() if as_json else None, lambda screen: print_on(screen, outcome))


def show(document: dict[str, Any] | None, printer: Callable[[Console], None]) -> None:
    """The document as JSON if there is one, and otherwise what `printer` prints."""
    if document is not None:
        emit_json(document)
        return
    screen = console()
    with screen.capture() as captured:
        printer(screen)
    emit("\n".join(line.rstrip(" ") for line in captured.get().split("\n")))  # Tables pad their last column.


def emit_json(document: dict[str, Any]) -> None:
    emit(json.dumps(document, indent=2, allow_nan=False) + "\n")


def emit(text: str) -> None:
    """A reader that leaves early, as `head` does, costs neither the files nor the exit status."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise StorageError(f"Cannot write to standard output: {error.strerror}. Send it elsewhere.") from None


def console(stderr: bool = False) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(message: str) -> None:
    """Remarks go to standard error, which leaves standard output to the result."""
    try:
        print(plain(message), file=sys.stderr, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def wrote(path: Path) -> None:
    say(f"Wrote {path}")
