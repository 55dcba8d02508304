"""The DBC files inside a client's MPQ archives."""

import io
import os
import re
import shutil
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ...inputs.errors import ScenarioError, blamed_on, needs_extra
from ...inputs.files import opened
from ..world.rows import DBC_TABLES
from .dbc import HEADER, DbcTable, check_header

_MPQ_HEADER = struct.Struct("<4sIIHH4I")
_HIGH_OFFSETS = struct.Struct("<8xHH")  # They follow in version 2, for archives of over 4 GB.
_TABLE_ENTRY_BYTES = 16
_MOST_SECTOR_SHIFT = 15
_DELETED = 0x02000000  # A patch's mark on a file that it removes.
_PATCH_NAME = re.compile(r"patch(?:-[a-z]{4})?(?:-(.+))?")
_LAST_STOCK_PATCH = "3"


class Unpacked(NamedTuple):
    tables: dict[str, tuple[DbcTable, str]]  # By its name in `DBC_TABLES`, each file and where it was.
    notes: list[str]


def load_order(archive: Path) -> tuple[int, str, bool, str]:
    """The client's order: base archives, the plain patch, 2 to 9, then A to Z. Among equals, the locale's is last."""
    name = archive.stem.lower()
    patch = _PATCH_NAME.fullmatch(name)
    is_locale = re.fullmatch(r"[a-z]{2}[A-Za-z]{2}", archive.parent.name) and archive.parent.name.lower() != "data"
    return (1 if patch else 0), (patch and patch[1]) or "", bool(is_locale), name


def read_archives(archives: Iterable[Path]) -> Unpacked:
    """The DBC files that these archives give. A later archive replaces a whole file, so only the last is unpacked."""
    holders: dict[str, list[Path]] = {}
    for path in sorted(archives, key=load_order):
        with _archive(path) as archive:
            for name in DBC_TABLES:
                if _member(name) in archive and not archive[_member(name)].flags & _DELETED:
                    holders.setdefault(name, []).append(path)
    tables = {name: (_unpacked(paths[-1], name), f"{paths[-1].name}: {name}") for name, paths in holders.items()}
    notes = []
    for name, paths in holders.items():
        custom = [path for path in paths if load_order(path)[1] > _LAST_STOCK_PATCH]
        if len({path.parent for path in custom}) > 1:
            notes.append(f"{name} is in custom patches of two folders. {paths[-1].name} is taken to win.")
    return Unpacked(tables, notes)


def _member(name: str) -> str:
    return f"DBFilesClient\\{name}"


def _unpacked(path: Path, name: str) -> DbcTable:
    """One DBC file. Its header is checked against its stated size before the rest is unpacked."""
    with _archive(path) as archive, archive.open_stream(_member(name)) as stream, blamed_on(f"{path}: {name}"):
        size = archive[_member(name)].unpacked_size
        header = stream.read(HEADER.size)
        check_header(name, header, size)
        content = io.BytesIO()
        content.write(header)
        shutil.copyfileobj(stream, content)  # In pieces, as one read takes nine times its size in memory.
        check_header(name, header, content.tell())
        return DbcTable(name, content.getvalue())


@contextmanager
def _archive(path: Path) -> Iterator[Any]:
    with blamed_on(str(path)):
        _check_header(path)
        if find_spec("mpq") is None:
            raise ScenarioError("", f"reading an MPQ {needs_extra('libmpq', 'mpq')}")
        import mpq

        try:
            with mpq.Archive(os.fspath(path), offset=0) as archive:
                yield archive
        except mpq.LibmpqError as error:
            raise ScenarioError("", f"is a damaged MPQ ({error.message}); copy or build it again.") from None


def _check_header(path: Path) -> None:
    """Refuses what is no MPQ, and one that promises more than it holds, before the library allocates its tables."""
    with opened(path) as file:
        header = file.read(_MPQ_HEADER.size + _HIGH_OFFSETS.size)
        size = os.fstat(file.fileno()).st_size
    if not header.startswith(b"MPQ\x1a"):
        raise ScenarioError("", "is not an MPQ archive; name a patch from the client's Data folder.")
    if len(header) < _MPQ_HEADER.size + _HIGH_OFFSETS.size:
        raise ScenarioError("", "is cut short within its header; copy it again.")
    _, _, stated_size, version, sector_shift, *places = _MPQ_HEADER.unpack_from(header)
    if version > 1 or sector_shift > _MOST_SECTOR_SHIFT:
        raise ScenarioError("", "is an MPQ of another client than 3.3.5a, or its header is wrong; build it again.")
    highs = _HIGH_OFFSETS.unpack_from(header, _MPQ_HEADER.size) if version else (0, 0)
    tables = zip(highs, places[:2], places[2:], strict=True)
    promised = max(stated_size, *((high << 32) + start + count * _TABLE_ENTRY_BYTES for high, start, count in tables))
    if promised > size:
        problem = f"is cut short, or its header is wrong: it has {size:,} bytes, not {promised:,}"
        raise ScenarioError("", f"{problem}; copy or build it again.")
