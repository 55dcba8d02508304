"""A run's result in words and formatted tables."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ..common.frames import with_outcome_sums
from ..common.statistics import FEW_TIMELINES, Moments
from ..common.summary import Findings, Section, Table
from ..common.text import counted, title

if TYPE_CHECKING:
    import pandas as pd

    from .result import Result

_RANKS = (1, 5, 25, 50, 75, 95, 99)
_BRIEF = ("casts", "landed", "crits", "avoided", "ticks")  # They fit 80 columns.
_COUNTS = ("casts", "hits", "crits", "glances", "blocks", "misses", "dodges", "parries", "ticks")
_AMOUNTS = ("damage", "absorbed")


def main_metric(result: Result) -> str:
    return "pet_dps" if result.owner_abilities is None else "total_dps"


def percentiles(result: Result, column: str) -> dict[str, float]:
    whole, values = result.moments(column), np.percentile(result.timelines[column].to_numpy(), _RANKS).tolist()
    return {"min": whole.min, **dict(zip((f"p{rank}" for rank in _RANKS), values, strict=True)), "max": whole.max}


def notes(result: Result) -> list[str]:
    sampled = (
        f"Percentiles and histograms are approximate: they come from the first {len(result.timelines):,} timelines. "
        "Means, intervals, min and max come from all."
    )
    return [sampled] * (len(result.timelines) < result.moments().timelines) + result.provenance.notes


def findings(result: Result) -> Findings:
    source, metric = result.provenance, main_metric(result)
    dps = result.moments(metric)
    headline, sample = _estimate(dps), f"{counted(dps.timelines, 'timeline')}, seed {source.seed}"
    lines = [f"{_uncertainty(dps)}.", f"{sample}, simulated in {result.simulate_s:.2f} s."]
    actors = {"Abilities": result.abilities}
    if result.owner_abilities is not None:
        headline += ", hunter and pet"
        owner, pet = (_estimate(result.moments(column)) for column in ("owner_dps", "pet_dps"))
        lines.insert(0, f"The hunter deals {owner}, and the pet {pet}.")
        actors = {"The hunter's abilities": result.owner_abilities, "The pet's abilities": result.abilities}
    sections = [Section(f"{who}, per fight", _table(with_outcome_sums(rows), _BRIEF)) for who, rows in actors.items()]
    sections += [Section("Uptime and resource", _upkeep(result), is_prose=True)]
    sections += [
        Section(f"{who}, by outcome", _table(rows, _COUNTS + _AMOUNTS), is_detail=True) for who, rows in actors.items()
    ]
    tiles = {label: f"{value:,.1f}" for label, value in percentiles(result, metric).items()}
    return Findings(source.name, headline, lines, sections, notes(result), source.facts, tiles=tiles)


def _estimate(dps: Moments) -> str:
    """For example "412.35 ± 0.21 DPS"."""
    return " ± ".join(f"{part:,.{_decimals(dps)}f}" for part in (dps.mean, *[dps.margin] * (dps.stdev > 0))) + " DPS"


def _uncertainty(dps: Moments) -> str:
    """The interval and the spread, or why there are none."""
    if dps.timelines == 1:
        return "One timeline gives no interval"
    if dps.stdev == 0:
        return "Every timeline gave the same DPS"
    low, high = (f"{bound:,.{_decimals(dps)}f}" for bound in dps.interval)
    caveat = " (too few timelines to rely on)" if dps.timelines < FEW_TIMELINES else ""
    return f"95% interval of the mean {low} to {high}{caveat}; standard deviation {dps.stdev:,.2f}"


def _decimals(dps: Moments) -> int:
    """Enough to show two digits of the interval's half-width."""
    return min(max(1 - math.floor(math.log10(dps.margin)), 1), 4) if dps.margin > 0 else 1


def _upkeep(result: Result) -> Table:
    ranked = result.auras["uptime_pct"].sort_values(ascending=False, kind="stable")
    uptimes = ", ".join(f"{title(name)} {pct:.1f}%" for name, pct in ranked.items())
    wasted, starved_s = (result.moments(column).mean for column in ("resource_wasted", "starved_s"))
    resource = f"{title(result.provenance.resource)} wasted {wasted:,.1f}, time starved {starved_s:,.1f} s"
    return Table(["Measure", "In the mean fight"], [["Auras", uptimes]] * bool(uptimes) + [["Resource", resource]])


def _table(abilities: pd.DataFrame, tallies: tuple[str, ...]) -> Table:
    shown = [tally for tally in tallies if abilities[tally].any()]
    total_dps = abilities["dps"].sum()
    rows = []
    for name, row in abilities.sort_values("dps", ascending=False, kind="stable").iterrows():
        share = f"{row['dps'] / total_dps:.1%}" if row["dps"] else "-"
        counts = [_cell(row[tally], 0 if tally in _AMOUNTS else 1) for tally in shown]
        rows.append([title(name), _cell(row["dps"], 1), share, *counts])
    return Table(["Ability", "DPS", "Share", *map(title, shown)], rows)


def _cell(value: float, decimals: int) -> str:
    return f"{value:,.{decimals}f}" if value else "-"
