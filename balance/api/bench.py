"""`petbalance.workbench`."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ..bench.handle import Workbench
from ..bench.library import Library
from ..jobs.game import SourcesLike, load_game
from ..scenarios.game.documents import ScenarioLike
from .arguments import checked


@checked
def workbench(
    scenario: ScenarioLike | None = None,
    *,
    sweeps: Sequence[str | os.PathLike[str]] = (),
    port: int = 0,
    threads: int | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Workbench:
    """Start the workbench, as `petbalance serve` does. As the last line of a notebook's cell, it shows there.

    Parameters
    ----------
    scenario : str, path or mapping, optional
        A pet scenario. By default the preset `bm-raid`.
    sweeps : path or sequence of path
        Folders of stored sweeps to explore.
    port : int
        The port on 127.0.0.1. With 0, any free one.
    threads : int, optional
        By default, every core.
    server, patch : source or list of sources, optional
        Your server's data, and changes that count as part of the base.

    Returns
    -------
    Workbench
        Its `tuning`, `result`, `base` and `families` follow the page. `close()` stops it.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    return Workbench(Library(scenario, sweeps, load_game(server, patch)), port, threads)
