"""The one reader and writer of stored results, whatever their kind.

A kind's storage.py declares a `Format`, writes its rows with `Format.encoded`, and builds its plain data inside
`with FORMAT.opened(path) as stored`. Its result.py has a `load` that wraps that data in the result.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import parquet
from .files import Content
from .provenance import Provenance

if TYPE_CHECKING:
    import pandas as pd


class Stored(NamedTuple):
    """One Parquet file, as it was read."""

    path: Path
    header: dict[str, Any]
    rows: pd.DataFrame

    @property
    def provenance(self) -> Provenance:
        return Provenance(**self.header["provenance"])

    def frame(self, name: str) -> pd.DataFrame:
        """A small frame that `parquet.pack_frame` put in the header under this name."""
        return parquet.unpack_frame(self.header[name])

    def require(self, rows_match_header: bool) -> None:
        """Refuses the file as edited, unless this is true."""
        if not rows_match_header:
            raise parquet.edited(self.path)


class Format(NamedTuple):
    """How one kind of result is stored."""

    kind: str  # As the header and the messages name it, such as "arena result".
    version: int  # The one that is written, and the newest that is read.
    data_files: tuple[str, ...]  # The files by which a folder is known to hold this kind, the usual one first.

    def encoded(self, frames: Iterable[pd.DataFrame], header: dict[str, Any]) -> Content:
        """A Parquet file with the rows of `frames` in turn, and with `header` in its metadata."""
        return parquet.encoded(frames, self.kind, self.version, header)

    def data_file(self, folder_or_file: str | os.PathLike[str]) -> Path:
        """The file itself, or the first of `data_files` that the folder has. If it has none, the usual one."""
        path = Path(folder_or_file)
        if not os.path.isdir(path):
            return path
        candidates = [path / name for name in self.data_files]
        return next(filter(os.path.exists, candidates), candidates[0])

    @contextmanager
    def opened(self, folder_or_file: str | os.PathLike[str]) -> Iterator[Stored]:
        """Reads the data file. Whatever a damaged header provokes within the block becomes a StorageError."""
        path = self.data_file(folder_or_file)
        header = parquet.read_header(path, self.kind, self.version)
        rows = parquet.read_rows(path)
        with parquet.reading(path):
            yield Stored(path=path, header=header, rows=rows)
