"""How far a figure from a log of a given size strays by chance, judged from stretches of simulated fights.

Successive attacks are not independent: cooldowns and procs raise many in a row. So a log of n values is set
against every run of n consecutive simulated values, not against n separate draws.
"""

import math
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FEWEST_STRETCHES = 30
_MOST_NEEDED = 10**7


class Series:
    """A ratio of two sums, such as damage over hits, with the terms of each in order of time."""

    def __init__(self, numerators: NDArray[Any], denominators: NDArray[Any] | None = None) -> None:
        self.size = len(numerators)
        # These keep their small types, as an audit holds dozens of series.
        self._numerators = numerators
        self._denominators = denominators  # None if each term counts as one.
        self._total = self.size if denominators is None else float(np.sum(denominators, dtype=np.float64))

    @property
    def is_usable(self) -> bool:
        return self.size >= _FEWEST_STRETCHES and self._total > 0

    @cached_property
    def mean(self) -> float:
        return float(np.sum(self._numerators, dtype=np.float64)) / self._total

    def interval(self, count: int, alpha: float) -> tuple[float, float]:
        """Where the figure from `count` values lies, in all but a share `alpha` of logs."""
        span = min(count, self.size // _FEWEST_STRETCHES)
        numerators = _running_sums(self._numerators, span)
        denominators = (
            np.full(len(numerators), span) if self._denominators is None else _running_sums(self._denominators, span)
        )
        deviations = numerators[denominators > 0] / denominators[denominators > 0] - self.mean
        # Quantiles follow the skew of a short log; the normal bound covers tails that few stretches reach.
        normal = NormalDist().inv_cdf(1 - alpha / 2) * deviations.std()
        low, high = np.quantile(deviations, [alpha / 2, 1 - alpha / 2])
        scale = math.sqrt(span / count + span / self.size)  # The second term is the error of the mean itself.
        bounds = self.bounds if self._denominators is None else (0, math.inf)
        low, high = np.clip(self.mean + scale * np.array([min(low, -normal), max(high, normal)]), *bounds)
        return float(low), float(high)

    def extremes(self, count: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """The lowest and the highest value in each stretch of `count`, or in the longest that there are enough of."""
        span = min(count, self.size // _FEWEST_STRETCHES)
        stretches = np.lib.stride_tricks.sliding_window_view(self._numerators, span)[:: span // 16 | 1]
        return stretches.min(axis=1), stretches.max(axis=1)

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest value of all."""
        return float(self._numerators.min()), float(self._numerators.max())

    def needed(self, margin: float, alpha: float) -> int:
        """About how many values bring the interval within `margin` of the mean."""
        count = 10
        while count < _MOST_NEEDED and (excess := self._reach(count, alpha) / margin) > 1:
            count = math.ceil(count * min(max(excess, 1.1), 4))
        return count

    def _reach(self, count: int, alpha: float) -> float:
        """The distance from the mean to the further end of the interval."""
        low, high = self.interval(count, alpha)
        return max(self.mean - low, high - self.mean)


def _running_sums(terms: NDArray[Any], span: int) -> NDArray[np.float64]:
    """The sums of stretches of `span` consecutive terms."""
    step = span // 16 | 1  # Stretches that overlap almost wholly tell nothing new.
    sums = np.append(0, np.cumsum(terms, dtype=np.float64))
    return sums[span::step] - sums[:-span:step]
