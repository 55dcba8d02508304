"""A sweep in words and tables, for the terminal, the page and `--json`."""

from __future__ import annotations

import math
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..common.spread import point_text
from ..common.statistics import Z_95
from ..common.summary import Findings, Section, Table
from ..common.text import counted, key_title, metric_name, plain, value_text, with_margin
from .data import Layout, SweepData

if TYPE_CHECKING:
    import pandas as pd

_BRIEF_ROWS = 12
_PAGE_ROWS = 200
_MOST_KEY_COLUMNS = 6
_WIDEST_TABLE_CHARS = 82  # With the gaps between columns.


def to_dict(sweep: SweepData, folder: Path | None) -> dict[str, Any]:
    return {
        "name": sweep.manifest.name,
        "estimator": sweep.manifest.estimator,
        "seed": sweep.manifest.identity["seed"],
        "folder": folder and str(folder),
        "cells": sweep.manifest.count,
        "done": len(sweep.cells),
        "failed": len(sweep.failed),
        "outside_band": len(sweep.outside_band),
        "spread_pct": _worst_spread_pct(sweep),
        "too_wide": len(sweep.too_wide),
        "timelines": int(sweep.cells["timelines"].sum()),
        "notes": _notes(sweep, _PAGE_ROWS),
        "versions": sweep.manifest.versions,
    }


def _worst_spread_pct(sweep: SweepData) -> float | None:
    spreads = sweep.spreads["spread_pct"]
    return float(spreads.max()) if len(spreads) and spreads.notna().all() else None


def findings(sweep: SweepData, for_page: bool = False) -> Findings:
    """The sweep's summary. A page has room for more cells and notes than a terminal."""
    most_rows = _PAGE_ROWS if for_page else _BRIEF_ROWS
    # Without a goal, the headline says what the band is.
    band = f", {_beyond_band(sweep.layout)}" if sweep.manifest.spread_pct else ""
    listed = {f"Outside the band{band}": sweep.outside_band, "Failed": sweep.failed}
    if for_page or sweep.outside_band.empty:
        ranked = sweep.measured.sort_values(sweep.layout.mean, ascending=False, kind="stable")
        listed["Cells, the highest first"] = ranked
    sections = []
    if len(too_wide := sweep.too_wide):
        or_unknown = " or not known" if len(sweep.untimed) else ""
        heading = f"Spread beyond {sweep.manifest.spread_pct:g}%{or_unknown}, at {counted(len(too_wide), 'point')}"
        sections.append(Section(heading, _spread_table(sweep.layout, too_wide.head(most_rows))))
    for heading, cells in listed.items():
        if len(cells):
            share = f" ({most_rows} of {len(cells):,})" if len(cells) > most_rows else ""
            sections.append(Section(heading + share, _table(sweep.layout, cells.head(most_rows))))
    return Findings(
        name=sweep.manifest.name,
        headline=_headline(sweep),
        lines=_lines(sweep),
        sections=sections,
        notes=_notes(sweep, most_rows // 2),
    )


def page_footer(sweep: SweepData) -> dict[str, Any]:
    """The sample size and the versions, which a page lists beside the scenario."""
    identity = sweep.manifest.identity
    footer: dict[str, Any] = {"timelines": identity["timelines"]}
    if identity["target_error"] is not None:
        footer["target_error"] = identity["target_error"]
    return footer | sweep.manifest.versions


def _headline(sweep: SweepData) -> str:
    layout = sweep.layout
    count = sweep.manifest.count
    parts = [counted(count, "cell") if sweep.complete else f"{len(sweep.cells):,} of {counted(count, 'cell')}"]
    if sweep.manifest.spread_pct and len(sweep.spreads):
        parts[0] = f"{_goal_verdict(sweep)}; {parts[0]}"
    elif layout.band:
        parts.append(f"{len(sweep.outside_band):,} {_beyond_band(layout)}")
    if len(sweep.untimed):
        parts.append(f"{len(sweep.untimed):,} whose target outlives a fight")
    if len(sweep.failed):
        parts.append(f"{len(sweep.failed):,} failed")
    return ", ".join(parts)


def _goal_verdict(sweep: SweepData) -> str:
    goal = f"A spread within {sweep.manifest.spread_pct:g}%"
    if too_wide := len(sweep.too_wide):
        return f"{goal} is not met at {too_wide:,} of {counted(len(sweep.spreads), 'point')}"
    if len(sweep.measured) < sweep.manifest.count:
        return f"{goal} holds among the cells that have a result"
    return f"{goal} is met at every point"


def _beyond_band(layout: Layout) -> str:
    return f"beyond {layout.band_pct:g}% of the median {layout.band_noun}"


def _lines(sweep: SweepData) -> list[str]:
    manifest = sweep.manifest
    lines = [manifest.description] if manifest.description else []
    if len(measured := sweep.measured):
        low, high = (value_text(float(end)) for end in measured[sweep.layout.mean].agg(["min", "max"]))
        effort = f"{counted(int(measured['timelines'].sum()), 'timeline')}, seed {manifest.identity['seed']}"
        lines.append(
            f"{metric_name(sweep.layout.metric)} from {low} to {high}; {effort}, {manifest.estimator} estimator."
        )
    if (worst := _worst_spread_pct(sweep)) is not None:
        goal = f"; the goal is {manifest.spread_pct:g}%" if manifest.spread_pct else ""
        lines.append(
            f"The highest and lowest {sweep.layout.band_noun} differ by at most {worst:.2f}% of the median{goal}."
        )
    return lines


def _notes(sweep: SweepData, most: int) -> list[str]:
    """The sweep's own notes, then those of its cells. A note that only some cells have says how many."""
    measured = sweep.measured
    notes = []
    if not sweep.complete:
        notes.append("The sweep is not finished, so medians and averages cover only the cells so far.")
    if target_pct := sweep.manifest.identity["target_error"]:
        margin_pct = 100 * Z_95 * measured[sweep.layout.stderr] / measured[sweep.layout.mean].abs()
        if imprecise := int((margin_pct > target_pct).sum()):
            notes.append(f"{counted(imprecise, 'cell')} reached the limit on timelines before the target error.")
    if "killed_mean" in measured and (outlived := int((measured["killed_mean"] < 1).sum())):
        notes.append(
            f"In {counted(outlived, 'cell')} the target outlives some fights. Raise fight.length_s to time them."
        )
    cells_by_note = Counter[str]()
    for text, cells in measured["notes"].value_counts().items():
        for note in str(text).splitlines():
            cells_by_note[note] += cells
    for note, cells in cells_by_note.items():
        notes.append(note if cells == len(measured) else f"{note} ({counted(cells, 'cell')})")
    if len(notes) > most:
        return [*notes[:most], f"{len(notes) - most:,} more are in the report, and in the notes column."]
    return notes


def _spread_text(spread_pct: float) -> str:
    return "not known" if math.isnan(spread_pct) else f"{spread_pct:.2f}%"


def _spread_table(layout: Layout, points: pd.DataFrame) -> Table:
    keys = layout.other_keys(layout.band)
    rows = [
        [point_text({key: row[key] for key in keys}), _spread_text(row["spread_pct"])]
        + [value_text(row[end]) for end in ("highest", "lowest")]
        for row in points.to_dict("records")
    ]
    return Table(["Point", "Spread", "Highest", "Lowest"], rows)


def _table(layout: Layout, cells: pd.DataFrame) -> Table:
    if cells["error"].notna().all():
        return Table(["Cell and reason"], [[plain(f"{cell}: {why}")] for cell, why in cells[["cell", "error"]].values])
    keys = layout.other_keys()[:_MOST_KEY_COLUMNS]
    header = [*map(key_title, keys), "Cell", metric_name(layout.metric)]
    if layout.band:
        header.append("Gap")
    body = []
    for cell in cells.to_dict("records"):
        row = [value_text(cell[key]) for key in keys]
        row += [str(cell["cell"]), with_margin(cell[layout.mean], Z_95 * cell[layout.stderr])]
        if layout.band:
            row.append(f"{cell['gap_pct']:+.1f}%")
        body.append(row)
    if sum(max(map(len, column)) + 2 for column in zip(header, *body, strict=True)) > _WIDEST_TABLE_CHARS:
        # Only the first column can wrap, so the keys share it.
        header, *body = ([", ".join(row[: len(keys)]), *row[len(keys) :]] for row in (header, *body))
    return Table(header, body)
