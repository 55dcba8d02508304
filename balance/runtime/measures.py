"""The columns that a scenario asks for beside DPS: time to kill, the best burst, counts, and damage per summoning."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from ..kernels import vocabulary as v
from ..reports.common.statistics import Values
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.timeline.plan import Labels, Packed, SummoningRows

if TYPE_CHECKING:
    from ..kernels.timeline import Batch, Details


class Measures:
    """Works those columns out, a batch at a time.

    Parameters
    ----------
    packed : Packed
    labels : Labels
    attacks : mapping of str to list of int
        The plan's rows for each attack of the pet and its hunter.
    source : str
        The scenario's file, for errors.

    Attributes
    ----------
    columns : list of str
        In the order in which `values` gives them.
    """

    def __init__(self, packed: Packed, labels: Labels, attacks: Mapping[str, list[int]], source: str) -> None:
        self._settings = packed.settings
        self._attacks = attacks
        self._source = source
        self._tables = packed.tables
        self._counters = labels.counters
        self._summoning = next(iter(labels.summoning), None)
        self._procs = [name for name in labels.counters if not (self._summoning and name == self._summoning.ended)]
        self.columns: list[str] = ["damage_per_summoning"] if self._summoning else []
        if self._settings.target_health:
            self.columns += ["time_to_kill_s", "killed"]
        if self._settings.burst_window_ms:
            self.columns.append("burst_dps")
        if self._settings.keeps_counts:
            for count, names in (("crits", attacks), ("misses", attacks), ("procs", self._procs)):
                self.columns += [count, *(f"{count}.{name}" for name in names)]

    def values(self, batch: Batch) -> Iterator[Values]:
        """Each column's value in each of the batch's timelines."""
        if self._summoning:
            lives = self._lives(batch, self._summoning)
            damage = self._by_attack(batch.damage).sum(axis=0)
            yield np.divide(damage, lives, out=np.zeros_like(damage), where=lives > 0)
        details = batch.details
        if details is None:
            return
        if self._settings.target_health:
            yield batch.length_ms / 1000
            yield (details.health_left <= 0).astype(float)
        if self._settings.burst_window_ms:
            yield self._burst_dps(batch, details)
        if self._settings.keeps_counts:
            procs = details.counters[[self._counters.index(name) for name in self._procs]]
            for counts in (self._by_attack(details.crits), self._by_attack(details.misses), procs):
                yield counts.sum(axis=0)
                yield from counts

    def _lives(self, batch: Batch, rows: SummoningRows) -> Values:
        """The summonings in each timeline. One that the fight cuts short counts for the part of it that was lived."""
        if batch.details and rows.begun:  # When the last began is not kept, so it counts as half.
            begun, ended = (batch.details.counters[self._counters.index(name)] for name in (rows.begun, rows.ended))
            return np.asarray((begun + ended) / 2)
        lives = np.zeros(len(batch.length_ms))
        for at_ms, place in self._tables["schedule"]:
            proc = self._tables["procs"][place]
            if proc.action == v.APPLY_AURA and proc.subject == rows.aura:
                lives += np.clip((batch.length_ms - at_ms) / proc.duration_ms, 0, 1)
        return lives

    def _by_attack(self, by_row: Values) -> Values:
        sums = [by_row[rows].sum(axis=0) for rows in self._attacks.values()]
        return np.array(sums).reshape(len(sums), by_row.shape[1])

    def _burst_dps(self, batch: Batch, details: Details) -> Values:
        """A fight that is no longer than the window is its own best window."""
        if np.isinf(details.best_window).any():
            problem = f"holds over {v.MAX_BURST_HITS:,} hits and ticks; shorten it."
            raise ScenarioError("fight.burst_window_s", problem, self._source)
        window_ms = self._settings.burst_window_ms
        per_ms = np.where(
            batch.length_ms > window_ms,
            details.best_window / window_ms,
            self._by_attack(batch.damage).sum(axis=0) / batch.length_ms,
        )
        return 1000 * per_ms
