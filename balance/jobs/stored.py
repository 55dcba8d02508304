"""The load job, which opens whatever a command stored, and what tells one kind of output from another."""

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
from ..reports.common.checksums import is_intact_json
from ..reports.common.files import StorageError
from ..reports.common.parquet import kind_of, verify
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


class OutputKind(NamedTuple):
    """Something that a command writes, other than the timelines of one scenario."""

    pattern: str  # A glob for the file by which it is known.
    description: str
    compare_cure: str  # What to give `compare` in its place.
    load_cure: str = ""  # How to read it, if `load` cannot.
    result_type: type | None = None  # Its type in Python, if it has one of its own.
    other_files: tuple[str, ...] = ()  # Those that could be taken for scenarios.


_ITS_SCENARIO = "give its scenario, or what `run --out` stored"
_ONE_SPEC = "give one spec, or what `rotation --out` stored for it"


def _answer_of(command: str, other_files: tuple[str, ...] = ()) -> OutputKind:
    return OutputKind(
        pattern=f"{command}.json",
        description=f"an answer of `petbalance {command}`",
        compare_cure=_ITS_SCENARIO,
        load_cure=f"Its figures are in {command}.json, which json.load reads.",
        other_files=other_files,
    )


_BASELINE = OutputKind(
    pattern=comparisons.BASELINE_FILE,
    description="a baseline",
    compare_cure="give its folder",
    load_cure="Give it to compare.",
)
_ANY_ANALYSIS = OutputKind(pattern="", description="an analysis", compare_cure=_ITS_SCENARIO)
_OUTPUT_KINDS = (
    _BASELINE,
    OutputKind(pattern=MANIFEST_FILE, description="a sweep", compare_cure="give its folder", result_type=Sweep),
    OutputKind(
        pattern=comparisons.DATA_FILE,
        description="a comparison",
        compare_cure="give its two sides",
        result_type=Comparison,
    ),
    OutputKind(
        pattern=arenas.MATRIX_FILE,
        description="an arena matrix",
        compare_cure="give one matchup's config or result",
        result_type=MatrixResult,
    ),
    OutputKind(
        pattern=rotations.SPECS_FILE, description="a matrix of specs", compare_cure=_ONE_SPEC, result_type=SpecsResult
    ),
    OutputKind(
        pattern=rotations.GATE_FILE,
        description="a result of `petbalance gate`",
        compare_cure=_ONE_SPEC,
        result_type=GateResult,
    ),
    OutputKind(
        pattern="timeline-*.log",
        description="a trace",
        compare_cure=_ITS_SCENARIO,
        load_cure="For its events, call petbalance.trace.",
        result_type=Trace,
    ),
    *map(_answer_of, ("families", "rules", "gear", "sheet", "weights", "sensitivity", "talents")),
    _answer_of("solve", other_files=(TUNING_FILE,)),
)


@dataclass(frozen=True, kw_only=True)
class Request:
    """The argument of `petbalance.load`."""

    path: str | os.PathLike[str]


def plan(request: Request, game: GameData) -> Job[Any]:
    """A stored result is whole, so the game plays no part in it."""
    return Ready(load(request.path))


def load(path: str | os.PathLike[str]) -> Any:
    """Restores the result in a folder or a Parquet file, or raises a StorageError that says what is there instead."""
    place = Path(path)
    if is_sweep(place) or place.name == MANIFEST_FILE:
        return load_sweep(place if os.path.isdir(place) else place.parent)
    if os.path.isdir(place):
        place = _data_file(place)
    elif (output := output_of_file(place)) and output.load_cure:
        raise _not_loaded(place, output)
    kind = kind_of(place)
    for stored_format, load_result in _LOADERS.items():
        if kind == stored_format.kind:
            return load_result(place)
    verify(place)  # The damage may be in its kind.
    if kind == comparisons.BASELINE_FORMAT.kind:
        raise _not_loaded(place, _BASELINE)
    if kind:
        raise StorageError(f"{place} is a {kind}. Name the folder that --out was given.")
    raise StorageError(f"{place} is not a petbalance result. Choose a file that petbalance wrote.")


def outputs_in(folder: Path) -> list[OutputKind]:
    """The kinds of output that a folder holds."""
    return [
        output for output in _OUTPUT_KINDS if any(_is_file_of(output, path) for path in folder.glob(output.pattern))
    ]


def output_of_file(file: Path) -> OutputKind | None:
    return next((output for output in _OUTPUT_KINDS if _is_file_of(output, file)), None)


def output_of_result(result: object) -> OutputKind:
    """The kind of a result that is not that of one scenario."""
    return next((output for output in _OUTPUT_KINDS if type(result) is output.result_type), _ANY_ANALYSIS)


def _is_file_of(output: OutputKind, file: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        if file.match(output.pattern) and file.is_file():
            # A scenario may be called rules.json too, but it has neither of these keys.
            return file.suffix != ".json" or not {"kind", "results"}.isdisjoint(json.loads(file.read_bytes()).keys())
    return False


def _not_loaded(place: Path, output: OutputKind) -> StorageError:
    file = place / output.pattern if os.path.isdir(place) else place
    if file.suffix == ".json" and not is_intact_json(json.loads(file.read_bytes())):
        return StorageError(f"{file} has been edited or damaged since it was saved. Run its command again.")
    return StorageError(f"{place} is {output.description}, which load does not open. {output.load_cure}")


def _data_file(folder: Path) -> Path:
    """The one Parquet file in a folder that `load` opens."""
    names = [name for stored_format in _LOADERS for name in stored_format.data_files]
    found = [name for name in names if os.path.exists(folder / name)]
    if len(found) > 1:
        raise StorageError(f"{folder} holds {' and '.join(found)}. Name the one to load.")
    if not found and (others := outputs_in(folder)):
        raise _not_loaded(folder, others[0])
    return folder / (found[0] if found else results.TIMELINES_FILE)
