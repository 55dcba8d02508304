"""Checksums of stored files. A file without one is from an older release, and is taken as it is.

Parquet's own page checksums would not do. They leave out the footer, and a result keeps its header there.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from typing import Any, BinaryIO

JSON_KEY = "checksum"
PARQUET_KEY = b"petbalance.checksum"

_DIGITS = 16
_PREFIX = b"sha256:"
BLANK = _PREFIX + b"0" * _DIGITS  # Keeps the checksum's place while a Parquet file is written.
_CHUNK_BYTES = 1 << 20
_TRAILER_BYTES = 8  # A Parquet file ends with the length of its footer, and then "PAR1".


def with_checksum(document: Mapping[str, Any]) -> dict[str, Any]:
    """A JSON object with the checksum of its other keys. Layout and line ends play no part in it."""
    content = {key: value for key, value in document.items() if key != JSON_KEY}
    as_read = json.loads(json.dumps(content))  # Keys that are numbers come back as text, and then sort differently.
    return content | {JSON_KEY: hashlib.sha256(json.dumps(as_read, sort_keys=True).encode()).hexdigest()[:_DIGITS]}


def json_file(document: Mapping[str, Any]) -> bytes:
    """The content of a stored JSON file."""
    return json.dumps(with_checksum(document), indent=1).encode()


def is_intact_json(document: Mapping[str, Any]) -> bool:
    return JSON_KEY not in document or document[JSON_KEY] == with_checksum(document)[JSON_KEY]


def seal_parquet(file: BinaryIO) -> None:
    """Replaces BLANK, in a finished Parquet file, with the checksum of all its other bytes."""
    place = _place_in_footer(file, BLANK)
    checksum = _checksum_around(file, place)
    file.seek(place)
    file.write(checksum)
    file.seek(0, os.SEEK_END)


def is_intact_parquet(file: BinaryIO, stated: bytes) -> bool:
    """Whether a Parquet file has the checksum that its metadata states."""
    return _checksum_around(file, _place_in_footer(file, stated)) == stated


def _place_in_footer(file: BinaryIO, checksum: bytes) -> int:
    """Where the checksum starts. The last match counts, as users' names come before it."""
    footer_end = file.seek(-_TRAILER_BYTES, os.SEEK_END)
    footer_bytes = int.from_bytes(file.read(4), "little")
    footer_start = file.seek(footer_end - footer_bytes)
    return footer_start + file.read(footer_bytes).rindex(checksum)


def _checksum_around(file: BinaryIO, place: int) -> bytes:
    digest = hashlib.sha256()
    file.seek(0)
    while chunk := file.read(min(_CHUNK_BYTES, place - file.tell())):
        digest.update(chunk)
    file.seek(place + len(BLANK))
    digest.update(file.read())
    return _PREFIX + digest.hexdigest()[:_DIGITS].encode()
