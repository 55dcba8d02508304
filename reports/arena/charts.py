"""The charts of a matchup and of a matrix."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common import style
from ..common.pictures import Picture, Size, size_for_rows
from .views import OUTCOMES, unit_label

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from .result import ArenaResult, MatrixResult

NAMES = ("win_rates", "match_lengths", "damage", "healing", "interrupts", "dispels", "matrix", "teams", "pet_worth")

_TEAM_COLOURS = {1: style.BLUE, 2: style.VERMILION, 0: style.MUTED}
_UNIT_CHARTS = {"damage": "Damage", "healing": "Healing", "interrupts": "Interrupts", "dispels": "Dispels"}
_MOST_NUMBERED = 21  # Teams. Beyond that a cell is too small for its figure.


def _fitting(labels: Sequence[str]) -> Size:
    return size_for_rows(labels, 2.0, right=0.3)


def _intervals(ax: Axes, labels: list[str], rows: pd.DataFrame, column: str, colours: Any, pattern: str) -> None:
    values, low, high = (100 * rows[name].to_numpy(float) for name in (column, "low", "high"))
    ax.barh(range(len(labels)), values, height=0.62, color=colours)
    ax.hlines(range(len(labels)), low, high, color=style.INK, linewidth=1.3)
    for row, value in enumerate(values):
        style.label_row(ax, max(high[row], 0), row, pattern.format(value))
    style.rows(ax, labels, at_least=3)


def _rates(heading: str, labels: list[str], rows: pd.DataFrame, colours: Any, ax: Axes) -> None:
    style.dress(ax, heading, "Share of matches, with 95% interval")
    _intervals(ax, labels, rows, "rate", colours, "{:.1f}%")
    style.numbers(ax.xaxis, grid=True, unit="%")
    ax.set_xlim(0, 116)


def _lengths(result: ArenaResult, ax: Axes) -> None:
    style.dress(ax, "Match length", "Seconds from the gates", "Share of matches")
    lengths, winners = result.matches["length_s"].to_numpy(), result.matches["winner"].to_numpy()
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
    _intervals(ax, list(rows.index), rows, "worth", style.GREEN, "{:+.1f}")
    style.numbers(ax.xaxis, grid=True)
    low, high = 100 * min(rows["low"].min(), 0), 100 * max(rows["high"].max(), 0.01)
    ax.set_xlim(1.05 * low, high + 0.18 * (high - low))


def _standings(teams: pd.DataFrame, ax: Axes) -> None:
    wins, draws = 100 * teams["rate"], 100 * teams["draws"] / teams["matches"]
    ax.barh(range(len(teams)), draws, 0.62, left=wins, color=style.GRID, label="Draws")
    _rates("Wins against all others", list(teams.index), teams, style.BLUE, ax)
    style.legend(ax)


def _draw_bars(ax: Axes, shares: NDArray[np.float64], width_pt: float) -> None:
    """Along the foot of each cell, as long as its share of draws."""
    rows, columns = np.nonzero(shares)
    starts, lengths = columns - 0.45, 0.9 * shares[rows, columns]
    ax.hlines(rows + 0.38, starts, starts + lengths, color=style.INK, linewidth=width_pt, label="Share drawn")
    style.legend(ax)


def _heat_map(result: MatrixResult, ax: Axes) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    order, cells = list(result.teams.index), result.cells.set_index(["team1", "team2"])
    wins, draws = (
        (cells[name] / cells["matches"]).unstack().loc[order, order].to_numpy() for name in ("team1_wins", "draws")
    )
    rates = 100 * (wins + draws / 2)
    style.dress(ax, "Team 1's wins + ½ draws, %", "Team 2", "Team 1")
    colours = LinearSegmentedColormap.from_list("rate", [style.VERMILION, "white", style.BLUE])
    image = ax.imshow(rates, cmap=colours, vmin=0, vmax=100, aspect="auto")
    size = style.SMALL_PT - (len(order) > 6) - (len(order) > _MOST_NUMBERED)
    labels = [style.literal(team) for team in order]
    ax.set_xticks(range(len(order)), labels, rotation=90 if len(order) > 6 else 0, size=size)
    ax.set_yticks(range(len(order)), labels, size=size)
    ax.spines["bottom"].set_visible(False)
    for (row, column), rate in np.ndenumerate(rates if len(order) <= _MOST_NUMBERED else np.empty((0, 0))):
        ink = "white" if abs(rate - 50) > 38 else style.INK
        ax.text(column, row, f"{rate:.0f}", ha="center", va="center", size=size - 1, color=ink)
    _draw_bars(ax, draws, 3 if len(order) <= 6 else 1.5)
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.025, 1)))
    bar.ax.tick_params(length=0, labelsize=style.SMALL_PT, labelcolor=style.INK)
    bar.ax.spines[:].set_visible(False)


def of_matchup(result: ArenaResult) -> list[Picture]:
    outcomes, units = list(OUTCOMES.values()), result.units
    labels = [unit_label(name, is_pet) for name, is_pet in units["pet"].items()]
    rates = partial(_rates, "Outcomes", outcomes, result.rates, list(_TEAM_COLOURS.values()))
    return [
        Picture("win_rates", "How often each team wins, with Wilson intervals.", rates, _fitting(outcomes)),
        Picture("match_lengths", "How long matches last, by outcome.", partial(_lengths, result)),
        *(
            Picture(name, f"{word} by unit. Pets are paler.", partial(_by_unit, units, labels, name), _fitting(labels))
            for name, word in _UNIT_CHARTS.items()
        ),
        *_of_worth(result.pet_worth),
    ]


def of_matrix(result: MatrixResult) -> list[Picture]:
    teams = list(result.teams.index)
    label_in = 0.5 + 0.066 * max(map(len, teams))
    margins = style.Margins(left=label_in, right=0.75, bottom=label_in if len(teams) > 6 else 0.55)
    side_in = max(len(teams) * (0.27 if len(teams) <= _MOST_NUMBERED else 0.14), 3.8)
    size = Size(margins.left + side_in + margins.right, margins.top + side_in + margins.bottom, margins)
    caption = "Each row's team plays on side 1. 50 is even, and the bar in a cell is its share of draws."
    ranking = partial(_standings, result.teams)
    return [
        Picture("matrix", caption, partial(_heat_map, result), size),
        Picture("teams", "Each team from both sides, without its mirror match.", ranking, _fitting(teams)),
        *_of_worth(result.pet_worth),
    ]


def _of_worth(rows: pd.DataFrame) -> list[Picture]:
    caption = "The win rate with pets, less that in the same matches without them."
    return [Picture("pet_worth", caption, partial(_worth, rows), _fitting(list(rows.index)))] if len(rows) else []
