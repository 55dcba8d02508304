"""How every command and every function of the API gets its game."""

from ..scenarios.game.database import GameData
from ..scenarios.importers.server.loading import GameSources
from ..scenarios.importers.server.server import read_server
from ..scenarios.importers.server.sources import SourcesLike, named_sources

__all__ = ["SourcesLike", "load_game"]


def load_game(server: SourcesLike = None, patch: SourcesLike = None) -> GameData:
    """The bundled game under a server's data. Each scenario that is read in it gets the patches."""
    sources = named_sources(server, "server")
    patches = named_sources(patch, "patch")
    return GameSources(read_server(sources), patches).game
