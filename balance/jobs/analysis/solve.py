"""Finds the values of knobs that meet a goal or bring families level, and checks them on other random numbers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...reports.analysis.data import SolvedKnobs
from ...reports.analysis.result import Solution
from ...reports.common.files import check_file
from ...reports.common.statistics import stderr
from ...reports.common.text import encodable
from ...runtime.job import Context
from ...runtime.precision import other_seed
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import Document
from ...scenarios.inputs.errors import blamed_on
from ...scenarios.inputs.fields import Table, validated
from ...scenarios.inputs.names import snake
from ...scenarios.sweeps.design import hunter_families
from ...scenarios.sweeps.schema import Positive
from .keys import Keys
from .knobs import Knob, family_settings, read_knobs
from .least_squares import Found, Means, Search
from .trials import AnalysisJob, AnalysisRequest, Settings, Study, Trials

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_TIMELINES = 5000
DEFAULT_TOLERANCE_PCT = 0.5
_CHECK_FACTOR = 4  # The check has this many times the timelines of a trial.


@dataclass(frozen=True, kw_only=True)
class Request(AnalysisRequest):
    knobs: Keys
    goal: float | None = None
    families: str | Iterable[str] | None = None
    tolerance: float = DEFAULT_TOLERANCE_PCT
    sql: Path | None = None  # Where the caller means to save the answer as SQL. It is checked before the work.


class _Aim(Table):
    goal: Positive | None = None
    tolerance: Positive = DEFAULT_TOLERANCE_PCT


def plan(request: Request, game: GameData) -> SolveJob:
    study = Study(request, game, DEFAULT_TIMELINES)
    with blamed_on(study.document.source):
        aim = validated(_Aim, {"goal": request.goal, "tolerance": request.tolerance})
        families = _read_families(study, request.families)
        if aim.goal is None and len(families) < 2:
            raise study.error("", "has no goal; give one with --goal, or two or more families to bring level.")
        knobs = read_knobs(study, request.knobs, families)
    job = SolveJob(
        study=study,
        question=study.question("solve", knobs=knobs, families=families, goal=aim.goal, tolerance=aim.tolerance),
        knobs=knobs,
        families=[*families] or [None],
        goal=aim.goal,
        tolerance_pct=aim.tolerance,
        sql=request.sql,
    )
    if request.sql:
        job.sql_writer()({knob.key: knob.at(1) for knob in knobs})  # Refuses a knob that SQL cannot hold.
    return job


@dataclass(frozen=True, kw_only=True)
class SolveJob(AnalysisJob):
    knobs: list[Knob]
    families: list[str | None]  # Just None, for the scenario as it stands.
    goal: float | None
    tolerance_pct: float
    sql: Path | None

    def run(self, context: Context) -> Solution:
        if self.sql:
            check_file(self.sql, context.overwrite)
        trials = Trials(self.study, context)
        means = Means(trials, self.knobs, self.families)
        found = Search(means, self.goal).run()
        curve = means.curve() if len(self.knobs) == len(self.families) == 1 else []

        check_seed = other_seed(self.study.seed, 2) % 2**32
        check_timelines = _CHECK_FACTOR * self.study.timelines
        table = self._check(trials, found.values, check_seed, check_timelines)
        spread_before_pct = _spread_pct(table["before"])
        spread_after_pct = _spread_pct(table["after"])
        narrowed = self.goal is None and spread_after_pct < spread_before_pct
        answer = SolvedKnobs(
            question=self.question,
            table=table,
            notes=_knob_notes(self.knobs, found) + self.study.notes,
            values=found.values,
            goal=self.goal,
            tolerance_pct=self.tolerance_pct,
            check_seed=check_seed,
            check_timelines=check_timelines,
            spread_before_pct=spread_before_pct,
            spread_after_pct=spread_after_pct,
            met=narrowed or bool(table["gap_pct"].abs().max() <= self.tolerance_pct),
            curve=curve,
        )
        return Solution(answer, self.sql_writer())

    def sql_writer(self) -> partial[str]:
        """The function that turns values of the knobs into a SQL patch."""
        return partial(_sql_patch, self.study.document, self.study.provenance.scenario, self.families)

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


def _read_families(study: Study, families: str | Iterable[str] | None) -> list[str]:
    written = families.split(",") if isinstance(families, str) else families or ()
    names = list(dict.fromkeys(snake(str(name)) for name in written))
    if names == ["all"]:
        names = hunter_families(study.document)
    for name in names:
        study.model(family_settings(name))  # Explains an unknown family.
    return names


def _spread_pct(means: pd.Series[float]) -> float:
    """The highest mean less the lowest, as a percentage of the median."""
    return float(100 * np.ptp(means) / (means.median() or 1))


def _knob_notes(knobs: Sequence[Knob], found: Found) -> list[str]:
    notes = [f"{key} has no effect here, so it was left alone." for key in found.idle]
    for knob in knobs:
        if found.values[knob.key] in (knob.low, knob.high) and knob.key not in found.idle:
            span = f"{knob.low:g} to {knob.high:g}"
            notes.append(f"{knob.key} is at an end of its range, {span}; a wider one may do better.")
    return notes


def _sql_patch(
    document: Document, scenario: Settings, families: Sequence[str | None], values: Mapping[str, float]
) -> str:
    """The SQL for these values. Raises ScenarioError unless it would make this very change on the server."""
    from ...scenarios.importers.sql.writing import as_sql, check_start

    patch = as_sql(values, scenario, document.game)
    for family in families:
        check_start(values, document, family_settings(family))
    return patch
