"""The five charts of a result."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from . import style
from .text import title

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from .result import Result

_ROW_IN = 0.24
_MOST_BINS = 50


@dataclass(frozen=True)
class Chart:
    """How to draw one view of a result, and what to call it."""

    file: str
    caption: str
    draw: Callable[[Result, Axes], None]
    rows: Callable[[Result], pd.DataFrame] | None = None  # of a bar chart, which grows to fit them

    def plot(self, result: Result, ax: Axes | None) -> Axes:
        """Draw on `ax`, or on a new pyplot figure."""
        if ax is None:
            ax = style.notebook_figure(*self._size(result)).add_subplot()
        self.draw(result, ax)
        return ax

    def png(self, result: Result) -> bytes:
        """Render the chart without pyplot."""
        figure = style.new_figure(*self._size(result))
        self.draw(result, figure.add_subplot())
        return style.png(figure)

    def _size(self, result: Result) -> tuple[float, float, style.Margins]:
        if self.rows is None:
            return style.WIDTH_IN, style.HEIGHT_IN, style.Margins()
        labels = [title(name) for name in self.rows(result).index]
        margins = style.Margins(left=max(style.label_margin_in(labels), style.Margins().left))
        height_in = margins.top + margins.bottom + _ROW_IN * len(labels)
        return style.WIDTH_IN, max(height_in, style.HEIGHT_IN), margins


def _draw_distribution(result: Result, ax: Axes) -> None:
    style.dress(ax, "DPS distribution", "Pet DPS", "Share of timelines")
    _histogram(ax, result.timelines["pet_dps"].to_numpy(), style.BLUE)
    if result.stdev > 0:
        low, high = result.percentiles[["p5", "p95"]]
        ax.axvspan(low, high, color=style.SKY, alpha=0.22, linewidth=0, zorder=0, label="Middle 90%")
    ax.axvline(result.mean, color=style.ORANGE, linewidth=2, label=f"Mean {result.mean:,.1f}")
    style.legend(ax)


def _draw_abilities(result: Result, ax: Axes) -> None:
    frame = _damaging(result)
    style.dress(ax, "Damage by ability", "" if frame.empty else "DPS")
    if frame.empty:
        style.nothing(ax, "No damage was dealt")
        return
    dps = frame["dps"].to_numpy()
    periodic = dps * (frame["tick_damage"] / frame["damage"]).to_numpy()
    places = np.arange(len(frame))
    ax.barh(places, dps - periodic, 0.62, color=style.BLUE, label="Direct")
    if periodic.any():
        ax.barh(places, periodic, 0.62, left=dps - periodic, color=style.ORANGE, label="Ticks")
        style.legend(ax)
    _label_bars(ax, frame, dps, [f"{value:,.1f} ({value / dps.sum():.0%})" for value in dps])
    style.numbers(ax.xaxis, grid=True)
    ax.set_xlim(0, dps.max() * 1.5)  # room for the longest bar's label


def _draw_over_time(result: Result, ax: Axes) -> None:
    frame = result.over_time
    style.dress(ax, "DPS over time", "Time (s)", "Pet DPS")
    if frame.empty:
        style.nothing(ax, "The fight has no length")
        return
    edges = np.append(frame["start_s"], frame["end_s"].iloc[-1])
    # Steps, not slopes: a value holds for its whole window, so the last is repeated at the closing edge.
    low, high, mean = (np.append(frame[key], frame[key].iloc[-1]) for key in ("p5", "p95", "mean"))
    ax.fill_between(edges, low, high, step="post", color=style.SKY, alpha=0.35, lw=0, label="Middle 90%")
    ax.step(edges, mean, where="post", color=style.BLUE, linewidth=1.5, label="Mean")
    ax.set(xlim=(edges[0], edges[-1]), ylim=(0, 1.06 * max(high.max(), mean.max()) or 1))
    style.numbers(ax.xaxis, ticks=7)
    style.numbers(ax.yaxis, grid=True)
    style.legend(ax)


def _draw_auras(result: Result, ax: Axes) -> None:
    frame = _by_uptime(result)
    style.dress(ax, "Aura uptime", "" if frame.empty else "Share of the fight")
    if frame.empty:
        style.nothing(ax, "No auras to show")
        return
    uptime_pct = frame["uptime_pct"].to_numpy()
    ax.barh(np.arange(len(frame)), uptime_pct, 0.62, color=style.GREEN)
    _label_bars(ax, frame, uptime_pct, [f"{pct:.1f}%" for pct in uptime_pct])
    style.numbers(ax.xaxis, grid=True, unit="%")
    ax.set_xlim(0, 119)  # room for the label of a full bar, short of a tick at 120%


def _draw_resource(result: Result, ax: Axes) -> None:
    name = title(result.provenance.resource)
    style.dress(ax, f"{name} wasted and time starved")
    ax.set_axis_off()
    # The two have different units, so each gets its own panel.
    wasted, starved = ax.inset_axes((0, 0, 0.43, 0.9)), ax.inset_axes((0.57, 0, 0.43, 0.9))
    style.dress(wasted, x=f"{name} wasted", y="Share of timelines")
    style.dress(starved, x="Time starved (s)")
    for panel, column, colour in (wasted, "resource_wasted", style.SKY), (starved, "starved_s", style.PURPLE):
        values = result.timelines[column]
        _histogram(panel, values.to_numpy(), colour, bins=24, ticks=3)
        panel.axvline(values.mean(), color=style.INK, linewidth=1.5, label=f"Mean {values.mean():,.1f}")
        style.legend(panel)


def _histogram(ax: Axes, values: np.ndarray, colour: str, bins: int = _MOST_BINS, ticks: int = 6) -> None:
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


def _label_bars(ax: Axes, frame: pd.DataFrame, ends: np.ndarray, labels: list[str]) -> None:
    style.rows(ax, [title(name) for name in frame.index], at_least=3)
    for place, (end, label) in enumerate(zip(ends, labels, strict=True)):
        ax.text(end, place, f" {label}", va="center", size=style.SMALL_PT, color=style.INK)


def _damaging(result: Result) -> pd.DataFrame:
    return result.abilities[result.abilities["damage"] > 0].sort_values("dps", ascending=False, kind="stable")


def _by_uptime(result: Result) -> pd.DataFrame:
    return result.auras.sort_values("uptime_pct", ascending=False, kind="stable")


DISTRIBUTION = Chart("distribution.png", "How much one fight differs from the next.", _draw_distribution)
ABILITIES = Chart("abilities.png", "Each ability's mean DPS and share of the total.", _draw_abilities, _damaging)
OVER_TIME = Chart("over_time.png", "DPS in each window; the band holds 9 timelines in 10.", _draw_over_time)
AURAS = Chart("auras.png", "How much of the fight each aura was up, on average.", _draw_auras, _by_uptime)
RESOURCE = Chart("resource.png", "Gains lost to a full bar, and time spent waiting to pay.", _draw_resource)
ALL = (DISTRIBUTION, ABILITIES, OVER_TIME, AURAS, RESOURCE)
