"""What `petbalance.arena` returns."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..common import page
from ..common.base import Charted, Described, Saved
from ..common.event_log import not_stored
from ..common.files import Content
from ..common.overwrite import Claim
from ..common.pictures import Picture
from ..common.provenance import attributed
from ..common.summary import Findings
from . import charts, storage, views
from .data import Matchup, Matrix
from .log import MatchLog


@dataclass(frozen=True, eq=False, repr=False)
class ArenaResult(Matchup, Described, Charted, Saved):
    """Many matches between two teams. Rates are from 0 to 1, and intervals are at 95%.

    Attributes
    ----------
    rates : DataFrame
        The count, rate and Wilson interval of `team1_win`, `team2_win` and `draw`.
    matches : DataFrame
        A row for each match: `winner` (1, 2, or 0 for a draw), `end_reason` and `length_s`.
    units : DataFrame
        Means per match, by unit.
    unit_matches : DataFrame
        A row for each unit in each match.
    abilities : DataFrame
        Means per match, by unit and ability.
    pet_worth : DataFrame
        Each team's win rate with and without its pets. Empty unless it was asked for.
    provenance : Provenance
        The config, the seed, the versions and the notes.
    simulate_s : float
        How long the matches took to play.
    """

    _replay: Callable[[int], MatchLog] | None = None

    def log(self, match: int = 0) -> MatchLog:
        """Replay one match.

        Parameters
        ----------
        match : int, default 0
            Its number, from 0.

        Returns
        -------
        MatchLog
            Its events. `str` gives the text, and `save` writes it to a file.
        """
        if self._replay is None:
            raise not_stored()
        return self._replay(match)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        lengths = self.matches["length_s"]
        figures = {
            "matches": len(self.matches),
            **{f"{outcome}s": int(count) for outcome, count in self.rates["count"].items()},
            "simulate_s": self.simulate_s,
            "rates": self.rates[["rate", "low", "high"]].to_dict("index"),
            "length_s": {"mean": lengths.mean(), **{f"p{rank}": lengths.quantile(rank / 100) for rank in (5, 50, 95)}},
            "units": self.units.reset_index().to_dict("records"),
            "pet_worth": self.pet_worth.reset_index().to_dict("records"),
        }
        return attributed(figures, self.provenance)

    def _findings(self) -> Findings:
        return views.of_matchup(self)

    def _pictures(self) -> list[Picture]:
        return charts.of_matchup(self)

    def _claim(self) -> Claim:
        return storage.claim(self.provenance, pet_worth=len(self.pet_worth) > 0)

    def _contents(self) -> Mapping[str, Content]:
        return {**storage.matchup_files(self), **_report(self)}


@dataclass(frozen=True, eq=False, repr=False)
class MatrixResult(Matrix, Described, Charted, Saved):
    """Every composition against every other, in both side orders.

    Attributes
    ----------
    teams : DataFrame
        Each team's win rate against all the others, with its Wilson interval, best first.
    cells : DataFrame
        A row for each ordered pair of teams.
    pet_worth : DataFrame
        Each team's win rate with and without its pets. Empty unless it was asked for.
    provenance : Provenance
        The config, the seed, the versions and the notes.
    simulate_s : float
        How long the matches took to play.
    """

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        figures = {
            **{name: int(self.cells[name].sum()) for name in ("matches", "team1_wins", "team2_wins", "draws")},
            "simulate_s": self.simulate_s,
            "teams": self.teams.reset_index().to_dict("records"),
            "cells": self.cells.to_dict("records"),
            "pet_worth": self.pet_worth.reset_index().to_dict("records"),
        }
        return attributed(figures, self.provenance)

    def _findings(self) -> Findings:
        return views.of_matrix(self)

    def _pictures(self) -> list[Picture]:
        return charts.of_matrix(self)

    def _claim(self) -> Claim:
        return storage.claim(self.provenance, pet_worth=len(self.pet_worth) > 0)

    def _contents(self) -> Mapping[str, Content]:
        return {**storage.matrix_files(self), **_report(self)}


def _report(result: ArenaResult | MatrixResult) -> Mapping[str, Content]:
    source = result.provenance
    return page.report(result._findings(), result._pictures(), source.scenario, source.versions)


def load(folder_or_file: str | os.PathLike[str]) -> ArenaResult | MatrixResult:
    """Restores a matchup or a matrix from the folder that it was saved to."""
    stored = storage.read(folder_or_file)
    return MatrixResult(**vars(stored)) if isinstance(stored, Matrix) else ArenaResult(**vars(stored))
