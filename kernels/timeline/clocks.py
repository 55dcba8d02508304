"""Each lane has a due time for each clock. A time and its clock share one integer, which sorts events."""

from ..jit import inlined
from ..lanes import Ints, Mask, ceil, minimum, to_float, to_int, where
from ..vocabulary import NEVER_MS
from .layout import Fight

CLOCK_BITS = 6
NO_CLOCK = 2**CLOCK_BITS - 1


@inlined
def stamped(at_ms: Ints, index: int) -> Ints:
    """The least of several of these says both when something is next due, and what."""
    return (minimum(at_ms, NEVER_MS) << CLOCK_BITS) | index


@inlined
def set_clock(fight: Fight, clock: int, lanes: Mask, at_ms: Ints) -> None:
    fight.due[clock] = where(lanes, stamped(at_ms, clock), fight.due[clock])


@inlined
def due_ms(fight: Fight, clock: int) -> Ints:
    return fight.due[clock] >> CLOCK_BITS


@inlined
def next_multiple_ms(time_ms: Ints, grid_ms: int) -> Ints:
    return to_int(ceil(to_float(time_ms) / grid_ms)) * grid_ms
