"""The plain data of a run, which its views, charts and storage take."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..common.lazy_frames import AnyFrame, column, lazy_frames
from ..common.provenance import Provenance
from ..common.statistics import ControlledMoments, Estimate, Moments, Values

if TYPE_CHECKING:
    import pandas as pd

CHART_NAMES = ("distribution", "abilities", "over_time", "auras", "resource")
MEASURE_CHART_NAMES = ("time_to_kill", "burst", "counts")  # A run has these only if it has their columns.
OPTIONAL_CHART_NAMES = ("resource_over_time", *MEASURE_CHART_NAMES)
# The columns of `abilities` that count uses and outcomes.
COUNTS = ("casts", "hits", "crits", "glances", "blocks", "misses", "dodges", "parries", "ticks")
_PERCENTILES = (1, 5, 25, 50, 75, 95, 99)


class Replays(NamedTuple):
    """What the logs of a run's first timelines show. docs/results.md describes each column."""

    timelines: int  # How many were replayed.
    cooldowns: pd.DataFrame  # When each is up.
    resource: pd.DataFrame  # The pet's, in each window of the fight.
    resource_cap: float


@lazy_frames("timelines", "abilities", "auras", "over_time", "owner_abilities")
@dataclass(frozen=True, eq=False, repr=False)
class RunData:
    timelines: pd.DataFrame  # A row for each timeline.
    abilities: pd.DataFrame  # Means per timeline, by ability.
    auras: pd.DataFrame  # Mean uptime, by aura.
    over_time: pd.DataFrame  # DPS in each window of the fight.
    provenance: Provenance
    simulate_s: float
    owner_abilities: pd.DataFrame | None = None  # As `abilities`, if the hunter was simulated.
    _controlled: Mapping[str, Estimate] = field(default_factory=dict)  # By column. Empty under the plain estimator.
    reliable: bool = True  # Whether there are timelines enough for the main interval to be trusted.
    _replay: Callable[[], Replays] | None = None  # Put off, so that a run that nobody draws does not pay for it.

    @cached_property
    def replays(self) -> Replays | None:
        """The `cooldowns` and the `resource` through the first few `timelines`. None if it was stored without them."""
        return self._replay() if self._replay else None

    @property
    def estimator(self) -> str:
        """How means and their intervals were worked out: "plain" or "controlled"."""
        return "controlled" if self._controlled else "plain"

    def moments(self, column: str = "pet_dps") -> Moments:
        """Summarise a column of `timelines`.

        Parameters
        ----------
        column : str, default "pet_dps"
            The name of the column.

        Returns
        -------
        Moments
            Its `mean`, `stdev`, `stderr`, `interval`, `min` and `max`. The mean and its error are by `estimator`.
        """
        plain = self._plain_moments(column)
        return ControlledMoments.around(plain, self._controlled[column]) if column in self._controlled else plain

    def _plain_moments(self, column: str) -> Moments:
        return Moments.of(values_of(self, column))


def stored(run: RunData, frame_name: str) -> AnyFrame:
    """One of a run's frames, built or not. Reading it in this way lets the terminal's report do without pandas."""
    frame: AnyFrame = vars(run)[frame_name]
    return frame


def values_of(run: RunData, name: str) -> Values:
    """A column of `timelines`."""
    return column(stored(run, "timelines"), name)


def has_column(run: RunData, name: str) -> bool:
    return name in stored(run, "timelines")


def has_hunter(run: RunData) -> bool:
    """Whether the hunter was simulated too."""
    return vars(run)["owner_abilities"] is not None


def main_metric(run: RunData) -> str:
    """The column that leads a report: the total, where the hunter was simulated too."""
    return "total_dps" if has_hunter(run) else "pet_dps"


def percentiles(run: RunData, column: str) -> dict[str, float]:
    """A column's `min`, `p1` to `p99`, and `max`."""
    whole = run.moments(column)
    values = np.percentile(values_of(run, column), _PERCENTILES).tolist()
    between = {f"p{rank}": value for rank, value in zip(_PERCENTILES, values, strict=True)}
    return {"min": whole.min, **between, "max": whole.max}


def timeline_frame(values: Values, columns: Sequence[str], first: int = 0) -> pd.DataFrame:
    """The `timelines` frame of `values`, which are by column and timeline and are not copied."""
    import pandas as pd

    frame = pd.DataFrame(values.T, columns=list(columns), copy=False)
    frame.insert(0, "timeline", np.arange(first, first + len(frame)))
    return frame
