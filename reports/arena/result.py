"""What `petbalance.arena` returns."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..common import page
from ..common.base import Charted, Described, Saved
from ..common.event_log import not_stored
from ..common.files import Content
from ..common.overwrite import Claim
from ..common.pictures import Picture
from ..common.provenance import Provenance, attributed
from ..common.summary import Findings
from . import charts, data, storage, views
from .log import MatchLog

if TYPE_CHECKING:
    import pandas as pd

_MEANS = ("damage", "absorbed", "damage_taken", "healing", "interrupts", "dispels", "health", "survived")


class _Arena(Described, Charted, Saved):
    pet_worth: pd.DataFrame
    provenance: Provenance

    def _claim(self) -> Claim:
        return storage.claim(self.provenance, len(self.pet_worth) > 0)

    def _contents(self) -> Mapping[str, Content]:
        report = page.report(self._findings(), self._pictures(), self.provenance.scenario, self.provenance.versions)
        return {**self._tables(), **report}

    @abstractmethod
    def _tables(self) -> dict[str, Content]: ...


@dataclass(frozen=True, eq=False, repr=False)
class ArenaResult(_Arena):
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
        return data.with_rates(pd.DataFrame({"count": counts, "matches": len(self.matches)}, index), "count")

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
            raise not_stored()
        return self._replay(match)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        lengths, rates = self.matches["length_s"], self.rates
        figures = {
            "matches": len(self.matches),
            **{f"{outcome}s": int(count) for outcome, count in rates["count"].items()},
            "simulate_s": self.simulate_s,
            "rates": rates[["rate", "low", "high"]].to_dict("index"),
            "length_s": {"mean": lengths.mean(), **{f"p{rank}": lengths.quantile(rank / 100) for rank in (5, 50, 95)}},
            "units": self.units.reset_index().to_dict("records"),
            "pet_worth": self.pet_worth.reset_index().to_dict("records"),
        }
        return attributed(figures, self.provenance)

    def _findings(self) -> Findings:
        return views.matchup(self)

    def _pictures(self) -> list[Picture]:
        return charts.of_matchup(self)

    def _tables(self) -> dict[str, Content]:
        return storage.tables(
            self, {storage.MATCHES_FILE: self.matches, storage.UNITS_FILE: self.unit_matches}, abilities=self.abilities
        )


@dataclass(frozen=True, eq=False, repr=False)
class MatrixResult(_Arena):
    """Every composition against every other, in both side orders."""

    cells: pd.DataFrame  # A row for each ordered pair of teams.
    pet_worth: pd.DataFrame  # By team, against all the others. Empty unless it was asked for.
    provenance: Provenance
    simulate_s: float

    @cached_property
    def teams(self) -> pd.DataFrame:
        """Each team's win rate against all the others, with its Wilson interval, best first."""
        return data.standings(self.cells)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        figures = {
            **{name: int(self.cells[name].sum()) for name in ("matches", "team1_wins", "team2_wins", "draws")},
            "simulate_s": self.simulate_s,
            "teams": self.teams.reset_index().to_dict("records"),
            "cells": self.cells.to_dict("records"),
            "pet_worth": self.pet_worth.reset_index().to_dict("records"),
        }
        return attributed(figures, self.provenance)

    def _findings(self) -> Findings:
        return views.matrix(self)

    def _pictures(self) -> list[Picture]:
        return charts.of_matrix(self)

    def _tables(self) -> dict[str, Content]:
        return storage.tables(self, {storage.MATRIX_FILE: self.cells})


AnyResult = ArenaResult | MatrixResult
