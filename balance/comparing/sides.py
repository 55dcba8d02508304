"""What a side of a comparison can be: a scenario, a folder, a stored result, or any of them at a git revision."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..reports import storage
from ..reports.comparisons import runs
from ..reports.comparisons.runs import Run
from ..reports.comparisons.storage import DATA_FILE
from ..reports.files import StorageError
from ..reports.result import Result
from ..reports.text import encodable
from ..scenarios.errors import ScenarioError, blamed_on, shown
from ..scenarios.loading import SUFFIXES, Document, ScenarioLike, read_scenario
from ..scenarios.names import snake
from . import revisions

MOST_SCENARIOS = 2_000
MOST_TIMELINES = 10_000_000  # Of one side, over all its scenarios.
_MOST_FOLDERS = 10_000

SideLike = ScenarioLike | Result
Entry = Document | Run  # Yet to be simulated, or stored.


class Side(NamedTuple):
    label: str
    entries: dict[str, Entry]
    single: bool = False  # One scenario, which pairs with another whatever their names.
    notes: tuple[str, ...] = ()
    working_copy: Path | None = None  # Of a side that comes from git.


def read_side(side: SideLike) -> Side:
    if isinstance(side, Result):
        return _single(f"{side.provenance.name} (stored)", side.provenance.name, runs.from_result(side))
    if isinstance(side, Mapping):
        document = read_scenario(side)
        name = str(side.get("name") or document.name)
        return _single(name, name, document)
    if not isinstance(side, str | os.PathLike) or not os.fspath(side):
        raise ScenarioError("side", f"should be a scenario, a folder, a result or REVISION:PATH, not {shown(side)}.")
    if isinstance(side, str) and revisions.is_revision(side):
        return _at_revision(side)
    return _on_disk(os.fspath(side))


def counterpart(base: Side) -> Side:
    """The candidate where none is named: a revision's working copy, or else the base as today's engine runs it."""
    if base.working_copy is None:
        stored = any(isinstance(entry, Run) for entry in base.entries.values())
        return runnable(base)._replace(label="this engine" if stored else base.label, notes=())
    if not os.path.lexists(base.working_copy):
        return Side("the working tree", {})
    return _on_disk(os.fspath(base.working_copy))._replace(label="the working tree")


def runnable(side: Side) -> Side:
    """With each stored run replaced by the scenario that gave it."""
    entries: dict[str, Entry] = {
        name: Document(entry.provenance.scenario, side.label, name) if isinstance(entry, Run) else entry
        for name, entry in side.entries.items()
    }
    return side._replace(entries=entries)


def _on_disk(name: str) -> Side:
    path = Path(os.path.expanduser(name))
    if os.path.isdir(path):
        if os.path.exists(path / runs.BASELINE_FILE):
            # Read as the baseline, a folder of scenarios would always match it.
            if next(_members(path, name), None):
                raise ScenarioError("", f"holds both scenarios and {runs.BASELINE_FILE}; give each a folder.", name)
            return _stored(path / runs.BASELINE_FILE, name)
        if os.path.exists(path / storage.TIMELINES_FILE):
            return _stored(path / storage.TIMELINES_FILE, name)
        return _folder(path, name)
    if path.suffix.lower() == ".parquet":
        return _stored(path, name)
    if path.suffix.lower() == ".sql":
        raise ScenarioError("", "is an SQL patch; pass it with --patch.", name)
    return _scenario(name)


def _scenario(name: str) -> Side:
    document = read_scenario(name)
    return _single(name, document.name, document)


def _single(label: str, name: str, entry: Entry) -> Side:
    return Side(label, {encodable(name): entry}, single=True)


def _stored(path: Path, label: str) -> Side:
    try:
        return Side(label, dict(runs.load_baseline(path)))
    except StorageError:
        if path.name == runs.BASELINE_FILE:
            raise
    return read_side(_result(path))._replace(label=f"{label} (stored)")


def _result(path: Path) -> Result:
    if (count := storage.stored_timelines(path)) > MOST_TIMELINES:
        raise StorageError(f"{path} holds {count:,} timelines. Compare a run of at most {MOST_TIMELINES:,}.")
    return storage.load(path)


def _folder(folder: Path, label: str) -> Side:
    """Scenarios are named by their path within it, without the suffix."""
    entries: dict[str, Entry] = {}
    sweeps = []
    for path in _members(folder, label):
        stored = path.name == storage.TIMELINES_FILE
        name = encodable((path.parent if stored else path.with_suffix("")).relative_to(folder).as_posix())
        entry = runs.from_result(_result(path)) if stored else read_scenario(path)
        if isinstance(entry, Document) and "sweep" in map(snake, entry.data):
            sweeps.append(name)
        elif entries.setdefault(name, entry) is not entry:
            raise ScenarioError("", f"holds two scenarios called {shown(name)}; rename one.", label)
        if len(entries) > MOST_SCENARIOS:
            raise ScenarioError("", f"holds more than {MOST_SCENARIOS:,} scenarios; compare its parts in turn.", label)
    if entries:
        return Side(label, entries, notes=(f"Sweeps are left out: {', '.join(sweeps)}.",) if sweeps else ())
    try:
        return _scenario(label)  # A preset, beside a folder of the same name.
    except ScenarioError:
        raise ScenarioError("", "holds no scenario (.toml or .json) and no stored result.", label) from None


def _members(folder: Path, label: str) -> Iterator[Path]:
    """Hidden files are skipped, and so is whatever lies beside a stored result or comparison."""

    def refuse(error: OSError) -> None:
        raise ScenarioError("", f"cannot be read ({error.strerror}); check its permissions.", str(error.filename))

    for count, (parent, folders, names) in enumerate(os.walk(folder, onerror=refuse)):
        if count > _MOST_FOLDERS:
            raise ScenarioError("", f"holds over {_MOST_FOLDERS:,} folders; name the one with the scenarios.", label)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
        if storage.TIMELINES_FILE in names:
            yield Path(parent, storage.TIMELINES_FILE)
        elif DATA_FILE not in names or count == 0:
            chosen = (name for name in names if name.lower().endswith(SUFFIXES) and name[0] != ".")
            yield from (Path(parent, name) for name in sorted(chosen, key=_natural))


def _natural(name: str) -> list[str | int]:
    """Sorts level-9 before level-10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _at_revision(spec: str) -> Side:
    with blamed_on(spec):
        revision = revisions.find(spec)
    label = f"{revision.commit[:10] if revision.name == revision.commit else revision.name}:{revision.path}"
    working_copy = revision.root / revision.path
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(os.path.realpath(scratch))

        def renamed(text: str) -> str:
            return text.replace(f"{copy}{os.sep}", f"{revision.name}:").replace(str(copy), f"{revision.name}:")

        with blamed_on(spec):
            revisions.export(revision, copy)
        if not os.path.exists(copy / revision.path):
            if not os.path.lexists(working_copy):
                raise ScenarioError("", "no such path at that revision; paths start at the repository's root.", spec)
            return Side(label, {}, working_copy=working_copy)  # As in the pull request that adds the first scenario.
        try:
            side = _on_disk(str(copy / revision.path))
        except ScenarioError as error:
            raise ScenarioError(error.key, renamed(error.problem), renamed(error.source)) from None
        except StorageError as error:
            raise StorageError(renamed(str(error))) from None
    entries: dict[str, Entry] = {
        name: entry._replace(source=renamed(entry.source)) if isinstance(entry, Document) else entry
        for name, entry in side.entries.items()
    }
    return side._replace(label=label, entries=entries, working_copy=working_copy)
