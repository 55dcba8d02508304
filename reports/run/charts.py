"""The charts of a run."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..common import style
from ..common.histograms import distribution, draw_histogram
from ..common.pictures import Picture, Size, size_for_rows
from ..common.text import metric_name, title
from . import measures, over_time
from .data import RunData, main_metric

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def of(run: RunData) -> list[Picture]:
    """The charts of a run, in the order of `data.CHART_NAMES`, and then those that only some runs have."""
    metric = main_metric(run)
    auras = run.auras.sort_values("uptime_pct", ascending=False, kind="stable")
    return [
        distribution(run.timelines[metric].to_numpy(), run.moments(metric).mean, metric_name(metric)),
        by_ability(run),
        over_time.dps(run),
        Picture(
            name="auras",
            caption="How much of the fight each aura was up, on average.",
            draw=partial(_draw_auras, auras),
            size=_size_for(auras),
        ),
        Picture(
            name="resource",
            caption="Resource lost to a full bar, and time spent waiting for enough to cast.",
            draw=partial(_draw_resource, run),
        ),
        *over_time.resource(run),
        *measures.pictures(run),
    ]


def by_ability(run: RunData) -> Picture:
    abilities = _damaging_abilities(run)
    return Picture(
        name="abilities",
        caption="Each ability's mean DPS and share of the total.",
        draw=partial(_draw_abilities, abilities),
        size=_size_for(abilities),
    )


def _size_for(frame: pd.DataFrame) -> Size:
    return size_for_rows([title(name) for name in frame.index], style.HEIGHT_IN)


def _draw_abilities(frame: pd.DataFrame, ax: Axes) -> None:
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


def _draw_auras(frame: pd.DataFrame, ax: Axes) -> None:
    style.dress(ax, "Aura uptime", "" if frame.empty else "Share of the fight")
    if frame.empty:
        style.nothing(ax, "No auras to show")
        return
    uptime_pct = frame["uptime_pct"].to_numpy()
    ax.barh(np.arange(len(frame)), uptime_pct, 0.62, color=style.GREEN)
    _label_bars(ax, frame, uptime_pct, [f"{pct:.1f}%" for pct in uptime_pct])
    style.numbers(ax.xaxis, grid=True, unit="%")
    ax.set_xlim(0, 119)  # room for the label of a full bar, short of a tick at 120%


def _draw_resource(run: RunData, ax: Axes) -> None:
    name = title(run.provenance.resource)
    style.dress(ax, f"{name} wasted and time starved")
    ax.set_axis_off()
    # The two have different units, so each gets its own panel.
    wasted = ax.inset_axes((0, 0, 0.43, 0.9))
    starved = ax.inset_axes((0.57, 0, 0.43, 0.9))
    style.dress(wasted, x=f"{name} wasted", y="Share of timelines")
    style.dress(starved, x="Time starved (s)")
    for panel, column, colour in (wasted, "resource_wasted", style.SKY), (starved, "starved_s", style.PURPLE):
        mean = run.moments(column).mean
        draw_histogram(panel, run.timelines[column].to_numpy(), colour, bins=24, ticks=3)
        panel.axvline(mean, color=style.INK, linewidth=1.5, label=f"Mean {mean:,.1f}")
        style.legend(panel)


def _label_bars(ax: Axes, frame: pd.DataFrame, ends: np.ndarray, labels: list[str]) -> None:
    style.rows(ax, [title(name) for name in frame.index], at_least=3)
    for place, (end, label) in enumerate(zip(ends, labels, strict=True)):
        style.label_row(ax, end, place, label)


def _damaging_abilities(run: RunData) -> pd.DataFrame:
    """The pet's and the hunter's abilities that dealt damage, by DPS."""
    import pandas as pd

    frame = run.abilities
    if run.owner_abilities is not None:
        frame = pd.concat([run.owner_abilities, frame.rename(index=lambda name: f"pet:_{name}")])
    return frame[frame["damage"] > 0].sort_values("dps", ascending=False, kind="stable")
