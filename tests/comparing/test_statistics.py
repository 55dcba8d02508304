import math

import numpy as np
import pytest
from scipy import stats

import petbalance
from petbalance.reports.comparison import statistics

FACTORS = ["hit_size_pct", "rate_pct", "avoidance_pct"]


def assert_rate(count, trials, chance):
    assert abs(count - trials * chance) <= 3 * math.sqrt(trials * chance * (1 - chance)), count


def verdicts(*pairs, threshold=0.5, metric="pet_dps"):
    rows = [{"scenario": "", **statistics.measure(metric, base, candidate)} for base, candidate in pairs]
    return statistics.judge(rows, threshold)


def test_a_scenario_against_itself_differs_by_exactly_nothing():
    comparison = petbalance.compare("cat", "cat", timelines=300, threshold=0, fail_on="different")
    (row,) = comparison.to_dict()["results"]
    assert {value for key, value in row.items() if key.endswith("_pct")} == {0}
    assert row["verdict"] == "identical" and not row["changed"] and not comparison.failures
    assert not comparison.abilities[["delta_dps", *FACTORS]].to_numpy().any()


@pytest.mark.slow
def test_false_alarms_stay_at_the_stated_rate_with_independent_seeds():
    rows = [
        petbalance.compare(
            "cat", seed=trial, overrides={"seed": 1000 + trial}, timelines=128, threshold=0, threads=1
        ).results.iloc[0]
        for trial in range(200)
    ]
    assert not any(row["paired"] for row in rows)
    assert_rate(sum(row["changed"] for row in rows), 200, 0.05)
    assert_rate(sum(row["low_pct"] > 0 or row["high_pct"] < 0 for row in rows), 200, 0.05)
    assert stats.kstest([row["p_value"] for row in rows], "uniform").pvalue > 0.001


def test_pairing_sees_a_thousandth_of_a_coefficient():
    change = {"tuning.claw.ap_coefficient": 0.071}
    paired, unpaired = (
        petbalance.compare("bm-raid", overrides=change | seed, timelines=1000).results.iloc[0]
        for seed in ({}, {"seed": 2})
    )
    gain = (unpaired["high_pct"] - unpaired["low_pct"]) / (paired["high_pct"] - paired["low_pct"])
    assert paired["low_pct"] > 0 and gain >= 10
    assert paired["verdict"] == "negligible" and paired["pairing_gain"] >= 10


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["", "stdev_", "worst_", "best_"])
def test_intervals_cover_the_truth_95_times_in_100(prefix):
    """The candidate's mean is 110 and its standard deviation 15, against 100 and 10."""
    tail = stats.norm.pdf(stats.norm.ppf(0.05)) / 0.05
    ratios = {"": 1.1, "stdev_": 1.5, "worst_": (110 - 15 * tail) / (100 - 10 * tail)}
    truth = 100 * (ratios.get(prefix, (110 + 15 * tail) / (100 + 10 * tail)) - 1)
    shared, own = np.random.default_rng(1).normal(size=(2, 400, 2000))
    rows = [statistics.measure("dps", 100 + 10 * a, 110 + 12 * a + 9 * b) for a, b in zip(shared, own, strict=True)]
    assert_rate(sum(not row[f"{prefix}low_pct"] < truth < row[f"{prefix}high_pct"] for row in rows), 400, 0.05)


@pytest.mark.slow
def test_many_scenarios_raise_no_more_false_alarms_than_one():
    trials = [verdicts(*pairs, threshold=0) for pairs in np.random.default_rng(2).normal(100, 5, (200, 10, 2, 40))]
    assert_rate(sum(any(row["changed"] for row in rows) for rows in trials), 200, 0.05)
    assert_rate(sum(any(row["p_value"] < 0.05 for row in rows) for rows in trials), 200, 1 - 0.95**10)
    assert statistics.holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@pytest.mark.parametrize(
    ("shift", "noise", "verdict"),
    [(1, 1, "higher"), (-1, 1, "lower"), (0.2, 1, "negligible"), (0.48, 1, "inconclusive"), (1, 30, "inconclusive")],
)
def test_a_change_must_be_both_significant_and_large(shift, noise, verdict):
    base = np.full(400, 100.0)
    (row,) = verdicts((base, base + shift + noise * np.resize([1, -1], 400)))
    assert (row["verdict"], row["changed"]) == (verdict, verdict in ("higher", "lower"))


def test_wins_change_in_points_and_get_an_exact_test():
    losses = np.zeros(200)
    few, many = (verdicts((losses, 1.0 * (np.arange(200) < won)), metric="team1_win")[0] for won in (4, 20))
    assert few["p_value"] == pytest.approx(2 / 2**4) and few["verdict"] == "inconclusive" and few["low_pct"] < 0
    assert many["delta_pct"] == 10 and many["low_pct"] < 10 < many["high_pct"] and many["verdict"] == "higher"


def test_fights_without_chance_or_without_damage():
    (exact,) = verdicts((np.full(7, 0.1), np.full(7, 0.3)))
    assert exact["verdict"] == "higher" and exact["low_pct"] == exact["high_pct"] == exact["delta_pct"]
    (row,) = verdicts((np.zeros(9), np.arange(9.0)))
    assert row["verdict"] == "higher" and math.isnan(row["delta_pct"])


@pytest.mark.parametrize(
    ("change", "ability", "factor"),
    [
        ({"tuning.claw.ap_coefficient": 0.1}, "claw", "hit_size_pct"),
        ({"tuning.hunter_pet.resource_per_tick": 40}, "claw", "rate_pct"),
        ({"owner.hit_pct": 8}, "melee", "avoidance_pct"),
        ({"pet.autocast.rake": False}, "rake", "rate_pct"),
    ],
)
def test_a_change_is_traced_to_its_cause(change, ability, factor):
    comparison = petbalance.compare("cat", overrides=change, timelines=500)
    sources = comparison.abilities.set_index("ability")
    assert sources["delta_pct"].abs().idxmax() == ability
    assert sources.loc[ability, factor] == pytest.approx(sources.loc[ability, "delta_pct"], rel=0.25)
    assert sources[FACTORS].to_numpy().sum() == pytest.approx(comparison.results["delta_pct"][0])
