"""Share links: a protobuf message, compressed, in base64 after the `#`."""

import base64
import binascii
import functools
import re
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from ...game.database import GameData
from ...inputs.errors import ScenarioError

# What a link may leave out, by the letter that lists it.
CATEGORIES = {
    "g": "gear",
    "t": "talents and glyphs",
    "r": "rotation",
    "c": "consumables",
    "m": "race, professions and pet",
    "x": "buffs and debuffs",
    "e": "encounter",
}
_LONGEST = 100_000  # Characters. A hunter's has about 900.
_LARGEST_MESSAGE = 1_000_000  # Bytes.
_AGAIN = "in wowsims' simulator for one player, choose Export, then Link, and copy all of it."
_PACKAGE = "wowsims"


class Link(NamedTuple):
    settings: dict[str, Any]  # As Export, JSON would give them.
    categories: str  # The letters of those that it holds.


def is_link(text: str) -> bool:
    return bool(re.match(r"\s*<?(https?://|wowsims\.github\.io/)", text, re.IGNORECASE))


def read_link(text: str, game: GameData) -> Link:
    """The settings in a link. Nothing is fetched."""
    from google.protobuf import json_format, message

    if len(text) > _LONGEST:
        raise ScenarioError("", f"is over {_LONGEST:,} characters long, which no player's link is; {_AGAIN}")
    try:
        url = urlsplit("".join(text.split()).strip("<>"))  # Mail and chat wrap long links.
    except ValueError:
        raise ScenarioError("", f"is not a link; {_AGAIN}") from None
    if "raid" in url.path.split("/"):
        raise ScenarioError("", f"holds a whole raid; {_AGAIN}")
    if other := re.match(r"/(cata|mop|tbc|sod|classic)/", url.path):
        raise ScenarioError("", f"is from the {other[1]} simulator; only wowsims' wotlk one is read.")
    if not url.fragment:
        raise ScenarioError("", f"holds no settings after a #; {_AGAIN}")
    settings = _settings_class(game)()
    try:
        settings.ParseFromString(_inflated(unquote(url.fragment)))
    except (message.DecodeError, RecursionError):
        raise ScenarioError("", f"does not hold a player's settings; {_AGAIN}") from None
    listed = parse_qs(url.query).get("i")
    return Link(json_format.MessageToDict(settings), listed[0] if listed else "".join(CATEGORIES))


def _inflated(payload: str) -> bytes:
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(base64.b64decode(payload + "=="), _LARGEST_MESSAGE)
    except (binascii.Error, ValueError, zlib.error):
        raise ScenarioError("", f"is cut short or damaged; {_AGAIN}") from None
    if len(content) == _LARGEST_MESSAGE:
        raise ScenarioError("", f"unpacks to over {_LARGEST_MESSAGE:,} bytes, which no player's link does; {_AGAIN}")
    if not inflater.eof:
        raise ScenarioError("", f"is cut short; {_AGAIN}")
    return content


@functools.lru_cache(maxsize=2)
def _settings_class(game: GameData) -> Any:
    """The class of a link's message, built from the table of field numbers."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    table = game.table("wowsims_messages")
    file = descriptor_pb2.FileDescriptorProto(name=f"{_PACKAGE}.proto", package=_PACKAGE, syntax="proto3")
    for name, choices in table["enums"].items():
        # Two enums in one scope may not have a choice of the same name, so each gets a message to stand in.
        enum = file.message_type.add(name=name).enum_type.add(name="Choice")
        for number, choice in choices:
            enum.value.add(name=choice, number=number)
    for name, fields in table["messages"].items():
        _add_fields(file.message_type.add(name=name), fields, table["enums"])
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(f"{_PACKAGE}.IndividualSimSettings"))


def _add_fields(message: Any, fields: Iterable[tuple[int, str, str]], enums: Iterable[str]) -> None:
    for number, name, written_type in fields:
        field = message.field.add(name=name, number=number)
        field.label = field.LABEL_REPEATED if written_type.endswith("[]") else field.LABEL_OPTIONAL
        type_name = written_type.removesuffix("[]")
        if type_name.islower():
            field.type = getattr(field, f"TYPE_{type_name.upper()}")
        elif type_name in enums:
            field.type = field.TYPE_ENUM
            field.type_name = f".{_PACKAGE}.{type_name}.Choice"
        else:
            field.type = field.TYPE_MESSAGE
            field.type_name = f".{_PACKAGE}.{type_name}"
