"""The chart of a ranking: a row for each variant, with its 95% interval."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from ..common import style
from ..common.intervals import shade_band
from ..common.pictures import Picture, Size
from ..common.text import key_title, metric_name, title
from .data import GEAR_HEADING, RULES_HEADING, Middle, RankingData, Standing, families_heading

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TOP_FOR_LEGEND_IN = 0.62


def families(ranking: RankingData, middle: Middle) -> Picture:
    labels = [_family_label(row, middle) for row in ranking.standings]
    caption = f"{families_heading(ranking.metric)}, with 95% intervals, and how far each is from the median."
    size = _size(labels, top=_TOP_FOR_LEGEND_IN)
    return Picture(name="families", caption=caption, draw=partial(_draw_families, ranking, middle, labels), size=size)


def _family_label(row: Standing, middle: Middle) -> str:
    name = style.cut_to(title(row.name), style.LABEL_CHARS)
    return f"{name} (yours)" if row.name == middle.own_family else name


def _draw_families(ranking: RankingData, middle: Middle, labels: list[str], ax: Axes) -> None:
    rows = ranking.standings
    style.dress(ax, families_heading(ranking.metric), f"{metric_name(ranking.metric)}, with its 95% interval")
    _draw_intervals(ax, rows, labels, cap_pt=0)
    colours = [style.VERMILION if middle.is_outside(row) else style.BLUE for row in rows]
    ax.scatter([row.value for row in rows], range(len(rows)), s=16, c=colours, zorder=3)
    style.label_margin(ax, [f"{middle.gap_pct(row):+z.1f}%" for row in rows])

    own = [row.name for row in rows].index(middle.own_family)
    ax.axhspan(own - 0.5, own + 0.5, color=style.ORANGE, alpha=0.25, lw=0, zorder=0.5)
    ax.get_yticklabels()[own].set_fontweight("bold")
    ax.texts[own - len(rows)].set_fontweight("bold")
    ax.text(1, 1, "  From\n  median", transform=ax.transAxes, va="bottom", size=style.SMALL_PT - 1, color=style.MUTED)

    ax.axvline(middle.median, color=style.BLUE, linewidth=1.2, label=f"Median {middle.median:,.1f}")
    shade_band(ax, middle.median, middle.median * middle.band_pct / 100, f"±{middle.band_pct:g}%")
    if apart := [place for place, row in enumerate(rows) if not row.is_tameable]:
        shade: dict[str, Any] = {"color": style.GRID, "alpha": 0.6, "lw": 0, "zorder": 0}
        ax.axhspan(apart[0] - 0.5, apart[-1] + 0.5, label="Needs Beast Mastery", **shade)
    style.legend_under_heading(ax)


def rules(ranking: RankingData) -> Picture:
    return _changes(ranking, "rules", RULES_HEADING, [_rule_label(row.name) for row in ranking.standings])


def gear(ranking: RankingData) -> Picture:
    return _changes(ranking, "gear", GEAR_HEADING, [row.marked(row.name) for row in ranking.standings])


def _changes(ranking: RankingData, name: str, heading: str, labels: list[str]) -> Picture:
    rows = ranking.standings

    def draw(ax: Axes) -> None:
        colours = [style.BLUE if row.value > 0 else style.VERMILION for row in rows]
        ax.barh(range(len(rows)), [row.value for row in rows], 0.6, color=colours)
        style.dress(ax, heading, f"{metric_name(ranking.metric)} gained, with its 95% interval")
        _draw_intervals(ax, rows, labels, cap_pt=3)
        style.label_margin(ax, [f"{row.percent:+.1f}%" for row in rows])

    return Picture(name=name, caption=f"{heading}, with 95% intervals.", draw=draw, size=_size(labels))


def _rule_label(name: str) -> str:
    """`pet_crit: wowsims` is "Pet crit: wowsims"."""
    switch, colon, rule_set = name.partition(":")
    return key_title(switch) + colon + rule_set


def _size(labels: list[str], top: float = style.Margins().top) -> Size:
    """A size that fits every label whole."""
    left_in = 0.35 + 0.075 * style.widest(labels)
    margins = style.Margins(left=left_in, right=0.75, top=top)
    return Size(width_in=left_in + 4.5, height_in=top + 0.7 + 0.22 * len(labels), margins=margins)


def _draw_intervals(ax: Axes, rows: list[Standing], labels: list[str], cap_pt: float) -> None:
    style.rows(ax, labels, width=60)
    style.numbers(ax.xaxis, grid=True)
    ax.grid(True, axis="y", color=style.GRID, linewidth=0.5)
    values = [row.value for row in rows]
    margins = [row.margin for row in rows]
    ax.errorbar(values, range(len(rows)), xerr=margins, fmt="none", color=style.INK, capsize=cap_pt, lw=1)
