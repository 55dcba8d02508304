"""The rows of a sweep's two data sets. Every part of one has the same columns, so any reader can join them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

PERCENTILES = (5, 25, 50, 75, 95)
STATISTICS = ("mean", "stderr", "stdev", *(f"p{rank}" for rank in PERCENTILES))
CRASHED = "crashed: "  # Begins an error that is not the scenario's fault, and so is worth another try.


class Outcome(NamedTuple):
    """What became of one cell."""

    cell: int
    timelines: int = 0
    statistics: Sequence[float] = ()  # STATISTICS, for each metric in turn.
    damage: Sequence[tuple[str, float]] = ()  # Mean per timeline, by ability.
    notes: str = ""
    rows: Mapping[str, Any] | None = None  # A value for each timeline, by column, if they are kept.
    error: str | None = None


def cell_table(
    outcomes: Sequence[Outcome], labels: Mapping[str, list[Any]], types: Mapping[str, str], metrics: Sequence[str]
) -> pa.Table:
    import pyarrow as pa

    names = [f"{metric}_{statistic}" for metric in metrics for statistic in STATISTICS]
    numbers = np.array([outcome.statistics or [np.nan] * len(names) for outcome in outcomes], float)
    numbers = numbers.reshape(len(outcomes), len(names))
    return pa.table(
        {
            "cell": pa.array([outcome.cell for outcome in outcomes], pa.int64()),
            **{key: pa.array(labels[key], pa.type_for_alias(kind)) for key, kind in types.items()},
            "timelines": pa.array([outcome.timelines for outcome in outcomes], pa.int64()),
            **{name: pa.array(column, mask=np.isnan(column)) for name, column in zip(names, numbers.T, strict=True)},
            # A map, as the abilities of later cells are not known when the first part is written.
            "damage": pa.array([list(outcome.damage) for outcome in outcomes], pa.map_(pa.string(), pa.float64())),
            "notes": pa.array([outcome.notes for outcome in outcomes], pa.string()),
            "error": pa.array([outcome.error for outcome in outcomes], pa.string()),
        }
    )


def timeline_table(outcomes: Sequence[Outcome]) -> pa.Table | None:
    import pyarrow as pa

    tables = [
        pa.table({"cell": np.full(kept.timelines, kept.cell), "timeline": np.arange(kept.timelines), **kept.rows})
        for kept in outcomes
        if kept.rows
    ]
    return pa.concat_tables(tables) if tables else None


def tidy_frame(table: pa.Table) -> pd.DataFrame:
    """In cell order, with the map of damage spread over a `damage.<ability>` column each."""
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
