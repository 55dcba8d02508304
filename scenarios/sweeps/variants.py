"""A table of variants, from CSV as a spreadsheet saves it: a row for each variant, and a column for each key."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..inputs.errors import ScenarioError, blamed_on, shown
from ..inputs.files import read_text
from ..inputs.names import snake
from ..inputs.overrides import parse_value
from .schema import MOST_KEYS, MOST_VARIANTS
from .values import canonical, last_part, takes_digits, typed

_NAME_COLUMNS = ("variant", "name", "label")
_REMARK_COLUMNS = ("note", "notes", "comment", "comments", "remark", "remarks", "description")
_LIST_KEYS = ("buffs", "debuffs", "glyphs", "abilities", "schools")
_TITLE_ROWS = 30
_HEADER_SEARCH_CHARS = 100_000
_DELIMITERS = ",;\t|"
# Digits may be grouped by the mark that is not the decimal one, by a space, or by an apostrophe.
_NUMBER = r"[-+]?(?:[1-9]\d{{0,2}}(?:[{group} '\u2019]\d{{3}})+|\d*)(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?"
_NUMBER_BY_DECIMAL_MARK = {
    ".": re.compile(_NUMBER.format(mark=".", group=","), re.ASCII),
    ",": re.compile(_NUMBER.format(mark=",", group="."), re.ASCII),
}


class _Row(NamedTuple):
    line: int  # The one on which it starts.
    cells: list[str]
    lines: Sequence[str] = ()  # As they are written. A quoted cell may run over several.


def read_variants(path: Path, sections: Collection[str]) -> dict[str, dict[str, Any]]:
    """Settings by variant. `sections` are the words that keys begin with, by which the header is found."""
    text = read_text(path)
    with blamed_on(str(path)):
        delimiter, header = _find_header(text, sections)
        below_header = (row for row in _rows(text, delimiter) if row.line > header.line)
        rows = list(itertools.islice(below_header, MOST_VARIANTS + 1))
        if len(rows) > MOST_VARIANTS:
            raise ScenarioError("", f"has more than {MOST_VARIANTS:,} rows; split it, or use [sweep.grid].")
        for row in (header, *rows):
            _check_quotes(row, delimiter, len(header.cells))
        name_column, keys = _columns(header)
        if not rows:
            raise ScenarioError("", "has a header but no variants; add a row for each.")
        marks = _decimal_marks([cell for row in rows for at, cell in enumerate(row.cells) if at in keys], delimiter)
        variants: dict[str, dict[str, Any]] = {}
        for number, row in enumerate(rows, 1):
            cells = {at: cell for at, cell in enumerate(row.cells) if cell}
            _check_row(row, header, cells)
            name = cells.get(name_column, f"variant {number}")
            if snake(name) in ("total", "totals", "sum"):
                raise ScenarioError(f"line {row.line}", "looks like a row of totals; remove it, or rename it.")
            if name in variants:
                raise ScenarioError(f"line {row.line}", f"repeats the name {shown(name)}; give each row its own.")
            variants[name] = {key: _value(key, cells[at], marks, row.line) for at, key in keys.items() if at in cells}
        return variants


def variants_of_table(columns: Sequence[Any], index: Sequence[Any], rows: Sequence[Sequence[Any]]) -> dict[str, Any]:
    """Settings by variant, from a frame's parts. Names come from a column as in a CSV file, or else from its index."""
    with blamed_on("variants"):
        name_column, keys = _columns(_Row(line=1, cells=[str(column) for column in columns]))
    if not rows:
        raise ScenarioError("variants", "has no rows; add one for each variant.")
    variants = {}
    for number, (label, row) in enumerate(zip(index, rows, strict=True), 1):
        name = label if isinstance(label, str) else f"variant {number}"
        if name_column >= 0 and row[name_column] is not None:
            name = str(row[name_column])
        if name in variants:
            raise ScenarioError("variants", f"repeats the name {shown(name)}; give each row its own.")
        values = {key: from_label(key, row[at]) for at, key in keys.items() if row[at] is not None}
        variants[name] = {key: value for key, value in values.items() if value != ""}
    return variants


def from_label(key: str, label: Any) -> Any:
    """The value that a frame's cell stands for. Text is read as in a CSV file, so "a, b" is a list of buffs."""
    return _value(key, label.strip(), {"."}, line=0) if isinstance(label, str) else typed(key, label)


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    lines = [*io.StringIO(text), "\n"]  # With the blank one, a quote left open in the last row spans lines too.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            stripped = [cell.strip().strip("\u200b").strip() for cell in cells]
            if any(stripped) and not stripped[0].startswith("```"):
                yield _Row(line=start + 1, cells=stripped, lines=lines[start : reader.line_num])
            start = reader.line_num
    except csv.Error as error:
        raise ScenarioError(f"line {start + 1}", f"is not valid CSV ({error}); check its quotes.") from None


def _check_quotes(row: _Row, delimiter: str, columns: int) -> None:
    """Refuses a row whose open quote has swallowed the rows below it, up to the end or to some other quote."""
    if len(row.lines) == 1:
        return
    if not _is_strict_csv(row.lines, delimiter) or any(_holds_a_row(cell, delimiter, columns) for cell in row.cells):
        raise ScenarioError(f"line {row.line}", "opens a quote that it does not close; close it, or remove it.")


def _is_strict_csv(lines: Sequence[str], delimiter: str) -> bool:
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _holds_a_row(cell: str, delimiter: str, columns: int) -> bool:
    """Whether a later line of a text has a part for every column, and a number among them."""
    if cell.startswith(("[", "{")):
        return False
    later_lines = (line.split(delimiter) for line in cell.splitlines()[1:])
    return any(len(parts) == columns > 1 and any(_readings(part) for part in parts) for parts in later_lines)


def _find_header(text: str, sections: Collection[str]) -> tuple[str, _Row]:
    """The delimiter and the header: the first row that names the most keys, under any delimiter."""

    def score(candidate: tuple[str, _Row]) -> int:
        names = [canonical(cell) for cell in candidate[1].cells if not re.search(f"[{_DELIMITERS}]", cell)]
        keys = sum(name.partition(".")[0] in sections and name not in _NAME_COLUMNS for name in names)
        has_names = any(name in _NAME_COLUMNS for name in names)
        return keys + 1 if keys and has_names else keys

    top = text[:_HEADER_SEARCH_CHARS]
    candidates = [(mark, row) for mark in _DELIMITERS for row in itertools.islice(_rows(top, mark), _TITLE_ROWS)]
    if not candidates or not score(best := max(candidates, key=score)):
        raise ScenarioError("", "has no header; begin it with a row such as: variant,pet.family,target.armor")
    return best


def _columns(header: _Row) -> tuple[int, dict[int, str]]:
    """The position of the variants' names, or -1 if they have none, and the key at each other position."""
    named = {at: canonical(cell) for at, cell in enumerate(header.cells) if cell and not cell.startswith("#")}
    if len(named) > MOST_KEYS:
        raise ScenarioError(f"line {header.line}", f"has over {MOST_KEYS} columns; remove some.")
    if twice := [name for name in named.values() if list(named.values()).count(name) > 1]:
        raise ScenarioError(f"line {header.line}", f"has the column {shown(twice[0])} twice; remove one.")
    name_column = next((at for at, name in named.items() if name in _NAME_COLUMNS), -1)
    return name_column, {at: name for at, name in named.items() if at != name_column and name not in _REMARK_COLUMNS}


def _check_row(row: _Row, header: _Row, cells: dict[int, str]) -> None:
    for at, cell in cells.items():
        if at >= len(header.cells) or not header.cells[at]:
            cure = "name its column, or put quotes around a value that holds a comma."
            raise ScenarioError(f"line {row.line}", f"has {shown(cell)} under no heading; {cure}")


def _readings(cell: str) -> dict[str, str]:
    """A cell's number in plain spelling, under each decimal mark that makes it one."""
    text = unicodedata.normalize("NFKC", cell).replace("\u2212", "-").removesuffix("%").strip()
    if not any(map(str.isdigit, text)):
        return {}
    fitting = (mark for mark, pattern in _NUMBER_BY_DECIMAL_MARK.items() if pattern.fullmatch(text))
    return {mark: re.sub(rf"[^-+\deE{mark}]", "", text).replace(",", ".") for mark in fitting}


def _decimal_marks(cells: list[str], delimiter: str) -> set[str]:
    """The decimal marks that the table's numbers leave possible. In a plain CSV file, 1.250 is one and a quarter."""
    proven = {mark for cell in cells if len(readings := _readings(cell)) == 1 for mark in readings}
    if not proven and delimiter != ";" and not any("," in cell and _readings(cell) for cell in cells):
        return {"."}
    return proven or {".", ","}


def _value(key: str, cell: str, marks: set[str], line: int) -> Any:
    if cell.startswith(("[", "{")):
        return parse_value(cell)
    if last_part(key) in _LIST_KEYS:
        return [] if snake(cell) == "none" else [item.strip() for item in re.split("[,;|\n]", cell) if item.strip()]
    readings = {} if takes_digits(key) else _readings(cell)
    numbers = {number for mark, number in readings.items() if mark in marks} or set(readings.values())
    if len(numbers) > 1:
        either = " or ".join(f"{float(number):g}" for number in sorted(numbers, key=float))
        raise ScenarioError(f"line {line}, {key}", f"{shown(cell)} could be {either}; write the one that you mean.")
    if numbers and cell.endswith("%") and not key.endswith("_pct"):
        raise ScenarioError(f"line {line}, {key}", f"is not a percentage; write {shown(cell)} as a plain number.")
    return typed(key, numbers.pop() if numbers else cell)
