"""The client's DBC files of 3.3.5a, as tables."""

import os
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path

from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.files import opened
from ..world.columns import FLOATS, LANGUAGES, LAYOUTS, NAME, single
from ..world.rows import DBC_TABLES, Key, Row, Value

LARGEST_DBC = 600_000_000  # Bytes. The stock Spell.dbc has 49 MB.
MOST_RECORDS = 1_000_000  # The stock Spell.dbc has 50,000.
HEADER = struct.Struct("<4s4I")

_NAMES = {name.lower(): name for name in DBC_TABLES}


def known_name(file: str) -> str | None:
    """The name in `DBC_TABLES` of a file, in whatever letter case it was saved."""
    return _NAMES.get(file.lower())


class DbcTable(Mapping[Key, Row]):
    """The records of a checked file, by id. Each is unpacked when it is asked for."""

    def __init__(self, name: str, content: bytes) -> None:
        self._columns = LAYOUTS[DBC_TABLES[name]]
        self._record = struct.Struct("<" + "".join("f" if column in FLOATS else "i" for column in self._columns))
        self._content = content
        self._strings_start = HEADER.size + HEADER.unpack_from(content)[1] * self._record.size
        starts = range(HEADER.size, self._strings_start, self._record.size)
        self._starts: dict[Key, int] = {struct.unpack_from("<i", content, start): start for start in starts}

    def __getitem__(self, key: Key) -> Row:
        values = self._record.unpack_from(self._content, self._starts[key])
        row: dict[str, Value] = {
            column: single(value) if column in FLOATS else value
            for column, value in zip(self._columns, values, strict=True)
            if column and value and column != NAME
        }
        if NAME in self._columns:
            first = self._columns.index(NAME)
            if name := next(filter(None, map(self.text, values[first : first + LANGUAGES])), ""):
                row[NAME] = name
        return row

    def words(self, key: Key) -> list[bytes]:
        """Every field of a record as it is stored, the unread ones too."""
        start = self._starts[key]
        return [self._content[at : at + 4] for at in range(start, start + self._record.size, 4)]

    def text(self, offset: int, most_chars: int = 100) -> str:
        if offset <= 0:
            return ""
        start = self._strings_start + offset
        return self._content[start : start + 4 * most_chars].partition(b"\0")[0].decode(errors="replace")[:most_chars]

    def __contains__(self, key: object) -> bool:
        return key in self._starts

    def __iter__(self) -> Iterator[Key]:
        return iter(self._starts)

    def __len__(self) -> int:
        return len(self._starts)


def read_dbc(path: Path) -> tuple[str, DbcTable]:
    """A file's name in `DBC_TABLES`, and its records. Its header is checked before the rest is read."""
    with blamed_on(str(path)), opened(path) as file:
        header = file.peek(HEADER.size)[: HEADER.size]
        name = known_name(path.name) or _name_by_content(path, header)
        size = os.fstat(file.fileno()).st_size
        check_header(name, header, size)
        return name, DbcTable(name, file.read(size))


def _name_by_content(path: Path, header: bytes) -> str:
    """Takes a copy under another name, such as Spell-new.dbc, for the file that has as many fields."""
    fields = HEADER.unpack(header)[2] if len(header) == HEADER.size else 0
    for name, table in DBC_TABLES.items():
        is_named = name.lower().removesuffix(".dbc") in path.name.lower()
        if fields == len(LAYOUTS[table]) and (is_named or table == "spell_dbc"):
            return name
    raise ScenarioError("", f"is none of the files that are read: {', '.join(DBC_TABLES)}.")


def check_header(name: str, header: bytes, size: int) -> None:
    """Refuses a file that is cut, is of another client, or whose header does not fit its `size` in bytes."""
    if not header.startswith(b"WDBC"):
        raise ScenarioError("", "is not a DBC file of 3.3.5a, which starts with WDBC; extract it again.")
    if len(header) < HEADER.size:
        raise ScenarioError("", "is cut short within its header; copy it again.")
    _, records, fields, record_size, strings_size = HEADER.unpack_from(header)
    wanted = len(LAYOUTS[DBC_TABLES[name]])
    if fields != wanted or record_size != 4 * wanted:
        problem = (
            f"has {fields:,} fields in {record_size:,} bytes, where the {name} of 3.3.5a has {wanted} in {4 * wanted}"
        )
        raise ScenarioError("", f"{problem}; use the file of build 12340.")
    promised = HEADER.size + records * record_size + strings_size
    if promised != size:
        fault = "is cut short, or its header is wrong" if size < promised else "is longer than its header says"
        raise ScenarioError("", f"{fault}: it has {size:,} bytes, not {promised:,}; copy or export it again.")
    if size > LARGEST_DBC:
        raise ScenarioError("", f"is larger than {LARGEST_DBC // 1_000_000} MB, the limit for such a file.")
    if records > MOST_RECORDS:
        raise ScenarioError("", f"has more than {MOST_RECORDS:,} records, the limit for such a file.")
