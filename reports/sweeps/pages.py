"""What a sweep or an analysis has to say, written once and shown on a terminal, in a notebook or as a page."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import page, style
from ..storage import REPORT_FILE
from ..summary import Table
from ..text import plain, shortened, title

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from rich.console import Console


_ROW_IN = 0.22


class Picture(NamedTuple):
    file: str
    caption: str
    draw: Callable[[Axes], None]
    size: tuple[float, float, style.Margins] = (style.WIDTH_IN, style.HEIGHT_IN, style.Margins())

    def plot(self, ax: Axes | None) -> Axes:
        """Draw on `ax`, or on a new pyplot figure."""
        ax = ax or style.notebook_figure(*self.size).add_subplot()
        self.draw(ax)
        return ax

    def png(self) -> bytes:
        with style.defaults():
            figure = style.new_figure(*self.size)
            self.draw(figure.add_subplot())
            return style.png(figure)


def size_for_rows(labels: list[str], **margins: float) -> tuple[float, float, style.Margins]:
    """Of a chart that grows to fit its rows."""
    room = style.Margins(left=max(style.label_margin_in(labels), 0.75), **margins)
    return style.WIDTH_IN, max(room.top + room.bottom + _ROW_IN * len(labels), 2.4), room


class Findings(NamedTuple):
    name: str
    headline: str
    lines: list[str]
    tables: dict[str, Table]  # By heading.
    notes: list[str]
    code: str = ""  # For the reader to copy.

    def print(self, console: Console) -> None:
        from .. import terminal

        console.print(terminal.printable(f"{self.name}: {self.headline}", console, "bold"))
        for line in self.lines:
            console.print(terminal.printable(line, console))
        for heading, content in self.tables.items():
            console.print()
            console.print(terminal.printable(heading, console, "bold"), end="")
            terminal.print_table(content, console)
        terminal.print_notes(self.notes, console)
        if self.code:
            console.print(f"\n{self.code}", end="", soft_wrap=True, markup=False, highlight=False)

    def card(self) -> str:
        return page.render("findings_card.html", findings=self)

    def files(self, pictures: Sequence[Picture], facts: Mapping[str, Any], scenario: Any) -> dict[str, bytes]:
        """The charts and the page, by file name."""
        images = {picture.file: picture.png() for picture in pictures}
        figures = [(images[picture.file], picture.caption) for picture in pictures]
        html = page.render("findings.html", findings=self, figures=figures, facts=facts, scenario=scenario)
        return {**images, REPORT_FILE: html.encode()}


def metric_name(metric: str) -> str:
    return title(metric).replace("Dps", "DPS").replace("Hps", "HPS")


def value_text(value: Any) -> str:
    """A swept value, for a label."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:,.5g}"
    return f"{value:,}" if isinstance(value, Integral) and not isinstance(value, bool) else shortened(plain(value), 60)


def with_margin(mean: float, margin: float, sign: str = "") -> str:
    """To the decimals that show two digits of the margin."""
    if not margin > 0:
        return f"{mean:{sign},.6g}"
    decimals = min(max(1 - math.floor(math.log10(margin)), 0), 6)
    return f"{mean:{sign},.{decimals}f} ± {margin:,.{decimals}f}"
