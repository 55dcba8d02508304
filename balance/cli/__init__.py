"""The command line. Commands import what they need when they run, so that help answers at once."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from . import arenas, comparing, importing, inspect, rotations, run, survey, sweeps

app = typer.Typer(
    help="Monte Carlo pet damage balancing for World of Warcraft 3.3.5a. Try: petbalance run cat --out out",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _module in (run, inspect, survey, sweeps, comparing, importing, arenas, rotations):
    for _name, _command in _module.COMMANDS.items():
        app.command(_name)(_command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"petbalance {version('petbalance')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Exits 0 when done, 1 when a requested check fails, 2 on bad input and 130 on Ctrl-C."""
    from ..reports.files import StorageError
    from ..scenarios.errors import ScenarioError

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    gc.set_threshold(100_000)  # Collecting while the large libraries load would add half a second.
    atexit.register(gc.freeze)  # As would collecting them on the way out.
    try:
        app(prog_name="petbalance")
    except (ScenarioError, StorageError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:  # As when piped into `head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
