"""How many timelines a target error needs.

Stopping the moment an interval looks tight enough favours runs whose spread happens to be low. So a pilot on other
random numbers fixes the count beforehand and is thrown away: the run is then an ordinary one of that size.
"""

import math
from collections.abc import Mapping

from ..reports.common.statistics import Z_95, Moments, Values, timelines_to_trust, unreliable_notes
from ..reports.common.text import abridged

PILOT_TIMELINES = 512
_FEWEST = 128  # Enough for the normal approximation.
_STEP = 32  # Planned counts are multiples of this.
_SAFETY = 2.5  # In standard errors of a variance, so that about one run in a hundred needs topping up.
_MOST_NAMED = 5


def other_seed(seed: int, purpose: int) -> int:
    """A seed whose timelines have nothing in common with those of `seed`."""
    return (seed + purpose * 0x9E3779B97F4A7C15) % 2**64


def pilot_seed(seed: int) -> int:
    return other_seed(seed, 1)


def error_pct(mean: float, stderr: float) -> float:
    """The half-width of the 95% interval, as a percentage of the mean."""
    if mean == 0:
        return math.inf if stderr else 0.0
    return 100 * Z_95 * stderr / abs(mean)


def _spread_pct(values: Values) -> float:
    """The error that a single timeline would have."""
    moments = Moments.of(values)
    return error_pct(moments.mean, moments.stdev)


def trusted_count(values: Values, for_rare_procs: int = 0) -> int:
    """The fewest timelines whose interval can be trusted, by a sample of them and by what their plan holds."""
    return max(timelines_to_trust(values), for_rare_procs)


def doubts(count: int, trusted_counts: Mapping[str, int]) -> list[str]:
    """A note that names the rows of a table for which `count` timelines are too few, if there are any."""
    doubtful = {name: trusted for name, trusted in trusted_counts.items() if trusted > count}
    if not doubtful:
        return []
    subject = f"The 95% interval of {', '.join(abridged(list(doubtful), _MOST_NAMED))}"
    return unreliable_notes(count, max(doubtful.values()), subject)


def planned_count(pilot: Values, target_pct: float, most: int, for_rare_procs: int = 0) -> int:
    """Timelines that should reach the target with an interval that can be trusted.

    It allows for the luck of both the pilot and the run.
    """
    fewest = max(_FEWEST, trusted_count(pilot, for_rare_procs))
    if not (spread_pct := _spread_pct(pilot)):
        return min(fewest, most)
    needed = max(min(spread_pct / target_pct, 1e6) ** 2, fewest)
    squares = (pilot - pilot.mean()) ** 2
    # The relative standard error of the variance, from the pilot and from the run itself.
    variance_error = float(squares.std() / squares.mean()) * math.sqrt(1 / len(pilot) + 1 / needed)
    with_safety = needed * (1 + _SAFETY * variance_error)
    return min(math.ceil(with_safety / _STEP) * _STEP, most)


def topped_up_count(values: Values, count: int, target_pct: float, most: int, for_rare_procs: int = 0) -> int:
    """`count` if that reaches the target or the limit, and otherwise a higher one. `values` are its first timelines."""
    reached = _spread_pct(values) <= target_pct * math.sqrt(count) and count >= trusted_count(values, for_rare_procs)
    return count if reached else planned_count(values, target_pct, most, for_rare_procs)
