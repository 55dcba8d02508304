"""Pet scenarios, as sweeps and comparisons see them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

from ..reports.common.provenance import Provenance
from ..reports.common.statistics import Values
from ..scenarios.game.documents import Document
from ..scenarios.inputs.notes import texts
from ..scenarios.pets.batch_packing import pack_together
from ..scenarios.pets.setup import Setup, resolve
from ..scenarios.pets.world import Labels
from ..scenarios.timeline.builder import Packed
from . import engine
from .models import Sample
from .provenance import versions
from .tally import RunTally

_BLOCK = 1 << 18


@dataclass(frozen=True)
class PetModel:
    packed: Packed
    labels: Labels
    source: str
    notes: list[str]
    resolved: Callable[[], Setup]

    @classmethod
    def of(cls, setup: Setup) -> Self:
        return cls(setup.packed, setup.labels, setup.source, texts(setup.notes), lambda: setup)

    @cached_property
    def provenance(self) -> Provenance:
        return provenance(self.resolved())

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("total_dps", "pet_dps", "owner_dps") if self.labels.owner_rows else ("pet_dps",)

    def warm_up(self) -> None:
        engine.warm_up()

    def sample(self, seed: int, first: int, count: int, threads: int = 1) -> Sample:
        tally = RunTally(self.packed, self.labels, self.source, count)
        for batch in engine.batches(self.packed.unsampled(), seed, count, threads, first):
            tally.add(batch)
        return Sample(tally.columns(), tally.ability_means)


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


def metric_in_blocks(setup: Setup, metric: str, threads: int) -> Iterator[Values]:
    """Of each of the scenario's timelines, a bounded number at a time."""
    model, scenario = PetModel.of(setup), setup.scenario
    for span in engine.spans(0, scenario.timelines, _BLOCK):
        yield model.sample(scenario.seed, span.start, len(span), threads).columns[metric].copy()


def prepare(document: Document, overrides: Mapping[str, Any] | None = None) -> PetModel:
    """The model keeps no Setup, whose thousands of objects a sweep would have to carry from cell to cell."""
    return replace(
        PetModel.of(resolve(document, overrides)), resolved=partial(resolve, document, dict(overrides or {}))
    )


def prepare_together(document: Document, variants: Sequence[Mapping[str, Any]]) -> dict[int, PetModel]:
    """By position, those variants that can be packed in one pass."""
    return {
        at: PetModel(packed, setup.labels, setup.source, texts(setup.notes), partial(resolve, document, variants[at]))
        for at, packed, setup in pack_together(document, variants)
    }
