"""From pairs of runs to a Comparison."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd

from . import attribution, statistics
from .result import Comparison, Context
from .runs import Run


def build(pairs: Iterable[tuple[str, Run, Run]], context: Context) -> Comparison:
    """Takes each scenario's name, base and candidate in turn, and keeps only their metric."""
    measured, sources, timelines = [], [], []
    for name, old, new in pairs:
        base, candidate = old.beside(new), new.beside(old)
        before, after = base.columns[base.metric], candidate.columns[base.metric]
        paired = base.provenance.seed == candidate.provenance.seed
        figures = statistics.measure(base.metric, before, after, _moved(base, candidate))
        measured.append({"scenario": name, **figures, "paired": paired})
        sources += [{"scenario": name, **row} for row in attribution.attribute(base, candidate)]
        timelines.append(_timelines(name, before, after))
    return Comparison(
        pd.DataFrame(statistics.judge(measured, context.threshold_pct)) if measured else _no_results(),
        pd.DataFrame(sources, columns=list(attribution.COLUMNS)),
        pd.concat(timelines or [_timelines("", np.zeros(0), np.zeros(0))], ignore_index=True),
        context,
    )


def _moved(base: Run, candidate: Run) -> np.ndarray:
    """Timelines whose length or damage differs by more than rounding."""
    moved = np.zeros(base.timelines, bool)
    for name in base.columns | candidate.columns:
        moved |= ~np.isclose(base.columns.get(name, 0.0), candidate.columns.get(name, 0.0), rtol=1e-6)
    return moved


def _timelines(name: str, before: np.ndarray, after: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"scenario": name, "timeline": np.arange(len(before)), "base": before, "candidate": after})


def _no_results() -> pd.DataFrame:
    """The usual columns, as when a patch touches no pet."""
    row = {"scenario": "", **statistics.measure("", np.zeros(2), np.zeros(2)), "paired": True}
    return pd.DataFrame(statistics.judge([row], 0)).iloc[:0]
