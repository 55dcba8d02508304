"""The outcome of many timelines of one scenario."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..common import page
from ..common.base import Charted, Described, Saved
from ..common.files import Content, StorageError
from ..common.overwrite import Claim
from ..common.pictures import Picture
from ..common.statistics import Moments
from ..common.summary import Findings
from . import charts, data, storage, views

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Result(data.RunData, Described, Charted, Saved):
    """Frames, statistics and charts of one run. docs/results.md describes every column.

    Attributes
    ----------
    timelines : pandas.DataFrame
        A row for each timeline.
    abilities : pandas.DataFrame
        The pet's means per timeline, by ability.
    auras : pandas.DataFrame
        Mean uptime, by aura.
    over_time : pandas.DataFrame
        DPS in each window of the fight.
    provenance : Provenance
        The `scenario`, `seed`, `versions` and `notes`.
    simulate_s : float
        How long the timelines took to simulate.
    owner_abilities : pandas.DataFrame or None
        As `abilities`, for the hunter if that was simulated.
    reliable : bool
        False if there are too few timelines for the 95% interval to be trusted.
    """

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

        return pd.Series(data.percentiles(self, "pet_dps"), name="pet_dps", dtype=float)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance run --json` prints."""
        return views.json_object(self)

    def _findings(self) -> Findings:
        return views.findings(self)

    def _pictures(self) -> list[Picture]:
        return charts.of(self)

    def _claim(self) -> Claim:
        return storage.claim(self.provenance)

    def _contents(self) -> Mapping[str, Content]:
        tables = storage.tables(self, self._rows())
        report = page.report(self._findings(), self._pictures(), self.provenance.scenario, self.provenance.versions)
        return {**tables, **report}

    def _rows(self) -> Iterable[pd.DataFrame]:
        return [self.timelines]


@dataclass(frozen=True, eq=False, repr=False)
class StreamedResult(Result):
    """The result of a run too long to keep in memory. `timelines` holds just its first rows."""

    _whole: Mapping[str, Moments] = field(default_factory=dict)  # By column, over every timeline.
    _spool: storage.Spool | None = None  # Every row, if they are to be saved.

    def _plain_moments(self, column: str) -> Moments:
        return self._whole[column]

    def _rows(self) -> Iterable[pd.DataFrame]:
        if self._spool is None or self._spool.is_spent:
            raise StorageError(
                f"This run was streamed, and holds only its first {len(self.timelines):,} timelines. "
                "To store them all, give simulate the folder as `out`."
            )
        return self._spool.frames()


def load(folder_or_file: str | os.PathLike[str]) -> Result:
    """Restores a whole result from its `timelines.parquet`, or from the folder that holds it."""
    return Result(**vars(storage.read(folder_or_file)))
