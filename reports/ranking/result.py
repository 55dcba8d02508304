"""Named variants side by side with their intervals: families by DPS, or rules by what they change."""

from __future__ import annotations

import json
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from ..common import page, style
from ..common.base import Described, Saved
from ..common.files import Content
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.pictures import Picture, Size
from ..common.provenance import Provenance, attributed
from ..common.statistics import Z_95
from ..common.summary import Findings, Section, Table
from ..common.text import counted, metric_name, title

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMAT = 1


class Standing(NamedTuple):
    name: str
    detail: str
    value: float
    stderr: float
    percent: float  # Of the best family, or of the scenario as it stands.

    @property
    def margin(self) -> float:
        return Z_95 * self.stderr


def claim(command: str, provenance: Provenance) -> Claim:
    return Claim(command, (REPORT_FILE, f"{command}.json", f"{command}.png"), identity_of(provenance))


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Described, Saved):
    command: ClassVar[str]
    heading: ClassVar[str]

    metric: str
    standings: list[Standing]
    timelines: int
    provenance: Provenance
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        head = {"kind": self.command, "format": FORMAT, "metric": self.metric, "timelines": self.timelines}
        rest = {"results": [standing._asdict() for standing in self.standings], "scenario": self.provenance.scenario}
        return attributed({**head, **rest}, self.provenance, self.notes)

    def _claim(self) -> Claim:
        return claim(self.command, self.provenance)

    def _contents(self) -> Mapping[str, Content]:
        labels = [self._label(row) for row in self.standings]
        left_in = 0.3 + 0.072 * max(map(len, labels), default=0)
        size = Size(left_in + 4.6, 1.1 + 0.22 * len(labels), style.Margins(left=left_in, right=0.7))
        picture = Picture(self.command, f"{self.heading}, with 95% intervals.", self._draw, size)
        report = page.report(self._findings(), [picture], self.provenance.scenario, self.provenance.versions)
        return {f"{self.command}.json": json.dumps(self.to_dict(), indent=1).encode(), **report}

    def _found(self, *sections: Section) -> Findings:
        source = self.provenance
        sample = f"{counted(self.timelines, 'timeline')} each, on the same rolls, seed {source.seed}."
        return Findings(source.name, self.heading, [sample], sections, self.notes, source.facts)

    def _label(self, standing: Standing) -> str:
        return standing.name

    @abstractmethod
    def _draw(self, ax: Axes) -> None: ...

    def _draw_intervals(self, ax: Axes, unit: str, marker: str, sign: str) -> None:
        rows, places = self.standings, range(len(self.standings))
        style.dress(ax, self.heading, f"{unit}, with its 95% interval")
        style.rows(ax, [self._label(row) for row in rows], width=60)
        style.numbers(ax.xaxis, grid=True)
        ax.grid(True, axis="y", color=style.GRID, linewidth=0.5)
        values, margins = [row.value for row in rows], [row.margin for row in rows]
        ax.errorbar(values, places, xerr=margins, fmt=marker, ms=3, color=style.INK, capsize=3, lw=1)
        style.label_margin(ax, [f"{row.percent:{sign}.1f}%" for row in rows])


class FamilyRanking(Ranking):
    command, heading = "families", "Families by DPS"

    def _label(self, standing: Standing) -> str:
        return title(standing.name)

    def _findings(self) -> Findings:
        rows = [
            [title(row.name), f"{row.value:,.2f}", f"{row.margin:.2f}", f"{row.percent:.2f}", row.detail]
            for row in self.standings
        ]
        header = ["Family", metric_name(self.metric), "± 95%", "% of best", "Tree"]
        return self._found(Section("The best first", Table(header, rows)))

    def _draw(self, ax: Axes) -> None:
        self._draw_intervals(ax, metric_name(self.metric), "o", "")


class RuleRanking(Ranking):
    command, heading = "rules", "What each rule is worth"

    def _findings(self) -> Findings:
        rows = [[row.name, f"{row.value:+,.2f}", f"{row.margin:.2f}", f"{row.percent:+.2f}"] for row in self.standings]
        about = Table(["Switch", "About"], [[row.name, row.detail] for row in self.standings])
        return self._found(
            Section("The largest change first", Table(["Switch", metric_name(self.metric), "± 95%", "%"], rows)),
            Section("The disagreements", about, is_prose=True, is_detail=True),
        )

    def _draw(self, ax: Axes) -> None:
        values = [row.value for row in self.standings]
        ax.barh(range(len(values)), values, 0.6, color=[style.BLUE if x > 0 else style.VERMILION for x in values])
        self._draw_intervals(ax, f"{metric_name(self.metric)} gained", "none", "+")
