"""The functions that read other programs' files and players' reports: a wowsims export, a combat log, a claim."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..jobs.game import SourcesLike, load_game
from ..runtime.job import execute
from ..scenarios.game.documents import ScenarioLike
from .arguments import checked

if TYPE_CHECKING:
    from ..jobs.import_wowsims import ImportedScenario
    from ..reports.log_audit.result import ClaimCheck, LogAudit
    from ..reports.ranking.result import Ranking


@checked
def import_wowsims(
    export: str | os.PathLike[str],
    *,
    items: str | os.PathLike[str] | None = None,
    equip: Mapping[str, str | int] | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> ImportedScenario:
    """Turn a wowsims export into a scenario, as `petbalance import-wowsims` does. It never asks a question.

    Parameters
    ----------
    export : str or path
        A share link, or a file with wowsims' JSON export, a link, or the exporter addon's JSON.
    items : str or path, optional
        A path or a URL of wowsims' item table, db.json. With it a hunter comes whole. A copy is kept and used from then
        on, unless this is "none".
    equip : mapping, optional
        Other items to wear, by slot, each as a name or an id: `{"trinket1": "Dark Matter"}`.
    overrides : mapping, optional
        Dotted keys to set. Without the item table, these must give the owner's totals, with buffs and aspect, as in
        `{"owner.ranged_attack_power": 7354, "owner.stamina": 1811, "owner.hit_pct": 10.1}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    ImportedScenario
        Its `scenario` is a mapping for `simulate`, `not_carried_over` lists what was lost, and `save(file)` writes it.

    Raises
    ------
    ScenarioError
        If the export is bad, or if totals are missing. The message names each missing key.
    """
    from ..jobs.import_wowsims import Request, plan

    request = Request(export=export, items=items, equip=equip, overrides=overrides)
    return execute(plan(request, load_game(server, patch)))


@checked
def gear(
    export: str | os.PathLike[str],
    slot: str,
    choices: Sequence[str | int] = (),
    *,
    items: str | os.PathLike[str] | None = None,
    equip: Mapping[str, str | int] | None = None,
    timelines: int | None = None,
    target_error: float | None = None,
    estimator: str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> Ranking:
    """Rank items for one slot of a hunter from wowsims, as `petbalance gear` does.

    Parameters
    ----------
    export : str or path
        A share link, or a file with wowsims' JSON export, a link, or the exporter addon's JSON.
    slot : str
        Such as "head", "ring1", "trinket2", "main_hand" or "ranged".
    choices : list of str or int, optional
        Items by name or id. A name stands for every item that has it. For a trinket, the default is all whose effect
        is modelled.
    items : str or path, optional
        A path or a URL of wowsims' item table, unless one has been given before.
    equip : mapping, optional
        Other items to wear meanwhile, by slot.
    timelines : int, optional
        For each item. By default, as many as the precision needs.
    target_error : float, optional
        Run until every 95% interval is within this percentage of the mean. `timelines` is then the most to run.
    estimator : str, optional
        "controlled", the default, or "plain".
    seed : int, optional
        Of the rolls, which all items share.
    threads : int, optional
        By default, one for each core.
    overrides : mapping, optional
        Dotted keys to set in the imported scenario.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    Ranking
        Its frame `results` has what each item adds to the total DPS, the best first.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    from ..jobs.gear import Request, plan

    request = Request(
        export=export,
        slot=slot,
        choices=choices,
        items=items,
        equip=equip,
        timelines=timelines,
        target_error=target_error,
        estimator=estimator,
        seed=seed,
        threads=threads,
        overrides=overrides,
    )
    return execute(plan(request, load_game(server, patch)))


@checked
def audit_log(
    log: str | os.PathLike[str],
    scenario: ScenarioLike | None = None,
    *,
    pet: str = "",
    target: str = "",
    fight: int | None = None,
    span: str = "",
    fit: bool = False,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> LogAudit:
    """Show what a combat log's pets did, and draft or check a scenario, as `petbalance audit-log` does.

    Parameters
    ----------
    log : str or path
        A combat log, such as WoWCombatLog.txt.
    scenario : str, path or mapping, optional
        A file, a preset's name or a mapping, to set beside the pet that fits it. Without it, one is drafted.
    pet : str, optional
        Only this pet, by name or GUID.
    target : str, optional
        Only attacks on targets of this name.
    fight : int, optional
        Only this fight, by its number in `to_dict()["fights"]`.
    span : str, optional
        Only this span of the log's clock, as in "20:15-20:18:30" or "4/14 20:15-20:18".
    fit : bool, default False
        Before comparing, give the scenario's owner the power that the logged hits imply.
    seed : int, optional
        The seed of the simulated fights. The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set in the scenario, or in the draft.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    LogAudit
        Its `verdict` is "consistent", "off" or "too few swings", or None with no scenario. `draft` is a scenario
        for `simulate`, `fit` has the owner's power, `plot()` draws the hits, and `to_dict()` has the rest.

    Raises
    ------
    ScenarioError
        If the log or the scenario is bad, or the log has no such pet or fight.
    """
    from ..jobs.log_audit.job import Request, plan

    request = Request(
        log=log,
        scenario=scenario,
        pet=pet,
        target=target,
        fight=fight,
        span=span,
        fit=fit,
        seed=seed,
        threads=threads,
        overrides=overrides,
    )
    return execute(plan(request, load_game(server, patch)))


@checked
def check_claim(
    scenario: ScenarioLike,
    claims: str | Sequence[str],
    *,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> ClaimCheck:
    """Set what a player reports beside a scenario, as `petbalance check-claim` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A file, a preset's name or a mapping, which describes the reporter's pet.
    claims : str or list of str
        Up to 20, of 200 characters each, such as "my Bite hits for 150 to 190" or "50 misses in 1,000".
    seed : int, optional
        The seed of the simulated fights. The default is the scenario's, or 1.
    threads : int, optional
        The default is every core. It never changes the result.
    overrides : mapping, optional
        Dotted keys to set in the scenario.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    ClaimCheck
        Its `verdict` is "consistent", "off" or "too few swings". `to_dict()["explained_by"]` lists the settings with
        each of which no claim is off.

    Raises
    ------
    ScenarioError
        If the scenario is bad, or a claim is not understood, is impossible, or names no attack of the pet's.
    """
    from ..jobs.log_audit.claims import Request, plan

    request = Request(scenario=scenario, claims=claims, seed=seed, threads=threads, overrides=overrides)
    return execute(plan(request, load_game(server, patch)))
