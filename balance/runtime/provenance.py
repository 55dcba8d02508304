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
    """The kernels, and the code that packs a scenario for them."""
    folders = (Path(package.__file__ or "").parent for package in (kernels, scenarios))
    return digest_of(file for folder in folders for file in sorted(folder.rglob("*.py")))


def versions(game: GameData) -> dict[str, str]:
    """`engine` and `data` are digests, which change with any edit that could change a result."""
    own, libraries = _installed_versions()
    return {
        "petbalance": own,
        "engine": engine_digest(),
        "data": game.digest,
        "python": platform.python_version(),
        **libraries,
    }


@functools.cache
def _installed_versions() -> tuple[str, dict[str, str]]:
    try:
        own = metadata.version("petbalance")
    except metadata.PackageNotFoundError:
        own = "unknown"
    return own, {name: metadata.version(name) for name in ("numba", "numpy", "pandas", "pyarrow")}
