"""Finds tuning that cannot act, such as Claw's on a Wolf, by packing the scenario again without it."""

from collections.abc import Mapping
from typing import Any, Protocol

from .errors import ScenarioError
from .notes import Kind, Note

_MOST_TRIED_ALONE = 20  # Each try costs as much as a few thousand timelines.


class TunedFight(Protocol):
    """A scenario of any kind that can be packed again under other tuning."""

    @property
    def tuning(self) -> Mapping[str, Any]: ...

    @property
    def packed(self) -> object:
        """Its plan. Two plans are equal only if they give the same fights."""

    def packed_with(self, tuning: dict[str, Any]) -> object:
        """Its plan with this tuning in place of its own."""


def unused_tuning_notes(fight: TunedFight, *others: TunedFight) -> list[Note]:
    """One note that names the tuning keys that change nothing, or no note if every key acts.

    `others` share the fight's tuning, as the cells of a matrix do. A key is unused only if it changes none of them.
    """
    tuning = fight.tuning

    def changes_nothing(keys: list[str]) -> bool:
        rest = {key: value for key, value in tuning.items() if key not in keys}
        try:
            return all(each.packed_with(rest) == each.packed for each in (fight, *others))
        except ScenarioError:  # Another key needs them, as a minimum may need its maximum.
            return False

    keys = [key for key, value in tuning.items() if value is not None]
    if len(keys) <= _MOST_TRIED_ALONE:
        named = ", ".join(key for key in keys if changes_nothing([key]))
    else:
        named = f"all {len(keys):,} keys" if changes_nothing(keys) else ""
    if not named:
        return []
    return [Note(Kind.UNUSED, f"The fight is the same without this tuning: {named}.", subject="tuning")]
