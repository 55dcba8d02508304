"""Notes: what a result tells its reader beside its figures.

Code that needs to pick notes out goes by their `kind` and `subject`, never by their wording.
"""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    ASSUMPTION = auto()  # A number or a rule that no source gives.
    NOT_MODELLED = auto()  # Something in the game that is not simulated.
    LEFT_OUT = auto()  # Spells that the rule set in force does not simulate.
    NO_EFFECT = auto()  # Buffs, talents and glyphs that change nothing for this pet.
    UNUSED = auto()  # A key that the user wrote, and that cannot act here.
    ILLEGAL = auto()  # A build that the game would refuse.
    ADVICE = auto()  # Anything else that is worth knowing.


class Note(NamedTuple):
    kind: Kind
    text: str
    subject: str = ""  # The scenario key or the row that it is about, if there is just one.


class Notes:
    """Collects notes in the order that they arise, each once."""

    def __init__(self) -> None:
        self._by_text: dict[str, Note] = {}

    def add(self, kind: Kind, text: str, subject: str = "") -> None:
        self._by_text.setdefault(text, Note(kind, text, subject))

    def extend(self, notes: Iterable[Note]) -> None:
        for note in notes:
            self._by_text.setdefault(note.text, note)

    def __iter__(self) -> Iterator[Note]:
        return iter(self._by_text.values())


def texts(notes: Iterable[Note]) -> list[str]:
    """Notes as results store and print them."""
    return [note.text for note in notes]


UNUSED_SWEEP = Note(Kind.UNUSED, "The sweep table is not used here: run it with `petbalance sweep`.", subject="sweep")
