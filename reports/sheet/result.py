"""The result of `sheet`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..common import checksums, page
from ..common.base import Charted, Described, Saved
from ..common.files import Content
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.pictures import Picture
from ..common.provenance import Provenance, attributed
from ..common.summary import Findings
from . import charts, views
from .data import RankEntry, SheetData

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
SHEET_FILE = "sheet.json"


class FamilySheet(SheetData, Described, Charted, Saved):
    """One family, described and measured.

    Attributes
    ----------
    family : str
    metric : str
        The column by which it is ranked.
    spells : list of SpellEntry
        Each spell's `name`, `role`, `rank`, `usage` and `effect`, in words.
    run : Result
        The family's own timelines.
    ranking : Ranking or None
        Every hunter pet family in the same scenario. None for another class's pet.
    """

    @property
    def ranks(self) -> pd.DataFrame:
        """A row for each rank of each spell: its `spell`, `rank`, `level` and `effect`."""
        import pandas as pd

        rows = [(spell.name, *rank) for spell in self.spells for rank in spell.ranks]
        return pd.DataFrame(rows, columns=["spell", *RankEntry._fields])

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        figures = {
            "kind": "sheet",
            "format": FORMAT,
            "family": self.family,
            "metric": self.metric,
            "standing": self.standing._asdict() if self.standing else None,
            "spells": [spell._asdict() | {"ranks": [rank._asdict() for rank in spell.ranks]} for spell in self.spells],
            "abilities": self.run.abilities.to_dict("index"),
            "families": self.ranking.to_dict()["results"] if self.ranking else [],
            "scenario": self.run.provenance.scenario,
        }
        return checksums.with_checksum(attributed(figures, self.run.provenance, views.notes(self)))

    def _findings(self) -> Findings:
        return views.findings(self)

    def _pictures(self) -> list[Picture]:
        return charts.of(self)

    def _claim(self) -> Claim:
        return claim(self.run.provenance)

    def _contents(self) -> Mapping[str, Content]:
        source = self.run.provenance
        report = page.report(self._findings(), self._pictures(), source.scenario, source.versions)
        return {SHEET_FILE: checksums.json_file(self.to_dict()), **report}


def claim(provenance: Provenance) -> Claim:
    names = (REPORT_FILE, SHEET_FILE, *(f"{name}.png" for name in charts.NAMES))
    return Claim(command="sheet", names=names, identity=identity_of(provenance))
