"""`petbalance arena`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import Output, wrote
from .waiting import compile_notice, progress_bar

Config = Annotated[
    str | None, typer.Argument(metavar="CONFIG", help="The game's JSON match config, or a preset's name.")
]
Matches = Annotated[
    int | None, typer.Option(metavar="N", help="Matches to play. [default: 10000, or 100 a matrix cell]")
]
Matrix = Annotated[str | None, typer.Option(metavar="SIZE", help="Play every team of 1v1, 2v2 or 3v3 against all.")]
PetWorth = Annotated[bool, typer.Option("--pet-worth", help="Also play the same matches without each team's pets.")]
Log = Annotated[Path | None, typer.Option(metavar="FILE", help="Write one match's log here.")]
Match = Annotated[int | None, typer.Option(metavar="N", help="Which match to log. [default: 0, the first]")]


def arena(
    config: Config = None,
    matches: Matches = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    matrix: Matrix = None,
    pet_worth: PetWorth = False,
    log: Log = None,
    match: Match = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Play arena matches, and show the win rates."""
    from ..jobs.arena import job as jobs
    from ..jobs.arena import logs
    from ..reports.arena import storage
    from ..runtime import engine
    from ..scenarios.inputs.errors import ScenarioError

    job = jobs.plan(config, matrix, o.overrides(settings, matches=matches, seed=seed), pet_worth)
    threads = engine.thread_count(threads)
    if match is not None and not log:
        raise ScenarioError("--match", "chooses the match to log; give --log FILE too.")
    output = Output(storage.claim(job.provenance, pet_worth), out, overwrite, as_json)
    if log:
        if not isinstance(job, jobs.MatchupJob):
            raise ScenarioError("--log", "needs one pair of teams; run that cell's config and seed without --matrix.")
        with compile_notice():
            wrote(logs.replay(job.model, match or 0).save(log, overwrite=overwrite))
    with progress_bar(job.total, "matches") as advance:
        result = job.run(threads, advance)
    output.deliver(result)
