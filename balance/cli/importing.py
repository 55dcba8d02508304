"""`petbalance audit-log`, `check-claim`, `import-wowsims` and `gear`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import emit, emit_json, say, wrote
from .rankings import Timelines
from .waiting import run_job

Export = Annotated[
    str, typer.Argument(metavar="EXPORT", help="A share link in quotes, or a file: wowsims' JSON, or the addon's.")
]
Items = Annotated[
    str | None,
    typer.Option(metavar="PATH_OR_URL", help="wowsims' item table, db.json, or none. It is kept for next time."),
]
Equip = Annotated[
    list[str] | None, typer.Option(metavar="SLOT=ITEM", help="Wear this item, by name or id. Repeatable.")
]


def audit_log(
    game: o.Game,
    log_file: Annotated[Path, typer.Argument(metavar="LOG", help="A combat log, such as WoWCombatLog.txt.")],
    scenario: Annotated[
        str | None,
        typer.Argument(metavar="SCENARIO", help="A file or preset to check the log against. [default: draft one]"),
    ] = None,
    pet: Annotated[str, typer.Option(metavar="NAME", help="Only this pet, by name or GUID.")] = "",
    target: Annotated[str, typer.Option(metavar="NAME", help="Only attacks on targets of this name.")] = "",
    fight: Annotated[int | None, typer.Option(metavar="N", help="Only this fight, by its number in the list.")] = None,
    span: Annotated[str, typer.Option(metavar="FROM-TO", help="Only this span of time, as in 20:15-20:18:30.")] = "",
    fit: Annotated[bool, typer.Option("--fit", help="Work out the owner's power from the logged hits.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 unless the log is consistent with SCENARIO.")] = False,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the audit, its draft and its chart here.")
    ] = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Check a combat log against a scenario, or draft one."""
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
        threads=threads,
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
    threads: o.Threads = None,
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """Check a player's reported numbers against a scenario."""
    from ..jobs.log_audit.claims import Request, plan

    request = Request(scenario=scenario, claims=claims, seed=seed, threads=threads, overrides=o.overrides(settings))
    result = run_job(plan(request, game), as_json=as_json)
    if check and result.verdict != "consistent":
        raise typer.Exit(1)


def import_wowsims(
    game: o.Game,
    export: Export,
    items: Items = None,
    equip: Equip = None,
    settings: o.Settings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the scenario here. [default: standard output]")
    ] = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Turn a wowsims export or link into a scenario.

    With --items, a hunter's gear is read too. Otherwise it asks for the owner's totals, unless --set gives them.
    """
    from ..jobs.import_wowsims import Request, plan
    from ..runtime.job import execute

    request = Request(
        export=export,
        items=items,
        equip=_by_slot(equip),
        advise=say,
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
        say("Not carried over:" if imported.not_carried_over else "Everything is carried over.")
        for line in imported.not_carried_over:
            say(f"  {line}")
    else:
        emit(imported.to_toml())


def gear(
    game: o.Game,
    export: Export,
    slot: Annotated[str, typer.Argument(metavar="SLOT", help="Such as head, ring1, trinket2, main_hand or ranged.")],
    choices: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ITEM]...", help="Names or ids. [default for a trinket: all whose effect is known]"),
    ] = None,
    items: Items = None,
    equip: Equip = None,
    timelines: Timelines = None,
    target_error: o.TargetError = None,
    estimator: o.AnalysisEstimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Rank items for one slot of a hunter from wowsims."""
    from ..jobs.gear import Request, plan

    request = Request(
        export=export,
        slot=slot,
        choices=choices or (),
        items=items,
        equip=_by_slot(equip),
        timelines=timelines,
        target_error=target_error,
        estimator=estimator,
        seed=seed,
        threads=threads,
        overrides=o.overrides(settings),
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)


def _by_slot(written: list[str] | None) -> dict[str, str]:
    pairs = [each.partition("=") for each in written or ()]
    if not all(slot and item for slot, _, item in pairs):
        raise typer.BadParameter('should be a slot and an item, as in "trinket1=Dark Matter"', param_hint="--equip")
    return {slot: item for slot, _, item in pairs}


def _ask_total(key: str) -> float:
    return float(typer.prompt(f"{key}, just as wowsims' sidebar shows it", type=float, err=True))
