"""The best legal pet talent builds, by a race: all start on a few timelines, and those clearly behind drop out."""

from __future__ import annotations

from statistics import NormalDist
from typing import Any

import numpy as np

from ...reports.analysis import answers
from ...reports.analysis.result import Analysis
from ...reports.common.statistics import Z_95, Values, stderr
from ...runtime.precision import other_seed
from ...scenarios.game import talents
from ...scenarios.game.talents import Build, Talent
from ...scenarios.inputs.names import title
from ...scenarios.sweeps.builds import candidates, digits
from .trials import Trials

DEFAULT_TIMELINES = 16_384
_SCREEN_TIMELINES = 1024
_FIRST_ROUND, _GROWTH = 128, 4
_FEWEST_FINALISTS, _MOST_FINALISTS = 10, 30
_RISK = 0.05  # Of dropping the best build in the race, and again of splitting a true tie in the final.


def best_builds(trials: Trials) -> Analysis:
    if (setup := trials.pet_setup({})) is None or not setup.pet.spellbook.pet_tree:
        raise trials.error("pet.family", "has no talent tree; choose a hunter's pet.")
    training = setup.pet.spellbook
    tree = tuple({talent.name: talent for talent in reversed(training.pet_tree)}.values())[::-1]
    if not (points := talents.talent_points(setup.scenario.pet.level, training.owner_build)):
        raise trials.error("pet.level", "is too low for talents, which begin at 20.")
    relevant, helpful = _screen(trials, tree)
    field = candidates(tree, points, relevant, helpful)
    order, survivors = _race(trials, field)
    finalists = [field[at] for at in order[: min(max(survivors, _FEWEST_FINALISTS), _MOST_FINALISTS)]]
    table, own = _final(trials, finalists, tree)
    notes = trials.model(_settings(table["talents"].iloc[0])).provenance.notes
    if survivors > _MOST_FINALISTS:
        notes = [f"{survivors - _MOST_FINALISTS:,} more builds finished the race, and may tie too.", *notes]
    if idle := [title(talent.name) for talent in tree if talent.name not in relevant]:
        notes = [f"These change nothing here, and serve only to unlock others: {', '.join(idle)}.", *notes]
    summary = trials.summary(points=points, candidates=len(field), relevant=relevant, own=own)
    names = [*(talent.name for talent in tree), *training.pet_build]
    return answers.builds(table, summary, trials.provenance, notes, names)


def _settings(build: Build) -> dict[str, Any]:
    return {"pet.talents": build or "0"}  # An empty table would stand for the scenario's [builds].


def _screen(trials: Trials, tree: tuple[Talent, ...]) -> tuple[list[str], list[str]]:
    """The talents that change any timeline, and those of them that clearly help. Each is tried alone and with all."""
    full = {talent.name: talent.max_rank for talent in tree}
    tried = [{}, full, *(build for name in full for build in ({name: full[name]}, full | {name: 0}))]
    bare, crowded, *runs = trials.values(map(_settings, tried), _SCREEN_TIMELINES, other_seed(trials.seed, 3))
    relevant, helpful = [], []
    for name, alone, without in zip(full, runs[::2], runs[1::2], strict=True):
        if gains := [gain for gain in (alone - bare, crowded - without) if gain.any()]:
            relevant.append(name)
            helpful += [name] if all(gain.mean() > 4 * stderr(gain) for gain in gains) else []
    return relevant, helpful


def _critical(comparisons: int) -> float:
    """In standard errors, with the risk shared among the comparisons."""
    return NormalDist().inv_cdf(1 - _RISK / 2 / max(comparisons, 1))


def _race(trials: Trials, field: list[Build]) -> tuple[list[int], int]:
    """Positions in the field, best first, and how many of them never dropped out."""
    ends = sorted({min(_FIRST_ROUND * _GROWTH**round_, trials.timelines) for round_ in range(12)})
    critical, done = _critical(len(field) * len(ends)), 0
    running: dict[int, Values] = dict.fromkeys(range(len(field)), np.empty(0))
    dropped: list[int] = []
    for end in ends:
        new = trials.values((_settings(field[at]) for at in running), end - done, first=done)
        running = {at: np.append(old, more) for (at, old), more in zip(running.items(), new, strict=True)}
        order = sorted(running, key=lambda at: -running[at].mean())
        gaps = {at: running[order[0]] - running[at] for at in order}
        behind = dict.fromkeys(at for at, gap in gaps.items() if gap.mean() > critical * stderr(gap))
        running, dropped, done = {at: running[at] for at in order if at not in behind}, [*behind, *dropped], end
        if len(running) == 1:
            break
    return [*running, *dropped], len(running)


def _final(trials: Trials, finalists: list[Build], tree: tuple[Talent, ...]) -> tuple[Any, float]:
    """Their table, and the mean of the scenario as it is. On a fresh seed, as a winner is flattered by its race."""
    import pandas as pd

    own, *runs = trials.values([{}, *map(_settings, finalists)], seed=other_seed(trials.seed, 2))
    ranked = sorted(zip(finalists, runs, strict=True), key=lambda pair: (-pair[1].mean(), sum(pair[0].values())))
    best, critical = ranked[0][1], _critical(len(finalists) - 1)
    rows = {}
    for build, run in ranked:
        gap, error = float((run - best).mean()), stderr(run - best)
        rows[digits(build, tree)] = {
            "mean": float(run.mean()),
            "stderr": stderr(run),
            "gap": gap,
            "low": gap - Z_95 * error,
            "high": gap + Z_95 * error,
            "tied": -gap <= critical * error,
            "points": sum(build.values()),
            "talents": {name: rank for name, rank in build.items() if rank},
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("build"), float(own.mean())
