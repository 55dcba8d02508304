import json

import pandas as pd
import pytest

import petbalance

STRENGTH = "UPDATE pet_levelstats SET str = {} WHERE creature_entry = 1 AND level = 80;"
CLAW = "UPDATE spell_bonus_data SET ap_bonus = 0.075 WHERE entry IN (52472);"
EVERY_CLAW = CLAW.replace("52472", "16827, 16828, 16829, 16830, 16831, 16832, 3010, 3009, 27049, 52471, 52472")
KEY = "tuning.hunter_pet.level_80.strength"
SHORT = {"fight": {"length_s": 40}}


@pytest.fixture
def patch(tmp_path):
    def write(text):
        (tmp_path / "patch.sql").write_text(text)
        return tmp_path / "patch.sql"

    return write


def cat(tuning):
    return {"extends": "cat", "tuning": tuning}


def assert_same(patched, by_hand):
    pd.testing.assert_frame_equal(*(each.timelines.drop(columns="scenario") for each in (patched, by_hand)))
    assert patched.results["delta"].item() > 0


@pytest.mark.parametrize("strength", [250, 331])
@pytest.mark.slow
def test_a_classic_scenario_starts_from_the_servers_value(cli, patch, tmp_path, strength):
    options = "--patch", patch(STRENGTH.format(strength)), "--timelines", 50, "--out", tmp_path / "out"
    status, out, _ = cli("compare", "bm-raid", *options, "--fail-on", "higher")
    comparison = petbalance.load(tmp_path / "out")
    server = {"extends": "bm-raid", "tuning": {KEY.removeprefix("tuning."): 192}}
    assert_same(comparison, petbalance.compare(server, overrides={KEY: strength}, timelines=50))
    pages = [(tmp_path / "out" / name).read_text() for name in ("report.html", "comment.md")]
    for output in (" ".join(out.split()), *pages, comparison.to_dict()["notes"][0]):
        assert status == 1 and "str is 192" in output and "own 331" in output


@pytest.mark.parametrize(
    ("text", "tuning"),
    [
        (CLAW, {"claw.ap_coefficient": 0.08}),
        (EVERY_CLAW, {"Claw.rank_11.ap_coefficient": 0.08}),
        (EVERY_CLAW, {"claw.rank_11.ap_coefficient": 0.07}),
        (STRENGTH.format(250), {"cat.level_80.strength": 400}),
    ],
)
def test_a_scenarios_own_tuning_is_set_aside(patch, text, tuning):
    tuned, plain = (petbalance.compare(each, patch=patch(text), timelines=30) for each in (cat(tuning), "cat"))
    assert_same(tuned, plain)
    assert bool(tuned.context.notes) == (0.07 not in tuning.values()) and not plain.context.notes


def test_a_setting_wins_over_the_patch(patch):
    options = {"overrides": {"tuning.claw.ap_coefficient": 0.1}, "timelines": 30}
    assert_same(petbalance.compare("cat", patch=patch(CLAW), **options), petbalance.compare("cat", **options))


def test_a_weapons_bounds_are_set_aside_together(patch):
    text = "UPDATE pet_levelstats SET min_dmg = min_dmg + 50 WHERE creature_entry = 1863"
    succubus = {"rules": "classic", "pet": {"family": "succubus"}}
    assert petbalance.compare(succubus, patch=patch(text), timelines=30).results["delta"].item() > 0


def test_a_stored_base_is_run_again_only_if_it_has_another_value(patch):
    sql = patch(STRENGTH.format(250))
    for name, is_run_again in (("bm-raid", True), ("cat", False)):
        stored = petbalance.compare(petbalance.simulate(name, timelines=30, seed=4), patch=sql)
        assert_same(stored, petbalance.compare(name, patch=sql, timelines=30, seed=4))
        assert ("run again" in stored.to_markdown()) == is_run_again


@pytest.mark.slow
def test_a_folder_may_hold_what_the_patch_does_not_reach(cli, patch, tmp_path):
    scenarios = {
        "duel": {"team1": ["Warlock"], "team2": ["Priest"]},
        "druid": {"spec": "druid/feral_cat"} | SHORT,
        "hunter": {"spec": "hunter/marksmanship", "rules": "classic", "pet": {"family": "cat"}} | SHORT,
        "imp": {"rules": "classic", "pet": {"family": "imp"}},
    }
    for name, scenario in scenarios.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(scenario))
    status, out, _ = cli("compare", tmp_path, "--patch", patch(STRENGTH.format(250)), "--timelines", 20, "--json")
    report = json.loads(out)
    assert status == 0 and [row["scenario"] for row in report["results"] if row["verdict"] != "identical"] == ["hunter"]
    unused, arena, set_aside = report["notes"]
    assert unused.startswith("druid, imp: untouched")
    assert arena.startswith("duel: untouched") and "own 331" in set_aside
    assert report["results"][2]["delta"] > 0


@pytest.mark.slow
def test_a_rotations_pet_feels_its_own_abilities_alone(patch):
    def moved(family):
        hunter = {"spec": "hunter/marksmanship", "pet": {"family": family}} | SHORT
        abilities = petbalance.compare(hunter, patch=patch(CLAW), timelines=10).abilities
        return abilities["ability"][abilities["delta_dps"] > 0].tolist()

    assert (moved("cat"), moved("wolf")) == (["cat.claw"], [])


@pytest.mark.slow
def test_a_patch_reaches_a_summon_that_shares_its_name_with_an_ability(patch):
    priest = {"spec": "priest/discipline"}
    comparison = petbalance.compare(priest, patch=patch("UPDATE pet_levelstats SET str = 900"), timelines=10)
    fiend = comparison.abilities.query("ability == 'shadowfiend.melee'")
    assert fiend["delta_dps"].item() > 0


@pytest.mark.slow
def test_solve_writes_sql_only_from_the_servers_value(cli, tmp_path):
    solve = "solve", "bm-raid", "--knob", KEY, "--goal", 2250, "--timelines", 100, "--sql", tmp_path / "a.sql"
    status, out, errors = cli(*solve)
    assert (status, out) == (2, "") and "331 here but 192 on the server" in errors and f"--set {KEY}=192" in errors
    assert cli(*solve, "--set", f"{KEY}=192", "--tolerance", 2)[0] == 0 and (tmp_path / "a.sql").exists()
