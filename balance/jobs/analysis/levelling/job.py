"""The job that solves over a sweep."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....reports.analysis.data import SolvedSweep
from ....reports.analysis.result import Solution
from ....reports.common.spread import BeforeAndAfter, levelness, rival_noun
from ....reports.common.statistics import Values
from ....reports.common.text import abridged, value_text
from ....runtime.job import Context
from ..answers import CHECK_FACTOR, SolveJob, check_seed, edits_of, idle_knob_note, spent_knob_note
from . import check
from .field import MEDIAN, Field
from .levers import Lever, settings_at
from .measuring import TrialRunner
from .search import Found, Search, headroom_pct
from .stages import CellCounter, Stage

FIRST_TIMELINES = 128
_MOST_TIMELINES = 8192
_MOST_TIMELINES_IN_A_TRIAL = 400_000  # Over all of its cells.
_WANTED_HEADROOM = 0.08  # As a share of the goal. Timelines are added until noise takes no more of it.
_HARMLESS_HEADROOM_PCT = 0.15
_MOST_KNOBS_NAMED = 12


@dataclass(frozen=True, kw_only=True)
class SweepSolveJob(SolveJob):
    field: Field
    levers: list[Lever]
    tolerance_pct: float
    timelines: int | None  # In each cell of a trial. None to choose from the noise.

    def run(self, context: Context) -> Solution:
        self.check_sql_file(context)
        field = self.field
        start = np.array([lever.start for lever in self.levers])
        counter = CellCounter(context)
        runner = self._search_runner(counter, start)
        found = Search(runner, field, self.levers, context).run()

        seed = check_seed(self.study)
        fresh = TrialRunner(self.study, field, self.levers, counter, CHECK_FACTOR * runner.timelines, seed)
        before = fresh.trial(start, Stage.CHECK)
        values = settings_at(self.levers, found.values)
        after = fresh.trial_of_all(found.values, Stage.CHECK)
        points = check.point_table(field, self.levers, found, before, after)
        spreads = [float(levelness(trial.means[:, field.solved]).worst.max()) for trial in (before, after)]
        answer = SolvedSweep(
            question=self.question,
            table=check.cell_table(field, before, after),
            notes=[
                *check.next_steps(self.study, field, points, after),
                *check.doubts(field, after),
                *_lever_notes(self.levers, found),
                *fresh.notes,
            ],
            values=values,
            patch=self.as_patch(values),
            edits=edits_of(self.study, values),
            goal=field.goal.centre,
            tolerance_pct=self.tolerance_pct,
            has_bystanders=bool(field.bystanders),
            search_timelines=runner.timelines,
            check_seed=seed,
            check_timelines=fresh.timelines,
            spread_before_pct=spreads[0],
            spread_after_pct=spreads[1],
            met=bool(points["met"].all()),
            points=points,
            levelness=self._figures(before.means, after.means),
        )
        return self.solution(answer)

    def _search_runner(self, counter: CellCounter, start: Values) -> TrialRunner:
        """A runner with the timelines that were asked for, or with as many as the goal needs."""
        runner = TrialRunner(
            self.study, self.field, self.levers, counter, self.timelines or FIRST_TIMELINES, self.study.seed
        )
        if self.timelines:
            return runner
        trial = runner.trial(start, Stage.START)
        goal_pct = self.field.goal.within_pct
        wanted_pct = max(_WANTED_HEADROOM * goal_pct, min(_HARMLESS_HEADROOM_PCT, goal_pct / 3))
        too_noisy = float(headroom_pct(self.field, trial).max()) / wanted_pct
        most = min(_MOST_TIMELINES_IN_A_TRIAL // trial.means.size, _MOST_TIMELINES)
        timelines = FIRST_TIMELINES * min(math.ceil(too_noisy**2), most // FIRST_TIMELINES)
        if timelines <= FIRST_TIMELINES:
            return runner
        return TrialRunner(self.study, self.field, self.levers, counter, timelines, self.study.seed)

    def _figures(self, before: Values, after: Values) -> BeforeAndAfter:
        field = self.field
        centre = field.goal.centre
        median = "the median of the others" if field.bystanders else "the median"
        return BeforeAndAfter(
            noun=rival_noun(field.points.across),
            rivals=[field.points.rivals[rival] for rival in field.solved],
            points=list(field.points.labels),
            before=field.levelness(before),
            after=field.levelness(after),
            goal_pct=field.goal.within_pct,
            measure="Spread" if centre is None else "Gap",
            centre=median if centre in (None, MEDIAN) else f"the goal of {value_text(centre)}",
        )


def _lever_notes(levers: Sequence[Lever], found: Found) -> list[str]:
    if not found.slopes.any() and all(found.values == [lever.start for lever in levers]):
        return []
    idle = []
    spent: dict[tuple[float | str, float | str], list[str]] = {}  # By their range.
    for at, lever in enumerate(levers):
        if not found.slopes[..., at].any():
            idle.append(lever.key)
        elif found.values[at] in (lever.low, lever.high) and found.values[at] != lever.start:
            spent.setdefault((lever.written(lever.low), lever.written(lever.high)), []).append(lever.key)
    notes = [idle_knob_note(_each_of(idle))] if idle else []
    return notes + [spent_knob_note(_each_of(keys), *ends) for ends, keys in spent.items()]


def _each_of(keys: list[str]) -> str:
    """Keys as the singular subject of a sentence."""
    return keys[0] if len(keys) == 1 else f"Each of {', '.join(abridged(keys, _MOST_KNOBS_NAMED))}"
