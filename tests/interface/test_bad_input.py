"""Bad input names the file, the key and the cure."""

import json
from pathlib import Path

import pytest
from helpers import load
from hypothesis import given, settings
from hypothesis import strategies as st

from petbalance import ScenarioError
from petbalance.scenarios.inputs.fields import dotted_keys
from petbalance.scenarios.inputs.notes import texts
from petbalance.scenarios.inputs.overrides import parse_setting
from petbalance.scenarios.pets.schema import Scenario

GOOD = '# Für Émile\nrules = "simplified"\n[pet]\nfamily = "cat"\nlevel = 70\nbuffs = ["blessing_of_kings"]\n'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('pet.family = "kat"', ["pet.family", "did you mean cat?"]),
        ('pet.famly = "cat"', ["pet.famly", "did you mean family?"]),
        ('family = "cat"', ["did you mean pet.family"]),
        ('rules = "azeroth"', ["rules", "azerothcore"]),
        ("pet.level = 81", ["pet.level", "80"]),
        ("pet.level = true", ["pet.level", "number"]),
        ('pet.happiness = "glad"', ["pet.happiness", "content"]),
        ("pet.happiness = 2e6", ["pet.happiness", "1050000"]),
        ("target.armor = nan", ["target.armor"]),
        ("fight.length_s = inf", ["fight.length_s"]),
        ("fight.length_s = 0", ["fight.length_s", "0.001"]),
        ("fight.length_s = 1e9", ["fight.length_s"]),
        ("owner.ranged_attack_power = 1e39", ["owner.ranged_attack_power"]),
        ('owner.hit_pct = "7,5"', ["owner.hit_pct", "point for decimals"]),
        ("cooldowns.kill_command = -1", ["cooldowns.kill_command", "never"]),
        ("cooldowns.kill_comand = 1", ["did you mean kill_command?"]),
        ("pet.autocast.prowel = false", ["pet.autocast.prowel", "did you mean prowl?"]),
        ('pet.buffs = ["sunder_armor"]', ["pet.buffs", "target.debuffs"]),
        ('pet.buffs = ["claw"]', ["pet.buffs", "not an aura"]),
        ('events = [{at_s = -1, apply = "bloodlust"}]', ["events.0.at_s"]),
        ('events = [{apply = "bloodlost"}]', ["events.0.apply", "did you mean bloodlust?"]),
        ("events = [{at_s = 1}]", ["events.0", "exactly one"]),
        ("events = [{dismiss = true, stacks = 2}]", ["events.0", "stacks"]),
        ('tuning."clow.min" = 1', ["tuning.clow.min", "did you mean claw?"]),
        ('tuning."claw.ap_coeficient" = 1', ["did you mean ap_coefficient?"]),
        ('tuning."bloodlust.ap_coefficient" = 1', ["bloodlust has no ap_coefficient"]),
        ('tuning."claw.rank_12.min" = 1', ["ranks 1 to 11"]),
        ('tuning."claw.ap_coefficient" = nan', ["tuning.claw.ap_coefficient"]),
        ('tuning."claw.min" = 500', ["tuning.claw", "minimum above"]),
        ('tuning."wolf.swing_s" = 0', ["tuning.wolf.swing_s"]),
        ('tuning = {"bite.cost" = 0, "bite.gcd_s" = 0}', ["tuning.bite", "no cooldown or GCD"]),
        ('tuning."wolf.swing_s" = 0.001\nfight.length_s = 14000', ["events a fight"]),
        (
            'pet.buffs = ["a", "b", "c"]\nauras = {a.damage_pct = 1e6, b.damage_pct = 1e6, c.damage_pct = 1e6}',
            ["lower"],
        ),
        ("auras.drums.hast_pct = 5", ["auras.drums", "did you mean haste_pct?"]),
        ("auras.bloodlust.haste_pct = 5", ["auras.bloodlust", "taken"]),
        ("format = 2", ["format", "upgrade"]),
        ("[pet\n", ["not valid TOML", "line 1"]),
        ("pet.family = cat", ["quotes"]),
        ('{"pet": {"level": 1, "level": 2}}', ["level", "twice"]),
        ('{"target": {"armor": NaN}}', ["target.armor"]),
        pytest.param("a = " + "[" * 5000 + "]" * 5000, ["nests"], id="deep"),
    ],
)
def test_message(tmp_path, text, expected):
    path = tmp_path / "my fight.toml"
    path.write_text(text)
    with pytest.raises(ScenarioError) as error:
        load(path)
    assert [part for part in [str(path), *expected] if part not in str(error.value)] == []


def test_a_missing_file_suggests_a_preset():
    with pytest.raises(ScenarioError, match="did you mean turtle"):
        load("turtel")


def test_an_absent_family_is_a_wolf():
    assert load({}).facts["Pet"].startswith("level 80 Wolf, happy, behind")


@pytest.mark.parametrize(
    "content",
    [
        *(GOOD.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "cp1252")),
        GOOD.replace("\n", "\r\n").encode(),
        b'RULES = " Simplified"\n[Pet]\nFamily = "CAT "\nlevel = " 70"\nbuffs = "Blessing of Kings"',
        b'rules = "simplified"\npet = {family = "cat", level = 70.0, buffs = [20217]}',
        json.dumps(
            {"rules": "simplified", "pet": {"family": "cat", "level": 70, "buffs": ["20217"]}, "owner": None}
        ).encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "plain.toml").write_text(GOOD, "utf-8")
    (tmp_path / "saved.txt").write_bytes(content)
    assert load(tmp_path / "saved.txt").packed == load(tmp_path / "plain.toml").packed


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("a=1", 1),
        ("a = 0.5", 0.5),
        ("a=cat", "cat"),
        ("a=false", False),
        ("a=[x, y]", ["x", "y"]),
        ("a={b=1}", {"b": 1}),
    ],
)
def test_set_values(setting, value):
    assert parse_setting(setting) == ("a", value)


def test_an_override_wins_over_another_spelling():
    base = {"pet": {"family": "cat"}, "tuning": {"Claw": {"AP Coefficient": 0.5}}}
    expected = load({"pet": {"family": "cat"}, "tuning": {"52472.ap_coefficient": 0.08}})
    assert load(base, {"tuning.claw.ap_coefficient": 0.08}).packed == expected.packed


def test_what_has_no_effect_is_said():
    notes = texts(load("cat", {"pet.buffs": ["moonkin_aura", "rampage"], "events.0.at_s": 400}).notes)
    assert "No effect on this simulation: Moonkin Aura." in notes
    assert any("after the fight has ended" in note for note in notes)


VALUES = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), st.sampled_from(["cat", "claw", "never", "", "1"])),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["claw", "min", "like", "a"]), inner),
    max_leaves=4,
)
KEYS = [*dotted_keys(Scenario), "tuning.claw.min", "tuning.cat.levels", "tuning.rake.needs", "tuning.rules.poll_s"]


@settings(max_examples=600)
@given(st.sampled_from(KEYS), VALUES)
@pytest.mark.slow
def test_any_value_is_taken_or_refused_in_words(key, value):
    try:
        assert load("cat", {key: value}).packed.settings.longest_ms > 0
    except ScenarioError as error:
        assert str(error).startswith("cat: ")


def test_a_format_1_scenario_still_opens():
    setup = load(Path(__file__).parents[1] / "samples" / "scenario-format-1.toml")
    assert setup.pet.stats.attack_power.value == 2 * int(192 * 1.1) - 20 + 1430
