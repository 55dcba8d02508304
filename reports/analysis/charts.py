"""The chart of each kind of answer. Each is named after its command."""

from __future__ import annotations

import textwrap
from functools import partial, singledispatch
from typing import TYPE_CHECKING

import numpy as np

from ..common import spread_chart, style
from ..common.intervals import draw_intervals, shade_band
from ..common.pictures import Picture, Size, size_for_rows
from ..common.statistics import Z_95
from ..common.text import key_title, title, value_text
from .data import (
    SOBOL_LABELS,
    WEIGHT_DIRECTIONS,
    Answer,
    BestBuilds,
    SobolIndices,
    Solved,
    SolvedKnobs,
    SolvedSweep,
    StatWeights,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BUILD_LINE_CHARS = 36


@singledispatch
def picture(answer: Answer) -> Picture:
    """An answer's chart, ready to draw."""
    raise TypeError(f"{type(answer).__name__} has no chart.")


@picture.register
def _stat_weights(answer: StatWeights) -> Picture:
    labels = [f"{key_title(key)} ±{value_text(row['step'])}" for key, row in answer.table.to_dict("index").items()]
    return Picture(
        name=answer.question.command,
        caption=f"What a step up and a step down in each stat do to {answer.metric_name}, with 95% intervals.",
        draw=partial(_draw_steps, answer, labels),
        size=_size_for_keys(labels),
    )


def _size_for_keys(labels: list[str]) -> Size:
    """The size of a chart that has two bars, and up to two lines of words, for each key."""
    lines = [line for label in labels for line in _two_lines(label)]
    margins = style.Margins(left=style.label_margin_in(lines))
    return Size(height_in=margins.top + margins.bottom + 0.4 * max(len(labels), 3), margins=margins)


def _two_lines(label: str) -> list[str]:
    first, *rest = textwrap.wrap(label, style.LABEL_CHARS) or [""]
    return [first, " ".join(rest)] if rest else [first]


def _name_rows(labels: list[str], ax: Axes) -> None:
    style.rows(ax, labels, at_least=3)
    wrapped = ["\n".join(style.literal(line, style.LABEL_CHARS) for line in _two_lines(label)) for label in labels]
    ax.set_yticks(range(len(labels)), wrapped)


def _draw_steps(answer: StatWeights, labels: list[str], ax: Axes) -> None:
    table = answer.table
    style.dress(ax, "Stat weights", f"Change in {answer.metric_name}")
    looks = ("Step up", style.BLUE), ("Step down", style.ORANGE)
    for (suffix, direction), (label, colour) in zip(WEIGHT_DIRECTIONS.items(), looks, strict=True):
        changes = direction * table["step"] * table[f"weight{suffix}"]
        margins = Z_95 * table["step"] * table[f"stderr{suffix}"]
        places = np.arange(len(table)) - 0.19 * direction
        ax.barh(places, changes.fillna(0), 0.38, xerr=margins.fillna(0), color=colour, ecolor=style.INK, label=label)
    ax.axvline(0, color=style.MUTED, linewidth=0.8)
    _name_rows(labels, ax)
    style.numbers(ax.xaxis, grid=True)
    style.legend(ax)


@picture.register
def _sobol_indices(answer: SobolIndices) -> Picture:
    labels = [key_title(key) for key in answer.table.index]
    return Picture(
        name=answer.question.command,
        caption="First-order and total Sobol indices, with 95% intervals.",
        draw=partial(_draw_shares, answer, labels),
        size=_size_for_keys(labels),
    )


def _draw_shares(answer: SobolIndices, labels: list[str], ax: Axes) -> None:
    table = answer.table
    style.dress(ax, "Sensitivity", f"Share of the variance of {answer.metric_name}")
    looks = (-0.18, style.SKY), (0.18, style.BLUE)
    for (order, label), (shift, colour) in zip(SOBOL_LABELS.items(), looks, strict=True):
        margins = 100 * table[f"{order}_margin"]
        ax.barh(np.arange(len(table)) + shift, 100 * table[order], 0.36, xerr=margins, color=colour, label=label)
    _name_rows(labels, ax)
    style.numbers(ax.xaxis, grid=True, unit="%")
    style.legend(ax)


@picture.register
def _solved_knobs(answer: SolvedKnobs) -> Picture:
    command = answer.question.command
    if answer.curve:
        return Picture(command, f"{answer.metric_name} across the knob's range.", partial(_draw_curve, answer))
    level = answer.goal or float(answer.table["after"].median())
    return _moves(answer, level, answer.tolerance_pct)


def _moves(answer: Solved, level: float, within_pct: float) -> Picture:
    """Each family's move at one point, beside the band that counts as met."""
    labels = [title(name) for name in answer.table.index]
    return Picture(
        name=answer.question.command,
        caption=f"{answer.metric_name} before and after.",
        draw=partial(_draw_moves, answer, labels, level, within_pct),
        size=size_for_rows(labels),
    )


@picture.register
def _solved_sweep(answer: SolvedSweep) -> Picture:
    if len(answer.points) > 1:
        return spread_chart.picture(answer.question.command, answer.levelness)
    after = answer.table["after"]
    goal_pct = answer.levelness.goal_pct or 0
    if answer.goal is None:
        return _moves(answer, level=float(after.max() + after.min()) / 2, within_pct=goal_pct / 2)
    centre = answer.goal if isinstance(answer.goal, float) else (after / (1 + answer.table["gap_pct"] / 100)).max()
    return _moves(answer, level=float(centre), within_pct=goal_pct)


def _draw_curve(answer: SolvedKnobs, ax: Axes) -> None:
    key, value = next(iter(answer.values.items()))  # Any others are the knob's other ranks.
    style.dress(ax, "Solution", key_title(key), answer.metric_name)
    ax.plot(*zip(*answer.curve, strict=True), color=style.BLUE, linewidth=1.6)
    if answer.goal is not None:
        ax.axhline(answer.goal, color=style.MUTED, linewidth=1, linestyle="--", label="Goal")
    ax.plot(value, answer.table["after"].iloc[0], "o", color=style.ORANGE, label=f"Answer {value:,}")
    style.numbers(ax.xaxis, ticks=5)
    style.numbers(ax.yaxis, grid=True)
    style.legend(ax)


def _draw_moves(answer: Solved, labels: list[str], level: float, within_pct: float, ax: Axes) -> None:
    table = answer.table
    style.dress(ax, "Solution", answer.metric_name)
    style.rows(ax, labels)
    ax.hlines(range(len(table)), table["before"], table["after"], colors=style.GRID, linewidth=2)
    for when, colour in (("before", style.ORANGE), ("after", style.BLUE)):
        ax.scatter(table[when], range(len(table)), s=22, color=colour, zorder=3, label=when.capitalize())
    style.numbers(ax.xaxis, grid=True)
    shade_band(ax, level, level * within_pct / 100, f"±{within_pct:g}%")


@picture.register
def _best_builds(answer: BestBuilds) -> Picture:
    wrapped = [_wrapped_at_commas(label) for label in answer.labels()]
    margins = style.Margins(left=0.2 + 0.07 * max(len(line) for lines in wrapped for line in lines))
    rows_in = len(wrapped) * (0.08 + 0.15 * max(map(len, wrapped)))
    caption = "How each build differs from the best, and its gap with the 95% interval. Blue is best, or tied for best."
    return Picture(
        name=answer.question.command,
        caption=caption,
        draw=partial(_draw_builds, answer, wrapped),
        size=Size(height_in=max(margins.top + margins.bottom + rows_in, 2.4), margins=margins),
    )


def _wrapped_at_commas(label: str) -> list[str]:
    unbroken = label.replace(" ", "\N{NO-BREAK SPACE}").replace(",\N{NO-BREAK SPACE}", ", ")
    return textwrap.wrap(unbroken, _BUILD_LINE_CHARS, break_on_hyphens=False)


def _draw_builds(answer: BestBuilds, wrapped_labels: list[list[str]], ax: Axes) -> None:
    table = answer.table
    style.dress(ax, "Talent builds", f"{answer.metric_name} against the best")
    gaps = table.assign(mean=table["gap"], label=answer.labels())
    draw_intervals(ax, gaps, np.where(table["tied"], style.BLUE, style.ORANGE))
    ax.set_yticks(range(len(table)), ["\n".join(map(style.literal, lines)) for lines in wrapped_labels])
    ax.grid(True, axis="y", color=style.GRID, linewidth=0.5)
    style.numbers(ax.xaxis, grid=True, ticks=4)
