"""The one error that bad input raises."""

import difflib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Greedy, as a password may hold any character. A path object leaves one slash of the two.
_PASSWORD = re.compile(r"(?is)((?:mysql|mariadb)[\w+]*:/+[^:/\s]*):(?!(?-i:PASSWORD)@).*@|(\bpass(?:word|wd)?=)[^&\s]+")


def without_passwords(text: str) -> str:
    """A text without the password of any database URL in it."""
    return _PASSWORD.sub(lambda found: f"{found[1]}@" if found[1] else f"{found[2]}…", text)


class ScenarioError(ValueError):
    """Bad input. The message names the file, the key and the cure.

    Attributes
    ----------
    key : str
        The dotted key or the option that is at fault, or "" if it is the whole file.
    problem : str
        What is wrong with it, and the cure.
    source : str
        The file or preset, or "" if there is none.
    """

    def __init__(self, key: str, problem: str, source: str = "") -> None:
        self.key = without_passwords(key)
        self.problem = without_passwords(problem)
        self.source = without_passwords(source)
        super().__init__(self.key, self.problem, self.source)

    def __str__(self) -> str:
        return _CONTROLS.sub("\ufffd", ": ".join(filter(None, (self.source, self.key, self.problem))))


@contextmanager
def blamed_on(source: str) -> Iterator[None]:
    """Names the file in any error from within that does not name one yet. The error keeps its type."""
    try:
        yield
    except ScenarioError as error:
        raise type(error)(error.key, error.problem, error.source or source) from None


def shown(value: object) -> str:
    """A user's value, short enough to quote."""
    text = without_passwords(repr(value))
    return text if len(text) <= 60 else text[:59] + "…"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that a misspelt word most likely means, if any is close to it."""
    spellings = {choice.lower(): choice for choice in sorted(choices)}
    close = difflib.get_close_matches(word[:80].lower(), spellings, n=1, cutoff=0.6)
    return spellings[close[0]] if close else None


def suggestion(
    word: str, choices: Iterable[str], listing: str = "", otherwise: str = "", lead: str = "choose from"
) -> str:
    """A cure for an unknown word: the nearest choice, or else `lead` and then all of them.

    Where they are many, it is the topic of `petbalance list` that `listing` names, or else `otherwise`.
    """
    known = sorted(set(choices))
    if (close := nearest(word, known)) is not None:
        return f"did you mean {close}?"
    if not known:
        return "there is none to choose from."
    if listing and len(known) > 12:
        return f"see `petbalance list {listing}`."
    if otherwise and len(known) > 20:
        return otherwise
    return f"{lead} {', '.join(known)}."


def needs_extra(library: str, extra: str) -> str:
    """The end of an error about an optional library that is not installed."""
    return f'needs {library}; install it with: pip install "petbalance[{extra}]"'
