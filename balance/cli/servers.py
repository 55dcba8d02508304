"""`petbalance server`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import show_outcome, wrote

_SOURCES = "A checkout, SQL, a mysql:// URL, DBC files, an MPQ, worldserver.conf or a snapshot. Later ones override."


def server(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help=_SOURCES)],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a snapshot, for --server to read.")] = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Show what your server's data changes for pets."""
    from ..jobs.game import load_game
    from ..jobs.server import Request, plan
    from ..runtime.job import execute

    report = execute(plan(Request(out=out), load_game(sources)))
    try:
        show_outcome(report, as_json)
    finally:  # A full standard output does not cost the snapshot.
        if out:
            wrote(report.save(out, overwrite=overwrite))
