"""From pairs of runs to a Comparison."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd

from . import attribution, statistics
from .comparison import Comparison, Context
from .runs import Run


def build(pairs: Iterable[tuple[str, Run, Run]], context: Context) -> Comparison:
    """Takes each scenario's name, base and candidate in turn, and keeps only their metric."""
    measured, sources, timelines = [], [], []
    for name, base, candidate in pairs:
        before, after = base.columns[base.metric], candidate.columns[base.metric]
        paired = base.provenance.seed == candidate.provenance.seed
        measured.append({"scenario": name, **statistics.measure(base.metric, before, after), "paired": paired})
        sources += [{"scenario": name, **row} for row in attribution.attribute(base, candidate)]
        timelines.append(_timelines(name, before, after))
    return Comparison(
        pd.DataFrame(statistics.judge(measured, context.threshold_pct)) if measured else _no_results(),
        pd.DataFrame(sources, columns=list(attribution.COLUMNS)),
        pd.concat(timelines or [_timelines("", np.zeros(0), np.zeros(0))], ignore_index=True),
        context,
    )


def _timelines(name: str, before: np.ndarray, after: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"scenario": name, "timeline": np.arange(len(before)), "base": before, "candidate": after})


def _no_results() -> pd.DataFrame:
    """The usual columns, as when a patch touches no pet."""
    row = {"scenario": "", **statistics.measure("", np.zeros(2), np.zeros(2)), "paired": True}
    return pd.DataFrame(statistics.judge([row], 0)).iloc[:0]
