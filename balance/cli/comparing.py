"""`petbalance compare`, `baseline` and `comment`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from . import options as o

_SIDE = "A scenario, a folder of them, a stored result or baseline, or REVISION:PATH in git."
_CANDIDATE = "The same kinds. [default: the working tree for a revision, else BASE on this engine]"
_GATES = "Exit 1 on: changed, higher, lower, inconclusive, different, unmatched or not-understood. Repeatable."


def compare(
    base: Annotated[str | None, typer.Argument(metavar="BASE", help=f"{_SIDE} Optional with --patch.")] = None,
    candidate: Annotated[str | None, typer.Argument(metavar="[CANDIDATE]", help=_CANDIDATE)] = None,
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
    """Compare two sides on paired timelines. --set and --patch change the candidate."""
    from .. import engine
    from ..comparing import jobs
    from ..reports.comparisons import storage, terminal
    from ..scenarios.fields import validated

    terms = validated(jobs.Terms, {"timelines": timelines, "seed": seed, "threshold": threshold, "fail_on": fail_on})
    plan, threads = jobs.plan(base, candidate, o.overrides(settings), patch, terms), engine.thread_count(threads)
    if out:
        storage.check_destination(out, plan.context, plan.timelines, overwrite)
    with o.progress_bar(len(plan.pairs), "scenarios") as advance:
        comparison = plan.run(threads, advance)
    if out:  # First, as output that is piped into `head` ends the command.
        comparison.save(out, overwrite=overwrite)
    if as_json:
        o.print_json(comparison.to_dict())
    else:
        terminal.print_comparison(comparison, o.console())
    if out:
        o.say(f"Wrote {', '.join(storage.FILES)} to {out}")
    if comparison.failures:
        o.say(f"Failed on: {', '.join(comparison.failures)}")
        raise typer.Exit(1)


def baseline(
    scenarios: Annotated[str, typer.Argument(metavar="SCENARIOS", help="A scenario, or a folder of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write baseline.parquet here.")],
    timelines: o.Timelines = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Store today's results, so that a later compare also catches changes to the engine."""
    from .. import engine
    from ..comparing import jobs
    from ..reports.comparisons import runs
    from ..reports.text import counted
    from ..scenarios.fields import validated

    terms, threads = validated(jobs.Terms, {"timelines": timelines, "seed": seed}), engine.thread_count(threads)
    tasks, done = jobs.plan_baseline(scenarios, o.overrides(settings), terms), {}
    runs.check_destination(out, overwrite)
    with o.progress_bar(len(tasks), "scenarios") as advance:
        for name, task in tasks.items():
            done[name] = task.run(threads)
            advance(len(done))
    o.say(f"Wrote {counted(len(done), 'scenario')} to {runs.save_baseline(done, out, overwrite)}")


def comment(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="What compare --out wrote.")],
    pull_request: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Its number. [default: write the job summary only]")
    ] = None,
    key: Annotated[str, typer.Option(metavar="NAME", help="Each key has a comment of its own.")] = "compare",
) -> None:
    """Keep one comment on a GitHub pull request up to date with a comparison. Reads GITHUB_TOKEN."""
    from ..comparing.posting import post

    post(folder, pull_request, key, os.environ, o.say)


COMMANDS: dict[str, Callable[..., None]] = {"compare": compare, "baseline": baseline, "comment": comment}
