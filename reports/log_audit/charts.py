"""The chart of a log's hits over the model's ranges."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..common import style
from ..common.pictures import Picture, Size
from ..common.text import title
from .data import ChartedHit, HitChart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAME = "hits"
_OUTCOMES = ("hit", "crit", "tick")  # In the order of their rows.
_ROW_IN = 0.7
_ROW_FILLED = 0.8  # The part of a row's height that its hits take.
_ROUNDING = 1  # Damage by which a hit may pass the end of its range.


def picture(chart: HitChart) -> Picture:
    rows = _rows(chart.hits)
    margins = style.Margins(left=style.label_margin_in(list(rows)), right=1.1, top=0.65)
    size = Size(width_in=6.4, height_in=margins.top + margins.bottom + _ROW_IN * max(len(rows), 2), margins=margins)
    caption = "Each logged hit and tick, over the model's range under the auras that were up."
    return Picture(name=NAME, caption=caption, draw=partial(_draw, chart.heading, rows), size=size)


def _rows(hits: list[ChartedHit]) -> dict[str, list[ChartedHit]]:
    """The hits by their row's label. Within a row they are ordered by range, so that equal ranges form one bar."""
    rows = defaultdict(list)
    for hit in sorted(hits, key=lambda hit: (hit.attack != "melee", hit.attack, _OUTCOMES.index(hit.outcome), hit.low)):
        rows[f"{title(hit.attack)} {hit.outcome}"].append(hit)
    return rows


def _draw(heading: str, rows: dict[str, list[ChartedHit]], ax: Axes) -> None:
    style.dress(ax, x="Damage, before resists, blocks and absorbs")
    ax.set_title(
        style.literal(heading), loc="left", y=1, pad=26, size=style.FONT_PT + 1, weight="bold", color=style.INK
    )
    counts = []
    for row, hits in enumerate(rows.values()):
        damage, low, high = np.array([(hit.damage, hit.low, hit.high) for hit in hits]).T
        edges = row + _ROW_FILLED * (np.linspace(0, 1, len(hits) + 1) - 0.5)
        middles = (edges[1:] + edges[:-1]) / 2
        is_outside = (damage < low - _ROUNDING) | (damage > high + _ROUNDING)
        hidden = "_" if row else ""  # The legend leaves out a label that starts so.
        ends = np.repeat(low - 0.5, 2), np.repeat(high + 0.5, 2)
        ax.fill_betweenx(np.repeat(edges, 2)[1:-1], *ends, color=style.SKY, alpha=0.4, lw=0, label=f"{hidden}Model")
        ax.plot(damage[~is_outside], middles[~is_outside], ".", ms=3, color=style.INK, label=f"{hidden}Logged")
        ax.plot(damage[is_outside], middles[is_outside], "x", ms=4, color=style.VERMILION, label=f"{hidden}Outside it")
        counts.append(f"{is_outside.sum():,} of {len(hits):,} out")
    style.rows(ax, list(rows))
    style.numbers(ax.xaxis, grid=True)
    style.label_margin(ax, counts)
    style.legend(ax)
