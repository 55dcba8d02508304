"""A sweep as rivals that meet at points: each family, say, at each level and tier of gear."""

import math
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from .design import Design, Factor
from .values import canonical

FAMILY = "pet.family"
LEVEL = "pet.level"


class Points(NamedTuple):
    """A cell is one rival's settings together with one point's."""

    across: str | None  # The key in which the rivals differ. None if there is only the scenario's own.
    rivals: list[str]
    rival_settings: list[dict[str, Any]]
    labels: list[dict[str, Any]]  # For each point, the values that tell it from the others.
    settings: list[dict[str, Any]]
    stride: int  # How many of the sweep's cells pass before the rival changes.

    def cell(self, point: int, rival: int) -> dict[str, Any]:
        """The overrides that turn the scenario into one cell."""
        return self.rival_settings[rival] | self.settings[point]

    def number(self, point: int, rival: int) -> int:
        """A cell's number in the sweep."""
        slower, faster = divmod(point, self.stride)
        return (slower * len(self.rivals) + rival) * self.stride + faster


def as_points(factors: Sequence[Factor], across: str | None) -> Points:
    """Splits a sweep's factors into the one that holds the key `across`, and the rest."""
    rivals = Design([factor for factor in factors if across in factor.columns])
    points = Design([factor for factor in factors if across not in factor.columns])
    names = rivals.labels(range(rivals.count))[across] if across else [""]
    columns = points.labels(range(points.count))
    keys = [key for factor in points.factors if factor.size > 1 for key in _telling_keys(factor)]
    later = takewhile(lambda factor: across not in factor.columns, reversed(factors))
    return Points(
        across=across,
        rivals=[str(name) for name in names],
        rival_settings=[rivals.settings(rival) for rival in range(rivals.count)],
        labels=[{canonical(key): columns[key][point] for key in keys} for point in range(points.count)],
        settings=[points.settings(point) for point in range(points.count)],
        stride=math.prod(factor.size for factor in later),
    )


def _telling_keys(factor: Factor) -> list[str]:
    """The keys that name a factor's values. A variant is known by its name, and by its level if all have one."""
    if factor.kind != "variants":
        return list(factor.columns)
    name, *others = factor.columns
    return [name, *(key for key in others if key == LEVEL and None not in factor.columns[key])]
