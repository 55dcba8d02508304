"""The run job: many timelines of one scenario, gathered into a Result."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import Any

from ..reports.run.result import Result
from ..runtime import engine, precision
from ..runtime.engine import Progress
from ..runtime.pet_model import provenance
from ..runtime.tally import BAND_TIMELINES, RunTally
from ..scenarios.game.database import bundled
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.inputs.overrides import with_options
from ..scenarios.pets.schema import Scenario
from ..scenarios.pets.setup import Setup, resolve
from ..scenarios.pets.unused_tuning import idle_tuning_notes
from ..scenarios.sweeps.schema import MOST_CELL_TIMELINES


def simulate(
    scenario: ScenarioLike,
    *,
    timelines: int | None = None,
    target_error: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Result:
    """Simulate a scenario: a TOML or JSON file, a preset's name, or a mapping with the same keys.

    `timelines` and `seed` default to the scenario's, which are 10,000 and 1 unless it says otherwise.
    With `target_error`, it runs until the 95% interval is within that percentage of the mean, and `timelines`,
    if given, is the most that it may take.
    `threads` defaults to every core, and never changes the result. `overrides` sets dotted keys, as in
    `{"pet.family": "cat", "tuning.claw.ap_coefficient": 0.08}`. Bad input raises ScenarioError.
    """
    options = with_options(overrides, timelines=timelines, target_error=target_error, seed=seed)
    return run(resolve(read_scenario(scenario, bundled()), options), engine.thread_count(threads))


def planned_timelines(setup: Setup, threads: int) -> int:
    """With a target error this takes a short pilot run, and the run itself may, rarely, need more."""
    scenario = setup.scenario
    if scenario.target_error is None:
        return scenario.timelines
    pilot = keeping_all(setup, precision.PILOT_TIMELINES)
    _fill(pilot, setup, precision.pilot_seed(scenario.seed), precision.PILOT_TIMELINES, threads)
    return precision.planned_count(pilot.columns()["pet_dps"], scenario.target_error, _most_timelines(scenario))


def _most_timelines(scenario: Scenario) -> int:
    return scenario.timelines if "timelines" in scenario.model_fields_set else MOST_CELL_TIMELINES


def keeping_all(setup: Setup, timelines: int) -> RunTally:
    return RunTally(setup.packed, setup.labels, setup.source, timelines, BAND_TIMELINES)


def run(
    setup: Setup,
    threads: int,
    progress: Progress | None = None,
    tally_for: Callable[[Setup, int], RunTally] = keeping_all,
) -> Result:
    scenario, source, target_pct = setup.scenario, provenance(setup), setup.scenario.target_error
    source.notes[:0] = idle_tuning_notes(setup)
    count, most = planned_timelines(setup, threads), _most_timelines(scenario)
    tally = tally_for(setup, count)
    engine.warm_up()
    started = time.perf_counter()
    _fill(tally, setup, scenario.seed, count, threads, progress)
    while target_pct and count < (
        more := precision.topped_up_count(tally.columns()["pet_dps"], count, target_pct, most)
    ):
        count, tally = more, tally_for(setup, more)
        _fill(tally, setup, scenario.seed, count, threads)  # From the start, to equal a plain run of that size.
    result = tally.result(source, simulate_s=time.perf_counter() - started)
    if target_pct and count == most and (error_pct := precision.error_pct(result.mean, result.stderr)) > target_pct:
        limit = f"Stopped at the limit of {count:,} timelines"
        source.notes.insert(0, f"{limit}, with an error of {error_pct:.2g}% against a target of {target_pct:g}%.")
    return result


def _fill(tally: RunTally, setup: Setup, seed: int, count: int, threads: int, progress: Progress | None = None) -> None:
    for batch in engine.batches(setup.packed, seed, count, threads, banded=BAND_TIMELINES):
        tally.add(batch)
        if progress:
            progress(tally.count)
