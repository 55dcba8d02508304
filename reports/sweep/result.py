"""A stored sweep, whole or still running."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..common import page
from ..common.base import Charted, Described
from ..common.files import StorageError
from ..common.overwrite import REPORT_FILE
from ..common.pictures import Picture
from ..common.summary import Findings
from . import charts, storage, views
from .data import Manifest, SweepData

if TYPE_CHECKING:
    import pandas as pd


class Sweep(Described, Charted):
    """The cells of a sweep, with their charts.

    Attributes
    ----------
    cells : pandas.DataFrame
        A row for each cell that is done. docs/sweeps.md describes every column.
    folder : pathlib.Path or None
        Where the sweep is stored, if it is.
    """

    def __init__(self, data: SweepData, folder: Path | None) -> None:
        self.cells = data.cells
        self.folder = folder
        self._manifest = data.manifest
        self._layout = data.layout

    @property
    def _data(self) -> SweepData:
        """Follows `cells`, which a user may replace with a selection before plotting."""
        return SweepData(manifest=self._manifest, layout=self._layout, cells=self.cells)

    @property
    def complete(self) -> bool:
        """Whether every cell has a row, if only to say that it failed."""
        return self._data.complete

    @property
    def failed(self) -> pd.DataFrame:
        """The cells that have an `error`."""
        return self._data.failed

    @property
    def untimed(self) -> pd.DataFrame:
        """In a sweep by time to kill, the cells whose target outlived a fight. They fail `--check` and `--spread`."""
        return self._data.untimed

    @property
    def outside_band(self) -> pd.DataFrame:
        """The cells beyond the balance band, the furthest first."""
        return self._data.outside_band

    @property
    def spreads(self) -> pd.DataFrame:
        """A row for each point, such as a level in a tier of gear, with its `spread_pct`, `highest` and `lowest`."""
        return self._data.spreads

    @property
    def too_wide(self) -> pd.DataFrame:
        """The points whose spread is beyond the sweep's `spread_pct`, the widest first, or is not known."""
        return self._data.too_wide

    @cached_property
    def timelines(self) -> pd.DataFrame:
        """A row for each timeline of each cell, beside the cell's swept keys. The sweep needs `keep_timelines`."""
        if self.folder is None or not self._manifest.identity["keep_timelines"]:
            raise StorageError("This sweep kept no timelines. Run it with keep_timelines=True.")
        swept = self.cells[["cell", *self._manifest.types]]
        return swept.merge(storage.read_timelines(self.folder, self._manifest), on="cell")

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance sweep --json` prints."""
        return views.to_dict(self._data, self.folder)

    def write_report(self, *, overwrite: bool = False) -> Path:
        """Draw the charts and the page into the sweep's folder, as `petbalance report` does.

        Parameters
        ----------
        overwrite : bool
            Replace a page or a chart that this sweep did not write.

        Returns
        -------
        pathlib.Path
            The page.
        """
        if self.folder is None:
            raise StorageError("This sweep is not stored, so its report has no folder. Run it with `out`.")
        pictures = [each._replace(name=f"sweep-{each.name.replace('_', '-')}") for each in self._pictures()]
        findings = views.findings(self._data, for_page=True)
        report = page.report(findings, pictures, self._manifest.identity["scenario"], views.page_footer(self._data))
        storage.report_claim(self.folder, self._manifest).write(self.folder, report, overwrite)
        return self.folder / REPORT_FILE

    def _findings(self) -> Findings:
        return views.findings(self._data)

    def _pictures(self) -> list[Picture]:
        return charts.pictures(self._data)


def detached(sweep: Sweep) -> Sweep:
    """A sweep with all of its frames in memory, and no folder."""
    in_memory = Sweep(sweep._data, folder=None)
    if sweep._manifest.identity["keep_timelines"]:
        in_memory.timelines = sweep.timelines
    return in_memory


def manifest_of(sweep: Sweep) -> Manifest:
    return sweep._manifest


def load_sweep(folder: str | os.PathLike[str]) -> Sweep:
    """Read the sweep in a folder. It need not have finished, and may still be running."""
    return Sweep(storage.read(Path(folder)), Path(folder))
