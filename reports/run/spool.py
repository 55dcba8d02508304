"""Rows that wait on disk for the end of a run, when their Parquet file's header is known."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..common import files, parquet
from ..common.statistics import Values

if TYPE_CHECKING:
    import pandas as pd


class Spool:
    """Its file has no name, so it goes with the process, however that ends."""

    def __init__(self, folder: Path, columns: Sequence[str], timelines: int) -> None:
        self._folder, self._columns = folder, list(columns)
        with files.explained(folder):
            place = files.existing_part(folder)  # The temporary folder may be in memory.
            needed, free = 2 * 8 * len(columns) * timelines, shutil.disk_usage(place).free
            if needed > free:
                raise files.StorageError(
                    f"{folder} has {free / 1e9:,.1f} GB free, and writing {timelines:,} timelines takes up to "
                    f"{needed / 1e9:,.1f} GB. Ask for fewer, leave out --out, or choose another folder."
                )
            self._file = tempfile.TemporaryFile(dir=place)  # noqa: SIM115

    def add(self, rows: Values) -> None:
        """By column and timeline."""
        with files.explained(self._folder):
            self._file.write(rows.T.tobytes())

    def frames(self) -> Iterator[pd.DataFrame]:
        """All the rows, a few at a time, and only once."""
        with self._file as file:
            file.seek(0)
            first = 0
            while content := file.read(8 * len(self._columns) * parquet.GROUP_ROWS):
                rows = np.frombuffer(content).reshape(-1, len(self._columns))
                yield timeline_frame(rows.T, self._columns, first)
                first += len(rows)


def timeline_frame(rows: Values, columns: Sequence[str], first: int = 0) -> pd.DataFrame:
    """From values by column and timeline, which it does not copy."""
    import pandas as pd

    frame = pd.DataFrame(rows.T, columns=list(columns), copy=False)
    frame.insert(0, "timeline", np.arange(first, first + len(frame)))
    return frame
