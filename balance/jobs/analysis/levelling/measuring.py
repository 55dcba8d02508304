"""Simulates a field under settings of the levers. All trials share their random numbers, so slopes are paired."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....reports.common.spread import point_text
from ....reports.common.statistics import Values
from ....reports.sweep.rows import STATISTICS, CellRow
from ....runtime import estimates
from ....runtime.job import Context
from ....scenarios.sweeps.design import Design
from ...sweep.cells import Recipe, piece_size
from ...sweep.workers import ThisMachine
from ..trials import Study
from .field import Field
from .levers import Lever, settings_at

_MEAN = STATISTICS.index("mean")
_STDERR = STATISTICS.index("stderr")
_KILLED_SHARE = len(STATISTICS) + _MEAN  # Only a cell by time to kill has this figure.
_PROBE_SHARE = 1 / 8  # Of a lever's range: long, to step over the game's rounding.
_LEAST_KILLED_SHARE = 0.5

_Variant = tuple[int, tuple[tuple[str, Any], ...]]  # A rival, and the overrides that reach it.


class Trial(NamedTuple):
    values: Values  # Of each lever.
    means: Values  # By point and rival.
    stderrs: Values
    is_untimed: NDArray[np.bool_]  # By point, whether a target outlived a fight that was to time its death.


class _Listed(Design):
    """Cells whose settings are given one by one."""

    def __init__(self, cells: Sequence[dict[str, Any]]) -> None:
        super().__init__([])
        self._cells = cells

    def settings(self, cell: int) -> dict[str, Any]:
        return self._cells[cell]


def _killed_shares(statistics: Values) -> Values:
    """The share of each cell's fights in which the target died, or 1 where the metric does not depend on that."""
    return statistics[..., _KILLED_SHARE] if statistics.shape[-1] > _KILLED_SHARE else np.ones(statistics.shape[:-1])


def _survival(row: CellRow) -> str:
    """The error for a cell whose target mostly lives. Families that all time out would pass as level."""
    if _killed_shares(np.array(row.statistics)) < _LEAST_KILLED_SHARE:
        return "the target outlives its fights; raise fight.length_s, or lower target.health."
    return ""


class TrialRunner:
    """Runs trials on one seed. A rival is simulated again only when a lever that reaches it has moved."""

    def __init__(
        self, study: Study, field: Field, levers: Sequence[Lever], context: Context, timelines: int, seed: int
    ) -> None:
        self.timelines = timelines
        self.notes: dict[str, None] = {}  # Of every cell so far, each once.
        self._study = study
        self._field = field
        self._levers = levers
        self._context = context
        self._recipe = Recipe(
            document=study.document,
            metrics=(study.metric, "killed") if study.metric == "time_to_kill_s" else (study.metric,),
            timelines=timelines,
            seed=seed,
            target_error=None,
            keep_timelines=False,
            estimator=estimates.used(study.estimator, study.base, timelines),
            piece_timelines=piece_size(study.base),
        )
        self._known: dict[_Variant, Values] = {}  # The statistics, by point.

    def trials(self, settings: Sequence[Values], stage: str) -> list[Trial]:
        """A trial for each setting of the levers. `stage` says in the progress what they are for."""
        rivals = range(len(self._field.points.rivals))
        return self._trials(
            settings, [[self._variant(values, rival) for rival in rivals] for values in settings], stage
        )

    def trial_of_all(self, values: Values, stage: str) -> Trial:
        """A trial in which every rival gets every edit, as from a patch. It assumes nothing of what reaches whom."""
        edits = tuple(settings_at(self._levers, values).items())
        return self._trials([values], [[(rival, edits) for rival in range(len(self._field.families))]], stage)[0]

    def _trials(self, settings: Sequence[Values], wanted: list[list[_Variant]], stage: str) -> list[Trial]:
        new = [
            variant for variant in dict.fromkeys(each for row in wanted for each in row) if variant not in self._known
        ]
        if new:
            statistics = np.array([row.statistics for row in self._simulated(new, stage)])
            self._known |= zip(new, np.split(statistics, len(new)), strict=True)
        tables = [np.stack([self._known[variant] for variant in row], axis=1) for row in wanted]
        return [
            Trial(
                values=values,
                means=table[..., _MEAN],
                stderrs=table[..., _STDERR],
                is_untimed=np.asarray((_killed_shares(table) < 1).any(axis=1)),
            )
            for values, table in zip(settings, tables, strict=True)
        ]

    def trial(self, values: Values, stage: str) -> Trial:
        return self.trials([values], stage)[0]

    def slopes(self, centre: Trial, reach: float) -> Values:
        """What a unit of each lever adds to each mean, by point, rival and lever. `reach` shortens the probes."""
        probes = []
        for at, lever in enumerate(self._levers):
            value = centre.values[at]
            length = max(min(reach, _PROBE_SHARE) * (lever.high - lever.low), lever.steps[-1])
            probes.append(centre.values.copy())
            probes[-1][at] = lever.rounded(value + length if value + length <= lever.high else value - length)
        slopes = []
        for at, probe in enumerate(self.trials(probes, "measuring the knobs")):
            slopes.append((probe.means - centre.means) / (probe.values[at] - centre.values[at] or 1))
        return np.stack(slopes, axis=-1)

    def _variant(self, values: Values, rival: int) -> _Variant:
        return rival, tuple(settings_at(self._levers, values, rival).items())

    def _simulated(self, variants: Sequence[_Variant], stage: str) -> list[CellRow]:
        """A row for each variant at each point. Raises ScenarioError if any cell fails."""
        points = self._field.points
        places = [(point, rival, tuning) for rival, tuning in variants for point in range(len(points.labels))]
        cells = [points.cell(point, rival) | dict(tuning) for point, rival, tuning in places]
        rows: list[CellRow] = []
        with closing(ThisMachine(self._study.threads).run(self._recipe, _Listed(cells), np.arange(len(cells)))) as run:
            for batch in run:
                for row in batch:
                    point, rival, _ = places[row.cell]
                    if error := row.error or _survival(row):
                        where = ", ".join(filter(None, (points.rivals[rival], point_text(points.labels[point]))))
                        raise self._study.error("", f"cannot be solved, as {where} fails: {error}")
                    if rival in self._field.solved:
                        self.notes |= dict.fromkeys(row.notes.splitlines())
                rows += batch
                self._context.report(len(rows), len(cells), "cells", detail=stage)
        return rows
