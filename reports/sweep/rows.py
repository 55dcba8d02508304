"""The rows of a sweep's two data sets. Every part of one has the same columns, so any reader can join them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..common.statistics import Values, unreliable_notes

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

PERCENTILES = (5, 25, 50, 75, 95)
STATISTICS = ("mean", "stderr", "stdev", *(f"p{rank}" for rank in PERCENTILES))
# Part of the stored format: it begins an error that is not the scenario's fault, so a resume tries that cell again.
CRASHED = "crashed: "


class CellRow(NamedTuple):
    """One cell's results, or why it has none."""

    cell: int
    timelines: int = 0
    statistics: Sequence[float] = ()  # STATISTICS, for each metric in turn.
    damage: Sequence[tuple[str, float]] = ()  # Mean per timeline, by ability.
    notes: Sequence[str] = ()  # On its scenario.
    timeline_columns: Mapping[str, Values] | None = None  # A value for each timeline, if they are kept.
    error: str | None = None
    wanted_timelines: int = 0  # If its own are too few to trust its interval, how many it takes.

    def stored_notes(self) -> str:
        """The `notes` column: a line for each note, and one for an interval that cannot be trusted."""
        return "\n".join([*self.notes, *unreliable_notes(self.timelines, self.wanted_timelines)])


def cell_table(
    cells: Sequence[CellRow], labels: Mapping[str, list[Any]], types: Mapping[str, str], metrics: Sequence[str]
) -> pa.Table:
    """A part of the `cells` data set. `labels` and `types` are the values and Arrow types of the swept keys."""
    import pyarrow as pa

    names = [f"{metric}_{statistic}" for metric in metrics for statistic in STATISTICS]
    numbers = np.array([row.statistics or [np.nan] * len(names) for row in cells], float)
    numbers = numbers.reshape(len(cells), len(names))
    return pa.table(
        {
            "cell": pa.array([row.cell for row in cells], pa.int64()),
            **{key: pa.array(labels[key], pa.type_for_alias(kind)) for key, kind in types.items()},
            "timelines": pa.array([row.timelines for row in cells], pa.int64()),
            **{name: pa.array(column, mask=np.isnan(column)) for name, column in zip(names, numbers.T, strict=True)},
            # A map, as the abilities of later cells are not known when the first part is written.
            "damage": pa.array([list(row.damage) for row in cells], pa.map_(pa.string(), pa.float64())),
            "notes": pa.array([row.stored_notes() for row in cells], pa.string()),
            "error": pa.array([row.error for row in cells], pa.string()),
        }
    )


def timeline_table(cells: Sequence[CellRow]) -> pa.Table | None:
    """A part of the `timelines` data set, or None if these cells kept no timelines."""
    import pyarrow as pa

    tables = []
    for row in cells:
        if row.timeline_columns:
            numbers = {"cell": np.full(row.timelines, row.cell), "timeline": np.arange(row.timelines)}
            tables.append(pa.table({**numbers, **row.timeline_columns}))
    return pa.concat_tables(tables) if tables else None


def tidy_frame(table: pa.Table) -> pd.DataFrame:
    """The cells in order, with the map of damage spread over a `damage.<ability>` column each."""
    table = table.sort_by("cell")
    frame = table.drop_columns("damage").to_pandas(use_threads=False)
    if not len(frame):
        return frame
    maps = table["damage"].combine_chunks()
    rows = np.repeat(np.arange(len(frame)), np.diff(maps.offsets.to_numpy()))
    names = maps.keys.dictionary_encode()
    damage = np.zeros((len(names.dictionary), len(frame)))
    damage[names.indices.to_numpy(), rows] = maps.items.to_numpy()
    damage[:, frame["error"].notna().to_numpy()] = np.nan
    columns = {f"damage.{name}": column for name, column in zip(names.dictionary.to_pylist(), damage, strict=True)}
    return frame.assign(**columns)[[*frame.columns[:-2], *columns, "notes", "error"]]
