"""Pet scenarios, as sweeps and comparisons see them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from . import engine, running
from .models import Sample
from .reports.provenance import Provenance
from .scenarios.draft import Packed
from .scenarios.loading import Document
from .scenarios.resolve import Setup, resolve
from .scenarios.resolve.world import Labels
from .tally import RunTally


@dataclass(frozen=True)
class PetModel:
    """It keeps no Setup, whose thousands of objects a sweep would have to carry from cell to cell."""

    packed: Packed
    labels: Labels
    source: str
    provenance: Provenance

    @classmethod
    def of(cls, setup: Setup) -> Self:
        return cls(setup.packed, setup.world.labels, setup.source, running.provenance(setup))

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


def prepare(document: Document, overrides: Mapping[str, Any] | None = None) -> PetModel:
    return PetModel.of(resolve(document, overrides))
