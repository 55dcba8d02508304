"""A hunter imported whole, with an item table of our own making."""

import base64
import http.server
import json
import threading
import zlib
from functools import partial
from pathlib import Path

import pytest
from google.protobuf import json_format
from helpers import GAME, load

import petbalance
from petbalance.scenarios.importers.wowsims.links import _settings_class
from petbalance.scenarios.inputs.errors import ScenarioError
from petbalance.scenarios.inputs.overrides import overridden

HERE = Path(__file__).parent
ITEMS = HERE / "items.json"
SAMPLE = HERE / "geared.json"
EXPORT = json.loads(SAMPLE.read_text())
SITE = "https://wowsims.github.io/wotlk"


@pytest.fixture
def imported(tmp_path):
    def convert(changes=(), export=EXPORT, **arguments):
        (tmp_path / "export.json").write_text(json.dumps(overridden(export, dict(changes))))
        return petbalance.import_wowsims(tmp_path / "export.json", **{"items": ITEMS} | arguments)

    return convert


def link_of(content, query=""):
    return f"{SITE}/hunter/{query}#{base64.b64encode(zlib.compress(content)).decode()}"


def packed(export):
    return json_format.ParseDict(export, _settings_class(GAME)()).SerializeToString()


def cast(spell_id, condition=None, **more):
    return {"action": {"castSpell": {"spellId": {"spellId": spell_id, **more}}, "condition": condition}}


def compared(left, op, text):
    return {"cmp": {"op": op, "lhs": left, "rhs": {"const": {"val": text}}}}


def test_final_stats(imported):
    result = imported()
    owner = result.scenario["owner"]
    agility = (181 + 2 + 50 + 100 + 21 + 10 + 8) * 1.1
    intellect = (90 - 4 + 40) * 1.1
    assert owner["agility"] == pytest.approx(agility)
    assert owner["ranged_attack_power"] == pytest.approx((150 + 180 + 687 + 300 + agility + intellect) * 1.1)
    assert owner["mana"] == pytest.approx(5046 + 20 + 15 * (intellect - 20))
    assert owner["hit_pct"] == pytest.approx(2)
    assert owner["crit_pct"] == pytest.approx(-1.532 + 0.012 * agility + 2 + 5)
    assert (owner["weapon_max"], owner["weapon_speed_s"], owner["ammo_dps"]) == (600, 3, 67.5)
    effects = {"relentless_earthsiege_diamond", "dark_matter", "heartseeker_scope", "cryptstalker_2pc"}
    assert set(owner["buffs"]) == effects | {"beast_slaying", "bow_specialization"}
    assert result.not_carried_over == ["The gem for which Test Gloves has no socket, as in wowsims."]


def test_gems_follow_colours_and_professions(imported):
    agility = imported().scenario["owner"]["agility"]
    smith = imported({"player.profession2": "Blacksmithing"}).scenario["owner"]
    assert smith["agility"] == pytest.approx(agility + 20 * 1.1)
    red = imported({"player.equipment.items.0.gems": [41398, 12]})
    assert "relentless_earthsiege_diamond" not in red.scenario["owner"]["buffs"]
    assert red.scenario["owner"]["agility"] == pytest.approx(agility + (20 - 10 - 21 - 8) * 1.1)
    assert "Test Diamond, whose colours are not met" in red.not_carried_over[1]


def test_ratings_for_shots_or_spells_alone(imported):
    plain = imported({"player.consumes.flask": ""}).scenario["owner"]
    consumes = {"flask": "", "battleElixir": "AdeptsElixir", "food": "FoodSpicyHotTalbuk"}
    fed = imported({f"player.consumes.{key}": choice for key, choice in consumes.items()}).scenario["owner"]
    gains = [fed.get(key, 0) - plain.get(key, 0) for key in ("hit_pct", "spell_hit_pct", "crit_pct", "spell_crit_pct")]
    assert gains == pytest.approx([20 / 32.79, 0, 0, 24 / 45.906], abs=1e-3)


def test_what_comes_besides_the_list(imported):
    changes = {
        "player.rotation": {"type": "TypeAPL", "priorityList": [{"action": {"autocastOtherCooldowns": {}}}]},
        "player.consumes.prepopPotion": "HastePotion",
        "player.consumes.petScrollOfAgility": 3,
        "partyBuffs": {"manaTideTotems": 2},
    }
    scenario = imported(changes).scenario
    assert scenario["owner"]["precast"] == {"haste_potion": 1}
    assert scenario["auras"]["pet_scrolls"] == {"agility_flat": 13} and "pet_scrolls" in scenario["pet"]["buffs"]
    assert [event["at_s"] for event in scenario["events"] if event["apply"] == "mana_tide_totem"] == [30, 42]


def test_a_hunter_who_opens_with_a_trap_runs_in_first(imported):
    scenario = imported({"player.hunter.options.timeToTrapWeaveMs": 3000}).scenario
    events = petbalance.trace(scenario).events
    assert events[events["name"] == "explosive_trap"]["time_s"].iloc[0] == 1.5


def test_what_is_lacking_is_named(imported):
    worn = [{"id": 1, "enchant": 77}, {"id": 2}, {"id": 99}, {"id": 3, "gems": [0, 88]}]
    lost = " ".join(imported({"player.equipment.items": worn, "player.consumes.food": "FoodNew"}).not_carried_over)
    assert all(words in lost for words in ("item 99", "gem 88", "enchant 77", "Plain Charm", "Food New"))


def test_a_written_list(imported):
    aimed = {"spellId": {"spellId": 49050}}
    soon = compared({"spellTimeToReady": aimed}, "OpLt", "250ms")
    rotation = {
        "type": "TypeAPL",
        "prepullActions": [cast(49067) | {"doAtValue": {"const": {"val": "-20s"}}}],
        "priorityList": [
            cast(34026, compared({"currentTime": {}}, "OpGt", "7s")),
            cast(34074, compared({"currentManaPercent": {}}, "OpLt", "15%")),
            cast(53209),  # Not learned.
            cast(49045) | {"hide": True},
            cast(49045, {"gcdIsReady": {}}),
            {"action": {"condition": soon, "waitUntil": {"condition": {"spellIsReady": aimed}}}},
            cast(49050, {"spellIsReady": aimed}),
            cast(49067, {"not": {"val": {"dotIsActive": {"spellId": {"spellId": 49067}}}}}),
            cast(49001),
        ],
    }
    result = imported({"player.rotation": rotation})
    assert result.scenario["owner"]["rotation"] == [
        {"cast": "aspect_of_the_viper", "when": "resource_pct < 15"},
        {"cast": "aimed_shot", "wait_s": 0.25},
        {"cast": "explosive_trap"},
        {"cast": "serpent_sting", "refresh": True},
    ]
    assert result.scenario["owner"]["precast"] == {"explosive_trap": 20}
    assert result.scenario["cooldowns"]["kill_command"] == 7
    assert result.scenario["tuning"] == {"explosive_trap.hasted_gcd": True, "trap_weaving.owner_moving": 0}
    assert "Line 5 of the rotation, for gcd is ready." in result.not_carried_over


def test_a_line_that_cannot_be_tested_is_named(imported):
    either = [compared({"currentManaPercent": {}}, "OpGt", "50%"), {"isExecutePhase": {"threshold": "E20"}}]
    lines = [
        cast(2825, compared({"currentTime": {}}, "OpGe", "30s")),
        cast(49045, {"or": {"vals": either}}),
        cast(49052),
    ]
    result = imported({"player.rotation": {"priorityList": lines}, "raidBuffs.bloodlust": True})
    assert result.scenario["owner"]["rotation"] == [{"cast": "steady_shot"}]
    assert result.not_carried_over[-1].startswith("The rotation's line for Arcane Shot: a pet scenario cannot test")
    assert result.scenario["events"] == [{"at_s": 30, "apply": "bloodlust"}]
    assert result.scenario["cooldowns"]["kill_command"] == "never"


@pytest.mark.slow
def test_best_builds_beat_an_empty_one():
    scenario = {"pet": {"family": "cat", "level": 24}, "fight": {"length_s": 20}}
    plain, best = (petbalance.families(scenario, timelines=64, best_builds=on).results for on in (False, True))
    assert list(best[best["is_current"]]["name"]) == ["cat"]
    assert (best.set_index("name")["value"] > plain.set_index("name")["value"].reindex(best["name"])).all()


@pytest.mark.slow
def test_gear_weights_count_all_that_agility_brings():
    brief = {"timelines": 32, "estimator": "plain", "overrides": {"fight.length_s": 20}}
    relative = petbalance.stat_weights("hunter-sv-p3", gear=True, **brief).table["relative"]
    assert relative["owner.extra_attack_power"] == 1
    assert relative["owner.extra_agility"] > 1.1 * 1.15 * 1.03  # Its attack power alone, by Kings and talents.


def test_simple_and_automatic_rotations(imported):
    def names(result):
        return [line["cast"] for line in result.scenario["owner"]["rotation"]]

    cooldowns = ["berserking", "hyperspeed_acceleration", "potion_of_speed", "rapid_fire"]
    aspects = ["aspect_of_the_viper", "aspect_of_the_dragonhawk"]
    area = imported({"encounter.targets": EXPORT["encounter"]["targets"] * 4})
    assert names(area) == [*cooldowns, *aspects, "run_to_the_target", "explosive_trap", "volley"]
    simple = {
        "specRotationJson": json.dumps({"type": "SingleTarget", "sting": "SerpentSting"}),
        "cooldowns": {"cooldowns": [{"id": {"spellId": 3045}, "timings": [20]}]},
    }
    result = imported({"player.rotation": {"type": "TypeSimple", "simple": simple}})
    assert names(result) == [*cooldowns, "kill_shot", "serpent_sting", "aimed_shot", "multi_shot", "steady_shot"]
    assert result.scenario["owner"]["rotation"][3] == {"cast": "rapid_fire", "at_s": [20]}


def test_a_link_gives_what_its_export_does(imported, tmp_path):
    link = link_of(packed(EXPORT))
    (tmp_path / "link.txt").write_text(f"{link[:70]}\n{link[70:]}\n")
    for source in (link, tmp_path / "link.txt"):
        assert petbalance.import_wowsims(source, items=ITEMS).scenario == imported().scenario


def test_a_partial_link_takes_the_sites_defaults():
    result = petbalance.import_wowsims(link_of(packed({"player": EXPORT["player"]}), "?i=gtrcm"), items=ITEMS)
    assert result.scenario["fight"]["length_s"] == 180 and "sunder_armor" in result.scenario["target"]["debuffs"]
    assert result.not_carried_over[0].endswith("buffs and debuffs; encounter.")


@pytest.mark.parametrize(
    ("link", "message"),
    [
        (link_of(packed(EXPORT))[:-20], "cut short"),
        (link_of(packed(EXPORT))[:-3], "cut short"),
        (f"{SITE}/hunter/", "no settings"),
        (f"{SITE}/raid/#eJw=", "whole raid"),
        ("https://wowsims.github.io/cata/hunter/#eJw=", "cata simulator"),
        (link_of(bytes(5_000_000)), "unpacks to over"),
        (link_of(b"\xff" * 20), "not hold a player's settings"),
        (f"{SITE}/hunter/#" + "A" * 200_000, "characters long"),
    ],
    ids=range(8),
)
def test_bad_links(link, message):
    with pytest.raises(ScenarioError, match=f"^the link: .*{message}"):
        petbalance.import_wowsims(link, items=ITEMS)


def test_the_addons_json(imported):
    addon = {
        "class": "hunter",
        "race": "NightElf",
        "talents": "-005300001",
        "glyphs": {"major": [{"name": "Glyph of Multi-Shot", "spellID": 56836}, "Glyphe inconnu"]},
        "professions": [{"name": "Mining", "level": 450}],
        "gear": {"version": "1", "items": [None, {"id": 3, "gems": [None, 12]}, {"id": 1}]},
    }
    result = imported(export=addon)
    owner = result.scenario["owner"]
    assert (owner["race"], owner["glyphs"], result.scenario["pet"]["family"]) == ("night_elf", ["multi_shot"], "wolf")
    assert owner["stamina"] == pytest.approx((128 + 80 + 60 + 40 + 51 + 214.5) * 1.1)
    assert "defaults" in result.not_carried_over[0] and "Glyphe inconnu" in result.not_carried_over[1]
    with pytest.raises(ScenarioError, match="names no pet"):
        imported(export=addon | {"class": "warlock"})


def test_the_table_is_fetched_once_and_remembered(imported):
    server = http.server.HTTPServer(("127.0.0.1", 0), partial(http.server.SimpleHTTPRequestHandler, directory=HERE))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        first = imported(items=f"http://127.0.0.1:{server.server_port}/items.json")
        with pytest.raises(ScenarioError, match="cannot be fetched"):
            imported(items=f"http://127.0.0.1:{server.server_port}/absent.json")
    finally:
        server.shutdown()
        server.server_close()
    with pytest.raises(ScenarioError, match="not wowsims' item table"):
        imported(items=SAMPLE)
    assert imported(items=None).scenario == first.scenario
    with pytest.raises(ScenarioError, match=r"--set owner\.hit_pct"):
        imported(items="none")


def test_other_items_can_be_worn(imported):
    owner = imported(equip={"head": 5, "Trinket 1": "pressed charm"}).scenario["owner"]
    assert owner["agility"] == pytest.approx((181 + 2 + 50 + 120 + 21 + 10 + 10) * 1.1)
    assert {"dark_matter", "cryptstalker_2pc"}.isdisjoint(owner["buffs"])
    assert "wrathstone" in [line["cast"] for line in owner["rotation"]]
    for equip, message in [
        ({"head": "Test Helm"}, "3 .level 200., 5"),
        ({"neck": 1}, "does not go"),
        ({"hat": 3}, "slot"),
    ]:
        with pytest.raises(ScenarioError, match=message):
            imported(equip=equip)


def test_gear_ranks_items_by_their_paired_change(imported, cli):
    options = ["--items", ITEMS, "--timelines", 64, "--estimator", "plain", "--json"]
    status, out, _ = cli("gear", SAMPLE, "trinket1", "Plain Charm", 45263, *options)
    rows = {row["name"]: row for row in json.loads(out)["results"]}
    assert status == 0 and rows["Proc Charm (226)"]["is_current"]
    before, after = (
        petbalance.simulate(imported(equip=equip).scenario, timelines=64).timelines["total_dps"].mean()
        for equip in ({}, {"trinket1": 2})
    )
    assert rows["Plain Charm (200)"]["value"] == pytest.approx(after - before)
    with pytest.raises(ScenarioError, match="same with every item"):
        petbalance.gear(SAMPLE, "trinket1", overrides={"owner.crit_pct": 30})


def test_an_extra_stat_is_as_good_as_one_on_gear(imported):
    places = {"agility": 1, "stamina": 2, "intellect": 3, "hit_rating": 12, "crit_rating": 13, "haste_rating": 14}
    places |= {"armor_penetration_rating": 15, "attack_power": 21}
    stats = [10 * place if place in places.values() else 0 for place in range(22)]
    survival = {"player.talentsString": "-005305101-5000032500033330531135301331"}
    on_gear = load(imported(survival | {"player.bonusStats": {"stats": stats}}).scenario).inputs.scenario.owner
    extra = {f"owner.extra_{stat}": 10 * place for stat, place in places.items()}
    added = load(imported(survival).scenario, extra).inputs.scenario.owner
    for key in ("ranged_attack_power", "agility", "stamina", "mana", "hit_pct", "crit_pct", "haste_pct"):
        assert getattr(added, key) == pytest.approx(getattr(on_gear, key), abs=1e-3)


def test_a_patchs_factor_acts_once_on_gear(tmp_path):
    (tmp_path / "patch.toml").write_text('[tuning]\n"claw.min" = "*0.5"')
    ranking = petbalance.gear(SAMPLE, "trinket1", 2, items=ITEMS, timelines=32, patch=tmp_path / "patch.toml")
    assert ranking.provenance.scenario["tuning"]["claw.min"] == "*0.5"
