"""Counter-based random numbers, on lanes or scalars.

An event's rolls depend only on the seed, the timeline, what is rolled for and how often it has been before.
So threads and chunks cannot change a result, and the nth swing rolls alike in two variants of a scenario.
"""

from typing import NamedTuple

from .jit import inlined
from .lanes import Floats, Ints, Mask, mul_high, mul_low, shift_right, to_float, to_int
from .vocabulary import CERTAIN

# Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011): 7 pass BigCrush.
PHILOX_ROUNDS = 7

# Purposes of further rolls. Procs bring their own.
FOR_BLOCK, FOR_RESIST, FOR_TICK_DAMAGE, FOR_GLANCE = 0x243F6A88, 0x13198A2E, 0x299F31D0, 0x03707344


class Rolls(NamedTuple):
    """One Philox block: four words of 32 random bits."""

    table: Ints
    crit: Ints
    damage: Ints
    spare: Ints


@inlined
def philox(c0: Ints, c1: Ints, c2: Ints, c3: Ints, key0: int, key1: int) -> Rolls:
    """Philox4x32 of a counter and a key."""
    for _ in range(PHILOX_ROUNDS):
        c0, c1, c2, c3 = (
            mul_high(c2, 0xCD9E8D57) ^ c1 ^ key0,
            mul_low(c2, 0xCD9E8D57),
            mul_high(c0, 0xD2511F53) ^ c3 ^ key1,
            mul_low(c0, 0xD2511F53),
        )
        key0 += 0x9E3779B9
        key1 += 0xBB67AE85
    return Rolls(c0, c1, c2, c3)


@inlined
def further_roll(spare: Ints, purpose: int) -> Ints:
    """Another roll for the same event, at a tenth of a block's cost (Wellons' lowbias32 mixer)."""
    x = spare ^ purpose
    x = mul_low(x ^ shift_right(x, 16), 0x7FEB352D)
    x = mul_low(x ^ shift_right(x, 15), 0x846CA68B)
    return x ^ shift_right(x, 16)


@inlined
def out_of_certain(roll: Ints) -> Ints:
    """A whole number from 0 to CERTAIN - 1."""
    return shift_right(roll, 8)


@inlined
def comes_up(roll: Ints, chance: Floats) -> Mask:
    return out_of_certain(roll) < to_int(chance * CERTAIN)


@inlined
def fraction(roll: Ints) -> Floats:
    """Uniform in [0, 1)."""
    return to_float(out_of_certain(roll)) * (1 / CERTAIN)


@inlined
def below(roll: Ints, bound: Ints | int) -> Ints:
    """A whole number from 0 to bound - 1."""
    return mul_high(roll, bound)
