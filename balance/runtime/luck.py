"""What a pet scenario's rolls mean for an estimate: its controls, and the procs that a short run may never see."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

from ..kernels import vocabulary as v
from ..reports.common.controls import Luck
from ..scenarios.timeline.plan import Packed

_PROCS_TO_BE_SURE = 5  # A proc that is expected so often goes unseen in under one run in a hundred.


def per_planned_second(luck: Luck, settings: v.Settings) -> Luck:
    """Scales the kernel's sums, in place, to suit figures per second where fights differ in length.

    The divisor is the length that was drawn before the pull. The real one may depend on the rolls, and would bias them.
    """
    if settings.shortest_ms < settings.longest_ms:
        mean_ms = (settings.shortest_ms + settings.longest_ms) / 2
        luck[v.LENGTH_LUCK + 1 :] *= mean_ms / (mean_ms + luck[v.LENGTH_LUCK])
    return luck


def timelines_for_rare_procs(packed: Packed, casts: Sequence[float], crits: Sequence[float]) -> int:
    """How many timelines it takes to be sure of having seen each proc. `casts` and `crits` are means, by ability.

    A sample cannot show that it lacks an event, but the plan can.
    """
    per_timeline: dict[tuple[int, int], float] = defaultdict(float)
    for row, row_casts, row_crits in zip(packed.tables["abilities"], casts, crits, strict=True):
        for proc in packed.tables["procs"][row.first_proc : row.end_proc]:
            triggers = row_crits if proc.on == v.CRIT else row_casts
            if triggers > 0 and proc.chance > 0:
                # A rare trigger has been seen, and the sample shows what it does.
                per_timeline[proc.action, proc.subject] += max(triggers, 1) * proc.chance / v.CERTAIN
    return math.ceil(_PROCS_TO_BE_SURE / min(per_timeline.values(), default=math.inf))
