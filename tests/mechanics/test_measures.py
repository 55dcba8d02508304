"""Time to kill, burst and counts: as columns, as charts, and as the metric of other jobs."""

import math

import numpy as np
import pytest
from helpers import CORE_MIDPOINTS, EXAMPLE, aura_changes, events, load, notes, run

import petbalance
from petbalance import ScenarioError

CORE = {"rules": "azerothcore", "pet.crit_pct": 30, "fight.length_s": 120}
EVERY_MEASURE = {"target.health": 8000, "fight.burst_window_s": 10, "counts": True}
PROCS = {"owner.talents.frenzy": 3}


def test_the_fight_ends_with_the_blow_that_kills():
    whole = events(CORE_MIDPOINTS)
    killing = whole[whole["damage"].cumsum() >= 2000].iloc[0]
    row = run(CORE_MIDPOINTS, {"target.health": 2000}, timelines=1).timelines.iloc[0]
    assert (row["time_to_kill_s"], row["length_s"], row["killed"]) == (killing["time_s"], killing["time_s"], 1)
    dealt = whole.loc[whole["time_s"] <= killing["time_s"], "damage"].sum()
    assert row["pet_dps"] == pytest.approx(dealt / killing["time_s"])


def test_an_execute_phase_follows_the_targets_health():
    line = {"pet.priority": [{"cast": "claw", "when": "target_health_pct < 25"}]}
    for timeline in range(4):
        log = events(CORE, line, {"target.health": 8000}, timeline=timeline)
        crossing_s = log.loc[log["damage"].cumsum() > 6000, "time_s"].iloc[0]
        assert aura_changes(log, "below_25") == [(crossing_s, 1)]


def test_a_target_that_survives_is_counted_and_named():
    result = run(CORE, {"target.health": 1e9}, timelines=10)
    assert set(result.timelines["time_to_kill_s"]) == {120}
    assert result.to_dict()["killed_pct"] == 0
    assert any("outlived 10 of 10" in note for note in result.to_dict()["notes"])


@pytest.mark.slow
def test_a_kill_at_the_pull_has_a_dps_and_charts(tmp_path):
    result = run(CORE_MIDPOINTS, EVERY_MEASURE, {"target.health": 1}, timelines=3)
    assert np.isfinite(result.timelines.to_numpy()).all()
    result.save(tmp_path)
    assert {"time_to_kill.png", "burst.png", "counts.png"} <= {path.name for path in tmp_path.iterdir()}
    assert petbalance.load(tmp_path).timelines.equals(result.timelines)


def test_burst_is_the_best_window_of_the_trace():
    burst = run(CORE, {"fight.burst_window_s": 7.5}, timelines=70).timelines["burst_dps"]
    for timeline in (0, 69):
        log = events(CORE, timeline=timeline)
        at_ms = (1000 * log["time_s"]).round()
        best = max(log.loc[at_ms.between(start, start + 7499), "damage"].sum() for start in at_ms)
        assert burst[timeline] == pytest.approx(best / 7.5)


def test_a_fight_no_longer_than_the_window_is_its_own_burst():
    rows = run({"fight.burst_window_s": 30}, timelines=5).timelines
    assert rows["burst_dps"].tolist() == pytest.approx(rows["pet_dps"].tolist())


def test_a_window_with_too_many_hits_is_refused():
    with pytest.raises(ScenarioError, match="shorten it"):
        run({"fight.burst_window_s": 20, "pet.swing_s": 0.002}, timelines=1)


def test_counts_are_those_of_the_trace_and_add_up_to_the_means():
    result = run(CORE, PROCS, {"counts": True}, timelines=200)
    rows = result.timelines
    assert rows["crits.claw"].mean() == pytest.approx(result.abilities.loc["claw", "crits"])
    assert rows["misses"].mean() == pytest.approx(result.abilities["misses"].sum())
    log = events(CORE, PROCS, timeline=150)
    assert rows.loc[150, "crits"] == log["outcome"].str.contains("crit").sum()
    assert rows.loc[150, "procs"] == sum(stacks > 0 for _, stacks in aura_changes(log, "frenzy")) > 0


def test_measuring_changes_no_timeline():
    plain = run(CORE, PROCS, timelines=100).timelines
    measured = run(CORE, PROCS, {"counts": True, "fight.burst_window_s": 10}, timelines=100).timelines
    assert measured[plain.columns].equals(plain)


@pytest.mark.parametrize(
    ("metric", "cure"), [("time_to_kill_s", "target.health"), ("burst_dps", "burst_window_s"), ("dps", "pet_dps")]
)
def test_a_metric_without_a_column_is_refused(metric, cure):
    with pytest.raises(ScenarioError, match=cure):
        load(EXAMPLE, {"metric": metric})


def test_fractions_beside_health_are_named():
    assert any(
        "below_20_fraction" in note for note in notes(EXAMPLE, {"target.health": 9, "fight.below_20_fraction": 1})
    )


def measured_by(metric):
    scenario = {"extends": "cat", "timelines": 256, "metric": metric, "fight": {"length_s": 90, "burst_window_s": 10}}
    return scenario | {"target": {"health": 8000}, "owner": {"talents": {"frenzy": 3}}}


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["time_to_kill_s", "burst_dps", "crits", "misses", "procs"])
def test_sweeps_and_comparisons_go_by_the_metric(metric):
    scenario = measured_by(metric)
    mean = petbalance.simulate(scenario).timelines[metric].mean()
    cells = petbalance.sweep(scenario | {"sweep": {"grid": {"target.health": [8000, 8001, 9000]}}}).cells
    assert cells.loc[0, f"{metric}_mean"] == pytest.approx(mean)
    row = petbalance.compare(scenario, scenario | {"target": {"health": 9000}}).results.iloc[0]
    assert (row["metric"], row["base"]) == (metric, pytest.approx(mean))


def test_a_comparison_measures_both_sides_alike():
    changes = {"metric": "time_to_kill_s", "target.health": 8000, "tuning.cat.physical_damage_pct": 25}
    row = petbalance.compare("cat", overrides=changes, timelines=256).results.iloc[0]
    assert (row["metric"], row["verdict"]) == ("time_to_kill_s", "lower")
    assert row["best_base"] < row["base"] < row["worst_base"]


def test_a_target_that_survives_gives_no_verdict_on_its_time_to_kill():
    immortal = measured_by("time_to_kill_s") | {"target": {"health": 1e9}}
    comparison = petbalance.compare(immortal, overrides={"tuning.cat.physical_damage_pct": 25})
    assert comparison.results["verdict"].tolist() == ["inconclusive"]
    assert any("outlived 256 of 256" in note for note in comparison.to_dict()["notes"])


def test_a_time_to_kill_is_not_met_by_the_end_of_the_fight():
    immortal = {"extends": "cat", "metric": "time_to_kill_s", "target": {"health": 1e9}, "fight": {"length_s": 20}}
    solution = petbalance.solve(immortal, "claw.ap_coefficient", goal=20, timelines=32)
    assert not solution.met and "outlives some fights" in solution.to_dict()["notes"][0]


def test_families_are_not_level_while_a_target_sometimes_lives():
    scenario = {"extends": "cat", "metric": "time_to_kill_s", "target": {"health": 3000}, "timelines": 256}
    slowest = petbalance.simulate(scenario).timelines["time_to_kill_s"].quantile(0.8)
    arguments = {"families": ["cat", "raptor"], "spread": 50, "timelines": 64}
    assert petbalance.solve(scenario, **arguments).met
    cut_short = petbalance.solve(scenario, **arguments, overrides={"fight.length_s": math.ceil(slowest)})
    assert not cut_short.met and "outlives some fights" in cut_short.points["reason"].item()


def test_families_that_never_kill_are_not_called_level():
    immortal = measured_by("time_to_kill_s") | {"target": {"health": 1e9}}
    with pytest.raises(ScenarioError, match="outlives its fights"):
        petbalance.solve(immortal, families=["cat", "wolf"], spread=3)


@pytest.mark.slow
def test_the_best_talents_kill_soonest():
    table = petbalance.best_talents(measured_by("time_to_kill_s") | {"pet": {"family": "cat", "level": 40}}).table
    assert table["mean"].is_monotonic_increasing
    assert table["talents"].iloc[0]["spiked_collar"] == 3


@pytest.mark.slow
def test_the_quickest_kill_ranks_first():
    rows = petbalance.families(measured_by("time_to_kill_s"), timelines=64).results
    assert rows.loc[rows["is_tameable"], "value"].is_monotonic_increasing
    assert rows.loc[0, "percent"] == 100


@pytest.mark.slow
def test_a_rotation_takes_a_metric():
    scenario = {"spec": "hunter/beast_mastery", "timelines": 4, "fight": {"length_s": 10}, "metric": "pet_dps"}
    assert petbalance.compare(scenario, scenario).results["metric"].tolist() == ["pet_dps"]
