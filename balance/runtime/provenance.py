"""Fingerprints of all that decides a result besides the scenario and the seed."""

import functools
import hashlib
from collections.abc import Iterable
from pathlib import Path

from .. import kernels, scenarios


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


@functools.cache
def data_digest() -> str:
    return digest_of(file for file in sorted((Path(scenarios.__file__).parent / "data").rglob("*")) if file.is_file())
