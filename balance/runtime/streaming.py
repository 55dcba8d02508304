"""A run of any length in bounded memory: its first rows are kept, and of the rest only running moments."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..reports.common.provenance import Provenance
from ..reports.common.statistics import Moments, merged
from ..reports.run.result import Result, StreamedResult
from ..reports.run.spool import Spool
from ..scenarios.pets.setup import Setup
from .tally import BAND_TIMELINES, RunTally

if TYPE_CHECKING:
    from ..kernels.timeline import Batch

KEPT_TIMELINES = 1_000_000  # Timelines are independent, so the first are a fair sample of the rest.


class StreamingTally(RunTally):
    """`out` is the folder that the result will be saved to, if any. Every row waits there until then."""

    def __init__(self, setup: Setup, timelines: int, out: Path | None) -> None:
        super().__init__(setup.packed, setup.labels, setup.source, KEPT_TIMELINES, BAND_TIMELINES)
        self._spool = Spool(out, self._columns, timelines) if out else None
        self._moments: dict[str, Moments] = {}
        self._sums_per_s = np.zeros(len(self._columns))

    def add(self, batch: Batch) -> None:
        start, self.count = self.count, self.count + len(batch.length_ms)
        rows = np.empty((len(self._columns), self.count - start))
        self._add(batch, start, rows)
        kept = self._kept[:, start : self.count]
        kept[:] = rows[:, : kept.shape[1]]
        for name, values in zip(self._columns, rows, strict=True):
            self._moments[name] = merged(self._moments[name], Moments.of(values)) if start else Moments.of(values)
        self._sums_per_s += (rows / rows[self._columns.index("length_s")]).sum(axis=1)
        if self._spool:
            self._spool.add(rows)

    def result(self, provenance: Provenance, simulate_s: float) -> Result:
        return StreamedResult(**vars(super().result(provenance, simulate_s)), whole=self._moments, spool=self._spool)

    def moments(self, name: str) -> Moments:
        return self._moments[name]

    def _mean(self, name: str) -> float:
        return self._moments[name].mean

    def _mean_per_s(self, name: str) -> float:
        return float(self._sums_per_s[self._columns.index(name)]) / self.count
