"""From pairs of runs to a comparison's frames: how much each scenario changed, and through which abilities.

An ability's DPS is (damage per landed use) × (uses per second) × (share of uses that land). Each factor gets its
Shapley value, its effect averaged over every order of changing the three, so the parts add up to the whole.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..common.statistics import FEW_TIMELINES, Z_95, Values, unreliable_notes
from . import statistics
from .data import FACTORS, ComparisonContext, ComparisonData, Run
from .means import for_means, is_controlled

_ABILITY_COLUMNS = [
    *("scenario", "ability", "base_dps", "candidate_dps", "delta_dps", "delta_pct", "low_pct", "high_pct"),
    *(f"{factor}_pct" for factor in FACTORS),
]


class _Factors(NamedTuple):
    """A number for each of FACTORS."""

    hit_size: float
    rate: float
    avoidance: float


class _Measured(NamedTuple):
    """One scenario's part of a comparison."""

    result: dict[str, Any]  # Its row, short of the verdict.
    abilities: list[dict[str, Any]]
    timelines: pd.DataFrame
    notes: list[str]
    doubted_verdicts: tuple[str, ...]  # Those that it cannot be given, as a target lived.
    is_untimed: bool  # Whether the candidate's target lived.


def compared(pairs: Iterable[tuple[str, Run, Run]], context: ComparisonContext) -> ComparisonData:
    """Measures each scenario's name, base and candidate in turn. Of their timelines, it keeps only the metric."""
    scenarios = {name: _measured(name, base, candidate, context) for name, base, candidate in pairs}
    parts = scenarios.values()
    judged = statistics.judge([part.result for part in parts], context.threshold_pct) if parts else []
    for row in judged:
        if row["verdict"] in scenarios[row["scenario"]].doubted_verdicts:
            row["verdict"] = "inconclusive"
    timelines = [part.timelines for part in parts] or [_timelines("", np.zeros(0), np.zeros(0))]
    return ComparisonData(
        results=pd.DataFrame(judged) if judged else _no_results(),
        abilities=pd.DataFrame([row for part in parts for row in part.abilities], columns=_ABILITY_COLUMNS),
        timelines=pd.concat(timelines, ignore_index=True),
        context=replace(
            context,
            notes=[*context.notes, *(note for part in parts for note in part.notes)],
            untimed=[*context.untimed, *(name for name, part in scenarios.items() if part.is_untimed)],
        ),
    )


def _measured(name: str, base: Run, candidate: Run, context: ComparisonContext) -> _Measured:
    has_damage = base.has_damage and candidate.has_damage
    if not has_damage:
        base = base.without_damage()
        candidate = candidate.without_damage()
    before = base.columns[base.metric]
    after = candidate.columns[base.metric]
    old, new = for_means(base, candidate)
    controlled = (old.metric, new.metric) if is_controlled(base, candidate) else None
    figures = statistics.measure(base.metric, before, after, _moved(base, candidate), controlled)
    doubts = _doubts(name, figures, max(base.timelines_to_differ, candidate.timelines_to_differ))
    doubted_verdicts: tuple[str, ...] = ()
    if survivors := np.count_nonzero(base.outlived | candidate.outlived):
        # Two fights that both time out are known to be the same only by their damage.
        doubted_verdicts = ("negligible",) if has_damage else ("negligible", "identical")
        doubts.append(
            f"In {name} the target outlived {survivors:,} of {base.timelines:,} fights, "
            "which hides a change in its time to kill. Raise fight.length_s."
        )
    is_paired = base.provenance.seed == candidate.provenance.seed
    abilities = _ability_rows(base, candidate, old.dps_by_ability, new.dps_by_ability)
    return _Measured(
        result={"scenario": name, **figures, "reliable": not doubts, "paired": is_paired},
        abilities=[{"scenario": name, **row} for row in abilities],
        timelines=_timelines(name, before, after),
        notes=[*_missed_target_notes(name, figures, context), *doubts],
        doubted_verdicts=doubted_verdicts,
        is_untimed=bool(candidate.outlived.any()),
    )


def _doubts(name: str, figures: dict[str, Any], timelines_to_differ: int) -> list[str]:
    """A note, if a scenario's interval cannot be trusted."""
    count = figures["timelines"]
    if timelines_to_differ and not figures["differing"]:
        rarest = f"A change that shows in under {min(300 / count, 100):.2g}% of them may have been missed"
        return [f"No timeline of {name} differs, though its two sides do, so its interval is unreliable. {rarest}."]
    trusted = max(figures["timelines_to_trust"], timelines_to_differ, FEW_TIMELINES)
    return unreliable_notes(count, trusted, f"The 95% interval of {name}")


def _missed_target_notes(name: str, figures: dict[str, Any], context: ComparisonContext) -> list[str]:
    sampling = context.sampling.get(name, {})
    target_pct = sampling.get("target_error")
    error_pct = Z_95 * figures["stderr_pct"]
    if not target_pct or figures["timelines"] < sampling["timelines"] or error_pct <= target_pct:
        return []
    stopped = f"{name} stopped at the limit of {figures['timelines']:,} timelines"
    return [f"{stopped}, with an error of {error_pct:.2g}% against a target of {target_pct:g}%."]


def _moved(base: Run, candidate: Run) -> NDArray[np.bool_]:
    """Marks the timelines whose length or damage differs by more than rounding."""
    moved = np.zeros(base.timelines, bool)
    for name in base.columns | candidate.columns:
        moved |= ~np.isclose(base.columns.get(name, 0.0), candidate.columns.get(name, 0.0), rtol=1e-6)
    return moved


def _timelines(name: str, before: Values, after: Values) -> pd.DataFrame:
    return pd.DataFrame({"scenario": name, "timeline": np.arange(len(before)), "base": before, "candidate": after})


def _no_results() -> pd.DataFrame:
    """A frame with the usual columns and no row, as when a patch touches no pet."""
    row = {"scenario": "", **statistics.measure("", np.zeros(2), np.zeros(2)), "reliable": True, "paired": True}
    return pd.DataFrame(statistics.judge([row], 0)).iloc[:0]


def _ability_rows(
    base: Run, candidate: Run, before: dict[str, Values], after: dict[str, Values]
) -> list[dict[str, Any]]:
    """A row for each source of damage, largest change first. Percentages are of the base's whole damage."""
    nothing = np.zeros(base.timelines)
    total = sum(before.values(), nothing)
    pct_per_dps = 100 / float(total.mean()) if total.any() else math.nan
    rows = []
    for name in before | after:
        old = before.get(name, nothing)
        new = after.get(name, nothing)
        if not old.any() and not new.any():
            continue
        old_dps = float(old.mean())
        new_dps = float(new.mean())
        parts = _dps_by_factor(base, candidate, name, old_dps, new_dps)
        rows.append(
            {"ability": name, "base_dps": old_dps, "candidate_dps": new_dps, "delta_dps": new_dps - old_dps}
            | statistics.percent_of(new - old, total).columns()
            | {f"{factor}_pct": part * pct_per_dps for factor, part in parts._asdict().items()}
        )
    return sorted(rows, key=lambda row: -abs(row["delta_dps"]))


def _dps_by_factor(base: Run, candidate: Run, name: str, old_dps: float, new_dps: float) -> _Factors:
    """The change in an ability's DPS that each factor explains, or NaN where its uses were not counted."""
    if not old_dps or not new_dps:  # An ability that came or went changed its rate.
        return _Factors(hit_size=0.0, rate=new_dps - old_dps, avoidance=0.0)
    old = _factors(base, name, old_dps)
    new = _factors(candidate, name, new_dps)
    if old is None or new is None:
        return _Factors(hit_size=math.nan, rate=math.nan, avoidance=math.nan)
    parts = dict.fromkeys(FACTORS, 0.0)
    orders = list(permutations(FACTORS))
    for order in orders:
        factors = old._asdict()
        for factor in order:
            dps_before = math.prod(factors.values())
            factors[factor] = getattr(new, factor)
            parts[factor] += (math.prod(factors.values()) - dps_before) / len(orders)
    return _Factors(**parts)


def _factors(run: Run, name: str, dps: float) -> _Factors | None:
    """The three numbers whose product is an ability's DPS. None if no use of it was counted as landing."""
    tallies = run.abilities.get(name, {})
    uses = tallies.get("casts") or tallies.get("ticks", 0.0)
    landed = uses - sum(tallies.get(outcome, 0.0) for outcome in ("misses", "dodges", "parries"))
    if landed <= 0:
        return None
    length_s = float(run.columns["length_s"].mean())
    return _Factors(hit_size=dps * length_s / landed, rate=uses / length_s, avoidance=landed / uses)
