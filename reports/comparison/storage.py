"""A comparison's files: writing them and loading them back."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..common import parquet, style
from ..common.files import Content
from ..common.frames import without_nan
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.provenance import Provenance
from . import charts, pages

if TYPE_CHECKING:
    from .result import Comparison, Context

FORMAT = 1
DATA_FILE = "comparison.parquet"
PLOT_FILE = "comparison.png"
COMMENT_FILE = "comment.md"
FILES = (REPORT_FILE, DATA_FILE, PLOT_FILE, COMMENT_FILE)

KIND, DATA_FILES = "comparison", (DATA_FILE,)

_SMALL_FRAMES = ("results", "abilities")


def claim(context: Context, timelines: int) -> Claim:
    sides = {
        name: [identity_of(Provenance(**side)) for side in setup.values()] for name, setup in context.setups.items()
    }
    identity = {
        part: {name: [side[part] for side in pair] for name, pair in sides.items()}
        for part in ("scenario", "seed", "engine")
    }
    return Claim("compare", FILES, {**identity, "sample size": timelines, "patch": context.statements})


def contents(comparison: Comparison) -> dict[str, Content]:
    header = {name: parquet.pack_frame(without_nan(getattr(comparison, name))) for name in _SMALL_FRAMES}
    facts = {"context": asdict(comparison.context), "timelines": len(comparison.timelines)}
    with style.defaults():
        sheet = charts.sheet(comparison)
    return {
        DATA_FILE: parquet.encoded([comparison.timelines], KIND, FORMAT, {**header, **facts}),
        PLOT_FILE: sheet,
        COMMENT_FILE: comparison.to_markdown(PLOT_FILE).encode(),
        REPORT_FILE: pages.report(comparison).encode(),
    }


def load(folder_or_file: str | os.PathLike[str]) -> Comparison:
    """Restore a whole comparison from its `comparison.parquet`, or from the folder that holds it."""
    from .result import Comparison, Context

    path = Path(folder_or_file)
    if os.path.isdir(path):
        path /= DATA_FILE
    header = parquet.read_header(path, KIND, FORMAT)
    timelines = parquet.read_rows(path)
    with parquet.reading(path):
        if len(timelines) != header["timelines"] or list(timelines) != ["scenario", "timeline", "base", "candidate"]:
            raise parquet.edited(path)
        results, abilities = (_with_nan(parquet.unpack_frame(header[name])) for name in _SMALL_FRAMES)
        return Comparison(results, abilities, timelines, Context(**header["context"]))


def _with_nan(frame: Any) -> Any:
    return frame.astype({name: float for name in frame if len(frame) and frame[name].isna().all()})
