"""What a side of a comparison can be: a scenario, a folder, a stored result, or any of them at a git revision."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...reports.common import parquet
from ...reports.common.base import Shown
from ...reports.common.files import StorageError
from ...reports.common.text import encodable
from ...reports.comparison import runs
from ...reports.comparison.runs import AnyResult, Run
from ...reports.comparison.storage import DATA_FILE
from ...reports.run import storage
from ...scenarios.game.database import bundled
from ...scenarios.game.documents import SUFFIXES, Document, ScenarioLike, read_scenario
from ...scenarios.inputs.errors import ScenarioError, blamed_on, shown
from ...scenarios.inputs.names import snake
from .. import stored
from . import revisions

MOST_SCENARIOS = 2_000
MOST_TIMELINES = 10_000_000  # Of one side, over all its scenarios.
_MOST_FOLDERS = 10_000

SideLike = ScenarioLike | AnyResult
Entry = Document | Run  # Yet to be simulated, or stored.


class Side(NamedTuple):
    label: str
    entries: dict[str, Entry]
    single: bool = False  # One scenario, which pairs with another whatever their names.
    notes: tuple[str, ...] = ()
    working_copy: Path | None = None  # Of a side that comes from git.


def read_side(side: SideLike) -> Side:
    if isinstance(side, Shown):
        run = _run_of(side, "side")
        return _single(f"{run.provenance.name} (stored)", run.provenance.name, run)
    if isinstance(side, Mapping):
        document = read_scenario(side, bundled())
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
        is_stored = any(isinstance(entry, Run) for entry in base.entries.values())
        return runnable(base)._replace(label="this engine" if is_stored else base.label, notes=())
    if not os.path.lexists(base.working_copy):
        return Side("the working tree", {})
    return _on_disk(os.fspath(base.working_copy))._replace(label="the working tree")


def runnable(side: Side) -> Side:
    """With each stored run replaced by the scenario that gave it."""
    entries: dict[str, Entry] = {name: document_of(entry, name, side.label) for name, entry in side.entries.items()}
    return side._replace(entries=entries)


def document_of(entry: Entry, name: str, source: str = "") -> Document:
    return Document(entry.provenance.scenario, source or name, name, bundled()) if isinstance(entry, Run) else entry


def _on_disk(name: str) -> Side:
    path = Path(os.path.expanduser(name))
    if os.path.isdir(path):
        if os.path.exists(path / runs.BASELINE_FILE):
            # Read as the baseline, a folder of scenarios would always match it.
            if next(_members(path, name), None):
                raise ScenarioError("", f"holds both scenarios and {runs.BASELINE_FILE}; give each a folder.", name)
            return _stored(path / runs.BASELINE_FILE, name)
        return _stored(found, name) if (found := _result_file(path)) else _folder(path, name)
    if path.suffix.lower() == ".parquet":
        return _stored(path, name)
    if path.suffix.lower() == ".sql":
        raise ScenarioError("", "is an SQL patch; pass it with --patch.", name)
    if holding := stored.holding_of(path):
        raise _refusal(holding, name)
    return _scenario(name)


def _scenario(name: str) -> Side:
    document = read_scenario(name, bundled())
    return _single(name, document.name, document)


def _single(label: str, name: str, entry: Entry) -> Side:
    return Side(label, {encodable(name): entry}, single=True)


def _stored(path: Path, label: str) -> Side:
    if path.name == runs.BASELINE_FILE or parquet.kind_of(path) == runs.KIND:
        return Side(label, dict(runs.load_baseline(path)))
    run = _stored_run(path, label)
    return _single(f"{label} (stored)", run.provenance.name, run)


def _stored_run(path: Path, label: str) -> Run:
    if (count := storage.stored_rows(path)) > MOST_TIMELINES:
        raise StorageError(f"{path} holds {count:,} timelines. Compare a run of at most {MOST_TIMELINES:,}.")
    return _run_of(stored.load(path), label)


def _run_of(outcome: Shown, label: str) -> Run:
    if isinstance(outcome, AnyResult):
        return runs.from_result(outcome)
    raise _refusal(stored.holding_like(outcome), label)


def _refusal(holding: stored.Holding, label: str) -> ScenarioError:
    return ScenarioError("", f"is {holding.what}, which cannot be compared; {holding.instead}.", label)


def _result_file(folder: Path) -> Path | None:
    return next((folder / name for name in stored.COMPARABLE if os.path.exists(folder / name)), None)


def _folder(folder: Path, label: str) -> Side:
    """Scenarios are named by their path within it, without the suffix."""
    entries: dict[str, Entry] = {}
    sweeps = []
    for path in _members(folder, label):
        is_stored = path.name in stored.COMPARABLE
        name = encodable((path.parent if is_stored else path.with_suffix("")).relative_to(folder).as_posix())
        entry = _stored_run(path, label) if is_stored else read_scenario(path, bundled())
        if isinstance(entry, Document) and "sweep" in map(snake, entry.data):
            sweeps.append(name)
        elif entries.setdefault(name, entry) is not entry:
            raise ScenarioError("", f"holds two scenarios called {shown(name)}; rename one.", label)
        if len(entries) > MOST_SCENARIOS:
            raise ScenarioError("", f"holds more than {MOST_SCENARIOS:,} scenarios; compare its parts in turn.", label)
    if entries:
        return Side(label, entries, notes=(f"Sweeps are left out: {', '.join(sweeps)}.",) if sweeps else ())
    with suppress(ScenarioError):
        return _scenario(label)  # A preset, beside a folder of the same name.
    if holdings := stored.holdings(folder):
        raise _refusal(holdings[0], label)
    raise ScenarioError("", "holds no scenario (.toml or .json) and no stored result.", label)


def _members(folder: Path, label: str) -> Iterator[Path]:
    """Hidden files are skipped, and so is whatever lies beside a stored result, or other commands wrote."""

    def refuse(error: OSError) -> None:
        raise ScenarioError("", f"cannot be read ({error.strerror}); check its permissions.", str(error.filename))

    for count, (parent, folders, names) in enumerate(os.walk(folder, onerror=refuse)):
        if count > _MOST_FOLDERS:
            raise ScenarioError("", f"holds over {_MOST_FOLDERS:,} folders; name the one with the scenarios.", label)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__")))
        if found := _result_file(Path(parent)):
            yield found
        elif DATA_FILE not in names or count == 0:
            written = {name for holding in stored.holdings(Path(parent)) for name in holding.files}
            chosen = (name for name in set(names) - written if name.lower().endswith(SUFFIXES) and name[0] != ".")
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
