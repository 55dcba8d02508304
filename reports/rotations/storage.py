"""A rotation result's folder: saving it, guarding it and loading it back."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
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

# By the name of a result's type: its file, the frame that is that file's rows, and those kept in its header.
_LAYOUTS = {
    "RotationResult": ("rotation.parquet", "timelines", "abilities", "priority", "talents", "audit", "idle"),
    "SpecsResult": ("specs.parquet", "specs"),
    "GateResult": ("gate.parquet", "checks"),
}
DATA_FILES = {layout[0]: kind for kind, layout in _LAYOUTS.items()}
FILES = (*DATA_FILES, *(f"{name}.png" for name in charts.NAMES), REPORT_FILE)

KIND = "rotation result"


def _data_file(folder: Path) -> Path:
    return next((folder / name for name in DATA_FILES if os.path.exists(folder / name)), folder / FILES[0])


def _stored_header(folder: Path) -> dict[str, Any]:
    with suppress(StorageError):
        return parquet.read_header(_data_file(folder), KIND, FORMAT)
    return {}


def check_destination(folder: Path, provenance: Provenance, asked: Mapping[str, Any], overwrite: bool) -> None:
    """Raise StorageError if saving this run to `folder` would fail, or would replace anything but itself."""
    taken = files.occupied(folder, FILES)
    if overwrite or not taken:
        return
    stored = _stored_header(folder)
    scenario, about = json.loads(parquet.to_json([provenance.scenario, asked]))  # As the stored ones went.
    with suppress(LookupError, TypeError):
        if stored["provenance"]["scenario"] == scenario and all(stored["about"][key] == about[key] for key in about):
            return
    raise files.refusal(folder / taken[0], "already exists, and is not of this run")


def save(result: AnyResult, folder: Path, overwrite: bool) -> Path:
    check_destination(folder, result.provenance, result._about, overwrite)
    data_file, main, *small = _LAYOUTS[type(result).__name__]
    drawn = {picture: picture.png() for picture in charts.of(result)}
    contents = {picture.file: image for picture, image in drawn.items()}
    values = {"provenance": result.provenance, "summary": wording.summary(result)}
    figures = [(image, picture.caption) for picture, image in drawn.items()]
    contents[REPORT_FILE] = page.render("rotation.html", figures=figures, **values).encode()
    rows, written = getattr(result, main), [data_file, *contents]
    header = {"provenance": asdict(result.provenance), "simulate_s": result.simulate_s, "about": result._about}
    header["frames"] = {name: parquet.pack_frame(getattr(result, name)) for name in small}
    stale = [name for name in FILES if name in _stored_header(folder).get("files", ()) and name not in written]
    parquet.write(folder / data_file, rows, KIND, FORMAT, header | {"shape": rows.shape, "files": written})
    files.write_all(folder, contents)
    for name in stale:
        with suppress(OSError):
            (folder / name).unlink()
    return folder


def load(folder_or_file: str | os.PathLike[str]) -> AnyResult:
    """Restore one spec's result, a matrix or the gate's verdicts, from its folder or its Parquet file."""
    from . import results

    path = _data_file(Path(folder_or_file)) if os.path.isdir(folder_or_file) else Path(folder_or_file)
    header, rows = parquet.read_header(path, KIND, FORMAT), parquet.read_rows(path)
    with parquet.reading(path):
        if list(rows.shape) != header["shape"]:
            raise StorageError(f"{path} has been edited since it was saved. Run its scenario again.")
        kind = DATA_FILES[header["files"][0]]
        small = [parquet.unpack_frame(header["frames"][name]) for name in _LAYOUTS[kind][2:]]
        head = Provenance(**header["provenance"]), header["simulate_s"], header["about"]
        restored: AnyResult = getattr(results, kind)(*head, rows, *small)
        return restored
