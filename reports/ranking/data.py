"""The plain data of a ranking, which its views and charts take."""

from dataclasses import dataclass
from typing import NamedTuple

from ..common.provenance import Provenance
from ..common.statistics import Z_95
from ..common.text import metric_name

RULES_HEADING = "What each rule is worth"


class Standing(NamedTuple):
    """One variant's row in a ranking."""

    name: str
    detail: str
    value: float  # A family's DPS, or the DPS that a rule adds.
    stderr: float
    percent: float  # Of the best tameable family, or of the scenario as it stands.
    is_tameable: bool = True  # False for a family that the scenario's hunter cannot tame.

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


def families_heading(metric: str) -> str:
    return "Families by DPS" if metric in ("pet_dps", "total_dps") else f"Families: {metric_name(metric)}"
