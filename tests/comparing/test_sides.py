import json
from pathlib import Path

import pandas as pd
import pytest

import petbalance

CAT = '[owner]\nranged_attack_power = 5000\n[pet]\nfamily = "cat"\n'
WOLF = CAT.replace("cat", "wolf")
BUFF = '[tuning]\n"claw.ap_coefficient" = 0.1\n'
STRENGTH = "UPDATE `pet_levelstats` SET `str` = 331 WHERE `creature_entry` = 1 AND `level` = 80;\n"
SAMPLES = Path(__file__).parents[1] / "samples"
PNG = b"\x89PNG"


def verdicts(*sides, **options):
    results = petbalance.compare(*sides, **{"timelines": 50} | options).results
    return dict(zip(results["scenario"], results["verdict"], strict=True))


@pytest.mark.slow
def test_a_commit_gives_the_comment_and_the_plot_with_one_command(cli, repo):
    repo.commit({"pets/cat.toml": CAT, "pets/low/wolf.json": '{"pet": {"level": 20}}', "pets/notes.md": "?"})
    repo.commit({"pets/cat.toml": CAT + BUFF})
    assert cli("compare", "HEAD~1:pets", "--timelines", 100, "--out", "../out")[0] == 0
    comment = Path("../out/comment.md").read_text()
    assert "1 higher, 1 identical" in comment and "claw.ap_coefficient: default -> 0.1" in comment
    assert "](comparison.png)" in comment and Path("../out/comparison.png").read_bytes().startswith(PNG)
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_an_sql_patch_does_too(cli, repo):
    repo.commit({"buff.sql": STRENGTH + "DELETE FROM creature WHERE id = 1;\nALTER TABLE pet_levelstats ADD x INT;"})
    status, out, _ = cli("compare", "--patch", "buff.sql", "--timelines", 50, "--out", "out")
    comparison = petbalance.load("out")
    assert status == 0 and set(comparison.results["verdict"]) == {"higher"}
    assert Path("out/comparison.png").read_bytes().startswith(PNG)
    for output in (
        out,
        Path("out/comment.md").read_text(),
        Path("out/report.html").read_text(),
        comparison._repr_html_(),
    ):
        assert "1 applied, 1 irrelevant, 1 not understood" in output and "ADD x INT" in output
    by_hand = petbalance.compare("cat", overrides={"tuning.hunter_pet.level_80.strength": 331}, timelines=50)
    patched = petbalance.compare("cat", patch="buff.sql", timelines=50, fail_on="not-understood")
    pd.testing.assert_frame_equal(patched.results, by_hand.results)
    assert patched.failures == {"not-understood": ["buff.sql:3"]}


def test_a_patch_that_touches_no_pet_compares_nothing(cli, repo):
    repo.write({"other.sql": "DELETE FROM creature WHERE id = 1;"})
    status, out, _ = cli("compare", "--patch", "other.sql", "--out", "out", "--json", "--fail-on", "changed")
    assert status == 0 and json.loads(out)["results"] == [] and len(json.loads(out)["statements"]) == 1
    assert "No change to pets" in petbalance.load("out").to_markdown()


def test_revisions_are_read_as_git_reads_them(repo, monkeypatch):
    first = repo.commit({"a [b]/*.toml": CAT, "a [b]/other.toml": CAT})
    repo.commit({"a [b]/*.toml": CAT + BUFF})
    repo.write({"a [b]/*.toml": CAT})
    assert verdicts(f"{first}:a [b]/*.toml", "HEAD:a [b]/*.toml") == {"*": "higher"}
    monkeypatch.chdir("a [b]")
    expected = {"*": "lower", "other": "identical"}
    assert verdicts("HEAD:a [b]/") == verdicts("HEAD:.") == verdicts(f"HEAD:{Path.cwd()}") == expected


def test_a_revision_brings_the_files_that_it_extends_or_links_to(repo):
    repo.write({"pets/raid.toml": 'extends = "../common/cat.toml"'})
    Path("pets/link.toml").symlink_to("../common/cat.toml")
    repo.commit({"common/cat.toml": CAT})
    repo.write({"common/cat.toml": CAT + BUFF})
    assert verdicts("HEAD:pets") == {"link": "higher", "raid": "higher"}


def test_scenarios_on_one_side_only_are_named(repo):
    repo.commit({})
    repo.commit({"pets/cat.toml": CAT, "pets/old.toml": WOLF, "pets/grid.toml": "[sweep]", "pets/.hidden.toml": "?"})
    repo.git("mv", "pets/old.toml", "pets/new.toml")
    comparison = petbalance.compare("HEAD:pets", timelines=50, fail_on=["unmatched", "changed"])
    assert comparison.failures == {"unmatched": ["new", "old"]} and "grid" in comparison.context.notes[0]
    assert petbalance.compare("HEAD~1:pets").context.added == ["cat", "new"]


def test_one_scenario_pairs_with_anything(repo):
    repo.write({"pets/cat.toml": CAT, "pets/strong.toml": "seed = 9\n" + CAT + BUFF})
    assert verdicts("pets/cat.toml", "pets/strong.toml") == {"strong vs cat": "higher"}
    assert verdicts("pets/cat.toml", "pets") == {"cat": "identical", "strong": "higher"}
    assert verdicts("pets", "pets/strong.toml") == {"strong": "identical"}


@pytest.mark.slow
def test_a_stored_result_sets_the_seed_and_the_count(tmp_path):
    result = petbalance.simulate("cat", timelines=70, seed=5)
    result.save(tmp_path / "runs/cat")
    for stored in (result, tmp_path / "runs/cat", tmp_path / "runs/cat/timelines.parquet", tmp_path / "runs"):
        comparison = petbalance.compare(stored, "cat", timelines=50)
        assert comparison.results[["verdict", "timelines"]].to_numpy().tolist() == [["identical", 70]]
        assert "in place of the 50" in comparison.to_markdown()
    assert verdicts(result, overrides={"target.armor": 0}) == {"cat": "higher"}
    unpaired = petbalance.compare(result, petbalance.simulate("cat", timelines=90, seed=6))
    assert "not paired" in unpaired.to_markdown() and unpaired.abilities["rate_pct"].isna().all()


@pytest.mark.slow
def test_a_baseline_catches_a_change_to_the_engine(cli, repo, monkeypatch):
    from petbalance.runtime.tally import RunTally

    repo.write({"pets/cat.toml": CAT, "pets/wolf.toml": WOLF})
    store = "baseline", "pets", "--timelines", 60, "--seed", 4, "--out", "stored"
    assert cli(*store)[0] == 0 and cli(*store)[0] == 2 and cli(*store, "--overwrite")[0] == 0
    repo.commit({})
    assert cli("compare", "stored", "--fail-on", "different")[0] == 0
    add = RunTally.add
    monkeypatch.setattr(RunTally, "add", lambda tally, batch: add(tally, batch._replace(damage=batch.damage * 0.99)))
    assert verdicts("pets", "pets") == {"cat": "identical", "wolf": "identical"}
    assert verdicts("stored") == verdicts("HEAD:stored", "pets") == {"cat": "lower", "wolf": "lower"}
    assert cli("compare", "stored", "pets", "--fail-on", "changed")[0] == 1


@pytest.mark.slow
def test_an_arena_config_goes_through_the_same_comparison(tmp_path):
    duel = {"team1": ["Warrior"], "team2": ["Priest"], "matches": 30, "random_seed": 5}
    assert verdicts("felhunter-vs-cat", timelines=10) == {"felhunter-vs-cat": "identical"}
    outnumbered = petbalance.compare(duel, overrides={"team2": ["Priest", "Mage", "Rogue"]}, seed=6)
    outnumbered.save(tmp_path)
    (row,) = petbalance.load(tmp_path).to_dict()["results"]
    assert (row["metric"], row["timelines"], row["verdict"]) == ("team1_win", 30, "lower")
    assert row["delta_pct"] == pytest.approx(100 * (row["candidate"] - row["base"])) and row["stdev_base"] is None
    assert outnumbered.context.setups["scenario"]["base"]["scenario"]["random_seed"] == 6
    # Other matches with the same winners are not the same matches.
    hopeless = duel | {"team2": ["Priest", "Mage", "Rogue"]}
    assert verdicts(hopeless, overrides={"random_seed": 7}) == {"scenario": "inconclusive"}
    with pytest.raises(petbalance.ScenarioError, match="the same metric"):
        petbalance.compare("cat", duel)


@pytest.mark.parametrize(
    ("gates", "status"),
    [((), 0), (("changed",), 1), (("Higher",), 1), (("lower", "inconclusive"), 0), (("lower,different",), 1)],
)
def test_only_a_requested_gate_fails(cli, gates, status):
    options = [f"--fail-on={gate}" for gate in gates]
    code, out, _ = cli("compare", "cat", "--set", "target.armor=0", "--timelines", 40, "--json", *options)
    (row,) = json.loads(out)["results"]
    assert code == status and row["scenario"] == "cat" and row["changed"] is True
    assert row["low_pct"] < row["delta_pct"] < row["high_pct"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((), "give --patch"),
        (("kat",), "did you mean cat?"),
        (("cat", "--set", "tuning.claw.ap_coeficient=1"), "ap_coefficient"),
        (("cat", "--timelines", 1), "timelines"),
        (("cat", "--timelines", 10**9), "timelines"),
        (("good", "--timelines", 9_000_000), "the limit is"),
        (("cat", "--threshold", "nan"), "threshold"),
        (("cat", "--seed", -1), "seed"),
        (("cat", "--fail-on", "chagned"), "did you mean changed?"),
        (("cat", "--patch", "absent.sql"), "absent.sql"),
        (("x.sql",), "--patch"),
        (("empty",), "holds no scenario"),
        (("twins",), "two scenarios called 'a'"),
        (("good", "wolf"), "no scenario called 'wolf'"),
        (("mixed",), "both scenarios and baseline.parquet"),
        (("junk.parquet",), "damaged"),
        (("nowhere:bad.toml",), "is not a revision"),
        (("HEAD:absent",), "no such path"),
        (("HEAD:..",), "not in a git repository"),
        (("HEAD:bad.toml",), "error: HEAD:bad.toml: pet.level"),
        (("HEAD:broken.toml",), "error: HEAD:broken.toml: is not valid TOML"),
        (("--", "--output=x:bad.toml"), "is not a revision"),
    ],
)
@pytest.mark.slow
def test_bad_input_is_named(cli, repo, arguments, expected):
    files = {"bad.toml": "pet.level = 99", "broken.toml": "[", "junk.parquet": "?", "empty/x.md": ""}
    files |= {"mixed/a.toml": "", "mixed/baseline.parquet": ""}
    repo.commit(files | {"twins/a.toml": "", "twins/a.json": "{}", "good/a.toml": "", "good/b.toml": ""})
    status, out, errors = cli("compare", *arguments)
    assert (status, out) == (2, "") and expected in errors


def test_stored_samples_open_whole():
    comparison = petbalance.load(SAMPLES / "comparison-format-1.parquet")
    assert comparison.results["verdict"].tolist() == ["higher"] and len(comparison.timelines) == 8
    assert "1 applied" in comparison.to_markdown() and "melee" in comparison.to_dict()["results"][0]["abilities"]
    again = petbalance.compare(SAMPLES / "baseline-format-1.parquet", overrides={"target.armor": 0})
    assert again.results["base"].tolist() == comparison.results["base"].tolist()
    assert again.changed and again.abilities["hit_size_pct"].gt(0).all()
