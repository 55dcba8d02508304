"""From SQL files to rows, with a report on each statement.

Each file is tried on the built-in replay, which needs no set-up. Where a MySQL or MariaDB server is installed, a
throwaway one then runs a patch, and any other file that the replay declined.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...game.catalog import Catalog
from ...inputs.errors import ScenarioError, needs_extra
from ..world.rows import Rows
from ..world.watched import Watched, watched
from . import throwaway
from .script import Script
from .statements import Statement

if TYPE_CHECKING:
    from .sandbox import Sandbox
    from .session import Session
    from .store import Store

_MOST_RUN_TWICE = 5_000  # Statements. A longer patch that the replay has followed is not run on the database too.


class Applied(NamedTuple):
    rows: Rows
    statements: list[Statement]


def apply_sql(paths: Sequence[Path], rows: Rows, catalog: Catalog, *, is_patch: bool = False) -> Applied:
    """Runs files in turn on top of some rows. Bad SQL raises nothing: it shows in the statements' statuses."""
    if not paths:
        return Applied(rows, [])
    if find_spec("sqlglot") is None:
        raise ScenarioError("", f"reading SQL {needs_extra('sqlglot', 'sql')}", str(paths[0]))
    from .store import Store

    store = Store(rows)
    before = watched(rows, catalog)
    sessions = []
    with ExitStack() as stack:
        engines = _Engines(stack, is_patch)
        for path in paths:
            session = engines.run(Script(path), store, before)
            store = session.store
            sessions.append((session.statements, session.cleared))
    rows = store.rows()
    if (after := watched(rows, catalog)) != before:
        from .relevance import concern

        for statement, write in (pair for _, cleared in sessions for pair in cleared):
            if reached := concern(write, store, after):
                statement.status = "unpriced"
                statement.detail = f"it may change {reached}, which these files give to a pet"
    return Applied(rows, [statement for statements, _ in sessions for statement in statements])


class _Engines:
    """Chooses the engine for each file. The database starts when it is first needed."""

    def __init__(self, stack: ExitStack, is_patch: bool) -> None:
        self._stack = stack
        self._is_patch = is_patch
        self._program = throwaway.program()
        self._advice = throwaway.INSTALL
        self._sandbox: Sandbox | None = None

    def run(self, script: Script, store: Store, pets: Watched) -> Session:
        from .session import Session

        replayed = Session(script.name, store.fork(), pets, self._is_patch, self._advice)
        replayed.run(script)
        if self._program is None or not self._needs_database(replayed):
            return replayed
        import pymysql

        from .judging import DatabaseSession
        from .sandbox import Sandbox
        from .statements import NotUnderstood

        try:
            self._sandbox = self._sandbox or Sandbox(self._stack.enter_context(throwaway.started(self._program)))
            judged = DatabaseSession(replayed, store.fork(), pets, self._sandbox)
            judged.run(script)
        except (throwaway.Unavailable, pymysql.MySQLError, NotUnderstood) as error:
            self._advice = f"a real database would run it, but {self._program} failed ({error})"
            self._program = None
            return self.run(script, store, pets)
        return judged

    def _needs_database(self, replayed: Session) -> bool:
        if replayed.wants_database:
            return True
        is_handwritten = not replayed.dumped and len(replayed.statements) <= _MOST_RUN_TWICE
        if not (self._is_patch and is_handwritten):
            return False
        from .judging import loadable

        return bool(loadable(replayed.store, replayed.named))
