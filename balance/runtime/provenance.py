"""Fingerprints of all that decides a result besides the scenario and the seed."""

import functools
import hashlib
import platform
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from .. import kernels, scenarios
from ..scenarios.game.database import GameData


def digest_of(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@functools.cache
def engine_digest() -> str:
    """A digest of the kernels, and of the code that packs a scenario for them."""
    folders = (Path(package.__file__ or "").parent for package in (kernels, scenarios))
    return digest_of(file for folder in folders for file in sorted(folder.rglob("*.py")))


def versions(game: GameData) -> dict[str, str]:
    """The versions that a result records. `engine` and `data` are digests of all that could change it."""
    return {
        "petbalance": _own_version(),
        "engine": engine_digest(),
        "data": game.digest,
        "python": platform.python_version(),
        **_library_versions(),
    }


@functools.cache
def _own_version() -> str:
    try:
        return metadata.version("petbalance")
    except metadata.PackageNotFoundError:
        return "unknown"


@functools.cache
def _library_versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("numba", "numpy", "pandas", "pyarrow")}
