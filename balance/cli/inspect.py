"""`petbalance explain`, `trace` and `list`."""

from collections.abc import Callable
from typing import Annotated

import typer

from . import options as o


def explain(
    scenario: o.Scenario,
    subject: Annotated[
        str | None,
        typer.Argument(metavar="[SUBJECT]", help="An ability, melee, attack_power or swing_interval. [default: all]"),
    ] = None,
    auras: Annotated[
        list[str] | None, typer.Option("--with", metavar="AURA[=STACKS]", help="Count a timed aura as up. Repeatable.")
    ] = None,
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """Show how one hit, the pet's attack power or its swing interval comes about."""
    from ..reports.tables import print_ledger
    from ..scenarios.errors import ScenarioError, shown
    from ..scenarios.ledger import ledger

    stacks: dict[str, int | None] = {}
    for name, _, count in (aura.partition("=") for aura in auras or ()):
        if count and not (count.strip().isdecimal() and len(count) < 9):
            raise ScenarioError("--with", f"{shown(count)} should be a number of stacks, as in kill_command=2.")
        stacks[name] = int(count) if count else None
    setup = o.set_up(scenario, settings)
    entries = [entry._asdict() for entry in ledger(setup, subject, stacks)]
    if as_json:
        o.print_json({"ledger": entries, "notes": setup.notes})
    else:
        print_ledger(entries, setup.facts, setup.notes, o.console())


def trace(
    scenario: o.Scenario,
    timeline: Annotated[str, typer.Option(metavar="WHICH", help="Its number, or best, worst or median.")] = "0",
    timelines: o.Timelines = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Print one timeline's combat log; with --out, also draw it."""
    from .. import engine, tracing
    from ..reports import terminal

    setup = o.set_up(scenario, settings, timelines=timelines, seed=seed)
    with o.compile_notice():
        replay = tracing.replay(setup, tracing.pick(setup, timeline, engine.thread_count(threads)))
    if out:
        o.say(f"Wrote the log and chart of timeline {replay.timeline} to {replay.save(out, overwrite=overwrite)}")
    if as_json:
        o.print_json(replay.to_dict())
    else:
        terminal.print_trace(replay, o.console())


def list_names(
    topic: Annotated[
        str | None,
        typer.Argument(
            metavar="[TOPIC]", help="presets, families, abilities, auras, talents, effects, switches or tuning."
        ),
    ] = None,
    containing: Annotated[str, typer.Argument(metavar="[TEXT]", help="Show only names that contain this.")] = "",
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """Show the names that a scenario can use: presets, families, abilities, auras and tunable keys."""
    from ..listing import listing
    from ..reports.tables import print_rows
    from ..scenarios.loading import Document, check

    topics = listing(topic, containing, check(Document({}, "--set", ""), o.overrides(settings)))
    if as_json:
        o.print_json(topics)
        return
    for name, rows in topics.items():
        print_rows(name.capitalize(), rows, o.console())


COMMANDS: dict[str, Callable[..., None]] = {"explain": explain, "trace": trace, "list": list_names}
