"""Small things done to frames of every kind of result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def without_nan(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with None for each NaN, which JSON lacks."""
    return frame.astype(object).where(frame.notna(), None)


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """The frame's rows as dicts, ready for JSON."""
    return without_nan(frame).to_dict("records")


def named_rows(frame: pd.DataFrame) -> list[Any]:
    """The frame's rows as named tuples."""
    return list(frame.itertuples())


def with_outcome_sums(abilities: pd.DataFrame) -> pd.DataFrame:
    """Adds `landed` and `avoided`, which stand for seven columns where room is short."""
    return abilities.assign(
        landed=abilities["hits"] + abilities["crits"] + abilities["glances"] + abilities["blocks"],
        avoided=abilities["misses"] + abilities["dodges"] + abilities["parries"],
    )
