"""Stat weights: the slopes of the main metric above and below each stat, from differences between paired timelines."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...reports.analysis.data import StatWeights
from ...reports.analysis.result import Analysis
from ...reports.common.statistics import Moments, Values, stderr
from ...runtime import precision
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.inputs.errors import blamed_on
from ...scenarios.inputs.fields import Table, validated
from ...scenarios.pets.setup import resolve
from ...scenarios.sweeps.schema import Positive
from ..tidying import whole_if_possible
from .keys import Keys, current_value, full_keys
from .trials import AnalysisJob, AnalysisRequest, Study, Trials

DEFAULT_TIMELINES = 20_000
_CONTROLLED_TIMELINES = 4096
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
# As on a hunter's gear, with all that each brings.
_GEAR_STEPS = {
    "owner.extra_attack_power": 400,
    "owner.extra_agility": 150,
    "owner.extra_intellect": 150,
    "owner.extra_stamina": 150,
    "owner.extra_hit_rating": 30,
    "owner.extra_crit_rating": 100,
    "owner.extra_haste_rating": 100,
    "owner.extra_armor_penetration_rating": 100,
}
_BEND = 0.25  # A difference between the slopes below and above, as a share of the steeper, that deserves a note.
_AGILITY = (
    "owner.agility counts only for Expose Weakness. The owner's attack power and crit do not move with it: "
    "for agility on gear, weigh owner.extra_agility, or use --gear."
)


@dataclass(frozen=True, kw_only=True)
class Request(AnalysisRequest):
    stats: Keys | None = None
    gear: bool = False  # Whether the default stats are those on a hunter's gear.


class _Step(Table):
    step: Positive


class Stat(NamedTuple):
    """A key to weigh: its value in the scenario, and a step to either side. A side that is not allowed is `value`."""

    key: str
    low: float
    value: float
    high: float

    def variants(self) -> list[dict[str, float]]:
        return [{self.key: whole_if_possible(point)} for point in (self.low, self.value, self.high)]


class _Slopes(NamedTuple):
    """What a point of a stat is worth in each timeline. NaN on a side that is not allowed."""

    below: Values
    above: Values
    trusted: int  # The fewest timelines whose intervals can be trusted.


def plan(request: Request, game: GameData) -> WeightsJob:
    study = Study(request, game, DEFAULT_TIMELINES, _CONTROLLED_TIMELINES)
    with blamed_on(study.document.source):
        if request.gear and request.stats:
            raise study.error("stats", "cannot be given with gear, which chooses them; leave one out.")
        steps = full_keys(
            request.stats or (list(_GEAR_STEPS) if request.gear else _default_keys(study)), study, "stats"
        )
        stats = [_stat(study, key, step) for key, step in steps.items()]
    return WeightsJob(study=study, question=study.question("weights", stats=stats), stats=stats)


@dataclass(frozen=True, kw_only=True)
class WeightsJob(AnalysisJob):
    stats: list[Stat]  # Weights are relative to the first.

    def run(self, context: Context) -> Analysis:
        import pandas as pd

        trials = Trials(self.study, context)
        rows = {}
        trusted = {}
        notes = []
        unit = None
        for stat in self.stats:
            slopes = _slopes(trials, stat)
            if unit is None:
                unit = slopes.above
            rows[stat.key] = _row(stat, slopes, unit)
            trusted[stat.key] = slopes.trusted
            if note := _bend_note(stat, slopes):
                notes.append(note)
        if "owner.agility" in rows:
            notes.append(_AGILITY)
        [unchanged] = trials.values([{}])
        answer = StatWeights(
            question=self.question,
            table=pd.DataFrame.from_dict(rows, orient="index").rename_axis("stat"),
            notes=[*precision.doubts(self.study.timelines, trusted), *notes, *self.study.notes],
            mean=float(unchanged.mean()),
        )
        return Analysis(answer)


def _default_keys(study: Study) -> list[str]:
    """The stats that the owner has or that reach the fight, led by the one from which the pet takes its power."""
    if (setup := study.pet_setup({})) is None:
        raise study.error("stats", "has no default for this kind of scenario; name some keys.")
    owned = {f"owner.{name}" for name, value in setup.scenario.owner if value}
    keys = dict.fromkeys([f"owner.{setup.pet.family.owner_power}", *_STEPS])
    return [key for key in keys if key in owned or _reaches_the_fight(study, key)]


def _reaches_the_fight(study: Study, key: str) -> bool:
    first, *others = (resolve(study.document, settings).packed for settings in _stat(study, key, None).variants())
    return any(packed != first for packed in others)


def _stat(study: Study, key: str, written_step: Any) -> Stat:
    value = current_value(study, key, {})
    study.model({key: whole_if_possible(value or 0)})  # Explains an unknown key.
    if value is None:
        raise study.error(key, "has no number in this scenario; give it one with --set.")
    if written_step is None:
        written_step = _default_step(study, key, value)
    step = validated(_Step, {"step": written_step}, key).step
    low, high = (end if study.accepts({key: whole_if_possible(end)}) else value for end in (value - step, value + step))
    if low == high:
        raise study.error(key, f"cannot move by {step:g} from {value:g}; choose another step, as in {key}=1.")
    return Stat(key=key, low=low, value=value, high=high)


def _default_step(study: Study, key: str, value: float) -> float:
    """A stat's usual step, or else a tenth of its value, rounded up if the key takes only whole numbers."""
    step = (_STEPS | _GEAR_STEPS).get(key) or abs(value) / 10 or 1
    return step if study.accepts({key: value + step}) or study.accepts({key: value - step}) else math.ceil(step)


def _slopes(trials: Trials, stat: Stat) -> _Slopes:
    runs = list(trials.runs(stat.variants()))
    at_low, at_value, at_high = (run.values for run in runs)
    gain_below = at_value - at_low
    gain_above = at_high - at_value
    for_rare_procs = max(run.timelines_for_rare_procs() for run in runs)
    return _Slopes(
        below=gain_below / (stat.value - stat.low or math.nan),
        above=gain_above / (stat.high - stat.value or math.nan),
        trusted=max(precision.trusted_count(gain, for_rare_procs) for gain in (gain_below, gain_above)),
    )


def _row(stat: Stat, slopes: _Slopes, unit: Values) -> dict[str, float]:
    return {
        **_weight(slopes.above, suffix=""),
        **_weight(slopes.below, suffix="_below"),
        **_relative(slopes.above, unit),
        "value": stat.value,
        "from": stat.low,
        "to": stat.high,
        "step": max(stat.high - stat.value, stat.value - stat.low),
    }


def _weight(slopes: Values, suffix: str) -> dict[str, float]:
    moments = Moments.of(slopes)
    low, high = moments.interval
    figures = {"weight": moments.mean, "stderr": moments.stderr, "low": low, "high": high}
    return {name + suffix: figure for name, figure in figures.items()}


def _relative(slopes: Values, unit: Values) -> dict[str, float]:
    """The ratio of two weights, with its error by the delta method. NaN if the unit cannot be told from 0."""
    base = Moments.of(unit)
    if abs(base.mean) <= base.margin:
        return {"relative": math.nan, "relative_stderr": math.nan}
    ratio = Moments.of(slopes).mean / base.mean
    return {"relative": ratio, "relative_stderr": stderr(slopes - ratio * unit) / abs(base.mean)}


def _bend_note(stat: Stat, slopes: _Slopes) -> str | None:
    """A note, if a stat's slopes below and above clearly differ."""
    below = float(slopes.below.mean())
    above = float(slopes.above.mean())
    if abs(above - below) > max(_BEND * max(abs(above), abs(below)), 4 * stderr(slopes.above - slopes.below)):
        worth = f"a point is worth {below:.3g} below {stat.value:g}, and {above:.3g} above"
        return f"{stat.key} is near a cap or a step: {worth}."
    return None
