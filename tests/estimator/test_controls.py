"""The controlled estimator, on numbers whose truth is known."""

import numpy as np
import pytest

from petbalance.reports.common.controls import blocks, controlled
from petbalance.reports.common.statistics import FEW_TIMELINES, Moments, timelines_to_trust


def test_a_value_is_corrected_by_a_fit_to_the_other_timelines():
    dice = np.random.default_rng(1)
    luck = dice.normal(size=(5, 200))
    values = 7 + np.arange(5) @ luck + dice.normal(size=200)
    for left_out in (0, 57):
        others = np.delete(np.arange(200), left_out)
        design = np.column_stack([np.ones(199), luck[:, others].T])
        slopes = np.linalg.lstsq(design, values[others], rcond=None)[0][1:]
        correction = slopes @ luck[:, left_out]
        found = values[left_out] - controlled(values, luck)[left_out]
        assert found == pytest.approx(correction, abs=0.02 * (abs(correction) + 1))


def test_parts_add_up_and_a_constant_stays_exact():
    dice = np.random.default_rng(2)
    luck = dice.normal(size=(3, 300))
    parts = luck[:2] + dice.normal(size=(2, 300))
    one, other, whole, constant = controlled(np.array([*parts, parts.sum(axis=0), np.full(300, 0.1)]), luck)
    np.testing.assert_allclose(one + other, whole, atol=1e-12)
    assert (constant == 0.1).all()


def test_a_control_whose_event_was_never_seen_is_left_out():
    """A miss of one in a million leaves a sum that follows the damage perfectly, and would explain all of it away."""
    dice = np.random.default_rng(3)
    useful = dice.normal(size=500)
    values = 100 + 10 * useful + dice.normal(size=500)
    for hidden in (1e-6 * values, useful + 1e-3 * values):
        moments = Moments.of(controlled(values, np.array([useful, hidden, useful, np.zeros(500)])))
        assert abs(moments.mean - 100) < 4 * moments.stderr < 0.25


def test_a_control_that_varies_in_one_timeline_adds_no_noise():
    dice = np.random.default_rng(4)
    values = dice.normal(size=200)
    rare = 1e-3 * values
    rare[0] = 1
    np.testing.assert_allclose(controlled(values, rare[np.newaxis]), values, atol=0.1)


@pytest.mark.parametrize("count", [1, 128, 8192, 8193, 100_001])
def test_blocks_cover_the_timelines_evenly(count):
    found = blocks(count, first=5)
    assert [timeline for block in found for timeline in block] == list(range(5, 5 + count))
    assert max(map(len, found)) - min(map(len, found)) <= 128


def test_rare_events_ask_for_more_timelines():
    assert timelines_to_trust(np.random.default_rng(5).normal(size=1000)) == FEW_TIMELINES
    assert timelines_to_trust(np.full(10, 0.1)) == FEW_TIMELINES
    assert timelines_to_trust(np.array([1.0] + [0.0] * 99)) == pytest.approx(2500, rel=0.05)
    assert timelines_to_trust(np.array([1.0, -1.0] + [0.0] * 98)) == 500
