"""The command line. Commands import what they need when they run, so that help answers at once."""

import atexit
import gc
import sys

from . import interrupts


def main() -> None:
    """Exits 0 when done, 1 when a requested check fails, 2 on bad input and 130 on Ctrl-C."""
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
            print(f"error: {without_passwords(str(error))}", file=sys.stderr)
            sys.exit(2)
