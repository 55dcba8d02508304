"""A scenario of any kind gives the same plan however it was typed and saved.

Tables, SQL and logs are held to this in tests/sweeps/test_variants.py and tests/importing/.
"""

import json
from pathlib import Path

import extremes
import pytest
from helpers import GAME, load, read_document

from petbalance import ScenarioError, import_wowsims
from petbalance.runtime import models
from petbalance.scenarios.sweeps.reading import read_sweep

RANKED_PET = {
    "pet": {"family": "beast"},
    "families": {"beast": {"abilities": [52472, "nip"]}},
    "abilities": {"nip": {"like": "bite", "cost": [20, 30], "cooldown_s": 5, "haste_pct": 9, "ends_with": "rage"}},
    "auras": {"rage": {"duration_s": 9, "damage_pct": 5}},
    "events": [{"apply": "rage"}],
    "tuning": {"claw.cost": [10, 15], "claw.rank_11.max": 500},
}
RANKED_CLASS = {
    "spec": "mage/fire",
    "priority": ["spark", 42833],
    "abilities": {"spark": {"level": [1, 70], "hit_table": "spell", "max": [10, 900], "cooldown_s": 6}},
    "tuning": {"fireball.rank_16.max": 1500, "class_rules.rune_s": 9},
    "raid_buffs": False,
    "stats": {"main_hand": {"min": 1, "max": 2, "speed_s": 2}},
}
SWEEP = {
    "sweep": {
        "timelines": 50,
        "grid": {"pet.family": ["cat"], "target.armor": {"start": 0, "stop": 100, "count": 2}},
        "sample": {"method": "sobol", "count": 2, "ranges": {"owner.hit_pct": [0, 7.5]}},
        "variants": {"A": {"pet.level": 70, "pet.autocast.claw": False}},
    }
}


def untidy(node):
    """In capitals, with stray spaces, and with numbers and flags as text."""
    if isinstance(node, dict):
        return {f" {key.upper()} ": untidy(value) for key, value in node.items()}
    if isinstance(node, list | tuple):
        return list(map(untidy, node))
    return node if node is None else f" {node} ".upper()


def both_ways(folder, data):
    (folder / "tidy.json").write_text(json.dumps(data))
    (folder / "untidy.txt").write_text(json.dumps(untidy(data), indent=1), "utf-16", newline="\r\n")
    return folder / "tidy.json", folder / "untidy.txt"


def plan(path):
    model = models.prepare(read_document(path))
    return getattr(model, "setup", model).packed, model.provenance.seed


@pytest.mark.parametrize(
    "source", ["hunter-sv", "solo-pulls", "hamhock", "beastcaller", "slice-and-dice", RANKED_PET, RANKED_CLASS]
)
def test_scenarios(tmp_path, source):
    tidy, saved = both_ways(tmp_path, read_document(source).data)
    assert plan(saved) == plan(tidy)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["Rex", "Löwe", "Bête féroce", "ÄÖÜ", "×2 ±5%"])
def test_a_name_survives_every_encoding(tmp_path, name, encoding):
    (tmp_path / "pet.toml").write_text(f'name = "{name}"\n[pet]\nfamily = "cat"\n', encoding, newline="\r\n")
    assert read_document(tmp_path / "pet.toml").data == {"name": name, "pet": {"family": "cat"}}


@pytest.mark.parametrize(
    ("text", "cure"),
    [("pet.family = cat", "in quotes"), ("[pet]\nbuffs = [kings]", "in quotes"), ("a = true\n[pet", "Correct that")],
)
def test_the_cure_for_bad_toml(tmp_path, text, cure):
    (tmp_path / "pet.toml").write_text(text)
    with pytest.raises(ScenarioError, match=cure):
        read_document(tmp_path / "pet.toml")


def test_a_match_config(tmp_path):
    tidy, saved = both_ways(tmp_path, extremes.match_config(1))
    assert plan(saved) == plan(tidy)


@pytest.mark.slow
def test_a_sweep(tmp_path):
    def cells(path):
        sweep = read_sweep(path, GAME)
        return sweep.timelines, [models.prepare(sweep.document, sweep.design.settings(n)).packed for n in range(4)]

    tidy, saved = both_ways(tmp_path, SWEEP)
    assert cells(saved) == cells(tidy)
    assert load(saved).packed == load({}).packed


def test_an_export(tmp_path):
    export = json.loads((Path(__file__).parents[1] / "importing" / "hunter.json").read_text())
    totals = {"owner.ranged_attack_power": 5, "owner.stamina": 5, "owner.hit_pct": 5}
    tidy, saved = (load(import_wowsims(path, overrides=totals).scenario) for path in both_ways(tmp_path, export))
    assert saved.packed == tidy.packed


@pytest.mark.parametrize(("base", "key"), [("cat", "claw.ap_coefficient"), ("mage/fire", "fireball.cast_s")])
def test_null_tuning_leaves_the_number_of_the_table(base, key):
    assert plan({"extends": base, "tuning": {key: None}}) == plan(base)


def test_a_spec_is_a_scenario():
    assert plan("Mage/Fire") == plan({"extends": "mage/fire"}) == plan({"spec": "mage/fire"})
    with pytest.raises(ScenarioError, match="did you mean mage/fire"):
        plan("mage/fier")
    with pytest.raises(ScenarioError, match="no such file"):
        plan("mage/fire.toml")
