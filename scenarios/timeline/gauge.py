"""A plan that also logs how full one pool is, at a steady beat, and plays the same fight as without."""

from typing import NamedTuple

from ...kernels import vocabulary as v
from .plan import Packed
from .rows import CARRIER, NO_USAGE


class Gauged(NamedTuple):
    packed: Packed
    reading: int  # The ability whose log entries hold the pool's level, or NONE if the plan had no room for it.


def with_gauge(packed: Packed, pool: int, every_ms: int) -> Gauged:
    """Adds a rotation that uses a free ability every so often, since the log gives the resource at each cast.

    The rotation takes over the clock that samples DPS over time, which is the last to act in any instant.
    """
    tables = packed.tables.copy()
    first = len(tables["abilities"])
    if first + 2 > v.MAX_ABILITIES:
        return Gauged(packed, v.NONE)
    unused_cooldown = min(set(range(v.MAX_ABILITIES)) - {row.usage.cooldown for row in tables["abilities"]})
    beat = NO_USAGE._replace(cooldown=unused_cooldown, cooldown_ms=every_ms)
    reading = CARRIER._replace(is_random=False, usage=beat._replace(needs=tables["pools"][pool].present))
    waiting = reading._replace(usage=beat)  # It keeps the beat while the pool's owner is away.
    rotation = v.Rotation(
        clock=len(tables["clocks"]) - 1,
        first_ability=first,
        end_ability=first + 2,
        pool=pool,
        stream=0,
        at_random=False,
        poll_ms=0,
        swing_timer=v.NONE,
        counts_starving=False,
    )
    tables["clocks"] = [*tables["clocks"][:-1], v.Clock(kind=v.DECISION, subject=len(tables["rotations"]))]
    tables["rotations"] = [*tables["rotations"], rotation]
    tables["abilities"] = [*tables["abilities"], reading, waiting]
    settings = packed.settings._replace(abilities=len(tables["abilities"]), rotations=len(tables["rotations"]))
    return Gauged(packed._replace(settings=settings, tables=tables), reading=first)
