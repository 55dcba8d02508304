"""Finds the values of knobs that meet a goal, or that bring families level.

Every trial uses the same random numbers, so the means are fixed functions of the knobs and least squares can work
on them. The answer is then checked on other random numbers.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...reports.analysis import answers
from ...reports.analysis.result import Solution
from ...reports.common.statistics import Values, stderr
from ...reports.common.text import encodable
from ...runtime.precision import other_seed
from ...scenarios.inputs.errors import blamed_on
from ...scenarios.inputs.fields import Table, validated
from ...scenarios.inputs.names import snake
from ...scenarios.sweeps.design import hunter_families
from ...scenarios.sweeps.schema import Positive, Range
from .knobs import Keys, current_value, named
from .trials import Trials

DEFAULT_TIMELINES = 5000
EACH_FAMILY = "{family}"
_CHECK_FACTOR = 4  # The check has this many times the timelines of a trial.
_MOST_ROUNDS = 30
_CLOSE_ENOUGH = 1e-5  # As a share of the goal.
# Slopes are taken over these shares of a knob's range: long at first, to step over plateaus and the game's rounding.
_LONGEST_PROBE, _SHORTEST_PROBE = 0.5, 0.002


class Terms(Table):
    goal: Positive | None = None
    tolerance: Positive = 0.5


class Knob(NamedTuple):
    key: str
    low: float
    high: float
    start: float
    decimals: int
    family: str | None  # The only one that it touches, if it was written with EACH_FAMILY.

    def at(self, share: float) -> float:
        value = round(self.low + float(share) * (self.high - self.low), self.decimals) + 0.0
        value = min(max(value, self.low), self.high)
        return int(value) if value.is_integer() else value

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


class Problem(NamedTuple):
    knobs: list[Knob]
    families: list[str]
    terms: Terms


def pose(
    trials: Trials, keys: Keys, families: str | Iterable[str] | None, goal: float | None, tolerance: float
) -> Problem:
    """Raises ScenarioError for bad input, and simulates nothing."""
    with blamed_on(trials.document.source):
        terms, names = validated(Terms, {"goal": goal, "tolerance": tolerance}), _families(trials, families)
        if terms.goal is None and len(names) < 2:
            raise trials.error("", "has no goal; give one with --goal, or two or more families to bring level.")
        knobs = [knob for item in named(keys, trials, "knobs").items() for knob in _knobs(trials, *item, names)]
    return Problem(knobs, names, terms)


def check_sql(trials: Trials, problem: Problem) -> None:
    """Raises ScenarioError unless SQL can hold the answer, and would make the same change on the server."""
    from ...scenarios.importers.sql.writing import as_sql, check_start

    ends = {knob.key: knob.at(1) for knob in problem.knobs}
    as_sql(ends, trials.provenance.scenario, trials.document.game)
    for settings in [_of(family) for family in problem.families] or [{}]:
        check_start(ends, trials.document, settings)


def solve(trials: Trials, problem: Problem) -> Solution:
    knobs, names, terms = problem
    search = _Search(trials, knobs, names or [None], terms.goal)
    shares, idle = search.run()
    values = {knob.key: knob.at(share) for knob, share in zip(knobs, shares, strict=True)}
    notes = [f"{key} has no effect here, so it was left alone." for key in idle]
    notes += [
        f"{knob.key} is at an end of its range, {knob.low:g} to {knob.high:g}; a wider one may do better."
        for knob in knobs
        if values[knob.key] in (knob.low, knob.high) and knob.key not in idle
    ]
    curve = search.curve() if len(knobs) == len(search.families) == 1 else []
    table, verdict = _check(trials, search.families, values, terms)
    summary = trials.summary(values=values, goal=terms.goal, tolerance_pct=terms.tolerance, **verdict)
    return answers.solution(table, summary, trials.provenance, notes + trials.notes, curve)


def _families(trials: Trials, families: str | Iterable[str] | None) -> list[Any]:
    written = families.split(",") if isinstance(families, str) else families or ()
    names = list(dict.fromkeys(snake(str(name)) for name in written))
    names = hunter_families(trials.document.game) if names == ["all"] else names
    for name in names:
        trials.model(_of(name))
    return names


def _of(family: str | None) -> dict[str, str]:
    return {"pet.family": family} if family else {}


def _knobs(trials: Trials, key: str, span: Any, families: list[str]) -> list[Knob]:
    if EACH_FAMILY not in key:
        return [_knob(trials, key, span, None)]
    if not families:
        raise trials.error(key, "is a knob for each family; name the families too.")
    return [_knob(trials, key.replace(EACH_FAMILY, family), span, family) for family in families]


def _knob(trials: Trials, key: str, span: Any, family: str | None) -> Knob:
    now = current_value(trials, key, _of(family))
    if span is None:
        trials.model({key: now or 0})  # Explains an unknown key.
        span = _usual_range(trials, key, now)
    ends = validated(Range, span, key)
    low, high = ends.low, ends.high
    for end in (low, high):
        trials.model({key: end})
    whole = ends.whole or not trials.accepts({key: low + min(high - low, 1) / 2})
    decimals = 0 if whole else max(4 - math.floor(math.log10(high - low)), 0)
    return Knob(key, low, high, (low + high) / 2 if now is None else min(max(now, low), high), decimals, family)


def _usual_range(trials: Trials, key: str, now: float | None) -> tuple[float, float]:
    """The widest of a few that the key allows."""
    lows = [-50, 0] if key.endswith("_pct") else [0, 1]
    usual = 100 if key.endswith("_pct") else 1 if key.endswith("coefficient") else 0
    highs = sorted([usual, 5 * (now or 0)], reverse=True)
    low, high = (next((end for end in ends if trials.accepts({key: end})), None) for ends in (lows, highs))
    if low is None or high is None or low >= high:
        raise trials.error(key, f"needs a range; give it as {key}=LOW:HIGH.")
    return low, high


class _Search:
    """Gauss-Newton steps within the ranges, in shares of each range. Of equal answers it takes the least change."""

    def __init__(self, trials: Trials, knobs: list[Knob], families: Sequence[str | None], goal: float | None) -> None:
        self._trials, self._knobs, self.families = trials, knobs, families
        self._known: dict[tuple[Any, ...], float] = {}
        self._start = np.array([knob.share(knob.start) for knob in knobs])
        self._goal = goal
        if goal is None and any(knob.family for knob in knobs):  # Any level would do, so keep today's.
            self._goal = float(np.median(self._means([self._start])))

    def _means(self, points: Sequence[Values]) -> Values:
        """By point and family. A family is simulated again only when a knob that touches it has moved."""
        wanted = [self._settings(point, family) for point in points for family in self.families]
        new = [settings for settings in dict.fromkeys(wanted) if settings not in self._known]
        for settings, values in zip(new, self._trials.values(map(dict, new)), strict=True):
            self._known[settings] = float(values.mean())
        return np.array([self._known[settings] for settings in wanted]).reshape(len(points), -1)

    def _settings(self, point: Values, family: str | None) -> tuple[Any, ...]:
        turned = zip(self._knobs, point, strict=True)
        return *_of(family).items(), *((knob.key, knob.at(at)) for knob, at in turned if knob.family in (None, family))

    def _gaps(self, points: Sequence[Values]) -> Values:
        means = self._means(points)
        return means / (self._goal or np.maximum(means.mean(axis=1, keepdims=True), 1e-12)) - 1

    def _slopes(self, point: Values, probe: float) -> Values:
        """By family and knob."""
        reach = np.diag([max(probe, 10.0**-knob.decimals / (knob.high - knob.low)) for knob in self._knobs])
        below, above = (point - reach).clip(0, 1), (point + reach).clip(0, 1)
        return (self._gaps(list(above)) - self._gaps(list(below))).T / np.diag(above - below)

    def run(self) -> tuple[Values, list[str]]:
        """The best point, and the keys of knobs that changed nothing across their whole range."""
        from scipy.optimize import lsq_linear

        point, probe = self._start, _LONGEST_PROBE
        idle = np.count_nonzero(self._slopes(point, 1), axis=0) == 0
        for round_ in range(_MOST_ROUNDS):
            gaps = self._gaps([point])[0]
            if np.abs(gaps).max() < _CLOSE_ENOUGH or probe < _SHORTEST_PROBE or idle.all():
                break
            slopes = self._slopes(point, probe if round_ else 1)
            damped = np.vstack([slopes, np.eye(len(point)) * max(1e-3 * np.abs(slopes).max(), 1e-9)])
            step = lsq_linear(damped, np.append(-gaps, 0 * point), (-point, 1 - point), "bvls").x * ~idle
            for length in (1, 1 / 2, 1 / 4, 1 / 8):
                candidate = (point + length * step).clip(0, 1)
                if np.square(self._gaps([candidate])).sum() < 0.999 * np.square(gaps).sum():
                    point, probe = candidate, min(probe, max(length * np.abs(step).max(), 4 * _SHORTEST_PROBE))
                    break
            else:
                probe /= 3
        return point, [knob.key for knob, unused in zip(self._knobs, idle, strict=True) if unused]

    def curve(self) -> list[tuple[float, float]]:
        points = list(np.linspace(0, 1, 21)[:, None])
        return [(self._knobs[0].at(at[0]), mean[0]) for at, mean in zip(points, self._means(points), strict=True)]


def _check(
    trials: Trials, families: Sequence[str | None], values: dict[str, float], terms: Terms
) -> tuple[Any, dict[str, Any]]:
    import pandas as pd

    seed, count = other_seed(trials.seed, 2) % 2**32, _CHECK_FACTOR * trials.timelines
    names = [family or encodable(trials.provenance.name) for family in families]
    table = pd.DataFrame(index=pd.Index(names, name="family" if families[0] else "scenario"))
    verdict: dict[str, Any] = {"check_seed": seed, "check_timelines": count}
    for when, settings in (("before", {}), ("after", values)):
        runs = trials.values((_of(family) | settings for family in families), count, seed)
        table[[when, f"{when}_stderr"]] = [(run.mean(), stderr(run)) for run in runs]
        verdict[f"spread_{when}_pct"] = float(100 * np.ptp(table[when]) / (table[when].median() or 1))
    table["gap_pct"] = 100 * (table["after"] / (terms.goal or table["after"].median() or 1) - 1)
    narrower = terms.goal is None and verdict["spread_after_pct"] < verdict["spread_before_pct"]
    met = bool(narrower or table["gap_pct"].abs().max() <= terms.tolerance)
    return table.sort_values("before", ascending=False, kind="stable"), verdict | {"met": met}
