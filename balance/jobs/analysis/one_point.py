"""Solves named knobs at one point, to as many digits as the goal needs, and checks them on other random numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ...reports.analysis.data import SolvedKnobs
from ...reports.analysis.result import Solution
from ...reports.common.spread import levelness
from ...reports.common.statistics import stderr
from ...reports.common.text import encodable
from ...runtime import estimates
from ...runtime.job import Context
from .answers import CHECK_FACTOR, UNTIMED, SolveJob, check_seed, edits_of, idle_knob_note, spent_knob_note
from .knobs import Knob, family_settings, knob_settings
from .least_squares import Found, Means, Search
from .trials import Settings, Trials

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class PointSolveJob(SolveJob):
    knobs: list[Knob]
    families: list[str | None]  # Just None, for the scenario as it stands.
    goal: float | None
    tolerance_pct: float
    refuses_empty_sql: ClassVar[bool] = True  # The user chose these knobs, and can choose others.

    def run(self, context: Context) -> Solution:
        self.check_sql_file(context)
        trials = Trials(self.study, context)
        means = Means(trials, self.knobs, self.families)
        found = Search(means, self.goal).run()
        curve = means.curve() if len(self.knobs) == len(self.families) == 1 else []

        values = knob_settings({knob.key: knob.ranks for knob in self.knobs}, found.values)
        seed = check_seed(self.study)
        check_timelines = CHECK_FACTOR * self.study.timelines
        table = self._check(trials, values, seed, check_timelines)
        spread_before_pct = _spread_pct(table["before"])
        spread_after_pct = _spread_pct(table["after"])
        narrowed = self.goal is None and spread_after_pct < spread_before_pct
        is_within = bool(table["gap_pct"].abs().max() <= self.tolerance_pct)
        doubts = [UNTIMED] if self._is_untimed(values, seed, check_timelines, context) else []
        answer = SolvedKnobs(
            question=self.question,
            table=table,
            notes=doubts + _knob_notes(self.knobs, found) + self.study.notes,
            values=values,
            patch=self.as_patch(values),
            edits=edits_of(self.study, values, {key: values[key] for key in found.values}),
            goal=self.goal,
            tolerance_pct=self.tolerance_pct,
            check_seed=seed,
            check_timelines=check_timelines,
            spread_before_pct=spread_before_pct,
            spread_after_pct=spread_after_pct,
            met=(narrowed or is_within) and not doubts,
            curve=curve,
        )
        return self.solution(answer)

    def _is_untimed(self, values: Settings, seed: int, timelines: int, context: Context) -> bool:
        """Whether the goal is a time to kill, and the target outlives a fight of the check."""
        study = self.study
        if study.metric != "time_to_kill_s":
            return False
        for family in self.families:
            model = study.model({**family_settings(family), **values})
            killed = estimates.values(
                model, "plain", seed, range(timelines), study.threads, lambda _: context.stop_if_cancelled(), "killed"
            )
            if not killed.all():
                return True
        return False

    def _check(self, trials: Trials, values: Settings, seed: int, timelines: int) -> pd.DataFrame:
        """Each family's mean before and after, the strongest first."""
        import pandas as pd

        names = [family or encodable(self.study.provenance.name) for family in self.families]
        table = pd.DataFrame(index=pd.Index(names, name="family" if self.families[0] else "scenario"))
        for when, settings in (("before", {}), ("after", values)):
            variants = ({**family_settings(family), **settings} for family in self.families)
            runs = trials.values(variants, timelines, seed)
            table[[when, f"{when}_stderr"]] = [(run.mean(), stderr(run)) for run in runs]
        level = self.goal or table["after"].median() or 1
        table["gap_pct"] = 100 * (table["after"] / level - 1)
        return table.sort_values("before", ascending=False, kind="stable")


def _spread_pct(means: pd.Series[float]) -> float:
    """The highest mean less the lowest, as a percentage of the median."""
    return float(levelness(np.array([means])).worst[0])


def _knob_notes(knobs: Sequence[Knob], found: Found) -> list[str]:
    notes = [idle_knob_note(key) for key in found.idle]
    for knob in knobs:
        if found.values[knob.key] in (knob.low, knob.high) and knob.key not in found.idle:
            notes.append(spent_knob_note(knob.key, f"{knob.low:g}", f"{knob.high:g}"))
    return notes
