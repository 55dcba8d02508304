"""From `--server` and `--patch` to a game, and to each scenario that is read in it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from ...game.database import GameData, bundled
from ...game.documents import Document
from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.files import read_document
from .sources import Source, SourceKind
from .tuning_files import tuning_overrides, with_overrides


@dataclass(frozen=True, eq=False)
class GameSources:
    """The `Sources` of a game."""

    patches: tuple[Source, ...] = ()
    within: Path | None = None

    @classmethod
    def of(cls, server: tuple[Source, ...], patches: tuple[Source, ...]) -> GameSources:
        for source in (*server, *(patch for patch in patches if patch.kind is not SourceKind.DOCUMENT)):
            raise ScenarioError("", "cannot be read here; give a tuning file with --patch.", source.label)
        return cls(patches)

    @property
    def game(self) -> GameData:
        return replace(bundled(), sources=self)

    def applied(self, document: Document) -> Document:
        for patch in self.patches:
            with blamed_on(patch.location):
                document = with_overrides(document, tuning_overrides(read_document(patch.path)))
        return document._replace(game=replace(self, patches=()).game)
