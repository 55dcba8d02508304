"""The shared rules R1 to R14, each read off the log of a fight."""

from itertools import pairwise

import pytest
from rotations.playing import BOLT, DUEL, HERO, adept, during, health_pct, healths_at, log, order, spans, times, where

from petbalance.api.rotations import rotation

CLEAVE, STORM = BOLT | {"max_targets": 2}, BOLT | {"max_targets": 10}
HEAL = {"use": "heal", "hit_table": "heal", "can_crit": False}
ENERGY = {"resource": "energy"}


def test_r1_the_earliest_available_entry_is_used():
    abilities = {"slow": BOLT | {"cooldown_s": 6}, "quick": BOLT | {"cooldown_s": 3}, "filler": BOLT}
    assert order(log(adept(abilities)))[:8] == ["slow", "quick", "filler", "quick"] * 2
    assert set(order(log(adept(abilities), priority=["filler", "slow", "quick"]))) == {"filler"}


def test_r1_talents_gate_the_list():
    short = {"fight": {"length_s": 20}}
    assert times(log("hunter/marksmanship", **short), "chimera_shot")
    assert not times(log("hunter/marksmanship", talents="none", **short), "chimera_shot")


def test_r2_upkeep_comes_first_and_nothing_is_renewed_early():
    burn = {"maintained": True, "hit_table": "always", "school": "fire", "tick": 10, "ticks": 3}
    ward = {"use": "upkeep", "duration_s": 40, "aura": {"damage_pct": 5}}
    events = log(adept({"burn": burn, "filler": BOLT, "ward": ward}))
    assert times(events, "ward") == pytest.approx([-30, 10.75, 51.25], abs=0.76)
    for name, bearer in (("burn", "dummy"), ("ward", HERO)):
        assert len(spans(events, name, bearer)) == len(times(events, name)) > 2
    assert all(9 <= later - earlier <= 12.1 for earlier, later in pairwise(times(events, "burn")))


def test_r2_a_pet_is_called_once():
    events = log("warlock/demonology", fight={"length_s": 60})
    assert [time_s < 0 for time_s in times(events, "summon_felguard")] == [True]
    assert len(where(events, "damage", source="felguard")) > 30


@pytest.mark.parametrize(("policy", "from_s"), [({}, 48), ({"execute_pct": 50}, 30)])
def test_r3_executes_go_ahead_under_a_fifth_of_health(policy, from_s):
    events = log(adept({"filler": BOLT, "finish": BOLT | {"use": "execute", "requires": "time_s > 5"}}, policy=policy))
    assert from_s < times(events, "finish")[0] <= from_s + 1.7
    assert max(times(events, "filler")) < times(events, "finish")[0]


@pytest.mark.parametrize(("enemies", "used"), [(1, "filler"), (2, "cleave"), (3, "storm")])
def test_r4_cleaves_rise_with_two_enemies_and_area_damage_with_three(enemies, used):
    events = log(adept({"filler": BOLT, "cleave": CLEAVE, "storm": STORM}, target={"count": enemies}))
    assert set(order(events)) == {used}
    assert where(events, "damage")["target"].nunique() == enemies


def test_r4_enemies_that_nobody_pulled_are_neither_counted_nor_hit():
    scenario = adept({"filler": BOLT, "storm": STORM}, encounter="pack")
    assert set(where(log(scenario), "damage")["target"]) == {f"pack {number}" for number in (1, 2, 3, 4)}
    assert set(order(log(scenario, target={"count": 2}))) == {"filler"}
    pulled = log(scenario, target={"count": 2}, tuning={"pack.enemies.bystander.engaged": True})
    assert set(order(pulled)) == {"storm"}


@pytest.mark.slow
def test_r5_each_band_of_health_has_its_heal():
    heals = {
        "large": HEAL | {"cast_s": 2.5, "heal_min": 1, "heal_max": 1},
        "fast": HEAL | {"cast_s": 0.5, "gcd_s": 0.5, "heal_min": 1, "heal_max": 1},
    }
    events = log(adept(heals, {"role": "healer"}, **DUEL))
    fast, large = healths_at(events, "fast", "begin"), healths_at(events, "large", "begin")
    assert 80 < max(fast) < 90 and min(fast) < 30 and not [pct for pct in fast if 30 <= pct < 60]
    assert large and all(30 <= pct < 60 for pct in large)


@pytest.mark.parametrize(("others", "is_cast"), [(1, False), (2, True)])
@pytest.mark.slow
def test_r5_an_area_heal_needs_three_hurt_allies(others, is_cast):
    wave = HEAL | {"max_targets": 5, "heal_min": 1, "heal_max": 1}
    fight = DUEL | {"party": ["rogue/combat"] * others, "fight": {"length_s": 32}}
    fight["tuning"] = DUEL["tuning"] | {"boss.abilities": ["frost_wave"], "boss.main_hand": None}
    assert bool(times(log(adept({"wave": wave}, {"role": "healer"}, **fight)), "wave")) == is_cast


@pytest.mark.slow
def test_r6_a_tank_interrupts_first_and_taunts_only_what_attacks_another():
    steps = rotation("warrior/protection", timelines=1).priority
    assert steps["ability"].tolist()[:2] == ["shield_bash", "taunt"]
    events, tank = log("warrior/protection", encounter="pressure"), "warrior/protection"
    taunts = where(events, "use", ability="taunt")
    assert len(taunts) > 5
    for row in taunts.itertuples():
        turns = where(events, "target", source=row.target)
        assert turns.loc[: row.Index]["target"].iloc[-1] != tank == turns.loc[row.Index :]["target"].iloc[0]


@pytest.mark.slow
def test_r6_shedding_threat_turns_every_enemy_at_once():
    fade = {"use": "shed", "cooldown_s": 600, "gcd_s": 0, "first_s": 10, "own": {"drop_threat": {"value": 100}}}
    loud = STORM | {"min": 1e5, "max": 1e5}
    fight = DUEL | {"party": ["paladin/protection"], "target": {"count": 3}, "fight": {"length_s": 12}}
    events = log(adept({"loud": loud, "fade": fade}, {"stats": {"max_health": 1e6}}, **fight))
    (faded_s,) = times(events, "fade")
    turned = where(events, "target", target="paladin/protection")
    turned = turned[turned["time_s"].between(faded_s, faded_s + 0.05)]
    assert {"boss 1", "boss 2", "boss 3"} <= set(turned["source"])


@pytest.mark.slow
def test_r7_interrupts_answer_a_cast_and_control_waits_to_be_asked_for():
    kick = {"use": "interrupt", "hit_table": "always", "gcd_s": 0, "cooldown_s": 1, "own": {"interrupt": {}}}
    sleep = {"use": "control", "hit_table": "always", "cooldown_s": 30, "duration_s": 10, "aura": {"stun": {}}}
    scenario = adept({"kick": kick, "sleep": sleep, "filler": BOLT})
    assert set(order(log(scenario))) == {"filler"}
    asked, unasked = (log(scenario, encounter=name) for name in ("pressure", "party"))
    assert where(asked, "use", ability="sleep")["target"].tolist() == ["add"] and not times(unasked, "sleep")
    casts = times(unasked, "searing_bolt", "begin")
    assert len(kicks := times(unasked, "kick")) > 3
    assert all(any(0 <= kicked - begun <= 2 for begun in casts) for kicked in kicks)


@pytest.mark.slow
def test_r8_one_defensive_under_55_and_all_under_35():
    guard = {"use": "mitigation", "cooldown_s": 600, "gcd_s": 0, "duration_s": 60, "aura": {"mark": {}}}
    events = log(adept({"filler": BOLT, "first": guard, "second": guard, "last": guard | {"use": "emergency"}}, **DUEL))
    assert [healths_at(events, name) for name in ("first", "second", "last")] == [[50], [30], [30]]


@pytest.mark.slow
def test_r9_a_generator_goes_ahead_when_the_resource_is_low():
    spend, free = BOLT | {"resource": "energy", "cost": 40}, BOLT
    tap = {"use": "generator", "own": {"gain": {"stat": "energy", "value": 100, "on": "cast"}}}
    events = log(adept({"spend": spend, "free": free, "tap": tap}, ENERGY, tuning={"class_rules.energy_per_s": 0}))
    assert order(events)[:6] == ["spend", "spend", "tap"] * 2


def test_r9_a_cheaper_filler_does_not_starve_what_is_saved_for():
    abilities = {"big": BOLT | {"resource": "energy", "cost": 60}, "small": BOLT | {"resource": "energy", "cost": 15}}
    assert order(log(adept(abilities, ENERGY))).count("big") == 1
    assert set(order(log(adept(abilities, ENERGY), priority=[{"ability": "big", "bank": True}, "small"]))) == {"big"}


def test_r9_arms_saves_rage_and_assassination_saves_energy():
    def casts(spec, **overrides):
        return rotation(spec, timelines=20, overrides=overrides).abilities["casts"]

    greedy = ["battle_stance", "mortal_strike", "slam", "heroic_strike"]
    saving = ["battle_stance", {"ability": "mortal_strike", "bank": True}, "slam", "heroic_strike"]
    lean = {"stats.attack_power": 1000}
    saved, starved = (casts("warrior/arms", priority=each, **lean)["mortal_strike"] for each in (saving, greedy))
    assert saved > 1.2 * starved
    assert "sinister_strike" not in casts("rogue/assassination")


def test_r9_runes_limit_their_spenders():
    uses = times(log(adept({"strike": BOLT | {"frost_runes": 1}, "filler": BOLT})), "strike")
    assert len(uses) == 12 and all(third - first >= 10 for first, third in zip(uses, uses[2:], strict=False))


def test_r10_builders_run_to_four_points_and_the_points_stay_with_their_target():
    abilities = {"build": BOLT | {"use": "builder", "combo_gain": 1}, "spend": BOLT | {"use": "finisher"}}
    assert order(log(adept(abilities)))[:10] == (["build"] * 4 + ["spend"]) * 2
    brief = {"pack.enemies.pack": {"count": 1, "life_s": 5, "every_s": 6}}
    assert set(order(log(adept(abilities, encounter="pack", tuning=brief)))) == {"build"}


def test_r11_long_cooldowns_are_kept_for_bosses_and_durable_targets():
    buff = {"use": "cooldown", "duration_s": 10, "aura": {"damage_pct": 20}}
    scenario = adept({"long": buff | {"cooldown_s": 60}, "short": buff | {"cooldown_s": 59}, "filler": BOLT})
    assert order(log(scenario, fight={"length_s": 10}))[:2] == ["long", "short"]
    assert set(order(log(scenario, encounter="pack"))) == {"short", "filler"}
    durable = {"pack.enemies.pack": {"life_s": 50, "every_s": 60}}
    assert "long" in order(log(scenario, encounter="pack", tuning=durable))


@pytest.mark.slow
def test_r12_a_gain_goes_to_its_user_and_leaves_its_cooldown_and_gcd_running():
    tap = BOLT | {"cooldown_s": 9, "own": {"gain": {"stat": "energy", "value": 50, "on": "cast"}}}
    spend = BOLT | {"resource": "energy", "cost": 50}
    events = log(adept({"tap": tap, "spend": spend}, ENERGY, tuning={"class_rules.energy_per_s": 0}))
    assert times(events, "tap") == pytest.approx([0, 9, 18, 27, 36, 45, 54], abs=0.1)
    assert times(events, "spend") == pytest.approx([1.5, 3, 10.5, 19.5, 28.5, 37.5, 46.5, 55.5], abs=0.1)


def test_r13_melee_abilities_have_the_reach_of_swings():
    def first_blows(formation_yd):
        klass = {"stats": {"main_hand": {"min": 10, "max": 10, "speed_s": 2}}}
        far = {"tuning": {"encounters.dummy.enemies.dummy.at_yd": 40}, "policy": {"formation_yd": formation_yd}}
        events = log(adept({"strike": BOLT | {"hit_table": "melee"}}, klass, **far)).query(
            "event in ['damage', 'avoid']"
        )
        return events.groupby("ability")["time_s"].min()[["melee", "strike"]].tolist()

    assert first_blows(1) == pytest.approx([(40.15 - 6) / 7] * 2, abs=0.03)
    assert first_blows(8) == pytest.approx([(40.15 - 13) / 7] * 2, abs=0.03)


@pytest.mark.slow
def test_r14_a_class_without_a_list_is_played_by_the_same_rules():
    result = rotation("beastcaller", timelines=3, audit=True)
    assert "rotation defect" not in set(result.audit["status"]) and result.timelines["pet_dps"].min() > 100
    alone, pack = (log(result.provenance.scenario, encounter=name) for name in ("dummy", "pack"))
    assert order(alone, "beastcaller/beastcaller")[:3] == ["howl", "barb", "spear"]
    assert min(times(alone, "cull")) > 240 and not times(alone, "hail")
    assert not any(during(time_s, spans(alone, "barb", "dummy")) for time_s in times(alone, "barb"))
    assert times(pack, "hail") and not times(pack, "howl")


def test_r14_a_pair_of_classes_has_primary_general_and_elite_skills():
    cooling = BOLT | {"cooldown_s": 20}
    classes = {
        "scout": {
            "abilities": {
                "primary": cooling,
                "elite": cooling | {"elite_with": "sage"},
                "other_elite": cooling | {"elite_with": "knight"},
            }
        },
        "sage": {"abilities": {"general": cooling | {"general": True}, "not_shared": cooling}},
    }
    scenario = {"spec": "scout", "classes": classes}
    assert set(order(log(scenario), "scout/scout")) == {"primary"}
    assert set(order(log(scenario, secondary="sage"), "scout/scout")) == {"primary", "general", "elite"}


@pytest.mark.slow
def test_the_health_that_these_tests_reckon_is_the_fights_own():
    events = log(adept({"filler": BOLT}, **DUEL))
    (death,) = where(events, "death").index
    assert health_pct(events, HERO, death) == 0
