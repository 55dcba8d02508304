"""The outcome of many timelines of one scenario."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from . import charts, page, storage, summary
from .provenance import Provenance

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

__all__ = ["Provenance", "Result"]

_Z_95 = NormalDist().inv_cdf(0.975)
_PERCENTILES = {"min": 0, **{f"p{rank}": rank for rank in (1, 5, 25, 50, 75, 95, 99)}, "max": 100}


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Frames, statistics and charts of one run. docs/results.md describes every column."""

    timelines: pd.DataFrame  # a row per timeline
    abilities: pd.DataFrame  # means per timeline, by ability
    auras: pd.DataFrame  # mean uptime, by aura
    over_time: pd.DataFrame  # DPS in each window of the fight
    provenance: Provenance
    simulate_s: float
    owner_abilities: pd.DataFrame | None = None  # as `abilities`, if the hunter was simulated

    @property
    def mean(self) -> float:
        """Mean pet DPS."""
        return self._moments[0]

    @property
    def stdev(self) -> float:
        """Sample standard deviation of pet DPS between timelines; 0 for a single one."""
        return self._moments[1]

    @property
    def stderr(self) -> float:
        """Standard error of the mean."""
        return self.stdev / math.sqrt(len(self.timelines))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the mean, by the normal approximation."""
        margin = _Z_95 * self.stderr
        return self.mean - margin, self.mean + margin

    @property
    def percentiles(self) -> pd.Series[float]:
        """Pet DPS at `min`, `p1`, `p5`, `p25`, `p50`, `p75`, `p95`, `p99` and `max`."""
        import pandas as pd

        values = np.percentile(self._dps(), list(_PERCENTILES.values()))
        return pd.Series(values, index=list(_PERCENTILES), name="pet_dps", dtype=float)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance run --json` prints."""
        return {
            "name": self.provenance.name,
            "timelines": len(self.timelines),
            "seed": int(self.provenance.seed),
            "simulate_s": float(self.simulate_s),
            **{metric: self._statistics(metric) for metric in self._metrics()},
            "abilities": _by_name(self.abilities),
            **({} if self.owner_abilities is None else {"owner_abilities": _by_name(self.owner_abilities)}),
            "auras": _by_name(self.auras),
            "resource": {
                "name": self.provenance.resource,
                "wasted": float(self.timelines["resource_wasted"].mean()),
                "starved_s": float(self.timelines["starved_s"].mean()),
            },
            "notes": list(self.provenance.notes),
            "versions": dict(self.provenance.versions),
        }

    def plot_distribution(self, ax: Axes | None = None) -> Axes:
        """Draw a histogram of pet DPS, with its mean and middle 90%."""
        return charts.DISTRIBUTION.plot(self, ax)

    def plot_abilities(self, ax: Axes | None = None) -> Axes:
        """Draw each ability's DPS, split into direct and periodic damage."""
        return charts.ABILITIES.plot(self, ax)

    def plot_over_time(self, ax: Axes | None = None) -> Axes:
        """Draw DPS through the fight, with a band from the 5th to the 95th percentile."""
        return charts.OVER_TIME.plot(self, ax)

    def plot_auras(self, ax: Axes | None = None) -> Axes:
        """Draw each aura's share of the fight."""
        return charts.AURAS.plot(self, ax)

    def plot_resource(self, ax: Axes | None = None) -> Axes:
        """Draw histograms of resource wasted and time starved, as the two `child_axes` of `ax`."""
        return charts.RESOURCE.plot(self, ax)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write `timelines.parquet`, five PNG charts and `report.html`, and return the folder.

        Raises StorageError if the folder holds a different result and `overwrite` is false.
        """
        return storage.save(self, Path(folder), overwrite)

    def __repr__(self) -> str:
        return f"<Result {self.provenance.name!r}: {summary.headline(self)}, {summary.sample(self)}>"

    def _repr_html_(self) -> str:
        return page.result_card(self)

    def _metrics(self) -> list[str]:
        return [metric for metric in ("pet_dps", "owner_dps", "total_dps") if metric in self.timelines]

    def _statistics(self, metric: str) -> dict[str, Any]:
        dps = self.timelines[metric].to_numpy(dtype=np.float64)
        mean, stdev = _moments(dps)
        stderr = stdev / math.sqrt(len(dps))
        return {
            "mean": mean,
            "stdev": stdev,
            "stderr": stderr,
            "interval": [mean - _Z_95 * stderr, mean + _Z_95 * stderr],
            "percentiles": dict(
                zip(_PERCENTILES, np.percentile(dps, list(_PERCENTILES.values())).tolist(), strict=True)
            ),
        }

    def _dps(self) -> np.ndarray:
        return self.timelines["pet_dps"].to_numpy(dtype=np.float64)

    @cached_property
    def _moments(self) -> tuple[float, float]:
        return _moments(self._dps())


def _moments(dps: np.ndarray) -> tuple[float, float]:
    if dps.min() == dps.max():  # summing equal values would invent a spread of about 1e-13
        return float(dps[0]), 0.0
    return float(dps.mean()), float(dps.std(ddof=1))


def _by_name(frame: pd.DataFrame) -> dict[str, dict[str, float]]:
    return {str(name): {str(column): float(value) for column, value in row.items()} for name, row in frame.iterrows()}
