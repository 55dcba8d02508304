"""A run's files: writing them and loading them back."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from ..common import parquet
from ..common.files import Content
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.provenance import Provenance
from . import charts

if TYPE_CHECKING:
    import pandas as pd

    from .result import Result

FORMAT = 1
TIMELINES_FILE = "timelines.parquet"
FILES = (REPORT_FILE, TIMELINES_FILE, *(f"{name}.png" for name in charts.NAMES))

KIND, DATA_FILES = "result", (TIMELINES_FILE,)

_SMALL_FRAMES = ("abilities", "auras", "over_time")
_OWNER_FRAME = "owner_abilities"  # Only where the hunter was simulated.
_COLUMNS = frozenset({"timeline", "pet_dps", "length_s", "resource_wasted", "starved_s"})


def claim(provenance: Provenance) -> Claim:
    return Claim("run", FILES, identity_of(provenance))


def tables(result: Result, rows: Iterable[pd.DataFrame]) -> dict[str, Content]:
    header = {
        "provenance": asdict(result.provenance),
        "timelines": result.moments().timelines,
        "simulate_s": result.simulate_s,
        **{name: parquet.pack_frame(getattr(result, name)) for name in _SMALL_FRAMES},
        **({} if result.owner_abilities is None else {_OWNER_FRAME: parquet.pack_frame(result.owner_abilities)}),
    }
    return {TIMELINES_FILE: parquet.encoded(rows, KIND, FORMAT, header)}


def load(folder_or_file: str | os.PathLike[str]) -> Result:
    """Restore a whole result from its `timelines.parquet`, or from the folder that holds it."""
    from .result import Result

    path = Path(folder_or_file)
    if os.path.isdir(path):
        path /= TIMELINES_FILE
    header = parquet.read_header(path, KIND, FORMAT)
    timelines = parquet.read_rows(path)
    with parquet.reading(path):
        if len(timelines) != header["timelines"] or not _COLUMNS.issubset(timelines.columns):
            raise parquet.edited(path)
        return Result(
            timelines=timelines,
            provenance=Provenance(**header["provenance"]),
            simulate_s=float(header["simulate_s"]),
            **{name: parquet.unpack_frame(header[name]) for name in _SMALL_FRAMES},
            owner_abilities=parquet.unpack_frame(header[_OWNER_FRAME]) if _OWNER_FRAME in header else None,
        )


def stored_rows(path: Path) -> int:
    """How many rows loading a Parquet file would read."""
    import pyarrow.parquet as pq

    with parquet.reading(path), path.open("rb") as file:
        return int(pq.read_metadata(file).num_rows)
