"""Ordinary Parquet files that also carry a versioned JSON header and a checksum."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from . import checksums
from .files import Content, StorageError, sync

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

KEY = b"petbalance"
GROUP_ROWS = 1 << 17  # Small row groups bound the writer's memory.


def encoded(frames: Iterable[pd.DataFrame], kind: str, version: int, header: dict[str, Any]) -> Content:
    """The rows of `frames` in turn, without an index, and `header` in the file's metadata."""

    def write(file: BinaryIO) -> None:
        import pyarrow as pa

        tables = (pa.Table.from_pandas(group, preserve_index=False, nthreads=1) for group in _row_groups(frames))
        first = next(tables)
        with writer(file, first.schema, {"kind": kind, "format": version, **header}) as parquet_file:
            for table in chain([first], tables):
                parquet_file.write_table(table)
                sync(file)  # Ctrl-C could not cut short one long wait at the end.

    return write


@contextmanager
def writer(file: BinaryIO, schema: pa.Schema, header: dict[str, Any], repeating: Sequence[str] = ()) -> Iterator[Any]:
    """Writes a Parquet file with its header and checksum. `file` has to be readable too.

    Only the `repeating` columns get a dictionary, as random floats gain nothing from one.
    """
    import pyarrow.parquet as pq

    described = schema.with_metadata({KEY: to_json(header), checksums.PARQUET_KEY: checksums.BLANK})
    with pq.ParquetWriter(file, described, use_dictionary=list(repeating) or False) as parquet_file:
        yield parquet_file
    checksums.seal_parquet(file)


def _row_groups(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """An empty frame gives one empty group, which carries its columns."""
    for frame in frames:
        for start in range(0, max(len(frame), 1), GROUP_ROWS):
            yield frame.iloc[start : start + GROUP_ROWS]


def _header(path: Path) -> dict[str, Any]:
    import pyarrow.parquet as pq

    with reading(path), path.open("rb") as file:
        return dict(json.loads((pq.read_metadata(file).metadata or {}).get(KEY, b"{}")))


def kind_of(path: Path) -> str | None:
    """What petbalance stored in a file, if anything. The file is not verified."""
    return _header(path).get("kind")


def verify(path: Path) -> None:
    """Raise StorageError if a file has a checksum and does not match it."""
    import pyarrow.parquet as pq

    with reading(path), path.open("rb") as file:
        stated = (pq.read_metadata(file).metadata or {}).get(checksums.PARQUET_KEY)
        if stated is not None and not checksums.is_intact_parquet(file, stated):
            raise StorageError(
                f"{path} has been edited or damaged since it was saved: its checksum does not match. "
                "Restore it, or run its command again."
            )


def read_header(path: Path, kind: str, version: int) -> dict[str, Any]:
    """Verify a file of this `kind` and at most this format, and return its header."""
    verify(path)
    header = _header(path)
    with reading(path):
        if header.get("kind") != kind:
            raise StorageError(f"{path} is not a petbalance {kind}. Choose a file that petbalance wrote.")
        if header["format"] > version:
            raise StorageError(
                f"{path} is in format {header['format']}, and this petbalance reads up to format {version}. "
                "Upgrade petbalance."
            )
        return header


def read_rows(path: Path) -> pd.DataFrame:
    """Return the rows of a file."""
    import pyarrow.parquet as pq

    with reading(path), path.open("rb") as file:
        return pq.ParquetFile(file).read(use_threads=False).to_pandas()


def edited(path: Path) -> StorageError:
    """The error for rows that no longer match their header."""
    return StorageError(f"{path} has been edited since it was saved. Restore it, or run its command again.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a missing or damaged file provokes into a StorageError."""
    from pyarrow import ArrowException

    try:
        yield
    except StorageError:
        raise
    except (FileNotFoundError, NotADirectoryError) as error:
        raise StorageError(f"{path} does not exist. Check the path, or write it with --out.") from error
    except PermissionError as error:
        raise StorageError(f"{path} is not readable. Change its permissions.") from error
    except (ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise StorageError(
            f"{path} is damaged or is not a Parquet file ({error}). Restore it, or run its scenario again."
        ) from error


def to_json(value: object) -> str:
    """Serialise, accepting NumPy scalars."""
    return json.dumps(value, default=np.generic.item)


def pack_frame(frame: pd.DataFrame) -> dict[str, Any]:
    """Turn a small frame of numbers into JSON-able lists. An index is kept if it has a name."""
    return {
        "index": {frame.index.name: frame.index.tolist()} if frame.index.name else {},
        "columns": {name: frame[name].tolist() for name in frame.columns},
    }


def unpack_frame(packed: dict[str, Any]) -> pd.DataFrame:
    """Reverse `pack_frame`."""
    import pandas as pd

    frame = pd.DataFrame(packed["columns"])
    for name, labels in packed["index"].items():
        frame.index = pd.Index(labels, name=name)
    return frame
