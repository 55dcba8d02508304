"""An arena result's files: writing them and reading them back."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from ..common import parquet
from ..common.files import Content
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.provenance import Provenance
from ..common.stored import Format
from .data import CHARTS, Matchup, Matrix

if TYPE_CHECKING:
    import pandas as pd

MATCHES_FILE = "matches.parquet"
UNITS_FILE = "units.parquet"
MATRIX_FILE = "matrix.parquet"
FILES = (REPORT_FILE, MATCHES_FILE, UNITS_FILE, MATRIX_FILE, *(f"{name}.png" for name in CHARTS))
FORMAT = Format(kind="arena result", version=1, data_files=(MATCHES_FILE, MATRIX_FILE))


def claim(provenance: Provenance, pet_worth: bool) -> Claim:
    """A matchup and a matrix claim the same files, so that either clears the other's away."""
    return Claim("arena", FILES, identity_of(provenance) | {"line-up": provenance.facts, "--pet-worth": pet_worth})


def matchup_files(matchup: Matchup) -> dict[str, Content]:
    return {
        MATCHES_FILE: _encoded(matchup, matchup.matches, abilities=matchup.abilities),
        UNITS_FILE: _encoded(matchup, matchup.unit_matches, abilities=matchup.abilities),
    }


def matrix_files(matrix: Matrix) -> dict[str, Content]:
    return {MATRIX_FILE: _encoded(matrix, matrix.cells)}


def _encoded(played: Matchup | Matrix, rows: pd.DataFrame, **small_frames: pd.DataFrame) -> Content:
    header = {
        "provenance": asdict(played.provenance),
        "simulate_s": played.simulate_s,
        "pet_worth": parquet.pack_frame(played.pet_worth),
        **{name: parquet.pack_frame(frame) for name, frame in small_frames.items()},
        "rows": len(rows),
    }
    return FORMAT.encoded([rows], header)


def read(folder_or_file: str | os.PathLike[str]) -> Matchup | Matrix:
    """Reads a matchup or a matrix from its folder, or from any of its Parquet files."""
    path = Path(folder_or_file)
    if path.name not in FORMAT.data_files and not os.path.isdir(path):
        path = path.parent
    with FORMAT.opened(path) as stored:
        stored.require(len(stored.rows) == stored.header.get("rows"))
        if stored.path.name == MATRIX_FILE:
            return Matrix(
                cells=stored.rows,
                pet_worth=stored.frame("pet_worth"),
                provenance=stored.provenance,
                simulate_s=stored.header["simulate_s"],
            )
        with FORMAT.opened(stored.path.with_name(UNITS_FILE)) as units:
            units.require(len(units.rows) == units.header.get("rows"))
        return Matchup(
            matches=stored.rows,
            unit_matches=units.rows,
            abilities=stored.frame("abilities"),
            pet_worth=stored.frame("pet_worth"),
            provenance=stored.provenance,
            simulate_s=stored.header["simulate_s"],
        )
