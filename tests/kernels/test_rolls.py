"""The generator: known answers, and independence where its inputs differ least."""

import numpy as np
import pytest
import reference
from numba import njit
from scipy import stats

from petbalance.kernels.lanes import WIDTH, as_lanes, lane_numbers, splat
from petbalance.kernels.rolls import FOR_BLOCK, FOR_RESIST, FOR_TICK_DAMAGE, further_roll, philox

# Random123's kat_vectors (D. E. Shaw Research): counter, key and result of Philox4x32 with 7 rounds.
KNOWN = [
    ((0, 0, 0, 0), (0, 0), (0x5F6FB709, 0x0D893F64, 0x4F121F81, 0x4F730A48)),
    ((0xFFFFFFFF,) * 4, (0xFFFFFFFF,) * 2, (0x5207DDC2, 0x45165E59, 0x4D8EE751, 0x8C52F662)),
    (
        (0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344),
        (0xA4093822, 0x299F31D0),
        (0x4DFCCABA, 0x190A87F0, 0xC47362BA, 0xB6B5242A),
    ),
]
SIZE = 2**17


@njit
def _fill(out, first, stream, nth, part, key0, key1, purpose):
    for block in range(out.shape[1] // WIDTH):
        rolls = philox(lane_numbers() + (first + block * WIDTH), splat(stream), splat(nth), splat(part), key0, key1)
        for word in range(4):
            as_lanes(out[word])[block] = rolls[word]
        as_lanes(out[4])[block] = further_roll(rolls.spare, purpose)


@njit
def _scalar(c0, c1, c2, c3, key0, key1):
    return philox(c0, c1, c2, c3, key0, key1)


def words(first=0, stream=7, nth=0, part=0, key=(1, 0), purpose=FOR_BLOCK):
    out = np.empty((5, SIZE), np.int32)
    _fill(out, first, stream, nth, part, *key, purpose)
    return out.view(np.uint32)


def independence(a, b):
    """The p-value of a chi-squared test that the top four bits of both are uniform and independent."""
    return stats.chisquare(np.bincount((a >> 28) * 16 + (b >> 28), minlength=256)).pvalue


@pytest.mark.parametrize(("counter", "key", "expected"), KNOWN)
def test_known_answers(counter, key, expected):
    assert tuple(words(*counter, key=key)[:4, 0]) == expected
    assert tuple(word & 0xFFFFFFFF for word in _scalar(*counter, *key)) == expected
    assert reference.philox(counter, key) == expected


@pytest.mark.parametrize(
    "neighbour", [{"key": (2, 0)}, {"key": (1, 1)}, {"first": 1}, {"stream": 8}, {"nth": 1}, {"part": 1}], ids=str
)
def test_neighbours_are_independent(neighbour):
    here, there = words(), words(**neighbour)
    assert min(independence(a, b) for a in here for b in there) > 1e-5


def test_adjacent_seeds_share_no_timeline():
    assert len(np.intersect1d(*(words(key=(seed, 0))[:2].T.copy().view(np.uint64) for seed in (1, 2)))) == 0


def test_the_rolls_of_one_event_are_independent():
    purposes = (FOR_BLOCK, FOR_RESIST, FOR_TICK_DAMAGE, 1000, 1001)
    rolls = [*words()[:3], *(words(purpose=purpose)[4] for purpose in purposes)]
    assert min(independence(a, b) for i, a in enumerate(rolls) for b in rolls[:i]) > 1e-5


def test_the_independence_check_catches_a_shared_bit():
    a, b = words()[:2]
    assert independence(a, np.where(np.arange(SIZE) % 16, b, (b & 0x7FFFFFFF) | (a & 0x80000000))) < 1e-5
