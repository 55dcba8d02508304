"""Runs statements on a real database: loads the tables that they name, and reads back the rows that changed."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import pymysql
from pymysql.constants import CLIENT
from pymysql.cursors import SSCursor

from ..world.rows import Row, Table
from .definitions import Definition
from .literals import Scalar
from .live import create_table_of, rows_in, table_names
from .statements import NotUnderstood, Refused
from .store import DROPPED, Store, Writes, row_key
from .throwaway import Throwaway

TIME_LIMIT_S = 60  # For the statements of one file.

_SYNTAX_ERROR = 1064
_NOT_LOADED = (1049, 1051, 1109, 1146, 1305)  # No such database, table or procedure.
_DENIED = (1044, 1045, 1142, 1143, 1148, 1227, 1290, 1370, 1419, 3948, 4166)
_CLIENT_ERRORS = range(2000, 3000)  # The connection was lost, as it is at the time limit.


class BadSyntax(Refused):
    """A refusal that holds whatever the tables are."""


class OutOfTime(NotUnderstood):
    """A file that was stopped at the time limit, or that ended its connection."""


class Sandbox:
    """One database on a throwaway server. Each file gets a connection of its own, as it does from the updater."""

    def __init__(self, server: Throwaway) -> None:
        self.server = server
        self._database = server.new_database()
        self._loaded: dict[str, tuple[Table, str | None]] = {}  # What each table holds, and its definition.
        self._connection: Any = None
        self._deadline = 0.0

    @property
    def tables(self) -> list[str]:
        return list(self._loaded)

    def open(self, store: Store, tables: Iterable[str]) -> None:
        """Starts a file, with these tables and those of earlier files as the store has them."""
        with self.server.connect(self._database, database=self._database) as connection:
            cursor = connection.cursor()
            cursor.execute("SET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")
            for name in {*tables, *self._loaded}:
                if self._loaded.get(name) != (store.table(name), store.create_table(name)):
                    self._load(cursor, store, name)
        self._connection = self.server.connect(
            self._database, database=self._database, client_flag=CLIENT.MULTI_STATEMENTS, read_timeout=TIME_LIMIT_S
        )
        self._deadline = time.monotonic() + TIME_LIMIT_S

    def _load(self, cursor: Any, store: Store, name: str) -> None:
        cursor.execute(f"DROP TABLE IF EXISTS `{name}`")
        if create_table := store.create_table(name):
            cursor.execute(_portable(create_table))
            definition = store.definition(name)
            values = [list(_filled(definition, row).values()) for row in store.table(name).values()]
            cursor.executemany(f"INSERT INTO `{name}` VALUES ({', '.join('%s' for _ in definition.columns)})", values)
        self._loaded[name] = (dict(store.table(name)), create_table)

    def execute(self, text: str) -> int:
        """Runs a statement, and gives the number of rows that it changed."""
        if time.monotonic() > self._deadline:
            raise _out_of_time()
        try:
            with self._connection.cursor(SSCursor) as cursor:
                changed = cursor.execute(_portable(text))
                for _ in cursor:
                    if time.monotonic() > self._deadline:
                        self._end_connection()
                return 0 if cursor.description else int(changed)
        except pymysql.MySQLError as error:
            raise self._translated(error) from None

    def _translated(self, error: pymysql.MySQLError) -> NotUnderstood:
        code = error.args[0] if error.args else 0
        if not isinstance(code, int) or not code or code in _CLIENT_ERRORS or time.monotonic() > self._deadline:
            return _out_of_time()
        said = re.sub(r"; check the manual .*? to use", "", str(error.args[-1]))
        said = " ".join(re.sub(rf"`?{self._database}`?\.|'?{self._database}'?", "", said).split())
        if code in _NOT_LOADED:
            return NotUnderstood(f"it uses what is not loaded, as only the tables that matter to pets are ({said})")
        if code in _DENIED:
            return NotUnderstood("it needs a file, another database or a privilege, which no script is given here")
        kind = BadSyntax if code == _SYNTAX_ERROR else Refused
        return kind(f"{self.server.name} refuses it: {said} (error {code})")

    def variables(self, names: list[str]) -> dict[str, Scalar]:
        try:
            with self._connection.cursor() as cursor:
                cursor.execute(f"SELECT {', '.join(f'@`{name}`' for name in names)}")
                values = cursor.fetchone()
        except pymysql.MySQLError as error:
            raise self._translated(error) from None
        return {name: value for name, value in zip(names, values, strict=True) if not isinstance(value, bytes)}

    def _end_connection(self) -> None:
        """Ends the file's connection, with any statement that still runs. What it did not commit is undone."""
        with self.server.connect() as connection, suppress(pymysql.MySQLError):
            connection.cursor().execute(f"KILL {int(self._connection.thread_id())}")

    def close(self, store: Store, tables: Iterable[str]) -> dict[str, Writes]:
        """Ends a file. Gives the rows of these tables that differ from the store's, and updates its definitions."""
        self._end_connection()
        with suppress(pymysql.MySQLError):
            self._connection.close()
        with self.server.connect(self._database, database=self._database) as connection:
            cursor = connection.cursor()
            present = table_names(cursor)
            return {name: self._differences(cursor, store, name, name in present) for name in tables}

    def _differences(self, cursor: Any, store: Store, name: str, is_present: bool) -> Writes:
        before = store.table(name)
        after = {row_key(name, row): row for row in rows_in(cursor, name)} if is_present else {}
        old = store.definition(name) if store.create_table(name) else None
        store.definitions[name] = create_table_of(cursor, name) if is_present else DROPPED
        writes: Writes = dict.fromkeys(before.keys() - after.keys())
        for key, row in after.items():
            known = before.get(key)
            if known is None or old is None or row.keys() != old.columns.keys():
                writes[key] = row
            elif row != known and (loaded := _filled(old, known)) != row:
                writes[key] = {**known, **{column: value for column, value in row.items() if value != loaded[column]}}
        held = {key: row for key, row in {**before, **writes}.items() if row is not None}
        self._loaded[name] = (held, store.definitions[name])
        return writes


def _portable(text: str) -> str:
    """A statement without MySQL 8's default collation, which its dumps name and MariaDB 10 lacks."""
    return text.replace("utf8mb4_0900_ai_ci", "utf8mb4_unicode_ci")


def _filled(definition: Definition, row: Row) -> Row:
    """A row with every column. A stock row leaves out its zeros and its comments."""
    return {name: row.get(name, "" if column.kind == "text" else 0) for name, column in definition.columns.items()}


def _out_of_time() -> OutOfTime:
    return OutOfTime(f"the file ran for over {TIME_LIMIT_S} s, or ended its connection, and was stopped here")
