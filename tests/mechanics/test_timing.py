"""Haste, focus, autocast and timed events, through the real kernel."""

import pytest
from helpers import CORE_MIDPOINTS, NO_CLAW, NO_RAKE, aura_changes, events, gaps_ms, hits, run, ticks, times, uses

import petbalance

BOTH = pytest.mark.parametrize("rules", [{}, CORE_MIDPOINTS], ids=["simplified", "azerothcore"])


def applied(*names):
    return {"events": [{"apply": name} for name in names], "fight.length_s": 10}


@BOTH
@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize(
    ("auras", "interval_ms"),
    [
        ([], 2000),
        ([6742, 8599], 1183),
        ([6742, 8599, "improved_thunder_clap"], 1420),
        (["improved_thunder_clap"], 2400),
        (["thunder_clap", "frost_fever"], 2280),
        (["windfury_totem", "improved_icy_talons"], 1666),
        (["windfury_totem", "improved_icy_talons", "bloodlust", "heroism"], 1282),
    ],
)
def test_swing_interval(rules, timed, auras, interval_ms):
    log = events(rules, applied(*auras) if timed else {"pet.buffs": auras})
    assert set(gaps_ms(log)) == {interval_ms}


def test_unmarked_haste_adds_only_under_simplified():
    auras = applied("bloodlust", "swift_retribution", "npc_enrage")
    assert set(gaps_ms(events(auras))) == {int(2000 / 1.33 / 1.3)}
    assert set(gaps_ms(events(CORE_MIDPOINTS, auras))) == {int(2000 / 1.3 / 1.03 / 1.3)}


@BOTH
def test_the_weaker_of_a_group_returns_when_the_stronger_ends(rules):
    setting = {"pet.buffs": ["windfury_totem"], "events": [{"apply": "improved_icy_talons", "duration_s": 4.998}]}
    assert gaps_ms(events(rules, setting))[:5] == [1666, 1666, 1666, 1724, 1724]


@BOTH
def test_a_swing_in_progress_keeps_its_fraction(rules):
    timeline = [{"at_s": 0.8, "apply": "npc_bloodlust"}, {"at_s": 2.492, "dispel": 6742}]
    # 1,200 ms left become 923; later, 769 ms left become 999.
    assert times(events(rules, {"events": timeline}), "melee")[:4] == [0, 1.723, 3.491, 5.491]


@BOTH
def test_haste_leaves_cooldowns_ticks_focus_and_damage_alone(rules):
    plain, hasted = events(rules), events(rules, {"pet.buffs": ["npc_bloodlust", "bloodlust"]})
    specials = [
        log[log["name"] != "melee"][["time_s", "name", "damage"]].to_numpy().tolist() for log in (plain, hasted)
    ]
    assert specials[0] == specials[1]
    assert set(hits(hasted, "melee")) == {283}
    assert len(times(hasted, "melee")) > len(times(plain, "melee"))


@BOTH
def test_focus_with_claw_alone(rules):
    casts = times(events(rules, NO_RAKE, {"fight.length_s": 59.999}), "claw")
    assert casts[:7] == [0, 1.5, 3, 4.5, 8, 12, 16]
    assert len(casts) == 17
    doubled = {"auras.discipline": {"regeneration_pct": 100}, "pet.buffs": ["discipline"]}
    assert len(times(events(rules, NO_RAKE, doubled, {"fight.length_s": 59.999}), "claw")) == 30


def test_an_avoided_cast_refunds_nothing():
    dodged = events({"rules": "azerothcore", "tuning.rules.boss_dodge_pct": 100}, NO_RAKE)
    assert set(uses(dodged, "claw")["outcome"]) <= {"dodge", "miss"}
    assert times(dodged, "claw") == times(events(NO_RAKE), "claw")


def test_waste_and_starving():
    idle = run(NO_CLAW, NO_RAKE, timelines=1).timelines.iloc[0]
    assert (idle["resource_wasted"], idle["starved_s"]) == (7 * 24, 0)
    # Ready from 6, 9.5 and 13.5 s, but not affordable until 8, 12 and 16 s.
    busy = run(NO_RAKE, {"fight.length_s": 15}, timelines=1).timelines.iloc[0]
    assert (busy["resource_wasted"], busy["starved_s"]) == (0, 2 + 2.5 + 1.5)


@BOTH
def test_a_ready_swing_comes_before_a_ready_ability(rules):
    log = events(rules, NO_RAKE)
    for instant in (0, 8, 12):
        assert log[log["time_s"] == instant]["name"].tolist() == ["melee", "claw"]


def test_an_event_at_the_very_end_counts():
    assert run({"fight.length_s": 300}, timelines=1).abilities.loc["melee", "casts"] == 151
    assert run({"fight.length_s": 299.999}, timelines=1).abilities.loc["melee", "casts"] == 150


def test_autocast_chooses_evenly():
    casts = run({"fight.length_s": 1}, timelines=20_000).abilities["casts"]
    assert casts["rake"] + casts["claw"] == pytest.approx(1)
    assert abs(casts["rake"] - 0.5) < 4 * 0.5 / 20_000**0.5


def test_rake_keeps_its_cooldown_and_is_never_clipped():
    assert times(events(NO_CLAW), "rake") == [0, 10, 20, 30]
    assert times(events(NO_CLAW, {"tuning.rake.cooldown_s": 7}), "rake") == [0, 9, 18, 27]


@BOTH
def test_furious_howl_is_the_wolfs_alone(rules):
    wolf = {"pet.family": "wolf", "pet.attack_power": None, "pet.autocast.bite": False, "target.armor": 0}
    log = events(rules, wolf, {"owner.ranged_attack_power": 5000, "fight.length_s": 45})
    assert aura_changes(log, "furious_howl") == [(0, 1), (20, 0), (40, 1)]
    assert uses(log, "furious_howl")["resource"].iloc[0] == 80
    plain, howling = (int((80 + power / 7) * 1.3125) for power in (364 + 1100, 364 + 1170 + 320))
    assert hits(log, "melee")[:12] == [plain, *[howling] * 9, plain, plain]
    for family in ("cat", "turtle"):
        assert "furious_howl" not in set(events(rules, {"pet.family": family})["name"])


def test_the_core_reads_its_owner_every_two_seconds():
    setting = {"pet.attack_power": None, "target.armor": 0, "auras.gem": {"owner_attack_power_flat": 10_000}}
    log = events(CORE_MIDPOINTS, setting, NO_RAKE, {"events": [{"at_s": 0.5, "apply": "gem"}]})
    assert hits(log, "claw")[:3] == [176, 176, int((143 + int(0.07 * 2564)) * 1.05)]


def test_shell_shield():
    log = events({"pet.family": "turtle", "fight.length_s": 61})
    assert aura_changes(log, "shell_shield") == [(0, 1), (12, 0), (60, 1)]
    assert times(log, "bite")[:5] == [0, 1.5, 3, 4.5, 8]


@BOTH
def test_inheritance(rules):
    derived = {"pet.attack_power": None, "pet.spell_power": None, "owner.ranged_attack_power": 5003, "target.armor": 0}
    log = events(rules, derived, NO_RAKE)
    assert hits(log, "melee")[0] == int((80 + (364 + 1100) / 7) * 1.3125)
    from_spell_power = 0 if rules else int(0.119658 * 643)
    assert hits(log, "claw")[0] == int((143 + 102 + from_spell_power) * 1.05)


@pytest.mark.parametrize(("level", "strength"), [(1, 22), (20, 45), (40, 78), (60, 136), (70, 162), (80, 192)])
def test_base_stats_by_level(level, strength):
    log = events({"pet.level": level, "pet.attack_power": None, "target.armor": 0})
    assert hits(log, "melee")[0] == int((level + (2 * strength - 20) / 7) * 1.3125 + 1e-6)


@BOTH
def test_a_dismissed_pet_stops_and_its_bleed_goes_on(rules):
    log = events(rules, NO_CLAW, {"events": [{"at_s": 4, "dismiss": True}], "cooldowns.kill_command": 10})
    assert times(log, "melee") == [0, 2]
    assert times(log, "kill_command") == []
    assert ticks(log, "rake")[["time_s", "damage"]].to_numpy().tolist() == [[3, 59], [6, 59], [9, 59]]


def test_a_lasting_buff_can_be_dispelled():
    setting = {"pet.buffs": ["npc_enrage"], "events": [{"at_s": 200, "dispel": "npc_enrage"}], "fight.length_s": 300}
    assert run(setting, timelines=3).auras.loc["npc_enrage", "uptime_s"] == 200


def test_uptime_is_cut_at_the_end():
    auras = run(NO_CLAW, {"events": [{"at_s": 5, "apply": "bloodlust"}], "fight.length_s": 25}, timelines=40).auras
    assert auras["uptime_s"].to_dict() == {"rake": 9 + 9 + 5, "bloodlust": 20}
    assert auras.loc["bloodlust", "uptime_pct"] == 80


@pytest.mark.parametrize("rules", ["azerothcore", "simplified"])
@pytest.mark.parametrize("family", ["cat", "wolf", "turtle"])
def test_damage_grows_with_level(rules, family):
    scenario = {"rules": rules, "pet": {"family": family}, "target": {"armor": 0}}
    dps = [
        petbalance.simulate(scenario, timelines=64, overrides={"pet.level": level}).mean for level in (1, 25, 50, 80)
    ]
    assert 0 < dps[0] < dps[1] < dps[2] < dps[3]
