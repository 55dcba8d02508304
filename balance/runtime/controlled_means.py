"""The controlled means of a run of any length, in bounded memory."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

import numpy as np

from ..reports.common import controls
from ..reports.common.statistics import Estimate, Moments, Values, merged


class ControlledMeans:
    """Takes the batches of `count` timelines in order, and fits each block as soon as it is whole.

    It keeps the first `kept` controlled values of the row called `watched`.
    """

    def __init__(self, names: Sequence[str], count: int, watched: str, kept: int) -> None:
        self._names = list(names)
        self._blocks = deque(controls.blocks(count))
        self._waiting: list[tuple[Values, controls.Luck]] = []
        self._moments: dict[str, Moments] = {}
        self._watched_row = self._names.index(watched)
        self.watched_values = np.empty(min(count, kept))

    def add(self, values: Values, luck: controls.Luck) -> None:
        """Adds a batch, whose `values` are by name and timeline."""
        while luck.shape[1]:
            room = len(self._blocks[0]) - sum(part.shape[1] for part, _ in self._waiting)
            self._waiting.append((values[:, :room], luck[:, :room]))
            if luck.shape[1] >= room:
                self._fit(self._blocks.popleft())
            values = values[:, room:]
            luck = luck[:, room:]

    def _fit(self, block: range) -> None:
        values, luck = (np.hstack(parts) for parts in zip(*self._waiting, strict=True))
        self._waiting = []
        fitted = controls.controlled(values, luck)
        kept = self.watched_values[block.start : block.stop]
        kept[:] = fitted[self._watched_row, : len(kept)]
        for name, row in zip(self._names, fitted, strict=True):
            moments = Moments.of(row)
            self._moments[name] = merged(self._moments[name], moments) if block.start else moments

    def estimate(self, name: str) -> Estimate:
        moments = self._moments[name]
        return Estimate(mean=moments.mean, stderr=moments.stderr)
