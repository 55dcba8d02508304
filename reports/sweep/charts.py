"""The charts of a sweep. Each function gives those of its kind that suit the axes, the most telling first."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common import style
from ..common.pictures import Picture, Size, size_for_rows
from ..common.statistics import Z_95
from ..common.text import metric_name
from .layout import Axis, Layout

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

COLOURS = (style.BLUE, style.ORANGE, style.GREEN, style.VERMILION, style.PURPLE, style.SKY)
_MOST_ROWS = 48
_MOST_COLUMNS = 24
_MOST_LINES = 100
_MOST_POINTS = 5000


def _averaged(keys: list[str]) -> str:
    return f" Averaged over {', '.join(keys)}." if keys else ""


def _name(kind: str, number: int) -> str:
    return f"{kind}_{number + 1}" if number else kind


def heat_maps(layout: Layout, cells: pd.DataFrame) -> list[Picture]:
    if len(layout.axes) < 2:
        return []
    down = layout.band or layout.axes[0]
    across = [axis for axis in layout.axes if axis != down]
    if len(across) > 2 or math.prod(axis.size for axis in across) > _MOST_COLUMNS:
        across = [max(across, key=lambda axis: axis.size)]
    keys = [axis.positions(cells) for axis in (down, *across)]
    grid = cells["gap_pct" if layout.band else layout.mean].groupby(keys).mean().unstack(list(range(1, len(keys))))
    grid = grid.sort_index(axis=1)
    if not down.numeric:
        grid = grid.loc[grid.mean(axis=1).sort_values(ascending=False, kind="stable").index]
    values = [axis.values(cells) for axis in across]
    columns = [
        ", ".join(axis.text(known[at]) for axis, known, at in zip(across, values, np.atleast_1d(place), strict=True))
        for place in grid.columns
    ]
    labels = [down.text(value) for value in down.values(cells)[grid.index]]
    bottom = 0.6 + 0.05 * min(max(map(len, columns)), style.LABEL_CHARS) * _slanted(columns)
    width, height, margins = size_for_rows(labels[:_MOST_ROWS], right=0.85, bottom=bottom)
    shows = f"{metric_name(layout.metric)} by {', '.join(axis.key for axis in (down, *across))}"
    band = f", in percent from the median {layout.peers}. Boxed: beyond {layout.band_pct:g}%" if layout.band else ""
    draw = partial(_draw_heat_map, layout, grid.to_numpy(), labels, columns, down, across)
    size = Size(width + 1, max(height, style.HEIGHT_IN), margins._replace(left=margins.left + 0.2 * down.numeric))
    return [Picture("heat_map", f"{shows}{band}.{_averaged(layout.others(down, *across))}", draw, size)]


def _slanted(columns: list[str]) -> bool:
    return max(map(len, columns)) * min(len(columns), _MOST_COLUMNS) > 58


def _draw_heat_map(
    layout: Layout, grid: Any, labels: list[str], columns: list[str], down: Axis, across: list[Axis], ax: Axes
) -> None:
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.patches import Rectangle

    name = metric_name(layout.metric)
    heading = f"{name} against the median {layout.peers}" if layout.band else name
    style.dress(ax, heading, ", ".join(axis.key for axis in across), down.key if down.numeric else "")
    ax.spines["bottom"].set_visible(False)
    reach = max(float(np.nanmax(np.abs(grid), initial=0)), layout.band_pct)
    tints = [style.SKY, "white", style.ORANGE] if layout.band else ["#F3F8FC", style.SKY]
    limits: dict[str, Any] = {"vmin": -reach, "vmax": reach} if layout.band else {}
    palette = LinearSegmentedColormap.from_list("sweep", tints).with_extremes(bad=style.GRID)
    image = ax.imshow(grid, palette, aspect="auto", interpolation="nearest", **limits)
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.025, 1)))
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0, labelsize=style.SMALL_PT, labelcolor=style.INK)
    style.numbers(bar.ax.yaxis, unit="%" if layout.band else "")
    for axis, names, most in ((ax.yaxis, labels, _MOST_ROWS), (ax.xaxis, columns, _MOST_COLUMNS)):
        step = math.ceil(len(names) / most)
        axis.set_ticks(range(0, len(names), step), [style.literal(text, style.LABEL_CHARS) for text in names[::step]])
    if _slanted(columns):
        for text in ax.get_xticklabels():
            text.set(rotation=40, ha="right", rotation_mode="anchor")
    if down.numeric:
        ax.invert_yaxis()
    if len(labels) > _MOST_ROWS or len(columns) > _MOST_COLUMNS:
        return
    for (row, column), value in np.ndenumerate(grid):
        outside = layout.band is not None and abs(value) > layout.band_pct
        if outside:
            ax.add_patch(Rectangle((column - 0.46, row - 0.44), 0.92, 0.88, fill=False, color=style.INK, linewidth=0.6))
        if len(columns) <= 12 and not math.isnan(value):
            figure = f"{round(value, 1) + 0:+.1f}" if layout.band else f"{value:,.{0 if abs(value) >= 100 else 2}f}"
            weight = "bold" if outside else "normal"
            ax.text(column, row, figure, ha="center", va="center_baseline", size=7.5, color=style.INK, weight=weight)


def rankings(layout: Layout, cells: pd.DataFrame) -> list[Picture]:
    named = sorted((axis for axis in layout.axes if not axis.numeric), key=lambda axis: axis != layout.band)
    return [_ranking(layout, cells, axis, number) for number, axis in enumerate(named[:3])]


def _ranking(layout: Layout, cells: pd.DataFrame, axis: Axis, number: int) -> Picture:
    import pandas as pd

    groups, others, name = cells.groupby(axis.positions(cells)), layout.others(axis), metric_name(layout.metric)
    if relative := axis == layout.band and bool(others):
        rows = pd.DataFrame(groups["gap_pct"].agg(mean="mean", low="min", high="max"))
        caption = f"{name} from the median {layout.peers}: the mean and the range over {', '.join(others)}."
    else:
        mean, margin = groups[layout.mean].mean(), Z_95 * groups[layout.stderr].mean()
        rows = pd.DataFrame({"mean": mean, "low": mean - margin, "high": mean + margin})
        caption = f"{name} by {axis.key}, with 95% intervals.{_averaged(others)}"
    middle = 0.0 if relative else float(rows["mean"].median())
    reach = layout.band_pct * (1 if relative else middle / 100) if axis == layout.band else math.inf
    rows = rows.assign(label=axis.values(cells).map(axis.text)).sort_values("mean", ascending=False, kind="stable")
    if len(rows) > _MOST_ROWS:
        caption += f" The top and bottom {_MOST_ROWS // 2} of {len(rows):,}."
        rows = pd.concat([rows.head(_MOST_ROWS // 2), rows.tail(_MOST_ROWS // 2)])

    def draw(ax: Axes) -> None:
        style.dress(ax, "Ranking", f"{name} against the median {layout.peers}" if relative else name)
        draw_intervals(ax, rows, np.where((rows["mean"] - middle).abs() > reach, style.VERMILION, style.BLUE))
        style.numbers(ax.xaxis, grid=True, unit="%" if relative else "")
        if axis == layout.band:
            shade_band(ax, middle, reach, f"Within {layout.band_pct:g}%")

    return Picture(_name("ranking", number), caption, draw, size_for_rows(rows["label"].tolist()))


def draw_intervals(ax: Axes, rows: pd.DataFrame, colours: Any, dot: float = 22) -> None:
    """A dot at `mean` and a line from `low` to `high`, beside each `label`."""
    style.rows(ax, rows["label"].tolist())
    ax.hlines(range(len(rows)), rows["low"], rows["high"], colors=colours, linewidth=1.5)
    ax.scatter(rows["mean"], range(len(rows)), s=dot, c=colours, zorder=3)


def shade_band(ax: Axes, middle: float, reach: float, label: str) -> None:
    ax.axvspan(middle - reach, middle + reach, color=style.SKY, alpha=0.2, linewidth=0, zorder=0, label=label)
    style.legend(ax)


def curves(layout: Layout, cells: pd.DataFrame) -> list[Picture]:
    pictures: list[Picture] = []
    name = metric_name(layout.metric)
    for axis in sorted((axis for axis in layout.axes if axis.numeric), key=lambda axis: -axis.size)[:3]:
        rest = [other for other in layout.axes if other != axis and other.size <= _MOST_LINES]
        series = min(rest, key=lambda other: (other != layout.band, other.numeric, other.size), default=None)
        caption = f"{name} against {axis.key}{f', a line for each {series.key}' if series else ''}."
        caption += _averaged(layout.others(axis, series))
        size = Size(margins=style.Margins(right=1.45 if series else 0.2))
        draw = partial(_draw_curves, layout, cells, axis, series)
        pictures.append(Picture(_name("curves", len(pictures)), caption, draw, size))
    for key in layout.sampled[:8]:
        caption = f"{name} against {key}, a dot for each cell{' of a sample' if len(cells) > _MOST_POINTS else ''}."
        pictures.append(Picture(_name("curves", len(pictures)), caption, partial(_draw_scatter, layout, cells, key)))
    return pictures


def _dress_curves(layout: Layout, key: str, ax: Axes) -> None:
    name = metric_name(layout.metric)
    style.dress(ax, f"{name} by {key.rpartition('.')[2].replace('_', ' ')}", key, name)
    style.numbers(ax.xaxis, ticks=5)
    style.numbers(ax.yaxis, grid=True)


def _draw_curves(layout: Layout, cells: pd.DataFrame, axis: Axis, series: Axis | None, ax: Axes) -> None:
    _dress_curves(layout, axis.key, ax)
    lines = [group for _, group in cells.groupby(series.positions(cells))] if series else [cells]
    lines.sort(key=lambda group: -group[layout.mean].mean())
    named = list(range(len(lines)))
    if len(lines) > len(COLOURS):  # The rest are grey.
        named = [0, 1, len(lines) // 2, len(lines) - 2, len(lines) - 1]
    for rank, group in enumerate(lines):
        points = group.groupby(axis.key)[[layout.mean, layout.stderr]].mean()
        x, mean, margin = points.index, points[layout.mean], Z_95 * points[layout.stderr]
        if rank not in named:
            ax.plot(x, mean, color="#C3CAD1", linewidth=0.7, zorder=1)
            continue
        colour = COLOURS[named.index(rank)]
        # A leading space, as Matplotlib leaves out a label that begins with an underscore.
        label = " " + style.literal(series.text(group[series.key].iloc[0]), 14) if series else None
        ax.plot(x, mean, color=colour, linewidth=1.6, marker="o" if len(x) <= 20 else "", markersize=3, label=label)
        ax.fill_between(x, mean - margin, mean + margin, color=colour, alpha=0.2, linewidth=0)
    if series:
        heading = style.literal(series.key.rpartition(".")[2], 18)
        style.legend(ax, loc="upper left", ncols=1, title=heading, title_fontsize=style.SMALL_PT, alignment="left")


def _draw_scatter(layout: Layout, cells: pd.DataFrame, key: str, ax: Axes) -> None:
    _dress_curves(layout, key, ax)
    shown = cells.sample(min(len(cells), _MOST_POINTS), random_state=0)
    ax.scatter(shown[key], shown[layout.mean], s=9, color=style.BLUE, alpha=0.55, linewidths=0)
