"""Histograms of one value for each timeline."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from . import style
from .pictures import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BINS = 50


def distribution(values: np.ndarray, mean: float, unit: str, heading: str = "Distribution") -> Picture:
    """A histogram of one value for each timeline."""

    def draw(ax: Axes) -> None:
        style.dress(ax, heading, unit, "Share of timelines")
        draw_histogram(ax, values, style.BLUE)
        if np.ptp(values):
            low, high = np.percentile(values, [5, 95])
            ax.axvspan(low, high, color=style.SKY, alpha=0.22, linewidth=0, zorder=0, label="Middle 90%")
        ax.axvline(mean, color=style.ORANGE, linewidth=2, label=f"Mean {mean:,.1f}")
        style.legend(ax)

    return Picture(name="distribution", caption="How much one fight differs from the next.", draw=draw)


def draw_histogram(
    ax: Axes, values: np.ndarray, colour: str, bins: int = _MOST_BINS, ticks: int = 6, edges: np.ndarray | None = None
) -> None:
    """Draws the share of the values that falls in each of up to `bins` bins, or between the given `edges`."""
    if edges is None:
        edges = _bin_edges(values, bins)
    share_pct = 100 * np.histogram(values, edges)[0] / len(values)
    ax.fill_between(edges, np.append(share_pct, 0), step="post", color=colour, linewidth=0)
    ax.set_ylim(0, share_pct.max() * 1.06)
    style.numbers(ax.xaxis, ticks=ticks)
    style.numbers(ax.yaxis, grid=True, unit="%", ticks=5)


def _bin_edges(values: np.ndarray, most: int) -> np.ndarray:
    low, high = float(values.min()), float(values.max())
    if high - low > 1e-6 * max(high, 1):
        return np.linspace(low, high, min(max(round(len(values) ** 0.5), 5), most) + 1)
    # All alike: one narrow bar among empty bins, none of which lies wholly below zero.
    width = max(high * 0.002, 0.1)
    edges = high + width * np.arange(-10.5, 11)
    return edges[edges > -width]
