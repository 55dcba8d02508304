"""The functions that read other programs' files: a wowsims export, and a combat log."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..jobs.game import SourcesLike, load_game
from ..runtime.job import execute
from ..scenarios.game.documents import ScenarioLike

if TYPE_CHECKING:
    from ..jobs.import_wowsims import ImportedScenario
    from ..reports.log_audit.result import LogAudit


def import_wowsims(
    export: str | os.PathLike[str],
    *,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> ImportedScenario:
    """Turn a wowsims export into a scenario, as `petbalance import-wowsims` does. It never asks a question.

    Parameters
    ----------
    export : str or path
        The file from wowsims' Export, JSON.
    overrides : mapping, optional
        Dotted keys to set. An export holds no stats, so these must give the owner's totals, with buffs, as in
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

    return execute(plan(Request(export=export, overrides=overrides), load_game(server, patch)))


def audit_log(
    log: str | os.PathLike[str],
    scenario: ScenarioLike | None = None,
    *,
    pet: str = "",
    target: str = "",
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> LogAudit:
    """Show what a combat log's pets did, beside a scenario, as `petbalance audit-log` does.

    Parameters
    ----------
    log : str or path
        A combat log, such as WoWCombatLog.txt.
    scenario : str, path or mapping, optional
        A file, a preset's name or a mapping, to set beside the pet that fits it. Without it, the pets are only listed.
    pet : str, optional
        Only this pet, by name or GUID.
    target : str, optional
        Only attacks on targets of this name.
    seed : int, optional
        The seed of the simulated fights. The default is the scenario's, or 1.
    overrides : mapping, optional
        Dotted keys to set in the scenario.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    LogAudit
        Its `verdict` is "consistent", "off" or "too few swings", or None with no scenario. `to_dict()` has the rest.

    Raises
    ------
    ScenarioError
        If the log or the scenario is bad, or the log has no such pet.
    """
    from ..jobs.log_audit.job import Request, plan

    request = Request(log=log, scenario=scenario, pet=pet, target=target, seed=seed, overrides=overrides)
    return execute(plan(request, load_game(server, patch)))
