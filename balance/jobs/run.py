"""The run job: many timelines of one scenario, gathered into a Result."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..reports.common.controls import Estimator
from ..reports.common.overwrite import Claim
from ..reports.common.statistics import unreliable_notes
from ..reports.common.text import counted
from ..reports.run import storage
from ..reports.run.result import Result
from ..runtime import engine, estimates, precision, replays, streaming
from ..runtime.job import Context
from ..runtime.pet_model import PetModel, provenance
from ..runtime.tally import BAND_TIMELINES, RunTally
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.inputs.notes import texts
from ..scenarios.inputs.overrides import with_options
from ..scenarios.inputs.unused_tuning import unused_tuning_notes
from ..scenarios.pets.setup import Setup, resolve
from ..scenarios.pets.unused_keys import unused_key_notes
from ..scenarios.sweeps.schema import MOST_CELL_TIMELINES


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.simulate`."""

    scenario: ScenarioLike
    timelines: int | None = None
    target_error: float | None = None
    estimator: str | None = None
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None
    stream: bool = False


def plan(request: Request, game: GameData) -> RunJob:
    overrides = with_options(
        request.overrides,
        timelines=request.timelines,
        target_error=request.target_error,
        estimator=request.estimator,
        seed=request.seed,
    )
    setup = resolve(read_scenario(request.scenario, game), overrides)
    return RunJob(setup=setup, threads=engine.thread_count(request.threads), stream=request.stream)


@dataclass(frozen=True)
class RunJob:
    setup: Setup
    threads: int
    stream: bool

    @property
    def claim(self) -> Claim:
        return storage.claim(provenance(self.setup))

    def run(self, context: Context) -> Result:
        source = provenance(self.setup)
        count = self._planned_count()
        tally = self._new_tally(count, context)  # Before any compiling, as it may refuse the count.
        engine.warm_up()
        started_s = time.perf_counter()
        self._fill(tally, count, context)
        while (higher_count := self._topped_up_count(tally)) > tally.count:
            tally = self._new_tally(higher_count, context)
            self._fill(tally, higher_count, context)  # From the start, to equal any other run of that size.
        simulate_s = time.perf_counter() - started_s
        trusted = precision.trusted_count(tally.for_mean(self._metric), tally.timelines_for_rare_procs())
        notes = [
            *self._missed_target_notes(tally),
            *unreliable_notes(tally.count, trusted),
            *estimates.fallback_notes(self.setup.scenario.estimator, self._model, tally.count),
            *texts(unused_tuning_notes(self.setup)),
            *texts(unused_key_notes(self.setup)),
            *source.notes,
        ]
        return tally.result(
            replace(source, notes=notes),
            simulate_s,
            reliable=tally.count >= trusted,
            replay=replays.deferred(self.setup, tally.count),
        )

    @cached_property
    def _model(self) -> PetModel:
        return PetModel.of(self.setup)

    @property
    def _metric(self) -> str:
        """The column whose interval a target error is for."""
        return self.setup.scenario.metric or "pet_dps"

    @property
    def _estimator(self) -> Estimator:
        return estimates.chosen(self.setup.scenario.estimator, self.setup.scenario.target_error)

    @property
    def _most_timelines(self) -> int:
        """The limit of a run that has a target error."""
        scenario = self.setup.scenario
        return scenario.timelines if "timelines" in scenario.model_fields_set else MOST_CELL_TIMELINES

    def _planned_count(self) -> int:
        """How many timelines to run. With a target error, a short pilot run decides."""
        scenario = self.setup.scenario
        if scenario.target_error is None:
            return scenario.timelines
        return estimates.planned_count(
            self._model,
            self._estimator,
            scenario.seed,
            scenario.target_error,
            self._most_timelines,
            self.threads,
            self._metric,
        )

    def _topped_up_count(self, tally: RunTally) -> int:
        """The tally's own count, unless it falls short of a target error."""
        target_pct = self.setup.scenario.target_error
        if target_pct is None:
            return tally.count
        values = tally.for_mean(self._metric)
        return precision.topped_up_count(
            values, tally.count, target_pct, self._most_timelines, tally.timelines_for_rare_procs()
        )

    def _missed_target_notes(self, tally: RunTally) -> list[str]:
        target_pct = self.setup.scenario.target_error
        if target_pct is None or tally.count < self._most_timelines:
            return []
        estimate = tally.estimate(self._metric)
        error_pct = precision.error_pct(estimate.mean, estimate.stderr)
        if error_pct <= target_pct:
            return []
        return [
            f"Stopped at the limit of {counted(tally.count, 'timeline')}, "
            f"with an error of {error_pct:.2g}% against a target of {target_pct:g}%."
        ]

    def _new_tally(self, count: int, context: Context) -> RunTally:
        setup = self.setup
        if self.stream and count > streaming.KEPT_TIMELINES:
            return streaming.StreamingTally(setup, count, context.out)
        return RunTally(setup.packed, setup.labels, setup.source, count, BAND_TIMELINES)

    def _fill(self, tally: RunTally, count: int, context: Context) -> None:
        seed = self.setup.scenario.seed
        with_luck = estimates.used(self._estimator, self._model, count) == "controlled"
        if with_luck:
            tally.control(count, self._metric)
        for batch in engine.batches(
            self.setup.packed, seed, count, self.threads, banded=BAND_TIMELINES, with_luck=with_luck
        ):
            tally.add(batch)
            context.report(tally.count, count, "timelines")
