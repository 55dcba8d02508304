"""`compare --patch`: the base is the user's own server and tuning, and each statement gets its right verdict."""

import json
from pathlib import Path

import pandas as pd
import pytest

import petbalance

REFERENCE = Path(__file__).parents[3] / "shared/reference/server"
CASES = json.loads((REFERENCE / "sql_cases.json").read_text()) if REFERENCE.exists() else []
STRENGTH = "UPDATE pet_levelstats SET str = {} WHERE creature_entry = 1 AND level = 80;"
CLAW = "UPDATE spell_bonus_data SET ap_bonus = 0.075 WHERE entry IN (52472);"
KEY = "tuning.hunter_pet.level_80.strength"
SHORT = {"fight": {"length_s": 40}}


@pytest.fixture
def patch(tmp_path):
    def write(text, name="patch.sql"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def assert_same(patched, by_hand):
    pd.testing.assert_frame_equal(*(each.timelines.drop(columns="scenario") for each in (patched, by_hand)))
    assert patched.results["delta"].item() != 0


def test_a_scenarios_own_tuning_is_the_base(patch):
    tuned = {"extends": "cat", "tuning": {KEY.removeprefix("tuning."): 331}}
    comparison = petbalance.compare(tuned, patch=patch(STRENGTH.format(300)), timelines=30)
    assert_same(comparison, petbalance.compare(tuned, overrides={KEY: 300}, timelines=30))
    assert comparison.results["verdict"].item() == "lower" and "`331 → 300`" in comparison.to_markdown()


def test_a_setting_wins_over_the_patch(patch):
    options = {"overrides": {"tuning.claw.ap_coefficient": 0.1}, "timelines": 30}
    assert_same(petbalance.compare("cat", patch=patch(CLAW), **options), petbalance.compare("cat", **options))


def test_patches_apply_in_order_and_keep_their_own_lines(cli, patch):
    files = [patch(STRENGTH.format(300), "b.sql"), patch("\n" + STRENGTH.format("str + 31"), "a.sql")]
    files.append(patch('[tuning]\n"claw.cost" = 20', "c.toml"))
    report = json.loads(cli("compare", "cat", *(f"--patch={file}" for file in files), "--timelines", 20, "--json")[1])
    assert [(row["file"], row["line"]) for row in report["statements"]] == [("b.sql", 1), ("a.sql", 2)]
    assert [(row["old"], row["new"]) for row in report["changes"]] == [(192, 331), (25, 20)]


def test_a_patch_to_the_users_own_spell_is_priced(patch):
    pounce = {"spell_id": 90001, "cost": 30, "gcd_s": 1.5, "min": 200, "max": 260, "ap_coefficient": 0.1}
    own = {"extends": "cat", "abilities": {"pounce": pounce}, "tuning": {"cat.abilities": ["pounce"]}}
    sql = patch("UPDATE spell_bonus_data SET ap_bonus = 0.2 WHERE entry = 90001")
    by_hand = petbalance.compare(own, overrides={"tuning.pounce.ap_coefficient": 0.2}, timelines=20)
    assert_same(petbalance.compare(own, patch=sql, timelines=20), by_hand)


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        ("DELETE FROM spell_script_names WHERE spell_id = 34902", "### Not priced: 1 change may affect pets\n"),
        ("UPDATE npc_text SET a = 'Zul'jin'; " + CLAW + "'", "### Invalid: 1 change would stop the server\n"),
    ],
)
def test_what_has_no_figure_leads_the_comment_and_fails_the_gate(patch, text, headline):
    comparison = petbalance.compare("cat", patch=patch(text), timelines=10, fail_on="not-understood")
    assert comparison.failures == {"not-understood": ["patch.sql:1"]} and comparison.touches_pets
    assert comparison.to_markdown().startswith(headline)


def test_a_stored_base_stays_as_it_was_stored(patch):
    sql = patch(STRENGTH.format(250))
    stored = petbalance.compare(petbalance.simulate("cat", timelines=30, seed=4), patch=sql)
    assert_same(stored, petbalance.compare("cat", patch=sql, timelines=30, seed=4))
    assert not stored.context.notes


@pytest.mark.slow
def test_the_plot_groups_families_and_shows_levels(patch):
    comparison = petbalance.compare(
        patch=patch("UPDATE pet_levelstats SET str = str * 2 WHERE creature_entry = 1"), timelines=20
    )
    labels = [label.get_text() for label in comparison.plot().get_yticklabels()]
    assert len(labels) < 16 < len(comparison.results) and any(" more, 80" in label for label in labels)
    curve = comparison.plot("levels").lines[0]
    assert list(curve.get_xdata()) == list(range(10, 81, 10))
    assert curve.get_ydata()[-1] == comparison.results.set_index("scenario")["delta_pct"]["cat-80"]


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
    sql = patch("UPDATE pet_levelstats SET str = 900 WHERE creature_entry = 19668")
    fiend = petbalance.compare(priest, patch=sql, timelines=10).abilities.query("ability == 'shadowfiend.melee'")
    assert fiend["delta_dps"].item() > 0


def check_case(case, sql, right):
    """Checks a case against its right verdict. Gives False if the patch was declined."""
    comparison = petbalance.compare(case["scenario"], patch=sql, timelines=10)
    statuses = {row["status"] for row in comparison.context.statements}
    if "not understood" in statuses:
        return False
    if right == "priced":
        tuning = {f"tuning.{key}": value for key, value in case["same_as"].items()}
        assert_same(comparison, petbalance.compare(case["scenario"], overrides=tuning, timelines=10))
        assert statuses <= {"applied", "irrelevant"}
    elif right == "applied":
        assert statuses == {"applied"}
    else:
        assert statuses == {{"flagged": "unpriced", "refused": "invalid"}.get(right, "irrelevant")}
        assert comparison.results["verdict"].item() == "identical"
    return True


def right_verdict(case):
    return "applied" if case["id"] == "unmodelled-pet" else case["right"]  # The Voidwalker is modelled.


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_each_reference_case_gets_its_verdict_from_a_database(database, patch, case):
    on_mariadb = {"row-alias": "refused", "subquery-on-target": "applied"} if "MariaDB" in database.name else {}
    assert check_case(case, patch(case["sql"]), on_mariadb.get(case["id"], right_verdict(case)))


@pytest.mark.slow
@pytest.mark.skipif(not CASES, reason="needs ../shared/reference/server")
def test_no_reference_case_gets_a_wrong_verdict_from_the_replay(patch):
    judged = [check_case(case, patch(case["sql"]), right_verdict(case)) for case in CASES]
    assert sum(judged) >= 13


def test_an_update_that_changes_no_row_is_pointed_out(patch):
    others = "".join(f"\nDELETE FROM spell_bonus_data WHERE entry = {entry};" for entry in range(1, 8))
    comparison = petbalance.compare(patch=patch(CLAW.replace("52472", "524720") + others))
    assert not comparison.touches_pets
    assert "> - An UPDATE changes no known row, at `patch.sql:1`. If" in comparison.to_markdown()


def test_a_number_that_moves_no_pet_is_said_to_in_one_line(cli, patch):
    sql = patch("UPDATE pet_levelstats SET armor = armor + 100 WHERE creature_entry = 17252 AND level = 80")
    printed = " ".join(cli("compare", "--patch", sql, "--timelines", 20)[1].split())
    assert "changes felguard.level_80.armor, but that moves no pet's damage" in printed
    assert "felguard-80" not in printed and "Does a scenario" not in printed


@pytest.mark.slow
def test_the_plot_names_rows_alike_and_has_a_tick_on_each_side(patch):
    text = "UPDATE spell_bonus_data SET ap_bonus = IF(entry = 52476, 0.1, 0.05) WHERE entry IN (52474, 52476)"
    ax = petbalance.compare(patch=patch(text), timelines=20).plot()
    labels = [label.get_text() for label in ax.get_yticklabels()]
    assert all(label.endswith(", 80") and label.count(",") == 1 for label in labels)
    assert any("+" not in label for label in labels)
    left, right = ax.get_xlim()
    ticks = [tick for tick in ax.get_xticks() if left <= tick <= right]
    assert min(ticks) < 0 < max(ticks)
