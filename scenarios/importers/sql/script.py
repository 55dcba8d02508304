"""Splits a script into statements as the mysql client does, so that one bad statement spoils no other."""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.files import opened, read_text, streamed

STRING = r"""'[^'\\]*+(?:(?:\\.|'')[^'\\]*+)*+'|"[^"\\]*+(?:(?:\\.|"")[^"\\]*+)*+\""""
QUOTED = rf"{STRING}|`[^`]*+`"

_LARGEST_TYPED = 16_000_000  # Bytes. A larger file is a dump, which is read a block at a time.
_LONGEST_STATEMENT = 64_000_000  # Characters. By default, MySQL takes no more.
_BLOCK_CHARACTERS = 4_000_000
_DELIMITER = re.compile(r"delimiter[ \t]+(\S{1,16})[^\n]*", re.IGNORECASE)
# Between statements, the client needs no space after two dashes.
_BETWEEN = re.compile(r"(?:[\s;]++|(?:--|#)[^\n]*+|/\*(?!!).*?\*/)*+", re.DOTALL)
_QUOTED = re.compile(QUOTED, re.DOTALL)
_NEVER_CLOSED = "a quote or a comment is never closed, which hides the rest of the file"
# Any other word that touches the end of a text means that an apostrophe ended the text too soon.
_AFTER_TEXT = re.compile(
    "(?:and|or|xor|where|when|then|else|end|as|from|on|in|is|not|like|set|limit|order|group|union|collate|escape|"
    r"comment|null|default|after|engine|character|row_format)\b",
    re.IGNORECASE,
)
# AzerothCore's updates until April 2022 stand between these comments, in a procedure that guards their order.
_WRAPPER_START = re.compile(r"^--+ *START UPDATING QUERIES", re.MULTILINE)
_WRAPPER_END = re.compile(r"^--+ *END UPDATING QUERIES", re.MULTILINE)


class Piece(NamedTuple):
    """The text of one statement."""

    line: int
    text: str  # Without its comments.
    flaw: str = ""  # Why it is no valid SQL, if its quotes alone show that.


class Script:
    """The statements of a file, which may be gone through more than once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = path.name
        is_dump = os.path.isfile(path) and os.path.getsize(path) > _LARGEST_TYPED
        self._text = None if is_dump else _unwrapped(read_text(path, _LARGEST_TYPED))

    def __iter__(self) -> Iterator[Piece]:
        if self._text is not None:
            yield from split([self._text])
            return
        with blamed_on(str(self.path)), opened(self.path) as file:
            yield from split(_blocks(streamed(file)))


def _blocks(text: TextIO) -> Iterator[str]:
    """A dump in blocks of whole lines."""
    while block := text.read(_BLOCK_CHARACTERS):
        rest_of_line = text.readline(_LONGEST_STATEMENT)
        if len(rest_of_line) == _LONGEST_STATEMENT:
            raise _too_long("a line")
        yield block.lstrip("\ufeff") + rest_of_line


def _too_long(what: str) -> ScenarioError:
    limit = f"over {_LONGEST_STATEMENT // 1_000_000} million characters, which MySQL would refuse"
    return ScenarioError("", f"has {what} of {limit}; close any open quote, or dump it in shorter statements.")


def _unwrapped(script: str) -> str:
    """The real statements of an update in the old wrapper, on the lines that they had."""
    start = _WRAPPER_START.search(script) if "version_db_world" in script else None
    if not (start and (end := _WRAPPER_END.search(script, start.end()))):
        return script
    return "\n" * script.count("\n", 0, start.start()) + script[start.start() : end.end()]


def split(blocks: Iterable[str]) -> Iterator[Piece]:
    """The statements of a script that comes in blocks of whole lines."""
    blocks = iter(blocks)
    script = next(blocks, "")
    delimiter = ";"
    position = 0
    counted_to = 0  # The position that `line` is of.
    line = 1
    while True:
        start = _BETWEEN.match(script, position).end()  # type: ignore[union-attr]
        line += script.count("\n", counted_to, start)
        counted_to = start
        if command := _DELIMITER.match(script, start):
            delimiter = command[1]
            position = command.end()
            continue
        text, flaw, end = _statement(script, start, delimiter)
        if end is None and (block := next(blocks, "")):
            if len(script) - start > _LONGEST_STATEMENT:
                raise _too_long(f"at line {line:,} a statement")
            script = script[start:] + block
            position = counted_to = 0
            continue
        if text:
            yield Piece(line, text, flaw)
        if end is None:
            return
        position = end


@functools.cache
def _tokens(delimiter: str) -> re.Pattern[str]:
    """Matches a run of plain SQL and whole texts, and whatever ends the run. Long runs make a dump quick to read."""
    end = re.escape(delimiter)
    first = re.escape(delimiter[0])
    plain = rf"""[^'"`#/\-{first}]++|(?:{STRING})(?!\w)|`[^`]*+`|(?!{end}|/\*|--(?:\s|\Z))[/\-{first}]"""
    return re.compile(
        rf"(?P<plain>(?:{plain})*+)(?:(?P<end>{end})|(?P<touched>{STRING})|/\*!\d*+(?P<versioned>.*?)\*/"
        r"|(?P<comment>/\*.*?\*/|(?:#|--)[^\n]*)|(?P<last>\Z))?",
        re.DOTALL,
    )


def _statement(script: str, position: int, delimiter: str) -> tuple[str, str, int | None]:
    """A statement's text, its flaw, and where the next starts. That is None if the script ends first."""
    parts = []
    flaw = ""
    while True:
        token = _tokens(delimiter).match(script, position)
        assert token
        parts.append(token["plain"])
        position = token.end()
        if token["end"] or token["last"] is not None:
            return "".join(parts).strip(), flaw, position if token["end"] else None
        if token["touched"]:
            parts.append(token["touched"])
            if not flaw and not _AFTER_TEXT.match(script, position):
                flaw = f"the text {token['touched'][-40:]} runs into a word; write an apostrophe in a text as ''"
        elif token["comment"] or token["versioned"] is not None:
            parts.append(f" {token['versioned'] or ''} ")  # MySQL runs what stands in /*! ... */.
        else:
            return "".join([*parts, script[position:]]).strip(), _NEVER_CLOSED, None


def without_strings(text: str) -> str:
    """A statement with its strings emptied, so that a search finds only SQL. Quoted names stay."""
    return _QUOTED.sub(lambda quoted: quoted[0] if quoted[0][0] == "`" else "''", text)
