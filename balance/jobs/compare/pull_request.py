"""What a range of commits changes that can reach a pet: SQL, client files, settings, tuning files and C++."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...scenarios.importers import code
from ...scenarios.importers.server.tuning_files import revision
from ...scenarios.importers.sql.script import split
from ...scenarios.importers.sql.statements import Statement, Status, listed
from ...scenarios.importers.sql.tables import MATTER, UNPRICED, tables_named
from ...scenarios.importers.world.rows import DBC_TABLES
from ...scenarios.inputs.errors import ScenarioError, blamed_on, shown
from ...scenarios.inputs.fields import flattened
from ...scenarios.inputs.files import parse_document, text_of
from ...scenarios.inputs.names import snake
from . import revisions
from .revisions import git

_BASE_DUMPS = "data/sql/base/db_world/"
_OTHER_DATABASE = re.compile(r"(^|/)(\w+[_-])*(auth|characters?|chars|playerbots)/|(^|/)sql/(old|create)/")
_CHECKOUT_FILE = re.compile(r"(data/sql/(archive|updates|custom)|modules/[^/]+/data/sql)/[^/]*world")
_NO_FIGURE = "no figure covers it"


class _Edit(NamedTuple):
    """A file that differs. A path is empty on the side where there is no file."""

    old_path: str
    new_path: str

    @property
    def path(self) -> str:
        return self.new_path or self.old_path


@dataclass
class PullRequest:
    """What a range of commits changes. Its files are copies, in a scratch folder."""

    base: str  # The labels of its two ends.
    head: str
    base_sql: list[Path] = field(default_factory=list)  # A checkout, or files in order.
    base_files: list[Path] = field(default_factory=list)  # The earlier versions of DBC, MPQ and conf files.
    base_tuning: list[Path] = field(default_factory=list)
    patches: list[Path] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)  # On what is no patch, such as C++.
    notes: list[str] = field(default_factory=list)


def read(commits: str, pathspecs: Sequence[str], scratch: Path, spells: frozenset[int]) -> PullRequest:
    """Reads BASE..HEAD or BASE...HEAD. `pathspecs` limit the data files; C++ and tuning files count anywhere."""
    match = re.fullmatch(r"(.+?)(?:(\.\.\.?)(.*))?", commits)
    if not match:
        raise ScenarioError("commits", f"should be a range such as main...HEAD, not {shown(commits)}.")
    base = revisions.find(f"{match[1]}:")
    head = revisions.find(f"{match[3] or 'HEAD'}:")
    start = base.commit
    if match[2] != "..":
        problem = "has no merge base here; fetch more history, as with fetch-depth: 0"
        start = git(base.root, "merge-base", base.commit, head.commit, problem=problem).decode().strip()
    reader = _Reader(base, head, start, scratch)
    everywhere = reader.edits(())
    reader.read_data(reader.edits(pathspecs) if pathspecs else everywhere, pathspecs)
    tuning_files = reader.read_tuning(everywhere)
    reader.read_code(everywhere, spells, tuning_files)
    return reader.found


class _Reader:
    def __init__(self, base: revisions.Revision, head: revisions.Revision, start: str, scratch: Path) -> None:
        self._root = base.root
        self._base = base.commit  # Whose data the change lands on.
        self._start = start  # Where the change's own commits begin.
        self._head = head.commit
        self._scratch = scratch
        self.found = PullRequest(base=base.label, head=head.label)

    def edits(self, pathspecs: Sequence[str]) -> list[_Edit]:
        options = ("-r", "-z", "--name-status", "--find-renames", self._start, self._head)
        fields = iter(git(self._root, "--no-literal-pathspecs", "diff-tree", *options, "--", *pathspecs).split(b"\0"))
        edits = []
        while status := next(fields)[:1]:
            path = os.fsdecode(next(fields))
            new_path = os.fsdecode(next(fields)) if status == b"R" else path  # Only a rename has a second.
            edits.append(_Edit(old_path="" if status == b"A" else path, new_path="" if status == b"D" else new_path))
        return edits

    def _content(self, commit: str, path: str) -> bytes:
        if not path:
            return b""
        if (content := dict(revisions.contents(self._root, commit, [path]))[path]) is None:
            raise ScenarioError(path, "is missing from this clone, or links to something that is not in it.")
        return content

    def _texts(self, edit: _Edit) -> tuple[str, str]:
        """A file's old and new text, near enough to search and to compare."""
        return self._text(self._start, edit.old_path), self._text(self._head, edit.new_path)

    def _text(self, commit: str, path: str) -> str:
        content = self._content(commit, path)
        with blamed_on(path):
            return text_of(content)

    def _copy(self, commit: str, path: str) -> Path:
        return revisions.write(self._scratch / commit[:10], path, self._content(commit, path))

    def read_data(self, edits: list[_Edit], pathspecs: Sequence[str]) -> None:
        for edit in edits:
            if _is_client_file(edit.path) and edit.new_path:
                self.found.base_files += [self._copy(self._start, edit.old_path)] if edit.old_path else []
                self.found.patches.append(self._copy(self._head, edit.new_path))
            elif _is_client_file(edit.path):
                self._flag(edit.path, "it is deleted, and what replaces it is not known")
            elif posixpath.basename(edit.path).lower().replace(".dbc", "_dbc") in UNPRICED:
                self._flag(edit.path, "a pet's spell may use its rows, and no figure covers that file")
        scripts = [edit for edit in edits if _is_world_sql(edit.path) and self._runs(edit)]
        self.found.patches += [self._copy(self._head, path) for path in _in_order([each.path for each in scripts])]
        if any(tables_named(self._texts(edit)[1]) for edit in scripts) or self.found.base_files:
            self._read_base_sql(pathspecs)

    def _runs(self, edit: _Edit) -> bool:
        """Whether a server would run this SQL file, and to new effect. One that only new servers feel is flagged."""
        old, new = self._texts(edit)
        has_same_statements = [piece.text for piece in split([old])] == [piece.text for piece in split([new])]
        if has_same_statements and (not edit.old_path or _is_world_sql(edit.old_path)):
            return False
        if not edit.new_path or edit.new_path.startswith(_BASE_DUMPS):
            if tables := sorted(tables_named(old + new) - {"updates", "updates_include"}):
                which = "base dump" if edit.new_path else "deleted file"
                self._flag(edit.path, f"this {which} names {listed(tables)}, but changes only newly built databases")
            return False
        if edit.old_path and tables_named(new):
            self.found.notes.append(f"{edit.path} is edited, so it runs again on top of its first run.")
        return True

    def _flag(self, path: str, reason: str) -> None:
        self.found.statements.append(Statement(path, 0, posixpath.basename(path), "unpriced", reason))

    def _read_base_sql(self, pathspecs: Sequence[str]) -> None:
        """Copies the base revision's SQL: as a checkout if it is one, and else the files where the patches are."""
        paths = self._files(())
        folder = self._scratch / self._base[:10]
        if is_checkout := any(path.startswith(_BASE_DUMPS) for path in paths):
            dumps = [path for path in paths if path.startswith(_BASE_DUMPS) and Path(path).stem in MATTER]
            wanted = dumps + [path for path in paths if _CHECKOUT_FILE.match(path)]
        else:
            wanted = _in_order([path for path in self._files(pathspecs) if _is_world_sql(path)])
        copies = []
        missing = []
        for path, content in revisions.contents(self._root, self._base, wanted):
            if content is None:
                missing.append(posixpath.basename(path))
            else:
                copies.append(revisions.write(folder, path, content))
        self.found.base_sql = [folder] if is_checkout else copies
        if missing:
            self.found.notes.append(f"The base lacks {listed(missing)}, as this clone does.")

    def _files(self, pathspecs: Sequence[str]) -> list[str]:
        """The base revision's SQL files. Only a diff takes every kind of pathspec, so it is set against nothing."""
        nothing = git(self._root, "hash-object", "-t", "tree", "--stdin").decode().strip()
        options = ("-r", "-z", "--name-only", nothing, self._base)
        names = git(self._root, "--no-literal-pathspecs", "diff-tree", *options, "--", *pathspecs).split(b"\0")
        return [os.fsdecode(name) for name in names if name.lower().endswith(b".sql")]

    def read_tuning(self, edits: list[_Edit]) -> list[str]:
        """Takes each TOML file that holds only `[tuning]` as a patch, and gives their paths."""
        paths = []
        for edit in (edit for edit in edits if edit.new_path.lower().endswith(".toml")):
            old, new = map(_tuning_in, self._texts(edit))
            if gone := _keys(old) - _keys(new):
                self._flag(edit.path, f"it drops {listed(sorted(gone))}; state the new values in its place")
            if new and new != old:
                self.found.base_tuning += [self._copy(self._start, edit.old_path)] if old else []
                self.found.patches.append(self._tuning_patch(edit, old, new))
                paths.append(edit.new_path)
        return paths

    def _tuning_patch(self, edit: _Edit, old: object, new: object) -> Path:
        """An edited file's old version is part of the base, so its factors must not act a second time."""
        import tomli_w

        if not (isinstance(old, dict) and isinstance(new, dict)):
            return self._copy(self._head, edit.new_path)
        with blamed_on(edit.new_path):
            text = tomli_w.dumps({"tuning": revision(old, new)})
        return revisions.write(self._scratch / self._head[:10], edit.new_path, text.encode())

    def read_code(self, edits: list[_Edit], spells: frozenset[int], tuning_files: list[str]) -> None:
        stated = f"the figures cover it only as far as {listed(tuning_files)} states it"
        status: Status = "applied" if tuning_files else "unpriced"
        functions = []
        for edit in (edit for edit in edits if code.is_watched(edit.path)):
            for change in code.changed_functions(edit.path, *self._texts(edit), spells):
                detail = f"C++ changes in {change.function}, and {stated if tuning_files else _NO_FIGURE}"
                self.found.statements.append(Statement(edit.path, change.line, change.function, status, detail))
                functions.append(change.function)
        if functions and tuning_files:
            self.found.notes.append(f"C++ changes in {listed(functions)}. No figure comes from that code: {stated}.")
        elif functions:
            self.found.notes.append(
                "To measure a change to C++, write its numbers in a TOML file that holds only [tuning]."
            )


def _is_world_sql(path: str) -> bool:
    return path.lower().endswith(".sql") and not _OTHER_DATABASE.search(path)


def _is_client_file(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return name in map(str.lower, DBC_TABLES) or name.endswith(".mpq") or name.startswith("worldserver.conf")


def _in_order(paths: list[str]) -> list[str]:
    """SQL files in the updater's order: the released ones first, and then by name alone."""

    def place(path: str) -> tuple[bool, bytes]:
        is_released = path.startswith(("data/sql/updates/db_world/", "data/sql/archive/"))
        return not is_released, os.fsencode(posixpath.basename(path))

    return sorted(paths, key=place)


def _keys(tuning: object) -> set[str]:
    return set(flattened(tuning)) if isinstance(tuning, dict) else set()


def _tuning_in(text: str) -> object:
    """The `[tuning]` of a file that holds nothing else. One that is broken counts, so that its error is shown."""
    with suppress(ScenarioError):
        document = {snake(key): value for key, value in parse_document(text).items()}
        return document["tuning"] if document.keys() == {"tuning"} else None
    return text if re.search(r"^\s?\[tuning\]", text, re.MULTILINE | re.IGNORECASE) else None
