"""An arena result's files: writing them and loading them back."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..common import parquet
from ..common.files import Content
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.provenance import Provenance
from . import charts

if TYPE_CHECKING:
    import pandas as pd

    from .result import AnyResult

FORMAT = 1
MATCHES_FILE = "matches.parquet"
UNITS_FILE = "units.parquet"
MATRIX_FILE = "matrix.parquet"
FILES = (REPORT_FILE, MATCHES_FILE, UNITS_FILE, MATRIX_FILE, *(f"{name}.png" for name in charts.NAMES))

KIND, DATA_FILES = "arena result", (MATCHES_FILE, MATRIX_FILE)


def _main_file(folder: Path) -> Path:
    return folder / (MATRIX_FILE if os.path.exists(folder / MATRIX_FILE) else MATCHES_FILE)


def claim(provenance: Provenance, pet_worth: bool) -> Claim:
    return Claim("arena", FILES, identity_of(provenance) | {"line-up": provenance.facts, "--pet-worth": pet_worth})


def tables(result: AnyResult, by_file: Mapping[str, pd.DataFrame], **small: pd.DataFrame) -> dict[str, Content]:
    header = {"provenance": asdict(result.provenance), "simulate_s": result.simulate_s}
    header |= {name: parquet.pack_frame(frame) for name, frame in {"pet_worth": result.pet_worth, **small}.items()}
    return {name: parquet.encoded([rows], KIND, FORMAT, header | {"rows": len(rows)}) for name, rows in by_file.items()}


def _read(path: Path) -> tuple[dict[str, Any], Any]:
    header, rows = parquet.read_header(path, KIND, FORMAT), parquet.read_rows(path)
    if len(rows) != header.get("rows"):
        raise parquet.edited(path)
    return header, rows


def load(folder_or_file: str | os.PathLike[str]) -> AnyResult:
    """Restore a matchup or a matrix from the folder that it was saved to."""
    from .result import ArenaResult, MatrixResult

    path = Path(folder_or_file)
    path = _main_file(path if os.path.isdir(path) else path.parent)
    header, rows = _read(path)
    with parquet.reading(path):
        rest = parquet.unpack_frame(header["pet_worth"]), Provenance(**header["provenance"]), header["simulate_s"]
        if path.name == MATRIX_FILE:
            return MatrixResult(rows, *rest)
        return ArenaResult(rows, _read(path.with_name(UNITS_FILE))[1], parquet.unpack_frame(header["abilities"]), *rest)
