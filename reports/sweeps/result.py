"""A stored sweep, whole or still running."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import files, parquet
from ..files import StorageError
from ..result import _Z_95 as Z_95
from ..summary import Table
from ..text import counted, plain
from . import charts, rows, store
from .layout import Layout
from .pages import Findings, Picture, metric_name, value_text, with_margin

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_BRIEF_ROWS, _PAGE_ROWS = 12, 200
_MOST_KEY_COLUMNS = 6
_WIDEST = 82  # Characters, with the gaps between columns.


class Sweep:
    """The cells of a sweep, with their charts. docs/sweeps.md describes every column."""

    def __init__(self, manifest: store.Manifest, cells: pd.DataFrame, folder: Path | None) -> None:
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

    def plot_heat_map(self, ax: Axes | None = None) -> Axes:
        """Draw one axis against the others. With a balance band, the colour is the gap from the median."""
        return self._plot(charts.heat_maps, "two axes", ax)

    def plot_curves(self, ax: Axes | None = None) -> Axes:
        """Draw the mean against the longest axis of numbers, or else the first sampled key."""
        return self._plot(charts.curves, "an axis of numbers", ax)

    def plot_ranking(self, ax: Axes | None = None) -> Axes:
        """Rank the families, the variants or another axis of names."""
        return self._plot(charts.rankings, "an axis of names", ax)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the chart that suits the axes best."""
        return self._plot(_suitable, "an axis", ax)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance sweep --json` prints."""
        return {
            "name": self._manifest.name,
            "folder": self.folder and str(self.folder),
            "cells": self._manifest.count,
            "done": len(self.cells),
            "failed": len(self.failed),
            "outside_band": len(self.outside_band),
            "timelines": int(self.cells["timelines"].sum()),
            "notes": self._notes(),
        }

    def __repr__(self) -> str:
        return f"<Sweep {self._manifest.name!r}: {len(self.cells):,} of {counted(self._manifest.count, 'cell')}>"

    def _repr_html_(self) -> str:
        return findings(self).card()

    def _sound(self) -> pd.DataFrame:
        return self.cells[self.cells[self._layout.mean].notna()]

    def _plot(self, kind: Callable[[Layout, pd.DataFrame], list[Picture]], needs: str, ax: Axes | None) -> Axes:
        if self._sound().empty or not (pictures := kind(self._layout, self._sound())):
            raise ValueError(f"This chart needs finished cells, and {needs} with more than one value.")
        return pictures[0].plot(ax)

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
    manifest = store.read_manifest(path)
    with parquet.reading(path / store.MANIFEST_FILE):
        empty = rows.cell_table([], {key: [] for key in manifest.types}, manifest.types, manifest.metrics)
        table = pa.concat_tables([empty, *(store.read_part(part, manifest) for part in store.parts(path))])
        sweep = Sweep(manifest, rows.tidy_frame(table), path)
    if sweep.cells["cell"].duplicated().any():
        raise StorageError(f"{path / store.CELLS} holds some cells twice. Remove the parts that were copied there.")
    return sweep


def findings(sweep: Sweep, most_rows: int = _BRIEF_ROWS) -> Findings:
    manifest, layout, sound = sweep._manifest, sweep._layout, sweep._sound()
    done = counted(manifest.count, "cell") if sweep.complete else f"{len(sweep.cells):,} of {manifest.count:,} cells"
    headline, lines, tables = done, [manifest.description] if manifest.description else [], {}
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
            tables[heading + part] = _table(layout, cells.head(most_rows))
    failures = f", {len(sweep.failed):,} failed" if len(sweep.failed) else ""
    return Findings(manifest.name, headline + failures, lines, tables, sweep._notes(most_rows // 2))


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


def write_report(sweep: Sweep, folder: Path) -> Path:
    manifest, sound = sweep._manifest, sweep._sound()
    pictures = _suitable(sweep._layout, sound) if len(sound) else []
    effort = {key: manifest.identity[key] for key in ("timelines", "target_error", "seed")}
    facts = {key: value for key, value in effort.items() if value is not None} | manifest.versions
    files.write_all(folder, findings(sweep, _PAGE_ROWS).files(pictures, facts, manifest.identity["scenario"]))
    return folder / store.REPORT_FILE
