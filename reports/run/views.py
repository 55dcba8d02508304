"""A run in words, in formatted tables and as JSON."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ..common.frames import hit_cells, with_outcome_sums
from ..common.provenance import attributed
from ..common.statistics import FEW_TIMELINES, Moments
from ..common.summary import Findings, Section, Table
from ..common.text import counted, title
from . import measures
from .data import COUNTS, RunData, main_metric, percentiles

if TYPE_CHECKING:
    import pandas as pd

_METRICS = ("pet_dps", "owner_dps", "total_dps")
_BRIEF_COUNTS = ("casts", "landed", "avoided", "ticks")  # They fit 80 columns.
_AMOUNTS = ("damage", "absorbed")


def json_object(run: RunData) -> dict[str, Any]:
    figures: dict[str, Any] = {
        "timelines": run.moments().timelines,
        "percentile_timelines": len(run.timelines),
        "estimator": run.estimator,
        "reliable": run.reliable,
        "simulate_s": float(run.simulate_s),
    }
    for metric in (*_METRICS, *measures.COLUMNS):
        if metric in run.timelines:
            figures[metric] = run.moments(metric).to_dict() | {"percentiles": percentiles(run, metric)}
    if "killed" in run.timelines:
        figures["killed_pct"] = 100 * run._plain_moments("killed").mean
    figures["abilities"] = run.abilities.to_dict("index")
    if run.owner_abilities is not None:
        figures["owner_abilities"] = run.owner_abilities.to_dict("index")
    figures["auras"] = run.auras.to_dict("index")
    figures["resource"] = {
        "name": run.provenance.resource,
        "wasted": run.moments("resource_wasted").mean,
        "starved_s": run.moments("starved_s").mean,
    }
    return attributed(figures, run.provenance, _notes(run))


def findings(run: RunData) -> Findings:
    source = run.provenance
    metric = main_metric(run)
    dps = run.moments(metric)
    headline = _estimate(dps)
    lines = [
        f"{_uncertainty(dps)}.",
        f"{counted(dps.timelines, 'timeline')}, seed {source.seed}, {run.estimator} estimator, "
        f"simulated in {run.simulate_s:.2f} s.",
    ]
    if "damage_per_summoning" in run.timelines:
        headline += f", {run.moments('damage_per_summoning').mean:,.0f} damage per summoning"
    if run.owner_abilities is not None:
        headline += ", hunter and pet"
        owner_dps = _estimate(run.moments("owner_dps"))
        pet_dps = _estimate(run.moments("pet_dps"))
        lines.insert(0, f"The hunter deals {owner_dps}, and the pet {pet_dps}.")
    return Findings(
        name=source.name,
        headline=headline,
        lines=lines,
        sections=_sections(run),
        notes=_notes(run),
        facts=source.facts,
        tiles={label: f"{value:,.1f}" for label, value in percentiles(run, metric).items()},
    )


def _sections(run: RunData) -> list[Section]:
    if run.owner_abilities is None:
        frames = {"Abilities": run.abilities}
    else:
        frames = {"The hunter's abilities": run.owner_abilities, "The pet's abilities": run.abilities}
    brief = [
        Section(f"{whose}, per fight", _ability_table(with_outcome_sums(frame), _BRIEF_COUNTS))
        for whose, frame in frames.items()
    ]
    detailed = [
        Section(f"{whose}, by outcome", _ability_table(frame, COUNTS + _AMOUNTS), is_detail=True)
        for whose, frame in frames.items()
    ]
    return [measures.section(run), *brief, Section("Uptime and resource", _uptime_table(run), is_prose=True), *detailed]


def _notes(run: RunData) -> list[str]:
    if len(run.timelines) == run.moments().timelines:
        return [*measures.notes(run), *run.provenance.notes]
    sampled = (
        f"Percentiles and histograms are approximate: they come from the first {len(run.timelines):,} timelines. "
        "Means, intervals, min and max come from all."
    )
    return [sampled, *measures.notes(run), *run.provenance.notes]


def _estimate(dps: Moments) -> str:
    """The mean with its margin, as in "412.35 ± 0.21 DPS"."""
    decimals = _decimals(dps)
    margin = f" ± {dps.margin:,.{decimals}f}" if dps.stdev > 0 else ""
    return f"{dps.mean:,.{decimals}f}{margin} DPS"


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
    """How many decimals show two digits of the interval's half-width, from 1 to 4."""
    if not dps.margin > 0:
        return 1
    return min(max(1 - math.floor(math.log10(dps.margin)), 1), 4)


def _uptime_table(run: RunData) -> Table:
    rows = []
    if len(run.auras):
        ranked = run.auras["uptime_pct"].sort_values(ascending=False, kind="stable")
        rows.append(["Auras", ", ".join(f"{title(name)} {pct:.1f}%" for name, pct in ranked.items())])
    wasted = run.moments("resource_wasted").mean
    starved_s = run.moments("starved_s").mean
    rows.append(["Resource", f"{title(run.provenance.resource)} wasted {wasted:,.1f}, time starved {starved_s:,.1f} s"])
    return Table(header=["Measure", "In the mean fight"], rows=rows)


def _ability_table(abilities: pd.DataFrame, columns: tuple[str, ...]) -> Table:
    """Abilities by DPS, with their crit rate and average hit, and those of `columns` that are not all zero."""
    ranked = abilities.sort_values("dps", ascending=False, kind="stable")
    total_dps = ranked["dps"].sum()
    cells = {
        "Ability": [title(name) for name in ranked.index],
        "DPS": [_cell(dps, decimals=1) for dps in ranked["dps"]],
        "Share": [f"{dps / total_dps:.1%}" if dps else "-" for dps in ranked["dps"]],
        **hit_cells(ranked),
    }
    for column in columns:
        if ranked[column].any():
            cells[title(column)] = [_cell(value, decimals=0 if column in _AMOUNTS else 1) for value in ranked[column]]
    return Table.of_columns(cells)


def _cell(value: float, decimals: int) -> str:
    return f"{value:,.{decimals}f}" if value else "-"
