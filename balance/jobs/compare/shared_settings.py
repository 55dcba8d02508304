"""The overrides that say what to measure. They hold for both sides of a comparison, not for the candidate alone."""

from collections.abc import Mapping
from typing import Any

from ...reports.comparison.data import Run
from ...runtime.provenance import versions
from ...scenarios.game.database import GameData
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.fields import flattened
from .sides import Entry

_MEASURING_KEYS = ("metric", "counts", "fight.burst_window_s")
_HEALTH_KEY = "target.health"


def shared_with_base(changes: Mapping[str, Any], base: Entry, game: GameData) -> dict[str, Any]:
    """Those of the user's overrides that the base takes too. It takes a health only if it needs one.

    A stored base must be simulated again to take any, so it is refused if that would not give its own fights.
    """
    written = flattened(base.provenance.scenario | {"metric": base.metric} if isinstance(base, Run) else base.data)
    keys = list(_MEASURING_KEYS)
    if changes.get("metric") == "time_to_kill_s" and _HEALTH_KEY not in written:
        keys.append(_HEALTH_KEY)
    shared = {key: changes[key] for key in keys if key in changes and changes[key] != written.get(key)}
    if shared and isinstance(base, Run) and not _can_run_again(base, game):
        problem = "cannot be set on a base that another engine or server stored; store the base with it, or remove it."
        raise ScenarioError(next(iter(shared)), problem, base.provenance.name)
    return shared


def _can_run_again(stored: Run, game: GameData) -> bool:
    today = versions(game)
    return all(stored.provenance.versions.get(part) == today[part] for part in ("engine", "data"))
