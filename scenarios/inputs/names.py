"""Names match whatever their case, spaces or punctuation."""

import functools
import re
import unicodedata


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
    first, *rest = re.split("[_.]", name)
    return " ".join(
        [first.capitalize(), *(word if word in ("of", "the", "for") else word.capitalize() for word in rest)]
    )
