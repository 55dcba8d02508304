"""`petbalance compare`, `baseline` and `comment`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import say
from .waiting import run_job

_SIDE = "A scenario or a sweep, a folder of them, a stored result or baseline, or REVISION:PATH in git."
_CANDIDATE = "What to compare BASE with. [default: the working tree if BASE is a revision, or else BASE run again]"
_PATCH = "A change to judge: SQL, anything else that --server takes, or a TOML file with [tuning]. Repeatable."
_COMMITS = "Judge what these commits change, as for a pull request: SQL, client files, tuning files and C++."
_PATHS = "With --commits, judge only the SQL and client files under this path. Repeatable."
_GATES = "Exit 1 on: changed, higher, lower, inconclusive, different, unmatched, spread or not-understood. Repeatable."


def compare(
    game: o.Game,
    base: Annotated[
        str | None, typer.Argument(metavar="BASE", help=f"{_SIDE} Optional with --patch or --commits.")
    ] = None,
    candidate: Annotated[str | None, typer.Argument(metavar="CANDIDATE", help=_CANDIDATE)] = None,
    settings: o.Settings = None,
    patch: Annotated[list[str] | None, typer.Option(metavar="SOURCE", help=_PATCH)] = None,
    commits: Annotated[str | None, typer.Option(metavar="BASE...HEAD", help=_COMMITS)] = None,
    paths: Annotated[list[str] | None, typer.Option("--path", metavar="PATHSPEC", help=_PATHS)] = None,
    threshold: Annotated[float, typer.Option(metavar="PCT", help="The smallest change that you care about.")] = 0.5,
    spread: Annotated[
        float | None,
        typer.Option(metavar="PCT", help="Exit 1 if the best and worst family are ever further apart than this."),
    ] = None,
    fail_on: Annotated[list[str] | None, typer.Option(metavar="GATE", help=_GATES)] = None,
    timelines: o.Timelines = None,
    target_error: o.TargetError = None,
    estimator: o.Estimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Show what a change does to DPS.

    BASE is the game before the change, and CANDIDATE is the game after it. Both get the same random rolls.
    --set, --patch and --commits change only the candidate.
    """
    from ..jobs.compare.job import Request, plan

    request = Request(
        base=base,
        candidate=candidate,
        overrides=o.overrides(settings),
        patch=patch,
        commits=commits,
        paths=paths or (),
        timelines=timelines,
        seed=seed,
        threshold=threshold,
        spread=spread,
        fail_on=fail_on or (),
        threads=threads,
        target_error=target_error,
        estimator=estimator,
    )
    comparison = run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)
    if comparison.failures:
        say(f"Failed on: {', '.join(comparison.failures)}")
        raise typer.Exit(1)


def baseline(
    game: o.Game,
    scenarios: Annotated[str, typer.Argument(metavar="SCENARIOS", help="A scenario, or a folder of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write baseline.parquet here.")],
    timelines: o.Timelines = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the baseline that is there.")] = False,
    as_json: o.Json = False,
) -> None:
    """Store results to compare with later.

    A comparison with a baseline also catches changes to petbalance itself.
    """
    from ..jobs.compare.baseline import Request, plan

    request = Request(
        scenarios=scenarios, overrides=o.overrides(settings), timelines=timelines, seed=seed, threads=threads
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)


def comment(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that compare --out wrote.")],
    pull_request: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The pull request's number. [default: write the job summary only]"),
    ] = None,
    key: Annotated[
        str, typer.Option(metavar="NAME", help="Names the comment, so that several can coexist.")
    ] = "compare",
    only_update: Annotated[
        bool, typer.Option("--only-update", help="Edit an earlier comment, and write no new one.")
    ] = False,
) -> None:
    """Post a comparison on a GitHub pull request.

    It keeps one comment up to date, and reads GITHUB_TOKEN.
    """
    from ..jobs.compare.comment import Request, plan
    from ..jobs.game import load_game
    from ..runtime.job import Context, execute

    request = Request(
        folder=folder, pull_request=pull_request, key=key, only_update=only_update, environment=os.environ
    )
    if url := execute(plan(request, load_game()), Context(on_remark=say)):
        say(f"Posted {url}")
