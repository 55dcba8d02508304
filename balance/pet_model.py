"""Pet scenarios, as sweeps and comparisons see them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import engine, running
from .models import Sample
from .reports.provenance import Provenance
from .scenarios.loading import Document
from .scenarios.resolve import Setup, resolve
from .tally import RunTally


@dataclass(frozen=True)
class PetModel:
    setup: Setup

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("total_dps", "pet_dps", "owner_dps") if self.setup.world.owner_rows else ("pet_dps",)

    @property
    def provenance(self) -> Provenance:
        return running.provenance(self.setup)

    def warm_up(self) -> None:
        engine.warm_up()

    def sample(self, seed: int, first: int, count: int, threads: int = 1) -> Sample:
        tally = RunTally(self.setup, count, banded=0)
        for batch in engine.batches(self.setup.packed, seed, count, threads, first):
            tally.add(batch)
        return Sample(tally.columns(), tally.ability_means)


def prepare(document: Document, overrides: Mapping[str, Any] | None = None) -> PetModel:
    return PetModel(resolve(document, overrides))
