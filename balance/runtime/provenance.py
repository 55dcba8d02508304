"""Fingerprints of all that decides a result besides the scenario and the seed."""

import functools
import hashlib
import inspect
import platform
from importlib import metadata
from pathlib import Path
from types import ModuleType

from .. import kernels, scenarios
from ..scenarios.game.database import GameData


def source_digest(*modules: ModuleType) -> str:
    """A digest of the source of these modules, and of every module within those that are packages."""
    digest = hashlib.sha256()
    for module in modules:
        source = Path(inspect.getfile(module))
        for file in sorted(source.parent.rglob("*.py")) if source.name == "__init__.py" else [source]:
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@functools.cache
def engine_digest() -> str:
    """A digest of the kernels, and of the code that packs a scenario for them."""
    return source_digest(kernels, scenarios)


def versions(game: GameData) -> dict[str, str]:
    """The versions that a result records. `engine` and `data` are digests of all that could change it."""
    return {
        "petbalance": _own_version(),
        "engine": engine_digest(),
        "data": game.digest,
        **({"server": game.server.label} if game.server.label else {}),
        "python": platform.python_version(),
        **_library_versions(),
    }


def unused_server_notes(game: GameData) -> list[str]:
    """The note for an arena result whose game was read from a server."""
    if not game.server.label:
        return []
    return [f"Arenas have tables of their own, so {game.server.label} changes nothing here."]


@functools.cache
def _own_version() -> str:
    try:
        return metadata.version("petbalance")
    except metadata.PackageNotFoundError:
        return "unknown"


@functools.cache
def _library_versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("numba", "numpy", "pandas", "pyarrow")}
