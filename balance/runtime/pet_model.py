"""Pet scenarios, as sweeps and comparisons see them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from ..reports.common.provenance import Provenance
from ..scenarios.game.documents import Document
from ..scenarios.inputs.notes import texts
from ..scenarios.pets.batch_packing import pack_together
from ..scenarios.pets.setup import Setup, resolve
from ..scenarios.timeline.plan import Labels, Packed
from . import engine
from .luck import per_planned_second
from .provenance import versions
from .sample import Sample
from .tally import RunTally


@dataclass(frozen=True)
class PetModel:
    """The `Model` of a pet scenario."""

    packed: Packed
    labels: Labels
    metrics: tuple[str, ...]
    source: str
    notes: list[str]
    resolved: Callable[[], Setup]  # Gives the whole Setup, by resolving the scenario again if need be.
    keeps_luck: bool = False

    @classmethod
    def of(cls, setup: Setup) -> Self:
        return cls(
            packed=setup.packed,
            labels=setup.labels,
            metrics=setup.metrics,
            source=setup.source,
            notes=texts(setup.notes),
            resolved=lambda: setup,
        )

    @cached_property
    def provenance(self) -> Provenance:
        return provenance(self.resolved())

    def with_luck(self) -> Self:
        """The same model, whose samples have the luck that the controlled estimator needs."""
        return replace(self, keeps_luck=True)

    def warm_up(self) -> None:
        engine.warm_up()

    def sample(
        self, seed: int, first: int, count: int, threads: int = 1, on_batch: engine.OnBatch | None = None
    ) -> Sample:
        """As `Model.sample`. `on_batch` is told the number of the next timeline, and may raise to stop the work."""
        tally = RunTally(self.packed, self.labels, self.source, count)
        sums = []
        for batch in engine.batches(self.packed.unsampled(), seed, count, threads, first, with_luck=self.keeps_luck):
            tally.add(batch)
            sums.append(batch.luck)
            if on_batch:
                on_batch(first + tally.count)
        return Sample(
            columns=tally.columns(),
            abilities=tally.ability_means,
            luck=per_planned_second(np.hstack(sums), self.packed.settings) if self.keeps_luck else None,
            timelines_for_rare_procs=tally.timelines_for_rare_procs,
        )


def provenance(setup: Setup) -> Provenance:
    return Provenance(
        name=setup.name,
        scenario=setup.scenario.document(),
        seed=setup.scenario.seed,
        versions=versions(setup.document.game),
        facts=setup.facts,
        notes=texts(setup.notes),
        resource=setup.pet.family.resource,
    )


def prepare(document: Document, overrides: Mapping[str, Any] | None = None) -> PetModel:
    """The model keeps no Setup, whose thousands of objects a sweep would have to carry from cell to cell."""
    resolved = partial(resolve, document, dict(overrides or {}))
    return replace(PetModel.of(resolved()), resolved=resolved)


def prepare_together(document: Document, variants: Sequence[Mapping[str, Any]]) -> dict[int, PetModel]:
    """The models of those variants that can be packed in one pass, by their position."""
    return {
        at: PetModel(
            packed=packed,
            labels=setup.labels,
            metrics=setup.metrics,
            source=setup.source,
            notes=texts(setup.notes),
            resolved=partial(resolve, document, variants[at]),
        )
        for at, packed, setup in pack_together(document, variants)
    }
