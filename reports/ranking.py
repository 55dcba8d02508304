"""Named variants side by side with their intervals: families by DPS, or rules by what they change."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import files, page, style, summary
from .provenance import Provenance
from .text import counted, title

if TYPE_CHECKING:
    from rich.console import Console

FORMAT = 1
Z_95 = 1.959964


class Standing(NamedTuple):
    name: str
    detail: str
    value: float
    stderr: float
    percent: float  # Of the best family, or of the scenario as it stands.


@dataclass(frozen=True)
class Ranking:
    kind: str  # "families" or "rules".
    metric: str
    standings: list[Standing]
    timelines: int
    provenance: Provenance
    notes: list[str]

    @property
    def _is_change(self) -> bool:
        return self.kind == "rules"

    @property
    def _unit(self) -> str:
        name = self.metric.replace("_dps", " DPS")
        return f"Change in {name}" if self._is_change else name[0].upper() + name[1:]

    @property
    def _heading(self) -> str:
        return "What each rule is worth" if self._is_change else "Families by DPS"

    @property
    def _sample(self) -> str:
        return f"{counted(self.timelines, 'timeline')} each, on the same rolls, seed {self.provenance.seed}"

    def _label(self, standing: Standing) -> str:
        return standing.name if self._is_change else title(standing.name)

    def to_dict(self) -> dict[str, Any]:
        source = self.provenance
        head = {"kind": self.kind, "format": FORMAT, "metric": self.metric, "timelines": self.timelines}
        rest = {"notes": self.notes, "scenario": source.scenario, "seed": source.seed, "versions": source.versions}
        return {**head, "results": [standing._asdict() for standing in self.standings], **rest}

    def _table(self) -> summary.Table:
        sign = "+" if self._is_change else ""
        header = [
            "Switch" if self._is_change else "Family",
            self._unit,
            "± 95%",
            "%" if self._is_change else "% of best",
        ]
        rows = [
            [self._label(row), f"{row.value:{sign},.2f}", f"{Z_95 * row.stderr:.2f}", f"{row.percent:{sign}.2f}"]
            + [row.detail] * (not self._is_change)
            for row in self.standings
        ]
        return summary.Table(header + ["Tree"] * (not self._is_change), rows)

    def print(self, console: Console) -> None:
        from .terminal import print_notes, print_table

        console.print(f"{self._heading}: {self._sample}", markup=False)
        print_table(self._table(), console)
        print_notes(self.notes, console)

    def chart(self) -> bytes:
        labels = [self._label(row) for row in self.standings]
        values, margins = [row.value for row in self.standings], [Z_95 * row.stderr for row in self.standings]
        left_in = 0.3 + 0.072 * max(map(len, labels), default=0)
        with style.defaults():
            figure = style.new_figure(left_in + 4.6, 1.1 + 0.22 * len(labels), style.Margins(left=left_in, right=0.7))
            ax = figure.subplots()
            style.dress(ax, self._heading, f"{self._unit}, with its 95% interval")
            style.rows(ax, labels)
            ax.set_yticks(range(len(labels)), [style.literal(label, 60) for label in labels])
            style.numbers(ax.xaxis, grid=True)
            ax.grid(True, axis="y", color=style.GRID, linewidth=0.5)
            if self._is_change:
                ax.barh(
                    range(len(labels)), values, 0.6, color=[style.BLUE if x > 0 else style.VERMILION for x in values]
                )
            marker = "none" if self._is_change else "o"
            ax.errorbar(values, range(len(labels)), xerr=margins, fmt=marker, ms=3, color=style.INK, capsize=3, lw=1)
            for position, row in enumerate(self.standings):
                text = f"{row.percent:+.1f}%" if self._is_change else f"{row.percent:.1f}%"
                ax.text(
                    1.02,
                    position,
                    text,
                    transform=ax.get_yaxis_transform(),
                    va="center",
                    size=style.SMALL_PT,
                    color=style.MUTED,
                )
            return style.png(figure)

    def save(self, folder: Path, overwrite: bool) -> Path:
        """Writes its figures as JSON, its chart and its page, and gives the page's path."""
        data, image, report = (f"{self.kind}.{suffix}" for suffix in ("json", "png", "html"))
        content = json.dumps(self.to_dict(), indent=1).encode()
        taken = files.occupied(folder, (data, image, report))
        if taken and not overwrite and not files.holds(folder / data, content):
            raise files.refusal(folder / taken[0], "holds something else")
        chart = self.chart()
        details = {row.name: row.detail for row in self.standings} if self._is_change else {}
        values = {"heading": self._heading, "sample": self._sample, "table": self._table(), "details": details}
        html = page.render("ranking.html", provenance=self.provenance, notes=self.notes, chart=chart, **values)
        files.write_all(folder, {data: content, image: chart, report: html.encode()})
        return folder / report
