"""Reading the files that users hand in, as editors and Windows really save them."""

import io
import json
import os
import re
import stat
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import ScenarioError, blamed_on, shown
from .names import snake

LARGEST_FILE = 4_000_000  # Bytes.
DEEPEST = 12
LONGEST_KEY = 200
PRESETS = Path(__file__).parents[1] / "presets"
MOST_VALUES = 20_000  # In one section, other than `sweep`, which has limits of its own.

_SAMPLE_BYTES = 32  # A few characters tell which Unicode it is. More might reach the zeros that a crash leaves.
_LARGEST_WHOLE = 10**100
_WITHOUT_WAITING = getattr(os, "O_NONBLOCK", 0)
# tomllib takes time and memory that grow as the square of a key's parts.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")
# A TOML value that starts with a letter, and is not one of TOML's own words.
_BARE_WORD = re.compile(r"""^[ \t]*+[\w."-]++[ \t]*+=[ \t\[]*+(?!(?:true|false|inf|nan)\b)[^\W\d]""", re.MULTILINE)
# Left to choose among all encodings, the library takes short Western texts for others.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_ENCODINGS = ("ascii", *_UNICODE, "cp1252")
_NOT_TEXT = "is not a text file; save it as plain text in UTF-8."


def _encoding_of(content: bytes, among: tuple[str, ...]) -> str:
    """The encoding that a text was saved in. Bytes that are in none count as damaged UTF-8."""
    import chardet  # Takes a tenth of a second, which a bundled preset need not wait for.

    found = chardet.detect(content, include_encodings=among, no_match_encoding="utf-8", max_bytes=len(content) + 1)
    return found["encoding"] or "utf-8"


def streamed(file: io.BufferedReader) -> io.TextIOWrapper:
    """The text of a file that may be too large to hold, such as a log or a dump. Its start tells the encoding."""
    return io.TextIOWrapper(file, _encoding_of(file.peek()[:_SAMPLE_BYTES], _UNICODE), errors="replace")


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    """Opens a file, or a pipe that something is writing to. Anything else might never end."""
    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _WITHOUT_WAITING)) as file:
            if _WITHOUT_WAITING:
                os.set_blocking(file.fileno(), True)
            mode = os.fstat(file.fileno()).st_mode
            if not (stat.S_ISREG(mode) or (stat.S_ISFIFO(mode) and file.peek(1))):
                raise ScenarioError("", "is a device, or a pipe with nothing in it; name a file.")
            yield file
    except ScenarioError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ScenarioError("", f"cannot be read ({reason}); check the path.") from None


def read_text(path: Path, largest: int = LARGEST_FILE) -> str:
    """The text of a file of at most `largest` bytes, with plain newlines and plain spaces."""
    with blamed_on(str(path)):
        with opened(path) as file:
            content = file.read(largest + 1)
        if len(content) > largest:
            raise ScenarioError("", f"is larger than {largest // 1_000_000} MB, the limit for such a file.")
        return content.decode() if path.is_relative_to(PRESETS) else text_of(content)


def text_of(content: bytes) -> str:
    """A file's bytes as text, with plain newlines and plain spaces."""
    content = content.rstrip(b"\x1a")  # Some Windows tools end a file with Ctrl-Z.
    text = content.decode(_encoding_of(content, _ENCODINGS), errors="replace")
    if "\0" in text:
        raise ScenarioError("", _NOT_TEXT)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return text.lstrip("\ufeff").rstrip("\x1a")


def read_document(path: Path) -> dict[str, Any]:
    text = read_text(path)
    with blamed_on(str(path)):
        return parse_document(text, as_json=path.suffix.lower() == ".json")


def parse_document(
    text: str, as_json: bool = False, deepest: int = DEEPEST, most_values: int = MOST_VALUES
) -> dict[str, Any]:
    """Parses TOML, or JSON if `as_json` is true or the text starts with a brace."""
    as_json = as_json or text.lstrip().startswith("{")
    if not as_json and _ENDLESS_KEY.search(text):
        raise _too_deep(deepest)
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats) if as_json else tomllib.loads(text)
    except RecursionError:
        raise _too_deep(deepest) from None
    except ScenarioError:
        raise
    except ValueError as error:
        language = "JSON" if as_json else "TOML"
        raise ScenarioError("", f"is not valid {language}: {error}. {_syntax_cure(text, error)}") from None
    if not isinstance(document, dict):
        raise ScenarioError("", 'should hold one object, such as {"pet": {"family": "cat"}}.')
    check_size(document, deepest, most_values)
    return document


def check_size(document: Mapping[Any, Any], deepest: int = DEEPEST, most_values: int = MOST_VALUES) -> None:
    """Refuses a document that is too large or too deep for later steps to walk through, and to quote."""

    def count_values(node: Any, depth: int) -> int:
        if depth > deepest:
            raise _too_deep(deepest)
        if isinstance(node, int) and abs(node) > _LARGEST_WHOLE:
            raise ScenarioError("", "holds a number of over 100 digits; shorten it.")
        if isinstance(node, Mapping):
            check_keys(node)
            node = list(node.values())
        return 1 + sum(count_values(item, depth + 1) for item in node) if isinstance(node, list | tuple) else 1

    if len(document) > most_values:
        raise ScenarioError("", f"holds more than {most_values:,} keys; remove some.")
    check_keys(document)
    for key, section in document.items():
        if count_values(section, 1) > most_values and snake(str(key)) != "sweep":
            raise ScenarioError(str(key), f"holds more than {most_values:,} values; remove some.")


def check_keys(table: Mapping[Any, Any]) -> None:
    for key in table:
        if len(str(key)) > LONGEST_KEY:
            raise ScenarioError(shown(key), f"is longer than {LONGEST_KEY} characters; shorten it.")


def _too_deep(deepest: int) -> ScenarioError:
    return ScenarioError("", f"nests more than {deepest} levels deep, which no key needs.")


def _syntax_cure(text: str, error: ValueError) -> str:
    if "“" in text or "”" in text:
        return 'Replace curly quotes with straight ones (").'
    if text.lstrip().startswith("```"):
        return "Remove the ``` lines around it."
    if isinstance(error, json.JSONDecodeError):
        return "JSON allows no comments and no comma before a closing bracket." if text.strip() else "It is empty."
    if _BARE_WORD.search(text):
        return 'Put text in quotes, as in family = "cat", and write true and false in lower case.'
    return "Correct that line."


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ScenarioError(key, "is given twice; remove one.")
        table[key] = value
    return table
