"""The functions for one pet scenario, and for stored results.

Each imports its job when it is called, so that none waits for the modules of the others.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..jobs.game import SourcesLike, load_game
from ..runtime.job import Context, execute
from ..scenarios.game.documents import ScenarioLike
from .arguments import checked

if TYPE_CHECKING:
    import pandas as pd

    from ..reports.ranking.result import Ranking
    from ..reports.run.result import Result
    from ..reports.sheet.result import FamilySheet
    from ..reports.trace.result import Trace


@checked
def simulate(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    target_error: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    stream: bool = False,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    estimator: str | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Result:
    """Simulate many timelines of a pet scenario, as `petbalance run` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    timelines : int, optional
        How many fights to simulate. The default is the scenario's, or 10,000.
    target_error : float, optional
        Run until the 95% interval is within this percentage of the mean. `timelines` is then the most that it may take.
    seed : int, optional
        The same seed gives the same result. The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.family": "cat", "tuning.claw.ap_coefficient": 0.08}`.
    stream : bool, default False
        Keep only the first million timelines in memory, however many are simulated. Percentiles and histograms then
        come from those. To store a longer run, give `out`: its `save` has no rows to write.
    out : str or path, optional
        A folder to save the result in. It is checked before the work starts.
    overwrite : bool, default False
        Replace files in `out` that hold anything but this result.
    estimator : {"plain", "controlled"}, optional
        How means are worked out. Controlled ones are far tighter, and are the default with `target_error`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Result
        The frames, statistics and charts of the run.

    Raises
    ------
    ScenarioError
        If the input is bad.
    StorageError
        If `out` cannot be written, or holds another result.
    """
    from ..jobs.run import Request, plan

    request = Request(
        scenario=scenario,
        timelines=timelines,
        target_error=target_error,
        seed=seed,
        threads=threads,
        estimator=estimator,
        overrides=overrides,
        stream=stream,
    )
    context = Context(out=None if out is None else Path(out), overwrite=overwrite)
    return execute(plan(request, load_game(server, patch)), context)


@checked
def trace(
    scenario: ScenarioLike,
    timeline: int | str = 0,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Trace:
    """Replay one timeline, event by event, as `petbalance trace` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    timeline : int or {"best", "worst", "median"}, default 0
        The timeline's number, or its place by pet DPS.
    timelines : int, optional
        How many fights to choose the best, worst or median from. The default is the scenario's, or 10,000.
    seed : int, optional
        The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.level": 70}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Trace
        With the frame `events`, and `log()`, `plot()` and `save(folder)`.
    """
    from ..jobs.trace import Request, plan

    request = Request(
        scenario=scenario, timeline=timeline, timelines=timelines, seed=seed, threads=threads, overrides=overrides
    )
    return execute(plan(request, load_game(server, patch)))


@checked
def explain(
    scenario: ScenarioLike,
    subject: str | None = None,
    *,
    auras: Iterable[str] | Mapping[str, int] = (),
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> pd.DataFrame:
    """Set out how one hit or one stat comes about, as `petbalance explain` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    subject : str, optional
        An ability, "melee", "attack_power", "spell_power" or "swing_interval". The default is all of them.
    auras : iterable of str, or mapping
        The timed auras to count as up, or a mapping to their stacks, as in `{"kill_command": 2}`.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.level": 70}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    pandas.DataFrame
        A row for each step: `subject`, `depth`, `step`, `operation`, the running range in `low` and `high`, and
        `origin`.
    """
    import pandas as pd

    from ..jobs.explain import COLUMNS, Request, plan

    stacks: Mapping[str, int | None]
    if isinstance(auras, Mapping):
        stacks = auras
    elif isinstance(auras, str):
        stacks = {auras: None}
    else:
        stacks = dict.fromkeys(auras)
    request = Request(scenario=scenario, subject=subject, auras=stacks, overrides=overrides)
    return pd.DataFrame(execute(plan(request, load_game(server, patch))).entries, columns=list(COLUMNS))


@checked
def families(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    estimator: str | None = None,
    best_builds: bool = False,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Ranking:
    """Rank every hunter pet family in a scenario, on the same rolls, as `petbalance families` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A hunter's scenario: a TOML or JSON file, a preset's name, or a mapping with the same keys.
    timelines : int, optional
        How many fights to simulate for each family: the scenario's number, or else as precise as 10,000 plain ones.
    seed : int, optional
        The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.level": 70}`.
    estimator : {"controlled", "plain"}, optional
        How means are worked out. The default, controlled, takes most of the luck out of them in a pet scenario.
    best_builds : bool, default False
        First search for the best talents of each tree, and give every family those.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Ranking
        Its frame `results` has a row for each family, the best first: `name`, `detail`, the DPS in `value`, its
        `stderr`, and its `percent` of the best. Those that the hunter cannot tame come last: see `is_tameable`.
        `is_current` marks the scenario's own.
    """
    from ..jobs.rankings import Request, plan

    request = Request(
        of="families",
        best_builds=best_builds,
        scenario=scenario,
        timelines=timelines,
        seed=seed,
        threads=threads,
        estimator=estimator,
        overrides=overrides,
    )
    return execute(plan(request, load_game(server, patch)))


@checked
def family_sheet(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> FamilySheet:
    """Describe a scenario's pet family, and measure its standing, as `petbalance sheet` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys. Its `pet.family` is the subject.
    timelines : int, optional
        How many fights to simulate for each family. The default is the scenario's, or 10,000.
    seed : int, optional
        The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.family": "wasp"}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    FamilySheet
        Its `spells` in words, their `ranks` as a frame, its own `run`, and the `ranking` of all families.
    """
    from ..jobs.sheet import Request, plan

    request = Request(scenario=scenario, timelines=timelines, seed=seed, threads=threads, overrides=overrides)
    return execute(plan(request, load_game(server, patch)))


@checked
def rules(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    estimator: str | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Ranking:
    """Measure what each difference between rule sets is worth, as `petbalance rules` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    timelines : int, optional
        How many fights to simulate for each variant: the scenario's number, or else as precise as 10,000 plain ones.
    seed : int, optional
        The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.level": 70}`.
    estimator : {"controlled", "plain"}, optional
        How means are worked out. The default, controlled, takes most of the luck out of them in a pet scenario.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Ranking
        Its frame `results` has a row for each switch that matters, then for each whole rule set: `name`, `detail`, the
        paired change of DPS in `value`, its `stderr`, and its `percent` of the scenario's DPS.
    """
    from ..jobs.rankings import Request, plan

    request = Request(
        of="rules",
        scenario=scenario,
        timelines=timelines,
        seed=seed,
        threads=threads,
        estimator=estimator,
        overrides=overrides,
    )
    return execute(plan(request, load_game(server, patch)))


@checked
def pet(
    scenario: ScenarioLike,
    *,
    observer_level: int | None = None,
    detection: int = 0,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> list[dict[str, Any]]:
    """Look up each pet's ranks, talents, diet, happiness and stealth, as `petbalance pet` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    observer_level : int, optional
        The level of whoever might see the pet prowl. The default is the target's.
    detection : int, default 0
        The observer's bonus to detection.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.level": 70}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    list of dict
        What `--json` prints under `pets`: the pet that is out, then each one in the stable.
    """
    from ..jobs.pet import Request, plan

    request = Request(scenario=scenario, observer_level=observer_level, detection=detection, overrides=overrides)
    return execute(plan(request, load_game(server, patch))).pets


@checked
def listing(
    topic: str | None = None,
    containing: str = "",
    *,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> dict[str, pd.DataFrame]:
    """List the presets, and the names that a scenario can use, as `petbalance list` does.

    Parameters
    ----------
    topic : str, optional
        One of "presets", "families", "abilities", "auras", "talents", "effects", "switches", "specs", "policy" and
        "tuning". The default is all of these. "tuning" also brings "arena_tuning" and "rotation_tuning", either of
        which may be asked for alone.
    containing : str, optional
        Keep only the names that contain this, whatever their case or punctuation.
    overrides : mapping, optional
        Dotted keys of a pet scenario that change the tables, as in `{"rules": "classic"}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    dict of pandas.DataFrame
        A frame for each topic, with a row for each `name`.
    """
    import pandas as pd

    from ..jobs.listing import Request, plan

    request = Request(topic=topic, containing=containing, overrides=overrides)
    topics = execute(plan(request, load_game(server, patch))).topics
    return {name: pd.DataFrame(rows) if rows else pd.DataFrame(columns=["name"]) for name, rows in topics.items()}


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
