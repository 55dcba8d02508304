"""The charts of a matchup and of a matrix."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common import style
from ..common.pictures import Picture, Size, size_for_rows
from .data import OUTCOMES, Matchup, Matrix, unit_label

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

_TEAM_COLOURS = {1: style.BLUE, 2: style.VERMILION, 0: style.MUTED}
_UNIT_CHARTS = {"damage": "Damage", "healing": "Healing", "interrupts": "Interrupts", "dispels": "Dispels"}
_MOST_ROOMY = 21  # Teams. Beyond that the cells and their figures are smaller.
_MOST_NUMBERED = 60  # Teams. Beyond that the figures take too long to draw.
_MOST_UPRIGHT = 6  # Teams. Beyond that their names are turned on end.


def _size_for(labels: Sequence[str]) -> Size:
    return size_for_rows(labels, 2.0, right=0.3)


def _bars_with_intervals(
    ax: Axes, labels: list[str], rows: pd.DataFrame, column: str, colours: Any, pattern: str
) -> None:
    values, low, high = (100 * rows[name].to_numpy(float) for name in (column, "low", "high"))
    ax.barh(range(len(labels)), values, height=0.62, color=colours)
    ax.hlines(range(len(labels)), low, high, color=style.INK, linewidth=1.3)
    for row, value in enumerate(values):
        style.label_row(ax, max(high[row], 0), row, pattern.format(value))
    style.rows(ax, labels, at_least=3)


def _rates(heading: str, labels: list[str], rows: pd.DataFrame, colours: Any, ax: Axes) -> None:
    style.dress(ax, heading, "Share of matches, with 95% interval")
    _bars_with_intervals(ax, labels, rows, "rate", colours, "{:.1f}%")
    style.numbers(ax.xaxis, grid=True, unit="%")
    ax.set_xlim(0, 116)


def _lengths(matchup: Matchup, ax: Axes) -> None:
    style.dress(ax, "Match length", "Seconds from the gates", "Share of matches")
    lengths = matchup.matches["length_s"].to_numpy()
    winners = matchup.matches["winner"].to_numpy()
    groups = [lengths[winners == winner] for winner in _TEAM_COLOURS]
    weights = [np.full(len(group), 100 / len(lengths)) for group in groups]
    bins = np.linspace(0, max(lengths.max(), 1) * 1.02, 51).tolist()
    colours = list(_TEAM_COLOURS.values())
    ax.hist(groups, bins, weights=weights, stacked=True, color=colours, label=list(OUTCOMES.values()))
    style.numbers(ax.xaxis)
    style.numbers(ax.yaxis, grid=True, unit="%")
    style.legend(ax)


def _by_unit(units: pd.DataFrame, labels: list[str], column: str, ax: Axes) -> None:
    style.dress(ax, _UNIT_CHARTS[column], "Average per match")
    bars = ax.barh(range(len(units)), units[column], height=0.62, color=[_TEAM_COLOURS[team] for team in units["team"]])
    for row, (bar, value, is_pet) in enumerate(zip(bars, units[column], units["pet"], strict=True)):
        bar.set_alpha(0.5 if is_pet else 1)
        style.label_row(ax, value, row, f"{value:,.0f}" if value >= 10 or value == 0 else f"{value:.2f}")
    style.rows(ax, labels, at_least=3)
    style.numbers(ax.xaxis, grid=True)
    ax.set_xlim(0, units[column].max() * 1.15 or 1)


def _worth(rows: pd.DataFrame, ax: Axes) -> None:
    style.dress(ax, "What the pet is worth", "Points of win rate, with 95% interval")
    _bars_with_intervals(ax, list(rows.index), rows, "worth", style.GREEN, "{:+.1f}")
    style.numbers(ax.xaxis, grid=True)
    low = 100 * min(rows["low"].min(), 0)
    high = 100 * max(rows["high"].max(), 0.01)
    ax.set_xlim(1.05 * low, high + 0.18 * (high - low))


def _standings(teams: pd.DataFrame, ax: Axes) -> None:
    wins = 100 * teams["rate"]
    draws = 100 * teams["draws"] / teams["matches"]
    ax.barh(range(len(teams)), draws, height=0.62, left=wins, color=style.GRID, label="Draws")
    _rates("Wins against all others", list(teams.index), teams, style.BLUE, ax)
    style.legend(ax)


def _mark_draws(ax: Axes, shares: NDArray[np.float64], width_pt: float) -> None:
    """Puts a bar along the foot of each cell, as long as its share of draws."""
    rows, columns = np.nonzero(shares)
    starts = columns - 0.45
    lengths = 0.9 * shares[rows, columns]
    ax.hlines(rows + 0.38, starts, starts + lengths, color=style.INK, linewidth=width_pt, label="Share drawn")
    style.legend(ax)


def _shares(matrix: Matrix, column: str) -> NDArray[np.float64]:
    """A count as a share of each cell's matches, by team 1 and team 2, with the best team first."""
    order = list(matrix.teams.index)
    cells = matrix.cells.set_index(["team1", "team2"])
    return (cells[column] / cells["matches"]).unstack().loc[order, order].to_numpy()


def _label_size_pt(teams: int) -> float:
    if teams > _MOST_ROOMY:
        return style.SMALL_PT - 2
    return style.SMALL_PT - 1 if teams > _MOST_UPRIGHT else style.SMALL_PT


def _heat_map(matrix: Matrix, ax: Axes) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    labels = [style.literal(team) for team in matrix.teams.index]
    is_crowded = len(labels) > _MOST_UPRIGHT
    size_pt = _label_size_pt(len(labels))
    draws = _shares(matrix, "draws")
    rates = 100 * (_shares(matrix, "team1_wins") + draws / 2)
    style.dress(ax, "Team 1's wins + ½ draws, %", "Team 2", "Team 1")
    colours = LinearSegmentedColormap.from_list("rate", [style.VERMILION, "white", style.BLUE])
    image = ax.imshow(rates, cmap=colours, vmin=0, vmax=100, aspect="auto")
    ax.set_xticks(range(len(labels)), labels, rotation=90 if is_crowded else 0, size=size_pt)
    ax.set_yticks(range(len(labels)), labels, size=size_pt)
    ax.spines["bottom"].set_visible(False)
    if len(labels) <= _MOST_NUMBERED:
        for (row, column), rate in np.ndenumerate(rates):
            ink = "white" if abs(rate - 50) > 38 else style.INK
            ax.text(column, row, f"{rate:.0f}", ha="center", va="center", size=size_pt - 1, color=ink)
    _mark_draws(ax, draws, width_pt=1.5 if is_crowded else 3)
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.025, 1)))
    bar.ax.tick_params(length=0, labelsize=style.SMALL_PT, labelcolor=style.INK)
    bar.ax.spines[:].set_visible(False)


def _heat_map_size(teams: Sequence[str]) -> Size:
    label_in = 0.5 + 0.066 * style.widest(teams)
    right_in = 0.75 if len(teams) <= _MOST_ROOMY else 0.95  # The colour bar widens with the map.
    margins = style.Margins(left=label_in, right=right_in, bottom=label_in if len(teams) > _MOST_UPRIGHT else 0.55)
    cell_in = 0.27 if len(teams) <= _MOST_ROOMY else 0.19
    side_in = max(len(teams) * cell_in, 3.8)
    return Size(margins.left + side_in + margins.right, margins.top + side_in + margins.bottom, margins)


def of_matchup(matchup: Matchup) -> list[Picture]:
    outcomes = list(OUTCOMES.values())
    draw_rates = partial(_rates, "Outcomes", outcomes, matchup.rates, list(_TEAM_COLOURS.values()))
    pictures = [
        Picture("win_rates", "How often each team wins, with Wilson intervals.", draw_rates, _size_for(outcomes)),
        Picture("match_lengths", "How long matches last, by outcome.", partial(_lengths, matchup)),
    ]
    labels = [unit_label(name, is_pet) for name, is_pet in matchup.units["pet"].items()]
    for column, heading in _UNIT_CHARTS.items():
        draw = partial(_by_unit, matchup.units, labels, column)
        pictures.append(Picture(column, f"{heading} by unit. Pets are paler.", draw, _size_for(labels)))
    return pictures + _of_pet_worth(matchup.pet_worth)


def of_matrix(matrix: Matrix) -> list[Picture]:
    teams = list(matrix.teams.index)
    caption = "Each row's team plays on side 1. 50 is even, and the bar in a cell is its share of draws."
    draw_standings = partial(_standings, matrix.teams)
    return [
        Picture("matrix", caption, partial(_heat_map, matrix), _heat_map_size(teams)),
        Picture("teams", "Each team from both sides, without its mirror match.", draw_standings, _size_for(teams)),
        *_of_pet_worth(matrix.pet_worth),
    ]


def _of_pet_worth(rows: pd.DataFrame) -> list[Picture]:
    if rows.empty:
        return []
    caption = "The win rate with pets, less that in the same matches without them."
    return [Picture("pet_worth", caption, partial(_worth, rows), _size_for(list(rows.index)))]
