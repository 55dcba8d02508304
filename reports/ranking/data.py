"""The plain data of a ranking, which its views and charts take."""

import statistics
from dataclasses import dataclass
from typing import NamedTuple

from ..common.provenance import Provenance
from ..common.statistics import Z_95
from ..common.text import metric_name

RULES_HEADING = "What each rule is worth"
GEAR_HEADING = "What each item gives, beside what is worn"


class Standing(NamedTuple):
    """One variant's row in a ranking."""

    name: str
    detail: str
    value: float  # A family's DPS, or the DPS that a rule adds.
    stderr: float
    percent: float  # Of the best tameable family, or of the scenario as it stands.
    is_tameable: bool = True  # False for a family that the scenario's hunter cannot tame.
    is_current: bool = False  # The scenario's own family, or the item that is worn.

    def marked(self, label: str) -> str:
        """A label for the row, which says so if it is the current one."""
        return f"{label} (yours)" if self.is_current else label

    @property
    def margin(self) -> float:
        """Half the 95% interval of the value."""
        return Z_95 * self.stderr


@dataclass(frozen=True, eq=False, repr=False)
class RankingData:
    metric: str
    standings: list[Standing]
    timelines: int  # For each variant.
    provenance: Provenance
    notes: list[str]
    estimator: str = "plain"


class Middle(NamedTuple):
    """The middle of the families, exotic ones included, and the band around it."""

    median: float
    band_pct: float
    own_family: str  # The scenario's.

    @classmethod
    def of(cls, standings: list[Standing], band_pct: float, own_family: str) -> "Middle":
        return cls(statistics.median(row.value for row in standings), band_pct, own_family)

    def gap_pct(self, row: Standing) -> float:
        """How far a family is from the median."""
        return 100 * (row.value / self.median - 1) if self.median else 0.0

    def is_outside(self, row: Standing) -> bool:
        return abs(self.gap_pct(row)) > self.band_pct


def families_heading(metric: str) -> str:
    return "Families by DPS" if metric in ("pet_dps", "total_dps") else f"Families: {metric_name(metric)}"
