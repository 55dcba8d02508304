"""What every kind of model gives for a run of timelines or matches."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..reports.common import controls
from ..reports.common.statistics import Values


class Sample(NamedTuple):
    # A value for each timeline or match: every metric, `length_s`, and `damage.<name>` for each source of damage.
    columns: dict[str, Values]
    # Works out the means per timeline of `casts`, `hits`, `damage` and so on, by ability. May give nothing.
    abilities: Callable[[], dict[str, dict[str, float]]]
    luck: controls.Luck | None = None  # Only under the controlled estimator.
    # Works out how many timelines it takes to be sure of having seen the rarest proc.
    timelines_for_rare_procs: Callable[[], int] = lambda: 0

    def controlled(self, column: str) -> Values:
        """The values from which a column's mean and its interval are taken. Without luck, the column itself."""
        return controls.controlled(self.columns[column], self.luck)

    def controlled_columns(self, names: Sequence[str]) -> dict[str, Values]:
        """As `controlled`, for several columns in one fit."""
        columns = [self.columns[name] for name in names]
        fitted = columns if self.luck is None else controls.controlled(np.array(columns), self.luck)
        return dict(zip(names, fitted, strict=True))
