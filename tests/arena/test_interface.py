"""The command, the API, stored results, and arena configs in sweeps and comparisons."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from arena.fights import model
from helpers import preset_names
from matplotlib.figure import Figure
from scipy.stats import binomtest

import petbalance
from petbalance.reports.arena.data import wilson

SAMPLES = Path(__file__).parents[1] / "samples"
TEAMS = {"team1": ["Warlock", "Priest"], "team2": ["Priest", "Warrior"]}
GAME_CONFIG = {
    "team1": ["Warlock", "Priest"],
    "team2": ["Mage", "Rogue"],
    "map": "PillaredArena",
    "max_duration_secs": 120.0,
    "random_seed": 7,
    "output_path": "match_logs/mine.txt",
    "team1_cc_target": None,
    "team2_kill_target": 10,
    "team2_rogue_openers": ["", "Garrote"],
    "team1_warlock_pets": ["Felhunter"],
    "team1_warlock_curse_prefs": [["Tongues", "Weakness"], None],
    "team1_kill_targte": 1,
}


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "match.json"
    path.write_text(json.dumps(GAME_CONFIG), "utf-16")
    return path


@pytest.mark.parametrize("wins", [0, 1, 37, 100])
def test_intervals_are_wilsons(wins):
    assert wilson(wins, 100) == pytest.approx(tuple(binomtest(wins, 100).proportion_ci(method="wilson")))


def test_the_command_reads_the_games_config_and_says_what_it_ignores(cli, config, tmp_path):
    status, out, _ = cli("arena", config, "--matches", 50, "--json", "--log", tmp_path / "first.txt")
    printed = json.loads(out)
    assert (status, printed["matches"], printed["seed"]) == (0, 50, 7)
    assert printed["team1_wins"] + printed["team2_wins"] + printed["draws"] == 50
    assert [unit["unit"] for unit in printed["units"] if unit["pet"]] == ["Team 1 Felhunter"]
    notes = " ".join(printed["notes"])
    assert all(word in notes for word in ("did you mean team1_kill_target", "Garrote", "output_path", "line of sight"))
    text = (tmp_path / "first.txt").read_text("utf-8")
    assert text == str(petbalance.arena(config, matches=1).log(0))
    line = r"\[ *\d+\.\d\ds\] \[(DMG|HEAL|CAST|AURA\+|AURA-|CC|BUFF|DEATH|EVENT)\] \S.*"
    assert all(re.fullmatch(line, entry) for entry in text.splitlines())


def test_the_terminal_shows_rates_pets_and_their_worth(cli, config):
    status, out, _ = cli("arena", config, "--matches", 50, "--pet-worth")
    assert status == 0
    assert all(text in out for text in ("Team 1 wins", "95% interval", "Team 1 Felhunter (pet)", "With pet"))


def test_a_log_replaces_nothing_unasked(cli, config, tmp_path):
    arguments = "arena", config, "--matches", 1, "--log", tmp_path / "log.txt"
    assert cli(*arguments)[0] == cli(*arguments)[0] == 0
    first = (tmp_path / "log.txt").read_bytes()
    assert cli(*arguments, "--match", 3)[0] == 2
    assert (tmp_path / "log.txt").read_bytes() == first
    assert cli(*arguments, "--match", 3, "--overwrite")[0] == 0
    assert "Match 3, seed 7" in (tmp_path / "log.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "team1=[Hunter]"], "match.json: team1.0: 'Hunter' is not a class; choose from Warrior"),
        (["--set", "team1=[]"], "should list 1 to 3 classes, not 0"),
        (["--set", "team2=[Mage,Mage,Mage,Mage]"], "should list 1 to 3 classes, not 4"),
        (["--set", "map=Nagrand"], "is not a map"),
        (["--set", "max_duration_secs=0"], "max_duration_secs"),
        (["--set", "team1_cc_target=2"], "not an enemy's slot"),
        (["--set", "team3=Mage"], "team3: unknown key"),
        (["--set", "tuning.spel_lock.lockout_s=8"], "did you mean spell_lock"),
        (["--set", "tuning.spell_lock.lockout=8"], "did you mean lockout_s"),
        (["--set", "tuning.spell_lock.lockout_s=-1"], "tuning.spell_lock.lockout_s: should be"),
        (["--set", "tuning.frostbolt.damage_min=99"], "damage_min above damage_max"),
        (["--matches", 0], "matches"),
        (["--matches", 10**7], "matches"),
        (["--match", 2], "give --log"),
        (["--matrix", "2v3"], "should be 1v1, 2v2 or 3v3"),
        (["--matrix", "3v3", "--matches", 10**5], "ask for at most"),
        (["--matrix", "1v1", "--log", "unused.txt"], "needs one pair of teams"),
        (["--set", "team1=[Mage]", "--set", "team2_kill_target=0", "--pet-worth"], "needs a pet"),
    ],
)
def test_bad_input_names_the_key_and_the_cure(cli, config, arguments, message):
    status, out, err = cli("arena", config, *arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_tuning_that_floods_a_unit_with_auras_is_refused():
    tuning = {"frostbolt": {"cast_s": 0, "gcd_s": 0, "cost": 0, "duration_s": 60}, "warrior.health": 1e7}
    with pytest.raises(petbalance.ScenarioError, match="auras on a unit"):
        petbalance.arena({"team1": ["Mage"], "team2": ["Warrior"], "tuning": tuning}, matches=1)


@pytest.mark.parametrize("name", preset_names("arena"))
def test_a_results_own_config_gives_it_again(name):
    result = petbalance.arena(name, matches=20, seed=5, overrides={"tuning.Spell Lock.lockout_s": "8"})
    pd.testing.assert_frame_equal(petbalance.arena(result.provenance.scenario).unit_matches, result.unit_matches)


@pytest.mark.slow
def test_the_pets_worth_is_the_same_matches_without_it():
    worth = petbalance.arena(TEAMS, matches=300, pet_worth=True).pet_worth.loc["Team 1"]
    with_pet, without = (
        petbalance.arena(TEAMS | {"team1_warlock_pets": [pet]}, matches=300).rates.loc["team1_win", "rate"]
        for pet in ("Felhunter", "none")
    )
    assert (worth.with_pet, worth.without_pet, worth.worth) == pytest.approx((with_pet, without, with_pet - without))
    assert 0 < worth.low < worth.worth < worth.high


@pytest.mark.slow
def test_a_result_is_saved_whole_and_guarded(tmp_path):
    config = tmp_path / "<b>match.json"
    config.write_text(json.dumps(TEAMS | {"<i>": 1}))
    result = petbalance.arena(config, matches=40, pet_worth=True)
    result.save(tmp_path / "out")
    assert len(pd.read_parquet(tmp_path / "out" / "units.parquet").query("pet")) == 40
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    assert (page.count("<img"), "<b>" in page, "<i>" in page) == (7, False, False)
    assert petbalance.load(tmp_path / "out").to_dict() == result.to_dict()
    assert "Team 1 Felhunter (pet)" in result._repr_html_()
    with pytest.raises(petbalance.StorageError, match="--overwrite"):
        petbalance.arena(config, matches=41).save(tmp_path / "out")

    (tmp_path / "out" / "mine.txt").write_text("kept")
    matrix = petbalance.arena(matrix="1v1", matches=2)
    matrix.save(tmp_path / "out", overwrite=True)
    left = {file.name for file in (tmp_path / "out").glob("[!.]*")}
    assert left == {"matrix.parquet", "matrix.png", "teams.png", "report.html", "mine.txt"}
    assert petbalance.load(tmp_path / "out").to_dict() == matrix.to_dict()


def test_stored_samples_open_whole():
    result = petbalance.load(SAMPLES / "arena-format-1")
    assert (len(result.matches), len(result.units), result.pet_worth.index.tolist()) == (10, 5, ["Team 1"])
    assert "Spell Lock" in result.abilities["ability"].str.replace("_", " ").str.title().tolist()
    assert len(petbalance.load(SAMPLES / "arena-matrix-format-1").teams) == 6


@pytest.mark.slow
def test_a_matrix_has_both_side_orders_and_each_cell_can_be_run_alone():
    result = petbalance.arena({"tuning": {"mage.health": 120}}, matrix=1, matches=30, pet_worth=True, threads=2)
    cells = result.cells.set_index(["team1", "team2"])
    assert len(cells) == cells["seed"].nunique() == 36
    cell = cells.loc["Warlock", "Rogue"]
    alone = {"team1": ["Warlock"], "team2": ["Rogue"], "tuning": {"mage.health": 120}}
    again = petbalance.arena(alone, matches=30, seed=int(cell["seed"]))
    assert (again.to_dict()["team1_wins"], again.matches["length_s"].mean()) == pytest.approx(
        (cell["team1_wins"], cell["length_s_mean"])
    )
    assert result.teams.loc["Warlock", "matches"] == result.pet_worth.loc["Warlock", "matches"] == 300
    assert result.teams.loc["Warlock", "rate"] == pytest.approx(result.pet_worth.loc["Warlock", "with_pet"])
    assert result.teams["wins"].sum() + result.teams["draws"].sum() / 2 == 30 * 30


@pytest.mark.slow
def test_charts_show_draws_as_even_and_mark_them():
    result = petbalance.arena(matrix="1v1", matches=20)
    assert result.cells.set_index(["team1", "team2"]).loc[("Priest", "Priest"), "draws"] == 20
    at = list(result.teams.index).index("Priest")
    ax = result.plot("matrix", Figure().add_subplot())
    assert ax.images[0].get_array()[at, at] == 50
    bars = ax.collections[0].get_segments()
    assert len(bars) == (result.cells["draws"] > 0).sum()
    assert [end[0] - start[0] for start, end in bars if round(start[0]) == round(start[1]) == at] == [
        pytest.approx(0.9)
    ]
    drawn = result.plot("teams", Figure().add_subplot()).patches[at].get_width()
    assert drawn == pytest.approx(100 * result.teams["draws"].iloc[at] / 200)


@pytest.mark.slow
def test_a_config_goes_through_sweep(tmp_path):
    grid = {"tuning.felhunter.swing_damage": [4, 16], "team1_warlock_pets.0": ["Felhunter", "none"]}
    petbalance.sweep(TEAMS | {"sweep": {"timelines": 200, "grid": grid}}, out=tmp_path)
    rates = pd.read_parquet(tmp_path / "cells").set_index(list(grid))["team1_win_mean"]
    alone = petbalance.arena(TEAMS, matches=200, overrides={"tuning.felhunter.swing_damage": 16})
    assert rates[16, "Felhunter"] == alone.rates.loc["team1_win", "rate"] > rates[4, "Felhunter"]
    assert rates[16, "none"] == rates[4, "none"]


@pytest.mark.slow
def test_a_config_goes_through_compare():
    row = petbalance.compare(TEAMS, overrides={"tuning.felhunter.swing_damage": 16}, timelines=200).results.iloc[0]
    assert (row["metric"], row["verdict"]) == ("team1_win", "higher")
    assert row["base"] == petbalance.arena(TEAMS, matches=200).rates.loc["team1_win", "rate"]
    assert petbalance.compare(TEAMS, timelines=50).results.iloc[0]["verdict"] == "identical"


def _notes(team1, team2, tuning=None, **keys):
    return [note for note in model(team1, team2, tuning, **keys).notes if not note.startswith("Assumption")]


@pytest.mark.parametrize(
    ("team1", "key", "value", "ignored"),
    [
        ("Priest+Rogue", "rogue_openers", ["CheapShot"], ".0"),
        ("Rogue", "rogue_openers", [None, "CheapShot"], ".1"),
        ("Priest+Warlock", "warlock_curse_prefs", [["Tongues"]], ".0"),
        ("Warlock", "warlock_curse_prefs", [["Agony", "Tongues"]], ".0.1"),
        ("Priest+Warlock", "warlock_pets", ["None"], ".0"),
        ("Warlock", "warlock_pets", [None, "Cat"], ".1"),
        ("Warrior+Paladin", "cc_target", 0, ""),
    ],
)
def test_an_order_that_nobody_takes_is_noted(team1, key, value, ignored):
    (note,) = _notes(team1, "Mage", **{f"team1_{key}": value})
    assert note.startswith(f"team1_{key}{ignored} is ignored")


def test_defaults_may_pad_a_list_by_slot():
    lists = {
        "team1_rogue_openers": ["Ambush", "CheapShot", "Ambush"],
        "team1_warlock_curse_prefs": [["Tongues", "Agony", "Agony"], ["Agony"], None],
        "team1_warlock_pets": ["Cat", None],
    }
    assert _notes("Warlock+Rogue", "Mage", team1_cc_target=0, **lists) == []


def test_tuning_that_cannot_act_is_noted():
    idle = {"warrior.health": 1, "felhunter.attack_power": 99, "curse_of_tongues.cost": 1}
    acting = {"felhunter.swing_damage": 9, "warlock.spell_power": 99, "spell_lock.lockout_s": 3}
    assert _notes("Warlock", "Mage", idle | acting) == [
        f"The fight is the same without this tuning: {', '.join(idle)}."
    ]
    assert _notes("Warlock", "Mage", {"cat.attack_power": 99}, team1_warlock_pets=["Cat"]) == []


def test_a_matrix_notes_only_tuning_that_no_team_feels():
    result = petbalance.arena({"tuning": {"paladin.health": 99, "cat.speed": 1}}, matrix="1v1", matches=1)
    assert [note for note in result.provenance.notes if "same" in note] == [
        "The fight is the same without this tuning: cat.speed."
    ]
