"""What the user has chosen and edited on a page, and the way back through those edits."""

from __future__ import annotations

import time
from collections import deque
from typing import Annotated, Any, Self
from urllib.parse import quote_plus

from pydantic import Field, model_validator

from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.inputs.fields import Level, Name, Table, Text, validated
from ..scenarios.inputs.files import parse_document

_MOST_UNDOS = 200
_MOST_EDITS = 500
_LONGEST_ADDRESS = 50_000  # Characters. The server drops a request whose head has over 65,536.
_ONE_MOVE_S = 1.0  # Changes to one key that follow each other this closely are one drag of a slider.

TunedValue = bool | int | float | Annotated[str, Field(max_length=200)] | list[int | float | Name]


class Choices(Table):
    """All that decides what a page shows. A choice that is None leaves the scenario as it is written."""

    scenario: Text  # A name in the workbench's library, and never a path.
    rules: Name | None = None
    family: Name | None = None
    level: Level | None = None
    gear: Name | None = None
    tuning: Annotated[dict[Name, TunedValue], Field(max_length=_MOST_EDITS)] = {}

    @model_validator(mode="after")
    def _fits_the_address(self) -> Self:
        if len(quote_plus(self.to_text())) > _LONGEST_ADDRESS:
            raise ValueError(f"the edits need an address of over {_LONGEST_ADDRESS:,} characters; move some to a file")
        return self

    def changed(self, **fields: Any) -> Choices:
        return validated(Choices, self.model_dump() | fields)

    def with_edit(self, key: str, value: Any) -> Choices:
        """These choices with one tuning key set, or without it if the value is None."""
        tuning = {**self.tuning, key: value}
        return self.changed(tuning={name: each for name, each in tuning.items() if each is not None})

    @property
    def untouched(self) -> Choices:
        """The base: these choices with no edits."""
        return self.changed(tuning={})

    @property
    def settings(self) -> dict[str, Any]:
        """The choices other than the edits, as `--set` takes them."""
        by_key = {"rules": self.rules, "pet.family": self.family, "pet.level": self.level, "gear": self.gear}
        return {key: value for key, value in by_key.items() if value is not None}

    @property
    def edits(self) -> dict[str, Any]:
        """The edits, as the dotted keys of a patch."""
        return {f"tuning.{key}": value for key, value in self.tuning.items()}

    def to_text(self) -> str:
        """The form in which they stand in the page's address, so that a reload keeps them."""
        return self.model_dump_json(exclude_defaults=True)

    @classmethod
    def from_text(cls, text: str) -> Choices:
        try:
            written = parse_document(text, as_json=True)
        except ScenarioError:
            raise ScenarioError("", "The edits in this address cannot be read; open the page without them.") from None
        return validated(cls, written)


class History:
    """The present choices, and those before them."""

    def __init__(self, first: Choices) -> None:
        self.present = first
        self._earlier = deque[Choices](maxlen=_MOST_UNDOS)
        self._last_key = ""
        self._last_at_s = 0.0

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def record(self, choices: Choices, dragged_key: str = "") -> None:
        """Makes these the present choices. A whole drag of one key's slider is one step to undo."""
        now_s = time.monotonic()
        continues_drag = dragged_key and dragged_key == self._last_key and now_s - self._last_at_s < _ONE_MOVE_S
        if not continues_drag:
            self._earlier.append(self.present)
        self.present = choices
        self._last_key = dragged_key
        self._last_at_s = now_s

    def undo(self) -> None:
        if self._earlier:
            self.present = self._earlier.pop()
            self._last_key = ""
