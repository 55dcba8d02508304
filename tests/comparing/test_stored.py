import pandas as pd
import pytest

import petbalance

DUEL = {"team1": ["Warrior"], "team2": ["Priest"], "matches": 30, "random_seed": 5}
SHORT = "--set", "fight.length_s=20"
FEW = "--timelines", 30


@pytest.mark.parametrize(
    ("play", "scenario", "change", "file"),
    [
        (petbalance.arena, DUEL, {"team2": ["Priest", "Mage"]}, "matches.parquet"),
        (petbalance.rotation, {"spec": "mage/fire", "timelines": 8, "seed": 3}, {"level": 70}, "rotation.parquet"),
        (petbalance.rotation, {"spec": "priest/holy", "timelines": 4}, {"level": 70}, "rotation.parquet"),
    ],
)
@pytest.mark.slow
def test_an_arenas_or_a_rotations_result_is_a_side(tmp_path, play, scenario, change, file):
    result = play(scenario)
    folder = result.save(tmp_path / "one")
    for side in (result, folder, folder / file, tmp_path):
        assert petbalance.compare(side).results["verdict"].tolist() == ["identical"]
    stored, fresh = (
        petbalance.compare(folder, play(scenario, overrides=change)),
        petbalance.compare(scenario, overrides=change),
    )
    pd.testing.assert_frame_equal(*(each.timelines.drop(columns="scenario") for each in (stored, fresh)))
    if play is petbalance.arena:
        assert stored.abilities.empty and "no damage by ability" in stored.to_markdown()
    else:
        pd.testing.assert_frame_equal(*(each.abilities.drop(columns="scenario") for each in (stored, fresh)))


@pytest.mark.parametrize(
    ("command", "what", "loads"),
    [
        (("arena", "--matrix", "1v1", "--matches", 1), "is an arena matrix", True),
        (("rotation", "--matrix", "mage/fire,mage/frost", "--timelines", 2, *SHORT), "is a matrix of specs", True),
        (("gate", "mage/fire", "--level", 10), "is a result of `petbalance gate`", True),
        (("compare", "cat", *FEW), "is a comparison", True),
        (("families", "cat", *FEW, *SHORT), "is an answer of `petbalance families`", False),
        (("weights", "cat", *FEW, *SHORT), "is an answer of `petbalance weights`", False),
        (("trace", "cat", *SHORT), "is a trace", False),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
@pytest.mark.slow
def test_what_is_not_a_side_is_named(cli, tmp_path, monkeypatch, command, what, loads):
    monkeypatch.chdir(tmp_path)
    cli(*command, "--out", "out")
    for side in ("out", *(tmp_path / "out").glob("*.parquet"), *(tmp_path / "out").glob("*.json")):
        status, _, errors = cli("compare", side)
        assert status == 2 and f"{what}, which cannot be compared; give" in errors
    if loads:
        with pytest.raises(petbalance.ScenarioError, match=what):
            petbalance.compare(petbalance.load("out"))
    else:
        with pytest.raises(petbalance.StorageError, match=what):
            petbalance.load("out")
    (tmp_path / "rules.json").write_text("{}")
    assert petbalance.compare(".", timelines=2).results["scenario"].tolist() == ["rules"]


def test_load_names_a_baseline(cli, tmp_path):
    cli("baseline", "cat", *FEW, "--out", tmp_path)
    for place in (tmp_path, tmp_path / "baseline.parquet"):
        with pytest.raises(petbalance.StorageError, match=r"is a baseline.*Give it to compare"):
            petbalance.load(place)


def test_a_stored_base_is_not_simulated_again_by_another_engine(monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("petbalance.runtime.provenance.engine_digest", lambda: "older")
        stored = petbalance.simulate("cat", timelines=32)
    as_stored = petbalance.compare(stored, overrides={"metric": "pet_dps"})
    assert as_stored.context.setups["cat"]["base"]["versions"]["engine"] == "older"
    with pytest.raises(petbalance.ScenarioError, match="another engine or server"):
        petbalance.compare(stored, overrides={"metric": "crits"})
