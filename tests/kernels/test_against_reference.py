"""The kernel and the plain simulator in reference.py agree, event by event."""

import generated
import numpy as np
import pytest
from helpers import load
from reference import Reference

from petbalance.kernels import vocabulary as v
from petbalance.kernels.timeline import TALLIES, run_batch
from petbalance.runtime import engine

TIMELINES = (0, 13, 78)  # The last is in a later block, whatever the width.
# A hit may differ by one in an early rounding, which damage taken and a crit then multiply.
ROUNDING = 4


def assert_same_log(kernel_log, reference_log):
    expected = np.array(reference_log, float).reshape(-1, 7)
    assert kernel_log[:, :5].tolist() == expected[:, :5].tolist()
    np.testing.assert_allclose(kernel_log[:, 5:7], expected[:, 5:7], atol=ROUNDING, rtol=1e-5)
    return np.abs(kernel_log[:, 5] - expected[:, 5]) > 1e-4 * expected[:, 5] + 0.01


@pytest.mark.slow
@pytest.mark.parametrize("number", range(300))
def test_generated_scenario(number):
    assert_agrees(load(generated.scenario(number)))


@pytest.mark.slow
@pytest.mark.parametrize("number", range(80))
def test_generated_design(number):
    assert_agrees(load(generated.designed(number)))


@pytest.mark.slow
@pytest.mark.parametrize("number", range(3 * len(generated.SUMMONS)))
def test_generated_summon(number):
    assert_agrees(load(generated.summoned(number)))


def assert_same_details(details, timeline, expected, rounding):
    settings = expected.settings
    if settings.target_health:
        assert details.health_left[timeline] == pytest.approx(expected.health, abs=rounding + 0.1)
    if settings.burst_window_ms:
        assert details.best_window[timeline] == pytest.approx(expected.best_window(), abs=rounding + 0.1)
    if settings.keeps_counts:
        abilities = range(settings.abilities)
        assert details.crits[:, timeline].tolist() == [expected.outcomes(index, v.CRIT) for index in abilities]
        assert details.misses[:, timeline].tolist() == [expected.outcomes(index, v.MISS) for index in abilities]
        assert details.counters[:, timeline].tolist() == expected.counters()


def assert_agrees(setup):
    plan, seed = engine.plan_of(setup.packed), setup.scenario.seed
    together = run_batch(plan, seed, 0, max(TIMELINES) + 1)
    for timeline in TIMELINES:
        expected = Reference(setup.packed, seed, timeline).run()
        alone = run_batch(plan, seed, timeline, 1, log_capacity=64)
        rounded_otherwise = assert_same_log(alone.log, expected.log)
        assert rounded_otherwise.sum() <= 2 + len(expected.log) / 4
        np.testing.assert_array_equal(together.damage[:, timeline], alone.damage[:, 0])
        damage = [expected.damage[index] for index in range(len(alone.damage))]
        rounding = sum(abs(ours[5] - theirs[5]) for ours, theirs in zip(alone.log, expected.log, strict=True))
        np.testing.assert_allclose(alone.damage[:, 0], damage, atol=rounding + 0.1, rtol=1e-5)
        assert_same_details(together.details, timeline, expected, rounding)
        assert together.length_ms[timeline] == expected.end
        assert together.wasted[timeline] == pytest.approx(expected.wasted, rel=1e-4, abs=1e-3)
        # A polling pet may learn of a gain one millisecond late, once a swing.
        slack_ms = len(expected.log) * any(row.poll_ms for row in setup.packed.tables["rotations"])
        assert together.starved_ms[timeline] == pytest.approx(expected.starved, abs=slack_ms)
        assert alone.uptime_ms.tolist() == [expected.uptime[index] for index in range(len(alone.uptime_ms))]
        assert alone.tallies[TALLIES.index("casts")].tolist() == [expected.uses[i] for i in range(len(damage))]


@pytest.mark.parametrize(
    "planted", [{"tuning.claw.ap_coefficient": 0.075}, {"tuning.rake.cooldown_s": 12.5}, {"tuning.cat.swing_s": 2.001}]
)
def test_the_comparison_catches_a_planted_difference(planted):
    log = run_batch(engine.plan_of(load("cat", planted).packed), 1, 0, 1, log_capacity=64).log
    with pytest.raises(AssertionError):
        assert_same_log(log, Reference(load("cat").packed, 1, 0).run().log)


@pytest.mark.slow
def test_the_generated_scenarios_reach_every_outcome():
    seen = 0
    for number in range(60):
        log = run_batch(engine.plan_of(load(generated.scenario(number)).packed), 1, 0, 1, log_capacity=64).log
        seen |= np.bitwise_or.reduce(log[:, 3].astype(int))
    assert seen == v.KILLED | v.MISS | v.DODGE | v.PARRY | v.LANDED | v.CRIT | v.GLANCE | v.BLOCK | v.ABSORBED
