"""Splits a script into statements as the mysql client does, so that one bad statement spoils no other."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|`[^`]*+`"""
_DELIMITER = re.compile(r"delimiter[ \t]+(\S{1,16})[^\n]*", re.IGNORECASE)
_BETWEEN = re.compile(r"[\s;]*")


class Piece(NamedTuple):
    """The text of one statement."""

    line: int
    text: str  # Without its comments.
    cut: bool  # A quote or a comment in it is never closed.


def _tokens(delimiter: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<end>{re.escape(delimiter)})|(?P<quoted>{_QUOTED})|/\*!\d*+(?P<versioned>.*?)\*/"
        r"|(?P<comment>/\*.*?\*/|#[^\n]*|--(?=\s|\Z)[^\n]*)|(?P<cut>['\"`]|/\*)",
        re.DOTALL,
    )


def split(script: str) -> Iterator[Piece]:
    tokens = _tokens(";")
    parts: list[str] = []  # Of the statement that is being read.
    position = 0
    counted_to = 0  # The position that `line` is of.
    line = 1
    while position < len(script):
        if not parts:
            position = _BETWEEN.match(script, position).end()  # type: ignore[union-attr]
            line += script.count("\n", counted_to, position)
            counted_to = position
            if command := _DELIMITER.match(script, position):
                tokens = _tokens(command[1])
                position = command.end()
                continue
            if script.startswith("--", position):  # Between statements, the client needs no space after it.
                line_end = script.find("\n", position)
                position = len(script) if line_end < 0 else line_end
                continue
        token = tokens.search(script, position)
        if token is None or token["cut"]:
            if text := "".join([*parts, script[position:]]).strip():
                yield Piece(line, text, cut=token is not None)
            return
        # MySQL runs what stands in /*! ... */.
        kept = script[position : token.start()] + (token["quoted"] or f" {token['versioned'] or ''} ")
        if parts or kept.strip():
            parts.append(kept)
        position = token.end()
        if token["end"] and parts:
            yield Piece(line, "".join(parts).strip(), cut=False)
            parts = []
    if parts:
        yield Piece(line, "".join(parts).strip(), cut=False)


def without_strings(text: str) -> str:
    """A statement with its strings emptied, so that a search finds only SQL. Quoted names stay."""
    return re.sub(_QUOTED, lambda quoted: quoted[0] if quoted[0][0] == "`" else "''", text, flags=re.DOTALL)
