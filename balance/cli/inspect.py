"""`petbalance explain`, `trace`, `pet` and `list`."""

from typing import Annotated

import typer

from . import options as o
from .waiting import look_up, run_job

_MOST_STACK_DIGITS = 8


def explain(
    game: o.Game,
    scenario: o.Scenario,
    subject: Annotated[
        str | None,
        typer.Argument(metavar="SUBJECT", help="An ability, melee, or a stat such as attack_power. [default: all]"),
    ] = None,
    auras: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="AURA[=STACKS]", help="Count this buff or proc as up. Repeatable."),
    ] = None,
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """Show how a hit or a stat is worked out, step by step."""
    from ..jobs.explain import Request, plan

    stacks = dict(map(_parse_aura, auras or ()))
    request = Request(scenario=scenario, subject=subject, auras=stacks, overrides=o.overrides(settings))
    look_up(plan(request, game), as_json=as_json)


def _parse_aura(written: str) -> tuple[str, int | None]:
    """Splits the AURA[=STACKS] of `--with`."""
    from ..scenarios.inputs.errors import ScenarioError, shown

    name, _, stacks = written.partition("=")
    if not stacks:
        return name, None
    if not stacks.strip().isdecimal() or len(stacks) > _MOST_STACK_DIGITS:
        raise ScenarioError("--with", f"{shown(stacks)} should be a number of stacks, as in kill_command=2.")
    return name, int(stacks)


def trace(
    game: o.Game,
    scenario: o.Scenario,
    timeline: Annotated[
        str, typer.Option(metavar="WHICH", help="Which fight: its number, or best, worst or median.")
    ] = "0",
    timelines: o.Timelines = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Show one fight's combat log. With --out, draw it too."""
    from ..jobs.trace import Request, plan

    request = Request(
        scenario=scenario,
        timeline=timeline,
        timelines=timelines,
        seed=seed,
        threads=threads,
        overrides=o.overrides(settings),
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)


def pet(
    game: o.Game,
    scenario: o.Scenario,
    observer_level: Annotated[
        int | None,
        typer.Option(
            min=1, max=255, metavar="N", help="The level of whoever might see it in Prowl. [default: the target's]"
        ),
    ] = None,
    detection: Annotated[
        int, typer.Option(min=-9999, max=9999, metavar="N", help="That observer's bonus to stealth detection.")
    ] = 0,
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """Show a pet's ranks, talents, diet, happiness and stealth."""
    from ..jobs.pet import Request, plan

    request = Request(
        scenario=scenario, observer_level=observer_level, detection=detection, overrides=o.overrides(settings)
    )
    look_up(plan(request, game), as_json=as_json)


def list_(
    game: o.Game,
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
    from ..jobs.listing import Request, plan

    request = Request(topic=topic, containing=containing, overrides=o.overrides(settings))
    look_up(plan(request, game), as_json=as_json)
