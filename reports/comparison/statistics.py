"""Paired estimates and verdicts.

Every statistic is written as the mean of a value per timeline, so one delta-method formula gives all the
intervals. It stays valid for sides with independent seeds, where it is merely wider.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.statistics import (
    ALPHA,
    UNRELIABLE_WIDENING,
    Moments,
    Values,
    rate_change_points,
    stderr,
    student_margin,
    student_p_value,
    timelines_to_trust,
)
from ..common.text import is_rate, lower_is_better

TAIL = 0.05  # The share of timelines that count as the worst, and as the best.
CHANGED = ("higher", "lower")


class Estimate(NamedTuple):
    """A figure from so many timelines, with its standard error."""

    value: float
    stderr: float
    timelines: int

    def interval(self, alpha: float = ALPHA) -> tuple[float, float]:
        margin = student_margin(self.stderr, self.timelines, alpha)
        return self.value - margin, self.value + margin

    def columns(self, prefix: str = "") -> dict[str, float]:
        low, high = self.interval()
        return {f"{prefix}delta_pct": self.value, f"{prefix}low_pct": low, f"{prefix}high_pct": high}


def percent_of(change: Values, base: Values) -> Estimate:
    """The mean of `change` as a percentage of the mean of `base`. NaN for a change from nothing."""
    scale = float(base.mean())
    if scale == 0:
        undefined = math.nan if change.any() else 0.0
        return Estimate(value=undefined, stderr=undefined, timelines=len(base))
    ratio = float(change.mean()) / scale
    return Estimate(value=100 * ratio, stderr=100 * stderr(change - ratio * base) / abs(scale), timelines=len(base))


def measure(
    metric: str,
    base: Values,
    candidate: Values,
    moved: NDArray[np.bool_] | bool = False,
    controlled: tuple[Values, Values] | None = None,
) -> dict[str, Any]:
    """A row of `Comparison.results`, short of what depends on the other rows.

    `moved` marks timelines that differ in some other way, as a match may without changing hands.
    `controlled` holds both sides' controlled values, if the means and their intervals are to come from those.
    """
    plain_difference = candidate - base
    differing = int(np.count_nonzero((plain_difference != 0) | moved))
    base_for_mean, candidate_for_mean = controlled or (base, candidate)
    difference = candidate_for_mean - base_for_mean
    if not is_rate(metric):
        change = percent_of(difference, base_for_mean)
        p_value = student_p_value(float(difference.mean()), stderr(difference), len(base))
    elif differing:
        change, p_value = _rate_change(difference)
    else:
        change = Estimate(value=0.0, stderr=0.0, timelines=len(base))
        p_value = 1.0
    unpaired_stdev = math.hypot(_stdev(base), _stdev(candidate))
    row = {
        "metric": metric,
        "timelines": len(base),
        "estimator": "controlled" if controlled else "plain",
        "base": float(base_for_mean.mean()),
        "candidate": float(candidate_for_mean.mean()),
        "delta": float(difference.mean()),
        **change.columns(),
        "delta_pct": 100 * float(difference.mean()) if is_rate(metric) else change.value,
        "stderr_pct": change.stderr,
        "p_value": p_value,
        "differing": differing,
        "pairing_gain": unpaired_stdev / _stdev(plain_difference) if _stdev(plain_difference) else math.nan,
        # A rate's interval and test are made for few events.
        "timelines_to_trust": 0 if is_rate(metric) else max(map(timelines_to_trust, (plain_difference, difference))),
    }
    worst, best = (_highest_terms, _lowest_terms) if lower_is_better(metric) else (_lowest_terms, _highest_terms)
    for name, terms in (("stdev", _spread_terms), ("worst", worst), ("best", best)):
        # A win or a loss has no spread or tails beyond its rate.
        before, after = (np.full(2, math.nan) if is_rate(metric) else terms(side) for side in (base, candidate))
        row |= {f"{name}_base": float(before.mean()), f"{name}_candidate": float(after.mean())}
        row |= percent_of(after - before, before).columns(f"{name}_")
    return row


def change_terms(metric: str, before: Values, after: Values) -> Values:
    """A term for each timeline, whose mean's error as a percentage of that mean is the error of `delta_pct`."""
    difference = after - before
    scale = float(before.mean())
    if is_rate(metric) or scale == 0:
        return 1 + difference - difference.mean()
    return scale + difference - float(difference.mean()) / scale * before


def judge(rows: Sequence[dict[str, Any]], threshold_pct: float) -> list[dict[str, Any]]:
    """Adds the verdicts. The chance of any false alarm among all the rows is at most ALPHA."""
    judged = []
    for row, adjusted in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
        doubt = 1 if row.get("reliable", True) else UNRELIABLE_WIDENING
        low, high = Estimate(row["delta_pct"], row["stderr_pct"] * doubt, row["timelines"]).interval(ALPHA / len(rows))
        # A rise from nothing has no percentage, and passes any threshold.
        changed = adjusted < ALPHA and (math.isnan(row["delta_pct"]) or abs(row["delta_pct"]) >= threshold_pct)
        if changed:
            verdict = "higher" if row["delta"] > 0 else "lower"
        elif not row["differing"]:
            verdict = "identical"
        elif -threshold_pct < low and high < threshold_pct:
            verdict = "negligible"
        else:
            verdict = "inconclusive"
        judged.append({"scenario": row["scenario"], "verdict": verdict, "changed": changed, **row, "p_holm": adjusted})
    return judged


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, which holds however the scenarios depend on each other."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(p_value), 1.0) for p_value in adjusted]


def _rate_change(difference: Values) -> tuple[Estimate, float]:
    """Agresti and Min's interval and McNemar's exact test, which hold up when few matches change hands."""
    from scipy.special import bdtr

    gained = int((difference > 0).sum())
    lost = int((difference < 0).sum())
    points, stderr_points = rate_change_points(difference)
    p_value = min(2 * float(bdtr(min(gained, lost), gained + lost, 0.5)), 1.0)
    return Estimate(value=points, stderr=stderr_points, timelines=len(difference)), p_value


def _stdev(values: Values) -> float:
    return Moments.of(values).stdev


def _spread_terms(values: Values) -> Values:
    """A term for each timeline, whose mean is the standard deviation and whose variance is that of its influence."""
    stdev = _stdev(values)
    squares = (values - values.mean()) ** 2
    return stdev + (squares - squares.mean()) / (2 * stdev) if stdev else np.zeros(len(values))


def _lowest_terms(values: Values) -> Values:
    """A term for each timeline, whose mean is that of the lowest TAIL of them. That is steadier than a percentile."""
    edge = float(np.quantile(values, TAIL, method="inverted_cdf"))
    return edge + np.minimum(values - edge, 0) / TAIL


def _highest_terms(values: Values) -> Values:
    return -_lowest_terms(-values)
