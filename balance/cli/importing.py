"""`petbalance audit-log`, `check-claim` and `import-wowsims`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import emit, emit_json, say, wrote
from .waiting import run_job


def audit_log(
    game: o.Game,
    log_file: Annotated[Path, typer.Argument(metavar="LOG", help="A combat log, such as WoWCombatLog.txt.")],
    scenario: Annotated[
        str | None,
        typer.Argument(metavar="SCENARIO", help="A file or a preset to set beside the log. [default: draft one]"),
    ] = None,
    pet: Annotated[str, typer.Option(metavar="NAME", help="Only this pet, by name or GUID.")] = "",
    target: Annotated[str, typer.Option(metavar="NAME", help="Only attacks on targets of this name.")] = "",
    fight: Annotated[int | None, typer.Option(metavar="N", help="Only this fight, by its number in the list.")] = None,
    span: Annotated[str, typer.Option(metavar="FROM-TO", help="Only this span of time, as in 20:15-20:18:30.")] = "",
    fit: Annotated[bool, typer.Option("--fit", help="Give SCENARIO's owner the power that the hits imply.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 unless the log is consistent with SCENARIO.")] = False,
    seed: o.Seed = None,
    settings: o.Settings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the audit, its draft and its chart here.")
    ] = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Show what a combat log's pets did, and draft or check a scenario."""
    from ..jobs.log_audit.job import Request, plan
    from ..scenarios.inputs.errors import ScenarioError

    if check and scenario is None:
        raise ScenarioError("--check", "needs a scenario; name one after the log.")
    request = Request(
        log=log_file,
        scenario=scenario,
        pet=pet,
        target=target,
        fight=fight,
        span=span,
        fit=fit,
        seed=seed,
        overrides=o.overrides(settings),
    )
    audit = run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)
    if check and audit.verdict != "consistent":
        raise typer.Exit(1)


def check_claim(
    game: o.Game,
    scenario: o.Scenario,
    claims: Annotated[
        list[str],
        typer.Argument(metavar="CLAIM...", help='Each in quotes: "Bite hits for 150 to 190", "50 misses in 1,000".'),
    ],
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 unless the claims are consistent with SCENARIO.")
    ] = False,
    seed: o.Seed = None,
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """Set what a player reports beside a scenario."""
    from ..jobs.log_audit.claims import Request, plan

    request = Request(scenario=scenario, claims=claims, seed=seed, overrides=o.overrides(settings))
    result = run_job(plan(request, game), as_json=as_json)
    if check and result.verdict != "consistent":
        raise typer.Exit(1)


def import_wowsims(
    game: o.Game,
    export: Annotated[Path, typer.Argument(metavar="EXPORT", help="The file from wowsims' Export, JSON.")],
    settings: o.Settings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the scenario here. [default: standard output]")
    ] = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Turn a wowsims export into a scenario.

    It asks for the owner's totals that --set does not give.
    """
    from ..jobs.import_wowsims import Request, plan
    from ..runtime.job import execute

    request = Request(
        export=export,
        overrides=o.overrides(settings),
        ask_total=_ask_total if sys.stdin and sys.stdin.isatty() else None,
        out=out,
        overwrite=overwrite,
    )
    imported = execute(plan(request, game))
    if out:
        wrote(imported.save(out, overwrite=overwrite))
    if as_json:
        emit_json(imported.to_dict())
    elif out:
        say("Not carried over:")
        for line in imported.not_carried_over:
            say(f"  {line}")
    else:
        emit(imported.to_toml())


def _ask_total(key: str) -> float:
    return float(typer.prompt(f"{key}, with buffs, from wowsims' sidebar", type=float, err=True))
