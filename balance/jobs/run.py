"""The run job: many timelines of one scenario, gathered into a Result."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..reports.common.overwrite import Claim
from ..reports.run import storage
from ..reports.run.result import Result
from ..runtime import engine, precision, streaming
from ..runtime.job import Context
from ..runtime.pet_model import provenance
from ..runtime.tally import BAND_TIMELINES, RunTally
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.inputs.notes import texts
from ..scenarios.inputs.overrides import with_options
from ..scenarios.inputs.unused_tuning import unused_tuning_notes
from ..scenarios.pets.setup import Setup, resolve
from ..scenarios.sweeps.schema import MOST_CELL_TIMELINES


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.simulate`."""

    scenario: ScenarioLike
    timelines: int | None = None
    target_error: float | None = None
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None
    stream: bool = False


def plan(request: Request, game: GameData) -> RunJob:
    overrides = with_options(
        request.overrides, timelines=request.timelines, target_error=request.target_error, seed=request.seed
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
        notes = [*texts(unused_tuning_notes(self.setup)), *source.notes]
        count = self._planned_count(context)
        tally = self._new_tally(count, context)  # Before any compiling, as it may refuse the count.
        engine.warm_up()
        started_s = time.perf_counter()
        self._fill(tally, count, context)
        while (higher_count := self._topped_up_count(tally)) > tally.count:
            tally = self._new_tally(higher_count, context)
            self._fill(tally, higher_count, context)  # From the start, to equal a plain run of that size.
        simulate_s = time.perf_counter() - started_s
        return tally.result(replace(source, notes=self._missed_target_notes(tally) + notes), simulate_s)

    @property
    def _most_timelines(self) -> int:
        """The limit of a run that has a target error."""
        scenario = self.setup.scenario
        return scenario.timelines if "timelines" in scenario.model_fields_set else MOST_CELL_TIMELINES

    def _planned_count(self, context: Context) -> int:
        """How many timelines to run. With a target error, a short pilot run decides."""
        setup, scenario = self.setup, self.setup.scenario
        if scenario.target_error is None:
            return scenario.timelines
        pilot = RunTally(setup.packed, setup.labels, setup.source, precision.PILOT_TIMELINES)
        seed = precision.pilot_seed(scenario.seed)
        for batch in engine.batches(setup.packed, seed, precision.PILOT_TIMELINES, self.threads):
            pilot.add(batch)
            context.stop_if_cancelled()
        return precision.planned_count(pilot.columns()["pet_dps"], scenario.target_error, self._most_timelines)

    def _topped_up_count(self, tally: RunTally) -> int:
        """The tally's own count, unless it falls short of a target error."""
        target_pct = self.setup.scenario.target_error
        if target_pct is None:
            return tally.count
        return precision.topped_up_count(tally.columns()["pet_dps"], tally.count, target_pct, self._most_timelines)

    def _missed_target_notes(self, tally: RunTally) -> list[str]:
        target_pct = self.setup.scenario.target_error
        if target_pct is None or tally.count < self._most_timelines:
            return []
        dps = tally.moments("pet_dps")
        error_pct = precision.error_pct(dps.mean, dps.stderr)
        if error_pct <= target_pct:
            return []
        return [
            f"Stopped at the limit of {tally.count:,} timelines, "
            f"with an error of {error_pct:.2g}% against a target of {target_pct:g}%."
        ]

    def _new_tally(self, count: int, context: Context) -> RunTally:
        setup = self.setup
        if self.stream and count > streaming.KEPT_TIMELINES:
            return streaming.StreamingTally(setup, count, context.out)
        return RunTally(setup.packed, setup.labels, setup.source, count, BAND_TIMELINES)

    def _fill(self, tally: RunTally, count: int, context: Context) -> None:
        seed = self.setup.scenario.seed
        for batch in engine.batches(self.setup.packed, seed, count, self.threads, banded=BAND_TIMELINES):
            tally.add(batch)
            context.report(tally.count, count, "timelines")
