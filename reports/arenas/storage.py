"""An arena result's folder: saving it, guarding it and loading it back."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import files, page, parquet
from ..files import StorageError
from ..provenance import Provenance
from ..storage import REPORT_FILE
from . import charts, wording

if TYPE_CHECKING:
    from .results import AnyResult

FORMAT = 1
MATCHES_FILE = "matches.parquet"
UNITS_FILE = "units.parquet"
MATRIX_FILE = "matrix.parquet"
FILES = (MATCHES_FILE, UNITS_FILE, MATRIX_FILE, *(f"{name}.png" for name in charts.NAMES), REPORT_FILE)

KIND, DATA_FILES = "arena result", (MATCHES_FILE, MATRIX_FILE)


def _identity(provenance: Provenance, pet_worth: bool) -> Any:
    """Through JSON, as a stored one went."""
    return json.loads(parquet.to_json([provenance.scenario, provenance.facts, pet_worth]))


def _main_file(folder: Path) -> Path:
    return folder / (MATRIX_FILE if os.path.exists(folder / MATRIX_FILE) else MATCHES_FILE)


def check_destination(folder: Path, provenance: Provenance, pet_worth: bool, overwrite: bool) -> None:
    """Raise StorageError if saving this run to `folder` would fail, or would replace anything but itself."""
    taken = files.occupied(folder, FILES)
    if overwrite or not taken:
        return
    with suppress(StorageError), parquet.reading(_main_file(folder)):
        header = parquet.read_header(_main_file(folder), KIND, FORMAT)
        stored = Provenance(**header["provenance"]), bool(header["pet_worth"]["index"]["team"])
        if _identity(*stored) == _identity(provenance, pet_worth):
            return
    raise files.refusal(folder / taken[0], "already exists, and is not of this run")


def save(result: AnyResult, folder: Path, overwrite: bool) -> Path:
    from .results import MatrixResult

    check_destination(folder, result.provenance, len(result.pet_worth) > 0, overwrite)
    drawn = [(chart, chart.png()) for chart in charts.of(result)]
    contents = {chart.file: image for chart, image in drawn}
    figures = [(image, chart.caption, chart.file == "matrix.png") for chart, image in drawn]
    values = {"provenance": result.provenance, "summary": wording.summary(result), "figures": figures}
    contents[REPORT_FILE] = page.render("arena.html", **values).encode()
    header = {"provenance": asdict(result.provenance), "simulate_s": result.simulate_s}
    header["pet_worth"] = parquet.pack_frame(result.pet_worth)
    if isinstance(result, MatrixResult):
        tables = {MATRIX_FILE: result.cells}
    else:
        tables = {MATCHES_FILE: result.matches, UNITS_FILE: result.unit_matches}
        header["abilities"] = parquet.pack_frame(result.abilities)
    stale = _own_files(folder) - {*tables, *contents}
    for name, frame in tables.items():
        parquet.write(folder / name, frame, KIND, FORMAT, header | {"rows": len(frame), "files": [*tables, *contents]})
    files.write_all(folder, contents)
    for name in stale:
        with suppress(OSError):
            (folder / name).unlink()
    return folder


def _own_files(folder: Path) -> set[str]:
    """Those that the result now in `folder` says it wrote."""
    with suppress(StorageError), parquet.reading(_main_file(folder)):
        return set(parquet.read_header(_main_file(folder), KIND, FORMAT)["files"]) & set(FILES)
    return set()


def _read(path: Path) -> tuple[dict[str, Any], Any]:
    header, rows = parquet.read_header(path, KIND, FORMAT), parquet.read_rows(path)
    if len(rows) != header.get("rows"):
        raise StorageError(f"{path} has been edited since it was saved. Run its config again.")
    return header, rows


def load(folder_or_file: str | os.PathLike[str]) -> AnyResult:
    """Restore a matchup or a matrix from the folder that it was saved to."""
    from .results import ArenaResult, MatrixResult

    path = Path(folder_or_file)
    path = _main_file(path if os.path.isdir(path) else path.parent)
    header, rows = _read(path)
    with parquet.reading(path):
        rest = parquet.unpack_frame(header["pet_worth"]), Provenance(**header["provenance"]), header["simulate_s"]
        if path.name == MATRIX_FILE:
            return MatrixResult(rows, *rest)
        return ArenaResult(rows, _read(path.with_name(UNITS_FILE))[1], parquet.unpack_frame(header["abilities"]), *rest)
