"""Charts of the spread by level in each tier of gear: a sweep's, and a patch's over heat maps of before and after."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from . import style
from .pictures import Picture, Size
from .spread import LEVEL, BeforeAndAfter, Point, point_text, without
from .statistics import Values
from .text import capitalised, key_title, title, value_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

_WIDTH_IN = 9.0
_CURVES_IN = 1.75
_ABOVE_CURVES_IN = 0.8
_ABOVE_MAPS_IN = 1.15
_BELOW_MAPS_IN = 0.65
_RIGHT_IN = 0.8
_GUTTER_IN = 0.22
_WHOLE_FIGURE_IN = 0.14  # The least width of a cell that holds "-12",
_DECIMAL_FIGURE_IN = 0.3  # and "+12.3".
_MOST_PANELS = 6
_MOST_ROWS = 48
_MOST_TICKS = 8
_MOST_MAP_TICKS = 24


class _Panels(NamedTuple):
    """How the points are laid out: along one key, in a panel for each value of the others."""

    key: str | None  # None where no key has numbers; the points then stand side by side.
    places: list[float]  # Of each point, along the axis.
    ticks: list[str]  # Of each point.
    points: dict[str, list[int]]  # By the panel's name, its points from left to right.


def picture(name: str, figures: BeforeAndAfter) -> Picture:
    panels = _panels(figures.points)
    rows = min(len(figures.rivals), _MOST_ROWS)
    maps_in = max(rows * (0.26 if rows <= 8 else 0.15), 0.6)
    height_in = _ABOVE_CURVES_IN + _CURVES_IN + _ABOVE_MAPS_IN + maps_in + _BELOW_MAPS_IN
    caption = f"{figures.measure} at each point, and each {figures.noun}'s distance from {figures.centre}."
    size = Size(width_in=_WIDTH_IN, height_in=height_in, margins=style.Margins(left=0, right=0, top=0, bottom=0))
    return Picture(name, caption, partial(_draw, figures, panels, maps_in, height_in), size)


def against_goal(name: str, points: list[Point], spreads_pct: Values, goal_pct: float) -> Picture:
    """The spread of one sweep, with a line for each tier of gear, and one for the goal."""
    panels = _panels(points)

    def draw(ax: Axes) -> None:
        style.dress(ax, "Spread against the goal", _axis_title(panels))
        for (label, members), colour in zip(panels.points.items(), style.LINE_COLOURS, strict=False):
            places = [panels.places[point] for point in members]
            text = style.literal(capitalised(label), 20)
            ax.plot(places, spreads_pct[members], "o-" if panels.key else "o", color=colour, markersize=4, label=text)
        _draw_goal(goal_pct, ax)
        ax.set_ylim(0, 1.08 * max(_largest(spreads_pct), goal_pct))
        style.numbers(ax.yaxis, grid=True, unit="%", ticks=5)
        _tick_points(panels, max(panels.points.values(), key=len), ax)
        style.legend(ax, loc="upper left", ncols=1)

    caption = "The gap between the highest and the lowest at each point, as a share of the median."
    return Picture(name, caption, draw, Size(margins=style.Margins(right=1.6)))


def _axis_title(panels: _Panels) -> str:
    return "Level" if panels.key == LEVEL else key_title(panels.key or "")


def _draw_goal(goal_pct: float, ax: Axes) -> None:
    ax.axhline(goal_pct, color=style.INK, linewidth=1, linestyle="--", label=f"Goal {goal_pct:g}%")


def _panels(points: list[Point]) -> _Panels:
    numeric = [key for key in points[0] if all(type(point[key]) in (int, float) for point in points)]
    key = max(numeric, key=lambda key: (key == LEVEL, len({point[key] for point in points})), default=None)
    if key is not None:
        by_panel: dict[str, list[int]] = {}
        for at, point in enumerate(points):
            by_panel.setdefault(point_text(without(point, key)), []).append(at)
        if len(by_panel) <= _MOST_PANELS:
            places = [point[key] for point in points]
            in_order = {name: sorted(members, key=places.__getitem__) for name, members in by_panel.items()}
            return _Panels(key=key, places=places, ticks=list(map(value_text, places)), points=in_order)
    everyone = list(range(len(points)))
    return _Panels(key=None, places=[*everyone], ticks=list(map(point_text, points)), points={"": everyone})


def _draw(figures: BeforeAndAfter, panels: _Panels, maps_in: float, height_in: float, ax: Axes) -> None:
    ax.set_axis_off()
    left_in = style.label_margin_in(figures.rivals)

    def row_of_axes(count: int, bottom_in: float, tall_in: float) -> list[Axes]:
        pitch_in = (_WIDTH_IN - left_in - _RIGHT_IN + _GUTTER_IN) / count
        size = ((pitch_in - _GUTTER_IN) / _WIDTH_IN, tall_in / height_in)
        lefts = [(left_in + column * pitch_in) / _WIDTH_IN for column in range(count)]
        return [ax.inset_axes((left, bottom_in / height_in, *size)) for left in lefts]

    def heading(text: str, bottom_in: float) -> None:
        place = (left_in / _WIDTH_IN, bottom_in / height_in)
        ax.text(*place, style.literal(text), transform=ax.transAxes, size=12, weight="bold", color=style.INK)

    sides = [side for side in (figures.before, figures.after) if not np.isnan(side.worst).all()]
    worst = " \N{RIGHTWARDS ARROW} ".join(f"{_largest(side.worst):.1f}%" for side in sides)
    heading(f"{figures.measure} at its worst: {worst}", height_in - 0.33)
    curves = row_of_axes(len(panels.points), height_in - _ABOVE_CURVES_IN - _CURVES_IN, _CURVES_IN)
    for name, panel in zip(panels.points, curves, strict=True):
        _draw_curves(figures, panels, name, panel)
        panel.tick_params(labelleft=panel is curves[0])
    style.legend(curves[-1], bbox_to_anchor=(1, 1.22))

    heading(f"Each {figures.noun} against {figures.centre}", _BELOW_MAPS_IN + maps_in + 0.38)
    _draw_maps(figures, panels, row_of_axes(2, _BELOW_MAPS_IN, maps_in))


def _largest(values: Values) -> float:
    """The greatest size among values, of which some may be NaN."""
    return float(np.abs(np.nan_to_num(values)).max())


def _subheading(ax: Axes, text: str) -> None:
    ax.set_title(style.literal(text, 32), loc="left", y=1, pad=5, size=style.FONT_PT, weight="normal", color=style.INK)


def _draw_curves(figures: BeforeAndAfter, panels: _Panels, name: str, ax: Axes) -> None:
    points = panels.points[name]
    places = [panels.places[point] for point in points]
    style.dress(ax, x=_axis_title(panels))
    _subheading(ax, capitalised(name))
    line = "-" if panels.key else ""
    for side, label, colour in ((figures.before, "Before", style.ORANGE), (figures.after, "After", style.BLUE)):
        ax.plot(places, side.worst[points], f"o{line}", color=colour, markersize=4, label=label, clip_on=False)
    if figures.goal_pct is not None:
        _draw_goal(figures.goal_pct, ax)
    ax.set_ylim(
        0, 1.08 * max(_largest(figures.before.worst), _largest(figures.after.worst), figures.goal_pct or 0, 0.1)
    )
    style.numbers(ax.yaxis, grid=True, unit="%", ticks=5)
    _tick_points(panels, points, ax)


def _tick_points(panels: _Panels, points: list[int], ax: Axes) -> None:
    ticked = points[:: math.ceil(len(points) / _MOST_TICKS)]
    labels = [style.literal(panels.ticks[point], 100 // len(ticked)) for point in ticked]
    ax.set_xticks([panels.places[point] for point in ticked], labels)
    if margin := 0.05 * (max(panels.places) - min(panels.places)):
        ax.set_xlim(min(panels.places) - margin, max(panels.places) + margin)


def _draw_maps(figures: BeforeAndAfter, panels: _Panels, pair: list[Axes]) -> None:
    """Two heat maps on one scale, with the strongest rival of before at the top of both."""
    from matplotlib.colors import LinearSegmentedColormap

    columns = [point for points in panels.points.values() for point in points]
    rows = np.argsort(-np.nansum(figures.before.gaps, axis=0), kind="stable")
    reach = max(_largest(figures.before.gaps), _largest(figures.after.gaps), 0.1)
    map_in = (_WIDTH_IN - style.label_margin_in(figures.rivals) - _RIGHT_IN - _GUTTER_IN) / 2
    palette = LinearSegmentedColormap.from_list("gaps", [style.BLUE, "white", style.VERMILION]).with_extremes(
        bad=style.GRID
    )
    for ax, side, name in zip(pair, (figures.before, figures.after), ("Before", "After"), strict=True):
        style.dress(ax)
        _subheading(ax, name)
        ax.spines[:].set(visible=True, color=style.GRID)
        gaps = side.gaps[columns][:, rows].T
        image = ax.imshow(gaps, palette, vmin=-reach, vmax=reach, aspect="auto", interpolation="nearest")
        _label_columns(panels, columns, ax)
        _write_gaps(gaps, reach, map_in / len(columns), ax)
    step = math.ceil(len(rows) / _MOST_ROWS)
    names = [style.literal(title(figures.rivals[row]), style.LABEL_CHARS) for row in rows[::step]]
    pair[0].set_yticks(range(0, len(rows), step), names, size=8)
    pair[1].set_yticks([])
    _colour_bar(image, pair[1])


def _write_gaps(gaps: Values, reach: float, cell_in: float, ax: Axes) -> None:
    """Writes each cell's figure, in whole percent where the cells are narrow, unless they are too small for any."""
    if cell_in < _WHOLE_FIGURE_IN or len(gaps) > _MOST_ROWS:
        return
    pattern = "{:+z.1f}" if cell_in >= _DECIMAL_FIGURE_IN else "{:z.0f}"
    for (row, column), gap in np.ndenumerate(gaps):
        ink = "white" if abs(gap) > 0.8 * reach else style.INK
        ax.text(column, row, pattern.format(gap), ha="center", va="center_baseline", size=6, color=ink)


def _label_columns(panels: _Panels, columns: list[int], ax: Axes) -> None:
    """Labels a heat map's columns, and parts those of each panel from the next."""
    step = math.ceil(len(columns) / (_MOST_MAP_TICKS if panels.key == LEVEL else _MOST_TICKS))
    labels = [style.literal(panels.ticks[point], 9) for point in columns[::step]]
    ax.set_xticks(range(0, len(columns), step), labels, size=7)
    edge = -0.5
    for name, points in panels.points.items():
        if edge > 0:
            ax.axvline(edge, color=style.MUTED, linewidth=0.6)
        text = style.literal(name, 50 // len(panels.points))
        place = (edge + len(points) / 2, 0)
        below = {"xycoords": ax.get_xaxis_transform(), "textcoords": "offset points", "annotation_clip": False}
        ax.annotate(text, place, (0, -26), ha="center", size=style.SMALL_PT, color=style.MUTED, **below)  # type: ignore[arg-type]
        edge += len(points)


def _colour_bar(image: AxesImage, ax: Axes) -> None:
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.03, 1)))
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0, labelsize=8, labelcolor=style.INK)
    style.numbers(bar.ax.yaxis, unit="%", ticks=4)
