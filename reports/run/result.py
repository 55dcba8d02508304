"""The outcome of many timelines of one scenario."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common import page
from ..common.base import Charted, Described, Saved
from ..common.files import Content
from ..common.overwrite import Claim
from ..common.pictures import Picture
from ..common.provenance import Provenance, attributed
from ..common.statistics import Moments
from ..common.summary import Findings
from . import charts, storage, views
from .spool import Spool

if TYPE_CHECKING:
    import pandas as pd

_METRICS = ("pet_dps", "owner_dps", "total_dps")


@dataclass(frozen=True, eq=False, repr=False)
class Result(Described, Charted, Saved):
    """Frames, statistics and charts of one run. docs/results.md describes every column."""

    timelines: pd.DataFrame  # a row per timeline
    abilities: pd.DataFrame  # means per timeline, by ability
    auras: pd.DataFrame  # mean uptime, by aura
    over_time: pd.DataFrame  # DPS in each window of the fight
    provenance: Provenance
    simulate_s: float
    owner_abilities: pd.DataFrame | None = None  # as `abilities`, if the hunter was simulated

    def moments(self, column: str = "pet_dps") -> Moments:
        """The `mean`, `stdev`, `stderr`, `interval`, `min` and `max` of a column of `timelines`."""
        return Moments.of(self.timelines[column].to_numpy(dtype=np.float64))

    @property
    def mean(self) -> float:
        """Mean pet DPS."""
        return self.moments().mean

    @property
    def stdev(self) -> float:
        """Sample standard deviation of pet DPS between timelines; 0 for a single one."""
        return self.moments().stdev

    @property
    def stderr(self) -> float:
        """Standard error of the mean."""
        return self.moments().stderr

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the mean, by the normal approximation."""
        return self.moments().interval

    @property
    def percentiles(self) -> pd.Series[float]:
        """Pet DPS at `min`, `p1`, `p5`, `p25`, `p50`, `p75`, `p95`, `p99` and `max`."""
        import pandas as pd

        return pd.Series(views.percentiles(self, "pet_dps"), name="pet_dps", dtype=float)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance run --json` prints."""
        figures = {
            "timelines": self.moments().timelines,
            "percentile_timelines": len(self.timelines),
            "simulate_s": float(self.simulate_s),
            **{
                metric: self.moments(metric).to_dict() | {"percentiles": views.percentiles(self, metric)}
                for metric in _METRICS
                if metric in self.timelines
            },
            "abilities": self.abilities.to_dict("index"),
            **({} if self.owner_abilities is None else {"owner_abilities": self.owner_abilities.to_dict("index")}),
            "auras": self.auras.to_dict("index"),
            "resource": {
                "name": self.provenance.resource,
                "wasted": self.moments("resource_wasted").mean,
                "starved_s": self.moments("starved_s").mean,
            },
        }
        return attributed(figures, self.provenance, views.notes(self))

    def _findings(self) -> Findings:
        return views.findings(self)

    def _pictures(self) -> list[Picture]:
        return charts.of(self)

    def _claim(self) -> Claim:
        return storage.claim(self.provenance)

    def _contents(self) -> Mapping[str, Content]:
        report = page.report(self._findings(), self._pictures(), self.provenance.scenario, self.provenance.versions)
        return {**storage.tables(self, self._rows()), **report}

    def _rows(self) -> Iterable[pd.DataFrame]:
        return [self.timelines]


@dataclass(frozen=True, eq=False, repr=False)
class StreamedResult(Result):
    """Of a run too long to keep, which only the command makes. `timelines` holds just its first rows."""

    whole: Mapping[str, Moments] = field(default_factory=dict)  # by column, over every timeline
    spool: Spool | None = None  # every row, if they are to be saved

    def moments(self, column: str = "pet_dps") -> Moments:
        return self.whole[column]

    def _rows(self) -> Iterable[pd.DataFrame]:
        assert self.spool
        return self.spool.frames()
