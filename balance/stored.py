"""`petbalance.load`: opens whatever a command stored."""

import os
from pathlib import Path
from typing import Any

from .reports import storage as results
from .reports.arenas import storage as arenas
from .reports.comparisons import storage as comparisons
from .reports.files import StorageError
from .reports.parquet import kind_of
from .reports.rotations import storage as rotations
from .reports.sweeps.result import load_sweep
from .reports.sweeps.store import MANIFEST_FILE, is_sweep

_KINDS = (results, comparisons, arenas, rotations)


def load(path: str | os.PathLike[str]) -> Any:
    """Open what a command's `--out` or a `save` wrote: its folder, or the Parquet file in it.

    Gives the object that was stored: a run's Result, a sweep, a comparison, or an arena's or a rotation's result.
    Raises StorageError if it is missing, damaged or in a newer format.
    """
    place = Path(path)
    if is_sweep(place) or place.name == MANIFEST_FILE:
        return load_sweep(place if os.path.isdir(place) else place.parent)
    if os.path.isdir(place):
        place = _data_file(place)
    kind = kind_of(place)
    for storage in _KINDS:
        if kind == storage.KIND:
            return storage.load(place)
    cure = "Give it to compare." if kind == "baseline" else "Choose a file that petbalance wrote."
    raise StorageError(f"{place} is not a petbalance result. {cure}")


def _data_file(folder: Path) -> Path:
    names = dict.fromkeys(name for storage in _KINDS for name in storage.DATA_FILES)
    found = [name for name in names if os.path.exists(folder / name)]
    if len(found) > 1:
        raise StorageError(f"{folder} holds {' and '.join(found)}. Name the one to load.")
    return folder / (found[0] if found else results.TIMELINES_FILE)
