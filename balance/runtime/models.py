"""The one interface through which sweeps and comparisons run any kind of scenario."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..reports.common.provenance import Provenance
from ..scenarios.game.documents import Document

# By the command that runs a kind of scenario, the module whose `prepare` takes it.
_HOMES = {"run": "pet_model", "arena": "arena_model", "rotation": "rotation_model"}


class Sample(NamedTuple):
    """A run of timelines or matches."""

    # A value for each of them: every metric, `length_s`, and `damage.<name>` for each source of damage.
    columns: dict[str, NDArray[np.float64]]
    # Works out the means per timeline of `casts`, `hits`, `damage` and so on, by ability. May give nothing.
    abilities: Callable[[], dict[str, dict[str, float]]]


class Model(Protocol):
    """A scenario that has been checked and packed."""

    @property
    def metrics(self) -> tuple[str, ...]:
        """The columns worth summarising, the main one first: `pet_dps` for a pet, `team1_win` for an arena."""

    @property
    def provenance(self) -> Provenance: ...

    @property
    def notes(self) -> list[str]:
        """Those of its provenance, which may take longer to work out."""

    def warm_up(self) -> None:
        """Loads or compiles its kernel."""

    def sample(
        self, seed: int, first: int, count: int, threads: int = 1, on_batch: Callable[[int], None] | None = None, /
    ) -> Sample:
        """Timelines `first` onwards. Each depends on the seed and its own number alone, so variants pair up.

        `on_batch` is called with a count of timelines after each batch, and may raise to stop the work.
        """


def prepare(document: Document, overrides: Mapping[str, Any] | None = None) -> Model:
    """Raises ScenarioError for bad input, and loads no kernel."""
    model: Model = _home(document).prepare(document, overrides)
    return model


def prepare_together(document: Document, variants: Sequence[Mapping[str, Any]]) -> Mapping[int, Model]:
    """The models of those variants that can be packed in one pass, by their position. `prepare` takes the others.

    A kind of scenario offers this by having a function of the same name beside its `prepare`.
    """
    together = getattr(_home(document), "prepare_together", None)
    return together(document, variants) if together else {}


def _home(document: Document) -> ModuleType:
    return importlib.import_module(f".{_HOMES[document.command]}", __package__)
