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
from ....scenarios.sweeps.design import Design
from ...sweep.cells import Recipe, piece_size
from ...sweep.workers import ThisMachine
from ..trials import Study
from .field import Field
from .levers import Lever, settings_at
from .stages import CellCounter, Stage

_MEAN = STATISTICS.index("mean")
_STDERR = STATISTICS.index("stderr")
_KILLED_SHARE = len(STATISTICS) + _MEAN  # Only a cell by time to kill has this figure.
_PROBE_SHARE = 1 / 8  # Of a lever's range: long, to step over the game's rounding.
_LEAST_KILLED_SHARE = 0.5
# The check runs a cell again if its interval cannot be trusted, with up to so many timelines.
_MOST_TO_TRUST_A_CELL = 32_768
_MOST_TO_TRUST_A_TRIAL = 200_000

_Variant = tuple[int, tuple[tuple[str, Any], ...]]  # A rival, and the overrides that reach it.


class Trial(NamedTuple):
    values: Values  # Of each lever.
    means: Values  # By point and rival.
    stderrs: Values
    is_untimed: NDArray[np.bool_]  # By point, whether a target outlived a fight that was to time its death.
    wanted_timelines: NDArray[np.int64]  # By point and rival, how many an unreliable interval needs, or else 0.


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
        self, study: Study, field: Field, levers: Sequence[Lever], counter: CellCounter, timelines: int, seed: int
    ) -> None:
        self.timelines = timelines
        self.notes: dict[str, None] = {}  # Of every cell so far, each once.
        self._study = study
        self._field = field
        self._levers = levers
        self._counter = counter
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
        self._wanted_timelines: dict[_Variant, NDArray[np.int64]] = {}

    def trials(self, settings: Sequence[Values], stage: Stage) -> list[Trial]:
        """A trial for each setting of the levers. `stage` says in the progress what they are for."""
        rivals = range(len(self._field.points.rivals))
        return self._trials(
            settings, [[self._variant(values, rival) for rival in rivals] for values in settings], stage
        )

    def trial_of_all(self, values: Values, stage: Stage) -> Trial:
        """A trial in which every rival gets every edit, as from a patch. It assumes nothing of what reaches whom."""
        edits = tuple(settings_at(self._levers, values).items())
        return self._trials([values], [[(rival, edits) for rival in range(len(self._field.families))]], stage)[0]

    def _trials(self, settings: Sequence[Values], wanted: list[list[_Variant]], stage: Stage) -> list[Trial]:
        new = [
            variant for variant in dict.fromkeys(each for row in wanted for each in row) if variant not in self._known
        ]
        if new:
            rows = self._rows(new, stage)
            statistics = np.array([row.statistics for row in rows])
            counts = np.array([row.wanted_timelines for row in rows])
            self._wanted_timelines |= zip(new, np.split(counts, len(new)), strict=True)
            self._known |= zip(new, np.split(statistics, len(new)), strict=True)
        tables = [np.stack([self._known[variant] for variant in row], axis=1) for row in wanted]
        return [
            Trial(
                values=values,
                means=table[..., _MEAN],
                stderrs=table[..., _STDERR],
                is_untimed=np.asarray((_killed_shares(table) < 1).any(axis=1)),
                wanted_timelines=np.stack([self._wanted_timelines[variant] for variant in row], axis=1),
            )
            for values, table, row in zip(settings, tables, wanted, strict=True)
        ]

    def trial(self, values: Values, stage: Stage) -> Trial:
        return self.trials([values], stage)[0]

    def slopes(self, centre: Trial, reach: float, stage: Stage) -> Values:
        """What a unit of each lever adds to each mean, by point, rival and lever. `reach` shortens the probes."""
        probes = []
        for at, lever in enumerate(self._levers):
            value = centre.values[at]
            length = max(min(reach, _PROBE_SHARE) * (lever.high - lever.low), lever.steps[-1])
            probes.append(centre.values.copy())
            probes[-1][at] = lever.rounded(value + length if value + length <= lever.high else value - length)
        slopes = []
        for at, probe in enumerate(self.trials(probes, stage)):
            slopes.append((probe.means - centre.means) / (probe.values[at] - centre.values[at] or 1))
        return np.stack(slopes, axis=-1)

    def _variant(self, values: Values, rival: int) -> _Variant:
        return rival, tuple(settings_at(self._levers, values, rival).items())

    def _rows(self, variants: Sequence[_Variant], stage: Stage) -> list[CellRow]:
        """A row for each variant at each point. In the check, one whose interval is unreliable is run longer."""
        places = [(point, variant) for variant in variants for point in range(len(self._field.points.labels))]
        rows = self._simulated(self._recipe, places, stage)
        doubtful = [at for at, row in enumerate(rows) if row.wanted_timelines]
        if stage is not Stage.CHECK or not doubtful:
            return rows
        wanted = 2 * max(row.wanted_timelines for row in rows)  # A longer run may show that still more are needed.
        timelines = min(wanted, _MOST_TO_TRUST_A_CELL, _MOST_TO_TRUST_A_TRIAL // len(doubtful))
        if timelines > self.timelines:
            again = self._simulated(self._recipe._replace(timelines=timelines), [places[at] for at in doubtful], stage)
            for at, row in zip(doubtful, again, strict=True):
                rows[at] = row
        return rows

    def _simulated(self, recipe: Recipe, places: Sequence[tuple[int, _Variant]], stage: Stage) -> list[CellRow]:
        """A row for each of these variants at its point. Raises ScenarioError if any cell fails."""
        points = self._field.points
        cells = [points.cell(point, rival) | dict(tuning) for point, (rival, tuning) in places]
        rows: list[CellRow] = []
        with closing(ThisMachine(self._study.threads).run(recipe, _Listed(cells), np.arange(len(cells)))) as run:
            for batch in run:
                for row in batch:
                    point, (rival, _) = places[row.cell]
                    if error := row.error or _survival(row):
                        where = ", ".join(filter(None, (points.rivals[rival], point_text(points.labels[point]))))
                        raise self._study.error("", f"cannot be solved, as {where} fails: {error}")
                    if rival in self._field.solved:
                        self.notes |= dict.fromkeys(row.notes)
                rows += batch
                self._counter.add(len(batch), stage)
        return rows
