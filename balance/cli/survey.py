"""`petbalance families`, `rules` and `pet`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from . import options as o
from .output import Output, show
from .waiting import progress_bar


def _survey(
    kind: str,
    scenario: str,
    overrides: dict[str, Any],
    threads: int | None,
    out: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    from ..jobs import rankings, run
    from ..reports.ranking.result import claim
    from ..runtime import engine
    from ..scenarios.game.database import bundled
    from ..scenarios.game.documents import read_scenario
    from ..scenarios.pets.setup import resolve

    jobs = {
        "families": (rankings.family_variants, rankings.rank_families),
        "rules": (rankings.rule_variants, rankings.weigh_rules),
    }
    (vary, measure), document = jobs[kind], read_scenario(scenario, bundled())
    base, threads = resolve(document, overrides), engine.thread_count(threads)
    output = Output(claim(kind, run.provenance(base)), out, overwrite, as_json)
    variants = vary(document, overrides, base)
    with progress_bar(len(variants), "variants") as advance:
        result = measure(base, variants, threads, advance)
    output.deliver(result)


def families(
    scenario: o.Scenario,
    timelines: o.Timelines = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Rank all 32 hunter pet families in a scenario."""
    _survey(
        "families", scenario, o.overrides(settings, timelines=timelines, seed=seed), threads, out, overwrite, as_json
    )


def rules(
    scenario: o.Scenario,
    timelines: o.Timelines = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Show what each difference between rule sets is worth."""
    _survey("rules", scenario, o.overrides(settings, timelines=timelines, seed=seed), threads, out, overwrite, as_json)


def pet(
    scenario: o.Scenario,
    observer_level: Annotated[
        int | None, typer.Option(min=1, max=255, metavar="N", help="Who might see it prowl. [default: the target]")
    ] = None,
    detection: Annotated[
        int, typer.Option(min=-9999, max=9999, metavar="N", help="The observer's bonus to detection.")
    ] = 0,
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """Show a pet's ranks, talents, diet, happiness and stealth."""
    from ..jobs.pet import sheets
    from ..reports.common.tables import print_sheets

    pets = sheets(o.set_up(scenario, settings), observer_level, detection)
    show({"pets": pets} if as_json else None, lambda screen: print_sheets(pets, screen))
