"""A sweep's cells, arranged by its axes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.text import shortened, title, value_text
from .storage import Manifest

if TYPE_CHECKING:
    import pandas as pd


class Axis(NamedTuple):
    """A key of the grid, or the table of variants."""

    key: str
    size: int
    stride: int
    numeric: bool

    def positions(self, cells: pd.DataFrame) -> NDArray[np.int64]:
        return cells["cell"].to_numpy() // self.stride % self.size

    def values(self, cells: pd.DataFrame) -> pd.Series[Any]:
        """By position, for the positions that these cells have."""
        return cells[self.key].groupby(self.positions(cells)).first()

    def text(self, value: Any) -> str:
        return title(shortened(str(value), 60)) if self.key == "pet.family" else value_text(value)


class Layout:
    def __init__(self, manifest: Manifest) -> None:
        self.metric, self.band_pct = manifest.metrics[0], manifest.band_pct
        self.mean, self.stderr = f"{self.metric}_mean", f"{self.metric}_stderr"
        self.axes: list[Axis] = []
        self.sampled: list[str] = []
        for at, factor in enumerate(manifest.factors):
            key, stride = factor["keys"][0], math.prod(later["size"] for later in manifest.factors[at + 1 :])
            if factor["kind"] == "sample":
                self.sampled = factor["keys"]
            elif factor["size"] > 1:
                self.axes.append(Axis(key, factor["size"], stride, manifest.types[key] in ("int64", "double")))
        self.band = next((axis for axis in self.axes if axis.key == manifest.band_across), None)
        self.peers = self.band.key.rstrip(".0123456789").rpartition(".")[2] if self.band else ""

    def with_gaps(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Adds each cell's distance from the median of those that differ from it only along the band's axis."""
        if self.band is None:
            return cells
        groups = cells["cell"] - self.band.positions(cells) * self.band.stride
        median = cells[self.mean].groupby(groups).transform("median")
        gap_pct = 100 * (cells[self.mean] / median.where(median != 0) - 1)
        return cells.assign(gap_pct=gap_pct, outside_band=gap_pct.abs() > self.band_pct)

    def others(self, *shown: Axis | None) -> list[str]:
        """The keys that a chart of these axes averages over."""
        return [axis.key for axis in self.axes if axis not in shown] + self.sampled
