"""Variants of one scenario on the same random numbers, for the analyses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...reports.common.statistics import FEW_TIMELINES, Values
from ...runtime import engine, models
from ...scenarios.game.database import bundled
from ...scenarios.game.documents import ScenarioLike
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.pets.setup import Setup, resolve
from ...scenarios.sweeps.reading import effort_of, split_sweep
from ..sweep.cells import piece_size

Settings = Mapping[str, Any]


class Trials:
    def __init__(
        self,
        scenario: ScenarioLike,
        overrides: Settings | None,
        timelines: int | None,
        seed: int | None,
        threads: int | None,
        default_timelines: int,
    ) -> None:
        self.document, self.sweep_table = split_sweep(scenario, bundled(), overrides)
        effort = effort_of(self.document, {"timelines": timelines, "seed": seed})
        self.timelines, self.seed = effort.timelines or default_timelines, effort.seed or 0
        if self.timelines < FEW_TIMELINES:
            raise self.error("timelines", f"should be at least {FEW_TIMELINES}, to give an interval.")
        self.threads = engine.thread_count(threads)
        self.progress: engine.Progress = lambda done: None
        self._done = 0  # Timelines, over all trials.
        self.base = self.model({})
        self.metric = self.base.metrics[0]
        self.provenance = replace(self.base.provenance, seed=self.seed)
        self.notes = list(self.provenance.notes)
        if effort.target_error:
            self.notes.append("target_error is for runs and sweeps; here the number of timelines sets the precision.")

    def error(self, key: str, problem: str) -> ScenarioError:
        return ScenarioError(key, problem, self.document.source)

    def model(self, settings: Settings) -> models.Model:
        return models.prepare(self.document, settings)

    def pet_setup(self, settings: Settings) -> Setup | None:
        """None for another kind of scenario."""
        return resolve(self.document, settings) if self.document.command == "run" else None

    def accepts(self, settings: Settings) -> bool:
        try:
            self.model(settings)
        except ScenarioError:
            return False
        return True

    def summary(self, **figures: Any) -> dict[str, Any]:
        return {"metric": self.metric, "timelines": self.timelines, "seed": self.seed, **figures}

    @cached_property
    def _piece(self) -> int:
        return piece_size(self.base)

    def values(
        self, variants: Iterable[Settings], count: int | None = None, seed: int | None = None, first: int = 0
    ) -> Iterator[Values]:
        """For each variant in turn, the main metric of each timeline."""
        end, seed = first + (count or self.timelines), self.seed if seed is None else seed
        starts = range(first, end, self._piece)

        def block(task: tuple[models.Model, int]) -> Values:
            model, start = task
            return model.sample(seed, start, min(starts.step, end - start)).columns[self.metric].copy()

        blocks = []
        tasks = ((model, start) for model in map(self.model, variants) for start in starts)
        for values in engine.in_order(block, tasks, self.threads):
            blocks.append(values)
            self._done += len(values)
            self.progress(self._done)
            if len(blocks) == len(starts):
                yield np.concatenate(blocks)
                blocks = []
