"""The chart of one timeline: attacks, auras and the resource on a shared clock."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ..common import style
from ..common.text import shortened, title
from .data import PET, TraceData, description, resource_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDTH_IN = 11
_GAP_IN = 0.55


class Mark(NamedTuple):
    """How an outcome is drawn: shapes differ as well as colours."""

    label: str
    shape: str
    colour: str


class Span(NamedTuple):
    """A stretch of time through which an aura kept its number of stacks."""

    start_s: float
    end_s: float
    stacks: int


_MARKS = {
    "hit": Mark("Hit", "o", style.BLUE),
    "crit": Mark("Crit", "D", style.ORANGE),
    "glance": Mark("Glance", "v", style.SKY),
    "block": Mark("Block", "s", style.PURPLE),
    "blocked crit": Mark("Blocked crit", "P", style.PURPLE),
    "tick": Mark("Tick", ".", style.GREEN),
    "miss": Mark("Miss", "x", style.VERMILION),
    "dodge": Mark("Dodge", "+", style.VERMILION),
    "parry": Mark("Parry", "1", style.VERMILION),
    "": Mark("Cast", "^", style.INK),
}


def draw(trace: TraceData, new_figure: Callable[[float, float, style.Margins], Figure]) -> Figure:
    """Draw the trace on a figure from `new_figure`, sized to its rows."""
    is_aura = trace.events["event"] == "aura"
    attacks = _by_row(trace.events[~is_aura])
    auras = _by_row(trace.events[is_aura])
    heights_in = [0.6 + 0.5 * max(len(attacks), 1), 0.2 + 0.27 * max(len(auras), 1), 1.1]
    margins = style.Margins(left=style.label_margin_in([*attacks, *auras]), right=0.3, top=0.85)
    height_in = sum(heights_in) + 2 * _GAP_IN + margins.top + margins.bottom
    figure = new_figure(_WIDTH_IN, height_in, margins)
    grid = figure.add_gridspec(3, height_ratios=heights_in, hspace=3 * _GAP_IN / sum(heights_in))
    top = figure.add_subplot(grid[0])
    middle = figure.add_subplot(grid[1], sharex=top)
    bottom = figure.add_subplot(grid[2], sharex=top)
    _draw_attacks(top, attacks)
    _draw_auras(middle, auras, trace.length_s)
    _draw_resource(bottom, trace)
    for ax in figure.axes:
        style.numbers(ax.xaxis, grid=True, ticks=12)
    top.set_xlim(-0.01 * trace.length_s, 1.01 * trace.length_s or 1)
    heading = style.literal(f"{shortened(trace.provenance.name, 40)}, {description(trace)}", 120)
    left = margins.left / _WIDTH_IN
    figure.suptitle(heading, x=left, y=1 - 0.15 / height_in, ha="left", size=12, color=style.INK)
    return figure


def spans(events: pd.DataFrame, length_s: float) -> list[Span]:
    """Turn one aura's events into the stretches when it was up."""
    found = []
    start_s = 0.0
    # An aura whose first event is not its gain was already up at the pull.
    stacks = 0 if events["outcome"].iloc[0] == "gained" else 1
    for time_s, outcome, after in zip(events["time_s"], events["outcome"], events["stacks"], strict=True):
        after = 0 if outcome == "faded" else max(int(after), 1)
        if after != stacks:
            if stacks:
                found.append(Span(start_s, time_s, stacks))
            start_s = time_s
            stacks = after
    if stacks:
        found.append(Span(start_s, length_s, stacks))
    return found


def _by_row(events: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Split events into the chart's rows, one for each name and target, in order of appearance."""
    return {_row_label(group): group for _, group in events.groupby(["name", "target"], sort=False, observed=True)}


def _row_label(events: pd.DataFrame) -> str:
    first = events.iloc[0]
    if first["target"] > 0:
        return f"{title(first['name'])} (target {first['target']})"
    on_pet = first["target"] == PET and first["event"] != "aura" and any(events["outcome"] != "")
    return title(first["name"]) + (" (taken)" if on_pet else "")


def _draw_attacks(ax: Axes, rows: dict[str, pd.DataFrame]) -> None:
    import pandas as pd

    if not rows:
        style.dress(ax, "Attacks")
        style.nothing(ax, "No attacks")
        return
    events = pd.concat(group.assign(row=place) for place, group in enumerate(rows.values()))
    # Height within a row shows damage, on one scale for all rows, which also keeps outcomes apart.
    most = events["damage"].max()
    style.dress(ax, f"Attacks (0 to {most:,.0f} damage)" if most else "Attacks")
    events["y"] = events["row"] + 0.36 - 0.72 * events["damage"] / (most or 1)
    # A hunter's ticks are logged as hits or crits.
    outcomes = events["outcome"].mask((events["event"] == "tick") & (events["outcome"] == "hit"), "tick")
    for outcome, mark in _MARKS.items():
        chosen = events[outcomes == outcome]
        if len(chosen):
            ax.plot(chosen["time_s"], chosen["y"], mark.shape, color=mark.colour, ms=4, label=mark.label)
    ax.hlines([place + 0.5 for place in range(len(rows) - 1)], 0, 1, style.GRID, transform=ax.get_yaxis_transform())
    style.rows(ax, list(rows))
    style.legend(ax, ncols=len(_MARKS), handletextpad=0.1, columnspacing=0.7)


def _draw_auras(ax: Axes, rows: dict[str, pd.DataFrame], length_s: float) -> None:
    style.dress(ax, "Auras (thicker with more stacks)" if rows else "Auras")
    if not rows:
        style.nothing(ax, "No auras")
        return
    for place, events in enumerate(rows.values()):
        found = spans(events, length_s)
        levels = sorted({span.stacks for span in found})
        for stacks in levels:
            height = 0.7 * stacks / levels[-1]
            bars = [(span.start_s, span.end_s - span.start_s) for span in found if span.stacks == stacks]
            # The edge keeps an aura that lasted an instant visible.
            ax.broken_barh(bars, (place - height / 2, height), color=style.GREEN, linewidth=0.6)
    style.rows(ax, list(rows))


def _draw_resource(ax: Axes, trace: TraceData) -> None:
    style.dress(ax, f"{title(trace.provenance.resource)} after each cast", "Time (s)")
    paid = trace.events.dropna(subset="resource")
    paid = paid.loc[[resource_of(trace, name) == trace.provenance.resource for name in paid["name"]]]
    if paid.empty:
        style.nothing(ax, "No casts")
        return
    # Points only: the level between casts is not recorded.
    ax.plot(paid["time_s"], paid["resource"], "o", color=style.BLUE, markersize=2.5, clip_on=False)
    ax.set_ylim(0, 1.1 * paid["resource"].max() or 1)
    style.numbers(ax.yaxis, grid=True, ticks=4)
