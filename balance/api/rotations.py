"""`petbalance.rotation` and `petbalance.gate`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..jobs.game import SourcesLike, load_game
from ..jobs.rotation import gate_job, rotation_job
from ..reports.rotation.result import GateResult, RotationResult, SpecsResult
from ..runtime.job import execute
from ..scenarios.game.documents import ScenarioLike
from .arguments import checked


@checked
def rotation(
    spec: ScenarioLike | None = None,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    matrix: str | Sequence[str] | None = None,
    audit: bool = False,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> RotationResult | SpecsResult:
    """Play a specialization's priority list, or several side by side, as `petbalance rotation` does.

    Parameters
    ----------
    spec : str, path or mapping, optional
        A name such as "mage/fire", or a file, preset or mapping that has the key `spec`. Only a matrix needs none.
    timelines : int, optional
        How many fights to simulate. The default is the scenario's, or else 500, or 100 for each spec of a matrix.
    seed : int, optional
        The same seed gives the same result. The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"encounter": "pack"}`.
    matrix : {"ready", "beta", "all"} or list of str, optional
        Run these specs side by side.
    audit : bool, default False
        Also account for each learned ability and each idle window. It is for one spec, and not for a matrix.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    RotationResult or SpecsResult
        The damage, healing and threat of one spec or, with `matrix`, a row for each spec.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    request = rotation_job.Request(
        spec=spec, timelines=timelines, seed=seed, threads=threads, overrides=overrides, matrix=matrix, audit=audit
    )
    return execute(rotation_job.plan(request, load_game(server, patch)))


@checked
def gate(
    spec: ScenarioLike = "ready",
    *,
    levels: Sequence[int] = (),
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> GateResult:
    """Check how specializations behave at each level, as `petbalance gate` does.

    Parameters
    ----------
    spec : str, path or mapping, default "ready"
        As for `rotation`; or "ready", "beta" or "all"; or names with commas between them.
    levels : sequence of int, optional
        The levels to check. The default is one from each bracket: 15, 35, 55, 70 and 80.
    seed : int, optional
        The same seed gives the same result. The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"policy.execute_pct": 35}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    GateResult
        A verdict for each spec, level and check. Its `passed` says whether all of them passed.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    request = gate_job.Request(spec=spec, levels=levels, seed=seed, threads=threads, overrides=overrides)
    return execute(gate_job.plan(request, load_game(server, patch)))
