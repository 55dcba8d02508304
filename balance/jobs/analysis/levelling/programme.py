"""The linear programs behind the search: what to set the levers to, if the slopes around one trial held.

All figures are in percent of each point's centre. The first program finds the least `miss`: how far the worst point
overshoots its aim, plus a little for the other points, and for any drift of the overall level. The second finds the
smallest edits that miss by no more. Rounding then fixes one lever at a time, and lets the others make up for it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ....reports.common.statistics import Values
from .levers import Lever

LEVEL_SLACK_PCT = 0.5  # The median rival may drift this far, on average over the points, at no cost;
_POINT_SLACK_PCT = 2.0  # and this far at any one point.
_OTHER_POINTS_WEIGHT = 0.2  # Of their mean overshoot, beside the worst point's.
_SIZE_OF_LEVEL_DRIFT = 10.0  # A percent of drift counts as edits of this size, for each rival.
_SIZE_OF_POINT_DRIFT = 1.0
_SIZE_OF_AN_EDIT = 15.0  # Dropping an edit is worth making the others this much larger.
_SIZE_OF_UGLINESS = 4.0  # And a number that is one step rounder, this much.
NO_MISS = 1e-4
_REWEIGHTINGS = 2

Fixed = Mapping[int, float]  # Values of levers, by position.


class Linear(NamedTuple):
    """The field as straight lines through one trial."""

    values: Values  # Of the levers, in that trial.
    gaps: Values  # By point and solved rival.
    slopes: Values  # Of the gaps, by point, solved rival and lever.
    drift: Values | None  # By point, the median rival's move from the start. None if the goal sets the level.
    aims: Values  # By point, the most that the spread, or else any gap, may be.
    limits_spread: bool


class Plan(NamedTuple):
    values: Values
    size: float  # Of all its edits and drift.
    overshoot: float  # Of the worst point.


class _Columns(NamedTuple):
    """Where each kind of variable stands."""

    rise: slice  # Of each lever from its start.
    fall: slice
    highest: slice  # Gap at each point.
    lowest: slice
    overshoot: slice
    point_drift: slice  # Beyond its slack.
    worst: slice  # One variable: the largest overshoot.
    level_drift: slice  # One variable.

    @classmethod
    def of(cls, levers: int, points: int) -> _Columns:
        ends = np.cumsum([0, levers, levers, points, points, points, points, 1, 1]).tolist()
        return cls(*map(slice, ends, ends[1:]))


class Programme:
    """The programs around one trial. `reach` is how far each lever may move from it, as a share of its range.

    With `holds_level`, keeping the overall level is part of the goal. Otherwise it yields to the goal.
    `on_step` is called before each program is solved, and may raise to stop the work.
    """

    def __init__(
        self, linear: Linear, levers: Sequence[Lever], reach: float, holds_level: bool, on_step: Callable[[], None]
    ) -> None:
        self._levers = levers
        self._on_step = on_step
        self._holds_level = holds_level
        points, rivals = linear.gaps.shape
        self._at = at = _Columns.of(len(levers), points)
        self._width = at.level_drift.stop
        self._starts = np.array([lever.start for lever in levers])
        ranges = np.array([(lever.low, lever.high) for lever in levers])
        radius = reach * np.ptp(ranges, axis=1)
        self._lows = np.maximum(ranges[:, 0], linear.values - radius)
        self._highs = np.minimum(ranges[:, 1], linear.values + radius)

        self._miss = np.zeros(self._width)
        self._miss[at.worst] = 1
        self._miss[at.overshoot] = _OTHER_POINTS_WEIGHT / points
        self._miss[at.level_drift] = 1 if holds_level else 0
        self._size = np.zeros(self._width)
        self._size[at.rise] = self._size[at.fall] = [lever.size_per_unit for lever in levers]
        self._size[at.level_drift] = _SIZE_OF_LEVEL_DRIFT * rivals
        self._size[at.point_drift] = _SIZE_OF_POINT_DRIFT * rivals / points
        self._rows, self._limits = self._constraints(linear)

    def smallest(self) -> Plan:
        """The smallest edits that miss by the least, in any numbers."""
        return self._best({}, self.least_miss({}))

    def spared(self, kept: Fixed, spare: float) -> Fixed:
        """`kept`, and with them at their starts all the levers that the aims can do without.

        If the aims are out of reach, it may miss by `spare` more than it must, for the sake of fewer edits.
        """
        allowed = self._allowed(kept, spare)
        plan = self._sparse(kept, allowed)
        fixed = {at: start for at, start in enumerate(self._starts) if plan.values[at] == start} | dict(kept)
        for at in sorted(self._free(fixed), key=lambda at: self._size[at] * abs(plan.values[at] - self._starts[at])):
            without = self._try(fixed | {at: self._starts[at]}, allowed)
            if without and without.size <= plan.size + _SIZE_OF_AN_EDIT:
                fixed[at] = self._starts[at]
                plan = without
        return fixed

    def rounded(self, kept: Fixed, spare: float) -> Plan:
        """The levers that are not `kept` in round numbers. The coarsest go first, while others can make up for them."""
        fixed = dict(kept)
        allowed = self._allowed(fixed, spare)
        plan = self._best(fixed, allowed)
        for at in sorted(
            self._free(fixed), key=lambda at: (not self._levers[at].is_bonus, not self._levers[at].is_stepped)
        ):
            if rounder := self._rounder(at, plan, fixed, allowed):
                plan = rounder
                fixed[at] = plan.values[at]
            else:
                fixed[at] = self._levers[at].rounded(plan.values[at])
                allowed = max(allowed, self.least_miss(fixed))
                plan = self._best(fixed, allowed)
        return plan

    def price(self, plan: Plan) -> float:
        """What a plan asks of a designer: its size, its number of edits, and how far they are from round."""
        edits = np.count_nonzero(plan.values != self._starts)
        ugliness = sum(lever.ugliness(value) for lever, value in zip(self._levers, plan.values, strict=True))
        return float(plan.size + _SIZE_OF_AN_EDIT * edits + _SIZE_OF_UGLINESS * ugliness)

    def attainable(self, kept: Fixed, spare: float) -> Values:
        """By point, the overshoot that is left once the worst is within `spare` of its least.

        Within that, as many points as can be are closed, the nearest first, and the rest are brought near.
        """
        at = self._at
        solution = self._solved(self._miss, kept, math.inf)
        assert solution is not None
        ceilings = self._ceilings(solution[at.worst][0] + spare, solution)
        for point in np.argsort(solution[at.overshoot], kind="stable"):
            closed = ceilings.copy()
            closed[at.overshoot][point] = 0
            if (found := self._solved(self._miss, kept, math.inf, closed)) is not None:
                ceilings = closed
                solution = found
        return solution[at.overshoot]

    def trade_offs(self, kept: Fixed) -> list[bool]:
        """By point, whether the levers could close it, but only at a cost to another point or to the level.

        `kept` has the present value of every lever.
        """
        at = self._at
        prices = self._miss.copy()
        prices[at.level_drift] = 1
        present = self._solved(prices, kept, math.inf)
        assert present is not None

        def closes(point: int, ceilings: Values) -> bool:
            ceilings[at.overshoot][point] = 0
            return self._solved(self._miss, {}, math.inf, ceilings) is not None

        return [
            overshoot > NO_MISS
            and closes(point, np.full(self._width, np.inf))
            and not closes(point, self._ceilings(present[at.overshoot] + NO_MISS, present))
            for point, overshoot in enumerate(present[at.overshoot].tolist())
        ]

    def _ceilings(self, overshoot: Values | float, solution: Values) -> Values:
        """Upper bounds that limit each point's overshoot, and hold the level as well as a solution does."""
        ceilings = np.full(self._width, np.inf)
        ceilings[self._at.overshoot] = overshoot
        if self._holds_level:
            ceilings[self._at.level_drift] = solution[self._at.level_drift] + NO_MISS
        return ceilings

    def _allowed(self, fixed: Fixed, spare: float) -> float:
        least = self.least_miss(fixed)
        return least + spare if least > NO_MISS else least

    def _free(self, fixed: Fixed) -> list[int]:
        return [at for at in range(len(self._levers)) if at not in fixed]

    def _sparse(self, fixed: Fixed, allowed: float) -> Plan:
        """Raises the price of small edits a few times, which drives most of them to nothing."""
        plan = self._best(fixed, allowed)
        for _ in range(_REWEIGHTINGS):
            prices = self._size.copy()
            sizes = self._size[self._at.rise] * np.abs(plan.values - self._starts)
            for columns in (self._at.rise, self._at.fall):
                prices[columns] *= 1 + _SIZE_OF_AN_EDIT / (sizes + 1)
            plan = self._try(fixed, allowed, prices) or plan
        return plan

    def _rounder(self, at: int, plan: Plan, fixed: Fixed, allowed: float) -> Plan | None:
        """A plan with one lever on the roundest number near its value that will do, if any will."""
        lever = self._levers[at]
        value = plan.values[at]
        for step in lever.steps:
            neighbours = {lever.rounded(step * whole(value / step)) for whole in (math.floor, math.ceil)}
            for candidate in sorted(neighbours, key=lambda candidate: abs(candidate - value)):
                found = self._try({**fixed, at: candidate}, allowed)
                worth = _SIZE_OF_UGLINESS * max(lever.ugliness(lever.rounded(value)) - lever.ugliness(candidate), 1)
                if found and (step == lever.steps[-1] or found.size <= plan.size + worth):
                    return found
        return None

    def least_miss(self, fixed: Fixed) -> float:
        """The least miss that the levers which are not `fixed` can reach."""
        solution = self._solved(self._miss, fixed, math.inf)
        assert solution is not None  # Overshoot and drift have no limit.
        return float(self._miss @ solution) + 1e-5

    def _best(self, fixed: Fixed, allowed: float) -> Plan:
        plan = self._try(fixed, allowed) or self._try(fixed, math.inf, self._miss)
        assert plan is not None
        return plan

    def _try(self, fixed: Fixed, allowed: float, prices: Values | None = None) -> Plan | None:
        """The cheapest plan that misses by at most `allowed`, or None if there is none."""
        solution = self._solved(self._size if prices is None else prices, fixed, allowed)
        if solution is None:
            return None
        moves = solution[self._at.rise] - solution[self._at.fall]
        values = self._starts + np.where(np.abs(moves) > 1e-7, moves, 0)
        values[list(fixed)] = list(fixed.values())
        return Plan(values=values, size=float(self._size @ solution), overshoot=float(solution[self._at.worst][0]))

    def _solved(self, prices: Values, fixed: Fixed, allowed: float, ceilings: Values | None = None) -> Values | None:
        from scipy.optimize import Bounds, LinearConstraint, milp

        self._on_step()
        at = self._at
        least = self._lows - self._starts
        most = self._highs - self._starts
        for lever, value in fixed.items():
            least[lever] = most[lever] = value - self._starts[lever]
        lower = np.zeros(self._width)
        upper = np.full(self._width, np.inf) if ceilings is None else ceilings.copy()
        lower[at.highest] = lower[at.lowest] = -np.inf
        lower[at.rise] = least.clip(0)
        upper[at.rise] = most.clip(0)
        lower[at.fall] = (-most).clip(0)
        upper[at.fall] = (-least).clip(0)
        constraints = LinearConstraint(self._rows, ub=np.append(self._limits, allowed))
        result = milp(prices, constraints=constraints, bounds=Bounds(lower, upper))
        return np.asarray(result.x) if result.success else None

    def _constraints(self, linear: Linear) -> tuple[object, Values]:
        """The rows of `A x <= b`, and their limits. One more row, the miss, gets its limit in each program."""
        from scipy import sparse

        points, rivals, levers = linear.slopes.shape
        each_point = sparse.identity(points)
        point_of_cell = sparse.kron(each_point, np.ones((rivals, 1)))
        slopes = sparse.csr_matrix(linear.slopes.reshape(-1, levers))
        at_start = linear.gaps.ravel() + slopes @ (self._starts - linear.values)
        blocks = []
        limits = []

        def require(limit: Values, **terms: object) -> None:
            """Adds rows. Each term is the matrix that multiplies the variables of that name."""
            widths = {name: columns.stop - columns.start for name, columns in self._at._asdict().items()}
            parts = [sparse.csr_matrix(terms.get(name, (len(limit), width))) for name, width in widths.items()]
            blocks.append(sparse.hstack(parts))
            limits.append(limit)

        require(-at_start, rise=slopes, fall=-slopes, highest=-point_of_cell)
        require(at_start, rise=-slopes, fall=slopes, lowest=point_of_cell)
        if linear.limits_spread:
            require(linear.aims, highest=each_point, lowest=-each_point, overshoot=-each_point)
        else:
            require(linear.aims, highest=each_point, overshoot=-each_point)
            require(linear.aims, lowest=-each_point, overshoot=-each_point)
        require(np.zeros(points), overshoot=each_point, worst=-np.ones((points, 1)))
        if linear.drift is not None:
            for sign in (1, -1):
                moves = sign * linear.slopes.mean(axis=1)  # Once the rivals are close, the median moves as their mean.
                drift = sign * linear.drift + moves @ (self._starts - linear.values)
                require(_POINT_SLACK_PCT - drift, rise=moves, fall=-moves, point_drift=-each_point)
                overall = moves.mean(axis=0, keepdims=True)
                require(LEVEL_SLACK_PCT - drift.mean(keepdims=True), rise=overall, fall=-overall, level_drift=[[-1]])
        return sparse.vstack([*blocks, sparse.csr_matrix(self._miss)], format="csc"), np.concatenate(limits)
