"""Notes and errors speak of what the user wrote, and no gate passes on figures that are not known."""

import json

import pytest
from helpers import load, notes

import petbalance
from petbalance import ScenarioError

TIMED_OUT = """extends = "cat"
metric = "time_to_kill_s"
fight.length_s = 20
target.health = {health}
[sweep]
timelines = 32
spread_pct = 90
band_pct = 90
grid."pet.family" = ["cat", "turtle"]
"""


def said(result):
    return " ".join(result.to_dict()["notes"])


def test_a_table_as_an_override_replaces_the_table_and_names_what_it_drops():
    setup = load("cat", {"pet": {"level": 70}})
    assert (setup.pet.family.name, setup.pet.pet.level) == ("wolf", 70)
    assert "drops pet.family. To keep them, set dotted keys, such as pet.level." in setup.notes[0].text


@pytest.mark.parametrize(
    "overrides",
    [
        {"pet.level": 70},
        {"pet": {"Family": "wolf", "level": 70}},
        {"pet": {"level": 70}, "pet.family": "cat"},
        {"pet.talents": {"rabid": 1}},
        {"pet": {}},
    ],
)
def test_an_override_that_drops_nothing_unasked_draws_no_note(overrides):
    assert not any("drops" in note for note in notes({"pet": {"family": "cat", "talents": {}}}, overrides))


def test_each_kind_of_scenario_names_the_keys_that_an_override_drops():
    sweep = {"target": {"level": 80}, "sweep": {"timelines": 1, "grid": {"pet.attack_power": [1, 2, 3]}}}
    rotation = {"spec": "mage/fire", "timelines": 1, "fight": {"length_s": 5}, "target": {"count": 2}}
    arena = {"team1": ["Warrior"], "team2": ["Mage"], "tuning": {"frostbolt.cast_s": 2}}
    armor = {"target": {"armor": 100}}
    assert "drops target.level" in said(petbalance.sweep(sweep, overrides=armor))
    assert "drops target.count" in said(petbalance.rotation(rotation, overrides=armor))
    assert "drops target.count" in said(petbalance.rotation(rotation, overrides=armor, matrix=["mage/fire"]))
    replaced = petbalance.arena(arena, matches=1, overrides={"tuning": {"frostbolt.cost": 1}})
    assert "drops tuning.frostbolt.cast_s" in said(replaced)


def test_your_own_row_has_none_of_the_notes_of_the_row_that_it_is_like():
    wolves = {"owner": {"attack_power": 2000}, "pet": {"family": "spirit_wolves"}}
    own = {"pet.family": "mine", "families.mine": {"like": "spirit_wolves", "not_modelled": "its howl."}}
    assert "Twin Howl" in " ".join(notes(wolves))
    assert [note for note in notes(wolves, own) if "Mine" in note] == ["Not modelled, Mine: its howl."]


def test_a_trace_names_the_resource_of_whoever_casts():
    lines = petbalance.trace("hunter-bm", overrides={"fight.length_s": 20}).log().splitlines()
    paid = [line for line in lines if line.endswith(" left)")]
    assert {line.split()[-2] for line in paid if "Shot" in line} == {"mana"}
    assert {line.split()[-2] for line in paid if "Bite" in line or "Claw" in line} == {"focus"}


@pytest.mark.slow
def test_threads_do_not_change_the_gate(cli):
    status, out, _ = cli("gate", "mage/fire", "--level", 15, "--level", 20, "--threads", 1, "--json")
    assert status == 0
    assert json.loads(out)["checks"] == petbalance.gate("mage/fire", levels=[15, 20], threads=2).to_dict()["checks"]


@pytest.mark.parametrize("key", ["abilities", "also_knows", "passives", "commands"])
def test_a_mistyped_name_is_blamed_on_the_list_that_holds_it(key):
    with pytest.raises(ScenarioError) as refusal:
        load({"pet": {"family": "mine"}, "families": {"mine": {key: ["zzqx"]}}})
    assert refusal.value.key == f"mine.{key}"


def test_the_levels_of_a_sweep_share_one_note_on_armor():
    swept = petbalance.sweep("cat", grid={"pet.level": [21, 33, 44]}, timelines=1)
    assert said(swept).count("interpolated by level") == 1


@pytest.mark.parametrize(("health", "status"), [(500, 0), (1e6, 1)])
def test_times_to_kill_are_level_only_if_the_targets_die(cli, tmp_path, health, status):
    file = tmp_path / "kill.toml"
    file.write_text(TIMED_OUT.format(health=health))
    for gate in (["--check"], ["--spread", 90]):
        assert cli("sweep", file, "--out", tmp_path / "cells", "--no-report", *gate)[0] == status
    swept = petbalance.load(tmp_path / "cells")
    assert (len(swept.untimed), len(swept.too_wide)) == (2 * status, status)
    assert (swept.to_dict()["spread_pct"] is None) == bool(status)
    compared = petbalance.compare(file, overrides={"tuning.claw.max": 200}, fail_on="spread")
    assert bool(compared.failures) == bool(status)
    assert (compared.to_dict()["spread_after_pct"] is None) == bool(status)


@pytest.mark.parametrize(
    ("arguments", "idle"),
    [
        ({"grid": {"owner.haste_pct": [0, 30], "target.armor": [0, 900]}}, "No cell depends on owner.haste_pct."),
        ({"variants": {"a": {"owner.haste_pct": 9}, "b": {"pet.level": 9}}}, "No cell depends on owner.haste_pct."),
        ({"grid": {"pet.level": [9, 80]}, "overrides": {"owner.haste_pct": 30}}, "No cell depends on owner.haste_pct."),
        ({"grid": {"pet.level": [9, 80]}, "overrides": {"tuning.bite.max": 900}}, "depends on tuning.bite.max."),
        ({"grid": {"pet.family": ["cat", "wolf"]}, "overrides": {"tuning.bite.max": 900}}, None),
        ({"grid": {"seed": [1, 2], "tuning.claw.max": [200, 300]}, "overrides": {"pet.level": 80}}, None),
    ],
)
def test_a_sweep_names_the_keys_that_none_of_its_cells_depends_on(arguments, idle):
    text = said(petbalance.sweep("cat", timelines=1, **arguments))
    assert idle in text if idle else "depends on" not in text


def test_a_files_own_rows_are_searched_for_keys_that_cannot_act():
    nip = {"level": 20, "school": "physical", "cost": 20, "gcd_s": 1.5, "max": 90, "tick_max": 9}
    families = {"mine": {"like": "cat", "tree": "cunning", "abilities": ["nip"]}, "spare": {"like": "bat", "count": 2}}
    scenario = {"pet": {"family": "mine"}, "abilities": {"nip": nip}, "families": families}
    assert "same without abilities.nip.tick_max, families.spare." in said(petbalance.simulate(scenario, timelines=1))


def test_the_keys_of_a_preset_that_a_file_extends_draw_no_note():
    assert "same without" not in said(petbalance.simulate({"extends": "felguard"}, timelines=1))
    own = {"extends": "felguard", "owner": {"crit_pct": 1}}
    assert "same without owner.crit_pct." in said(petbalance.simulate(own, timelines=1))


def test_a_results_scenario_counts_a_hunters_extra_stats_once():
    setup = load("hunter-mm", {"owner.extra_agility": 100})
    assert load(setup.scenario.document()).packed == setup.packed
