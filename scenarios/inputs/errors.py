"""The one error that bad input raises."""

import difflib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class ScenarioError(ValueError):
    """Bad input. The message names the file, the key and the cure."""

    def __init__(self, key: str, problem: str, source: str = "") -> None:
        super().__init__(key, problem, source)
        self.key, self.problem, self.source = key, problem, source

    def __str__(self) -> str:
        return _CONTROLS.sub("\ufffd", ": ".join(filter(None, (self.source, self.key, self.problem))))


@contextmanager
def blamed_on(source: str) -> Iterator[None]:
    """Names the file in any error from within that does not name one yet."""
    try:
        yield
    except ScenarioError as error:
        raise ScenarioError(error.key, error.problem, error.source or source) from None


def shown(value: object) -> str:
    """A user's value, short enough to quote."""
    text = repr(value)
    return text if len(text) <= 60 else text[:59] + "…"


def suggestion(word: str, choices: Iterable[str], listing: str = "", otherwise: str = "") -> str:
    """A cure for an unknown word: the nearest choice, else all of them.

    Where they are many, it is the topic of `petbalance list` that `listing` names, or else `otherwise`.
    """
    known = sorted(set(choices))
    spellings = {choice.lower(): choice for choice in known}
    if close := difflib.get_close_matches(word[:80].lower(), spellings, n=1, cutoff=0.6):
        return f"did you mean {spellings[close[0]]}?"
    if not known:
        return "there is none to choose from."
    if listing and len(known) > 12:
        return f"see `petbalance list {listing}`."
    return otherwise if otherwise and len(known) > 20 else f"choose from {', '.join(known)}."
