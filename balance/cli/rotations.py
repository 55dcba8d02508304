"""`petbalance rotation` and `gate`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import Output, wrote
from .waiting import compile_notice, progress_bar

Spec = Annotated[
    str | None, typer.Argument(metavar="SPEC", help="Such as hunter/marksmanship, or a scenario file or preset.")
]
Specs = Annotated[
    str, typer.Argument(metavar="SPEC", help="A spec, a scenario file, specs with commas, or ready, beta or all.")
]
Timelines = Annotated[int | None, o.timelines("", "500, or 100 a spec of a matrix")]
Matrix = Annotated[
    str | None, typer.Option(metavar="SPECS", help="Run several side by side: ready, beta, all, or specs with commas.")
]
Audit = Annotated[bool, typer.Option("--audit", help="Also account for each learned ability and idle window.")]
Log = Annotated[Path | None, typer.Option(metavar="FILE", help="Write one timeline's log here.")]
Timeline = Annotated[int | None, typer.Option(metavar="N", help="Which timeline to log. [default: 0, the first]")]
Levels = Annotated[
    list[int] | None,
    typer.Option("--level", metavar="N", help="A level to check. Repeatable. [default: 15, 35, 55, 70 and 80]"),
]


def rotation(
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
    from ..jobs.rotation import job as jobs
    from ..jobs.rotation import logs
    from ..reports.rotation import storage
    from ..runtime import engine
    from ..scenarios.inputs.errors import ScenarioError

    job = jobs.plan(spec, matrix, o.overrides(settings, timelines=timelines, seed=seed), audit)
    threads = engine.thread_count(threads)
    if timeline is not None and not log:
        raise ScenarioError("--timeline", "chooses the timeline to log; give --log FILE too.")
    output = Output(storage.claim(job.provenance, job.asked), out, overwrite, as_json)
    if log:
        if not isinstance(job, jobs.RotationJob):
            raise ScenarioError("--log", "needs one specialization; run it without --matrix.")
        with compile_notice():
            wrote(logs.replay(job.model, timeline or 0).save(log, overwrite=overwrite))
    with progress_bar(job.total) as advance:
        result = job.run(threads, advance)
    output.deliver(result)


def gate(
    spec: Specs = "ready",
    levels: Levels = None,
    seed: o.Seed = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Check how specs behave in each level bracket.

    Exits 1 if one fails.
    """
    from ..jobs.rotation import job as jobs
    from ..reports.rotation import storage

    job = jobs.plan_gate(spec, o.overrides(settings, seed=seed), levels or ())
    output = Output(storage.claim(job.provenance, job.asked), out, overwrite, as_json)
    with progress_bar(job.total, "builds") as advance:
        result = job.run(advance)
    output.deliver(result)
    if not result.passed:
        raise typer.Exit(1)
