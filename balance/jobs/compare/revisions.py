"""Files as they were at a git revision. The repository is only read: nothing is checked out."""

from __future__ import annotations

import os
import posixpath
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...scenarios.inputs.errors import ScenarioError, shown
from ...scenarios.inputs.files import read_document
from ...scenarios.inputs.names import snake

MOST_FILES = 5_000
MOST_BYTES = 1_000_000_000
SUFFIXES = (".toml", ".json", ".parquet")
_SERVER_SUFFIXES = (".sql", ".dbc", ".mpq", ".conf")


class Revision(NamedTuple):
    """A path in a repository, at one commit."""

    root: Path  # Of the working tree.
    name: str  # As the user wrote it, such as HEAD~1.
    commit: str
    path: str  # From the root, with forward slashes.

    @property
    def label(self) -> str:
        """Its name, with a whole commit id cut short."""
        return re.sub(r"^([0-9a-f]{10})[0-9a-f]{30,}", r"\1", self.name)


def is_revision(side: str) -> bool:
    return ":" in side and not os.path.lexists(side) and not os.path.splitdrive(side)[0]


def find(side: str) -> Revision:
    """Reads REVISION:PATH as git does: the path is from the root, unless it starts with a dot or a slash."""
    name, _, path = side.partition(":")
    path = path.replace("\\", "/")
    anchored = os.path.isabs(path) or path.split("/")[0] in (".", "..")
    place = Path(os.path.realpath(path if anchored else "."))
    inside = next(folder for folder in (place, *place.parents) if os.path.isdir(folder))
    top = git(inside, "rev-parse", "--show-toplevel", problem="is not in a git repository; check the path")
    root = Path(os.path.realpath(os.fsdecode(top).rstrip("\r\n")))
    unknown = f"{shown(name)} is not a revision here; check it, or fetch it if this clone is shallow"
    commit = git(root, "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}", problem=unknown)
    path = posixpath.normpath(Path(os.path.relpath(place, root)).as_posix() if anchored else path)
    if _leaves_the_tree(path):
        raise ScenarioError("", "lies outside the repository; give a path within it.")
    return Revision(root=root, name=name, commit=commit.decode().strip(), path=path)


def export(revision: Revision, folder: Path) -> None:
    """Copies the scenarios and results at that path into `folder`, with the files that they name."""
    wanted = [revision.path]
    seen: set[str] = set()
    while wanted:
        sizes = {name: size for name, size in _listing(revision, wanted) if name not in seen}
        seen.update(sizes)
        if len(seen) > MOST_FILES or sum(sizes.values()) > MOST_BYTES:
            raise ScenarioError("", f"holds over {MOST_FILES:,} files or 1 GB; name the folder of the scenarios.")
        for name, content in contents(revision.root, revision.commit, list(sizes)):
            if content is None:
                raise ScenarioError(name, "is missing from this clone, or links to something that is not in it.")
            write(folder, name, content)
        wanted = [parent for name in sizes for parent in _named_files(folder, name) if parent not in seen]


def _listing(revision: Revision, paths: list[str]) -> Iterator[tuple[str, int]]:
    """The name and size of each file at or under these paths that may be a scenario, a result or a server's."""
    for entry in git(revision.root, "ls-tree", "-r", "-l", "-z", revision.commit, "--", *paths).split(b"\0")[:-1]:
        details, _, name = os.fsdecode(entry).partition("\t")
        _, kind, _, size = details.split()
        usable = kind == "blob" and "\n" not in name and not _leaves_the_tree(name)
        is_of_a_server = paths != [revision.path] and name.lower().endswith(_SERVER_SUFFIXES)
        if usable and (name in paths or name.lower().endswith(SUFFIXES) or is_of_a_server):
            yield name, int(size) if size.isdecimal() else 0


def contents(root: Path, commit: str, names: list[str]) -> Iterator[tuple[str, bytes | None]]:
    """Each file's content. It is None for one that this clone lacks, or that links to something outside it."""
    if broken := next((name for name in names if "\n" in name), None):
        raise ScenarioError(shown(broken), "has a line break in its name; rename it.")
    asked = b"".join(os.fsencode(f"{commit}:{name}\n") for name in names)
    # For each file, git answers with a line that ends in its kind and size, then its content, then a newline.
    answer = git(root, "cat-file", "--batch", "--follow-symlinks", given=asked)
    start = 0
    for name in names:
        end = answer.index(b"\n", start)
        *kind, size = answer[start:end].split()
        start = end + int(size) + 2 if size.isdigit() else end + 1
        yield name, answer[end + 1 : start - 1] if kind[-1:] == [b"blob"] else None


def write(folder: Path, name: str, content: bytes) -> Path:
    if _leaves_the_tree(name):
        raise ScenarioError(name, "lies outside the repository.")
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    return folder / name


def _named_files(folder: Path, name: str) -> list[str]:
    """The paths under a scenario's `extends`, `server` and `sweep.variants`. A bad file is reported when it is used."""
    paths = []
    with suppress(ScenarioError):
        document = read_document(folder / name) if name.lower().endswith((".toml", ".json")) else {}
        for key, value in document.items():
            written = []
            if snake(key) in ("extends", "server"):
                written = value if isinstance(value, list) else [value]
            elif snake(key) == "sweep" and isinstance(value, dict):
                written = [item for word, item in value.items() if snake(word) == "variants" and isinstance(item, str)]
            paths += [
                posixpath.normpath(posixpath.join(posixpath.dirname(name), str(each).strip())) for each in written
            ]
    return [path for path in paths if not _leaves_the_tree(path) and "\0" not in path]


def _leaves_the_tree(path: str) -> bool:
    return os.path.isabs(path) or ".." in path.replace("\\", "/").split("/")


def git(folder: Path, *arguments: str, given: bytes = b"", problem: str = "git cannot read it") -> bytes:
    try:
        done = subprocess.run(["git", "--literal-pathspecs", *arguments], cwd=folder, input=given, capture_output=True)
    except (OSError, ValueError) as error:
        raise ScenarioError("", f"names a git revision, but git cannot be run ({error}); install it.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise ScenarioError("", f"{problem} ({said})." if said else f"{problem}.")
    return done.stdout
