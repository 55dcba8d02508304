"""How every command and every function of the API gets its game."""

from dataclasses import replace

from ..scenarios.game.database import GameData
from ..scenarios.importers.server.loading import GameSources, sources_of
from ..scenarios.importers.server.server import read_server
from ..scenarios.importers.server.sources import SourcesLike, named_sources

__all__ = ["SourcesLike", "load_game", "unpatched"]


def load_game(server: SourcesLike = None, patch: SourcesLike = None) -> GameData:
    """The bundled game under a server's data. Each scenario that is read in it gets the patches."""
    sources = named_sources(server, "server")
    patches = named_sources(patch, "patch")
    return GameSources(read_server(sources), patches).game


def unpatched(game: GameData) -> GameData:
    """The same game without its patches, for a scenario that will get them later. A factor must not act twice."""
    return replace(sources_of(game), patches=()).game
