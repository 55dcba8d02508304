"""`petbalance audit-log` and `import-wowsims`."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import emit, emit_json, say, show, wrote
from .waiting import compile_notice, progress_bar

_MB = 1_000_000


def audit_log(
    log_file: Annotated[Path, typer.Argument(metavar="LOG", help="A combat log, such as WoWCombatLog.txt.")],
    scenario: Annotated[
        str | None, typer.Argument(metavar="SCENARIO", help="A file or a preset to set beside the log.")
    ] = None,
    pet: Annotated[str, typer.Option(metavar="NAME", help="Only this pet, by name or GUID.")] = "",
    target: Annotated[str, typer.Option(metavar="NAME", help="Only attacks on targets of this name.")] = "",
    check: Annotated[bool, typer.Option("--check", help="Exit 1 unless the log is consistent with SCENARIO.")] = False,
    seed: o.Seed = None,
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """Show what a combat log's pets did, beside a scenario."""
    from ..jobs.log_audit.job import audit
    from ..reports.log_audit.views import print_audit
    from ..scenarios.importers.logs.pets import read_log
    from ..scenarios.inputs.errors import ScenarioError, shown

    if scenario is None and (check or settings):
        raise ScenarioError("--check" if check else "--set", "needs a scenario; name one after the log.")
    setup = None if scenario is None else o.set_up(scenario, settings, seed=seed)
    size = 0
    with suppress(OSError):  # Reading it says what is wrong.
        size = log_file.stat().st_size
    with progress_bar(size // _MB + 1, "MB") as advance:
        log = read_log(log_file, pet, target, lambda done: advance(done // _MB))
    if (pet or target) and not log.pets:
        wanted = " ".join([f"by {shown(pet)}" if pet else "by a pet", *([f"to {shown(target)}"] if target else [])])
        raise ScenarioError("", f"has no damage {wanted}; run it without --pet and --target for the names.", log.source)
    with compile_notice():
        report = audit(log, setup, any_pet=bool(pet))
    show(report if as_json else None, lambda screen: print_audit(report, screen))
    if check and report["comparison"]["verdict"] != "consistent":
        raise typer.Exit(1)


def import_wowsims(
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
    from ..jobs.import_wowsims import import_export
    from ..reports.common import files

    def ask(key: str) -> float:
        if out:
            files.check_file(out, overwrite)  # Before the questions, not after them.
        return float(typer.prompt(f"{key}, with buffs, from wowsims' sidebar", type=float, err=True))

    imported = import_export(export, o.overrides(settings), ask if sys.stdin and sys.stdin.isatty() else None)
    if out:
        content = json.dumps(imported.document, indent=2) + "\n" if out.suffix.lower() == ".json" else imported.text()
        wrote(files.write_file(out, content.encode(errors="replace"), overwrite))
    if as_json:
        emit_json({"scenario": imported.document, "not_carried_over": imported.left_out})
    elif out:
        for line in ("Not carried over:", *(f"  {each}" for each in imported.left_out)):
            say(line)
    else:
        emit(imported.text())
