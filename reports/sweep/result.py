"""A stored sweep, whole or still running."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..common import page, parquet
from ..common.base import Charted, Described
from ..common.files import StorageError
from ..common.overwrite import REPORT_FILE
from ..common.pictures import Picture
from ..common.statistics import Z_95
from ..common.summary import Findings, Section, Table
from ..common.text import counted, metric_name, plain, value_text, with_margin
from . import charts, rows, storage
from .layout import Layout

if TYPE_CHECKING:
    import pandas as pd

_BRIEF_ROWS, _PAGE_ROWS = 12, 200
_MOST_KEY_COLUMNS = 6
_WIDEST = 82  # Characters, with the gaps between columns.


class Sweep(Described, Charted):
    """The cells of a sweep, with their charts. docs/sweeps.md describes every column."""

    def __init__(self, manifest: storage.Manifest, cells: pd.DataFrame, folder: Path | None) -> None:
        self._manifest, self._layout = manifest, Layout(manifest)
        self.cells = self._layout.with_gaps(cells)
        self.folder = folder

    @property
    def complete(self) -> bool:
        """Whether every cell has a row, if only to say that it failed."""
        return len(self.cells) == self._manifest.count

    @property
    def failed(self) -> pd.DataFrame:
        """The cells that have an `error`."""
        return self.cells[self.cells["error"].notna()]

    @property
    def outside_band(self) -> pd.DataFrame:
        """The cells beyond the balance band, the furthest first."""
        if self._layout.band is None:
            return self.cells.iloc[:0]
        return self.cells[self.cells["outside_band"]].sort_values("gap_pct", key=lambda gap: -gap.abs(), kind="stable")

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance sweep --json` prints."""
        return {
            "name": self._manifest.name,
            "seed": self._manifest.identity["seed"],
            "folder": self.folder and str(self.folder),
            "cells": self._manifest.count,
            "done": len(self.cells),
            "failed": len(self.failed),
            "outside_band": len(self.outside_band),
            "timelines": int(self.cells["timelines"].sum()),
            "notes": self._notes(),
            "versions": self._manifest.versions,
        }

    def _findings(self) -> Findings:
        return findings(self)

    def _pictures(self) -> list[Picture]:
        return _suitable(self._layout, sound) if len(sound := self._sound()) else []

    def _sound(self) -> pd.DataFrame:
        return self.cells[self.cells[self._layout.mean].notna()]

    def _notes(self, most: int = _PAGE_ROWS) -> list[str]:
        sound, counts = self._sound(), dict[str, int]()
        for text, count in sound["notes"].value_counts().items():
            for note in str(text).splitlines():
                counts[note] = counts.get(note, 0) + count
        notes = [note if n == len(sound) else f"{note} ({counted(n, 'cell')})" for note, n in counts.items()]
        if target := self._manifest.identity["target_error"]:
            margin_pct = 100 * Z_95 * sound[self._layout.stderr] / sound[self._layout.mean].abs()
            if short := int((margin_pct > target).sum()):
                notes.insert(0, f"{counted(short, 'cell')} reached the limit on timelines before the target error.")
        if not self.complete:
            notes.insert(0, "The sweep is not finished, so medians and averages cover only the cells so far.")
        if (more := len(notes) - most) > 0:
            notes[most:] = [f"{more:,} more are in the report, and in the notes column."]
        return notes


def _suitable(layout: Layout, cells: pd.DataFrame) -> list[Picture]:
    maps, lines, ranks = (kind(layout, cells) for kind in (charts.heat_maps, charts.curves, charts.rankings))
    few_lines = min((axis.size for axis in layout.axes), default=0) <= len(charts.COLOURS) and len(layout.axes) == 2
    long_axis = any(axis.numeric and axis.size > len(charts.COLOURS) for axis in layout.axes)
    return [*lines, *maps, *ranks] if few_lines and long_axis else [*maps, *ranks, *lines]


def load_sweep(folder: str | os.PathLike[str]) -> Sweep:
    """Read the sweep in a folder. It need not have finished, and may still be running."""
    import pyarrow as pa

    path = Path(folder)
    manifest = storage.read_manifest(path)
    with parquet.reading(path / storage.MANIFEST_FILE):
        empty = rows.cell_table([], {key: [] for key in manifest.types}, manifest.types, manifest.metrics)
        table = pa.concat_tables([empty, *(storage.read_part(part, manifest) for part in storage.parts(path))])
        sweep = Sweep(manifest, rows.tidy_frame(table), path)
    if sweep.cells["cell"].duplicated().any():
        raise StorageError(f"{path / storage.CELLS} holds some cells twice. Remove the parts that were copied there.")
    return sweep


def findings(sweep: Sweep, most_rows: int = _BRIEF_ROWS) -> Findings:
    manifest, layout, sound = sweep._manifest, sweep._layout, sweep._sound()
    done = counted(manifest.count, "cell") if sweep.complete else f"{len(sweep.cells):,} of {manifest.count:,} cells"
    headline, lines, sections = done, [manifest.description] if manifest.description else [], []
    if len(sound):
        low, high = (value_text(float(end)) for end in sound[layout.mean].agg(["min", "max"]))
        effort = f"{counted(int(sound['timelines'].sum()), 'timeline')}, seed {manifest.identity['seed']}"
        lines.append(f"{metric_name(layout.metric)} from {low} to {high}; {effort}.")
    if layout.band:
        headline += f", {len(sweep.outside_band):,} beyond {layout.band_pct:g}% of the median {layout.peers}"
    best = sound.sort_values(layout.mean, ascending=False, kind="stable")
    listed = {"Outside the band": sweep.outside_band, "Failed": sweep.failed}
    if sweep.outside_band.empty or most_rows > _BRIEF_ROWS:
        listed["Cells, the highest first"] = best
    for heading, cells in listed.items():
        if len(cells):
            part = f" ({most_rows} of {len(cells):,})" if len(cells) > most_rows else ""
            sections.append(Section(heading + part, _table(layout, cells.head(most_rows))))
    failures = f", {len(sweep.failed):,} failed" if len(sweep.failed) else ""
    return Findings(manifest.name, headline + failures, lines, sections, sweep._notes(most_rows // 2))


def _table(layout: Layout, cells: pd.DataFrame) -> Table:
    if cells["error"].notna().all():
        return Table(["Cell and reason"], [[plain(f"{cell}: {why}")] for cell, why in cells[["cell", "error"]].values])
    keys = layout.others()[:_MOST_KEY_COLUMNS]
    header = [*map(plain, keys), "Cell", metric_name(layout.metric), *(["Gap"] if layout.band else [])]
    body = []
    for row in cells.to_dict("records"):
        mean = with_margin(row[layout.mean], Z_95 * row[layout.stderr])
        gap = [f"{row['gap_pct']:+.1f}%"] if layout.band else []
        body.append([*(value_text(row[key]) for key in keys), str(row["cell"]), mean, *gap])
    if sum(max(map(len, column)) + 2 for column in zip(header, *body, strict=True)) > _WIDEST:
        # Only the first column can wrap, so the keys share it.
        header, *body = ([", ".join(row[: len(keys)]), *row[len(keys) :]] for row in (header, *body))
    return Table(header, body)


def write_report(sweep: Sweep, folder: Path, overwrite: bool) -> Path:
    manifest = sweep._manifest
    pictures = [each._replace(name=f"sweep-{each.name.replace('_', '-')}") for each in sweep._pictures()]
    effort = {key: value for key in ("timelines", "target_error") if (value := manifest.identity[key]) is not None}
    report = page.report(
        findings(sweep, _PAGE_ROWS), pictures, manifest.identity["scenario"], effort | manifest.versions
    )
    storage.report_claim(folder, manifest).write(folder, report, overwrite)
    return folder / REPORT_FILE
