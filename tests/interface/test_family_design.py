"""A family of one's own, from the manual's example to its sheet, and the look-ups and rankings around it."""

import json
import re
import statistics
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from helpers import GAME, load, preset_names

import petbalance
from petbalance import ScenarioError
from petbalance.scenarios.game import talents
from petbalance.scenarios.pets.rivals import rivals_of
from petbalance.scenarios.pets.unused_keys import unused_key_notes

MANUAL = (Path(__file__).parents[2] / "docs/guides/design-a-family.md").read_text("utf-8")
STALKER = tomllib.loads(re.search(r"```toml\n(# stalker\.toml.*?)```", MANUAL, re.DOTALL)[1])


def test_the_manuals_family_does_what_the_manual_says():
    log = petbalance.trace(STALKER, overrides={"pet.crit_pct": 40}).events
    assert log.loc[log["name"] == "gash", "stacks"].max() == 5
    assert log.loc[log["name"] == "throat_rip", "time_s"].min() >= 225
    crits_s = set(log.loc[log["outcome"] == "crit", "time_s"])
    procs_s = set(log.loc[(log["name"] == "blood_scent") & (log["stacks"] > 0), "time_s"])
    assert set() < procs_s < crits_s
    assert petbalance.pet(STALKER, overrides={"pet.level": 45})[0]["ranks"]["gash"] == 3
    assert petbalance.simulate(STALKER, timelines=256).provenance.notes == []


@pytest.mark.slow
def test_the_sheet_has_ranks_procs_conditions_and_standing(tmp_path):
    waiting = {"pet.priority": [{"cast": "kill_command", "when": "has(bloodlust)"}]}
    sheet = petbalance.family_sheet(STALKER, timelines=64, overrides=waiting)
    usage = {spell.name: spell.usage for spell in sheet.spells}
    assert "only below 25% target health" in usage["throat_rip"]
    assert usage["blood_scent"] == "50% chance when a swing or a special crits"
    assert "when has(bloodlust)" in usage["kill_command"]
    assert sheet.ranks.query("spell == 'gash'")["level"].tolist() == [1, 20, 40, 60, 80]
    values = sheet.ranking.results.set_index("name")["value"]
    assert (sheet.standing.families, sheet.standing.median) == (33, statistics.median(values))
    assert sheet.standing.place == values.rank(ascending=False)["stalker"]
    from_others_pct = 100 * (values["stalker"] / values.drop("stalker").median() - 1)
    assert f"It is {from_others_pct:+.1f}% from the median of the others" in sheet._repr_html_()
    sheet.save(tmp_path)
    assert "stacking 5 times" in (tmp_path / "report.html").read_text("utf-8")
    assert json.loads((tmp_path / "sheet.json").read_text("utf-8"))["standing"]["value"] == values["stalker"]


def test_another_classs_pet_has_a_sheet_without_a_standing(cli):
    status, output, _ = cli("sheet", "felguard", "--timelines", 32, "--json")
    sheet = json.loads(output)
    assert (status, sheet["standing"]) == (0, None)
    assert "demonic_frenzy" in [spell["name"] for spell in sheet["spells"]]


@pytest.mark.slow
def test_families_that_cannot_be_tamed_stand_apart():
    rows = petbalance.families("cat", timelines=32, overrides={"tuning.devilsaur.physical_damage_pct": 50}).results
    exotic = rows["detail"].str.contains("exotic")
    assert exotic.is_monotonic_increasing
    assert rows["is_tameable"].equals(~exotic)
    assert rows.loc[0, "percent"] == 100 < rows.loc[exotic, "percent"].max()


@pytest.mark.parametrize("tree", ["ferocity", "cunning", "tenacity"])
def test_every_beginning_of_a_stock_build_is_legal(tree):
    order = GAME.table("owners")["pet_builds"][tree]
    assert len(order) == 20
    for points in range(21):
        assert talents.problems(Counter(order[:points]), talents.pet_tree(GAME, tree), points) == []


@pytest.mark.parametrize("key", ["pet.talents", "builds.ferocity"])
def test_a_build_for_one_tree_gives_every_tree_as_full_a_legal_one(key):
    overrides = {key: dict(Counter(GAME.table("owners")["pet_builds"]["ferocity"][:16]))}
    rivals = rivals_of(load("cat", overrides), overrides)
    assert {rival.points for rival in rivals} == {16}
    assert not [note for rival in rivals for note in rival.setup.notes if note.subject == "pet.talents"]


@pytest.mark.parametrize(
    ("scenario", "key"),
    [
        *(("cat", f"owner.{stat}") for stat in ("haste_pct", "crit_pct", "spell_power", "stamina", "weapon_max")),
        *(("cat", key) for key in ("pet.healing_per_s", "target.resistance")),
        ("felguard", "owner.ranged_attack_power"),
        ("hunter-bm", "owner.strength"),
    ],
)
def test_a_stat_that_cannot_act_is_named(scenario, key):
    assert any(key in note for note in petbalance.simulate(scenario, timelines=1, overrides={key: 30}).provenance.notes)


@pytest.mark.slow
def test_stats_that_act_are_not_named():
    assert not unused_key_notes(load("cat", {"owner.hit_pct": 5, "pet.swing_s": 2, "gear": "raid"}))
    assert {name: found for name in preset_names("run") if (found := unused_key_notes(load(name)))} == {}


@pytest.mark.parametrize(
    ("key", "cure"),
    [
        ("pet.haste_pct", {"auras.mine.haste_pct": 30, "pet.buffs": ["mine"]}),
        ("haste_pct", {"auras.mine.haste_pct": 30, "pet.buffs": ["mine"]}),
        ("pet.strength", {"tuning.cat.level_80.strength": 30}),
    ],
)
def test_the_key_that_is_suggested_acts(key, cure):
    with pytest.raises(ScenarioError, match=re.escape(next(iter(cure)))):
        load("cat", {key: 30})
    assert load("cat", cure).packed != load("cat").packed


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("turtle", "turtle.physical_damage_pct", 5),
        ("Turtle.swing", "turtle.swing_s", 2),
        ("claw.rank_1", "claw.rank_1.level", 1),
        ("furious_howl.rank_1", "furious_howl.rank_1.level", 1),
        ("claw", "claw.max_stacks", 1),
    ],
)
@pytest.mark.slow
def test_the_listing_has_every_key_of_a_row(text, key, value):
    rows = petbalance.listing("tuning", text)["tuning"]
    assert rows.set_index("name")["value"][key] == value
    numbers = {name: number for name, number in zip(rows["name"], rows["value"], strict=True) if number in (1, 2, 5)}
    assert load("cat", {"tuning": numbers}).scenario.tuning == numbers


def test_the_listing_tells_ranks_and_levels_apart():
    assert petbalance.listing("tuning", "claw.rank_1")["tuning"]["name"].str.contains(".rank_1.", regex=False).all()
    assert petbalance.listing("tuning", "turtle.level_20.strength")["tuning"]["name"].tolist() == [
        "turtle.level_20.strength"
    ]


def test_a_proc_that_only_deals_damage_shows_no_aura():
    embers = {"applied_by": "swing", "table": "spell", "school": "fire", "min": 80, "max": 120}

    def kinds(row):
        log = petbalance.trace({"extends": "cat", "pet": {"buffs": ["embers"]}, "auras": {"embers": row}}).events
        return set(log.loc[log["name"] == "embers", "event"])

    assert kinds(embers) == {"cast"}
    assert kinds(embers | {"duration_s": 5}) == {"cast", "aura"}


def test_a_bonus_that_ones_own_family_inherits_is_credited_to_the_family(cli, tmp_path):
    (tmp_path / "own.toml").write_text('pet.family = "stalker"\nfamilies.stalker.like = "cat"')
    (line,) = (line for line in cli("explain", tmp_path / "own.toml", "claw")[1].splitlines() if "× 1.05" in line)
    assert line.split()[-1] == "family"


def test_the_manuals_priority_list_puts_the_execute_first():
    priority = tomllib.loads(re.search(r"# ordered\.toml.*?(?=```)", MANUAL, re.DOTALL)[0])["pet"]["priority"]

    def casts(overrides):
        return petbalance.simulate(STALKER, timelines=1000, overrides=overrides).abilities.loc["throat_rip", "casts"]

    assert casts({}) == pytest.approx(3.7, abs=0.05)
    assert casts({"pet.priority": priority}) == pytest.approx(8, abs=0.05)
