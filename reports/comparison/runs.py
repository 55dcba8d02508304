"""One side of one scenario, simulated; and baselines, which keep many of them in one file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arena.result import ArenaResult
from ..common import files, parquet
from ..common.provenance import Provenance
from ..common.statistics import Values
from ..rotation import data as rotations
from ..rotation.result import RotationResult
from ..run.data import main_metric
from ..run.result import Result

if TYPE_CHECKING:
    import pandas as pd

BASELINE_FILE = "baseline.parquet"
FORMAT = 1
DAMAGE = "damage."
KIND = "baseline"

AnyResult = Result | ArenaResult | RotationResult  # Those with a row for each timeline or match.


class Run(NamedTuple):
    metric: str
    columns: dict[str, Values]  # the metric, `length_s` and `damage.<name>`, for each timeline
    abilities: dict[str, dict[str, float]]  # tallies by ability, as means per timeline; may be empty
    provenance: Provenance
    has_damage: bool = True  # A stored arena result has no `damage.<name>`, which is not the same as none dealt.

    @property
    def timelines(self) -> int:
        return len(self.columns[self.metric])

    def trimmed(self, most: int | None = None) -> Run:
        """Only what a comparison reads. Tallies are means over every timeline, so they go if any timeline does."""
        names = [name for name in self.columns if name in (self.metric, "length_s") or name.startswith(DAMAGE)]
        whole = most is None or most >= self.timelines
        columns = {name: self.columns[name][:most] for name in names}
        return self._replace(columns=columns, abilities=self.abilities if whole else {})

    def beside(self, other: Run) -> Run:
        """Without its damage, if the other has none to set against it."""
        kept = {name: column for name, column in self.columns.items() if not name.startswith(DAMAGE)}
        return self if other.has_damage else self._replace(columns=kept)


def from_result(result: AnyResult) -> Run:
    if isinstance(result, ArenaResult):
        won, lengths = result.matches["winner"] == 1, result.matches["length_s"]
        return Run("team1_win", _columns({"team1_win": won, "length_s": lengths}), {}, result.provenance, False)
    figures = result.to_dict()
    abilities = figures["abilities"] | figures.get("owner_abilities", {})
    metric = main_metric(result) if isinstance(result, Result) else rotations.main_metric(figures["role"])
    return Run(metric, _columns(result.timelines), abilities, result.provenance).trimmed()


def _columns(rows: pd.DataFrame | Mapping[str, pd.Series]) -> dict[str, Values]:
    return {str(name): column.to_numpy(np.float64) for name, column in rows.items()}


def encoded_baseline(runs: Mapping[str, Run]) -> files.Content:
    import pandas as pd

    frames = [pd.DataFrame({"scenario": name, **run.columns}) for name, run in runs.items()]
    described = {
        name: {
            "metric": run.metric,
            "timelines": run.timelines,
            "columns": list(run.columns),
            "abilities": run.abilities,
            "provenance": asdict(run.provenance),
        }
        for name, run in runs.items()
    }
    return parquet.encoded([pd.concat(frames)], KIND, FORMAT, {"scenarios": described})


def load_baseline(path: Path) -> dict[str, Run]:
    header = parquet.read_header(path, KIND, FORMAT)
    rows = parquet.read_rows(path)
    runs = {}
    with parquet.reading(path):
        places = rows.groupby("scenario").indices
        for name, stored in header["scenarios"].items():
            columns = {column: rows[column].to_numpy(np.float64)[places[name]] for column in stored["columns"]}
            runs[name] = Run(stored["metric"], columns, stored["abilities"], Provenance(**stored["provenance"]))
            if runs[name].timelines != stored["timelines"] or not np.isfinite(list(columns.values())).all():
                raise parquet.edited(path)
    return runs
