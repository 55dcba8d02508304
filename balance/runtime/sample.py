"""What every kind of model gives for a run of timelines or matches."""

from collections.abc import Callable
from typing import NamedTuple

from ..reports.common.statistics import Values


class Sample(NamedTuple):
    # A value for each timeline or match: every metric, `length_s`, and `damage.<name>` for each source of damage.
    columns: dict[str, Values]
    # Works out the means per timeline of `casts`, `hits`, `damage` and so on, by ability. May give nothing.
    abilities: Callable[[], dict[str, dict[str, float]]]
