"""The columns that a scenario asks for beside DPS: time to kill, the best burst, and counts of crits and procs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from ..kernels.vocabulary import MAX_BURST_HITS
from ..reports.common.statistics import Values
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.timeline.plan import Labels, Packed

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
        self.columns: list[str] = []
        if self._settings.target_health:
            self.columns += ["time_to_kill_s", "killed"]
        if self._settings.burst_window_ms:
            self.columns.append("burst_dps")
        if self._settings.keeps_counts:
            for count, names in (("crits", attacks), ("misses", attacks), ("procs", labels.counters)):
                self.columns += [count, *(f"{count}.{name}" for name in names)]

    def values(self, batch: Batch) -> Iterator[Values]:
        """Each column's value in each of the batch's timelines."""
        details = batch.details
        if details is None:
            return
        if self._settings.target_health:
            yield batch.length_ms / 1000
            yield (details.health_left <= 0).astype(float)
        if self._settings.burst_window_ms:
            yield self._burst_dps(batch, details)
        if self._settings.keeps_counts:
            for counts in (self._by_attack(details.crits), self._by_attack(details.misses), details.counters):
                yield counts.sum(axis=0)
                yield from counts

    def _by_attack(self, by_row: Values) -> Values:
        sums = [by_row[rows].sum(axis=0) for rows in self._attacks.values()]
        return np.array(sums).reshape(len(sums), by_row.shape[1])

    def _burst_dps(self, batch: Batch, details: Details) -> Values:
        """A fight that is no longer than the window is its own best window."""
        if np.isinf(details.best_window).any():
            problem = f"holds over {MAX_BURST_HITS:,} hits and ticks; shorten it."
            raise ScenarioError("fight.burst_window_s", problem, self._source)
        window_ms = self._settings.burst_window_ms
        per_ms = np.where(
            batch.length_ms > window_ms,
            details.best_window / window_ms,
            self._by_attack(batch.damage).sum(axis=0) / batch.length_ms,
        )
        return 1000 * per_ms
