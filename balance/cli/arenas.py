"""`petbalance arena`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .waiting import run_job

Config = Annotated[
    str | None, typer.Argument(metavar="CONFIG", help="A JSON or TOML file with two teams, or a preset's name.")
]
Matches = Annotated[
    int | None, typer.Option(metavar="N", help="How many matches to play. [default: 10000, or 100 a pair in a matrix]")
]
Matrix = Annotated[
    str | None, typer.Option(metavar="SIZE", help="Play every team against every other: 1v1, 2v2 or 3v3.")
]
PetWorth = Annotated[bool, typer.Option("--pet-worth", help="Also play the same matches without each team's pets.")]
Log = Annotated[Path | None, typer.Option(metavar="FILE", help="Write one match's log here.")]
Match = Annotated[int | None, typer.Option(metavar="N", help="Which match to log. [default: 0, the first]")]


def arena(
    game: o.Game,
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
    from ..jobs.arena.job import Request, plan

    request = Request(
        config=config,
        matches=matches,
        seed=seed,
        threads=threads,
        overrides=o.overrides(settings),
        matrix=matrix,
        pet_worth=pet_worth,
        log_file=log,
        logged_match=match,
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)
