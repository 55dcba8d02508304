import json

import pytest

import petbalance
from petbalance import ScenarioError

GRID = {"pet.level": [20, 80], "pet.family": ["cat", "wolf", "turtle"], "gear": ["quest", "raid"]}
VARIANTS = {"bare": {}, "buffed": {"pet.buffs": ["blessing_of_kings", "battle_shout"], "target.armor": 0}}
NERF = {"tuning.furious_howl.base_amounts": "*0.4"}
FILE = """fight.length_s = 30
[sweep]
timelines = 32
spread_pct = 5
variants = "gear.csv"
grid."pet.family" = ["cat", "wolf"]
"""
GEAR = "variant,pet.level,owner.ranged_attack_power\n20 quest,20,120\n80 quest,80,3000\n"


def sweep_of(grid=GRID, **table):
    return {"fight": {"length_s": 30}, "sweep": {"timelines": 32, "grid": grid, **table}}


def worst(**arguments):
    return petbalance.sweep(**arguments).spreads["spread_pct"].max()


@pytest.mark.slow
def test_each_cell_is_compared_and_the_spreads_are_those_of_two_sweeps():
    figures = petbalance.compare(sweep_of(), overrides=NERF).to_dict()
    verdicts = {row["scenario"]: row["verdict"] for row in figures["results"]}
    assert len(verdicts) == 12
    assert (verdicts["wolf, level 20, quest gear"], verdicts["cat, level 80, raid gear"]) == ("lower", "identical")
    assert figures["spread_before_pct"] == pytest.approx(worst(scenario=sweep_of()))
    assert figures["spread_after_pct"] == pytest.approx(worst(scenario=sweep_of(), overrides=NERF))


def test_the_gate_names_each_point_beyond_the_goal():
    spreads = petbalance.compare(sweep_of(), overrides=NERF).spreads.sort_values("after_pct")
    second, widest = spreads["after_pct"].iloc[-2:]
    gated = petbalance.compare(sweep_of(spread_pct=(second + widest) / 2), overrides=NERF, fail_on="spread")
    assert gated.failures == {"spread": [spreads["point"].iloc[-1]]}
    assert not petbalance.compare(sweep_of(spread_pct=second), overrides=NERF, spread=widest + 0.01).failures


@pytest.mark.slow
def test_a_family_on_one_side_only_counts_in_that_sides_spread():
    more = sweep_of(GRID | {"pet.family": ["cat", "wolf", "turtle", "sporebat"]})
    added = petbalance.compare(sweep_of(), more).to_dict()
    assert added["spread_after_pct"] == pytest.approx(worst(scenario=more))
    assert added["spread_before_pct"] == pytest.approx(worst(scenario=sweep_of()))
    assert petbalance.compare(more, sweep_of()).to_dict()["spread_before_pct"] == added["spread_after_pct"]


def test_two_stored_sweeps_give_their_own_means_cell_by_cell(tmp_path):
    scenario = sweep_of({"pet.family": ["cat", "wolf"]}, variants=VARIANTS)
    old = petbalance.sweep(scenario, tmp_path / "old", report=False)
    new = petbalance.sweep(scenario, tmp_path / "new", report=False, overrides=NERF)
    for sides in ((old, new), (tmp_path / "old", tmp_path / "new")):
        results = petbalance.compare(*sides).results.set_index("scenario")
        names = old.cells["pet.family"] + ", " + old.cells["variant"]
        assert results["base"][names].tolist() == pytest.approx(old.cells["pet_dps_mean"].tolist())
        assert results["candidate"][names].tolist() == pytest.approx(new.cells["pet_dps_mean"].tolist())


@pytest.mark.parametrize("kept", [True, False])
def test_a_sweep_of_another_engine_is_compared_only_by_its_kept_timelines(kept, tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("petbalance.runtime.provenance.engine_digest", lambda: "older")
        petbalance.sweep(sweep_of(), tmp_path, report=False, keep_timelines=kept)
    if kept:
        assert set(petbalance.compare(tmp_path).results["verdict"]) == {"identical"}
    else:
        with pytest.raises(ScenarioError, match="keep_timelines = true"):
            petbalance.compare(tmp_path)


@pytest.mark.slow
def test_a_committed_patch_gives_the_comment_and_the_chart(cli, repo):
    repo.commit({"pets/levels.toml": FILE, "pets/gear.csv": GEAR, "pets/cat.toml": "timelines = 32"})
    repo.commit({"tuning.toml": '[tuning]\n"wolf.physical_damage_pct" = 50'})
    arguments = "HEAD:pets", "--commits", "HEAD~1...HEAD", "--fail-on", "spread", "--out", "out", "--json"
    status, output, _ = cli("compare", *arguments)
    assert (status, json.loads(output)["failures"]) == (1, {"spread": ["20 quest", "80 quest"]})
    comment = (repo.root / "out/comment.md").read_text("utf-8")
    assert "beyond 5% at 2 of 2 points" in comment.splitlines()[0]
    assert "![Spread before and after](comparison.png)" in comment
    assert petbalance.load("out").to_dict() == json.loads(output)


@pytest.mark.slow
def test_a_sweep_from_git_reads_no_table_outside_the_repository(repo, tmp_path):
    (tmp_path / "gear.csv").write_text(GEAR)
    repo.commit({"levels.toml": FILE.replace("gear.csv", (tmp_path / "gear.csv").as_posix())})
    with pytest.raises(ScenarioError, match="outside the repository"):
        petbalance.compare("HEAD:levels.toml")


@pytest.mark.parametrize(
    ("base", "arguments", "message"),
    [
        ("cat", {"spread": 3}, "needs a sweep over families"),
        (sweep_of(), {"fail_on": "spread"}, "no sweep has a goal"),
        (sweep_of(), {"overrides": {"sweep.timelines": 5}}, "set it in the file"),
        (sweep_of({"target.armor": list(range(2001))}), {}, "at most 2,000"),
        (sweep_of({"pet.level": [80, 81]}), {}, r"\(level 81\)"),
    ],
)
def test_a_bad_request_is_explained(base, arguments, message):
    with pytest.raises(ScenarioError, match=message):
        petbalance.compare(base, **arguments)


def by_time_to_kill(families, health, **table):
    return sweep_of({"pet.family": families}, **table) | {"metric": "time_to_kill_s", "target": {"health": health}}


@pytest.mark.parametrize(("health", "verdict"), [(1000, "identical"), (10**7, "inconclusive")])
def test_kept_times_to_kill_are_identical_only_if_the_target_died(health, verdict, tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("petbalance.runtime.provenance.engine_digest", lambda: "older")
        petbalance.sweep(by_time_to_kill(["cat", "wolf"], health), tmp_path, report=False, keep_timelines=True)
    assert set(petbalance.compare(tmp_path).results["verdict"]) == {verdict}


def test_a_new_family_whose_target_lives_fails_the_gate():
    base = by_time_to_kill(["cat", "wolf"], 1000)
    more = by_time_to_kill(["cat", "wolf", "turtle"], 1000) | {"tuning": {"turtle.physical_damage_pct": -99}}
    assert not petbalance.compare(base, spread=10_000).failures
    assert "spread" in petbalance.compare(base, more, spread=10_000).failures


def test_a_family_on_one_side_only_gets_the_estimator_of_the_others():
    old, new = (sweep_of({"pet.family": names}, timelines=128) for names in (["cat", "wolf"], ["cat", "wolf", "bat"]))
    swept = petbalance.sweep(new, estimator="controlled").cells.set_index("pet.family")["pet_dps_mean"]
    assert petbalance.compare(old, new).context.lone_means["candidate"] == {"bat": pytest.approx(swept["bat"])}


@pytest.mark.slow
def test_each_row_of_a_sweeps_forest_names_its_point():
    grid = GRID | {"pet.family": ["bird_of_prey", "carrion_bird", "dragonhawk", "warp_stalker"]}
    labels = [label.get_text() for label in petbalance.compare(sweep_of(grid)).plot("forest").get_yticklabels()]
    points = [f"+3 more, {level} {gear}" for level in (20, 80) for gear in ("quest", "raid")]
    assert sorted(label[label.index("+") :] for label in labels) == points


def test_a_sweep_takes_its_spread_as_an_argument():
    assert len(petbalance.sweep(sweep_of(), spread=0.01).too_wide) == 4


@pytest.mark.slow
def test_a_base_that_was_stored_with_the_tuning_file_does_not_get_it_twice(repo):
    repo.commit({"tuning.toml": '[tuning]\n"claw.min" = "*0.5"'})
    stored = petbalance.simulate("cat", timelines=32, patch="tuning.toml")
    repo.commit({"tuning.toml": '[tuning]\n"claw.min" = "*0.6"'})
    candidate = petbalance.compare(stored, commits="HEAD~1...HEAD").results["candidate"].item()
    assert candidate == pytest.approx(petbalance.simulate("cat", timelines=32, patch="tuning.toml").mean)
