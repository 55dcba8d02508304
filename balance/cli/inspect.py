"""`petbalance explain`, `trace` and `list`."""

from typing import Annotated

import typer

from . import options as o
from .output import Output, show
from .waiting import progress_bar


def explain(
    scenario: o.Scenario,
    subject: Annotated[
        str | None,
        typer.Argument(metavar="SUBJECT", help="An ability, melee, attack_power or swing_interval. [default: all]"),
    ] = None,
    auras: Annotated[
        list[str] | None, typer.Option("--with", metavar="AURA[=STACKS]", help="Count a timed aura as up. Repeatable.")
    ] = None,
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """Show how one hit or one stat comes about, step by step."""
    from ..reports.common.tables import print_ledger
    from ..scenarios.inputs.errors import ScenarioError, shown
    from ..scenarios.pets.explain import ledger

    stacks: dict[str, int | None] = {}
    for name, _, count in (aura.partition("=") for aura in auras or ()):
        if count and not (count.strip().isdecimal() and len(count) < 9):
            raise ScenarioError("--with", f"{shown(count)} should be a number of stacks, as in kill_command=2.")
        stacks[name] = int(count) if count else None
    setup = o.set_up(scenario, settings)
    entries = [entry._asdict() for entry in ledger(setup, subject, stacks)]
    notes = [note.text for note in setup.notes]
    document = {"ledger": entries, "notes": notes}
    show(document if as_json else None, lambda screen: print_ledger(entries, setup.facts, notes, screen))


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
    """Show one timeline's combat log; with --out, draw it too."""
    from ..jobs import run
    from ..jobs import trace as tracing
    from ..reports.trace.result import claim, claim_on_any
    from ..runtime import engine

    setup = o.set_up(scenario, settings, timelines=timelines, seed=seed)
    source, threads = run.provenance(setup), engine.thread_count(threads)
    if out and not timeline.strip().isdecimal():
        claim_on_any(source, out).check(out, overwrite)
    with progress_bar(setup.scenario.timelines) as advance:
        number = tracing.pick(setup, timeline, threads, advance)
        output = Output(claim(source, number), out, overwrite, as_json)
        replay = tracing.replay(setup, number)
    output.deliver(replay)


def list_(
    topic: Annotated[
        str | None,
        typer.Argument(
            metavar="TOPIC",
            help="One of presets, families, abilities, auras, talents, effects, switches, specs, policy or tuning. "
            "arena_tuning and rotation_tuning are parts of tuning.",
        ),
    ] = None,
    containing: Annotated[str, typer.Argument(metavar="TEXT", help="Show only names that contain this.")] = "",
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """Show presets, and the names that a scenario can use."""
    from ..jobs.listing import listing
    from ..reports.common.tables import print_listing
    from ..scenarios.game.database import bundled
    from ..scenarios.game.documents import Document
    from ..scenarios.pets.schema import check

    topics = listing(topic, containing, check(Document({}, "--set", "", bundled()), o.overrides(settings)))
    show(topics if as_json else None, lambda screen: print_listing(topics, screen))
