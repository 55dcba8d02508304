"""The kernel's sums of luck have a mean of zero, and change no timeline."""

import generated
import numpy as np
import pytest
from helpers import load

from petbalance.kernels.timeline import run_batch
from petbalance.runtime import engine
from petbalance.runtime.pet_model import PetModel

pytestmark = pytest.mark.slow

TIMELINES = 2048
MOST_ERRORS = 4.5  # Among a thousand sums, one passes this by chance in under one set of seeds in a hundred.


def standard_scores(luck):
    """How many standard errors each sum's mean is from zero."""
    luck = luck[luck.any(axis=1)].astype(float)
    return luck.mean(axis=1) / luck.std(axis=1) * luck.shape[1] ** 0.5


def luck_of(scenario, overrides=None, timelines=TIMELINES):
    setup = load(scenario, overrides)
    return PetModel.of(setup).with_luck().sample(setup.scenario.seed, 0, timelines).luck


def assert_unbiased(scores):
    assert np.abs(scores).max() < MOST_ERRORS


@pytest.mark.parametrize("generate", [generated.scenario, generated.designed])
def test_each_sum_has_a_mean_of_zero(generate):
    scores = np.concatenate([standard_scores(luck_of(generate(number))) for number in range(40)])
    assert len(scores) > 300
    assert_unbiased(scores)
    # A bias too small to show in one sum would show in all. A scenario's sums are correlated, hence the 2.
    assert abs(scores.mean()) < 4 * 2 / len(scores) ** 0.5
    assert abs(np.square(scores).mean() - 1) < 4 * 2 * (2 / len(scores)) ** 0.5


def test_a_planted_bias_is_caught():
    luck = luck_of("cat")
    assert_unbiased(standard_scores(luck))
    luck[1] += 0.2 * luck[1].std()
    with pytest.raises(AssertionError):
        assert_unbiased(standard_scores(luck))


def test_a_fight_that_luck_shortens_keeps_a_mean_of_zero():
    """Lucky timelines end sooner, so dividing their sums by the real length would favour them."""
    settings = {"target.health": 3000, "fight.length_s": 20, "fight.length_variation_s": 15}
    assert_unbiased(standard_scores(luck_of("cat", settings, timelines=50_000)))


def test_pets_that_share_an_enemys_rolls_keep_a_mean_of_zero():
    assert_unbiased(standard_scores(luck_of("solo-pulls", timelines=100_000)))


@pytest.mark.parametrize("generate", [generated.scenario, generated.designed])
def test_the_sums_change_no_timeline(generate):
    for number in range(12):
        packed = load(generate(number)).packed
        plain, lucky = (run_batch(engine.plan_of(packed, with_luck), 1, 0, 70) for with_luck in (False, True))
        assert not len(plain.luck)
        for field in ("damage", "length_ms", "starved_ms", "wasted", "tallies", "uptime_ms"):
            np.testing.assert_array_equal(getattr(plain, field), getattr(lucky, field))
