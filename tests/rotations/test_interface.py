"""The command, its files, its refusals, and rotations in sweeps and comparisons."""

import json
from pathlib import Path

import pandas as pd
import pytest
from helpers import preset_names
from rotations.playing import BOLT, adept

import petbalance
from petbalance.api.rotations import gate, rotation
from petbalance.reports.rotation.result import load

SAMPLES = Path(__file__).parents[1] / "samples"
HUNTER = {"spec": "hunter/beast_mastery", "fight": {"length_s": 60}}


@pytest.mark.parametrize(
    ("spec", "encounter"), [("hunter/marksmanship", "dummy"), ("Death Knight/Blood", "party"), ("holy_priest", "party")]
)
def test_json_has_the_fixed_names_and_adds_up(cli, spec, encounter):
    status, out, _ = cli("rotation", spec, "--timelines", 3, "--json")
    found = json.loads(out)
    assert (status, found["timelines"], found["encounter"]) == (0, 3, encounter)
    fixed = {"casts", "hits", "crits", "misses", "dodges", "ticks", "damage", "tick_damage"}
    assert all(fixed <= row.keys() for row in found["abilities"].values())
    for rate, total in (("dps", "total_dps"), ("hps", "hps")):
        assert sum(row[rate] for row in found["abilities"].values()) == pytest.approx(found[total]["mean"])


@pytest.mark.slow
def test_threads_and_the_number_of_timelines_change_no_fight():
    scenario = {"spec": "priest/discipline", "fight": {"length_s": 60}}
    one, three = (rotation(scenario, timelines=70, threads=threads) for threads in (1, 3))
    pd.testing.assert_frame_equal(one.timelines, three.timelines, check_exact=True)
    pd.testing.assert_frame_equal(one.abilities, three.abilities, check_exact=True)
    pd.testing.assert_frame_equal(rotation(scenario, timelines=5).timelines, one.timelines[:5], check_exact=True)
    assert not rotation(scenario, timelines=5, seed=2).timelines.equals(one.timelines[:5])


def test_a_log_is_of_the_timeline_that_was_counted(cli, tmp_path):
    result = rotation(HUNTER, timelines=4)
    dealt = sum(event.amount for event in result.log(3).events if event.event == "damage")
    assert dealt / 60 == pytest.approx(result.timelines["total_dps"][3])
    arguments = "rotation", HUNTER["spec"], "--set", "fight.length_s=60", "--timelines", 1, "--log", tmp_path / "log"
    assert cli(*arguments, "--timeline", 3)[0] == 0 and (tmp_path / "log").read_text("utf-8") == str(result.log(3))
    assert "--overwrite" in cli(*arguments)[2]


def test_a_log_shows_an_aura_and_not_the_timer_behind_it():
    log = rotation("mage/fire", timelines=1, overrides={"fight.length_s": 20}).log()
    gained = {event.detail for event in log.events if event.event == "gain"}
    assert {name for name in gained if "living_bomb" in name} == {"living_bomb"}


@pytest.mark.parametrize("name", preset_names("rotation"))
@pytest.mark.slow
def test_a_results_own_scenario_gives_it_again(name):
    result = rotation(name, timelines=2, seed=5, overrides={"fight.length_s": 40})
    again = rotation(json.loads(json.dumps(result.provenance.scenario)))
    pd.testing.assert_frame_equal(again.timelines, result.timelines)


@pytest.mark.slow
def test_a_result_is_saved_whole_and_guarded(tmp_path):
    scenario = adept({"<b>$x$": BOLT}, name="<i>$1$") | {"fight": {"length_s": 5}}
    result = rotation(scenario, timelines=4)
    result.save(tmp_path)
    for page in ((tmp_path / "report.html").read_text("utf-8"), result._repr_html_()):
        assert "&lt;i&gt;$1$" in page and "<i>" not in page
    assert load(tmp_path).to_dict() == result.to_dict()
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "rotation.parquet"), result.timelines)
    rotation(scenario, timelines=4).save(tmp_path)
    with pytest.raises(petbalance.StorageError, match="--overwrite"):
        rotation(scenario, timelines=5).save(tmp_path)

    (tmp_path / "mine.txt").write_text("kept")
    verdicts = gate(scenario, levels=[80])
    verdicts.save(tmp_path, overwrite=True)
    assert {file.name for file in tmp_path.glob("[!.]*")} == {"gate.parquet", "report.html", "mine.txt"}
    assert load(tmp_path / "gate.parquet").to_dict() == verdicts.to_dict()


@pytest.mark.slow
def test_stored_samples_open_whole():
    result, matrix, verdicts = (
        load(SAMPLES / "rotation-format-1" / f"{name}.parquet") for name in ("rotation", "specs", "gate")
    )
    assert len(result.timelines) == 3 and result.abilities["dps"].sum() == pytest.approx(
        result.timelines["total_dps"].mean()
    )
    assert "in use" in set(result.audit["status"]) and "Idle time" in result._repr_html_()
    assert result.plot("damage").patches[0].get_width() == result.abilities["dps"].max()
    assert matrix.specs["role"].tolist() == ["dps", "healer"] and verdicts.passed
    with pytest.raises(petbalance.StorageError, match="holds no logs"):
        result.log()


@pytest.mark.slow
def test_a_scenario_goes_through_sweep(tmp_path):
    grid = {"pet.family": ["cat", "wolf"], "tuning.claw.ap_coefficient": [0.07, 0.2]}
    petbalance.sweep(HUNTER | {"sweep": {"timelines": 10, "grid": grid}}, out=tmp_path)
    dps = pd.read_parquet(tmp_path / "cells").set_index(list(grid))["total_dps_mean"]
    alone = rotation(HUNTER, timelines=10, overrides={"pet.family": "cat", "tuning.claw.ap_coefficient": 0.2})
    assert dps["cat", 0.2] == pytest.approx(alone.timelines["total_dps"].mean())
    assert dps["cat", 0.2] > dps["cat", 0.07] and dps["wolf", 0.2] == dps["wolf", 0.07]


@pytest.mark.slow
def test_a_scenario_goes_through_compare():
    row = petbalance.compare(HUNTER, overrides={"tuning.steady_shot.ap_coefficient": 0.3}, timelines=20).results.iloc[0]
    assert (row["metric"], row["verdict"]) == ("total_dps", "higher")
    assert row["base"] == pytest.approx(rotation(HUNTER, timelines=20).timelines["total_dps"].mean())
    healer = {"spec": "priest/holy", "fight": {"length_s": 20}}
    assert petbalance.compare(healer, timelines=2).results.iloc[0][["metric", "verdict"]].tolist() == [
        "hps",
        "identical",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rotation", "spec: is missing"),
        ("rotation hunter/marksman", "did you mean hunter/marksmanship?"),
        ("rotation frost", "could be death_knight/frost or mage/frost"),
        ("rotation absent.toml", "absent.toml: no such file"),
        ("rotation cat", "use `petbalance run`"),
        ("rotation mage/fire --timelines 0", "timelines"),
        ("rotation mage/fire --set fight.length_s=4000", "fight.length_s"),
        ("rotation mage/fire --set encounter=partee", "did you mean party?"),
        ("rotation mage/fire --set priority=[firebal]", "did you mean fireball?"),
        ("rotation mage/fire --set talents=-0000000001", "not a legal build"),
        ("rotation mage/fire --set tuning.fireball.when=mana>3", "unknown name mana"),
        ("rotation mage/fire --set tuning.fireball.damage=3", "names no field"),
        ("rotation mage/fire --set tuning.firebal.max=3", "did you mean fireball"),
        ("rotation mage/fire --set tuning.ice_lance.own.damage_pct.charges=2 --set priority=[ice_lance]", "an aura"),
        ("rotation mage/fire --set policy.execute=3", "did you mean execute_pct?"),
        ("rotation mage/fire --set stats.spel_power=3", "did you mean spell_power?"),
        ("rotation hunter/survival --set pet.family=kat", "did you mean cat?"),
        ("rotation death_knight/frost --set level=20", "starts at 55"),
        ("rotation mage/fire --timeline 3", "give --log FILE"),
        ("rotation --matrix redy", "ready, beta or all"),
        ("rotation --matrix ready --audit", "petbalance gate"),
        ("rotation --matrix ready --set talents=none", "belongs to one specialization"),
        ("gate mage/fire --level 81", "from 1 to 80"),
        ("gate death_knight/frost --level 20", "class starts at"),
    ],
)
def test_bad_input_names_the_key_and_the_cure(cli, arguments, message):
    status, out, err = cli(*arguments.split())
    assert (status, out) == (2, "")
    assert message in err


def test_abilities_that_set_each_other_off_without_end_are_refused():
    echo = BOLT | {"use": "triggered"}
    abilities = {
        "ping": echo | {"own": {"cast": {"spell": "pong"}}},
        "pong": echo | {"own": {"cast": {"spell": "ping"}}},
    }
    with pytest.raises(petbalance.ScenarioError, match="without end"):
        rotation(adept(abilities | {"start": BOLT | {"own": {"cast": {"spell": "ping"}}}}))
