"""A scenario of any kind gives the same plan however it was typed and saved.

So do a server's files. Tables, SQL and logs are held to this in tests/sweeps/test_variants.py and tests/importing/.
"""

import json
import tomllib
from pathlib import Path

import extremes
import pytest
from helpers import GAME, load, read_document

from petbalance import ScenarioError, import_wowsims
from petbalance.jobs.game import load_game
from petbalance.runtime import models
from petbalance.scenarios.game.documents import read_scenario
from petbalance.scenarios.importers.logs.claims import read_claims
from petbalance.scenarios.importers.server.conf import read_conf
from petbalance.scenarios.importers.server.snapshot import Snapshot, read_snapshot
from petbalance.scenarios.importers.server.sources import named_sources
from petbalance.scenarios.importers.sql import script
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
GEARED_AND_LISTED = {
    "gear": "mine",
    "gear_tiers": {"mine": {"level": [20, 80], "ranged_attack_power": [100, 700], "hit_pct": 5}},
    "pet": {"family": "cat", "priority": ["rake", {"cast": "claw", "when": "resource >= 50", "at_s": [1, 2]}]},
    "tuning": {"claw.max": "*1.1", "rake.base_amounts": "table*2"},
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
    "source",
    [
        "hunter-sv",
        "solo-pulls",
        "hamhock",
        "beastcaller",
        "slice-and-dice",
        RANKED_PET,
        RANKED_CLASS,
        GEARED_AND_LISTED,
    ],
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


SNAPSHOT = Path(__file__).parents[1] / "samples" / "server-snapshot-format-1.toml"
STRENGTH = "UPDATE pet_levelstats SET str = 260 WHERE creature_entry = 1 AND level = 80;\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_snapshot(tmp_path, encoding):
    text = SNAPSHOT.read_text()
    (tmp_path / "a.toml").write_text("# Our own remarks.\n" * 200 + text, encoding, newline="\r\n")
    (tmp_path / "a.json").write_text(json.dumps(tomllib.loads(text), sort_keys=True, indent="\t"), encoding)
    basilisks = [
        models.prepare(read_scenario({"pet": {"family": "basilisk"}}, load_game(path))).packed
        for path in (SNAPSHOT, tmp_path / "a.toml", tmp_path / "a.json")
    ]
    assert basilisks[0] == basilisks[1] == basilisks[2]


def test_a_snapshot_keeps_a_no_break_space(tmp_path):
    snapshot = Snapshot(sources=["Bête\xa0féroce.sql"], tables=[], changes=[], unpriced=[], notes=[], rows={})
    (tmp_path / "a.toml").write_text(snapshot.text(), "utf-8")
    assert read_snapshot(tmp_path / "a.toml") == snapshot


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_dump_that_is_read_in_blocks(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(script, "_LARGEST_TYPED", 100)
    monkeypatch.setattr(script, "_BLOCK_CHARACTERS", 50)
    (tmp_path / "a.sql").write_text("-- Stärker\n" + STRENGTH * 3, encoding, newline="\r\n")
    assert [piece[:2] for piece in script.Script(tmp_path / "a.sql")] == [(n, STRENGTH[:-2]) for n in (2, 3, 4)]


@pytest.mark.parametrize(
    ("name", "kind"),
    [("worldserver.conf.bak", "CONF"), ("tuning.toml.txt", "TUNING"), ("Spell.DBC.old", "DBC"), ("a.dbc.sql", "SQL")],
)
def test_a_copy_under_a_longer_name(tmp_path, name, kind):
    (tmp_path / name).touch()
    assert named_sources(tmp_path / name, "server")[0].kind.name == kind


@pytest.mark.slow
def test_a_folder_from_windows_or_macos(tmp_path):
    (tmp_path / "OURS.SQL").write_text(STRENGTH)
    for companion in ("._ours.sql", "._patch-4.MPQ"):
        (tmp_path / companion).write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X")
    assert [change.new for change in load_game(tmp_path).sources.server.snapshot().changes] == [260]


@pytest.mark.parametrize("line", ["rate.mana = 2", "Rate.Mana: 2", "Rate.Mana 2", "Rate.Focus = 3"])
def test_a_setting_that_the_server_passes_over_draws_a_note(tmp_path, line):
    (tmp_path / "a.conf").write_text(f'Rate.Focus\t= "2" \n{line}\n', "utf-16", newline="\r\n")
    rows, [note] = read_conf(tmp_path / "a.conf")
    assert [row["value"] for row in rows.values()] == [2] and note.startswith("a.conf:2 does nothing")


@pytest.mark.parametrize("claim", ["Bite hits for 1.500", "1 miss in 1.000"])
def test_a_point_that_may_mark_thousands_is_refused_in_a_claim(claim):
    with pytest.raises(ScenarioError, match=r"may mean 1\d00"):
        read_claims(claim, load("wolf"))
