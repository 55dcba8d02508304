"""A comparison's folder: saving it, guarding it and loading it back."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import files, parquet, style
from ..files import StorageError
from ..storage import REPORT_FILE
from . import charts, pages

if TYPE_CHECKING:
    from .comparison import Comparison, Context

FORMAT = 1
DATA_FILE = "comparison.parquet"
PLOT_FILE = "comparison.png"
COMMENT_FILE = "comment.md"
FILES = (DATA_FILE, PLOT_FILE, COMMENT_FILE, REPORT_FILE)

KIND, DATA_FILES = "comparison", (DATA_FILE,)

_SMALL_FRAMES = ("results", "abilities")


def check_destination(folder: Path, context: Context, timelines: int, overwrite: bool) -> None:
    """Raise StorageError if saving to `folder` would fail, or would replace anything but the same comparison."""
    taken = files.occupied(folder, FILES)
    if overwrite or not taken:
        return
    try:
        header = parquet.read_header(folder / DATA_FILE, KIND, FORMAT)
        with parquet.reading(folder / DATA_FILE):
            stored = _inputs(header["context"]["setups"]), header["timelines"]
    except StorageError:
        raise files.refusal(folder / taken[0], "already exists, and is not part of a comparison") from None
    if stored != (_inputs(context.setups), timelines):
        raise files.refusal(folder / DATA_FILE, "holds another comparison")


def save(comparison: Comparison, folder: Path, overwrite: bool) -> Path:
    check_destination(folder, comparison.context, len(comparison.timelines), overwrite)
    with style.defaults():
        contents = {PLOT_FILE: charts.sheet(comparison), REPORT_FILE: pages.report(comparison).encode()}
    contents[COMMENT_FILE] = comparison.to_markdown(PLOT_FILE).encode()
    header = {name: parquet.pack_frame(_without_nan(getattr(comparison, name))) for name in _SMALL_FRAMES}
    facts = {"context": asdict(comparison.context), "timelines": len(comparison.timelines)}
    # The data goes first: it is what lets a second attempt recognise the folder as its own.
    parquet.write(folder / DATA_FILE, comparison.timelines, KIND, FORMAT, {**header, **facts})
    files.write_all(folder, contents)
    return folder


def load(folder_or_file: str | os.PathLike[str]) -> Comparison:
    """Restore a whole comparison from its `comparison.parquet`, or from the folder that holds it."""
    from .comparison import Comparison, Context

    path = Path(folder_or_file)
    if os.path.isdir(path):
        path /= DATA_FILE
    header = parquet.read_header(path, KIND, FORMAT)
    timelines = parquet.read_rows(path)
    with parquet.reading(path):
        if len(timelines) != header["timelines"] or list(timelines) != ["scenario", "timeline", "base", "candidate"]:
            raise StorageError(f"{path} has been edited since it was saved. Run the comparison again.")
        results, abilities = (_with_nan(parquet.unpack_frame(header[name])) for name in _SMALL_FRAMES)
        return Comparison(results, abilities, timelines, Context(**header["context"]))


def _inputs(setups: dict[str, dict[str, Any]]) -> str:
    return parquet.to_json(
        {name: [(side["scenario"], side["seed"]) for side in setup.values()] for name, setup in setups.items()}
    )


def _without_nan(frame: Any) -> Any:
    """JSON has no NaN."""
    return frame.astype(object).where(frame.notna(), None)


def _with_nan(frame: Any) -> Any:
    return frame.astype({name: float for name in frame if len(frame) and frame[name].isna().all()})
