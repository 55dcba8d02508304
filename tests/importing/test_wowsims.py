import copy
import json
import tomllib
from pathlib import Path

import pytest
from helpers import GAME, load
from typer.testing import CliRunner

import petbalance
from petbalance.cli.commands import app
from petbalance.jobs.import_wowsims import Request, plan
from petbalance.runtime.job import execute
from petbalance.scenarios.inputs.errors import ScenarioError
from petbalance.scenarios.inputs.overrides import overridden

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "reference"
SAMPLE = Path(__file__).parent / "hunter.json"
EXPORT = json.loads(SAMPLE.read_text())
TOTALS = {"owner.ranged_attack_power": 6000, "owner.stamina": 1500, "owner.hit_pct": 8}


@pytest.fixture
def imported(tmp_path):
    def convert(changes=(), totals=TOTALS, export=EXPORT, ask=None):
        (tmp_path / "export.json").write_text(json.dumps(overridden(export, dict(changes))))
        return execute(plan(Request(export=tmp_path / "export.json", overrides=totals, ask_total=ask), GAME))

    return convert


def test_a_hunter(imported):
    result = imported()
    document = tomllib.loads(result.to_toml())
    assert document["fight"] == {
        "length_s": 180,
        "length_variation_s": 10,
        "below_35_fraction": 0.3,
        "below_20_fraction": 0.2,
    }
    assert (document["target"]["armor"], document["target"]["block_value"]) == (9000, 50)
    assert document["target"]["debuffs"] == ["sunder_armor", "improved_faerie_fire", "hunters_mark"]
    assert document["owner"]["talents"] == {"improved_aspect_of_the_hawk": 5, "focused_fire": 2, "lethal_shots": 5}
    assert (document["owner"]["race"], document["owner"]["glyphs"]) == ("night_elf", ["bestial_wrath"])
    assert document["pet"]["talents"] == {"cobra_reflexes": 2, "dash": 1}
    assert document["pet"]["buffs"] == ["battle_shout", "improved_blessing_of_might", "spiced_mammoth_treats"]
    assert document["cooldowns"]["kill_command"] == 6
    assert document["events"] == [{"at_s": 6, "apply": "bloodlust"}, {"at_fraction": 0.5, "dismiss": True}]
    assert all(word in " ".join(result.not_carried_over) for word in ("Gear", "Thorns", "Insect Swarm", "42914"))
    from_text, from_data = (petbalance.simulate(each, timelines=32) for each in (document, result.scenario))
    assert from_text.timelines.equals(from_data.timelines)


def test_every_mapped_name_is_known(imported):
    names = GAME.table("wowsims")
    for strength in ("TristateEffectRegular", "TristateEffectImproved"):
        chosen = {
            "raidBuffs": dict.fromkeys(names["buffs"], strength),
            "debuffs": dict.fromkeys(names["debuffs"], strength),
        }
        glyphs = {f"slot{item}": int(item) for item in names["glyphs"]}
        document = imported(chosen | {"player.glyphs": glyphs}).scenario
        assert len(document["target"]["debuffs"]) == len(names["debuffs"])
        assert {"replenishment", "fel_intelligence", "trueshot_aura"} <= set(document["pet"]["buffs"])
        assert len(document["pet"]["buffs"]) >= len(set(names["buffs"].values()))


def test_totals_are_asked_for_by_name(imported):
    with pytest.raises(ScenarioError, match=r"--set owner.hit_pct=N --set owner.stamina=N$"):
        imported(totals={"owner.ranged_attack_power": 6000})


def test_the_aspect_is_added_to_the_sidebars_attack_power(imported):
    sidebar = TOTALS | {"owner.ranged_attack_power": 6000 - 300 * 1.1}
    buffed = {"raidBuffs.unleashedRage": True}
    assert imported(buffed, totals={}, ask=sidebar.get).scenario == imported(buffed).scenario
    with pytest.raises(ScenarioError, match=r"--items .* add 330 attack power"):
        imported(buffed, totals={})


def test_an_automatic_rotation_starts_its_cooldowns_at_ten_seconds(imported):
    changes = {
        "player.rotation": {"type": "TypeAuto"},
        "player.race": "RaceOrc",
        "player.buffs.vampiricTouch": True,
        "debuffs.stampede": True,
    }
    document = imported(changes).scenario
    assert document["cooldowns"] == {"kill_command": 10, "blood_fury": 10}
    assert "replenishment" in document["pet"]["buffs"] and "stampede" not in document["target"]["debuffs"]
    assert {"at_s": 60, "apply": "stampede", "every_s": 60} in document["events"]


def test_the_pet_leaves_at_a_share_of_each_fight(imported):
    result = petbalance.simulate(imported().scenario, timelines=64, overrides={"fight.length_variation_s": 100})
    assert result.auras.loc["dismissed", "uptime_s"] == pytest.approx(result.timelines["length_s"].mean() / 2, abs=0.01)


def test_a_ghoul_has_the_raids_haste_twice_and_its_owners_horn(imported):
    knight = {"deathknight": {"options": {"petUptime": 1}}, "talentsString": "--2301303050032151000150013133151"}
    export = EXPORT | {"player": knight, "raidBuffs": {"icyTalons": True, "bloodlust": True}}
    document = imported(export=export, totals={}, ask=lambda key: 0).scenario
    assert "horn_of_winter" in document["pet"]["buffs"]
    assert load(document).pet.stats.swing_interval_ms.value == pytest.approx(2000 / 1.2 / 1.2)
    assert [event["apply"] for event in document["events"]] == ["bloodlust", "owners_bloodlust"]
    absent = imported({"player.deathknight.options": {}}, export=export, totals={}, ask=lambda key: 0)
    assert {"at_fraction": 0, "dismiss": True} in absent.scenario["events"]


def test_a_demon_has_its_mana_the_pact_and_demonic_knowledge(imported):
    warlock = {
        "warlock": {"options": {"summon": "Imp"}},
        "talentsString": "-203203301035012530135201351",
        "buffs": {"blessingOfWisdom": "TristateEffectImproved", "vampiricTouch": True},
    }
    export = EXPORT | {"player": warlock, "raidBuffs": {"demonicPactSp": 500}}
    sidebar = {"owner.spell_power": 3000, "owner.hit_pct": 14}
    stats = load(imported(export=export, totals={}, ask=lambda key: sidebar.get(key, 20)).scenario).pet.stats
    assert stats.owner.hit_pct == 11  # The sidebar counts Improved Faerie Fire.
    knowledge = 0.12 * (stats.primary("stamina").value + stats.primary("intellect").value)
    assert stats.spell_power.value == pytest.approx(0.15 * (3000 + knowledge) + 500)
    assert stats.resource_per_tick.value == pytest.approx((270 + 109 + stats.resource_cap / 100) * 2 / 5)


@pytest.mark.parametrize(
    ("spec", "family", "total"),
    [
        ({"warlock": {"options": {"summon": "Felguard"}}}, "felguard", "spell_power"),
        ({"deathknight": {}}, "ghoul", "strength"),
        ({"enhancementShaman": {}}, "spirit_wolves", "attack_power"),
        ({"shadowPriest": {}}, "shadowfiend", "spell_power"),
    ],
)
def test_other_classes(imported, spec, family, total):
    export = copy.deepcopy(EXPORT) | {"player": spec | {"buffs": {"blessingOfKings": True}}}
    document = imported(export=export, totals={}, ask=lambda key: 7).scenario
    assert (document["pet"]["family"], document["owner"][total]) == (family, 7)
    assert ("blessing_of_kings" in document["pet"]["buffs"]) == (family in ("felguard", "ghoul"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"player.hunter.options.petType": "PetNone"}, "has no pet"),
        ({"player.hunter.options.petType": "Kat"}, "did you mean cat"),
        ({"player": {"mage": {}}}, "export a hunter"),
        ({"player.talentsString": "5x"}, "digits and dashes"),
        ({"encounter.duration": "long"}, "encounter.duration: should be a number"),
    ],
)
def test_bad_exports(imported, changes, message):
    with pytest.raises(ScenarioError, match=f"export.json: .*{message}"):
        imported(changes)


def test_the_command_keeps_an_edited_file(tmp_path):
    out = tmp_path / "my hunter.toml"
    command = ["import-wowsims", str(SAMPLE), *(f"--set={key}={value}" for key, value in TOTALS.items())]
    printed = CliRunner().invoke(app, command).stdout
    assert CliRunner().invoke(app, [*command, "--out", str(out)]).exit_code == 0
    assert out.read_text() == printed
    out.write_text("edited")
    assert "--overwrite" in str(CliRunner().invoke(app, [*command, "--out", str(out)]).exception)
    assert out.read_text() == "edited"


def test_python_gives_and_writes_what_the_command_does(cli, tmp_path):
    imported = petbalance.import_wowsims(SAMPLE, overrides=TOTALS)
    settings = [f"--set={key}={value}" for key, value in TOTALS.items()]
    for name in ("pet.toml", "pet.json"):
        imported.save(tmp_path / name)
        status, out, _ = cli("import-wowsims", SAMPLE, *settings, "--json", "--out", tmp_path / name)
        assert status == 0 and json.loads(out) == imported.to_dict()
        assert load(tmp_path / name).packed == load(imported.scenario).packed


def test_the_file_says_what_was_lost_and_has_no_clutter(imported):
    result = imported()
    text = result.to_toml()
    assert all(f"#   {line}\n" in text for line in result.not_carried_over)
    assert "length_s = 180\n" in text and "= []" not in text and "= {}" not in text


def test_python_never_asks(monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    with pytest.raises(ScenarioError, match=r"owner.ranged_attack_power=N"):
        petbalance.import_wowsims(SAMPLE)


def test_a_taken_file_is_refused_before_the_questions(tmp_path):
    (tmp_path / "pet.toml").write_text("mine")
    with pytest.raises(petbalance.StorageError, match="already exists"):
        plan(Request(export=SAMPLE, ask_total=pytest.fail, out=tmp_path / "pet.toml"), GAME)


def test_our_own_export_gives_the_pet_that_was_written_by_hand(imported):
    by_hand = {
        "rules": "classic",
        "owner": {
            "race": "night_elf",
            "talents": {"improved_aspect_of_the_hawk": 5, "focused_fire": 2, "lethal_shots": 5},
        },
        "pet": {
            "family": "spirit_beast",
            "talents": {"cobra_reflexes": 2},
            "buffs": ["improved_blessing_of_might", "spiced_mammoth_treats"],
        },
    }
    stats = load(imported().scenario).pet.stats
    expected = load(by_hand, TOTALS).pet.stats
    assert stats.attack_power.value == expected.attack_power.value
    assert stats.crit_pct("melee").value == expected.crit_pct("melee").value
    assert stats.swing_interval_ms.value == pytest.approx(2000 / 1.3, abs=1)


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="wowsims' files are not shipped; see ../shared")
@pytest.mark.parametrize("spec", ["bm", "mm", "sv"])
def test_real_exports_give_the_pet_that_wowsims_had(spec):
    cases = json.loads((REFERENCE / "classic_pet_dps.json").read_text())["full_rotation_cases"]
    case = next(case for case in cases if case["id"] == f"full_{spec}")
    owner = case["owner_stats"]
    totals = dict(zip(TOTALS, (owner["ranged_ap"], owner["stamina"], owner["hit_pct"]), strict=True))
    document = petbalance.import_wowsims(REFERENCE / case["inputs"]["export_file"], overrides=totals).scenario
    assert document["owner"]["talents"] == case["inputs"]["hunter_talents"]
    stats, expected = load(document).pet.stats, case["pet_stats"]
    assert stats.attack_power.value == pytest.approx(expected["attack_power"], rel=1e-4)
    assert stats.crit_pct("melee").value == pytest.approx(expected["crit_pct"], abs=0.01)
    assert stats.swing_interval_ms.value == pytest.approx(1000 * expected["swing_interval_s"], abs=1)
