"""`petbalance rotation` and `gate`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .waiting import run_job

Spec = Annotated[
    str | None, typer.Argument(metavar="SPEC", help="A spec such as hunter/marksmanship, or a file or a preset.")
]
Specs = Annotated[
    str, typer.Argument(metavar="SPEC", help="A spec, a scenario file, specs with commas, or ready, beta or all.")
]
Timelines = Annotated[int | None, o.timelines("", "500, or 100 for each spec of a matrix")]
Matrix = Annotated[
    str | None, typer.Option(metavar="SPECS", help="Run several side by side: ready, beta, all, or specs with commas.")
]
Audit = Annotated[bool, typer.Option("--audit", help="Also show how each ability is used, and why any time is idle.")]
Log = Annotated[Path | None, typer.Option(metavar="FILE", help="Write one fight's combat log here.")]
Timeline = Annotated[int | None, typer.Option(metavar="N", help="Which fight to log. [default: 0, the first]")]
Levels = Annotated[
    list[int] | None,
    typer.Option("--level", metavar="N", help="A level to check. Repeatable. [default: 15, 35, 55, 70 and 80]"),
]


def rotation(
    game: o.Game,
    spec: Spec = None,
    timelines: Timelines = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    matrix: Matrix = None,
    audit: Audit = False,
    log: Log = None,
    timeline: Timeline = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Play a spec's priority list: damage, healing and threat."""
    from ..jobs.rotation.rotation_job import Request, plan

    request = Request(
        spec=spec,
        timelines=timelines,
        seed=seed,
        threads=threads,
        overrides=o.overrides(settings),
        matrix=matrix,
        audit=audit,
        log_file=log,
        logged_timeline=timeline,
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)


def gate(
    game: o.Game,
    spec: Specs = "ready",
    levels: Levels = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Check that specs play their lists properly at each level.

    Exits 1 if one fails.
    """
    from ..jobs.rotation.gate_job import Request, plan

    request = Request(spec=spec, levels=levels or (), seed=seed, threads=threads, overrides=o.overrides(settings))
    result = run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)
    if not result.passed:
        raise typer.Exit(1)
