"""The function that reads a server's data."""

from __future__ import annotations

import os
from pathlib import Path

from ..jobs.game import SourcesLike, load_game
from ..jobs.server import Request, plan
from ..reports.server.result import ServerReport
from ..runtime.job import execute
from .arguments import checked


@checked
def server(sources: SourcesLike, *, out: str | os.PathLike[str] | None = None, overwrite: bool = False) -> ServerReport:
    """List what a server's data changes for pets, as `petbalance server` does.

    Parameters
    ----------
    sources : str, path or list of them
        A checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot. Later ones override.
    out : str or path, optional
        A file to write the snapshot to.
    overwrite : bool, default False
        Replace a file that holds anything else.

    Returns
    -------
    ServerReport
        With the lists `changes` and `unpriced`, and `save(file)`.

    Raises
    ------
    ScenarioError
        If a source cannot be read.
    StorageError
        If `out` cannot be written, or holds something else.
    """
    file = None if out is None else Path(out)
    report = execute(plan(Request(out=file), load_game(sources)))
    if file:
        report.save(file, overwrite=overwrite)
    return report
