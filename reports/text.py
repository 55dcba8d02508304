"""Wording shared by the terminal, the charts and the pages."""

import re

# C0 and C1 controls drive terminals, direction overrides reorder what follows them,
# and lone surrogates (from undecodable file names) cannot be encoded.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile("[\t\n\r\u2028\u2029]+")
_MINOR_WORDS = frozenset({"of", "the", "and", "for", "in", "on", "to"})


def plain(text: object) -> str:
    """Return `text` on one line, with a replacement mark for anything that is not for reading."""
    return _UNPRINTABLE.sub("\ufffd", _BREAKS.sub(" ", str(text)))


def title(name: object) -> str:
    """Spell a snake_case game name as the game does: `call_of_the_wild` is Call of the Wild."""
    words = re.split("[_.]", plain(name))
    return " ".join(
        word if position and word in _MINOR_WORDS else word[:1].upper() + word[1:]
        for position, word in enumerate(words)
    )


def counted(count: int, noun: str) -> str:
    """Return "1 timeline" or "10,000 timelines"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, width: int) -> str:
    """Cut `text` to `width` characters, marking the cut."""
    return text if len(text) <= width else text[: width - 1] + "…"
