"""The overrides that say what to measure. They hold for both sides of a comparison, not for the candidate alone."""

from collections.abc import Mapping
from typing import Any

from ...reports.comparison.data import Run
from ...scenarios.inputs.fields import flattened
from .sides import Entry

_MEASURING_KEYS = ("metric", "counts", "fight.burst_window_s")
_HEALTH_KEY = "target.health"


def shared_with_base(changes: Mapping[str, Any], base: Entry) -> dict[str, Any]:
    """Those of the user's overrides that the base takes too. It takes a health only if it needs one."""
    keys = list(_MEASURING_KEYS)
    written = base.provenance.scenario if isinstance(base, Run) else base.data
    if changes.get("metric") == "time_to_kill_s" and _HEALTH_KEY not in flattened(written):
        keys.append(_HEALTH_KEY)
    return {key: changes[key] for key in keys if key in changes}
