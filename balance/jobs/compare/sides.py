"""What a side of a comparison can be: a scenario, a folder, a stored result, or any of them at a git revision."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...reports.arena.result import ArenaResult
from ...reports.common import parquet
from ...reports.common.base import Shown
from ...reports.common.files import StorageError
from ...reports.common.statistics import Values
from ...reports.common.text import encodable
from ...reports.comparison.data import Run
from ...reports.comparison.result import Baseline, runs_of
from ...reports.comparison.spreads import SweepLayout
from ...reports.comparison.storage import BASELINE_FILE, BASELINE_FORMAT, DATA_FILE, read_baseline
from ...reports.rotation import data as rotation_data
from ...reports.rotation.result import RotationResult
from ...reports.run.data import main_metric
from ...reports.run.result import Result
from ...reports.run.storage import stored_rows
from ...reports.sweep.result import Sweep, load_sweep
from ...reports.sweep.storage import is_sweep
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import SUFFIXES, Document, ScenarioLike, new_document, read_scenario
from ...scenarios.importers.server.loading import confined
from ...scenarios.importers.server.sources import is_snapshot
from ...scenarios.inputs.errors import ScenarioError, blamed_on, shown
from .. import stored
from ..game import before_patches
from . import revisions, sweeps

if TYPE_CHECKING:
    import pandas as pd

MOST_SCENARIOS = 2_000
MOST_TIMELINES = 10_000_000  # Of one side, over all its scenarios.
_MOST_FOLDERS = 10_000

SideLike = ScenarioLike | Shown  # A result of a kind that cannot be compared is refused by name.
Entry = Document | Run  # Yet to be simulated, or stored.


class Side(NamedTuple):
    """The scenarios of the base or of the candidate, by name."""

    label: str
    entries: dict[str, Entry]
    single: bool = False  # One scenario, which pairs with another whatever their names.
    notes: tuple[str, ...] = ()
    working_copy: Path | None = None  # Of a side that comes from git.
    repository: Path | None = None  # Its root, which the working copy may not leave: it may be a pull request's.
    sweeps: tuple[SweepLayout, ...] = ()  # Which entries are the cells of sweeps.
    is_one_sweep: bool = False


def read_side(side: SideLike, game: GameData) -> Side:
    if isinstance(side, Baseline):
        return Side("a baseline", dict(runs_of(side)))
    if isinstance(side, Sweep):
        return _sweep("a sweep", sweeps.cells_of_stored(side, "a sweep", game))
    if isinstance(side, Shown):
        run = _run_of(side, "side")
        return _single(f"{run.provenance.name} (stored)", run.provenance.name, run)
    if isinstance(side, Mapping):
        document = read_scenario(side, game)
        name = str(side.get("name") or document.name)
        return _written(name, name, document, game)
    if not isinstance(side, str | os.PathLike) or not os.fspath(side):
        raise ScenarioError("side", f"should be a scenario, a folder, a result or REVISION:PATH, not {shown(side)}.")
    if isinstance(side, str) and revisions.is_revision(side):
        return _at_revision(side, game)
    return _on_disk(os.fspath(side), game)


def default_candidate(base: Side, game: GameData) -> Side:
    """The candidate where none is named: a revision's working copy, or else the base as today's engine runs it."""
    if base.working_copy is None:
        is_stored = any(isinstance(entry, Run) for entry in base.entries.values())
        return runnable(base, game)._replace(label="this engine" if is_stored else base.label, notes=())
    if not os.path.lexists(base.working_copy):
        return Side("the working tree", {})
    game = confined(game, base.repository) if base.repository else game
    return _on_disk(os.fspath(base.working_copy), game)._replace(label="the working tree")


def runnable(side: Side, game: GameData) -> Side:
    """A side with each stored run replaced by the scenario that gave it."""
    entries: dict[str, Entry] = {
        name: document_of(entry, name, game, side.label) for name, entry in side.entries.items()
    }
    return side._replace(entries=entries)


def document_of(entry: Entry, name: str, game: GameData, source: str = "") -> Document:
    """An entry's scenario. A stored run has kept the one that gave it."""
    if isinstance(entry, Run):
        if (server := entry.provenance.versions.get("server")) and not game.server.label:
            problem = f"was stored with the data of {server}; give that with --server, or name the candidate."
            raise ScenarioError("", problem, source or name)
        return new_document(
            data=before_patches(entry.provenance.scenario, game), source=source or name, name=name, game=game
        )
    return entry


def _on_disk(name: str, game: GameData) -> Side:
    path = Path(os.path.expanduser(name))
    if os.path.isdir(path):
        if os.path.exists(path / BASELINE_FILE):
            # Read as the baseline, a folder of scenarios would always match it.
            if next(_members(path, name), None):
                raise ScenarioError("", f"holds both scenarios and {BASELINE_FILE}; give each a folder.", name)
            return _stored(path / BASELINE_FILE, name)
        if is_sweep(path):
            return _sweep(f"{name} (stored)", sweeps.cells_of_stored(load_sweep(path), name, game))
        if result_file := _result_file(path):
            return _stored(result_file, name)
        return _folder(path, name, game)
    if path.suffix.lower() == ".parquet":
        return _stored(path, name)
    if path.suffix.lower() == ".sql":
        raise ScenarioError("", "is an SQL patch; pass it with --patch.", name)
    if output := stored.output_of_file(path):
        raise _refusal(output, name)
    return _scenario(name, game)


def _scenario(name: str, game: GameData) -> Side:
    document = read_scenario(name, game)
    return _written(name, document.name, document, game)


def _written(label: str, name: str, document: Document, game: GameData) -> Side:
    """One file or mapping: a scenario, or a sweep of them."""
    if sweeps.sweep_table(document) is None:
        return _single(label, name, document)
    return _sweep(label, sweeps.cells_of_file(document, name, game))


def _sweep(label: str, cells: sweeps.Cells) -> Side:
    return Side(label, cells.entries, sweeps=(cells.layout,) if cells.layout else (), is_one_sweep=True)


def _single(label: str, name: str, entry: Entry) -> Side:
    return Side(label, {encodable(name): entry}, single=True)


def _stored(path: Path, label: str) -> Side:
    if path.name == BASELINE_FILE or parquet.kind_of(path) == BASELINE_FORMAT.kind:
        return Side(label, dict(read_baseline(path)))
    run = _stored_run(path, label)
    return _single(f"{label} (stored)", run.provenance.name, run)


def _stored_run(path: Path, label: str) -> Run:
    if (count := stored_rows(path)) > MOST_TIMELINES:
        raise StorageError(f"{path} holds {count:,} timelines. Compare a run of at most {MOST_TIMELINES:,}.")
    return _run_of(stored.load(path), label)


def _run_of(result: Shown, label: str) -> Run:
    """The timelines of a result. Refuses a kind of result that has no row for each timeline or match."""
    if isinstance(result, ArenaResult):
        metric = result.provenance.scenario.get("metric") or "team1_win"
        won = result.matches["winner"] == (1 if metric == "team1_win" else 2)
        columns = _columns({metric: won, "length_s": result.matches["length_s"]})
        return Run(metric=metric, columns=columns, abilities={}, provenance=result.provenance, has_damage=False)
    if not isinstance(result, Result | RotationResult):
        raise _refusal(stored.output_of_result(result), label)
    figures = result.to_dict()
    usual_metric = main_metric(result) if isinstance(result, Result) else rotation_data.main_metric(figures["role"])
    return Run(
        metric=result.provenance.scenario.get("metric") or usual_metric,
        columns=_columns(result.timelines),
        abilities=figures["abilities"] | figures.get("owner_abilities", {}),
        provenance=result.provenance,
    ).trimmed()


def _columns(rows: pd.DataFrame | Mapping[str, pd.Series]) -> dict[str, Values]:
    return {str(name): column.to_numpy(np.float64) for name, column in rows.items()}


def _refusal(output: stored.OutputKind, label: str) -> ScenarioError:
    return ScenarioError("", f"is {output.description}, which cannot be compared; {output.compare_cure}.", label)


def _result_file(folder: Path) -> Path | None:
    return next((folder / name for name in stored.COMPARABLE if os.path.exists(folder / name)), None)


def _folder(folder: Path, label: str, game: GameData) -> Side:
    """A folder as a side. Its scenarios are named by their paths within it, without the suffix."""
    entries: dict[str, Entry] = {}
    sweep_files: dict[str, Document] = {}
    for path in _members(folder, label):
        is_stored = path.name in stored.COMPARABLE
        name = encodable((path.parent if is_stored else path.with_suffix("")).relative_to(folder).as_posix())
        entry = _stored_run(path, label) if is_stored else read_scenario(path, game)
        if isinstance(entry, Document) and sweeps.sweep_table(entry) is not None:
            sweep_files[name] = entry
        elif entries.setdefault(name, entry) is not entry:
            raise ScenarioError("", f"holds two scenarios called {shown(name)}; rename one.", label)
        _check_count(entries, label)
    if entries or sweep_files:
        return _with_sweeps(label, entries, sweep_files, game)
    with suppress(ScenarioError):
        return _scenario(label, game)  # A preset, beside a folder of the same name.
    if outputs := stored.outputs_in(folder):
        raise _refusal(outputs[0], label)
    raise ScenarioError("", "holds no scenario (.toml or .json) and no stored result.", label)


def _check_count(entries: Mapping[str, Entry], label: str) -> None:
    if len(entries) > MOST_SCENARIOS:
        raise ScenarioError("", f"holds more than {MOST_SCENARIOS:,} scenarios; compare its parts in turn.", label)


def _with_sweeps(label: str, scenarios: dict[str, Entry], sweep_files: dict[str, Document], game: GameData) -> Side:
    """A folder's side. Beside scenarios, a sweep is taken for a study and left out, unless it has a goal."""
    left_out = [name for name, file in sweep_files.items() if scenarios and not sweeps.states_spread(file)]
    entries = dict(scenarios)
    layouts = []
    for name in (name for name in sweep_files if name not in left_out):
        cells = sweeps.cells_of_file(sweep_files[name], name, game, prefix=f"{name}: ")
        entries |= cells.entries
        _check_count(entries, label)
        if cells.layout:
            layouts.append(cells.layout)
    note = f"Sweeps are left out: {', '.join(left_out)}. Give one a spread_pct to have it compared."
    return Side(label, entries, notes=(note,) if left_out else (), sweeps=tuple(layouts))


def _members(folder: Path, label: str) -> Iterator[Path]:
    """The scenarios and stored results in a folder and its subfolders.

    Hidden files are skipped, and so is whatever lies beside a stored result, or was written by another command.
    """

    def refuse(error: OSError) -> None:
        raise ScenarioError("", f"cannot be read ({error.strerror}); check its permissions.", str(error.filename))

    for count, (parent, folders, names) in enumerate(os.walk(folder, onerror=refuse)):
        if count > _MOST_FOLDERS:
            raise ScenarioError("", f"holds over {_MOST_FOLDERS:,} folders; name the one with the scenarios.", label)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
        if found := _result_file(Path(parent)):
            yield found
        elif DATA_FILE not in names or count == 0:
            outputs = stored.outputs_in(Path(parent))
            written = {name for output in outputs for name in (output.pattern, *output.other_files)}
            chosen = (name for name in set(names) - written if name.lower().endswith(SUFFIXES) and name[0] != ".")
            paths = (Path(parent, name) for name in sorted(chosen, key=_natural))
            yield from (path for path in paths if not is_snapshot(path))


def _natural(name: str) -> list[str | int]:
    """A key that sorts level-9 before level-10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _at_revision(spec: str, game: GameData) -> Side:
    with blamed_on(spec):
        revision = revisions.find(spec)
    label = f"{revision.label}:{revision.path}"
    working_copy = revision.root / revision.path
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(os.path.realpath(scratch))

        def renamed(text: str) -> str:
            """A message with the revision's name in place of the temporary folder."""
            return text.replace(f"{copy}{os.sep}", f"{revision.name}:").replace(str(copy), f"{revision.name}:")

        with blamed_on(spec):
            revisions.export(revision, copy)
        if not os.path.exists(copy / revision.path):
            if not os.path.lexists(working_copy):
                raise ScenarioError("", "no such path at that revision; paths start at the repository's root.", spec)
            return Side(label, {}, working_copy=working_copy, repository=revision.root)  # A first scenario is added.
        try:
            side = _on_disk(str(copy / revision.path), confined(game, copy))
        except ScenarioError as error:
            raise ScenarioError(error.key, renamed(error.problem), renamed(error.source)) from None
        except StorageError as error:
            raise StorageError(renamed(str(error))) from None
    entries: dict[str, Entry] = {
        name: entry._replace(source=renamed(entry.source)) if isinstance(entry, Document) else entry
        for name, entry in side.entries.items()
    }
    return side._replace(label=label, entries=entries, working_copy=working_copy, repository=revision.root)
