"""Reads the tables that matter from a running MySQL or MariaDB. It only reads, in a read-only transaction."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from importlib.util import find_spec
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from ...inputs.errors import ScenarioError, needs_extra
from ..world.rows import Row, Rows
from .tables import BOOKKEEPING, KEPT

_FORM = "mysql://user:password@host:3306/database, with any @, /, ? or # in the password written as %40, %2F, %3F, %23"
_OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key")
_CONNECT_LIMIT_S = 10
_READ_LIMIT_S = 120


def without_password(url: str) -> str:
    """A database's address with no user, password or option, whatever characters those hold."""
    scheme, _, rest = url.partition("://")
    place = re.split(r"[?#;&\s]", rest.rpartition("@")[2])[0]
    is_plain = re.fullmatch(r"(?:[\w.-]*|\[[\w:]+\])(?::\d+)?/[\w$%-]+", place)
    has_secret_option = re.search(r"(?i)[?&;](?:pass|pwd)\w*=[^&]*@", rest)
    return f"{scheme}://{place if is_plain and not has_secret_option else '…'}"


def read_database(url: str, rows: Rows) -> Rows:
    """These rows, with each table that the database has in place of theirs."""
    label = without_password(url)
    if not (find_spec("pymysql") and find_spec("sqlglot")):
        raise ScenarioError("", f"a database {needs_extra('PyMySQL', 'sql')}", label)
    import pymysql

    options = _connection_options(url, label)
    try:
        with pymysql.connect(**options) as connection, connection.cursor() as cursor:
            cursor.execute("START TRANSACTION READ ONLY")
            return _with_tables(cursor, rows, label)
    except (pymysql.MySQLError, OSError, RuntimeError, UnicodeError) as error:
        said = str(error.args[-1] if error.args else type(error).__name__)
        if options["password"]:
            said = said.replace(options["password"].decode(), "…")
        raise ScenarioError("", f"cannot be read ({said}); check the address and the user's rights.", label) from None


def _connection_options(url: str, label: str) -> dict[str, Any]:
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:  # Its message may quote the password.
        raise ScenarioError("", f"is no database's address; write {_FORM}.", label) from None
    options = dict(parse_qsl(parts.query))
    database = unquote(parts.path.removeprefix("/"))
    has_place = parts.hostname or "unix_socket" in options
    if not (database and has_place) or "@" in parts.path + parts.query + parts.fragment:
        raise ScenarioError("", f"is no database's address; write {_FORM}.", label)
    if not options.keys() <= set(_OPTIONS):
        raise ScenarioError("", f"has an unknown option; choose from {', '.join(_OPTIONS)}.", label)
    return {
        "host": parts.hostname,
        "port": port or 3306,
        "user": unquote(parts.username or "") or None,
        "password": unquote(parts.password or "").encode(),
        "database": database,
        "connect_timeout": _CONNECT_LIMIT_S,
        "read_timeout": _READ_LIMIT_S,
        **options,
    }


def _with_tables(cursor: Any, rows: Rows, label: str) -> Rows:
    from .store import row_key

    present = table_names(cursor)
    names = [name for name in KEPT if name in present]
    if set(names) <= BOOKKEEPING.keys():
        raise ScenarioError("", "has no table such as pet_levelstats; name the world database.", label)
    definitions = dict(rows.definitions)
    for name in names:
        rows = rows.with_table(name, {row_key(name, row): row for row in rows_in(cursor, present[name])}, label)
        definitions[name] = create_table_of(cursor, present[name])
    return replace(rows, definitions=definitions)


def table_names(cursor: Any) -> dict[str, str]:
    """The database's tables, by their names in lower case."""
    cursor.execute("SHOW TABLES")
    return {name.lower(): name for (name,) in cursor.fetchall()}


def create_table_of(cursor: Any, table: str) -> str:
    cursor.execute(f"SHOW CREATE TABLE `{table}`")
    return str(cursor.fetchone()[1])


def rows_in(cursor: Any, table: str) -> Iterator[Row]:
    """A table's rows. A FLOAT is asked for as a double, since the server would send only six of its digits."""
    from .definitions import as_float

    cursor.execute(f"SHOW COLUMNS FROM `{table}`")
    is_float = {name: _plain(kind).startswith("float") for name, kind, *_ in cursor.fetchall()}
    selected = (f"`{name.replace('`', '``')}`{' + 0e0' if is_float[name] else ''}" for name in is_float)
    cursor.execute(f"SELECT {', '.join(selected)} FROM `{table}`")
    names = [name.lower() for name in is_float]
    floats = [name.lower() for name in is_float if is_float[name]]
    for values in cursor.fetchall():
        row = dict(zip(names, map(_plain, values), strict=True))
        yield row | {name: as_float(row[name]) for name in floats if row[name] is not None}


def _plain(value: Any) -> Any:
    """A value from the driver as a number, a text or None."""
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Decimal):
        return float(value)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
