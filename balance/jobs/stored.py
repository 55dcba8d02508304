"""`petbalance.load`, which opens whatever a command stored, and telling what a folder holds."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..reports.analysis.storage import TUNING_FILE
from ..reports.arena import result as arena_result
from ..reports.arena import storage as arenas
from ..reports.arena.result import MatrixResult
from ..reports.common.files import StorageError
from ..reports.common.parquet import kind_of
from ..reports.common.stored import Format
from ..reports.comparison import result as comparison_result
from ..reports.comparison import storage as comparisons
from ..reports.comparison.result import Comparison
from ..reports.rotation import result as rotation_result
from ..reports.rotation import storage as rotations
from ..reports.rotation.result import GateResult, SpecsResult
from ..reports.run import result as run_result
from ..reports.run import storage as results
from ..reports.sweep.result import Sweep, load_sweep
from ..reports.sweep.storage import MANIFEST_FILE, is_sweep
from ..reports.trace.result import Trace
from ..runtime.job import Job, Ready
from ..scenarios.game.database import GameData

# Each format that `load` opens, and the function that restores its result.
_LOADERS: dict[Format, Callable[[Path], Any]] = {
    results.FORMAT: run_result.load,
    comparisons.FORMAT: comparison_result.load,
    arenas.FORMAT: arena_result.load,
    rotations.FORMAT: rotation_result.load,
}

COMPARABLE = (results.TIMELINES_FILE, arenas.MATCHES_FILE, rotations.ROTATION_FILE)


class Holding(NamedTuple):
    """Something that a command writes, other than the timelines of one scenario."""

    files: tuple[str, ...]  # The pattern that marks it, then any other file of its that looks like a scenario.
    what: str
    instead: str  # What to compare in its place.
    reading: str = ""  # How to read it, if `load` cannot.
    restored: type | None = None


def _answer(command: str, *others: str) -> Holding:
    reading = f"Its figures are in {command}.json, which json.load reads."
    return Holding((f"{command}.json", *others), f"an answer of `petbalance {command}`", _ITS_SCENARIO, reading)


_ITS_SCENARIO = "give its scenario, or what `run --out` stored"
_ONE_SPEC = "give one spec, or what `rotation --out` stored for it"
_BASELINE = Holding((comparisons.BASELINE_FILE,), "a baseline", "give its folder", "Give it to compare.")
_HOLDINGS = (
    _BASELINE,
    Holding((MANIFEST_FILE,), "a sweep", "give one cell's scenario, with --set for its keys", restored=Sweep),
    Holding((comparisons.DATA_FILE,), "a comparison", "give its two sides", restored=Comparison),
    Holding((arenas.MATRIX_FILE,), "an arena matrix", "give one matchup's config or result", restored=MatrixResult),
    Holding((rotations.SPECS_FILE,), "a matrix of specs", _ONE_SPEC, restored=SpecsResult),
    Holding((rotations.GATE_FILE,), "a result of `petbalance gate`", _ONE_SPEC, restored=GateResult),
    Holding(("timeline-*.log",), "a trace", _ITS_SCENARIO, "For its events, call petbalance.trace.", Trace),
    *map(_answer, ("families", "rules", "weights", "sensitivity", "talents")),
    _answer("solve", TUNING_FILE),
)


@dataclass(frozen=True, kw_only=True)
class Request:
    """The argument of `petbalance.load`."""

    path: str | os.PathLike[str]


def plan(request: Request, game: GameData) -> Job[Any]:
    """A stored result is whole, so the game plays no part in it."""
    return Ready(load(request.path))


def load(path: str | os.PathLike[str]) -> Any:
    """Open what a command's `--out` or a `save` wrote: its folder, or the Parquet file in it.

    Gives the object that was stored: a run's Result, a sweep, a comparison, or an arena's or a rotation's result.
    Raises StorageError if it is anything else, or is missing, damaged or in a newer format.
    """
    place = Path(path)
    if is_sweep(place) or place.name == MANIFEST_FILE:
        return load_sweep(place if os.path.isdir(place) else place.parent)
    if os.path.isdir(place):
        place = _data_file(place)
    elif (holding := holding_of(place)) and holding.reading:
        raise _not_loaded(place, holding)
    kind = kind_of(place)
    for stored_format, load_result in _LOADERS.items():
        if kind == stored_format.kind:
            return load_result(place)
    if kind == comparisons.BASELINE_FORMAT.kind:
        raise _not_loaded(place, _BASELINE)
    if kind:
        raise StorageError(f"{place} is a {kind}. Name the folder that --out was given.")
    raise StorageError(f"{place} is not a petbalance result. Choose a file that petbalance wrote.")


def holdings(folder: Path) -> list[Holding]:
    return [holding for holding in _HOLDINGS if any(_marks(path, holding) for path in folder.glob(holding.files[0]))]


def holding_of(file: Path) -> Holding | None:
    return next((holding for holding in _HOLDINGS if _marks(file, holding)), None)


def holding_like(outcome: object) -> Holding:
    """Of an object that is not the result of one scenario."""
    matching = (holding for holding in _HOLDINGS if type(outcome) is holding.restored)
    return next(matching, Holding((), "an analysis", _ITS_SCENARIO))


def _marks(file: Path, holding: Holding) -> bool:
    """A scenario may be called rules.json too, but it has neither of these keys."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        if file.match(holding.files[0]) and file.is_file():
            return file.suffix != ".json" or not {"kind", "results"}.isdisjoint(json.loads(file.read_bytes()))
    return False


def _not_loaded(place: Path, holding: Holding) -> StorageError:
    return StorageError(f"{place} is {holding.what}, which load does not open. {holding.reading}")


def _data_file(folder: Path) -> Path:
    names = [name for stored_format in _LOADERS for name in stored_format.data_files]
    found = [name for name in names if os.path.exists(folder / name)]
    if len(found) > 1:
        raise StorageError(f"{folder} holds {' and '.join(found)}. Name the one to load.")
    if not found and (others := holdings(folder)):
        raise _not_loaded(folder, others[0])
    return folder / (found[0] if found else results.TIMELINES_FILE)
