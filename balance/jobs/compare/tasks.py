"""One side of one scenario, ready to run: the unit of work of both a comparison and a baseline."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from ...reports.common.controls import Estimator
from ...reports.common.provenance import COUNT_KEYS, SEED_KEYS, Provenance
from ...reports.comparison.data import Run
from ...runtime import estimates
from ...runtime.models import Model, prepare
from ...scenarios.game.database import GameData
from ...scenarios.game.schema import Seed
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.fields import Table, Whole
from ...scenarios.pets.schema import Estimator as StatedEstimator
from ...scenarios.sweeps.schema import Positive
from .sides import MOST_TIMELINES, Entry, document_of

DEFAULT_TIMELINES = 10_000

Source = Model | Run  # Yet to be simulated, or stored.


class Sampling(Table):
    """The count, the seed and the precision that were asked for, if any."""

    timelines: Annotated[Whole, Field(ge=2, le=MOST_TIMELINES)] | None = None
    seed: Seed | None = None
    target_error: Positive | None = None
    estimator: StatedEstimator | None = None


class Task(NamedTuple):
    source: Source
    seed: int
    timelines: int
    estimator: Estimator = "plain"

    @property
    def metric(self) -> str:
        return self.source.metric if isinstance(self.source, Run) else self.source.metrics[0]

    @property
    def provenance(self) -> Provenance:
        """The source's provenance, with a scenario that states the seed in use, so that it gives this run again."""
        provenance = self.source.provenance
        if provenance.seed == self.seed:
            return provenance
        key = next((key for key in provenance.scenario if key in SEED_KEYS), "seed")
        return replace(provenance, seed=self.seed, scenario=provenance.scenario | {key: self.seed})

    def run(self, threads: int, on_batch: Callable[[], None]) -> Run:
        """Simulates the task, unless it is stored. `on_batch` is called a few times a second, and may raise."""
        on_batch()
        if isinstance(self.source, Run):
            return self.source.trimmed(self.timelines)
        sample = estimates.sample(
            self.source, self.estimator, self.seed, range(self.timelines), threads, lambda _: on_batch()
        )
        run = Run(
            metric=self.metric,
            columns=sample.columns,
            abilities=sample.abilities(),
            provenance=self.provenance,
            luck=sample.luck,
            timelines_to_differ=max(sample.timelines_for_rare_procs(), 1),
        )
        return run.trimmed()


def source_of(name: str, entry: Entry, overrides: Mapping[str, Any], game: GameData) -> Source:
    """What an entry's timelines come from. A stored run stands unless something in its scenario changes."""
    if isinstance(entry, Run) and not overrides:
        return entry
    return prepare(document_of(entry, name, game), overrides)


def stated_timelines(source: Source) -> int:
    """The count that a source's own scenario states, or else the default."""
    stated = (count for key, count in source.provenance.scenario.items() if key in COUNT_KEYS)
    return int(next(stated, DEFAULT_TIMELINES))


def check_total(tasks: Iterable[Task]) -> None:
    """Refuses a side that has too many timelines in all."""
    total = sum(task.timelines for task in tasks)
    if total > MOST_TIMELINES:
        raise ScenarioError("timelines", f"come to {total:,} over all scenarios; the limit is {MOST_TIMELINES:,}.")
