"""The charts of a family's sheet: its standing, and its damage by ability."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ..common import style
from ..common.pictures import Picture, size_for_rows
from ..common.text import lower_is_better, metric_name, title
from ..ranking.data import Standing
from ..run import charts as run_charts
from .data import Place, SheetData

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMES = ("standing", "abilities")


def of(sheet: SheetData) -> list[Picture]:
    abilities = run_charts.by_ability(sheet.run)
    if sheet.ranking is None or sheet.standing is None:
        return [abilities]
    rows = sorted(sheet.ranking.standings, key=lambda row: row.value, reverse=not lower_is_better(sheet.metric))
    standing = Picture(
        name="standing",
        caption="Every family in the same scenario and on the same rolls, with 95% intervals.",
        draw=partial(_draw_standing, sheet, sheet.standing, rows),
        size=size_for_rows([title(row.name) for row in rows]),
    )
    return [standing, abilities]


def _draw_standing(sheet: SheetData, standing: Place, rows: list[Standing], ax: Axes) -> None:
    style.dress(ax, "Standing", metric_name(sheet.metric))
    style.rows(ax, [title(row.name) for row in rows])
    style.numbers(ax.xaxis, grid=True)
    ax.grid(True, axis="y", color=style.GRID, linewidth=0.5)
    ax.axvline(standing.median, color=style.BLUE, linewidth=1.5, label=f"Median {standing.median:,.1f}")
    for place, (row, label) in enumerate(zip(rows, ax.get_yticklabels(), strict=True)):
        is_own = row.name == sheet.family
        colour = style.VERMILION if is_own else style.MUTED
        ax.errorbar(row.value, place, xerr=row.margin, fmt="o", ms=7 if is_own else 3, color=colour, lw=1)
        if is_own:
            label.set(color=colour, fontweight="bold")
    style.legend(ax)
