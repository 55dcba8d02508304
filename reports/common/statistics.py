"""Means and their intervals, from all the values at once or from a stream of them."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Z_95 = NormalDist().inv_cdf(0.975)
FEW_TIMELINES = 30  # Below this, the normal approximation gives intervals that are noticeably too narrow.

Values = NDArray[np.float64]


class Moments(NamedTuple):
    """Of one quantity over many timelines."""

    timelines: int
    mean: float
    stdev: float
    min: float
    max: float

    @classmethod
    def of(cls, values: Values) -> Moments:
        low, high = float(values.min()), float(values.max())
        if low == high:  # Summing equal values would invent a spread of about 1e-13.
            return cls(len(values), low, 0.0, low, high)
        return cls(len(values), float(values.mean()), float(values.std(ddof=1)), low, high)

    @property
    def stderr(self) -> float:
        return self.stdev / math.sqrt(self.timelines)

    @property
    def margin(self) -> float:
        """Half the 95% interval of the mean, by the normal approximation."""
        return Z_95 * self.stderr

    @property
    def interval(self) -> tuple[float, float]:
        return self.mean - self.margin, self.mean + self.margin

    def to_dict(self) -> dict[str, Any]:
        return {"mean": self.mean, "stdev": self.stdev, "stderr": self.stderr, "interval": list(self.interval)}


def merged(one: Moments, other: Moments) -> Moments:
    """Of both samples together, by the formula of Chan, Golub and LeVeque, which keeps its precision."""
    count, gap = one.timelines + other.timelines, other.mean - one.mean
    squares = sum((part.timelines - 1) * part.stdev**2 for part in (one, other))
    squares += gap**2 * one.timelines * other.timelines / count
    mean = one.mean + gap * other.timelines / count
    return Moments(count, mean, math.sqrt(squares / (count - 1)), min(one.min, other.min), max(one.max, other.max))


def stderr(values: Values) -> float:
    return Moments.of(values).stderr
