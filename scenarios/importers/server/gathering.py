"""From sources of every kind to rows. A later source wins."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ...game.catalog import Catalog
from ...inputs.errors import ScenarioError
from ..sql.applying import apply_sql
from ..sql.statements import Statement
from ..sql.tables import BOOKKEEPING, KEPT
from ..world.rows import CONF, DBC_TABLES, Rows
from . import checkout
from .conf import read_conf
from .dbc import known_name, read_dbc
from .mpq import read_archives
from .snapshot import read_snapshot
from .snapshot_rows import with_stored_rows
from .sources import Source, SourceKind

# The base dumps without which a checkout says little.
_MAIN_TABLES = ("creature_template", "pet_levelstats", "spell_bonus_data", "spell_dbc")
_CLIENT_FOLDERS = ("dbc", "dbfilesclient", "data")


class Gathering:
    """Lays sources over some rows.

    Attributes
    ----------
    rows : Rows
    statements : list of Statement
        The report on each statement of the SQL files.
    notes : list of str
    """

    def __init__(self, rows: Rows, catalog: Catalog, sources: Sequence[Source], is_patch: bool) -> None:
        self.rows = rows
        self.statements: list[Statement] = []
        self.notes: list[str] = []
        self._catalog = catalog
        self._is_patch = is_patch
        for kind, group in groupby(sources, lambda source: source.kind):
            if kind is SourceKind.SQL:
                self._sql([source.path for source in group])  # Together, so that a database starts only once.
            else:
                for source in group:
                    self._read(source)

    def _read(self, source: Source) -> None:
        match source.kind:
            case SourceKind.DATABASE:
                from ..sql.live import read_database

                self.rows = read_database(source.location, self.rows)
            case SourceKind.FOLDER:
                self._folder(source.path)
            case SourceKind.DBC:
                self._dbc(source.path)
            case SourceKind.MPQ:
                if not self._archives([source.path]):
                    self.notes.append(f"{source.label} holds none of the DBC files that bear on pets.")
            case SourceKind.CONF:
                self._conf(source.path)
            case SourceKind.SNAPSHOT:
                self.rows = with_stored_rows(self.rows, read_snapshot(source.path), source)
            case _:
                problem = "is not a snapshot; write one with `petbalance server --out`, or give tuning with --patch."
                raise ScenarioError("", problem, source.location)

    def _sql(self, paths: Sequence[Path], is_patch: bool = True) -> None:
        self.rows, statements = apply_sql(paths, self.rows, self._catalog, is_patch=self._is_patch and is_patch)
        self.statements += statements

    def _dbc(self, path: Path) -> None:
        name, table = read_dbc(path)
        self.rows = self.rows.with_table(name, table, path.name)

    def _archives(self, paths: Iterable[Path]) -> bool:
        """Reads MPQs, and says whether they held any file that matters."""
        tables, notes = read_archives(paths)
        for name, (table, origin) in tables.items():
            self.rows = self.rows.with_table(name, table, origin)
        self.notes += notes
        return bool(tables)

    def _conf(self, path: Path) -> None:
        settings, notes = read_conf(path)
        self.rows = self.rows.with_table(CONF, settings, path.name)
        self.notes += notes

    def _folder(self, folder: Path) -> None:
        if root := checkout.root_of(folder):
            self._checkout(root)
            return
        files = _client_files(folder)
        archives = [file for file in files if file.suffix.lower() == ".mpq"]
        tables = [file for file in files if known_name(file.name)]
        settings = [file for file in files if file.name.lower() == CONF]
        scripts = checkout.by_name(checkout.sql_files(folder))
        if not (self._archives(archives) or tables or settings or scripts):
            wanted = f"SQL file, {CONF}, or {', '.join(DBC_TABLES)}, loose or in an MPQ"
            raise ScenarioError("", f"is not a server checkout, and holds no {wanted}; check the path.", str(folder))
        for file in tables:
            self._dbc(file)
        for file in settings:
            self._conf(file)
        self._sql(scripts)

    def _checkout(self, root: Path) -> None:
        """Builds the world database as the server would. After a dump or a live database, only brings it up to date."""
        if not self.rows.table("updates"):
            if checkout.is_trinitycore(root):
                problem = "holds updates but no base database; name TDB's world dump, or your database, before it."
                raise ScenarioError("", problem, str(root))
            base = [file for file in checkout.base_files(root) if file.stem in KEPT]
            self._sql(base, is_patch=False)
            if missing := [table for table in _MAIN_TABLES if table not in {file.stem for file in base}]:
                self.notes.append(f"{root.name} has no base dump of {', '.join(missing)}, so the stock rows are used.")
        self._sql(checkout.pending_files(root, self.rows), is_patch=False)
        # So that another checkout is built afresh, and not taken for this one's next state.
        tables = {name: table for name, table in self.rows.tables.items() if name not in BOOKKEEPING}
        self.rows = replace(self.rows, tables=tables, whole_tables=self.rows.whole_tables - BOOKKEEPING.keys())


def _client_files(folder: Path) -> list[Path]:
    """The files of a folder, and of those within it where a client or a server keeps DBC files and archives."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise ScenarioError("", f"cannot be read ({error.strerror}); check its permissions.", str(folder)) from None
    files = [entry for entry in entries if entry.is_file() and checkout.is_users(entry.name)]
    for inner in (entry for entry in entries if entry.is_dir() and not entry.is_symlink()):
        if inner.name.lower() in _CLIENT_FOLDERS:
            files += _client_files(inner)
        elif len(inner.name) == len("enUS"):  # A locale's DBC files hold only texts, but its archives count.
            files += [file for file in _client_files(inner) if file.suffix.lower() == ".mpq"]
    return files
