"""A run in words, in formatted tables and as JSON."""

from __future__ import annotations

import math
from typing import Any

from ..common.frames import hit_cells, outcome_sums
from ..common.lazy_frames import AnyFrame, column, rows_by_name
from ..common.provenance import attributed
from ..common.statistics import FEW_TIMELINES, Moments
from ..common.summary import Findings, Section, Table
from ..common.text import counted, title
from . import measures
from .data import COUNTS, RunData, has_column, has_hunter, main_metric, percentiles, stored

_METRICS = ("pet_dps", "owner_dps", "total_dps")
_BRIEF_COUNTS = ("casts", "landed", "avoided", "ticks")  # They fit 80 columns.
_AMOUNTS = ("damage", "absorbed")


def json_object(run: RunData) -> dict[str, Any]:
    figures: dict[str, Any] = {
        "timelines": run.moments().timelines,
        "percentile_timelines": _kept_timelines(run),
        "estimator": run.estimator,
        "reliable": run.reliable,
        "simulate_s": float(run.simulate_s),
    }
    for metric in (*_METRICS, *measures.COLUMNS):
        if has_column(run, metric):
            figures[metric] = run.moments(metric).to_dict() | {"percentiles": percentiles(run, metric)}
    if has_column(run, "killed"):
        figures["killed_pct"] = 100 * run._plain_moments("killed").mean
    figures["abilities"] = rows_by_name(stored(run, "abilities"))
    if has_hunter(run):
        figures["owner_abilities"] = rows_by_name(stored(run, "owner_abilities"))
    figures["auras"] = rows_by_name(stored(run, "auras"))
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
    if has_column(run, "damage_per_summoning"):
        headline += f", {run.moments('damage_per_summoning').mean:,.0f} damage per summoning"
    if has_hunter(run):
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
    if has_hunter(run):
        names = {"The hunter's abilities": "owner_abilities", "The pet's abilities": "abilities"}
    else:
        names = {"Abilities": "abilities"}
    frames = {whose: stored(run, name) for whose, name in names.items()}
    brief = [Section(f"{whose}, per fight", _ability_table(frame, _BRIEF_COUNTS)) for whose, frame in frames.items()]
    detailed = [
        Section(f"{whose}, by outcome", _ability_table(frame, COUNTS + _AMOUNTS), is_detail=True)
        for whose, frame in frames.items()
    ]
    return [measures.section(run), *brief, Section("Uptime and resource", _uptime_table(run), is_prose=True), *detailed]


def _kept_timelines(run: RunData) -> int:
    return len(stored(run, "timelines"))


def _notes(run: RunData) -> list[str]:
    if _kept_timelines(run) == run.moments().timelines:
        return [*measures.notes(run), *run.provenance.notes]
    sampled = (
        f"Percentiles and histograms are approximate: they come from the first {_kept_timelines(run):,} timelines. "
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
    uptimes_pct = {name: row["uptime_pct"] for name, row in rows_by_name(stored(run, "auras")).items()}
    if ranked := sorted(uptimes_pct.items(), key=lambda pair: -pair[1]):
        rows.append(["Auras", ", ".join(f"{title(name)} {pct:.1f}%" for name, pct in ranked)])
    wasted = run.moments("resource_wasted").mean
    starved_s = run.moments("starved_s").mean
    rows.append(["Resource", f"{title(run.provenance.resource)} wasted {wasted:,.1f}, time starved {starved_s:,.1f} s"])
    return Table(header=["Measure", "In the mean fight"], rows=rows)


def _ability_table(abilities: AnyFrame, columns: tuple[str, ...]) -> Table:
    """Abilities by DPS, with their crit rate and average hit, and those of `columns` that are not all zero."""
    dps = column(abilities, "dps")
    cells = {
        "Ability": [title(name) for name in abilities.index],
        "DPS": [_cell(each, decimals=1) for each in dps],
        "Share": [f"{each / dps.sum():.1%}" if each else "-" for each in dps],
        **hit_cells(abilities),
    }
    sums = outcome_sums(abilities)
    for name in columns:
        values = sums[name] if name in sums else column(abilities, name)
        if values.any():
            cells[title(name)] = [_cell(value, decimals=0 if name in _AMOUNTS else 1) for value in values]
    order = (-dps).argsort(kind="stable")
    return Table.of_columns({heading: [each[place] for place in order] for heading, each in cells.items()})


def _cell(value: float, decimals: int) -> str:
    return f"{value:,.{decimals}f}" if value else "-"
