"""What the analyses share: one scenario, and variants of it that run on the same random numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ...reports.analysis import storage
from ...reports.analysis.data import Question
from ...reports.common import controls
from ...reports.common.controls import Estimator
from ...reports.common.overwrite import Claim
from ...reports.common.statistics import FEW_TIMELINES, Values
from ...runtime import engine, estimates, models
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import ScenarioLike
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.pets.setup import Setup, resolve
from ...scenarios.sweeps.reading import effort_of, split_sweep
from ..sweep.cells import piece_size

Settings = Mapping[str, Any]  # Overrides by dotted key.


@dataclass(frozen=True, kw_only=True)
class AnalysisRequest:
    """The fields that every analysis's request has."""

    scenario: ScenarioLike
    overrides: Settings | None = None
    timelines: int | None = None
    seed: int | None = None
    threads: int | None = None
    estimator: str | None = None


class Study:
    """The checked scenario of an analysis. It packs variants of the scenario, and simulates nothing."""

    def __init__(
        self, request: AnalysisRequest, game: GameData, default_timelines: int, controlled_timelines: int | None = None
    ) -> None:
        """`controlled_timelines` is the default under the controlled estimator, if that differs."""
        self.document, self.sweep_table = split_sweep(request.scenario, game, request.overrides)
        effort = effort_of(
            self.document, {"timelines": request.timelines, "seed": request.seed, "estimator": request.estimator}
        )
        self.base = self.model({})
        asked = effort.estimator or "controlled"
        self.estimator = estimates.used(asked, self.base, effort.timelines or default_timelines)
        if self.estimator == "controlled":
            default_timelines = controlled_timelines or default_timelines
        self.timelines = effort.timelines or default_timelines
        self.seed = effort.seed or 0
        if self.timelines < FEW_TIMELINES:
            raise self.error("timelines", f"should be at least {FEW_TIMELINES}, to give an interval.")
        self.threads = engine.thread_count(request.threads)
        self.metric = self.base.metrics[0]
        self.provenance = replace(self.base.provenance, seed=self.seed)
        self.notes = [*self.provenance.notes, *estimates.fallback_notes(effort.estimator, self.base, self.timelines)]
        if effort.target_error:
            self.notes.append("target_error is for runs and sweeps; here the number of timelines sets the precision.")

    def error(self, key: str, problem: str) -> ScenarioError:
        return ScenarioError(key, problem, self.document.source)

    def model(self, settings: Settings) -> models.Model:
        return models.prepare(self.document, settings)

    def pet_setup(self, settings: Settings) -> Setup | None:
        """A variant's setup, or None if the scenario is an arena config or a rotation."""
        return resolve(self.document, settings) if self.document.command == "run" else None

    def accepts(self, settings: Settings) -> bool:
        try:
            self.model(settings)
        except ScenarioError:
            return False
        return True

    def question(self, command: str, **terms: Any) -> Question:
        """A question about this scenario. `terms` are all else that decides its answer."""
        return Question(
            command=command,
            provenance=self.provenance,
            metric=self.metric,
            timelines=self.timelines,
            terms=terms,
            estimator=self.estimator,
        )


@dataclass(frozen=True, kw_only=True)
class AnalysisJob:
    """The part that every planned analysis has."""

    study: Study
    question: Question

    @property
    def claim(self) -> Claim:
        return storage.claim(self.question)


class Trial(NamedTuple):
    """One variant's main metric in each timeline."""

    values: Values
    timelines_for_rare_procs: Callable[[], int]  # As a `Sample` has it.


class Trials:
    """Simulates variants of a study's scenario, and reports the timelines done over all of them."""

    def __init__(self, study: Study, context: Context) -> None:
        self._study = study
        self._context = context
        self._piece_timelines = piece_size(study.base)
        self._done = 0

    def values(
        self,
        variants: Iterable[Settings],
        count: int | None = None,
        seed: int | None = None,
        first: int = 0,
        estimator: Estimator | None = None,
    ) -> Iterator[Values]:
        """The values alone of each of `runs`."""
        return (trial.values for trial in self.runs(variants, count, seed, first, estimator))

    def runs(
        self,
        variants: Iterable[Settings],
        count: int | None = None,
        seed: int | None = None,
        first: int = 0,
        estimator: Estimator | None = None,
    ) -> Iterator[Trial]:
        """A trial of each variant in turn.

        `count`, `seed` and `estimator` default to the study's. Controlled values are good for means and paired
        differences alone: see `runtime.estimates`.
        """
        study = self._study
        seed = study.seed if seed is None else seed
        count = count or study.timelines
        used = estimates.used(estimator or study.estimator, study.base, count)
        if used == "controlled":
            spans = controls.blocks(count, first)
        else:
            spans = list(engine.spans(first, count, self._piece_timelines))

        def simulate(task: tuple[models.Model, range]) -> tuple[Values, Trial]:
            model, span = task
            sample = estimates.sample(model, used, seed, span, on_batch=lambda _: self._context.stop_if_cancelled())
            piece = Trial(sample.controlled(study.metric).copy(), sample.timelines_for_rare_procs)
            return sample.columns[study.metric].copy(), piece

        pieces = []
        tasks = ((model, span) for model in map(study.model, variants) for span in spans)
        twins = estimates.Twins()
        for plain, piece in engine.in_order(simulate, tasks, study.threads):
            pieces.append(twins.settled(plain, piece.values) if used == "controlled" else piece.values)
            self._done += len(plain)
            self._context.report(self._done, None, "timelines")
            if len(pieces) == len(spans):
                yield piece._replace(values=np.concatenate(pieces))
                pieces = []
