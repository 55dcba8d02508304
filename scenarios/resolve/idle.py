"""Finds tuning that cannot act, such as Claw's on a Wolf, by packing the scenario again without it."""

from collections.abc import Collection

from ..errors import ScenarioError
from . import Setup, set_up

_MOST_TRIED_ALONE = 20  # Each try costs as much as a few thousand timelines.


def idle_tuning_notes(setup: Setup) -> list[str]:
    keys = [key for key, value in setup.scenario.tuning.items() if value is not None]
    groups = [[key] for key in keys] if len(keys) <= _MOST_TRIED_ALONE else [keys]
    idle = [key for group in groups if _is_idle(setup, group) for key in group]
    named = ", ".join(idle) if len(idle) <= _MOST_TRIED_ALONE else f"all {len(idle):,} keys"
    return [f"The fight is the same without this tuning: {named}."] if idle else []


def _is_idle(setup: Setup, keys: Collection[str]) -> bool:
    others = {key: value for key, value in setup.scenario.tuning.items() if key not in keys}
    try:
        return set_up(setup.document, setup.scenario.model_copy(update={"tuning": others})).packed == setup.packed
    except ScenarioError:  # Another key needs it, as a minimum may need its maximum.
        return False
