"""The chart of a ranking: a row for each variant, with its 95% interval."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..common import style
from ..common.pictures import Picture, Size
from ..common.text import metric_name, title
from .data import RULES_HEADING, RankingData, Standing, families_heading

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def families(ranking: RankingData) -> Picture:
    rows = ranking.standings
    labels = [title(row.name) for row in rows]
    heading = families_heading(ranking.metric)

    def draw(ax: Axes) -> None:
        style.dress(ax, heading, f"{metric_name(ranking.metric)}, with its 95% interval")
        _draw_intervals(ax, rows, labels, marker="o")
        style.label_margin(ax, [f"{row.percent:.1f}%" for row in rows])
        if apart := [place for place, row in enumerate(rows) if not row.is_tameable]:
            shade: dict[str, Any] = {"color": style.GRID, "alpha": 0.6, "lw": 0, "zorder": 0}
            ax.axhspan(apart[0] - 0.5, apart[-1] + 0.5, label="Needs Beast Mastery", **shade)
            style.legend(ax)

    return Picture(name="families", caption=f"{heading}, with 95% intervals.", draw=draw, size=_size(labels))


def rules(ranking: RankingData) -> Picture:
    rows = ranking.standings
    labels = [row.name for row in rows]

    def draw(ax: Axes) -> None:
        colours = [style.BLUE if row.value > 0 else style.VERMILION for row in rows]
        ax.barh(range(len(rows)), [row.value for row in rows], 0.6, color=colours)
        style.dress(ax, RULES_HEADING, f"{metric_name(ranking.metric)} gained, with its 95% interval")
        _draw_intervals(ax, rows, labels, marker="none")
        style.label_margin(ax, [f"{row.percent:+.1f}%" for row in rows])

    return Picture(name="rules", caption=f"{RULES_HEADING}, with 95% intervals.", draw=draw, size=_size(labels))


def _size(labels: list[str]) -> Size:
    """A size that fits every label whole."""
    left_in = 0.3 + 0.072 * max(map(len, labels), default=0)
    margins = style.Margins(left=left_in, right=0.7)
    return Size(width_in=left_in + 4.6, height_in=1.1 + 0.22 * len(labels), margins=margins)


def _draw_intervals(ax: Axes, rows: list[Standing], labels: list[str], marker: str) -> None:
    style.rows(ax, labels, width=60)
    style.numbers(ax.xaxis, grid=True)
    ax.grid(True, axis="y", color=style.GRID, linewidth=0.5)
    values = [row.value for row in rows]
    margins = [row.margin for row in rows]
    ax.errorbar(values, range(len(rows)), xerr=margins, fmt=marker, ms=3, color=style.INK, capsize=3, lw=1)
