"""A sweep's folder. A part appears whole or not at all, so the parts that are there are the work that is done."""

from __future__ import annotations

import io
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..common import checksums, files, parquet
from ..common.files import StorageError
from ..common.overwrite import REPORT_FILE, Claim
from . import rows
from .data import Manifest, SweepData

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

FORMAT = 2  # Format 1 has no checksums, and no `spread_pct` or `estimator`.
MANIFEST_FILE = "sweep.json"
CHART_FILES = "sweep-*.png"
CELLS = "cells"
TIMELINES = "timelines"

_KIND = "sweep"
_PART_KIND = "sweep part"
_DRAFTS = ".drafts"  # Outside the data sets, where a reader might trip over a half-written file.


class _ForeignPart(StorageError):
    """A part of another sweep. Unlike a damaged part, it is never removed."""


class _DamagedPart(StorageError):
    """A part whose cells have to run again."""


def is_sweep(folder: str | os.PathLike[str]) -> bool:
    return os.path.isfile(Path(folder) / MANIFEST_FILE)


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    if not is_sweep(folder):
        raise StorageError(f"{folder} holds no sweep. Name the folder that `petbalance sweep` wrote with --out.")
    try:
        stored = json.loads(path.read_bytes())
        is_readable = stored["format"] <= FORMAT
        fields = {key: value for key, value in stored.items() if key not in ("kind", "format", checksums.JSON_KEY)}
        if is_readable and not checksums.is_intact_json(stored):
            raise ValueError("its checksum does not match")
        manifest = Manifest(**fields) if stored["kind"] == _KIND and is_readable else None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise StorageError(f"{path} is damaged. Restore it, or run the sweep again with --overwrite.") from None
    if manifest is None:
        raise StorageError(f"{path} is not a sweep of format {FORMAT} or earlier. Upgrade petbalance.")
    return manifest


def parts(folder: Path, data_set: str = CELLS) -> list[Path]:
    return sorted((folder / data_set).glob("part-*.parquet"))


def _check_part(path: Path, manifest: Manifest) -> None:
    if parquet.read_header(path, _PART_KIND, FORMAT).get("sweep") != manifest.stamp:
        raise _ForeignPart(f"{path} belongs to another sweep. Move it away.")


def _read_part(path: Path, manifest: Manifest, columns: list[str] | None = None) -> pa.Table:
    import pyarrow.parquet as pq

    _check_part(path, manifest)
    with parquet.reading(path), path.open("rb") as file:
        return pq.ParquetFile(file).read(columns, use_threads=False)


def read(folder: Path) -> SweepData:
    """The sweep in a folder, with the cells that are done so far."""
    import pyarrow as pa

    manifest = read_manifest(folder)
    with parquet.reading(folder / MANIFEST_FILE):
        empty = rows.cell_table([], {key: [] for key in manifest.types}, manifest.types, manifest.metrics)
        table = pa.concat_tables([empty, *(_read_part(part, manifest) for part in parts(folder))])
        sweep = SweepData.of(manifest, rows.tidy_frame(table))
    if sweep.cells["cell"].duplicated().any():
        raise StorageError(f"{folder / CELLS} holds some cells twice. Remove the parts that were copied there.")
    return sweep


def read_timelines(folder: Path, manifest: Manifest) -> pd.DataFrame:
    """The timelines that a sweep has kept so far, in order."""
    import pandas as pd

    frames = [_read_part(part, manifest).to_pandas(use_threads=False) for part in parts(folder, TIMELINES)]
    frame = pd.concat(frames) if frames else pd.DataFrame(columns=["cell", "timeline"], dtype=int)
    return frame.sort_values(["cell", "timeline"], ignore_index=True)


def stored_cells(folder: Path, manifest: Manifest) -> set[int]:
    """The numbers of the cells that a resume would keep, without those whose part is damaged."""
    cells: set[int] = set()
    for path in parts(folder):
        with suppress(_DamagedPart):
            cells.update(_intact_part(path, manifest)["cell"].to_pylist())
    return cells


def _intact_part(path: Path, manifest: Manifest) -> pa.Table:
    """A part's cells. Raises _DamagedPart if they, or the timelines that belong to them, are damaged or missing."""
    file = path
    try:
        table = _read_part(file, manifest)
        if manifest.identity["keep_timelines"] and table["error"].null_count:
            file = path.parent.with_name(TIMELINES) / path.name
            _check_part(file, manifest)
    except _ForeignPart:
        raise
    except StorageError:
        raise _DamagedPart(f"{file} is damaged or incomplete, so its cells will run again.") from None
    return table


def size_bytes(table: pa.Table) -> int:
    """How large a table would be as a part."""
    buffer = io.BytesIO()
    _encode(table, buffer, stamp="")
    return buffer.tell()


def _encode(table: pa.Table, file: BinaryIO, stamp: str) -> None:
    import pyarrow as pa

    header = {"kind": _PART_KIND, "format": FORMAT, "sweep": stamp}
    repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
    with parquet.writer(file, table.schema, header, repeating) as part:
        part.write_table(table)


def report_claim(folder: Path, manifest: Manifest) -> Claim:
    """The files of a sweep's report. Its charts depend on the cells that are done, so any in the folder count."""
    names = [REPORT_FILE, *(path.name for path in sorted(folder.glob(CHART_FILES)))]
    return Claim("sweep", names, {"sweep": manifest.stamp})


def resumes(folder: Path, manifest: Manifest, overwrite: bool) -> bool:
    """Whether the folder holds this very sweep. Raises if it holds anything else that would be lost."""
    taken = files.occupied(folder, [MANIFEST_FILE, REPORT_FILE])
    for name in (CELLS, TIMELINES):
        files.occupied(folder / name, [])
        if any((folder / name).glob("*")):
            taken.append(name)
    taken += [path.name for path in folder.glob(CHART_FILES)]
    if not taken:
        return False
    try:
        earlier = read_manifest(folder)
    except StorageError:
        if overwrite:
            return _has_parts_of(folder, manifest)  # A damaged manifest does not cost a night's cells.
        problem = "is damaged, or is not part of a sweep that this petbalance can read"
        raise files.refusal(folder / taken[0], problem) from None
    stored = {**earlier.identity, "estimator": earlier.estimator}
    changed = [part for part, value in manifest.identity.items() if stored.get(part) != value]
    if changed and not overwrite:
        raise files.refusal(folder, f"holds a sweep that differs in its {' and '.join(changed)}")
    return not changed


def _has_parts_of(folder: Path, manifest: Manifest) -> bool:
    for path in parts(folder):
        with suppress(StorageError):
            return parquet.read_header(path, _PART_KIND, FORMAT).get("sweep") == manifest.stamp
    return False


@contextmanager
def writing(folder: Path, manifest: Manifest, overwrite: bool) -> Iterator[Writer]:
    """Locks a folder and readies it for this sweep. With `overwrite`, it removes any other sweep there."""
    with files.reserved(folder / MANIFEST_FILE, rival="sweep") as is_locked:
        if not is_locked:
            raise StorageError(f"{folder} cannot be locked. Choose a writable folder on a local disk.")
        with files.explained(folder):
            shutil.rmtree(folder / _DRAFTS, ignore_errors=True)
            if not resumes(folder, manifest, overwrite):
                old = [*parts(folder), *parts(folder, TIMELINES), *folder.glob(CHART_FILES), folder / REPORT_FILE]
                for path in old:
                    path.unlink(missing_ok=True)
            (folder / CELLS).mkdir(exist_ok=True)
        content = checksums.json_file({"kind": _KIND, "format": FORMAT, **asdict(manifest)})
        if not files.holds(folder / MANIFEST_FILE, content):
            files.write_file(folder / MANIFEST_FILE, content, overwrite=True)
        try:
            yield Writer(folder, manifest)
        finally:
            shutil.rmtree(folder / _DRAFTS, ignore_errors=True)


class Writer:
    """Adds parts to a folder that `writing` has locked."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self._manifest = manifest
        self._stamp = manifest.stamp

    def recover(self, say: Callable[[str], None]) -> NDArray[np.bool_]:
        """Which cells are done. Forgets those that crashed or whose part is damaged, so that they run again."""
        done = np.zeros(self._manifest.count, bool)
        kept = set()
        for path in parts(self.folder):
            try:
                cells = self._finished_cells(path)
            except _DamagedPart as damage:
                say(str(damage))
                cells = np.empty(0, int)
            if done[cells].any():
                raise StorageError(f"{path} repeats the cells of another part. Move it away.")
            done[cells] = True
            if len(cells):
                kept.add(path.name)
        with files.explained(self.folder):
            for path in (*parts(self.folder), *parts(self.folder, TIMELINES)):
                if path.name not in kept:
                    path.unlink()
        return done

    def _finished_cells(self, path: Path) -> NDArray[np.int64]:
        """The numbers of a part's cells that did not crash. The part is rewritten without those that did."""
        import pyarrow.compute as pc

        table = _intact_part(path, self._manifest)
        crashed = pc.starts_with(table["error"], rows.CRASHED).fill_null(False)
        finished = table.filter(pc.invert(crashed))
        if 0 < len(finished) < len(table):
            self._put(finished, path)
        return finished["cell"].to_numpy()

    def add(self, cells: pa.Table, timelines: pa.Table | None) -> None:
        """Stores one part. Its cells go last, as a resume drops timelines whose cells are missing."""
        name = f"part-{cells['cell'][0].as_py():08d}"
        while os.path.lexists(self.folder / CELLS / f"{name}.parquet"):  # Its first cell has crashed before.
            name += "-again"
        if timelines is not None:
            self._put(timelines, self.folder / TIMELINES / f"{name}.parquet")
        self._put(cells, self.folder / CELLS / f"{name}.parquet")

    def _put(self, table: pa.Table, path: Path) -> None:
        draft = self.folder / _DRAFTS / "part"
        try:
            with files.atomic(draft) as file:
                _encode(table, file, self._stamp)
            with suppress(FileExistsError):
                path.parent.mkdir()
            draft.replace(path)
        except (StorageError, OSError) as error:
            cause = error.__cause__ or error
            raise StorageError(
                f"Cannot write {path}: {getattr(cause, 'strerror', None) or cause}. The cells before it are safe: "
                "free some space or mend the permissions, and the same command will finish the rest."
            ) from error
