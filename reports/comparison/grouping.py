"""Scenarios arranged for the charts: families that move alike, and one family's levels."""

from __future__ import annotations

import math
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from ..common.text import title
from . import views
from .data import ComparisonData
from .views import Row

_FEW_SCENARIOS = 12  # So many are shown one by one.
_FEWEST_LEVELS = 3
_MOST_CURVES = 4
# Changes are alike if they differ by at most this share of the larger, or by at most so many points.
_ALIKE_SHARE = 0.05
_ALIKE_POINTS = 0.05


class _Pet(NamedTuple):
    family: str
    level: int


def _pet(comparison: ComparisonData, row: Row) -> _Pet | None:
    """The pet of a scenario that names one family."""
    scenario = comparison.context.setups[row["scenario"]]["base"]["scenario"]
    pet = scenario.get("pet")
    if "spec" in scenario or not isinstance(pet, dict) or "family" not in pet:
        return None
    return _Pet(str(pet["family"]), int(pet.get("level", 80)))


def level_curves(comparison: ComparisonData) -> dict[str, list[tuple[int, Row]]]:
    """The rows by level of the families that moved most, of those that have one scenario at each of several levels."""
    points = defaultdict[str, list[tuple[int, Row]]](list)
    for row in views.ranked(comparison):
        if (pet := _pet(comparison, row)) and not math.isnan(row["delta_pct"]):
            points[title(pet.family)].append((pet.level, row))
    curves = {
        family: sorted(rows, key=lambda point: point[0])
        for family, rows in points.items()
        if len(rows) == len(dict(rows)) >= _FEWEST_LEVELS
    }
    return dict(list(curves.items())[:_MOST_CURVES])


def in_the_forest(comparison: ComparisonData) -> list[Row]:
    """The rows that the forest plot is for. Of many, the lower levels of a curve are left to the chart by level."""
    rows = views.ranked(comparison)
    if len(rows) <= _FEW_SCENARIOS:
        return rows
    on_curves = {row["scenario"] for points in level_curves(comparison).values() for _, row in points[:-1]}
    return [row for row in rows if row["scenario"] not in on_curves]


def forest_rows(comparison: ComparisonData) -> list[Row]:
    """The rows of the forest plot, most urgent first. Of many, families of one level that move alike share a row."""
    rows = in_the_forest(comparison)
    if len(rows) <= _FEW_SCENARIOS:
        return rows
    groups: list[list[Row]] = []
    for row in rows:
        if group := next((group for group in groups if _joins(comparison, row, group)), None):
            group.append(row)
        else:
            groups.append([row])
    return [_merged(comparison, group) for group in groups]


def _joins(comparison: ComparisonData, row: Row, group: list[Row]) -> bool:
    first = group[0]
    tolerance = max(_ALIKE_POINTS, _ALIKE_SHARE * abs(first["delta_pct"]))
    is_alike = row["verdict"] == first["verdict"] and abs(row["delta_pct"] - first["delta_pct"]) <= tolerance
    if not is_alike or row["metric"] != first["metric"] or not (pet := _pet(comparison, row)):
        return False
    others = (_pet(comparison, member) for member in group)
    return all(other and other.level == pet.level and other.family != pet.family for other in others)


def _merged(comparison: ComparisonData, group: list[Row]) -> Row:
    if len(group) == 1:
        return group[0]
    pets = sorted(filter(None, (_pet(comparison, row) for row in group)))
    first, second = (title(pet.family) for pet in pets[:2])
    names = f"{first}, {second}" if len(pets) == 2 else f"{first} and {len(pets) - 1} more"
    return {
        **group[0],
        "scenario": f"{names}, {pets[0].level}",
        "members": len(group),
        "delta_pct": fmean(row["delta_pct"] for row in group),
        "low_pct": min(row["low_pct"] for row in group),
        "high_pct": max(row["high_pct"] for row in group),
    }
