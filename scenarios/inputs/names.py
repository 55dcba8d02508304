"""Names match whatever their case, spaces or punctuation."""

import functools
import re
import unicodedata
import zlib

_MINOR_WORDS = frozenset({"of", "the", "and", "for", "in", "on", "to"})


@functools.lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """The form in which two spellings of a game name are equal."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@functools.lru_cache(maxsize=4096)
def snake(name: str) -> str:
    """A key or a choice as the schema spells it."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold().replace("'", ""))


@functools.lru_cache(maxsize=4096)
def title(name: str) -> str:
    """A snake_case name as the game spells it. Reports import no scenario code, so they have a twin of this."""
    words = re.split("[_.]", name)
    return " ".join(
        word if position and word in _MINOR_WORDS else word[:1].upper() + word[1:]
        for position, word in enumerate(words)
    )


def stream(name: str) -> int:
    """A stable 31-bit id for a name's rolls, so that a spell rolls alike whatever else a scenario holds."""
    return zlib.crc32(name.encode(errors="replace")) >> 1
