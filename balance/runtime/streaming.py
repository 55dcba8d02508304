"""A run of any length in bounded memory: its first rows are kept, and of the rest only running moments."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..reports.common.provenance import Provenance
from ..reports.common.statistics import Moments, merged
from ..reports.run.data import Replays
from ..reports.run.result import Result, StreamedResult
from ..reports.run.storage import Spool
from ..scenarios.pets.setup import Setup
from .tally import BAND_TIMELINES, RunTally

if TYPE_CHECKING:
    from ..kernels.timeline import Batch

KEPT_TIMELINES = 1_000_000  # Timelines are independent, so the first are a fair sample of the rest.


class StreamingTally(RunTally):
    """A tally that keeps only its first rows. If the result is to be saved in `out`, every row waits on that disk."""

    def __init__(self, setup: Setup, timelines: int, out: Path | None) -> None:
        super().__init__(setup.packed, setup.labels, setup.source, KEPT_TIMELINES, BAND_TIMELINES)
        self._spool = Spool(out, self._columns, timelines) if out else None
        self._moments: dict[str, Moments] = {}
        self._sums_per_s = np.zeros(len(self._columns))

    def add(self, batch: Batch) -> None:
        start = self.count
        self.count += len(batch.length_ms)
        values = np.empty((len(self._columns), self.count - start))
        self._fill_rows(batch, values)
        self._add_to_totals(batch, start)
        self._add_to_controlled(batch, values)
        kept = self._kept[:, start : self.count]
        kept[:] = values[:, : kept.shape[1]]
        for name, column in zip(self._columns, values, strict=True):
            moments = Moments.of(column)
            self._moments[name] = merged(self._moments[name], moments) if start else moments
        self._sums_per_s += (values / values[self._length_column]).sum(axis=1)
        if self._spool:
            self._spool.add(values)

    def result(
        self, provenance: Provenance, simulate_s: float, reliable: bool, replay: Callable[[], Replays] | None
    ) -> Result:
        first_rows = super().result(provenance, simulate_s, reliable, replay)
        return StreamedResult(**vars(first_rows), _whole=self._moments, _spool=self._spool)

    def moments(self, name: str) -> Moments:
        return self._moments[name]

    def _mean(self, name: str) -> float:
        return self._moments[name].mean

    def _mean_per_s(self, name: str) -> float:
        return float(self._sums_per_s[self._columns.index(name)]) / self.count
