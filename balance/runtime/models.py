"""The one interface through which sweeps and comparisons run any kind of scenario."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from ..reports.common.provenance import Provenance
from ..scenarios.game.documents import Document
from .sample import Sample


class Model(Protocol):
    """A scenario that has been checked and packed."""

    @property
    def metrics(self) -> tuple[str, ...]:
        """The columns worth summarising, the main one first: `pet_dps` for a pet, `team1_win` for an arena."""

    @property
    def packed(self) -> object:
        """Its plan. Two plans are equal only if they give the same fights."""

    @property
    def provenance(self) -> Provenance: ...

    @property
    def notes(self) -> list[str]:
        """The notes of its provenance, without the rest, which may take longer to work out."""

    def warm_up(self) -> None:
        """Loads or compiles its kernel."""

    def sample(
        self, seed: int, first: int, count: int, threads: int = 1, on_batch: Callable[[int], None] | None = None, /
    ) -> Sample:
        """Timelines `first` onwards. Each depends on the seed and its own number alone, so variants pair up.

        `on_batch` is called with a count of timelines after each batch, and may raise to stop the work.
        """


def prepare(document: Document, overrides: Mapping[str, Any] | None = None) -> Model:
    """Checks and packs a scenario of any kind. Raises ScenarioError for bad input, and loads no kernel."""
    # Each kind is imported only when it is met, as its schemas take a while to build.
    if document.command == "arena":
        from . import arena_model

        return arena_model.prepare(document, overrides)
    if document.command == "rotation":
        from . import rotation_model

        return rotation_model.prepare(document, overrides)
    from . import pet_model

    return pet_model.prepare(document, overrides)


def prepare_together(document: Document, variants: Sequence[Mapping[str, Any]]) -> Mapping[int, Model]:
    """The models of those variants that can be packed in one pass, by their position. `prepare` takes the others.

    Only pet scenarios can be packed so.
    """
    if document.command != "run":
        return {}
    from . import pet_model

    return pet_model.prepare_together(document, variants)
