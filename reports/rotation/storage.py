"""A rotation result's files: writing them and loading them back."""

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
    from .result import AnyResult

FORMAT = 1

# By the name of a result's type: its file, the frame that is that file's rows, and those kept in its header.
_LAYOUTS = {
    "RotationResult": ("rotation.parquet", "timelines", "abilities", "priority", "talents", "audit", "idle"),
    "SpecsResult": ("specs.parquet", "specs"),
    "GateResult": ("gate.parquet", "checks"),
}
DATA_FILES = {layout[0]: kind for kind, layout in _LAYOUTS.items()}
FILES = (REPORT_FILE, *DATA_FILES, *(f"{name}.png" for name in charts.NAMES))

KIND = "rotation result"


def _data_file(folder: Path) -> Path:
    return next((folder / name for name in DATA_FILES if os.path.exists(folder / name)), folder / FILES[1])


def claim(provenance: Provenance, about: Mapping[str, Any]) -> Claim:
    """The gate counts as a rotation, so that either clears the other's files away."""
    asked = {key: about.get(key) for key in ("audit", "specs", "levels")}
    return Claim("rotation", FILES, identity_of(provenance) | {"choice of specs, levels or audit": asked})


def tables(result: AnyResult) -> dict[str, Content]:
    data_file, main, *small = _LAYOUTS[type(result).__name__]
    rows = getattr(result, main)
    header = {"provenance": asdict(result.provenance), "simulate_s": result.simulate_s, "about": result.about}
    header["frames"] = {name: parquet.pack_frame(getattr(result, name)) for name in small}
    return {data_file: parquet.encoded([rows], KIND, FORMAT, header | {"shape": rows.shape, "files": [data_file]})}


def load(folder_or_file: str | os.PathLike[str]) -> AnyResult:
    """Restore one spec's result, a matrix or the gate's verdicts, from its folder or its Parquet file."""
    from . import result as results

    path = _data_file(Path(folder_or_file)) if os.path.isdir(folder_or_file) else Path(folder_or_file)
    header, rows = parquet.read_header(path, KIND, FORMAT), parquet.read_rows(path)
    with parquet.reading(path):
        if list(rows.shape) != header["shape"]:
            raise parquet.edited(path)
        kind = DATA_FILES[header["files"][0]]
        small = [parquet.unpack_frame(header["frames"][name]) for name in _LAYOUTS[kind][2:]]
        head = Provenance(**header["provenance"]), header["simulate_s"], header["about"]
        restored: AnyResult = getattr(results, kind)(*head, rows, *small)
        return restored
