"""The SQL files of a server's source tree, in the order that its updater applies them."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.files import opened
from ..world.rows import Rows

_BASE = "data/sql/base/db_world"
# The folders of updates, with their states, where the table `updates_include` does not name them.
_USUAL_FOLDERS = {
    "data/sql/archive/db_world": "ARCHIVED",
    "data/sql/updates/db_world": "RELEASED",
    "data/sql/updates/pending_db_world": "PENDING",
    "data/sql/custom/db_world": "CUSTOM",
    "sql/old/3.3.5a/world": "ARCHIVED",
    "sql/updates/world": "RELEASED",
    "sql/custom/world": "RELEASED",
}
_FIRST_STATES = ("ARCHIVED", "RELEASED")
_DEEPEST = 10
_LONGEST_READ = 64_000_000  # Bytes.


def root_of(folder: Path) -> Path | None:
    """The root of a checkout, given that or its `data/sql`. None for any other folder."""
    folder = Path(os.path.abspath(folder))
    roots = [folder, *([folder.parents[1]] if folder.parts[-2:] == ("data", "sql") else [])]
    marks = (_BASE, "data/sql/updates/db_world", "sql/updates/world")
    return next((root for root in roots if any((root / mark).is_dir() for mark in marks)), None)


def is_trinitycore(root: Path) -> bool:
    return not (root / "data/sql").is_dir()


def base_files(root: Path) -> list[Path]:
    return by_name((root / _BASE).glob("*.sql"))


def pending_files(root: Path, rows: Rows) -> list[Path]:
    """The updates that the server would apply to a database with these rows: `UpdateFetcher::Update`."""
    found = ((file, state) for folder, state in _folders(root, rows) for file in sql_files(folder))
    states = {file: state for file, state in found if file.suffix == ".sql"}  # The server passes over .SQL.
    names: dict[str, Path] = {}
    for file in states:
        if names.setdefault(file.name, file) != file:
            problem = f"has the name of {names[file.name]}, which stops the server; rename one."
            raise ScenarioError("", problem, str(file))
    applied = {str(key[0]): str(row.get("hash") or "").upper() for key, row in rows.table("updates").items()}
    renamed = {digest for name, digest in applied.items() if name not in names}

    def runs(file: Path) -> bool:
        if file.name not in applied:
            return not renamed or renamed.isdisjoint(_digests(file))
        is_exempt = states[file] == "ARCHIVED" or not applied[file.name]
        return not is_exempt and applied[file.name] not in _digests(file)

    first = by_name(file for file, state in states.items() if state in _FIRST_STATES)
    second = by_name(file for file, state in states.items() if state not in _FIRST_STATES)
    return list(filter(runs, (*first, *second)))


def _folders(root: Path, rows: Rows) -> Iterator[tuple[Path, str]]:
    """Each folder of updates, with its state. A path that leaves the checkout is another machine's."""
    included = {str(key[0]): str(row.get("state")) for key, row in rows.table("updates_include").items()}
    inside = {path[2:]: state for path, state in included.items() if path.startswith("$/") and ".." not in path}
    yield from ((root / path, state) for path, state in (inside or _USUAL_FOLDERS).items())
    yield from ((folder, "MODULE") for folder in sorted(root.glob("modules/*/data/sql/*world*")))


def sql_files(folder: Path) -> Iterator[Path]:
    """The SQL files in a folder and those below it, but for those of the other two databases."""
    for parent, folders, names in os.walk(folder):
        is_deepest = len(Path(parent).relative_to(folder).parts) >= _DEEPEST
        folders[:] = [] if is_deepest else sorted(filter(_may_hold_world_sql, folders))
        yield from (Path(parent, name) for name in sorted(names) if name.lower().endswith(".sql") and is_users(name))


def is_users(name: str) -> bool:
    """Whether a file is not one of the companions, such as ._custom.sql, that macOS leaves in copies and archives."""
    return not name.startswith("._")


def _may_hold_world_sql(folder: str) -> bool:
    last_word = folder.lower().replace("-", "_").rpartition("_")[2]
    return not folder.startswith(".") and last_word not in ("auth", "characters")


def by_name(files: Iterable[Path]) -> list[Path]:
    """Files sorted by their names alone, byte by byte. Their folders play no part."""
    return sorted(files, key=lambda file: os.fsencode(file.name))


def _digests(file: Path) -> set[str]:
    """A file's SHA-1 as the server would store it, on Linux or on Windows, which reads it without carriage returns."""
    as_saved, without_returns = hashlib.sha1(), hashlib.sha1()
    with blamed_on(str(file)), opened(file) as lines:
        for line in iter(partial(lines.readline, _LONGEST_READ), b""):
            as_saved.update(line)
            without_returns.update(line.replace(b"\r\n", b"\n"))
    return {digest.hexdigest().upper() for digest in (as_saved, without_returns)}
