"""The functions that compare two sides, store a baseline, and post a comparison on a pull request."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from ..jobs.compare.sides import SideLike
from ..jobs.game import SourcesLike, load_game
from ..reports.comparison.result import Baseline, Comparison
from ..runtime.job import Context, execute
from .arguments import checked, saving_in


@checked
def compare(
    base: SideLike | None = None,
    candidate: SideLike | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    patch: SourcesLike = None,
    timelines: int | None = None,
    seed: int | None = None,
    threshold: float = 0.5,
    fail_on: str | Iterable[str] = (),
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    target_error: float | None = None,
    estimator: str | None = None,
    server: SourcesLike = None,
    commits: str | None = None,
    paths: str | Iterable[str] = (),
    spread: float | None = None,
) -> Comparison:
    """Compare two sides on paired timelines, as `petbalance compare` does.

    Parameters
    ----------
    base : str, path, mapping or result, optional
        A scenario (a file, a preset or a mapping), a sweep, a folder of them, a baseline, the result of `simulate`,
        `sweep`, `arena` or `rotation` (stored or not), or `"REVISION:PATH"` in git. With a `patch` it may be left out,
        which compares the pets and levels that the patch touches.
    candidate : str, path, mapping or result, optional
        The same kinds. By default a revision is compared with the working tree, and anything else with itself as this
        engine runs it.
    overrides : mapping, optional
        Dotted keys to set in the candidate, as in `{"tuning.claw.ap_coefficient": 0.08}`.
    patch : str, path or list of them, optional
        Changes to apply to the candidate, in order: any source that `server` takes, or a TOML file with `[tuning]`.
    timelines : int, optional
        How many fights to simulate for each scenario and side. The default is the base's. A stored side keeps its own.
    seed : int, optional
        The seed of both sides. The default is the base's. A stored side keeps its own.
    threshold : float, default 0.5
        The smallest change that you care about.
    fail_on : str or iterable of str, optional
        The gates to judge, such as `"changed"`. Those that fail are in `Comparison.failures`; nothing is raised.
    threads : int, optional
        The default is every core. It never changes the result.
    out : str or path, optional
        A folder to save the comparison in. It is checked before the work starts.
    overwrite : bool, default False
        Replace files in `out` that hold anything but this comparison.
    target_error : float, optional
        Run until each change is known to within this percentage of its base, at 95%. `timelines` then caps the count.
    estimator : {"plain", "controlled"}, optional
        How means are worked out. Controlled ones are far tighter, and are the default with `target_error`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    commits : str, optional
        A range in the git repository at hand, such as `"main...HEAD"`. What it changes is judged as a patch, on the
        data of its base: SQL, DBC, MPQ and conf files, tuning files, and C++.
    paths : str or iterable of str, optional
        Git pathspecs that limit the SQL and client files of `commits`.
    spread : float, optional
        The widest that a sweep's spread may be at any point, in percent. It adds the gate `spread`.

    Returns
    -------
    Comparison
        The verdicts, frames and charts.

    Raises
    ------
    ScenarioError
        If the input is bad.
    StorageError
        If a stored side cannot be read, or `out` cannot be written or holds another result.
    """
    from ..jobs.compare.job import Request, plan

    request = Request(
        base=base,
        candidate=candidate,
        overrides=overrides,
        patch=patch,
        commits=commits,
        paths=paths,
        timelines=timelines,
        seed=seed,
        threshold=threshold,
        spread=spread,
        fail_on=fail_on,
        threads=threads,
        target_error=target_error,
        estimator=estimator,
    )
    return execute(plan(request, load_game(server)), saving_in(out, overwrite))


@checked
def baseline(
    scenarios: SideLike,
    *,
    overrides: Mapping[str, Any] | None = None,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Baseline:
    """Keep today's timelines of some scenarios for a later `compare`, as `petbalance baseline` does.

    Parameters
    ----------
    scenarios : str, path or mapping
        A scenario (a file, a preset or a mapping), or a folder of them.
    overrides : mapping, optional
        Dotted keys to set in every scenario.
    timelines : int, optional
        How many fights to simulate for each scenario. The default is its own, or 10,000.
    seed : int, optional
        The default is each scenario's own, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    out : str or path, optional
        A folder to write `baseline.parquet` in. It is checked before the work starts.
    overwrite : bool, default False
        Replace a baseline that is in `out`. Without this, even one of the same scenarios is kept.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Baseline
        A side for `compare`. It has `save(folder)` and `to_dict()`.

    Raises
    ------
    ScenarioError
        If the input is bad.
    StorageError
        If `out` cannot be written, or holds a baseline.
    """
    from ..jobs.compare.baseline import Request, plan

    request = Request(scenarios=scenarios, overrides=overrides, timelines=timelines, seed=seed, threads=threads)
    return execute(plan(request, load_game(server, patch)), saving_in(out, overwrite))


@checked
def comment(
    folder: str | os.PathLike[str], *, pull_request: int | None = None, key: str = "compare", only_update: bool = False
) -> str | None:
    """Post a saved comparison on a GitHub pull request, as `petbalance comment` does.

    It reads GITHUB_TOKEN, GITHUB_REPOSITORY, GITHUB_API_URL and GITHUB_SERVER_URL, and needs the `github` extra. It
    also adds the comparison to the job summary, if GITHUB_STEP_SUMMARY names one. It warns of what it could not do.

    Parameters
    ----------
    folder : str or path
        Where the comparison was saved.
    pull_request : int, optional
        The number of the pull request. Without it, only the job summary is written.
    key : str, default "compare"
        Each key has one comment, which later calls keep up to date.
    only_update : bool, default False
        Edit an earlier comment if there is one, and write no new one.

    Returns
    -------
    str or None
        The address of the comment, or None if only the job summary was written.

    Raises
    ------
    ScenarioError
        If a setting or the token is bad, or if the comment could not be posted and there is no job summary.
    StorageError
        If the comparison cannot be read, or the job summary cannot be written.
    """
    from ..jobs.compare.comment import Request, plan

    request = Request(
        folder=folder, pull_request=pull_request, key=key, only_update=only_update, environment=os.environ
    )
    remarks: list[str] = []
    url = execute(plan(request, load_game()), Context(on_remark=remarks.append))
    for remark in remarks:
        warnings.warn(remark, stacklevel=3)  # Past `checked`.
    return url
