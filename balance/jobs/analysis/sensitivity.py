"""Global sensitivity: Sobol indices of the main metric's mean, through SALib."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...reports.analysis.data import SobolIndices
from ...reports.analysis.result import Analysis
from ...reports.common.statistics import RARE_EVENTS
from ...reports.common.text import counted
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.inputs.errors import ScenarioError, blamed_on, needs_extra
from ...scenarios.inputs.fields import Table, Whole, validated
from ...scenarios.sweeps.design import MOST_SAMPLED_VALUES, Design, read_ranges, sample_factor
from ...scenarios.sweeps.reading import SweepSetup
from ...scenarios.sweeps.schema import Range, SweepTable
from ..sweep.job import SweepJob, plan_cells
from .keys import Keys, full_keys
from .trials import AnalysisJob, AnalysisRequest, Study

DEFAULT_TIMELINES = 512
_CONTROLLED_TIMELINES = 256
DEFAULT_SAMPLES = 512
# SALib's name for each of our columns.
_COLUMNS = {"first_order": "S1", "first_order_margin": "S1_conf", "total": "ST", "total_margin": "ST_conf"}


@dataclass(frozen=True, kw_only=True)
class Request(AnalysisRequest):
    ranges: Keys | None = None
    samples: int = DEFAULT_SAMPLES
    scheduler: str | None = None


class _Size(Table):
    samples: Annotated[Whole, Field(ge=16, le=2**16)]


def plan(request: Request, game: GameData) -> SensitivityJob:
    study = Study(request, game, DEFAULT_TIMELINES, _CONTROLLED_TIMELINES)
    try:
        from SALib.sample.sobol import sample
    except ImportError:
        raise ScenarioError("", f"Measuring sensitivity {needs_extra('SALib', 'sensitivity')}") from None

    with blamed_on(study.document.source):
        ranges = _ranges(study, request.ranges)
        samples = _sample_count(request.samples, len(ranges))
        points = sample(_salib_problem(ranges), samples, calc_second_order=False, seed=_salib_seed(study))
        design = Design([sample_factor(ranges, points)])
    _check_ends(study, design)
    setup = SweepSetup(
        document=study.document, design=design, timelines=study.timelines, seed=study.seed, estimator=study.estimator
    )
    asked = [(key, span.model_dump()) for key, span in ranges.items()]
    return SensitivityJob(
        study=study,
        question=study.question("sensitivity", ranges=asked, samples=samples),
        ranges=ranges,
        samples=samples,
        sweep=plan_cells(setup, threads=study.threads, scheduler=request.scheduler),
    )


@dataclass(frozen=True, kw_only=True)
class SensitivityJob(AnalysisJob):
    ranges: dict[str, Range]
    samples: int
    sweep: SweepJob  # Over SALib's points.

    def run(self, context: Context) -> Analysis:
        import pandas as pd
        from SALib.analyze import sobol

        study = self.study
        sweep = self.sweep.run(replace(context, out=None))  # The folder is for the answer, and not for the cells.
        if len(failed := sweep.failed):
            raise study.error("", f"{counted(len(failed), 'point')} of the ranges failed: {failed['error'].iloc[0]}")
        means = sweep.cells[f"{study.metric}_mean"].to_numpy()
        if means.min() == means.max():
            raise study.error("ranges", f"none of these keys changes {study.metric}; choose others, or wider ranges.")
        indices = sobol.analyze(_salib_problem(self.ranges), means, calc_second_order=False, seed=_salib_seed(study))
        columns = {ours: indices[theirs] for ours, theirs in _COLUMNS.items()}
        table = pd.DataFrame(columns, pd.Index(list(self.ranges), name="key"))
        table[["from", "to"]] = [(span.low, span.high) for span in self.ranges.values()]
        answer = SobolIndices(
            question=self.question,
            table=table.sort_values("total", ascending=False, kind="stable"),
            notes=[*_doubts(sweep.cells["notes"].tolist()), *study.notes],
            samples=self.samples,
            cells=len(means),
            stdev=float(np.std(means)),
        )
        return Analysis(answer)


def _doubts(notes_of_cells: list[str]) -> list[str]:
    """A note, if some of the means behind the indices cannot be trusted. SALib's margins take every mean as exact."""
    doubtful = sum(RARE_EVENTS in notes for notes in notes_of_cells)
    if not doubtful:
        return []
    points = f"{doubtful:,} of {len(notes_of_cells):,} points"
    return [f"The indices' intervals are unreliable, as {points} depend on {RARE_EVENTS}. Try more timelines."]


def _ranges(study: Study, asked: Keys | None) -> dict[str, Range]:
    """The ranges that were asked for, or else those of the scenario's `[sweep.sample]`."""
    if not asked and (sampling := validated(SweepTable, study.sweep_table or {}, "sweep").sample):
        asked = sampling.ranges
    spans = full_keys(asked, study, "ranges") if asked else {}
    if len(spans) < 2 or None in spans.values():
        raise ScenarioError("ranges", "should give two or more keys their ends, as in target.armor=0:15000.")
    return read_ranges(spans, "")


def _sample_count(asked: int, keys: int) -> int:
    """The number of samples, rounded up to a power of two as Sobol's sequence needs."""
    samples = 2 ** (validated(_Size, {"samples": asked}).samples - 1).bit_length()
    cells = samples * (keys + 2)
    if cells * keys > MOST_SAMPLED_VALUES:
        raise ScenarioError("samples", f"is too many for {keys} keys; ask for fewer.")
    return samples


def _salib_problem(ranges: dict[str, Range]) -> dict[str, Any]:
    """The unit cube, as `sample_factor` stretches the points itself."""
    return {"num_vars": len(ranges), "names": list(ranges), "bounds": [[0, 1] for _ in ranges]}


def _salib_seed(study: Study) -> int:
    return study.seed % (2**32 - 1) + 1  # SALib takes 0 for no seed.


def _check_ends(study: Study, design: Design) -> None:
    """Refuses a range whose ends are not allowed, before the work rather than after it."""
    for key, values in design.factors[0].columns.items():
        for end in (min(values), max(values)):
            study.model({key: end})
