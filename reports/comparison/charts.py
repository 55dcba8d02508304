"""The forest plot, the distributions and the attribution, alone or on one sheet."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..common import spread_chart, style
from ..common.pictures import Picture, Size
from ..common.text import is_rate, metric_name, shortened, title
from . import grouping, views
from .data import FACTORS, ComparisonData, sweep_spreads
from .views import Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SCENARIOS = 40
_MOST_SOURCES = 10
_ROW_IN = 0.19
_LEAST_SIDE = 0.05  # Of an axis. Changes that reach less far from 0 need no tick on their side.
_SHEET_IN = 10.0
_MARKS = {"higher": ("^", style.BLUE), "lower": ("v", style.VERMILION), "inconclusive": ("D", style.ORANGE)}
_FACTOR_COLOURS = (style.BLUE, style.ORANGE, style.GREEN)
_CURVE_COLOURS = (*_FACTOR_COLOURS, style.VERMILION)


class _Box(NamedTuple):
    """A picture's place on the sheet, in inches from the bottom left corner."""

    x: float
    y: float
    width: float
    height: float


def for_pull_request(comparison: ComparisonData) -> bytes:
    """The one PNG that sums a comparison up: a sweep's spread before and after, or else the sheet."""
    pictures = spreads(comparison)
    with style.defaults():
        return pictures[0].png() if pictures else sheet(comparison)


def sheet(comparison: ComparisonData) -> bytes:
    """One PNG: the forest plot, the change by level or else the distributions, and the largest change's sources."""
    pictures = overview(comparison)
    if rows := views.ranked(comparison):
        pictures += details(comparison, rows[0]["scenario"])[len(pictures) - 1 :]
    sheet_height_in, boxes = _layout(pictures[0].size.height_in, has_details=bool(rows))
    figure = style.new_figure(_SHEET_IN, sheet_height_in, style.Margins())
    for picture, box in zip(pictures, boxes, strict=False):
        margins = picture.size.margins
        left = (box.x + margins.left) / _SHEET_IN
        bottom = (box.y + margins.bottom) / sheet_height_in
        width = (box.width - margins.left - margins.right) / _SHEET_IN
        height = (box.height - margins.top - margins.bottom) / sheet_height_in
        picture.draw(figure.add_axes((left, bottom, width, height)))
    return style.png(figure)


def spreads(comparison: ComparisonData) -> list[Picture]:
    """For each sweep, the spread before and after."""
    pictures = []
    for number, (name, figures, _) in enumerate(sweep_spreads(comparison), 1):
        picture = spread_chart.picture("spread" if number == 1 else f"spread_{number}", figures)
        pictures.append(picture._replace(caption=f"{name}: {picture.caption}"))
    return pictures


def _layout(forest_in: float, has_details: bool) -> tuple[float, list[_Box]]:
    """The sheet's height, and the boxes of the forest and the details: beside a tall forest, under a short one."""
    half_in = _SHEET_IN / 2
    if forest_in > 1.3 * style.HEIGHT_IN:
        height_in = max(forest_in, 2 * style.HEIGHT_IN)
        return height_in, [
            _Box(x=0.0, y=0.0, width=half_in, height=height_in),
            _Box(x=half_in, y=height_in / 2, width=half_in, height=height_in / 2),
            _Box(x=half_in, y=0.0, width=half_in, height=height_in / 2),
        ]
    details_in = style.HEIGHT_IN if has_details else 0.0
    return forest_in + details_in, [
        _Box(x=0.0, y=details_in, width=_SHEET_IN, height=forest_in),
        _Box(x=0.0, y=0.0, width=half_in, height=details_in),
        _Box(x=half_in, y=0.0, width=half_in, height=details_in),
    ]


def overview(comparison: ComparisonData) -> list[Picture]:
    """The forest plot and, if any family was run at several levels, the change by level."""
    if not (curves := grouping.level_curves(comparison)):
        return [forest(comparison)]
    draw = partial(_draw_levels, curves, views.unit(comparison))
    size = Size(margins=style.Margins(top=0.62))
    return [
        forest(comparison),
        Picture("levels", "The change at each level that was run, with its 95% interval.", draw, size),
    ]


def forest(comparison: ComparisonData) -> Picture:
    """Each scenario's change, from the largest gain to the largest loss. Of too many, those that changed most."""
    rows = grouping.forest_rows(comparison)[:_MOST_SCENARIOS]
    rows.sort(key=lambda row: -math.inf if math.isnan(row["delta_pct"]) else -row["delta_pct"])
    margins = style.Margins(left=style.label_margin_in([row["scenario"] for row in rows]), right=0.85)
    height_in = margins.top + margins.bottom + _ROW_IN * (len(rows) + 2)
    caption = "Each scenario's change. A triangle is a change that counts; a diamond is inconclusive."
    return Picture("forest", caption, partial(_draw_forest, comparison, rows), Size(style.WIDTH_IN, height_in, margins))


def details(comparison: ComparisonData, scenario: str) -> list[Picture]:
    """The charts of one scenario."""
    return [distributions(comparison, scenario), attribution(comparison, scenario)]


def distributions(comparison: ComparisonData, scenario: str) -> Picture:
    draw = partial(_draw_distributions, comparison, scenario)
    size = Size(margins=style.Margins(top=0.62))
    return Picture("distributions", "How one timeline differs from the next, on each side.", draw, size)


def attribution(comparison: ComparisonData, scenario: str) -> Picture:
    rows = [row for row in views.sources(comparison, scenario) if not math.isnan(row["delta_pct"])][:_MOST_SOURCES]
    margins = style.Margins(left=style.label_margin_in([row["ability"] for row in rows]), right=0.85, top=0.62)
    caption = "Each ability's part in the change, and the factors behind it."
    return Picture("attribution", caption, partial(_draw_attribution, scenario, rows), Size(margins=margins))


def _draw_forest(comparison: ComparisonData, rows: list[Row], ax: Axes) -> None:
    metrics = {metric_name(row["metric"]) for row in rows}
    heading = f"Change in {metrics.pop()}" if len(metrics) == 1 else "Change by scenario"
    if (shown := sum(row.get("members", 1) for row in rows)) < len(grouping.in_the_forest(comparison)):
        heading = f"Top {shown} of {len(comparison.results):,} changes"
    threshold = comparison.context.threshold_pct
    unit = views.unit(comparison)
    bars = "Bars span each group's 95% intervals" if shown > len(rows) else "95% intervals"
    style.dress(ax, heading, f"{bars}; shaded under {threshold:g}{unit}" if rows else "")
    if not rows:
        style.nothing(ax, "No scenario was compared")
        return
    ax.axvspan(-threshold, threshold, color=style.GRID, alpha=0.7, linewidth=0, zorder=0)
    for place, row in enumerate(rows):
        marker, colour = _MARKS.get(row["verdict"], ("o", style.MUTED))
        ax.plot([row["low_pct"], row["high_pct"]], [place, place], color=colour, linewidth=2, marker="|", markersize=7)
        ax.plot(row["delta_pct"], place, marker, color=colour, markersize=7)
    _finish_rows(ax, [row["scenario"] for row in rows], [views.change(row) for row in rows], unit)
    _tick_both_sides(ax, [row["delta_pct"] for row in rows])
    ax.grid(True, axis="y", color=style.GRID, linewidth=0.6, linestyle=":")


def _draw_levels(curves: dict[str, list[tuple[int, Row]]], unit: str, ax: Axes) -> None:
    style.dress(ax, "Change by level", "Level")
    for (name, points), colour, marker in zip(curves.items(), _CURVE_COLOURS, "osD^", strict=False):
        levels = [level for level, _ in points]
        low, middle, high = ([row[column] for _, row in points] for column in ("low_pct", "delta_pct", "high_pct"))
        ax.fill_between(levels, low, high, color=colour, alpha=0.2, linewidth=0)
        ax.plot(levels, middle, color=colour, marker=marker, markersize=4, label=shortened(name, 16))
    ax.axhline(0, color=style.INK, linewidth=0.8, zorder=1)
    style.numbers(ax.yaxis, grid=True, unit=unit, ticks=5)
    ax.locator_params(axis="x", integer=True)
    style.legend_under_heading(ax)


def _draw_distributions(comparison: ComparisonData, scenario: str, ax: Axes) -> None:
    frame = comparison.timelines[comparison.timelines["scenario"] == scenario]
    metric = comparison.results["metric"][comparison.results["scenario"] == scenario].iloc[0]
    base = frame["base"].to_numpy()
    candidate = frame["candidate"].to_numpy()
    heading = shortened(scenario, 44)
    name = metric_name(metric)
    if is_rate(metric):
        style.dress(ax, heading, y=name)
        bars = ax.bar(["Base", "Candidate"], [100 * base.mean(), 100 * candidate.mean()], 0.5, color=style.MUTED)
        bars[1].set_color(style.BLUE)
        ax.bar_label(bars, fmt="%.1f%%", size=style.SMALL_PT, color=style.INK)
        ax.set_ylim(0, 108)
    else:
        style.dress(ax, heading, name, "Share of timelines")
        bin_count = min(max(round(len(base) ** 0.5), 5), 60)
        edges = np.histogram_bin_edges([base, candidate], bin_count)
        for values, side, colour in ((base, "Base", style.MUTED), (candidate, "Candidate", style.BLUE)):
            share_pct = 100 * np.histogram(values, edges)[0] / len(values)
            ax.stairs(share_pct, edges, fill=True, color=colour, alpha=0.35, label=f"{side} {values.mean():,.1f}")
            ax.stairs(share_pct, edges, color=colour, linewidth=1.2, linestyle="--" if side == "Base" else "-")
        style.numbers(ax.xaxis)
        style.legend_under_heading(ax)
    style.numbers(ax.yaxis, grid=True, unit="%", ticks=5)


def _draw_attribution(scenario: str, rows: list[Row], ax: Axes) -> None:
    style.dress(ax, f"Damage by source: {shortened(scenario, 22)}", "Change, as a share of all damage" if rows else "")
    if not rows:
        style.nothing(ax, "Nothing to split by source")
        return
    places = np.arange(len(rows))
    totals = np.array([row["delta_pct"] for row in rows])
    parts = np.nan_to_num([[row[f"{factor}_pct"] for row in rows] for factor in FACTORS])
    bars = list(zip(parts, map(views.factor_name, FACTORS), _FACTOR_COLOURS, strict=True))
    bars.append((totals - parts.sum(axis=0), "Not split", style.SKY))
    gains = np.zeros(len(rows))  # How far each row's bars reach so far, to the right and to the left.
    losses = np.zeros(len(rows))
    for widths, label, colour in bars:
        if np.abs(widths).max() > 1e-9:
            ax.barh(places, widths, 0.62, left=np.where(widths > 0, gains, losses), color=colour, label=label)
            gains = gains + np.maximum(widths, 0)
            losses = losses + np.minimum(widths, 0)
    ax.plot(totals, places, "o", color=style.INK, markersize=4, label="Net")
    ax.use_sticky_edges = False
    _finish_rows(ax, [title(row["ability"]) for row in rows], list(map(views.signed, totals)), "%", at_least=3)
    _tick_both_sides(ax, list(totals))
    style.legend_under_heading(ax)


def _finish_rows(ax: Axes, labels: list[str], figures: list[str], unit: str, at_least: int = 1) -> None:
    """Puts names on the left, figures on the right, and a line at no change."""
    ax.axvline(0, color=style.INK, linewidth=0.8, zorder=1)
    style.rows(ax, labels, at_least=at_least)
    style.numbers(ax.xaxis, grid=True, unit=unit, ticks=5)
    style.label_margin(ax, figures)


def _tick_both_sides(ax: Axes, changes: list[float]) -> None:
    """Widens the axis to its first tick on each side of 0 that has a change, so that both sides can be read."""
    left, right = ax.get_xlim()
    ticks = ax.get_xticks()
    step = ticks[1] - ticks[0]
    least = _LEAST_SIDE * (right - left)
    if left > -step and any(change < -least for change in changes):
        left = -step
    if right < step and any(change > least for change in changes):
        right = step
    ax.set_xticks(ticks)
    ax.set_xlim(left, right)
