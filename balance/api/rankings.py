"""The functions that rank families and rules, and that describe one family."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..jobs.game import SourcesLike, load_game
from ..runtime.job import execute
from ..scenarios.game.documents import ScenarioLike
from .arguments import checked

if TYPE_CHECKING:
    from ..reports.ranking.result import Ranking
    from ..reports.sheet.result import FamilySheet


@checked
def families(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    target_error: float | None = None,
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
    target_error : float, optional
        Run until every 95% interval is within this percentage of the mean. `timelines` is then the most to run.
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

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    from ..jobs.rankings import Request, plan

    request = Request(
        of="families",
        best_builds=best_builds,
        scenario=scenario,
        timelines=timelines,
        target_error=target_error,
        seed=seed,
        threads=threads,
        estimator=estimator,
        overrides=overrides,
    )
    return execute(plan(request, load_game(server, patch)))


@checked
def rules(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    target_error: float | None = None,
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
    target_error : float, optional
        Run until every 95% interval is within this percentage of the mean. `timelines` is then the most to run.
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

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    from ..jobs.rankings import Request, plan

    request = Request(
        of="rules",
        scenario=scenario,
        timelines=timelines,
        target_error=target_error,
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
    target_error: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    estimator: str | None = None,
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
    target_error : float, optional
        Run until every 95% interval is within this percentage of the mean. `timelines` is then the most to run.
    seed : int, optional
        The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.family": "wasp"}`.
    estimator : {"controlled", "plain"}, optional
        How means are worked out. By default as `simulate` does for its own run, and as `families` does for the ranking.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    FamilySheet
        Its `spells` in words, their `ranks` as a frame, its own `run`, and the `ranking` of all families.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    from ..jobs.sheet import Request, plan

    request = Request(
        scenario=scenario,
        timelines=timelines,
        target_error=target_error,
        estimator=estimator,
        seed=seed,
        threads=threads,
        overrides=overrides,
    )
    return execute(plan(request, load_game(server, patch)))
