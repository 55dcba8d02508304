"""Parts of charts that set means and their intervals side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import style

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def draw_intervals(ax: Axes, rows: pd.DataFrame, colours: Any, dot: float = 22) -> None:
    """Draws a dot at `mean` and a line from `low` to `high`, beside each row's `label`."""
    style.rows(ax, rows["label"].tolist())
    ax.hlines(range(len(rows)), rows["low"], rows["high"], colors=colours, linewidth=1.5)
    ax.scatter(rows["mean"], range(len(rows)), s=dot, c=colours, zorder=3)


def shade_band(ax: Axes, middle: float, reach: float, label: str) -> None:
    """Shades the values within `reach` of `middle`, and names them in the legend."""
    ax.axvspan(middle - reach, middle + reach, color=style.SKY, alpha=0.2, linewidth=0, zorder=0, label=label)
    style.legend(ax)
