"""The charts of a sweep: heat maps for two or more axes, rankings for names, and curves for numbers."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..common import spread_chart, style
from ..common.intervals import draw_intervals, shade_band
from ..common.pictures import Picture, Size, size_for_rows
from ..common.spread import Point
from ..common.statistics import Z_95, Values
from ..common.text import key_title, key_words, metric_name
from .data import Axis, Layout, SweepData

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.gridspec import GridSpecBase

_MOST_ROWS = 48
_MOST_COLUMNS = 24
_MOST_LINES = 100
_MOST_PANELS = 16
_PANELS_IN_A_ROW = 4
_MOST_POINTS = 5000
_FIGURE_PT = 7.5
_DIGIT_IN = 0.066  # At that size.
_HEADING_CHARS = 46
_PANEL_CHARS = 33
_UPRIGHT_CHARS = 58  # Column labels that need more room than this, side by side, are slanted.


def pictures(sweep: SweepData) -> list[Picture]:
    """The charts that suit a sweep's axes, the most telling first."""
    layout = sweep.layout
    cells = sweep.measured
    if cells.empty:
        return []
    heat_maps = [_heat_map(layout, cells)] if len(layout.axes) >= 2 else []
    rankings = _rankings(layout, cells)
    curves = _curves(layout, cells)
    few_lines = len(layout.axes) == 2 and min(axis.size for axis in layout.axes) <= len(style.LINE_COLOURS)
    long_axis = any(axis.numeric and axis.size > len(style.LINE_COLOURS) for axis in layout.axes)
    rest = [*curves, *heat_maps, *rankings] if few_lines and long_axis else [*heat_maps, *rankings, *curves]
    return [*_spread_against_goal(sweep), *rest]


def _spread_against_goal(sweep: SweepData) -> list[Picture]:
    goal_pct = sweep.manifest.spread_pct
    if not goal_pct or (spreads := sweep.spreads).empty:
        return []
    widest = spreads.sort_values("spread_pct", ascending=False, kind="stable").head(_MOST_POINTS).sort_index()
    keys = sweep.layout.other_keys(sweep.layout.band)
    points: list[Point] = [{key: row[key] for key in keys} for row in widest.to_dict("records")]
    return [spread_chart.against_goal("spread", points, widest["spread_pct"].to_numpy(), goal_pct)]


def _listed(keys: Iterable[str]) -> str:
    return ", ".join(map(key_words, keys))


def _averaged(keys: list[str]) -> str:
    return f" Averaged over {_listed(keys)}." if keys else ""


def _name(kind: str, number: int) -> str:
    return f"{kind}_{number + 1}" if number else kind


class _HeatMap(NamedTuple):
    values: Values  # By row and column.
    row_labels: list[str]
    column_labels: list[str]
    down: Axis
    across: list[Axis]

    @property
    def slanted(self) -> bool:
        """Whether the column labels are too long to stand side by side."""
        labels = self.column_labels
        return style.widest(labels) * min(len(labels), _MOST_COLUMNS) > _UPRIGHT_CHARS

    @property
    def has_room_for_figures(self) -> bool:
        return len(self.row_labels) <= _MOST_ROWS and len(self.column_labels) <= _MOST_COLUMNS


def _arranged(layout: Layout, cells: pd.DataFrame) -> _HeatMap:
    """The cells in rows and columns, averaged over any axis for which there is no room."""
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
        " / ".join(axis.text(known[at]) for axis, known, at in zip(across, values, np.atleast_1d(place), strict=True))
        for place in grid.columns
    ]
    labels = [down.text(value) for value in down.values(cells)[grid.index]]
    return _HeatMap(values=grid.to_numpy(), row_labels=labels, column_labels=columns, down=down, across=across)


def _heat_map(layout: Layout, cells: pd.DataFrame) -> Picture:
    heat_map = _arranged(layout, cells)
    shown = (heat_map.down, *heat_map.across)
    caption = f"{metric_name(layout.metric)} by {_listed(axis.key for axis in shown)}"
    if layout.band:
        caption += f", in percent from the median {layout.band_noun}. Boxed: beyond {layout.band_pct:g}%"
    caption += f".{_averaged(layout.other_keys(*shown))}"

    bottom_in = 0.6
    if heat_map.slanted:
        bottom_in += 0.05 * min(style.widest(heat_map.column_labels), style.LABEL_CHARS)
    width_in, height_in, margins = size_for_rows(heat_map.row_labels[:_MOST_ROWS], right=0.85, bottom=bottom_in)
    if heat_map.down.numeric:  # Room for the axis's own label.
        margins = margins._replace(left=margins.left + 0.2)
    width_in += 1
    if heat_map.has_room_for_figures:
        digits = style.widest([_figure(layout, value) for value in heat_map.values.flat])
        cells_in = len(heat_map.column_labels) * _DIGIT_IN * (digits + 1.5)
        width_in = max(width_in, margins.left + cells_in + margins.right)
    size = Size(width_in=width_in, height_in=max(height_in, style.HEIGHT_IN), margins=margins)
    return Picture("heat_map", caption, partial(_draw_heat_map, layout, heat_map), size)


def _draw_heat_map(layout: Layout, heat_map: _HeatMap, ax: Axes) -> None:
    name = metric_name(layout.metric)
    heading = f"{name} against the median {layout.band_noun}" if layout.band else name
    down = heat_map.down
    across = " / ".join(key_title(axis.key) for axis in heat_map.across)
    style.dress(ax, heading, across, key_title(down.key) if down.numeric else "")
    ax.spines["bottom"].set_visible(False)
    _say_averaged(layout.other_keys(down, *heat_map.across), ax)
    _draw_colours(layout, heat_map.values, ax)
    _label(ax.yaxis, heat_map.row_labels, _MOST_ROWS)
    _label(ax.xaxis, heat_map.column_labels, _MOST_COLUMNS)
    if heat_map.slanted:
        for text in ax.get_xticklabels():
            text.set(rotation=40, ha="right", rotation_mode="anchor")
    if down.numeric:
        ax.invert_yaxis()
    if heat_map.has_room_for_figures:
        _mark_cells(layout, heat_map.values, ax)


def _draw_colours(layout: Layout, values: Values, ax: Axes) -> None:
    """A heat map's cells and its colour bar. With a band, white is the median."""
    from matplotlib.colors import LinearSegmentedColormap

    reach = max(float(np.nanmax(np.abs(values), initial=0)), layout.band_pct)
    tints = [style.SKY, "white", style.ORANGE] if layout.band else ["#F3F8FC", style.SKY]
    limits: dict[str, Any] = {"vmin": -reach, "vmax": reach} if layout.band else {}
    palette = LinearSegmentedColormap.from_list("sweep", tints).with_extremes(bad=style.GRID)
    image = ax.imshow(values, palette, aspect="auto", interpolation="nearest", **limits)
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.025, 1)))
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0, labelsize=style.SMALL_PT, labelcolor=style.INK)
    style.numbers(bar.ax.yaxis, unit="%" if layout.band else "")


def _label(side: Any, labels: list[str], most: int) -> None:
    """Labels the rows or the columns of a heat map, skipping some where there are more than `most`."""
    step = math.ceil(len(labels) / most)
    side.set_ticks(range(0, len(labels), step), [style.literal(text, style.LABEL_CHARS) for text in labels[::step]])


def _mark_cells(layout: Layout, values: Values, ax: Axes) -> None:
    """Boxes a heat map's cells that are outside the band, and writes each one's figure."""
    from matplotlib.patches import Rectangle

    for (row, column), value in np.ndenumerate(values):
        outside = layout.band is not None and abs(value) > layout.band_pct
        if outside:
            ax.add_patch(Rectangle((column - 0.46, row - 0.44), 0.92, 0.88, fill=False, color=style.INK, linewidth=0.6))
        if not math.isnan(value):
            look: dict[str, Any] = {"size": _FIGURE_PT, "color": style.INK, "weight": "bold" if outside else "normal"}
            ax.text(column, row, _figure(layout, value), ha="center", va="center_baseline", **look)


def _figure(layout: Layout, value: float) -> str:
    return f"{value:+z.1f}" if layout.band else f"{value:,.{0 if abs(value) >= 100 else 2}f}"


def _rankings(layout: Layout, cells: pd.DataFrame) -> list[Picture]:
    named = sorted((axis for axis in layout.axes if not axis.numeric), key=lambda axis: axis != layout.band)
    return [_ranking(layout, cells, axis, number) for number, axis in enumerate(named[:3])]


def _ranking(layout: Layout, cells: pd.DataFrame, axis: Axis, number: int) -> Picture:
    import pandas as pd

    name = metric_name(layout.metric)
    groups = cells.groupby(axis.positions(cells))
    others = layout.other_keys(axis)
    relative = axis == layout.band and bool(others)  # Levels and gear differ too much to average their DPS.
    if relative:
        rows = pd.DataFrame(groups["gap_pct"].agg(mean="mean", low="min", high="max"))
        caption = f"{name} from the median {layout.band_noun}: the mean and the range over {_listed(others)}."
        middle = 0.0
        reach = layout.band_pct
    else:
        mean = groups[layout.mean].mean()
        margin = Z_95 * groups[layout.stderr].mean()
        rows = pd.DataFrame({"mean": mean, "low": mean - margin, "high": mean + margin})
        caption = f"{name} by {key_words(axis.key)}, with 95% intervals.{_averaged(others)}"
        middle = float(mean.median())
        reach = layout.band_pct * middle / 100 if axis == layout.band else math.inf
    rows = rows.assign(label=axis.values(cells).map(axis.text)).sort_values("mean", ascending=False, kind="stable")
    if len(rows) > _MOST_ROWS:
        caption += f" The top and bottom {_MOST_ROWS // 2} of {len(rows):,}."
        rows = pd.concat([rows.head(_MOST_ROWS // 2), rows.tail(_MOST_ROWS // 2)])

    def draw(ax: Axes) -> None:
        style.dress(ax, "Ranking", f"{name} against the median {layout.band_noun}" if relative else name)
        if relative:
            style.footnote(ax, f"Dots are means, and bars are the range over {_listed(others)}.")
        else:
            _say_averaged(others, ax)
            style.footnote(ax, "Bars are 95% intervals.")
        draw_intervals(ax, rows, np.where((rows["mean"] - middle).abs() > reach, style.VERMILION, style.BLUE))
        style.numbers(ax.xaxis, grid=True, unit="%" if relative else "")
        if axis == layout.band:
            shade_band(ax, middle, reach, f"Within {layout.band_pct:g}%")

    return Picture(_name("ranking", number), caption, draw, size_for_rows(rows["label"].tolist(), bottom=0.75))


class _Curves(NamedTuple):
    along: Axis
    series: Axis | None  # A line for each of its values.
    panels: Axis | None


def _curves(layout: Layout, cells: pd.DataFrame) -> list[Picture]:
    curves: list[Picture] = []
    name = metric_name(layout.metric)
    for axis in sorted((axis for axis in layout.axes if axis.numeric), key=lambda axis: -axis.size)[:3]:
        rest = [other for other in layout.axes if other != axis and other.size <= _MOST_LINES]
        series = min(rest, key=lambda other: (other != layout.band, other.numeric, other.size), default=None)
        others = [other for other in rest if other != series and other.size <= _MOST_PANELS]
        view = _Curves(along=axis, series=series, panels=min(others, key=lambda other: other.size, default=None))
        caption = f"{name} against {key_words(axis.key)}"
        caption += f", a line for each {key_words(series.key)}" if series else ""
        caption += f", a panel for each {key_words(view.panels.key)}." if view.panels else "."
        caption += _averaged(layout.other_keys(*view))
        size = Size(margins=style.Margins(right=1.45 if series else 0.2))
        if view.panels:
            rows, columns = _panel_grid(view.panels.size)
            size = size._replace(width_in=2.2 + 2.3 * columns, height_in=0.6 + 2.6 * rows)
        curves.append(Picture(_name("curves", len(curves)), caption, partial(_draw_curves, layout, cells, view), size))
    for key in layout.sampled[:8]:
        shown = "each cell of a sample" if len(cells) > _MOST_POINTS else "each cell"
        caption = f"{name} against {key_words(key)}, a dot for {shown}."
        curves.append(Picture(_name("curves", len(curves)), caption, partial(_draw_scatter, layout, cells, key)))
    return curves


def _dress_curves(layout: Layout, key: str, ax: Axes) -> None:
    name = metric_name(layout.metric)
    style.dress(ax, style.cut_to(f"{name} by {key_words(key)}", _HEADING_CHARS), key_title(key), name)
    style.numbers(ax.xaxis, ticks=5)
    style.numbers(ax.yaxis, grid=True)


def _panel_grid(panels: int) -> tuple[int, int]:
    """Rows and columns."""
    rows = math.ceil(panels / _PANELS_IN_A_ROW)
    return rows, math.ceil(panels / rows)


def _split(ax: Axes, count: int) -> list[Axes]:
    """Shares the room of `ax` among panels on one scale. It becomes the first of them."""
    rows, columns = _panel_grid(count)
    grid: GridSpecBase
    if room := ax.get_subplotspec():
        grid = room.subgridspec(rows, columns, wspace=0.1, hspace=0.5)
    else:
        box = ax.get_position()
        grid = ax.figure.add_gridspec(rows, columns, left=box.x0, right=box.x1, bottom=box.y0, top=box.y1, hspace=0.5)
    ax.set_subplotspec(grid[0])
    return [ax, *(ax.figure.add_subplot(grid[place], sharex=ax, sharey=ax) for place in range(1, count))]


def _draw_curves(layout: Layout, cells: pd.DataFrame, view: _Curves, ax: Axes) -> None:
    series = view.series
    lines = [group for _, group in cells.groupby(series.positions(cells))] if series else [cells]
    lines.sort(key=lambda group: -group[layout.mean].mean())
    values = view.panels.values(cells) if view.panels else None
    panels = [ax] if values is None else _split(ax, len(values))
    columns = _panel_grid(len(panels))[1]
    for place, panel in enumerate(panels):
        _dress_curves(layout, view.along.key, panel)
        shown = lines
        if view.panels and values is not None:
            shown = [line[view.panels.positions(line) == values.index[place]] for line in lines]
            _head_panel(view.panels.key, view.panels.text(values.iloc[place]), panel)
            panel.set_ylabel("" if place % columns else panel.get_ylabel())
            panel.tick_params(labelleft=place % columns == 0)
        _draw_lines(layout, view, shown, panel)
    _say_averaged(layout.other_keys(*view), ax)
    if series:
        heading = "\n".join(map(style.literal, textwrap.wrap(key_title(series.key), 17, max_lines=3)))
        look = {"title": heading, "title_fontsize": style.SMALL_PT, "alignment": "left"}
        style.legend(panels[columns - 1], loc="upper left", ncols=1, **look)


def _head_panel(key: str, value: str, ax: Axes) -> None:
    """Names a panel by its value, and keeps its words to its own width."""
    value = style.cut_to(value, _PANEL_CHARS // 2)
    name = style.cut_to(key_title(key), _PANEL_CHARS - style.widest([value]) - 2)
    heading = style.literal(f"{name}: {value}")
    ax.set_title(heading, loc="left", y=1, pad=11, size=style.SMALL_PT, weight="normal", color=style.INK)
    ax.xaxis.label.set_fontsize(style.SMALL_PT)


def _draw_lines(layout: Layout, view: _Curves, lines: list[pd.DataFrame], ax: Axes) -> None:
    """Draws a line for each group of cells. Of many, the first two, the middle one and the last two get a colour."""
    series = view.series
    named = list(range(len(lines)))
    if len(lines) > len(style.LINE_COLOURS):
        named = [0, 1, len(lines) // 2, len(lines) - 2, len(lines) - 1]
    for rank, group in enumerate(lines):
        if group.empty:
            continue
        points = group.groupby(view.along.key)[[layout.mean, layout.stderr]].mean()
        x = points.index
        mean = points[layout.mean]
        margin = Z_95 * points[layout.stderr]
        if rank not in named:
            ax.plot(x, mean, color="#C3CAD1", linewidth=0.7, zorder=1)
            continue
        colour = style.LINE_COLOURS[named.index(rank)]
        # A leading space, as Matplotlib leaves out a label that begins with an underscore.
        label = " " + style.literal(series.text(group[series.key].iloc[0]), 14) if series else None
        ax.plot(x, mean, color=colour, linewidth=1.6, marker="o" if len(x) <= 20 else "", markersize=3, label=label)
        ax.fill_between(x, mean - margin, mean + margin, color=colour, alpha=0.2, linewidth=0)


def _say_averaged(keys: list[str], ax: Axes) -> None:
    """Says on the chart itself which keys it averages over, as a notebook shows no caption."""
    if keys:
        text = style.literal(_averaged(keys).strip(), 70)
        ax.annotate(
            text, (0, 1), (0, 1), xycoords="axes fraction", textcoords="offset points", size=7, color=style.MUTED
        )


def _draw_scatter(layout: Layout, cells: pd.DataFrame, key: str, ax: Axes) -> None:
    _dress_curves(layout, key, ax)
    shown = cells.sample(min(len(cells), _MOST_POINTS), random_state=0)
    ax.scatter(shown[key], shown[layout.mean], s=9, color=style.BLUE, alpha=0.55, linewidths=0)
