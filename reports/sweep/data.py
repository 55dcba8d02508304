"""A sweep as plain data: its manifest, its axes, and the cells that are done."""

from __future__ import annotations

import hashlib
import json
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from ..common.spread import rival_noun
from ..common.text import shortened, title, value_text

if TYPE_CHECKING:
    import pandas as pd

# All that decides a sweep's cells. The keys are the words with which a refusal names what differs.
Identity = TypedDict(
    "Identity",
    {
        "scenario": dict[str, Any],
        "swept values": str,
        "timelines": int,
        "seed": int,
        "target_error": float | None,
        "estimator": NotRequired[str],  # Plain, if it is absent.
        "keep_timelines": bool,
        "engine": str,
        "game data": str,
    },
)


class FactorShape(TypedDict):
    """Keys that change together, without their values."""

    kind: str  # grid, sample or variants
    keys: list[str]
    size: int


@dataclass(frozen=True)
class Manifest:
    """What is known of a sweep before any cell has run. Its fields are the keys of `sweep.json`."""

    name: str
    description: str
    identity: Identity
    count: int  # Of cells.
    factors: list[FactorShape]  # The last changes fastest.
    types: dict[str, str]  # The Arrow type of each swept key's column.
    metrics: list[str]
    band_pct: float
    band_across: str | None
    versions: dict[str, str]
    spread_pct: float | None = None  # The widest that the spread along `band_across` may be.

    @property
    def estimator(self) -> str:
        return self.identity.get("estimator", "plain")

    @property
    def stamp(self) -> str:
        """A digest of the identity. It marks each part, so that one copied in from another sweep is noticed."""
        return hashlib.sha256(json.dumps(self.identity, sort_keys=True).encode()).hexdigest()[:16]


class Axis(NamedTuple):
    """A key of the grid, or the table of variants."""

    key: str
    size: int
    stride: int  # How many cells pass before its value changes.
    numeric: bool

    def positions(self, cells: pd.DataFrame) -> NDArray[np.int64]:
        """Where each cell lies along this axis, from 0."""
        return cells["cell"].to_numpy() // self.stride % self.size

    def values(self, cells: pd.DataFrame) -> pd.Series[Any]:
        """This axis's value at each position that these cells have."""
        return cells[self.key].groupby(self.positions(cells)).first()

    def text(self, value: Any) -> str:
        return title(shortened(str(value), 60)) if self.key == "pet.family" else value_text(value)


class Layout:
    """A sweep's axes, and the columns that its tables and charts show."""

    def __init__(self, manifest: Manifest) -> None:
        self.metric = manifest.metrics[0]
        self.mean = f"{self.metric}_mean"
        self.stderr = f"{self.metric}_stderr"
        self.axes: list[Axis] = []
        self.sampled: list[str] = []
        for at, factor in enumerate(manifest.factors):
            if factor["kind"] == "sample":
                self.sampled = factor["keys"]
            elif factor["size"] > 1:
                key = factor["keys"][0]
                stride = math.prod(later["size"] for later in manifest.factors[at + 1 :])
                numeric = manifest.types[key] in ("int64", "double")
                self.axes.append(Axis(key=key, size=factor["size"], stride=stride, numeric=numeric))
        self.band_pct = manifest.band_pct
        self.band = next((axis for axis in self.axes if axis.key == manifest.band_across), None)
        # What the band compares, as in "the median family".
        self.band_noun = rival_noun(self.band.key) if self.band else ""

    def points(self, cells: pd.DataFrame) -> NDArray[np.int64]:
        """A number that is equal for the cells which differ only along the band's axis."""
        along_band = self.band.positions(cells) * self.band.stride if self.band else 0
        return np.asarray(cells["cell"].to_numpy() - along_band)

    def with_gaps(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Adds each cell's distance from the median of the cells that differ from it only along the band's axis."""
        if self.band is None:
            return cells
        median = cells[self.mean].groupby(self.points(cells)).transform("median")
        gap_pct = 100 * (cells[self.mean] / median.where(median != 0) - 1)
        return cells.assign(gap_pct=gap_pct, outside_band=gap_pct.abs() > self.band_pct)

    def other_keys(self, *shown: Axis | None) -> list[str]:
        """The swept keys that a chart of these axes averages over."""
        return [axis.key for axis in self.axes if axis not in shown] + self.sampled


@dataclass(frozen=True, eq=False)
class SweepData:
    """The cells of a sweep that are done so far."""

    manifest: Manifest
    layout: Layout
    cells: pd.DataFrame

    @classmethod
    def of(cls, manifest: Manifest, stored_cells: pd.DataFrame) -> SweepData:
        layout = Layout(manifest)
        return cls(manifest=manifest, layout=layout, cells=layout.with_gaps(stored_cells))

    @property
    def complete(self) -> bool:
        return len(self.cells) == self.manifest.count

    @property
    def measured(self) -> pd.DataFrame:
        """The cells that have a value of the main metric."""
        return self.cells[self.cells[self.layout.mean].notna()]

    @property
    def failed(self) -> pd.DataFrame:
        return self.cells[self.cells["error"].notna()]

    @property
    def untimed(self) -> pd.DataFrame:
        """In a sweep by time to kill, the cells whose target outlived a fight. Such cells only seem level."""
        if self.layout.metric != "time_to_kill_s":
            return self.cells.iloc[:0]
        return self.cells[self.cells["killed_mean"] < 1]

    @property
    def outside_band(self) -> pd.DataFrame:
        """The cells beyond the balance band, the furthest first."""
        if self.layout.band is None:
            return self.cells.iloc[:0]
        return self.cells[self.cells["outside_band"]].sort_values("gap_pct", key=lambda gap: -gap.abs(), kind="stable")

    @property
    def spreads(self) -> pd.DataFrame:
        """A row for each point: (highest - lowest) / median over the cells that differ only along the band's axis.

        It is NaN, as it is not known, at a point that has an `untimed` cell.
        """
        layout = self.layout
        if layout.band is None:
            return self.cells.iloc[:0, :0].assign(spread_pct=np.nan)
        cells = self.measured
        groups = cells.groupby(layout.points(cells))
        means = groups[layout.mean]
        names = cells[layout.band.key]
        median = means.median()
        spreads = (
            cells.loc[means.idxmax(), layout.other_keys(layout.band)]
            .set_axis(median.index)
            .assign(
                spread_pct=100 * (means.max() - means.min()) / median.where(median != 0, means.max()).abs(),
                highest=names[means.idxmax()].to_numpy(),
                lowest=names[means.idxmin()].to_numpy(),
            )
        )
        is_untimed = spreads.index.isin(layout.points(self.untimed))
        return spreads.assign(spread_pct=spreads["spread_pct"].fillna(0).mask(is_untimed)).reset_index(drop=True)

    @property
    def too_wide(self) -> pd.DataFrame:
        """The points whose spread is beyond the sweep's `spread_pct`, the widest first, or is not known."""
        spreads = self.spreads
        if not self.manifest.spread_pct:
            return spreads.iloc[:0]
        beyond = spreads[spreads["spread_pct"].fillna(math.inf) > self.manifest.spread_pct]
        return beyond.sort_values("spread_pct", ascending=False, kind="stable")
