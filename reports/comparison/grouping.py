"""Scenarios arranged for the charts: families that move alike, and one family's levels."""

from __future__ import annotations

import math
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from ..common.spread import point_values
from ..common.style import LABEL_CHARS
from ..common.text import shortened, title
from . import views
from .data import ComparisonData
from .views import Row

_FEW_SCENARIOS = 12  # So many are shown one by one.
_FEWEST_LEVELS = 3
_MOST_CURVES = 4
_SHORTEST_NAME = 4
# Changes are alike if they differ by at most this share of the larger, or by at most so many points.
_ALIKE_SHARE = 0.05
_ALIKE_POINTS = 0.05


class _Pet(NamedTuple):
    family: str
    level: int


class _Member(NamedTuple):
    """A scenario in a row of the forest plot."""

    row: Row
    pet: _Pet | None
    point: str | None  # Its point, if it is a cell of a sweep.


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
    """The rows of the forest plot, most urgent first. Of many, families that move alike at one point share a row."""
    rows = in_the_forest(comparison)
    if len(rows) <= _FEW_SCENARIOS:
        return rows
    points = {
        cell: point_values(point)
        for layout in comparison.context.sweeps
        for point, cells in zip(layout["points"], layout["cells"], strict=True)
        for cell in cells
    }
    groups: list[list[_Member]] = []
    for row in rows:
        member = _Member(row=row, pet=_pet(comparison, row), point=points.get(row["scenario"]))
        if group := next((group for group in groups if _joins(member, group)), None):
            group.append(member)
        else:
            groups.append([member])
    return rows if len(groups) == len(rows) else list(map(_merged, groups))


def _joins(member: _Member, group: list[_Member]) -> bool:
    row = member.row
    first = group[0].row
    tolerance = max(_ALIKE_POINTS, _ALIKE_SHARE * abs(first["delta_pct"]))
    is_alike = row["verdict"] == first["verdict"] and abs(row["delta_pct"] - first["delta_pct"]) <= tolerance
    pet = member.pet
    if not is_alike or row["metric"] != first["metric"] or member.point != group[0].point or not pet:
        return False
    return all(other.pet and other.pet.level == pet.level and other.pet.family != pet.family for other in group)


def _merged(group: list[_Member]) -> Row:
    rows = [member.row for member in group]
    if len(rows) == 1:
        return {**rows[0], "scenario": _label(group)} if _is_named_for_its_pet(group[0]) else rows[0]
    return {
        **rows[0],
        "scenario": _label(group),
        "members": len(rows),
        "delta_pct": fmean(row["delta_pct"] for row in rows),
        "low_pct": min(row["low_pct"] for row in rows),
        "high_pct": max(row["high_pct"] for row in rows),
    }


def _is_named_for_its_pet(member: _Member) -> bool:
    """Whether a scenario's name says no more than a group's would, so that it can be written in the same way."""
    pet = member.pet
    return pet is not None and (bool(member.point) or member.row["scenario"] == f"{pet.family}-{pet.level}")


def _label(group: list[_Member]) -> str:
    """A group's name, as in "Bat +27 more, 80 raid". The families give way, so that the chart never cuts its point."""
    pets = sorted((member.pet for member in group if member.pet), key=lambda pet: (len(pet.family), pet.family))
    point = f", {group[0].point or pets[0].level}"
    first, *others = (title(pet.family) for pet in pets)
    if len(others) == 1 and len(both := f"{first} + {others[0]}{point}") <= LABEL_CHARS:
        return both
    rest = f" +{len(others)} more{point}" if others else point
    return shortened(first, max(LABEL_CHARS - len(rest), _SHORTEST_NAME)) + rest
