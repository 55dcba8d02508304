"""From `--server` and `--patch` to a game, and to each scenario that is read in it."""

from __future__ import annotations

import functools
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...game.database import GameData
from ...game.documents import Document
from ...inputs.errors import blamed_on
from ...inputs.files import read_document
from ..world.changes import Difference
from ..world.rows import Rows
from .server import Server, read_server
from .sources import Source, SourceKind, named_sources
from .tuning_files import tuning_overrides, with_overrides, with_tuning

if TYPE_CHECKING:
    from ..sql.statements import Statement


@dataclass(frozen=True, eq=False)
class GameSources:
    """The `Sources` of a game."""

    server: Server
    patches: tuple[Source, ...] = ()
    within: Path | None = None
    # What has been read. It lasts for one command or call, so that an edit to a file is seen by the next.
    cache: dict[Hashable, Any] = field(default_factory=dict)

    @functools.cached_property
    def game(self) -> GameData:
        return replace(self.server.game, sources=self)

    def applied(self, document: Document) -> Document:
        """A document in the game of its own `server` key and then of `--server`, with the patches on it."""
        server = self.server
        if own := named_sources(document.data.get("server"), "server"):
            sources = (*own, *server.sources)
            if sources not in self.cache:
                self.cache[sources] = read_server(sources)
            server = self.cache[sources]
        data = {key: value for key, value in document.data.items() if key != "server"}
        document = document._replace(data=data, game=replace(self, server=server, patches=()).game)
        return patched(document, self.patches).document if self.patches else document


def sources_of(game: GameData) -> GameSources:
    """The sources of a game. One that was not loaded from any stands on the stock rows."""
    sources: GameSources | None = game.sources
    return sources or GameSources(replace(read_server(()), game=game))


def rows_of(game: GameData) -> Rows:
    """The server's rows that a game was read from."""
    return sources_of(game).server.rows()


def confined(game: GameData, folder: Path) -> GameData:
    """The same game, in which a scenario may name no database, and no file outside a folder."""
    return replace(sources_of(game), within=folder).game


class Patched(NamedTuple):
    document: Document
    difference: Difference  # Of all the patches, in order. Its `edits` and `overlay` are empty.
    statements: list[Statement]


def patched(document: Document, patches: tuple[Source, ...]) -> Patched:
    """A scenario with patches of any kind on it, in order."""
    total = Difference()
    statements: list[Statement] = []
    for is_tuning, group in groupby(patches, lambda source: source.kind is SourceKind.TUNING):
        if is_tuning:
            for source in group:
                with blamed_on(source.location):
                    overrides = tuning_overrides(read_document(source.path))
                    document, changes = with_tuning(document, overrides, source.label)
                total.changes.extend(changes)
            continue
        from .patches import patch_step

        sources = sources_of(document.game)
        step = patch_step(document, sources.server, tuple(group), sources.cache)
        document = with_overrides(document, step.overrides)._replace(game=replace(sources, server=step.server).game)
        statements += step.statements
        for name in ("changes", "unpriced", "invalid", "notes"):
            getattr(total, name).extend(getattr(step.difference, name))
    if patches and document.source:
        document = document._replace(source=f"{document.source} with {', '.join(each.label for each in patches)}")
    return Patched(document, total, statements)
