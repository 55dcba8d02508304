"""Stat weights: the slope of the main metric in each stat, from differences between paired timelines."""

from __future__ import annotations

import math
from typing import Any

from ..reports.estimates import Z_95, Values, stderr
from ..reports.sweeps import answers
from ..reports.sweeps.analysis import Analysis
from ..scenarios.errors import blamed_on
from ..scenarios.fields import Table, validated
from ..scenarios.sweeps.schema import Positive
from .knobs import Keys, current_value, named
from .trials import Trials

DEFAULT_TIMELINES = 20_000
# Steps are long beside the game's rounding, which makes damage a staircase in most stats.
_STEPS = {
    "owner.ranged_attack_power": 500,
    "owner.stamina": 200,
    "owner.hit_pct": 1,
    "pet.attack_power": 100,
    "pet.crit_pct": 1,
    "target.armor": 500,
}
_BEND = 0.25  # A difference between the slopes below and above, as a share of the steeper, that deserves a note.


class _Step(Table):
    step: Positive


def stat_weights(trials: Trials, stats: Keys | None) -> Analysis:
    import pandas as pd

    if stats is None and trials.document.command != "run":
        raise trials.error("stats", "has no default for this kind of scenario; name some keys.")
    with blamed_on(trials.document.source):
        ends = {key: _ends(trials, key, step) for key, step in named(stats or _STEPS, trials, "stats").items()}
    rows: dict[str, dict[str, float]] = {}
    notes, unit = [], None
    for key, (low, value, high) in ends.items():
        below, middle, above = trials.values({key: _plain(point)} for point in (low, value, high))
        slopes = (above - below) / (high - low)
        unit = slopes if unit is None else unit
        weight, error, step = float(slopes.mean()), stderr(slopes), max(high - value, value - low)
        rows[key] = {"weight": weight, "stderr": error, "low": weight - Z_95 * error, "high": weight + Z_95 * error}
        rows[key] |= _relative(slopes, unit) | {"from": low, "to": high, "step": step}
        if low < value < high:
            notes += _bend(key, value, (middle - below) / step, (above - middle) / step)
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("stat")
    summary = trials.summary(mean=float(next(trials.values([{}])).mean()))
    return answers.weights(table, summary, trials.provenance, notes + trials.notes)


def _plain(value: float) -> float:
    return int(value) if float(value).is_integer() else value


def _ends(trials: Trials, key: str, step: Any) -> tuple[float, float, float]:
    """A step to either side of the scenario's value, or to one side where the other is not allowed."""
    value = current_value(trials, key, {})
    trials.model({key: _plain(value or 0)})  # Explains an unknown key.
    if value is None:
        raise trials.error(key, "has no number in this scenario; give it one with --set.")
    if step is None:
        step = _STEPS.get(key) or abs(value) / 10 or 1
        step = step if trials.accepts({key: value + step}) or trials.accepts({key: value - step}) else math.ceil(step)
    step = validated(_Step, {"step": step}, key).step
    low, high = (end if trials.accepts({key: _plain(end)}) else value for end in (value - step, value + step))
    if low == high:
        raise trials.error(key, f"cannot move by {step:g} from {value:g}; choose another step, as in {key}=1.")
    return low, value, high


def _relative(slopes: Values, unit: Values) -> dict[str, float]:
    """The ratio of two weights, with its error by the delta method."""
    if abs(base := float(unit.mean())) <= Z_95 * stderr(unit):
        return {"relative": math.nan, "relative_stderr": math.nan}
    ratio = float(slopes.mean()) / base
    return {"relative": ratio, "relative_stderr": stderr(slopes - ratio * unit) / abs(base)}


def _bend(key: str, value: float, below: Values, above: Values) -> list[str]:
    down, up = float(below.mean()), float(above.mean())
    if abs(up - down) <= max(_BEND * max(abs(up), abs(down)), 4 * stderr(above - below)):
        return []
    return [f"{key} is near a cap or a step: a point is worth {down:.3g} below {value:g}, and {up:.3g} above."]
