"""Reading the files that users hand in, as editors and Windows really save them."""

import codecs
import json
import tomllib
from pathlib import Path
from typing import Any

from .errors import ScenarioError, blamed_on

LARGEST_FILE = 4_000_000  # Bytes.
DEEPEST = 12

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(start: bytes) -> str:
    """The encoding of a file that begins with these bytes, if it is one of Unicode's."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if 0 in start[:2]:
        return "utf-16-le" if start[0] else "utf-16-be"
    return "utf-8-sig"


def decoded(content: bytes) -> str:
    """Text with plain newlines. What is not Unicode is taken as Western Windows text."""
    try:
        text = content.decode(encoding_of(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")
    if "\0" in text:
        raise ScenarioError("", "is not a text file; save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").lstrip("\ufeff").rstrip("\x1a")


def read_text(path: Path, largest: int = LARGEST_FILE) -> str:
    with blamed_on(str(path)):
        try:
            with path.open("rb") as file:
                content = file.read(largest + 1)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise ScenarioError("", f"cannot be read ({reason}); check the path.") from None
        if len(content) > largest:
            raise ScenarioError("", f"is larger than {largest // 1_000_000} MB, the limit for such a file.")
        return decoded(content)


def read_document(path: Path) -> dict[str, Any]:
    text = read_text(path)
    with blamed_on(str(path)):
        return parse_document(text, as_json=path.suffix.lower() == ".json")


def parse_document(text: str, as_json: bool = False) -> dict[str, Any]:
    """TOML, or JSON if it says so or looks it."""
    as_json = as_json or text.lstrip().startswith("{")
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats) if as_json else tomllib.loads(text)
    except RecursionError:
        raise _too_deep() from None
    except ScenarioError:
        raise
    except ValueError as error:
        raise ScenarioError(
            "", f"is not valid {'JSON' if as_json else 'TOML'}: {error}. {_cure(text, error)}"
        ) from None
    if not isinstance(document, dict):
        raise ScenarioError("", 'should hold one object, such as {"pet": {"family": "cat"}}.')
    check_depth(document)
    return document


def check_depth(value: Any, depth: int = 0) -> None:
    if depth > DEEPEST:
        raise _too_deep()
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            check_depth(item, depth + 1)


def _too_deep() -> ScenarioError:
    return ScenarioError("", f"nests more than {DEEPEST} levels deep, which no key needs.")


def _cure(text: str, error: ValueError) -> str:
    if "“" in text or "”" in text:
        return 'Replace curly quotes with straight ones (").'
    if text.lstrip().startswith("```"):
        return "Remove the ``` lines around it."
    if isinstance(error, json.JSONDecodeError):
        return "JSON allows no comments and no comma before a closing bracket." if text.strip() else "It is empty."
    if "Invalid value" in str(error):
        return 'Put text in quotes, as in family = "cat", and write true and false in lower case.'
    return "Correct that line."


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ScenarioError(key, "is given twice; remove one.")
        table[key] = value
    return table
