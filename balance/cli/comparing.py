"""`petbalance compare`, `baseline` and `comment`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import Output, emit_json, say, wrote
from .waiting import progress_bar

_SIDE = "A scenario, a folder of them, a stored result or baseline, or REVISION:PATH in git."
_CANDIDATE = "The same kinds. [default: the working tree for a revision, else BASE on this engine]"
_GATES = "Exit 1 on: changed, higher, lower, inconclusive, different, unmatched or not-understood. Repeatable."


def compare(
    base: Annotated[str | None, typer.Argument(metavar="BASE", help=f"{_SIDE} Optional with --patch.")] = None,
    candidate: Annotated[str | None, typer.Argument(metavar="CANDIDATE", help=_CANDIDATE)] = None,
    settings: o.Settings = None,
    patch: Annotated[
        Path | None, typer.Option(metavar="FILE.sql", help="A change to spell_bonus_data or pet_levelstats.")
    ] = None,
    threshold: Annotated[float, typer.Option(metavar="PCT", help="The least change that counts, in percent.")] = 0.5,
    fail_on: Annotated[list[str] | None, typer.Option(metavar="GATE", help=_GATES)] = None,
    timelines: o.Timelines = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Compare two sides on paired timelines.

    --set and --patch change the candidate.
    """
    from ..jobs.compare import job
    from ..reports.comparison import storage
    from ..runtime import engine
    from ..scenarios.inputs.fields import validated

    terms = validated(job.Terms, {"timelines": timelines, "seed": seed, "threshold": threshold, "fail_on": fail_on})
    plan, threads = job.plan(base, candidate, o.overrides(settings), patch, terms), engine.thread_count(threads)
    output = Output(storage.claim(plan.context, plan.timelines), out, overwrite, as_json)
    with progress_bar(len(plan.pairs), "scenarios") as advance:
        comparison = plan.run(threads, advance)
    output.deliver(comparison)
    if comparison.failures:
        say(f"Failed on: {', '.join(comparison.failures)}")
        raise typer.Exit(1)


def baseline(
    scenarios: Annotated[str, typer.Argument(metavar="SCENARIOS", help="A scenario, or a folder of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write baseline.parquet here.")],
    timelines: o.Timelines = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the baseline that is there.")] = False,
    as_json: o.Json = False,
) -> None:
    """Store today's results for a later compare.

    That then catches changes to the engine too.
    """
    from ..jobs.compare import job
    from ..reports.common import files
    from ..reports.comparison import runs
    from ..runtime import engine
    from ..scenarios.inputs.fields import validated

    terms, threads = validated(job.Terms, {"timelines": timelines, "seed": seed}), engine.thread_count(threads)
    tasks, done = job.plan_baseline(scenarios, o.overrides(settings), terms), {}
    # Even the same scenarios are refused: what an older engine gave for them cannot be had again.
    files.check_file(path := out / runs.BASELINE_FILE, overwrite)
    with progress_bar(len(tasks), "scenarios") as advance:
        for name, task in tasks.items():
            done[name] = task.run(threads)
            advance(len(done))
    wrote(files.write_file(path, runs.encoded_baseline(done), overwrite))
    if as_json:
        results = [
            {"scenario": name, "metric": run.metric, "timelines": run.timelines, "mean": run.columns[run.metric].mean()}
            for name, run in done.items()
        ]
        emit_json({"results": results})


def comment(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What compare --out wrote.")],
    pull_request: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Its number. [default: write the job summary only]")
    ] = None,
    key: Annotated[str, typer.Option(metavar="NAME", help="Each key has a comment of its own.")] = "compare",
) -> None:
    """Post a comparison on a GitHub pull request.

    It keeps one comment up to date, and reads GITHUB_TOKEN.
    """
    from ..jobs.compare.posting import post

    post(folder, pull_request, key, os.environ, say)
