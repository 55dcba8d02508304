"""The search behind `solve`: Gauss-Newton steps within the knobs' ranges.

Every trial uses the same random numbers, so the means are fixed functions of the knobs, and least squares can work on
them. A point holds each knob's setting as a share of its range, from 0 to 1.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...reports.common.statistics import Values
from .knobs import Knob, family_settings, knob_settings
from .trials import Trials

_MOST_ROUNDS = 30
_CLOSE_ENOUGH = 1e-5  # As a share of the goal.
# Slopes are taken over these shares of a knob's range: long at first, to step over plateaus and the game's rounding.
_LONGEST_PROBE = 0.5
_SHORTEST_PROBE = 0.002
_STEP_LENGTHS = (1, 1 / 2, 1 / 4, 1 / 8)  # Tried in turn, until one comes closer to the goal.
_CURVE_POINTS = 21

_Variant = tuple[tuple[str, Any], ...]  # Overrides, in a form that can key a dict.


class Means:
    """Each family's mean at any point. A family is simulated again only when a knob that touches it has moved."""

    def __init__(self, trials: Trials, knobs: Sequence[Knob], families: Sequence[str | None]) -> None:
        self.knobs = knobs
        self._trials = trials
        self._families = families
        self._known: dict[_Variant, float] = {}

    def at(self, points: Sequence[Values]) -> Values:
        """The means, by point and family."""
        wanted = [self._variant(point, family) for point in points for family in self._families]
        new = [variant for variant in dict.fromkeys(wanted) if variant not in self._known]
        for variant, values in zip(new, self._trials.values(map(dict, new)), strict=True):
            self._known[variant] = float(values.mean())
        return np.array([self._known[variant] for variant in wanted]).reshape(len(points), -1)

    def curve(self) -> list[tuple[float, float]]:
        """The first family's mean against the value of the only knob."""
        [knob] = self.knobs
        shares = np.linspace(0, 1, _CURVE_POINTS)
        means = self.at([np.array([share]) for share in shares])[:, 0]
        return [(knob.at(share), mean) for share, mean in zip(shares, means, strict=True)]

    def _variant(self, point: Values, family: str | None) -> _Variant:
        turned = zip(self.knobs, point, strict=True)
        values = {knob.key: knob.at(share) for knob, share in turned if knob.family in (None, family)}
        settings = knob_settings({knob.key: knob.ranks for knob in self.knobs}, values)
        return (*family_settings(family).items(), *settings.items())


class Found(NamedTuple):
    values: dict[str, float]  # By the knob's key.
    idle: list[str]  # The keys of the knobs that changed nothing across their whole range.


class Search:
    """Brings every family to a goal or, without one, to the same level. Of equal answers it takes the least change."""

    def __init__(self, means: Means, goal: float | None) -> None:
        self._means = means
        self._knobs = means.knobs
        self._start = np.array([knob.share(knob.start) for knob in self._knobs])
        self._goal = goal
        if goal is None and any(knob.family for knob in self._knobs):  # Any level would do, so keep the present one.
            self._goal = float(np.median(means.at([self._start])))

    def run(self) -> Found:
        point = self._start
        probe = _LONGEST_PROBE
        slopes_across_ranges = self._slopes(point, probe=1)
        is_idle = np.count_nonzero(slopes_across_ranges, axis=0) == 0
        for round_ in range(_MOST_ROUNDS):
            [gaps] = self._gaps([point])
            if np.abs(gaps).max() < _CLOSE_ENOUGH or probe < _SHORTEST_PROBE or is_idle.all():
                break
            slopes = self._slopes(point, probe) if round_ else slopes_across_ranges
            step = np.where(is_idle, 0, _damped_step(point, slopes, gaps))
            for length in _STEP_LENGTHS:
                candidate = (point + length * step).clip(0, 1)
                if np.square(self._gaps([candidate])).sum() < 0.999 * np.square(gaps).sum():
                    point = candidate
                    probe = min(probe, max(length * np.abs(step).max(), 4 * _SHORTEST_PROBE))
                    break
            else:
                probe /= 3
        return Found(
            values={knob.key: knob.at(share) for knob, share in zip(self._knobs, point, strict=True)},
            idle=[knob.key for knob, idle in zip(self._knobs, is_idle, strict=True) if idle],
        )

    def _gaps(self, points: Sequence[Values]) -> Values:
        """Each mean's relative distance from the goal, or else from the families' average, by point and family."""
        means = self._means.at(points)
        level = self._goal or np.maximum(means.mean(axis=1, keepdims=True), 1e-12)
        return means / level - 1

    def _slopes(self, point: Values, probe: float) -> Values:
        """How fast the gaps change near a point, by family and knob."""
        reach = np.diag([max(probe, knob.finest_share) for knob in self._knobs])
        below = (point - reach).clip(0, 1)
        above = (point + reach).clip(0, 1)
        return (self._gaps(list(above)) - self._gaps(list(below))).T / np.diag(above - below)


def _damped_step(point: Values, slopes: Values, gaps: Values) -> Values:
    """The move within the ranges that would close the gaps if the slopes held. A slight cost keeps it short."""
    from scipy.optimize import lsq_linear

    cost_of_moving = np.eye(len(point)) * max(1e-3 * np.abs(slopes).max(), 1e-9)
    wanted = np.append(-gaps, np.zeros_like(point))
    return np.asarray(lsq_linear(np.vstack([slopes, cost_of_moving]), wanted, (-point, 1 - point), "bvls").x)
