"""`petbalance.arena`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..jobs.arena.job import Request, plan
from ..jobs.game import SourcesLike, load_game
from ..reports.arena.result import ArenaResult, MatrixResult
from ..runtime.job import execute
from ..scenarios.game.documents import ScenarioLike
from .arguments import checked


@checked
def arena(
    config: ScenarioLike | None = None,
    *,
    matches: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    matrix: int | str | None = None,
    pet_worth: bool = False,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> ArenaResult | MatrixResult:
    """Play arena matches between two teams, or between all compositions, as `petbalance arena` does.

    Parameters
    ----------
    config : str, path or mapping, optional
        The game's match config: a JSON or TOML file, a preset's name, or a mapping. Only a matrix needs none.
    matches : int, optional
        How many to play. The default is the config's, or else 10,000, or 100 for each cell of a matrix.
    seed : int, optional
        The same seed gives the same result. The default is the config's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"tuning.spell_lock.lockout_s": 8}`.
    matrix : {"1v1", "2v2", "3v3"} or int, optional
        Play every composition of this size against every other, in place of the config's teams.
    pet_worth : bool, default False
        Also play the same matches without each team's pets.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    ArenaResult or MatrixResult
        The win rates, frames and charts of one pair of teams or, with `matrix`, of every pair.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    request = Request(
        config=config,
        matches=matches,
        seed=seed,
        threads=threads,
        overrides=overrides,
        matrix=matrix,
        pet_worth=pet_worth,
    )
    return execute(plan(request, load_game(server, patch)))
