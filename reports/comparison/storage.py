"""The Parquet files of a comparison and of a baseline, and what each may replace."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..common import files, parquet
from ..common.files import Content
from ..common.frames import without_nan
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.provenance import Provenance
from ..common.stored import Format
from .data import ComparisonContext, ComparisonData, Run

if TYPE_CHECKING:
    import pandas as pd

DATA_FILE = "comparison.parquet"
PLOT_FILE = "comparison.png"
COMMENT_FILE = "comment.md"
BASELINE_FILE = "baseline.parquet"

FORMAT = Format(kind="comparison", version=1, data_files=(DATA_FILE,))
BASELINE_FORMAT = Format(kind="baseline", version=1, data_files=(BASELINE_FILE,))


def claim(context: ComparisonContext, timelines: int) -> Claim:
    """The claim of a comparison that has this many timelines a side, over all its scenarios."""
    sides = {
        name: [identity_of(Provenance(**side)) for side in setup.values()] for name, setup in context.setups.items()
    }
    identity = {
        part: {name: [side[part] for side in pair] for name, pair in sides.items()}
        for part in ("scenario", "seed", "engine")
    }
    return Claim(
        command="compare",
        names=(REPORT_FILE, DATA_FILE, PLOT_FILE, COMMENT_FILE),
        identity={**identity, "sample size": context.sampling or timelines, "patch": context.statements},
    )


def encoded(comparison: ComparisonData) -> Content:
    header = {
        "results": parquet.pack_frame(without_nan(comparison.results)),
        "abilities": parquet.pack_frame(without_nan(comparison.abilities)),
        "context": asdict(comparison.context),
        "timelines": len(comparison.timelines),
    }
    return FORMAT.encoded([comparison.timelines], header)


def read(folder_or_file: str | os.PathLike[str]) -> ComparisonData:
    with FORMAT.opened(folder_or_file) as stored:
        stored.require(len(stored.rows) == stored.header["timelines"])
        stored.require(list(stored.rows) == ["scenario", "timeline", "base", "candidate"])
        return ComparisonData(
            results=_with_nan(stored.frame("results")),
            abilities=_with_nan(stored.frame("abilities")),
            timelines=stored.rows,
            context=ComparisonContext(**stored.header["context"]),
        )


def _with_nan(frame: pd.DataFrame) -> pd.DataFrame:
    """A column that was all NaN comes back from JSON as objects, so it is made one of floats again."""
    return frame.astype({name: float for name in frame if len(frame) and frame[name].isna().all()})


class _BaselineClaim(Claim):
    """Refuses any baseline that is there, even of the same scenarios: what an older engine gave cannot be had again.

    So it needs no receipt, and leaves none in a folder that is meant to be committed.
    """

    def check(self, folder: Path, overwrite: bool) -> None:
        files.check_file(folder / BASELINE_FILE, overwrite)

    def write(self, folder: Path, contents: Mapping[str, Content], overwrite: bool) -> None:
        files.write_file(folder / BASELINE_FILE, contents[BASELINE_FILE], overwrite)


BASELINE_CLAIM: Claim = _BaselineClaim(command="baseline", names=(BASELINE_FILE,), identity={})


def encoded_baseline(runs: Mapping[str, Run]) -> Content:
    import pandas as pd

    frames = [pd.DataFrame({"scenario": name, **run.columns}) for name, run in runs.items()]
    scenarios = {
        name: {
            "metric": run.metric,
            "timelines": run.timelines,
            "columns": list(run.columns),
            "abilities": run.abilities,
            "provenance": asdict(run.provenance),
        }
        for name, run in runs.items()
    }
    return BASELINE_FORMAT.encoded([pd.concat(frames)], {"scenarios": scenarios})


def read_baseline(path: Path) -> dict[str, Run]:
    runs = {}
    with BASELINE_FORMAT.opened(path) as stored:
        positions = stored.rows.groupby("scenario").indices
        for name, scenario in stored.header["scenarios"].items():
            columns = {
                column: stored.rows[column].to_numpy(np.float64)[positions[name]] for column in scenario["columns"]
            }
            run = Run(
                metric=scenario["metric"],
                columns=columns,
                abilities=scenario["abilities"],
                provenance=Provenance(**scenario["provenance"]),
            )
            stored.require(run.timelines == scenario["timelines"] and bool(np.isfinite(list(columns.values())).all()))
            runs[name] = run
    return runs
