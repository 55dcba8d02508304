import numpy as np
import pandas as pd
import pytest

import petbalance


@pytest.fixture(scope="module")
def many():
    return petbalance.simulate("cat", timelines=10_000, threads=1)


@pytest.mark.parametrize("threads", [2, 3, 8])
def test_threads_change_nothing(many, threads):
    other = petbalance.simulate("cat", timelines=10_000, threads=threads)
    for frame in ("timelines", "abilities", "auras", "over_time"):
        pd.testing.assert_frame_equal(getattr(other, frame), getattr(many, frame), check_exact=True)


@pytest.mark.parametrize("count", [1, 10, 33, 2049])
def test_a_timeline_is_the_same_among_any_number(many, count):
    few = petbalance.simulate("cat", timelines=count).timelines
    pd.testing.assert_frame_equal(few, many.timelines[:count], check_exact=True)


def test_seeds_give_unrelated_fights(many):
    other = petbalance.simulate("cat", timelines=10_000, seed=2).timelines["pet_dps"]
    for shift in (-1, 0, 1):
        assert abs(many.timelines["pet_dps"].corr(other.shift(shift))) < 4 / 100


def test_variants_share_their_rolls(many):
    variant = petbalance.simulate("cat", timelines=10_000, overrides={"pet.autocast.rake": False}).timelines
    assert (variant["damage.melee"] == many.timelines["damage.melee"]).all()


@pytest.mark.parametrize(
    ("which", "pick"), [(7, lambda dps: dps[7]), ("best", max), ("worst", min), ("median", np.median)]
)
def test_a_trace_adds_up_to_its_timeline(which, pick):
    dps = petbalance.simulate("cat", timelines=101).timelines["pet_dps"]
    trace = petbalance.trace("cat", which, timelines=101)
    assert trace.pet_dps == dps[trace.timeline] == pick(dps) == trace.events["damage"].sum() / 300


def test_the_frames_agree_with_each_other(many):
    windows = many.over_time
    assert many.abilities["dps"].sum() == pytest.approx(many.mean)
    assert (windows["mean"] * (windows["end_s"] - windows["start_s"])).sum() / 300 == pytest.approx(many.mean)
    assert (windows["p5"] <= windows["p50"]).all() and (windows["p50"] <= windows["p95"]).all()
