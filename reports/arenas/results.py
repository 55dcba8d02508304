"""What `petbalance.arena` returns."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..files import StorageError
from ..provenance import Provenance
from . import charts, frames, storage, wording
from .log import MatchLog

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MEANS = ("damage", "absorbed", "damage_taken", "healing", "interrupts", "dispels", "health", "survived")


class _Outputs:
    """What both kinds of result can do."""

    def save(self: Any, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the Parquet files, the charts and `report.html`. Other results are replaced only with `overwrite`."""
        return storage.save(self, Path(folder), overwrite)

    def plot(self: Any, chart: str | None = None, ax: Axes | None = None) -> Axes:
        """Draw a chart, named as its file is without `.png`, on `ax` or a new figure. The default is the main one."""
        known = {Path(one.file).stem: one for one in charts.of(self)}
        if chart is not None and chart not in known:
            raise ValueError(f"There is no chart {chart!r}. Choose from {', '.join(known)}.")
        return known[chart or next(iter(known))].plot(ax)

    def __repr__(self: Any) -> str:
        return f"<{type(self).__name__} {self.provenance.name!r}: {wording.summary(self).headline}>"

    def _repr_html_(self: Any) -> str:
        from ..page import render

        return render("arena_card.html", provenance=self.provenance, summary=wording.summary(self))


@dataclass(frozen=True, eq=False, repr=False)
class ArenaResult(_Outputs):
    """Many matches between two teams. Rates are from 0 to 1, and intervals are at 95%."""

    matches: pd.DataFrame  # A row for each: `winner` (1, 2, or 0 for a draw), `end_reason` and `length_s`.
    unit_matches: pd.DataFrame  # A row for each unit in each match.
    abilities: pd.DataFrame  # Means per match, by unit and ability.
    pet_worth: pd.DataFrame  # By team. Empty unless it was asked for.
    provenance: Provenance
    simulate_s: float
    _replay: Callable[[int], MatchLog] | None = None

    @cached_property
    def rates(self) -> pd.DataFrame:
        """`team1_win`, `team2_win` and `draw`: each one's count, rate and Wilson interval."""
        import pandas as pd

        counts = [int((self.matches["winner"] == winner).sum()) for winner in (1, 2, 0)]
        index = pd.Index(["team1_win", "team2_win", "draw"], name="outcome")
        return frames.with_rates(pd.DataFrame({"count": counts, "matches": len(self.matches)}, index), "count")

    @cached_property
    def units(self) -> pd.DataFrame:
        """Means per match, by unit, with pets marked."""
        rows = self.unit_matches
        who = rows[rows["match"] == 0][["unit", "team", "slot", "kind", "pet"]].astype({"unit": str, "kind": str})
        means = {name: rows[name].to_numpy().reshape(-1, len(who)).mean(axis=0, dtype=float) for name in _MEANS}
        return who.assign(**means).set_index("unit")

    def log(self, match: int = 0) -> MatchLog:
        """Replay one match, and return its log."""
        if self._replay is None:
            raise StorageError("A stored result holds no logs. Run its `provenance.scenario` again to replay a match.")
        return self._replay(match)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        lengths, rates = self.matches["length_s"], self.rates
        return {
            "matches": len(self.matches),
            **{f"{outcome}s": int(count) for outcome, count in rates["count"].items()},
            "simulate_s": self.simulate_s,
            "seed": self.provenance.seed,
            "rates": rates[["rate", "low", "high"]].to_dict("index"),
            "length_s": {"mean": lengths.mean(), **{f"p{rank}": lengths.quantile(rank / 100) for rank in (5, 50, 95)}},
            "units": self.units.reset_index().to_dict("records"),
            "pet_worth": self.pet_worth.reset_index().to_dict("records"),
            "notes": self.provenance.notes,
        }


@dataclass(frozen=True, eq=False, repr=False)
class MatrixResult(_Outputs):
    """Every composition against every other, in both side orders."""

    cells: pd.DataFrame  # A row for each ordered pair of teams.
    pet_worth: pd.DataFrame  # By team, against all the others. Empty unless it was asked for.
    provenance: Provenance
    simulate_s: float

    @cached_property
    def teams(self) -> pd.DataFrame:
        """Each team's win rate against all the others, with its Wilson interval, best first."""
        return frames.standings(self.cells)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            **{name: int(self.cells[name].sum()) for name in ("matches", "team1_wins", "team2_wins", "draws")},
            "simulate_s": self.simulate_s,
            "seed": self.provenance.seed,
            "teams": self.teams.reset_index().to_dict("records"),
            "cells": self.cells.to_dict("records"),
            "pet_worth": self.pet_worth.reset_index().to_dict("records"),
            "notes": self.provenance.notes,
        }


AnyResult = ArenaResult | MatrixResult
