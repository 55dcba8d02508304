"""The words and the chart of each analysis, from its table."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common import style
from ..common.pictures import Picture, Size, size_for_rows
from ..common.provenance import Provenance
from ..common.statistics import Z_95
from ..common.summary import Findings, Section, Table
from ..common.text import counted, metric_name, plain, title, value_text, with_margin
from ..sweep.charts import draw_intervals, shade_band
from .result import Analysis, Solution, as_toml

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_SIDES = {"": 1, "_below": -1}  # The suffix of a weight's columns, and the way in which the stat moves.
_BUILD_CHARS = 36  # In a line of a chart's label.


def _effort(summary: Mapping[str, Any], what: str) -> str:
    return f"{counted(summary['timelines'], 'timeline')} {what}, seed {summary['seed']}; 95% intervals."


def _short(key: object) -> str:
    return plain(key).removeprefix("tuning.")


def _change(slope: float, high: float, direction: int) -> str:
    return with_margin(direction * slope + 0, high - slope, "+" * bool(slope)) if np.isfinite(slope) else "-"


def weights(table: pd.DataFrame, summary: dict[str, Any], source: Provenance, notes: list[str]) -> Analysis:
    name, rows = metric_name(summary["metric"]), table.to_dict("index")
    body = [
        [
            _short(key),
            *(_change(row[f"weight{suffix}"], row[f"high{suffix}"], direction) for suffix, direction in _SIDES.items()),
            f"{row['relative'] + 0:,.4g}" if np.isfinite(row["relative"]) else "-",
        ]
        for key, row in rows.items()
    ]
    lines = [
        f"A point is the mean over a step, which is, from the top: {'; '.join(map(value_text, table['step']))}.",
        f"Relative is a point more, in units of {_short(table.index[0])}.",
        _effort(summary, "in pairs"),
    ]
    sections = [Section(f"Change in {name}", Table(["Stat", "A point more", "A point less", "Relative"], body))]
    findings = Findings(source.name, f"Stat weights at {value_text(summary['mean'])} {name}", lines, sections, notes)
    labels = [f"{_brief(key)} ±{value_text(row['step'])}" for key, row in rows.items()]
    caption = f"What a step up and a step down in each stat do to {name}, with 95% intervals."
    size = size_for_rows(labels, 1 + 0.36 * max(len(labels), 3))
    picture = Picture("weights", caption, partial(_draw_steps, table, labels, name), size)
    return Analysis(table, source, findings, picture, summary)


def _brief(key: object) -> str:
    return _short(key).replace("ranged_attack_power", "RAP").replace("armor_penetration", "ArP")


def _draw_steps(table: pd.DataFrame, labels: list[str], name: str, ax: Axes) -> None:
    style.dress(ax, "Stat weights", f"Change in {name}")
    looks = ("Step up", style.BLUE), ("Step down", style.ORANGE)
    for (suffix, direction), (label, colour) in zip(_SIDES.items(), looks, strict=True):
        changes = direction * table["step"] * table[f"weight{suffix}"]
        margins = Z_95 * table["step"] * table[f"stderr{suffix}"]
        places = np.arange(len(table)) - 0.19 * direction
        ax.barh(places, changes.fillna(0), 0.38, xerr=margins.fillna(0), color=colour, ecolor=style.INK, label=label)
    ax.axvline(0, color=style.MUTED, linewidth=0.8)
    style.rows(ax, labels, at_least=3)
    style.numbers(ax.xaxis, grid=True)
    style.legend(ax)


def sensitivity(table: pd.DataFrame, summary: dict[str, Any], source: Provenance, notes: list[str]) -> Analysis:
    name, orders = metric_name(summary["metric"]), {"first_order": "Alone", "total": "In all"}
    body = [
        [
            _short(key),
            f"{value_text(row['from'])} to {value_text(row['to'])}",
            *(f"{round(row[order], 3) + 0:.1%} ± {row[f'{order}_margin']:.1%}" for order in orders),
        ]
        for key, row in table.to_dict("index").items()
    ]
    lines = [
        f"Sobol indices: each key's share of the variance of mean {name}, alone and with its interactions.",
        _effort(summary, f"in each of {counted(summary['cells'], 'cell')}"),
    ]
    sections = [Section("Share of the variance", Table(["Key", "Range", *orders.values()], body))]
    findings = Findings(source.name, f"{_short(table.index[0])} matters most", lines, sections, notes)
    labels = [_short(key) for key in table.index]

    def draw(ax: Axes) -> None:
        style.dress(ax, "Sensitivity", f"Share of the variance of {name}")
        for (order, label), shift, colour in zip(orders.items(), (-0.18, 0.18), (style.SKY, style.BLUE), strict=True):
            shares, margins = 100 * table[order], 100 * table[f"{order}_margin"]
            ax.barh(np.arange(len(table)) + shift, shares, 0.36, xerr=margins, color=colour, label=label)
        style.rows(ax, labels)
        style.numbers(ax.xaxis, grid=True, unit="%")
        style.legend(ax)

    caption = "First-order and total Sobol indices, with 95% intervals."
    picture = Picture("sensitivity", caption, draw, size_for_rows(labels * 2))
    return Analysis(table, source, findings, picture, summary)


def solution(
    table: pd.DataFrame,
    summary: dict[str, Any],
    source: Provenance,
    notes: list[str],
    curve: Sequence[tuple[float, float]],
) -> Solution:
    """`curve` is the metric against the knob, if there is just one of each."""
    name, goal, met = metric_name(summary["metric"]), summary["goal"], summary["met"]
    if goal is None:
        before, after = summary["spread_before_pct"], summary["spread_after_pct"]
        headline = f"The spread {'narrows' if met else 'does not narrow:'} from {before:.2f}% to {after:.2f}%"
        lines = ["The spread is the highest family less the lowest, as a share of the median."]
    else:
        headline = f"{value_text(goal)} {name} is {'met' if met else 'not met'}"
        lines = [f"The tolerance is {summary['tolerance_pct']:g}%."]
    lines.append(f"Checked on fresh seed {summary['check_seed']}, with {summary['check_timelines']:,} timelines.")
    labels = [title(label) for label in table.index]
    body = [
        [
            label,
            *(with_margin(row[when], Z_95 * row[f"{when}_stderr"]) for when in ("before", "after")),
            f"{round(row['gap_pct'], 2) + 0:+.2f}%",
        ]
        for label, row in zip(labels, table.to_dict("records"), strict=True)
    ]
    sections = [Section(name, Table([title(table.index.name), "Before", "After", "Gap"], body))]
    findings = Findings(source.name, headline, lines, sections, notes, code=as_toml(summary["values"]))

    def draw_curve(ax: Axes) -> None:
        ((key, value),) = summary["values"].items()
        style.dress(ax, "Solution", _short(key), name)
        ax.plot(*zip(*curve, strict=True), color=style.BLUE, linewidth=1.6)
        ax.axhline(goal, color=style.MUTED, linewidth=1, linestyle="--", label="Goal")
        ax.plot(value, table["after"].iloc[0], "o", color=style.ORANGE, label=f"Answer {value:,}")
        style.numbers(ax.xaxis, ticks=5)
        style.numbers(ax.yaxis, grid=True)
        style.legend(ax)

    def draw_moves(ax: Axes) -> None:
        style.dress(ax, "Solution", name)
        style.rows(ax, labels)
        ax.hlines(range(len(table)), table["before"], table["after"], colors=style.GRID, linewidth=2)
        for when, colour in (("before", style.ORANGE), ("after", style.BLUE)):
            ax.scatter(table[when], range(len(table)), s=22, color=colour, zorder=3, label=when.capitalize())
        style.numbers(ax.xaxis, grid=True)
        level = goal or float(table["after"].median())
        shade_band(ax, level, level * summary["tolerance_pct"] / 100, f"±{summary['tolerance_pct']:g}%")

    if curve:
        picture = Picture("solve", f"{name} across the knob's range.", draw_curve)
    else:
        picture = Picture("solve", f"{name} before and after.", draw_moves, size_for_rows(labels))
    return Solution(table, source, findings, picture, summary)


def builds(
    table: pd.DataFrame, summary: dict[str, Any], source: Provenance, notes: list[str], talents: Sequence[str]
) -> Analysis:
    """Those `talents` that the best build lacks are printed as 0, since a pasted table merges with the one beneath."""
    name, rows, ties = metric_name(summary["metric"]), table.to_dict("records"), int(table["tied"].sum())
    best = rows[0]
    places = [f"1{'=' * (ties > 1)}" if row["tied"] else str(place) for place, row in enumerate(rows, 1)]
    changes = [_changes(row["talents"], best["talents"], summary["relevant"]) for row in rows]
    labels = [f"{place}: {change or 'the best build'}" for place, change in zip(places, changes, strict=True)]
    body = [
        [label, f"{row['mean']:,.2f}", with_margin(row["gap"], row["high"] - row["gap"]), str(row["points"])]
        for label, row in zip(labels, rows, strict=True)
    ]
    headline = f"{f'{ties} builds tie for best' if ties > 1 else 'One build is best'}, at {best['mean']:,.1f} {name}"
    lines = [
        f"{counted(summary['candidates'], 'contender')} of up to {counted(summary['points'], 'point')} raced. "
        f"The scenario as it stands gives {summary['own']:,.1f}.",
        _effort(summary, "in the final"),
    ]
    sections = [Section("Builds", Table(["Place, and change from the first", name, "Gap", "Points"], body))]
    ranks = best["talents"] | {talent: 0 for talent in talents if talent not in best["talents"]}
    code = as_toml({f"pet.talents.{talent}": rank for talent, rank in ranks.items()})
    findings = Findings(source.name, headline, lines, sections, notes, code=code)
    return Analysis(table, source, findings, _builds_picture(table, labels, name), summary)


def _builds_picture(table: pd.DataFrame, labels: list[str], name: str) -> Picture:
    unbroken = (label.replace(" ", "\N{NO-BREAK SPACE}").replace(",\N{NO-BREAK SPACE}", ", ") for label in labels)
    wrapped = [textwrap.wrap(label, _BUILD_CHARS, break_on_hyphens=False) for label in unbroken]

    def draw(ax: Axes) -> None:
        style.dress(ax, "Talent builds", f"{name} against the best")
        gaps = table.assign(mean=table["gap"], label=labels)
        draw_intervals(ax, gaps, np.where(table["tied"], style.BLUE, style.ORANGE))
        ax.set_yticks(range(len(wrapped)), ["\n".join(map(style.literal, lines)) for lines in wrapped])
        ax.grid(True, axis="y", color=style.GRID, linewidth=0.5)
        style.numbers(ax.xaxis, grid=True, ticks=4)

    margins = style.Margins(left=0.2 + 0.07 * max(len(line) for lines in wrapped for line in lines))
    rows_in = len(wrapped) * (0.08 + 0.15 * max(map(len, wrapped)))
    size = Size(height_in=max(margins.top + margins.bottom + rows_in, 2.4), margins=margins)
    caption = "How each build differs from the best, and its gap with the 95% interval. Blue is best, or tied for best."
    return Picture("talents", caption, draw, size)


def _changes(build: Mapping[str, int], best: Mapping[str, int], relevant: Sequence[str]) -> str:
    steps = {name: build.get(name, 0) - best.get(name, 0) for name in relevant}
    return ", ".join(f"{title(name)} {step:+}" for name, step in steps.items() if step)
