"""Which estimator each job uses, and that its figures survive threads, streaming and storage."""

import json

import numpy as np
import pandas as pd
import pytest

import petbalance
from petbalance.runtime import streaming

pytestmark = pytest.mark.slow

SHORT = {"fight": {"length_s": 30}, "pet": {"family": "cat"}}
GRID = SHORT | {"sweep": {"grid": {"target.armor": [0, 10643]}}}


def figures(result):
    return {key: value for key, value in result.to_dict().items() if key != "simulate_s"}


def test_a_given_count_is_plain_and_a_controlled_run_has_the_same_timelines():
    plain = petbalance.simulate("cat", timelines=2000)
    tight = petbalance.simulate("cat", timelines=2000, estimator="controlled")
    assert (plain.estimator, tight.estimator) == ("plain", "controlled")
    assert plain.mean == pytest.approx(plain.timelines["pet_dps"].mean(), rel=1e-14)
    pd.testing.assert_frame_equal(plain.timelines, tight.timelines)
    assert (tight.stdev, tight.percentiles.tolist()) == (plain.stdev, plain.percentiles.tolist())
    assert abs(tight.mean - plain.mean) < 4 * plain.stderr
    assert tight.stderr < plain.stderr / 5
    assert tight.abilities["dps"].sum() == pytest.approx(tight.mean, rel=1e-12)
    assert tight.moments("damage.melee").mean == tight.abilities.loc["melee", "damage"]
    assert tight.moments("damage.melee").stderr < plain.moments("damage.melee").stderr / 5


def test_threads_and_streaming_change_no_figure(monkeypatch):
    one, three = (petbalance.simulate(SHORT, timelines=20_000, estimator="controlled", threads=n) for n in (1, 3))
    assert figures(one) == figures(three)
    monkeypatch.setattr(streaming, "KEPT_TIMELINES", 1000)
    streamed = petbalance.simulate(SHORT, timelines=20_000, estimator="controlled", stream=True)
    assert (len(streamed.timelines), streamed.mean, streamed.stderr) == (1000, one.mean, one.stderr)


def test_stored_results_load_with_the_same_figures(tmp_path):
    results = {
        "run": petbalance.simulate(SHORT, target_error=0.1),
        "compare": petbalance.compare(SHORT, overrides={"pet.crit_pct": 10}, target_error=0.1),
    }
    for name, result in results.items():
        result.save(tmp_path / name)
        assert petbalance.load(tmp_path / name).to_dict() == result.to_dict()
    assert petbalance.load(tmp_path / "run").estimator == "controlled"


def test_a_sweeps_cell_equals_a_run_and_its_estimator_is_part_of_the_sweep(tmp_path):
    sweep = petbalance.sweep(GRID, tmp_path, timelines=9000, estimator="controlled", report=False)
    run = petbalance.simulate(SHORT, timelines=9000, estimator="controlled", overrides={"target.armor": 0})
    found = sweep.cells.loc[0, ["pet_dps_mean", "pet_dps_stderr", "pet_dps_stdev", "damage.claw"]].tolist()
    assert found == pytest.approx([run.mean, run.stderr, run.stdev, run.abilities.loc["claw", "damage"]], rel=1e-9)
    assert petbalance.load(tmp_path).to_dict()["estimator"] == "controlled"
    with pytest.raises(petbalance.StorageError, match="estimator"):
        petbalance.sweep(GRID, tmp_path, timelines=9000, report=False)


def test_a_comparison_reaches_its_target_and_an_unchanged_ability_shows_no_change():
    nerf = {"tuning.claw.min": 60, "switches.damage_rolls": "azerothcore"}
    tight, plain = (
        petbalance.compare(SHORT, overrides=nerf, target_error=0.01, estimator=name) for name in (None, "plain")
    )
    [row], [plain_row] = (comparison.to_dict()["results"] for comparison in (tight, plain))
    assert (row["estimator"], plain_row["estimator"]) == ("controlled", "plain")
    assert max(row["stderr_pct"], plain_row["stderr_pct"]) * 1.96 <= 0.01
    assert abs(row["delta_pct"] - plain_row["delta_pct"]) < 4 * np.hypot(row["stderr_pct"], plain_row["stderr_pct"])
    assert row["timelines"] < plain_row["timelines"] / 4
    assert row["abilities"]["melee"]["delta_dps"] == 0
    assert row["abilities"]["claw"]["delta_dps"] == pytest.approx(row["delta"])


def test_a_comparison_says_what_kept_it_from_its_target():
    capped = petbalance.compare(SHORT, overrides={"pet.crit_pct": 10}, target_error=1e-4, timelines=200)
    assert any("limit of 200 timelines" in note for note in capped.context.notes)
    stored = petbalance.compare(petbalance.simulate(SHORT, timelines=200), target_error=0.1)
    assert stored.results["estimator"].tolist() == ["plain"]
    assert any("stored result" in note for note in stored.context.notes)


def test_a_ranking_is_as_precise_as_ten_thousand_plain_timelines():
    ranking = petbalance.families(SHORT)
    assert ranking.to_dict()["estimator"] == "controlled"
    assert ranking.timelines < 4000
    ours, plain = (each.results.set_index("name") for each in (ranking, petbalance.families(SHORT, estimator="plain")))
    assert (ours["stderr"] / plain["stderr"]).max() < 1.1
    assert ((ours["value"] - plain["value"]).abs() < 4 * np.hypot(ours["stderr"], plain["stderr"])).all()


def test_a_ranking_meets_the_scenarios_target_error():
    found = petbalance.families(SHORT | {"target_error": 0.1}).results
    assert 0.05 < (196 * found["stderr"] / found["value"]).max() <= 0.1


@pytest.mark.parametrize("command", ["run", "rules", "weights", "talents"])
def test_the_option_chooses_the_estimator(cli, command):
    for name in ("plain", "controlled"):
        small = "--set", "fight.length_s=10", "--set", "pet.level=24", "--timelines", 128
        assert json.loads(cli(command, "cat", *small, "--estimator", name, "--json")[1])["estimator"] == name
    status, _, errors = cli(command, "cat", "--estimator", "controled")
    assert status == 2
    assert "estimator" in errors


def test_too_few_timelines_to_control_are_plain_and_say_so():
    result = petbalance.simulate(SHORT, timelines=100, estimator="controlled")
    assert result.estimator == "plain"
    assert "plain estimator was used" in result.provenance.notes[0]


def test_a_sweep_counts_its_kills():
    close = SHORT | {"target": {"health": 2300}}
    cells = petbalance.sweep(close | {"sweep": {"grid": {"seed": [1]}}}, timelines=500, estimator="controlled").cells
    assert 0 < cells["killed_mean"][0] == petbalance.simulate(close, timelines=500).timelines["killed"].mean() < 1
