"""Small things done to frames of every kind of result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .lazy_frames import AnyFrame, column
from .statistics import Values

if TYPE_CHECKING:
    import pandas as pd

_LANDINGS = ("hits", "crits", "glances", "blocks")
_ROUNDING = 1e-4  # Damage and tick damage are summed apart, so those of a pure DoT may differ by this share.


def without_nan(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with None for each NaN, which JSON lacks."""
    return frame.astype(object).where(frame.notna(), None)


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """The frame's rows as dicts, ready for JSON."""
    return without_nan(frame).to_dict("records")


def named_rows(frame: pd.DataFrame) -> list[Any]:
    """The frame's rows as named tuples."""
    return list(frame.itertuples())


def outcome_sums(abilities: AnyFrame) -> dict[str, Values]:
    """The columns `landed` and `avoided`, which stand for seven where room is short."""
    parts = {"landed": _LANDINGS, "avoided": ("misses", "dodges", "parries")}
    return {name: np.sum([column(abilities, count) for count in counts], axis=0) for name, counts in parts.items()}


def with_outcome_sums(abilities: pd.DataFrame) -> pd.DataFrame:
    return abilities.assign(**outcome_sums(abilities))


def hit_cells(abilities: AnyFrame) -> dict[str, list[str]]:
    """By their headings, each ability's crit rate and average hit. A column that would be all dashes is left out.

    Both are of the attacks that landed, and neither counts ticks.
    """
    landed = np.sum([column(abilities, count) for count in _LANDINGS], axis=0)
    landed[landed <= 0] = np.nan
    damage = column(abilities, "damage")
    direct_damage = damage - column(abilities, "tick_damage")
    direct_damage[direct_damage <= _ROUNDING * damage] = np.nan
    columns = {
        "Crit": [f"{rate:.1%}" if rate > 0 else "-" for rate in column(abilities, "crits") / landed],
        "Avg hit": [f"{hit:,.0f}" if hit > 0 else "-" for hit in direct_damage / landed],
    }
    return {heading: cells for heading, cells in columns.items() if set(cells) - {"-"}}
