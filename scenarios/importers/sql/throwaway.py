"""A MySQL or MariaDB server of our own, in a temporary folder, with no network. It ends when it has been used."""

from __future__ import annotations

import os
import secrets
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...inputs.errors import ScenarioError, shown

if TYPE_CHECKING:
    from pymysql import Connection

VARIABLE = "PETBALANCE_MYSQLD"  # The server's program, or "none".
INSTALL = "install MySQL's or MariaDB's server (as in `apt install mariadb-server-core`) to have a real database run it"

_START_LIMIT_S = 60
_SYSTEM_FOLDERS = ("/usr/sbin", "/usr/local/sbin", "/usr/libexec", "/usr/local/mysql/bin")
# MySQL 8's defaults, which AzerothCore runs under.
_SQL_MODE = "ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,NO_ZERO_IN_DATE,NO_ZERO_DATE,ERROR_FOR_DIVISION_BY_ZERO"
_SMALL = ("--innodb-buffer-pool-size=64M", "--innodb-flush-log-at-trx-commit=0", "--loose-innodb-log-file-size=16M")
_CLOSED = ("--skip-networking", "--loose-mysqlx=OFF", "--local-infile=0", "--skip-log-bin", "--event-scheduler=OFF")


class Unavailable(Exception):
    """Says why the server that is installed did not start."""


@dataclass(frozen=True)
class Throwaway:
    socket: str
    name: str  # As in "MariaDB 10.11.6".

    def connect(self, user: str = "root", **options: Any) -> Connection:
        import pymysql

        options |= {"autocommit": True, "collation": "utf8mb4_unicode_ci", "ssl_disabled": True}
        return pymysql.connect(unix_socket=self.socket, user=user, **options)

    def new_database(self) -> str:
        """Makes an empty database, and a user of the same name who may touch nothing else, and no file."""
        name = f"world{secrets.token_hex(4)}"
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(f"CREATE DATABASE {name} CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci")
            cursor.execute(f"CREATE USER {name}@localhost")
            cursor.execute(f"GRANT ALL ON {name}.* TO {name}@localhost")
        return name


def program() -> Path | None:
    """The server that is installed. None if there is none, or no driver for it, or the user wants none."""
    chosen = os.environ.get(VARIABLE, "")
    if chosen.lower() == "none" or os.name != "posix" or find_spec("pymysql") is None:
        return None
    folders = os.pathsep.join([*os.get_exec_path(), *_SYSTEM_FOLDERS])
    names = [chosen] if chosen else ["mysqld", "mariadbd"]
    found = next(filter(None, (shutil.which(name, path=folders) for name in names)), None)
    if chosen and not found:
        raise ScenarioError(VARIABLE, f"names {shown(chosen)}, which is no program; give mysqld's path, or none.")
    return Path(found).resolve() if found else None


@contextmanager
def started(server: Path) -> Iterator[Throwaway]:
    with tempfile.TemporaryDirectory(prefix="petbalance-") as folder:
        options = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}", *_SMALL]
        if os.geteuid() == 0:
            options.append("--user=root")
        _initialise(server, options)
        socket = f"{folder}/socket"
        os.mkdir(f"{folder}/files")
        options += [f"--socket={socket}", f"--pid-file={folder}/pid", f"--secure-file-priv={folder}/files", *_CLOSED]
        options += [f"--sql-mode={_SQL_MODE}", "--max-allowed-packet=256M", "--lower-case-table-names=1"]
        log = Path(folder, "log")
        with log.open("wb") as output:
            process = subprocess.Popen([server, *options], stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            yield _once_ready(process, socket, log)
        finally:
            process.kill()  # Nothing in it is worth a clean shutdown.
            process.wait()


def _initialise(server: Path, options: list[str]) -> None:
    """Makes the system tables. MariaDB has a script for that, and MySQL an option."""
    try:
        if b"MariaDB" in subprocess.run([server, "--version"], capture_output=True, timeout=_START_LIMIT_S).stdout:
            folders = os.pathsep.join([str(server.parent), str(server.parents[1] / "bin"), *os.get_exec_path()])
            script = shutil.which("mariadb-install-db", path=folders) or "mysql_install_db"
            command = [script, *options, "--auth-root-authentication-method=normal", "--skip-test-db"]
        else:
            command = [str(server), *options, "--initialize-insecure", "--lower-case-table-names=1"]
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=_START_LIMIT_S)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(str(error)) from None
    if done.returncode:
        raise Unavailable(_first_error(done.stderr + done.stdout))


def _once_ready(process: subprocess.Popen[bytes], socket: str, log: Path) -> Throwaway:
    import pymysql

    deadline = time.monotonic() + _START_LIMIT_S
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with Throwaway(socket, "").connect() as connection, connection.cursor() as cursor:
                cursor.execute("SELECT VERSION()")
                ((version,),) = cursor.fetchall()
        except pymysql.OperationalError:
            time.sleep(0.05)
        else:
            return Throwaway(socket, f"{'MariaDB' if 'MariaDB' in version else 'MySQL'} {version.partition('-')[0]}")
    raise Unavailable(_first_error(log.read_bytes()))


def _first_error(output: bytes) -> str:
    lines = output.decode(errors="replace").splitlines()
    return next((line for line in lines if "error" in line.lower()), "it gave no reason")[:200]
