"""Where a change in damage came from: which ability, and which of its three factors.

An ability's DPS is (damage per landed use) × (uses per second) × (share of uses that land). Each factor gets its
Shapley value, its effect averaged over every order of changing the three, so the parts add up to the whole.
"""

from __future__ import annotations

import math
from itertools import permutations
from typing import Any

import numpy as np

from ..common.statistics import Values
from .runs import DAMAGE, Run
from .statistics import percent_of

FACTORS = ("hit_size", "rate", "avoidance")
COLUMNS = (
    *("scenario", "ability", "base_dps", "candidate_dps", "delta_dps", "delta_pct", "low_pct", "high_pct"),
    *(f"{factor}_pct" for factor in FACTORS),
)

Factors = tuple[float, float, float]


def attribute(base: Run, candidate: Run) -> list[dict[str, Any]]:
    """A row for each source of damage, largest change first. Percentages are of the base's whole damage."""
    before, after = _dps_by_ability(base), _dps_by_ability(candidate)
    nothing = np.zeros(base.timelines)
    total = sum(before.values(), nothing)
    rows = []
    for name in before | after:
        old, new = before.get(name, nothing), after.get(name, nothing)
        if not old.any() and not new.any():
            continue
        old_dps, new_dps = float(old.mean()), float(new.mean())
        parts = _split(base, candidate, name, old_dps, new_dps)
        scale = 100 / float(total.mean()) if total.any() else math.nan
        rows.append(
            {"ability": name, "base_dps": old_dps, "candidate_dps": new_dps, "delta_dps": new_dps - old_dps}
            | percent_of(new - old, total).columns()
            | {f"{factor}_pct": part * scale for factor, part in zip(FACTORS, parts, strict=True)}
        )
    return sorted(rows, key=lambda row: -abs(row["delta_dps"]))


def _dps_by_ability(run: Run) -> dict[str, Values]:
    length_s = run.columns["length_s"]
    sources = [name for name in run.columns if name.startswith(DAMAGE)]
    return {name.removeprefix(DAMAGE): run.columns[name] / length_s for name in sources}


def _split(base: Run, candidate: Run, name: str, old_dps: float, new_dps: float) -> Factors:
    """The change in DPS that each factor explains, or NaN where uses were not counted."""
    if not old_dps or not new_dps:  # An ability that came or went changed its rate.
        return 0.0, new_dps - old_dps, 0.0
    old, new = _factors(base, name, old_dps), _factors(candidate, name, new_dps)
    if old is None or new is None:
        return math.nan, math.nan, math.nan
    parts, orders = [0.0, 0.0, 0.0], list(permutations(range(3)))
    for order in orders:
        now = list(old)
        for factor in order:
            earlier, now[factor] = math.prod(now), new[factor]
            parts[factor] += (math.prod(now) - earlier) / len(orders)
    return parts[0], parts[1], parts[2]


def _factors(run: Run, name: str, dps: float) -> Factors | None:
    tallies = run.abilities.get(name, {})
    uses = tallies.get("casts") or tallies.get("ticks", 0.0)
    landed = uses - sum(tallies.get(outcome, 0.0) for outcome in ("misses", "dodges", "parries"))
    if landed <= 0:
        return None
    length_s = float(run.columns["length_s"].mean())
    return dps * length_s / landed, uses / length_s, landed / uses
