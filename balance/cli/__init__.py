"""The command line. Commands import what they need when they run, so that help answers at once."""

import atexit
import gc
import sys
from typing import NoReturn

from . import interrupts


def main() -> None:
    """Exits 0 when done, 1 when a requested check fails, 2 on bad input or a full disk, and 130 on Ctrl-C."""
    with interrupts.handled():
        from ..reports.common.files import StorageError
        from ..scenarios.inputs.errors import ScenarioError, without_passwords
        from .commands import app

        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="replace")
        gc.set_threshold(100_000)  # Collecting while the large libraries load would add half a second.
        atexit.register(gc.freeze)  # As would collecting them on the way out.
        try:
            app(prog_name="petbalance")
        except (ScenarioError, StorageError) as error:
            _fail(without_passwords(str(error)))
        except OSError as error:  # Such as a full disk under the help text, or under the temporary folder.
            place = f"{error.filename}: " if error.filename else ""
            _fail(without_passwords(f"{place}{error.strerror or error}. Check the free space and the permissions."))


def _fail(message: str) -> NoReturn:
    from .output import abandon

    for stream, text in ((sys.stdout, ""), (sys.stderr, f"error: {message}\n")):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:
            abandon(stream)
    sys.exit(2)
