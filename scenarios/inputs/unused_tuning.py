"""Finds tuning that cannot act, such as Claw's on a Wolf, by packing the scenario again without it."""

from collections.abc import Callable, Mapping
from typing import Any

from .errors import ScenarioError

_MOST_TRIED_ALONE = 20  # Each try costs as much as a few thousand timelines.

PacksAlike = Callable[[dict[str, Any]], bool]  # Whether this tuning, in place of the whole, packs the same fight.


def idle_notes(tuning: Mapping[str, Any], packs_alike: PacksAlike) -> list[str]:
    keys = [key for key, value in tuning.items() if value is not None]
    groups = [[key] for key in keys] if len(keys) <= _MOST_TRIED_ALONE else [keys]
    idle = [key for group in groups if _is_idle(tuning, group, packs_alike) for key in group]
    named = ", ".join(idle) if len(idle) <= _MOST_TRIED_ALONE else f"all {len(idle):,} keys"
    return [f"The fight is the same without this tuning: {named}."] if idle else []


def _is_idle(tuning: Mapping[str, Any], keys: list[str], packs_alike: PacksAlike) -> bool:
    try:
        return packs_alike({key: value for key, value in tuning.items() if key not in keys})
    except ScenarioError:  # Another key needs it, as a minimum may need its maximum.
        return False
