"""The spread between families at each point of a compared sweep: its figures, and its words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np

from ..common.spread import BeforeAndAfter, Levelness, levelness, point_text
from ..common.summary import Table
from ..common.text import counted

if TYPE_CHECKING:
    import pandas as pd


class SweepLayout(TypedDict):
    """Which of a comparison's scenarios are the cells of one sweep. Its strings may be a user's."""

    name: str
    noun: str  # What differs at each point, as in "family".
    rivals: list[str]
    points: list[dict[str, Any]]
    cells: list[list[str]]  # The scenario's name, by point and rival.
    goal_pct: float | None


class Spread(NamedTuple):
    name: str  # Of the sweep.
    figures: BeforeAndAfter
    untimed: Sequence[int] = ()  # The points with a time to kill that the candidate's target outlived.

    @property
    def worst_before_pct(self) -> float:
        return _worst(self.figures.before)

    @property
    def worst_after_pct(self) -> float:
        return _worst(self.figures.after)

    @property
    def too_wide(self) -> list[str]:
        """The points at which the candidate's spread is beyond the goal, or is not known as a target lived."""
        figures = self.figures
        if not figures.goal_pct:
            return []
        beyond = sorted({*np.flatnonzero(figures.after.worst > figures.goal_pct).tolist(), *self.untimed})
        return [point_text(figures.points[point]) or self.name for point in beyond]


def _worst(side: Levelness) -> float:
    return float(np.fmax.reduce(side.worst))


def spreads_of(
    layouts: list[SweepLayout], results: pd.DataFrame, lone_means: Mapping[str, dict[str, float]], untimed: Set[str]
) -> list[Spread]:
    """The figures of each sweep, the widest first. A cell that a side lacks is NaN on that side."""

    def side(layout: SweepLayout, name: str) -> Levelness:
        means: dict[Any, float] = dict(zip(results["scenario"], results[name], strict=True))
        means |= lone_means.get(name, {})
        return levelness(np.array([[means.get(cell, np.nan) for cell in cells] for cells in layout["cells"]]))

    def spread(layout: SweepLayout) -> Spread:
        unknown = [point for point, cells in enumerate(layout["cells"]) if not untimed.isdisjoint(cells)]
        after = side(layout, "candidate")
        after.worst[unknown] = np.nan
        return Spread(
            name=layout["name"],
            figures=BeforeAndAfter(
                noun=layout["noun"],
                rivals=layout["rivals"],
                points=list(layout["points"]),
                before=side(layout, "base"),
                after=after,
                goal_pct=layout["goal_pct"],
            ),
            untimed=unknown,
        )

    return sorted(map(spread, layouts), key=lambda each: (not each.too_wide, -each.worst_after_pct))


def point_rows(spreads: list[Spread]) -> list[dict[str, Any]]:
    """A row for each point of each sweep."""
    return [
        {"sweep": name, "point": point_text(point), **point, "before_pct": before, "after_pct": after}
        for name, figures, _ in spreads
        for point, before, after in zip(figures.points, figures.before.worst, figures.after.worst, strict=True)
    ]


def _percent(value: float) -> str:
    return "n/a" if np.isnan(value) else f"{value:.2f}%"


def headline(spread: Spread) -> str:
    """The outcome in words. It holds no name of a user's."""
    figures = spread.figures
    text = f"Worst spread {_percent(spread.worst_before_pct)} to {_percent(spread.worst_after_pct)}"
    if figures.goal_pct is None:
        return text
    if too_wide := spread.too_wide:
        beyond = f"beyond {figures.goal_pct:g}%{' or not known' if spread.untimed else ''}"
        return f"{text}, {beyond} at {len(too_wide):,} of {counted(len(figures.points), 'point')}"
    return f"{text}, within {figures.goal_pct:g}% at every point"


def point_table(spread: Spread) -> Table:
    """Each point's spread on both sides. Only the first column holds a user's text."""
    figures = spread.figures
    rows = []
    for point, before, after in zip(figures.points, figures.before.worst, figures.after.worst, strict=True):
        rows.append([point_text(point) or spread.name, _percent(before), _percent(after)])
        if figures.goal_pct is not None:
            rows[-1].append("n/a" if np.isnan(after) else "beyond" if after > figures.goal_pct else "within")
    header = ["Point", "Spread before", "Spread after"]
    return Table(header if figures.goal_pct is None else [*header, "Goal"], rows)
