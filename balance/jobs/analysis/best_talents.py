"""The best legal pet talent builds, by a race: all start on a few timelines, and those clearly behind drop out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...reports.analysis.data import BestBuilds
from ...reports.analysis.result import Analysis
from ...reports.common.statistics import Moments, Values, stderr
from ...reports.common.text import counted, lower_is_better
from ...runtime.job import Context
from ...runtime.precision import doubts, other_seed, trusted_count
from ...scenarios.game.database import GameData
from ...scenarios.game.talents import Build, Talent, talent_points
from ...scenarios.inputs.names import title
from ...scenarios.sweeps.builds import candidates, digits
from .trials import AnalysisJob, AnalysisRequest, Study, Trials

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TIMELINES = 16_384
_CONTROLLED_TIMELINES = 2048
_SCREEN_TIMELINES = 1024
_FIRST_ROUND_TIMELINES = 128
_ROUND_GROWTH = 4
_FEWEST_FINALISTS = 10
_MOST_FINALISTS = 30
_RISK = 0.05  # Of dropping the best build in the race, and again of splitting a true tie in the final.


@dataclass(frozen=True, kw_only=True)
class Request(AnalysisRequest):
    pass


class _Screening(NamedTuple):
    relevant: list[str]  # The talents that change any timeline.
    helpful: list[str]  # Those of them that clearly improve the metric.


class _Standings(NamedTuple):
    builds: list[Build]  # The best first.
    survivors: int  # How many of them never dropped out.


class _Finalist(NamedTuple):
    build: Build
    values: Values
    timelines_for_rare_procs: int


def plan(request: Request, game: GameData) -> TalentsJob:
    study = Study(request, game, DEFAULT_TIMELINES, _CONTROLLED_TIMELINES)
    if (setup := study.pet_setup({})) is None or not setup.pet.spellbook.pet_tree:
        raise study.error("pet.family", "has no talent tree; choose a hunter's pet.")
    spellbook = setup.pet.spellbook
    if not (points := talent_points(setup.scenario.pet.level, spellbook.owner_build)):
        raise study.error("pet.level", "is too low for talents, which begin at 20.")
    return TalentsJob(
        study=study,
        question=study.question("talents"),
        tree=_each_once(spellbook.pet_tree),
        points=points,
        own_build=spellbook.pet_build,
    )


@dataclass(frozen=True, kw_only=True)
class TalentsJob(AnalysisJob):
    tree: tuple[Talent, ...]
    points: int
    own_build: Build

    def _contenders(self, trials: Trials) -> tuple[_Screening, list[Build]]:
        screening = _screen(trials, self.tree, other_seed(self.study.seed, 3), _sign(self.study))
        return screening, candidates(self.tree, self.points, screening.relevant, screening.helpful)

    def best_build(self, context: Context) -> Build:
        """The winner of the race, with no final to measure it."""
        trials = Trials(self.study, context)
        _, contenders = self._contenders(trials)
        winner = _race(trials, contenders, self.study.timelines, _sign(self.study)).builds[0]
        return {name: rank for name, rank in winner.items() if rank}

    def run(self, context: Context) -> Analysis:
        study = self.study
        trials = Trials(study, context)
        sign = _sign(study)
        screening, contenders = self._contenders(trials)
        standings = _race(trials, contenders, study.timelines, sign)
        finalists = standings.builds[: min(max(standings.survivors, _FEWEST_FINALISTS), _MOST_FINALISTS)]
        # The final has a fresh seed, as a winner is flattered by the timelines on which it won.
        final = trials.runs([{}, *map(_settings, finalists)], seed=other_seed(study.seed, 2))
        own_run = next(final).values
        runs = {
            digits(build, self.tree): _Finalist(build, trial.values, trial.timelines_for_rare_procs())
            for build, trial in zip(finalists, final, strict=True)
        }
        table = _final_table(runs, sign)
        unreliable = doubts(study.timelines, _trusted_counts(runs, best=table.index[0]))
        answer = BestBuilds(
            question=self.question,
            table=table,
            notes=unreliable + self._notes(screening, standings, best=table["talents"].iloc[0]),
            points=self.points,
            candidates=len(contenders),
            relevant=screening.relevant,
            own_mean=float(own_run.mean()),
            talents=[*(talent.name for talent in self.tree), *self.own_build],
        )
        return Analysis(answer)

    def _notes(self, screening: _Screening, standings: _Standings, best: Build) -> list[str]:
        notes = []
        if idle := [title(talent.name) for talent in self.tree if talent.name not in screening.relevant]:
            notes.append(f"These change nothing here, and serve only to unlock others: {', '.join(idle)}.")
        if standings.survivors > _MOST_FINALISTS:
            more = counted(standings.survivors - _MOST_FINALISTS, "more build")
            notes.append(f"{more} finished the race, and may tie too.")
        return notes + self.study.model(_settings(best)).provenance.notes


def _each_once(tree: Sequence[Talent]) -> tuple[Talent, ...]:
    """A tree with one row for each name: the first such row, in the place of the last."""
    last_first = {talent.name: talent for talent in reversed(tree)}
    return tuple(reversed(last_first.values()))


def _sign(study: Study) -> int:
    """What turns the metric into a score, of which more is better."""
    return -1 if lower_is_better(study.metric) else 1


def _settings(build: Build) -> dict[str, Any]:
    return {"pet.talents": build or "0"}  # An empty table would stand for the scenario's [builds].


def _screen(trials: Trials, tree: Sequence[Talent], seed: int, sign: int) -> _Screening:
    """Tries each talent alone, and with all of the others."""
    every_talent = {talent.name: talent.max_rank for talent in tree}
    builds: list[Build] = [{}, every_talent]
    for name, rank in every_talent.items():
        builds += [{name: rank}, every_talent | {name: 0}]
    with_none, with_all, *runs = trials.values(map(_settings, builds), _SCREEN_TIMELINES, seed, estimator="plain")
    screening = _Screening(relevant=[], helpful=[])
    for name, alone, without in zip(every_talent, runs[::2], runs[1::2], strict=True):
        if gains := [gain for gain in (alone - with_none, with_all - without) if gain.any()]:
            screening.relevant.append(name)
            if all(sign * gain.mean() > 4 * stderr(gain) for gain in gains):
                screening.helpful.append(name)
    return screening


def _clear_gap(comparisons: int) -> float:
    """The gap, in standard errors, that counts as clear when the risk is shared among this many comparisons."""
    return NormalDist().inv_cdf(1 - _RISK / 2 / max(comparisons, 1))


def _race(trials: Trials, builds: list[Build], most_timelines: int, sign: int) -> _Standings:
    round_ends = [min(_FIRST_ROUND_TIMELINES, most_timelines)]
    while round_ends[-1] < most_timelines:
        round_ends.append(min(round_ends[-1] * _ROUND_GROWTH, most_timelines))
    clear_gap = _clear_gap(len(builds) * len(round_ends))
    running: dict[int, Values] = dict.fromkeys(range(len(builds)), np.empty(0))  # Scores so far, by position.
    dropped: list[int] = []
    done = 0
    for end in round_ends:
        new = trials.values((_settings(builds[at]) for at in running), end - done, first=done)
        running = {at: np.append(old, sign * more) for (at, old), more in zip(running.items(), new, strict=True)}
        done = end
        order = sorted(running, key=lambda at: -running[at].mean())
        gaps = {at: Moments.of(running[order[0]] - running[at]) for at in order}
        behind = {at for at, gap in gaps.items() if gap.mean > clear_gap * gap.stderr}
        dropped = [at for at in order if at in behind] + dropped
        running = {at: running[at] for at in order if at not in behind}
        if len(running) == 1:
            break
    return _Standings(builds=[builds[at] for at in (*running, *dropped)], survivors=len(running))


def _trusted_counts(finalists: Mapping[str, _Finalist], best: str) -> dict[str, int]:
    """For each finalist, the fewest timelines by which to trust both its mean and its gap to the best."""
    leader = finalists[best]
    return {
        name: max(
            trusted_count(each.values, each.timelines_for_rare_procs),
            trusted_count(each.values - leader.values, leader.timelines_for_rare_procs),
        )
        for name, each in finalists.items()
    }


def _final_table(finalists: Mapping[str, _Finalist], sign: int) -> pd.DataFrame:
    """The finalists against the best of them. Of two that deal the same, the one with fewer points comes first."""
    import pandas as pd

    ranked = sorted(
        finalists, key=lambda name: (-sign * finalists[name].values.mean(), sum(finalists[name].build.values()))
    )
    best_run = finalists[ranked[0]].values
    clear_gap = _clear_gap(len(finalists) - 1)
    rows = {}
    for name in ranked:
        build, run, _ = finalists[name]
        moments = Moments.of(run)
        gap = Moments.of(run - best_run)
        low, high = gap.interval
        rows[name] = {
            "mean": moments.mean,
            "stderr": moments.stderr,
            "gap": gap.mean,
            "low": low,
            "high": high,
            "tied": -sign * gap.mean <= clear_gap * gap.stderr,
            "points": sum(build.values()),
            "talents": {talent: rank for talent, rank in build.items() if rank},
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("build")
