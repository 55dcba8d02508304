"""wowsims' table of items, gems and enchants. It is not ours to ship, so the user names a copy once, and we keep it."""

import gzip
import os
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError
from pydantic.alias_generators import to_camel

from ...inputs.errors import ScenarioError, blamed_on, shown, suggestion
from ...inputs.files import read_text, text_of
from ...inputs.names import folded

WHERE = "assets/database/db.json in https://github.com/wowsims/wotlk"
_LARGEST = 50_000_000  # Bytes. It has under 4 million.
_TIMEOUT_S = 30


class Entry(BaseModel):
    """An item, a gem or an enchant."""

    model_config = ConfigDict(alias_generator=to_camel, frozen=True)

    id: int = 0
    effect_id: int = 0
    name: str = ""
    type: int = 0
    hand_type: int = 0
    ilvl: int = 0
    unique: bool = False
    stats: Sequence[FiniteFloat] = ()
    color: int = 0
    gem_sockets: Sequence[int] = ()
    socket_bonus: Sequence[FiniteFloat] = ()
    set_name: str = ""
    ranged_weapon_type: int = 0
    weapon_damage_min: FiniteFloat = 0
    weapon_damage_max: FiniteFloat = 0
    weapon_speed: FiniteFloat = 0


class _File(BaseModel):
    items: list[Entry]
    gems: list[Entry]
    enchants: list[Entry]


class ItemTable(NamedTuple):
    items: dict[int, Entry]
    gems: dict[int, Entry]
    enchants: dict[int, Entry]  # By the id of their effect.

    def named(self, written: str, key: str) -> list[Entry]:
        """The item of this id, or all those of this name: an item's heroic form has the same one."""
        if written.strip().isdecimal() and len(written) < 12:
            found = [self.items[int(written)]] if int(written) in self.items else []
        else:
            found = [item for item in self.items.values() if folded(item.name) == folded(written)]
        if not found:
            names = dict.fromkeys(item.name for item in self.items.values())
            cure = "check its id." if written.strip().isdecimal() else suggestion(written, names)
            raise ScenarioError(key, f"the item table has no {shown(written)}; {cure}")
        return found


def kept_copy() -> Path:
    """Where the table that was last given is kept. The name holds the format's version, and gzip its checksum."""
    return platformdirs.user_data_path("petbalance") / "item-table-format-1.json.gz"


def as_kept(text: str) -> bytes:
    """The content of the kept copy."""
    return gzip.compress(text.encode(), compresslevel=1, mtime=0)


def _kept_text() -> str:
    try:
        with gzip.open(kept_copy(), "rt", encoding="utf-8") as file:
            return file.read(_LARGEST)
    except (OSError, EOFError, ValueError, zlib.error):
        raise ScenarioError("", f"is damaged; give --items a copy of {WHERE} again.") from None


def read_items(given: str | os.PathLike[str] | None) -> tuple[ItemTable | None, str]:
    """The table at a path or a URL, with its text to keep. Without either, the kept one if there is any, and ""."""
    if given == "none" or (given is None and not kept_copy().is_file()):
        return None, ""
    is_url = isinstance(given, str) and bool(re.match("https?://", given, re.IGNORECASE))
    source = kept_copy() if given is None else given
    with blamed_on(str(source)):
        if given is None:
            text = _kept_text()
        else:
            text = _downloaded(str(given)) if is_url else read_text(Path(given), _LARGEST)
        try:
            file = _File.model_validate_json(text)
        except ValidationError as failure:
            error = failure.errors(include_url=False, include_input=False)[0]
            cause = ": ".join(filter(None, (".".join(map(str, error["loc"])), error["msg"])))
            problem = f"is not wowsims' item table ({cause}); give --items a raw copy of {WHERE}"
            raise ScenarioError("", problem) from None
    table = ItemTable(
        items={item.id: item for item in file.items},
        gems={gem.id: gem for gem in file.gems},
        enchants={enchant.effect_id: enchant for enchant in file.enchants},
    )
    return table, "" if given is None else text


def _downloaded(url: str) -> str:
    import http.client
    import urllib.request

    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_S) as response:
            content: Any = response.read(_LARGEST + 1)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise ScenarioError("", f"cannot be fetched ({error}); download it, and give its path.") from None
    if len(content) > _LARGEST:
        raise ScenarioError("", f"is larger than {_LARGEST // 1_000_000} MB, which the item table is not.")
    return text_of(content)
