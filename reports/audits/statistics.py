"""How far a figure from a log of a given size strays by chance, judged from stretches of simulated fights.

Successive attacks are not independent: cooldowns and procs raise many in a row. So a log of n values is set
against every run of n consecutive simulated values, not against n separate draws.
"""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

_FEWEST_STRETCHES = 30
_MOST_NEEDED = 10**7


class Series:
    """A ratio of two sums, such as damage over hits, with the terms of each in order of time."""

    def __init__(self, above: NDArray[np.generic], below: NDArray[np.generic] | None = None) -> None:
        self.size = len(above)
        values = np.asarray(above, np.float64)
        self._bounds = (values.min(), values.max()) if self.size and below is None else (0.0, math.inf)
        self._above, self._below = (
            np.append(0, np.cumsum(terms, dtype=np.float64))
            for terms in (above, np.ones(self.size) if below is None else below)
        )

    @property
    def is_usable(self) -> bool:
        return self.size >= _FEWEST_STRETCHES and self._below[-1] > 0

    @property
    def mean(self) -> float:
        return float(self._above[-1] / self._below[-1])

    def interval(self, count: int, alpha: float) -> tuple[float, float]:
        """Where the figure from `count` values lies, in all but a share `alpha` of logs."""
        span = min(count, self.size // _FEWEST_STRETCHES)
        step = span // 16 | 1  # Stretches that overlap almost wholly tell nothing new.
        above, below = (sums[span::step] - sums[:-span:step] for sums in (self._above, self._below))
        strays = above[below > 0] / below[below > 0] - self.mean
        # Quantiles follow the skew of a short log; the normal bound covers tails that few stretches reach.
        normal = NormalDist().inv_cdf(1 - alpha / 2) * strays.std()
        low, high = np.quantile(strays, [alpha / 2, 1 - alpha / 2])
        scale = math.sqrt(span / count + span / self.size)  # The second term is the error of the mean itself.
        low, high = np.clip(self.mean + scale * np.array([min(low, -normal), max(high, normal)]), *self._bounds)
        return float(low), float(high)

    def needed(self, margin: float, alpha: float) -> int:
        """About how many values bring the interval within `margin` of the mean."""
        count = 10
        while count < _MOST_NEEDED and (excess := self.reach(count, alpha) / margin) > 1:
            count = math.ceil(count * min(max(excess, 1.1), 4))
        return count

    def reach(self, count: int, alpha: float) -> float:
        low, high = self.interval(count, alpha)
        return max(self.mean - low, high - self.mean)
