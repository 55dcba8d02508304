"""A result's folder: saving it, guarding it and loading it back."""

from __future__ import annotations

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import charts, files, page, parquet, style
from .files import StorageError
from .provenance import Provenance

if TYPE_CHECKING:
    from .result import Result

FORMAT = 1
TIMELINES_FILE = "timelines.parquet"
REPORT_FILE = "report.html"
FILES = (TIMELINES_FILE, *(chart.file for chart in charts.ALL), REPORT_FILE)

KIND, DATA_FILES = "result", (TIMELINES_FILE,)

_SMALL_FRAMES = ("abilities", "auras", "over_time")
_OWNER_FRAME = "owner_abilities"  # Only where the hunter was simulated.
_COLUMNS = frozenset({"timeline", "pet_dps", "length_s", "resource_wasted", "starved_s"})


def check_destination(folder: Path, scenario: dict[str, Any], seed: int, timelines: int, overwrite: bool) -> None:
    """Raise StorageError if saving this run to `folder` would fail, or would replace anything but itself."""
    taken = files.occupied(folder, FILES)
    if overwrite or not taken:
        return
    try:
        stored = stored_run(folder / TIMELINES_FILE)
    except StorageError:
        problem = "already exists, and is not part of a result that this petbalance can read"
        raise files.refusal(folder / taken[0], problem) from None
    # Through JSON, as the stored one went, so that a tuple equals its list.
    wanted = {"scenario": json.loads(parquet.to_json(scenario)), "seed": seed, "timeline count": timelines}
    if changed := [part for part in wanted if stored[part] != wanted[part]]:
        raise files.refusal(folder / TIMELINES_FILE, f"holds a result with another {' and '.join(changed)}")


def save(result: Result, folder: Path, overwrite: bool) -> Path:
    """Write the result's files into `folder`, and return it."""
    provenance = result.provenance
    check_destination(folder, provenance.scenario, provenance.seed, len(result.timelines), overwrite)
    # Draw before writing, so that an interruption is unlikely to leave two runs' files side by side.
    with style.defaults():
        images = {chart.file: chart.png(result) for chart in charts.ALL}
    report = page.result_page(result, images).encode()
    # The rows go first: they are what lets a second attempt recognise the folder as its own.
    parquet.write(folder / TIMELINES_FILE, result.timelines, KIND, FORMAT, _header(result))
    files.write_all(folder, {**images, REPORT_FILE: report})
    return folder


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
            raise StorageError(f"{path} has been edited since it was saved. Run its scenario again.")
        return Result(
            timelines=timelines,
            provenance=Provenance(**header["provenance"]),
            simulate_s=float(header["simulate_s"]),
            **{name: parquet.unpack_frame(header[name]) for name in _SMALL_FRAMES},
            owner_abilities=parquet.unpack_frame(header[_OWNER_FRAME]) if _OWNER_FRAME in header else None,
        )


def _header(result: Result) -> dict[str, Any]:
    return {
        "provenance": asdict(result.provenance),
        "timelines": len(result.timelines),
        "simulate_s": result.simulate_s,
        **{name: parquet.pack_frame(getattr(result, name)) for name in _SMALL_FRAMES},
        **({} if result.owner_abilities is None else {_OWNER_FRAME: parquet.pack_frame(result.owner_abilities)}),
    }


def stored_run(path: Path) -> dict[str, Any]:
    header = parquet.read_header(path, KIND, FORMAT)
    with parquet.reading(path):
        source = header["provenance"]
        return {"scenario": source["scenario"], "seed": source["seed"], "timeline count": header["timelines"]}
