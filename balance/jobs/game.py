"""How every command and every function of the API gets its game, and how its patches act only once."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..scenarios.game.database import GameData
from ..scenarios.game.documents import new_document
from ..scenarios.importers.server.loading import GameSources, sources_of
from ..scenarios.importers.server.server import read_server
from ..scenarios.importers.server.sources import SourcesLike, named_sources
from ..scenarios.inputs.fields import flattened

__all__ = ["SourcesLike", "before_patches", "load_game", "tuning_of", "unpatched"]


def load_game(server: SourcesLike = None, patch: SourcesLike = None) -> GameData:
    """The bundled game under a server's data. Each scenario that is read in it gets the patches."""
    sources = named_sources(server, "server")
    patches = named_sources(patch, "patch")
    return GameSources(read_server(sources), patches).game


def unpatched(game: GameData) -> GameData:
    """The same game without its patches, for a scenario that will get them later. A factor must not act twice."""
    return replace(sources_of(game), patches=()).game


def before_patches(stored: dict[str, Any], game: GameData) -> dict[str, Any]:
    """A stored scenario without the tuning that it had from this game's patches, as reading it gives that again."""
    tuning = tuning_of(stored)
    if not tuning or not sources_of(game).patches:
        return stored
    from_patches = tuning_of(new_document(stored | {"tuning": {}}, source="", name="", game=game).data)
    return stored | {"tuning": {key: value for key, value in tuning.items() if from_patches.get(key) != value}}


def tuning_of(scenario: Mapping[str, Any]) -> dict[str, Any]:
    """A scenario's `[tuning]`, by dotted key."""
    return dict(flattened(scenario.get("tuning", {})))
