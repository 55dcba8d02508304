"""Means and their intervals, from all the values at once or from a stream of them.

Runs, sweeps and rankings give a 95% interval by the normal approximation. Comparisons use Student's t, because their
verdicts must hold for few timelines too.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ALPHA = 0.05  # The chance that a 95% interval misses.
Z_95 = NormalDist().inv_cdf(0.975)
RARE_EVENTS = "events that so few timelines rarely show"  # The words by which a note on this is known.
FEW_TIMELINES = 30  # Below this, the normal approximation gives intervals that are noticeably too narrow.
# An unreliable interval must stay within the threshold at this many times its width. That is about what it takes for
# the interval of a single event to reach the exact bound.
UNRELIABLE_WIDENING = 3
_TIMELINES_PER_SQUARED_SKEW = 25  # Cochran's rule.
_FEWEST_EVENTS = 10
_HEAVY_TAILS = 8  # A kurtosis that few normal samples reach.

Values = NDArray[np.float64]


class Moments(NamedTuple):
    """The count, mean, spread and extremes of one quantity over many timelines."""

    timelines: int
    mean: float
    stdev: float
    min: float
    max: float

    @classmethod
    def of(cls, values: Values) -> Moments:
        """NumPy's own `mean` and `std` give the same bits, but would slow a sweep of small cells."""
        count = len(values)
        low, high = float(values.min()), float(values.max())
        if low == high:  # Summing equal values would invent a spread of about 1e-13.
            return cls(timelines=count, mean=low, stdev=0.0, min=low, max=high)
        if math.isnan(high):
            return cls(timelines=count, mean=math.nan, stdev=math.nan, min=low, max=high)
        mean = float(values.sum()) / count
        deviations = values - mean
        squares = float(np.square(deviations, out=deviations).sum())
        return cls(timelines=count, mean=mean, stdev=math.sqrt(squares / (count - 1)), min=low, max=high)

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


class Estimate(NamedTuple):
    """A mean and its standard error."""

    mean: float
    stderr: float


class ControlledMoments(Moments):
    """Moments whose mean and standard error are controlled. The spread and extremes are those of the timelines."""

    _stderr: float

    @classmethod
    def around(cls, plain: Moments, estimate: Estimate) -> ControlledMoments:
        moments = cls(*plain._replace(mean=estimate.mean))
        moments._stderr = estimate.stderr
        return moments

    @property
    def stderr(self) -> float:
        return self._stderr


def merged(one: Moments, other: Moments) -> Moments:
    """The moments of both samples together, by the formula of Chan, Golub and LeVeque, which keeps its precision."""
    count = one.timelines + other.timelines
    gap = other.mean - one.mean
    squares = sum((part.timelines - 1) * part.stdev**2 for part in (one, other))
    squares += gap**2 * one.timelines * other.timelines / count
    return Moments(
        timelines=count,
        mean=one.mean + gap * other.timelines / count,
        stdev=math.sqrt(squares / (count - 1)),
        min=min(one.min, other.min),
        max=max(one.max, other.max),
    )


def stderr(values: Values) -> float:
    """The standard error of the mean of `values`."""
    return Moments.of(values).stderr


def timelines_to_trust(values: Values) -> int:
    """How many timelines like these it takes for the 95% interval of their mean to cover.

    Rare events make it many. They show as skew or, where they go both ways as in a difference, as heavy tails.
    """
    deviations = values - values[0]  # Equal values must give exact zeros.
    deviations -= deviations.mean()
    squares = deviations * deviations
    variance = float(squares.mean())
    if not 0 < variance < 1e150:
        return FEW_TIMELINES
    squared_skew = (float((squares * deviations).mean()) / variance) ** 2 / variance
    kurtosis = float(np.square(squares / variance).mean())
    for_tails = _FEWEST_EVENTS * kurtosis if kurtosis > _HEAVY_TAILS else 0
    return math.ceil(max(FEW_TIMELINES, _TIMELINES_PER_SQUARED_SKEW * squared_skew, for_tails))


def is_unreliable(count: int, trusted: int) -> bool:
    """Whether rare events make so many timelines too few. Under FEW_TIMELINES, results have their own words."""
    return count < trusted and trusted != FEW_TIMELINES


def unreliable_notes(count: int, trusted: int, subject: str = "The 95% interval") -> list[str]:
    """A note, if the interval of so many timelines is unreliable."""
    if not is_unreliable(count, trusted):
        return []
    enough = 10 ** math.ceil(math.log10(trusted))
    return [f"{subject} is unreliable, as it depends on {RARE_EVENTS}. Try {enough:,}."]


def percentiles(values: Values, ranks: Sequence[int]) -> list[float]:
    """The percentiles of `values`, interpolated as by NumPy's own, which would slow a sweep of small cells."""
    ordered = np.sort(values)
    last = len(values) - 1
    found = []
    for rank in ranks:
        below, hundredths = divmod(last * rank, 100)
        low = ordered.item(below)
        high = ordered.item(min(below + 1, last))
        found.append(low + (high - low) * hundredths / 100)
    return found


def student_margin(standard_error: float, timelines: int, alpha: float = ALPHA) -> float:
    """Half the interval of a mean that misses with chance `alpha`, by Student's t."""
    from scipy.special import stdtrit  # scipy.stats takes a second to import.

    return float(stdtrit(timelines - 1, 1 - alpha / 2)) * standard_error


def student_p_value(mean: float, standard_error: float, timelines: int) -> float:
    """The chance of a mean at least this far from 0, on either side, if the true mean is 0."""
    from scipy.special import stdtr

    if standard_error == 0:
        return float(mean == 0)
    return float(2 * stdtr(timelines - 1, -abs(mean) / standard_error))


def rate_change_points(difference: Values) -> tuple[float, float]:
    """The centre and the standard error of a paired change in a rate, in percentage points.

    `difference` is 1, 0 or -1 for each match. Agresti and Min's padding holds up when few matches change hands.
    """
    gained = int((difference > 0).sum())
    lost = int((difference < 0).sum())
    padded = len(difference) + 2
    standard_error = math.sqrt(gained + lost + 1 - (gained - lost) ** 2 / padded) / padded
    return 100 * (gained - lost) / padded, 100 * standard_error
