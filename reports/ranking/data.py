"""The plain data of a ranking, which its views and charts take."""

from dataclasses import dataclass
from typing import NamedTuple

from ..common.provenance import Provenance
from ..common.statistics import Z_95

FAMILIES_HEADING = "Families by DPS"
RULES_HEADING = "What each rule is worth"


class Standing(NamedTuple):
    """One variant's row in a ranking."""

    name: str
    detail: str
    value: float  # A family's DPS, or the DPS that a rule adds.
    stderr: float
    percent: float  # Of the best family, or of the scenario as it stands.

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
