"""The charts of a fight's course: DPS over the cooldowns that shape it, and the resource."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..common import style
from ..common.frames import named_rows
from ..common.pictures import Picture, Size
from ..common.text import counted, title
from .data import Replays, RunData

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_BLOODLUSTS = frozenset({"bloodlust", "heroism", "npc_bloodlust"})
_STRIP_IN = 0.17
_LETTER_IN = 0.068  # In a strip's name.
_WIDEST_IN = 6.0  # A page gives a wider chart a row of its own.
_FOOTNOTE_IN = 0.17
_DPS_IN = style.HEIGHT_IN - style.Margins().top - style.Margins().bottom
_FAINTEST_ALPHA = 0.1


def dps(run: RunData) -> Picture:
    """DPS in each window, over a strip for each cooldown."""
    names = _cooldown_names(run.replays) if len(run.over_time) else []
    caption = "DPS through the fight. Nine fights in ten lie within the band."
    size = Size()
    if names:
        caption += " Below it, when each cooldown is up."
        size = _size_with_strips([title(name) for name in names])
    return Picture(name="over_time", caption=caption, draw=partial(_draw_dps, run, names), size=size)


def resource(run: RunData) -> list[Picture]:
    """The chart of the resource, if the pet has one and the run has replays."""
    if run.replays is None or run.replays.resource.empty or not run.replays.resource_cap:
        return []
    caption = f"The pet's {run.provenance.resource} through the fight. It is within the band 90% of the time."
    margins = style.Margins(bottom=style.Margins().bottom + _FOOTNOTE_IN)
    draw = partial(_draw_resource, run.replays, title(run.provenance.resource))
    return [Picture(name="resource_over_time", caption=caption, draw=draw, size=Size(margins=margins))]


def _size_with_strips(labels: list[str]) -> Size:
    usual = style.Margins()
    left_in = max(0.2 + _LETTER_IN * min(style.widest(labels), style.LABEL_CHARS), usual.left)
    return Size(
        width_in=min(style.WIDTH_IN + left_in - usual.left, _WIDEST_IN),
        height_in=style.HEIGHT_IN + _STRIP_IN * (len(labels) + 0.5) + _FOOTNOTE_IN,
        margins=style.Margins(left=left_in, bottom=usual.bottom + _FOOTNOTE_IN),
    )


def _cooldown_names(replays: Replays | None) -> list[str]:
    """Bloodlust first, and the others as they come."""
    if replays is None:
        return []
    in_order = dict.fromkeys(replays.cooldowns.sort_values("start_s", kind="stable")["aura"])
    return sorted(in_order, key=lambda name: name not in _BLOODLUSTS)


def _draw_dps(run: RunData, cooldowns: list[str], ax: Axes) -> None:
    frame = run.over_time
    style.dress(ax, "Pet DPS over time", "Time (s)")
    if frame.empty:
        style.nothing(ax, "Every fight ended within the first window")
        return
    _draw_windows(frame, style.BLUE, top=1.06 * max(frame["mean"].max(), frame["p95"].max()) or 1, ax=ax)
    if run.replays and cooldowns:
        _draw_cooldowns(run.replays, cooldowns, ax)


def _draw_resource(replays: Replays, name: str, ax: Axes) -> None:
    style.dress(ax, f"{name} over time", "Time (s)", name)
    _draw_windows(replays.resource, style.PURPLE, top=1.04 * replays.resource_cap, ax=ax)
    ax.axhline(replays.resource_cap, color=style.MUTED, linewidth=0.8, linestyle=":")
    style.footnote(
        ax, f"The pet at the pull, in the first {counted(replays.timelines, 'timeline')}. Dotted: a full bar."
    )


def _draw_windows(frame: pd.DataFrame, colour: str, top: float, ax: Axes) -> None:
    """Draws the mean and the band as steps, not slopes, since a value holds for its whole window."""
    points = []
    for window, next_start_s in zip(named_rows(frame), frame["start_s"].shift(-1), strict=True):
        points.append((window.start_s, window.p5, window.p95, window.mean))
        if window.end_s != next_start_s:  # The last window, or the last before a gap, needs its closing edge.
            points.append((window.end_s, window.p5, window.p95, window.mean))
        if window.end_s < next_start_s:
            points.append((window.end_s, np.nan, np.nan, np.nan))
    times_s, low, high, mean = np.array(points).T
    ax.fill_between(times_s, low, high, step="post", color=colour, alpha=0.2, lw=0, label="Middle 90%")
    ax.step(times_s, mean, where="post", color=colour, linewidth=1.5, label="Mean")
    ax.set(xlim=(0, times_s[-1]), ylim=(0, top))
    style.numbers(ax.xaxis, ticks=7)
    style.numbers(ax.yaxis, grid=True)
    style.legend(ax)


def _draw_cooldowns(replays: Replays, names: list[str], ax: Axes) -> None:
    """Draws a strip for each cooldown below zero DPS, and shades Bloodlust behind the curve as well."""
    from matplotlib.colors import to_rgba

    top = ax.get_ylim()[1]
    pitch = top * _STRIP_IN / _DPS_IN
    middles = [-pitch * (place + 1) for place in range(len(names))]
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= top])
    for name, middle in zip(names, middles, strict=True):
        stretches = replays.cooldowns[replays.cooldowns["aura"] == name]
        bars = list(zip(stretches["start_s"], stretches["end_s"] - stretches["start_s"], strict=True))
        alphas = np.maximum(stretches["up_pct"] / 100, _FAINTEST_ALPHA)
        colour = style.ORANGE if name in _BLOODLUSTS else style.GREEN
        strong = [to_rgba(colour, alpha) for alpha in alphas]
        ax.broken_barh(bars, (middle - 0.35 * pitch, 0.7 * pitch), facecolors=strong, linewidth=0, antialiased=False)
        if name in _BLOODLUSTS:
            pale = [to_rgba(colour, 0.16 * alpha) for alpha in alphas]
            ax.broken_barh(bars, (0, top), facecolors=pale, linewidth=0, antialiased=False, zorder=0)
    ax.set_yticks(middles, [style.literal(title(name), style.LABEL_CHARS) for name in names], minor=True)
    ax.tick_params(axis="y", which="minor", length=0, pad=4, labelsize=style.SMALL_PT - 1, labelcolor=style.INK)
    ax.set_ylim(middles[-1] - 0.7 * pitch, top)
    style.footnote(ax, f"Cooldowns in the first {counted(replays.timelines, 'timeline')}; paler where up in fewer.")
