"""`petbalance.load`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ..jobs.game import load_game
from ..runtime.job import execute
from .arguments import checked

if TYPE_CHECKING:
    pass


@checked
def load(path: str | os.PathLike[str]) -> Any:
    """Open what a command's `--out` or a result's `save` wrote.

    Parameters
    ----------
    path : str or path
        The folder, or the Parquet file in it.

    Returns
    -------
    object
        What was stored: a run's Result, a sweep, a comparison, or an arena's or a rotation's result.

    Raises
    ------
    StorageError
        If it is anything else, or is missing, damaged or in a newer format.
    """
    from ..jobs.stored import Request, plan

    return execute(plan(Request(path=path), load_game()))
