"""Global sensitivity: Sobol indices of the main metric's mean, through SALib."""

from __future__ import annotations

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...reports.analysis import answers
from ...reports.analysis.result import Analysis
from ...scenarios.inputs.errors import ScenarioError, blamed_on
from ...scenarios.inputs.fields import Table, Whole, validated
from ...scenarios.sweeps.design import Design, read_ranges, sample_factor
from ...scenarios.sweeps.reading import Plan
from ...scenarios.sweeps.schema import Range, SweepTable
from ..sweep.job import run_unstored
from ..sweep.progress import Progress
from .knobs import Keys, named
from .trials import Trials

DEFAULT_TIMELINES = 512
DEFAULT_SAMPLES = 512


class _Size(Table):
    samples: Annotated[Whole, Field(ge=16, le=2**16)]


def sobol_indices(
    trials: Trials, ranges: Keys | None, samples: int, scheduler: str | None, progress: Progress
) -> Analysis:
    import pandas as pd

    try:
        from SALib.analyze import sobol
        from SALib.sample.sobol import sample
    except ImportError:
        raise ScenarioError("", 'Sobol indices need SALib: pip install "petbalance[sensitivity]"') from None

    with blamed_on(trials.document.source):
        spans = _ranges(trials, ranges)
        samples = 1 << (validated(_Size, {"samples": samples}).samples - 1).bit_length()  # Sobol's are powers of two.
        problem = {"num_vars": len(spans), "names": list(spans), "bounds": [[0, 1]] * len(spans)}
        if samples * len(spans) * (len(spans) + 2) > 10_000_000:
            raise ScenarioError("samples", f"is too many for {len(spans)} keys; ask for fewer.")
        seed = trials.seed % (2**32 - 1) + 1  # SALib takes 0 for no seed.
        design = Design([sample_factor(spans, sample(problem, samples, calc_second_order=False, seed=seed))])
    _check_ends(trials, design)
    sweep = run_unstored(
        Plan(trials.document, design, trials.timelines, trials.seed), trials.threads, scheduler, progress
    )
    if len(sweep.failed):
        raise trials.error("", f"{len(sweep.failed):,} points of the ranges fail: {sweep.failed['error'].iloc[0]}")
    means = sweep.cells[f"{trials.metric}_mean"].to_numpy()
    if means.min() == means.max():
        raise trials.error("ranges", f"none of these keys changes {trials.metric}; choose others, or wider ranges.")
    found = sobol.analyze(problem, means, calc_second_order=False, seed=seed)
    columns = {"first_order": "S1", "first_order_margin": "S1_conf", "total": "ST", "total_margin": "ST_conf"}
    table = pd.DataFrame({ours: found[theirs] for ours, theirs in columns.items()}, pd.Index(list(spans), name="key"))
    table[["from", "to"]] = [(span.low, span.high) for span in spans.values()]
    table = table.sort_values("total", ascending=False, kind="stable")
    summary = trials.summary(samples=samples, cells=design.count, stdev=float(np.std(means)))
    return answers.sensitivity(table, summary, trials.provenance, trials.notes)


def _ranges(trials: Trials, ranges: Keys | None) -> dict[str, Range]:
    given: Any = ranges
    if not given and (sampling := validated(SweepTable, trials.sweep_table or {}, "sweep").sample):
        given = sampling.ranges
    spans = named(given, trials, "ranges") if given else {}
    if len(spans) < 2 or None in spans.values():
        raise ScenarioError("ranges", "should give two or more keys their ends, as in target.armor=0:15000.")
    return read_ranges(spans, "")


def _check_ends(trials: Trials, design: Design) -> None:
    """Refuses a range that is not allowed now, and not after the work."""
    for key, values in design.factors[0].columns.items():
        for end in (min(values), max(values)):
            trials.model({key: end})
