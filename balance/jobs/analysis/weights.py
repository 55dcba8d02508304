"""Stat weights: the slopes of the main metric above and below each stat, from differences between paired timelines."""

from __future__ import annotations

import math
from typing import Any

from ...reports.analysis import answers
from ...reports.analysis.result import Analysis
from ...reports.common.statistics import Z_95, Values, stderr
from ...scenarios.inputs.errors import blamed_on
from ...scenarios.inputs.fields import Table, validated
from ...scenarios.pets.setup import resolve
from ...scenarios.sweeps.schema import Positive
from .knobs import Keys, current_value, named
from .trials import Trials

DEFAULT_TIMELINES = 20_000
# Steps are long beside the game's rounding, which makes damage a staircase in most stats.
_STEPS = {
    "owner.ranged_attack_power": 500,
    "owner.attack_power": 500,
    "owner.spell_power": 300,
    "owner.strength": 200,
    "owner.agility": 200,
    "owner.stamina": 200,
    "owner.intellect": 200,
    "owner.hit_pct": 1,
    "owner.crit_pct": 1,
    "owner.haste_pct": 2,
    "owner.armor_penetration_pct": 2,
    "pet.attack_power": 100,
    "pet.spell_power": 100,
    "pet.crit_pct": 1,
    "target.armor": 500,
}
_BEND = 0.25  # A difference between the slopes below and above, as a share of the steeper, that deserves a note.
_AGILITY = "owner.agility counts only for Expose Weakness. The owner's attack power and crit do not move with it."


class _Step(Table):
    step: Positive


def stat_weights(trials: Trials, stats: Keys | None) -> Analysis:
    import pandas as pd

    with blamed_on(trials.document.source):
        steps = named(stats or _default_stats(trials), trials, "stats")
        ends = {key: _ends(trials, key, step) for key, step in steps.items()}
    rows: dict[str, dict[str, float]] = {}
    notes, unit = [], None
    for key, (low, value, high) in ends.items():
        down, up = _slopes(trials, key, low, value, high)
        unit = up if unit is None else unit
        rows[key] = _estimate(up, "") | _estimate(down, "_below") | _relative(up, unit)
        rows[key] |= {"value": value, "from": low, "to": high, "step": max(high - value, value - low)}
        notes += _bend(key, value, down, up)
    notes += [_AGILITY] * ("owner.agility" in rows)
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("stat")
    summary = trials.summary(mean=float(next(trials.values([{}])).mean()))
    return answers.weights(table, summary, trials.provenance, notes + trials.notes)


def _default_stats(trials: Trials) -> list[str]:
    """Those that the owner has or that reach the fight, led by the one from which the pet takes its power."""
    if (setup := trials.pet_setup({})) is None:
        raise trials.error("stats", "has no default for this kind of scenario; name some keys.")
    owned = {f"owner.{name}" for name, value in setup.scenario.owner if value}
    keys = dict.fromkeys([f"owner.{setup.pet.family.owner_power}", *_STEPS])
    return [key for key in keys if key in owned or _reaches_the_fight(trials, key)]


def _reaches_the_fight(trials: Trials, key: str) -> bool:
    first, *others = (resolve(trials.document, {key: _plain(point)}).packed for point in _ends(trials, key, None))
    return any(packed != first for packed in others)


def _slopes(trials: Trials, key: str, low: float, value: float, high: float) -> tuple[Values, Values]:
    """In each timeline, below and above the scenario's value. NaN on a side that is not allowed."""
    below, middle, above = trials.values({key: _plain(point)} for point in (low, value, high))
    return (middle - below) / (value - low or math.nan), (above - middle) / (high - value or math.nan)


def _estimate(slopes: Values, suffix: str) -> dict[str, float]:
    weight, error = float(slopes.mean()), stderr(slopes)
    figures = {"weight": weight, "stderr": error, "low": weight - Z_95 * error, "high": weight + Z_95 * error}
    return {name + suffix: figure for name, figure in figures.items()}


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
    if abs(up - down) > max(_BEND * max(abs(up), abs(down)), 4 * stderr(above - below)):
        return [f"{key} is near a cap or a step: a point is worth {down:.3g} below {value:g}, and {up:.3g} above."]
    return []
