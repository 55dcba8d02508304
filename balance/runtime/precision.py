"""How many timelines a target error needs.

Stopping the moment an interval looks tight enough favours runs whose spread happens to be low. So a pilot on other
random numbers fixes the count beforehand and is thrown away: the run is then an ordinary one of that size.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..reports.common.statistics import Z_95

PILOT_TIMELINES = 512
_FEWEST = 128  # Enough for the normal approximation.
_SAFETY = 2.5  # In standard errors of a variance, so that about one run in a hundred needs topping up.


def other_seed(seed: int, purpose: int) -> int:
    """A seed whose timelines have nothing in common with those of `seed`."""
    return (seed + purpose * 0x9E3779B97F4A7C15) % 2**64


def pilot_seed(seed: int) -> int:
    return other_seed(seed, 1)


def error_pct(mean: float, stderr: float) -> float:
    """The half-width of the 95% interval, as a percentage of the mean."""
    return 100 * Z_95 * stderr / abs(mean) if mean else math.inf if stderr else 0.0


def _spread_pct(values: NDArray[np.float64]) -> float:
    return error_pct(float(values.mean()), float(values.std(ddof=1))) if values.min() < values.max() else 0.0


def planned_count(pilot: NDArray[np.float64], target_pct: float, most: int) -> int:
    """Timelines that should reach the target, allowing for the luck of both the pilot and the run."""
    if not (spread_pct := _spread_pct(pilot)):
        return min(_FEWEST, most)
    needed = max(min(spread_pct / target_pct, 1e6) ** 2, _FEWEST)
    squares = (pilot - pilot.mean()) ** 2
    doubt = float(squares.std() / squares.mean()) * math.sqrt(1 / len(pilot) + 1 / needed)
    return min(math.ceil(needed * (1 + _SAFETY * doubt) / 32) * 32, most)


def topped_up_count(values: NDArray[np.float64], count: int, target_pct: float, most: int) -> int:
    """`count` if that reaches the target or the limit, and otherwise a higher one. `values` are of its first."""
    reached = _spread_pct(values) <= target_pct * math.sqrt(count)
    return count if reached else planned_count(values, target_pct, most)
