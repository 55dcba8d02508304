"""What `--server` and `--patch` can name, and how each kind is told from the others."""

import os
import re
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from ...game.documents import beside, is_address
from ...inputs.errors import ScenarioError, shown

SourcesLike = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None

SNAPSHOT_KIND = "server snapshot"
LARGEST_SNAPSHOT = 20_000_000  # Bytes.


class SourceKind(Enum):
    DATABASE = auto()
    FOLDER = auto()  # A checkout, or SQL, DBC or MPQ files.
    SQL = auto()
    DBC = auto()
    MPQ = auto()
    CONF = auto()
    SNAPSHOT = auto()
    TUNING = auto()


_KINDS_BY_SUFFIX = {
    ".sql": SourceKind.SQL,
    ".dbc": SourceKind.DBC,
    ".mpq": SourceKind.MPQ,
    ".conf": SourceKind.CONF,
    ".dist": SourceKind.CONF,
    ".toml": SourceKind.TUNING,
    ".json": SourceKind.TUNING,
}
_SNAPSHOT_MARK = re.compile(rb"kind\W{2,20}%b\W" % SNAPSHOT_KIND.encode())
_MARKED_WITHIN = 2000  # Bytes. In TOML and JSON it may be further on, as tools sort their keys.
_PACKED = (".gz", ".xz", ".bz2", ".zip", ".7z", ".rar", ".zst", ".tar")


class Source(NamedTuple):
    kind: SourceKind
    location: str  # A path, or a URL that may hold a password.

    @property
    def path(self) -> Path:
        return Path(self.location)

    @property
    def label(self) -> str:
        """What results call it: a file's own name, or a URL without its password."""
        if self.kind is SourceKind.DATABASE:
            from ..sql.live import without_password

            return without_password(self.location)
        return os.path.basename(os.path.abspath(self.location))

    def __repr__(self) -> str:
        return f"Source({self.label!r})"


def named_sources(written: SourcesLike, key: str) -> tuple[Source, ...]:
    """The sources that an argument names, in order. `key` is what an error blames."""
    if written is None:
        return ()
    names = list(written) if isinstance(written, Iterable) and not isinstance(written, str) else [written]
    for name in names:
        if not isinstance(name, str | os.PathLike) or not os.fspath(name):
            raise ScenarioError(key, f"should be a path, a mysql:// URL or a list of them, not {shown(name)}.")
    return tuple(_source(os.fspath(name)) for name in names)


def _source(name: str) -> Source:
    if is_address(name):
        if not name.lower().startswith(("mysql://", "mariadb://")):
            scheme = name.partition(":")[0]
            raise ScenarioError(f"{scheme}:", "cannot be read; a database is mysql://USER:PASSWORD@HOST/DATABASE.")
        return Source(SourceKind.DATABASE, name)
    path = beside(Path(), name)
    if os.path.isdir(path):
        return Source(SourceKind.FOLDER, str(path))
    if not os.path.exists(path):
        if re.match(r"[^:/\\]{2,}:.*@", name):  # It may hold a password, so it is not quoted.
            raise ScenarioError("", "a database is named as mysql://USER:PASSWORD@HOST/DATABASE; add the mysql://.")
        raise ScenarioError("", "cannot be read (no such file or folder); check the path.", name)
    if path.suffix.lower() in _PACKED:
        raise ScenarioError("", "is an archive; unpack it, and name what was in it.", name)
    if is_snapshot(path):
        return Source(SourceKind.SNAPSHOT, str(path))
    return Source(_kind_by_name(path), str(path))


def _kind_by_name(path: Path) -> SourceKind:
    """The last suffix that is known tells the kind, as in worldserver.conf.bak or tuning.toml.txt."""
    suffixes = [suffix.lower() for suffix in reversed(path.suffixes)]
    return next((_KINDS_BY_SUFFIX[suffix] for suffix in suffixes if suffix in _KINDS_BY_SUFFIX), SourceKind.SQL)


def is_snapshot(path: Path) -> bool:
    """Whether a file says that it is a snapshot. A pipe is not looked into, as it can be read only once."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(LARGEST_SNAPSHOT if _kind_by_name(path) is SourceKind.TUNING else _MARKED_WITHIN)
    return _SNAPSHOT_MARK.search(start.replace(b"\0", b"")) is not None  # In UTF-16, every other byte of it is 0.
