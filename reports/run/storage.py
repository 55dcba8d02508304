"""A run's files: writing them, reading them back, and holding the rows of a long run on disk meanwhile."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..common import files, parquet
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.provenance import Provenance
from ..common.statistics import Estimate, Values
from ..common.stored import Format, Stored
from .data import CHART_NAMES, OPTIONAL_CHART_NAMES, Replays, RunData, timeline_frame

if TYPE_CHECKING:
    import pandas as pd

TIMELINES_FILE = "timelines.parquet"
FILES = (REPORT_FILE, TIMELINES_FILE, *(f"{name}.png" for name in CHART_NAMES))
FORMAT = Format(kind="result", version=1, data_files=(TIMELINES_FILE,))

_REQUIRED_COLUMNS = frozenset({"timeline", "pet_dps", "length_s", "resource_wasted", "starved_s"})
_BYTES_PER_VALUE = 8


def claim(provenance: Provenance) -> Claim:
    names = (*FILES, *(f"{name}.png" for name in OPTIONAL_CHART_NAMES))
    return Claim(command="run", names=names, identity=identity_of(provenance))


def tables(run: RunData, rows: Iterable[pd.DataFrame]) -> dict[str, files.Content]:
    """The Parquet file by its name: `rows` in turn, with the rest of the run in its header."""
    header = {
        "provenance": asdict(run.provenance),
        "timelines": run.moments().timelines,
        "simulate_s": run.simulate_s,
        "reliable": run.reliable,
        "abilities": parquet.pack_frame(run.abilities),
        "auras": parquet.pack_frame(run.auras),
        "over_time": parquet.pack_frame(run.over_time),
    }
    if run._controlled:
        header["controlled"] = {column: estimate._asdict() for column, estimate in run._controlled.items()}
    if run.owner_abilities is not None:
        header["owner_abilities"] = parquet.pack_frame(run.owner_abilities)
    if run.replays:
        header["replays"] = {"timelines": run.replays.timelines, "resource_cap": run.replays.resource_cap}
        header["cooldowns"] = parquet.pack_frame(run.replays.cooldowns)
        header["resource_over_time"] = parquet.pack_frame(run.replays.resource)
    return {TIMELINES_FILE: FORMAT.encoded(rows, header)}


def read(folder_or_file: str | os.PathLike[str]) -> RunData:
    """Reads a whole run from its `timelines.parquet`, or from the folder that holds it."""
    with FORMAT.opened(folder_or_file) as stored:
        stored.require(len(stored.rows) == stored.header["timelines"])
        stored.require(_REQUIRED_COLUMNS.issubset(stored.rows.columns))
        return RunData(
            timelines=stored.rows,
            abilities=stored.frame("abilities"),
            auras=stored.frame("auras"),
            over_time=stored.frame("over_time"),
            provenance=stored.provenance,
            simulate_s=float(stored.header["simulate_s"]),
            owner_abilities=stored.frame("owner_abilities") if "owner_abilities" in stored.header else None,
            _controlled={
                column: _estimate(**figures) for column, figures in dict(stored.header.get("controlled", {})).items()
            },
            reliable=bool(stored.header.get("reliable", True)),
            _replay=_stored_replays(stored) if "replays" in stored.header else None,
        )


def _stored_replays(stored: Stored) -> Callable[[], Replays]:
    return partial(
        Replays,
        timelines=int(stored.header["replays"]["timelines"]),
        cooldowns=stored.frame("cooldowns"),
        resource=stored.frame("resource_over_time"),
        resource_cap=float(stored.header["replays"]["resource_cap"]),
    )


def _estimate(mean: float, stderr: float) -> Estimate:
    return Estimate(mean=float(mean), stderr=float(stderr))


def stored_rows(path: Path) -> int:
    """How many rows loading a Parquet file would read."""
    import pyarrow.parquet as pq

    with parquet.reading(path), path.open("rb") as file:
        return int(pq.read_metadata(file).num_rows)


class Spool:
    """Rows that wait on disk for the end of a run, when their Parquet file's header is known.

    The spool's file has no name, so it goes with the process, however that ends.
    """

    def __init__(self, folder: Path, columns: Sequence[str], timelines: int) -> None:
        self._folder = folder
        self._columns = list(columns)
        self._row_bytes = _BYTES_PER_VALUE * len(columns)
        with files.explained(folder):
            place = files.existing_part(folder)  # The temporary folder may be in memory.
            needed_bytes = 2 * self._row_bytes * timelines  # For the spool, and for the Parquet file.
            free_bytes = shutil.disk_usage(place).free
            if needed_bytes > free_bytes:
                raise files.StorageError(
                    f"{folder} has {free_bytes / 1e9:,.1f} GB free, and writing {timelines:,} timelines takes up to "
                    f"{needed_bytes / 1e9:,.1f} GB. Ask for fewer, leave out --out, or choose another folder."
                )
            self._file = tempfile.TemporaryFile(dir=place)  # noqa: SIM115

    @property
    def is_spent(self) -> bool:
        """Whether its rows have been read, which frees their space."""
        return self._file.closed

    def add(self, values: Values) -> None:
        """Appends `values`, which are by column and timeline."""
        with files.explained(self._folder):
            self._file.write(values.T.tobytes())

    def frames(self) -> Iterator[pd.DataFrame]:
        """Gives all the rows, a few at a time, and only once."""
        with self._file as file:
            file.seek(0)
            first = 0
            while content := file.read(self._row_bytes * parquet.GROUP_ROWS):
                rows = np.frombuffer(content).reshape(-1, len(self._columns))
                yield timeline_frame(rows.T, self._columns, first)
                first += len(rows)
