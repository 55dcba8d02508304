"""Named variants side by side with their intervals: families by DPS, or rules by what they change."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from ..common import checksums, page
from ..common.base import Charted, Described, Saved
from ..common.files import Content
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.pictures import Picture
from ..common.provenance import Provenance, attributed
from ..common.summary import Findings
from . import charts, views
from .data import Middle, RankingData, Standing

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1


class Ranking(RankingData, Described, Charted, Saved):
    """The result of `families`, `rules` or `gear`.

    Attributes
    ----------
    metric : str
        The column by which it ranks.
    standings : list of Standing
        The rows of `results`, as named tuples.
    timelines : int
        How many were simulated for each row.
    estimator : str
        How the means were worked out: "plain" or "controlled".
    notes : list of str
    provenance : Provenance
        The `scenario`, `seed` and `versions`.
    """

    _command: ClassVar[str]

    @property
    def results(self) -> pd.DataFrame:
        """A row for each variant, in order, with the fields of a `Standing`."""
        import pandas as pd

        return pd.DataFrame(self.standings, columns=list(Standing._fields))

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        figures = {
            "kind": self._command,
            "format": FORMAT,
            "metric": self.metric,
            "timelines": self.timelines,
            "estimator": self.estimator,
            "results": [standing._asdict() for standing in self.standings],
            "scenario": self.provenance.scenario,
        }
        return checksums.with_checksum(attributed(figures, self.provenance, self.notes))

    def _claim(self) -> Claim:
        return claim(self._command, self.provenance)

    def _contents(self) -> Mapping[str, Content]:
        report = page.report(self._findings(), self._pictures(), self.provenance.scenario, self.provenance.versions)
        return {f"{self._command}.json": checksums.json_file(self.to_dict()), **report}


@dataclass(frozen=True, eq=False, repr=False)
class FamilyRanking(Ranking):
    _command = "families"
    _middle: Middle = field(kw_only=True)
    _has_best_builds: bool = field(default=False, kw_only=True)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return checksums.with_checksum(super().to_dict() | self._middle._asdict())

    def _claim(self) -> Claim:
        return families_claim(self.provenance, self._has_best_builds)

    def _findings(self) -> Findings:
        return views.family_findings(self, self._middle)

    def _pictures(self) -> list[Picture]:
        return [charts.families(self, self._middle)]


class RuleRanking(Ranking):
    _command = "rules"

    def _findings(self) -> Findings:
        return views.rule_findings(self)

    def _pictures(self) -> list[Picture]:
        return [charts.rules(self)]


class GearRanking(Ranking):
    _command = "gear"

    def _claim(self) -> Claim:
        return gear_claim(self.provenance, (row.detail for row in self.standings))

    def _findings(self) -> Findings:
        return views.gear_findings(self)

    def _pictures(self) -> list[Picture]:
        return [charts.gear(self)]


def claim(command: str, provenance: Provenance, terms: Mapping[str, Any] | None = None) -> Claim:
    """The files of a ranking. `terms` are whatever decides it besides the scenario."""
    names = (REPORT_FILE, f"{command}.json", f"{command}.png")
    return Claim(command=command, names=names, identity=identity_of(provenance) | dict(terms or {}))


def families_claim(provenance: Provenance, best_builds: bool) -> Claim:
    return claim("families", provenance, {"choice of builds": best_builds})


def gear_claim(provenance: Provenance, items: Iterable[str]) -> Claim:
    return claim("gear", provenance, {"list of items": sorted(items)})
