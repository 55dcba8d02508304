import json

import numpy as np
import pandas as pd
import pytest

import petbalance
from petbalance.runtime import precision

SHORT = {"fight": {"length_s": 30}, "pet": {"family": "cat"}}


@pytest.mark.slow
def test_intervals_keep_their_coverage_and_are_rarely_topped_up():
    """On skewed draws, where stopping at the first tight interval is at its worst."""
    dice, runs, target_pct = np.random.default_rng(1), 3000, 8
    means, covered, topped_up = [], 0, 0
    for _ in range(runs):
        count = planned = precision.planned_count(dice.exponential(size=precision.PILOT_TIMELINES), target_pct, 10**6)
        values = np.empty(0)
        while len(values) < count:
            values = np.append(values, dice.exponential(size=count - len(values)))
            count = precision.topped_up_count(values, len(values), target_pct, 10**6)
        margin = precision.Z_95 * values.std(ddof=1) / count**0.5
        assert margin <= target_pct / 100 * values.mean()
        means.append(values.mean())
        covered += abs(values.mean() - 1) <= margin
        topped_up += count > planned
    assert abs(covered / runs - 0.95) < 3.5 * (0.95 * 0.05 / runs) ** 0.5
    assert abs(np.mean(means) - 1) < 3.5 * np.std(means) / runs**0.5
    assert topped_up < 0.02 * runs


@pytest.mark.parametrize("pilot", [512, 4])  # A pilot of four often plans too few, so that the run is topped up.
@pytest.mark.slow
def test_a_run_reaches_its_target_and_equals_a_plain_one(monkeypatch, pilot):
    monkeypatch.setattr(precision, "PILOT_TIMELINES", pilot)
    for seed in range(4):
        result = petbalance.simulate(SHORT, target_error=0.02, seed=seed)
        assert precision.error_pct(result.mean, result.stderr) <= 0.02
        plain = petbalance.simulate(SHORT, timelines=len(result.timelines), seed=seed, threads=1)
        pd.testing.assert_frame_equal(result.timelines, plain.timelines)
        cell = petbalance.sweep(SHORT | {"sweep": {"grid": {"seed": [seed]}}}, target_error=0.02).cells.iloc[0]
        assert cell["timelines"] == len(result.timelines)
        assert (cell["pet_dps_mean"], cell["pet_dps_stderr"]) == pytest.approx((result.mean, result.stderr), rel=1e-9)


def test_noisier_cells_take_more_timelines_and_none_takes_far_too_many():
    table = {"target_error": 0.2, "estimator": "plain", "grid": {"fight.length_s": [20, 200]}}
    cells = petbalance.sweep(SHORT | {"sweep": table}).cells
    assert (100 * precision.Z_95 * cells["pet_dps_stderr"] / cells["pet_dps_mean"]).between(0.15, 0.2).all()
    assert cells["timelines"][0] > 5 * cells["timelines"][1]


def test_the_limit_on_timelines_is_said(cli, tmp_path, sweep_of):
    arguments = "run", "cat", "--target-error", 0.01, "--timelines", 100, "--json"
    result = json.loads(cli(*arguments)[1])
    assert result["timelines"] == 100
    assert "limit of 100 timelines" in result["notes"][0]
    assert (
        "before the target error" in petbalance.sweep(sweep_of({"seed": [1]}, target_error=0.01)).to_dict()["notes"][0]
    )


@pytest.mark.slow
def test_a_run_with_a_target_may_be_repeated_into_its_folder(cli, tmp_path):
    statuses = [cli("run", "cat", "--target-error", error, "--out", tmp_path)[0] for error in (1, 1, 0.5)]
    assert statuses == [0, 0, 2]
