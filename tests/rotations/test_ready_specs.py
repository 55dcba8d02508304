"""What is particular to each of the five Ready specs."""

import numpy as np
import pytest
from helpers import GAME, assert_share
from rotations.playing import DUEL, during, health_pct, log, order, spans, times, where

from petbalance.api.rotations import rotation
from petbalance.scenarios.game.class_tables import stock_table

WARRIOR, PRIEST, HUNTER = "warrior/protection", "priest/discipline", "hunter/marksmanship"
MAGE, ROGUE = "mage/fire", "rogue/assassination"
POISONS = ["deadly_poison", "instant_poison"]
DOSE = "deadly_poison_dose"


def only(spec, *names):
    """Those entries of the spec's own list, with their conditions."""
    klass, name = spec.split("/")
    entries = stock_table(GAME, klass)["specs"][name]["priority"]
    entries = [{"ability": entry} if isinstance(entry, str) else dict(entry) for entry in entries]
    return [entry for entry in entries if entry["ability"] in names]


def alone(spec, hit, health=20_000, abilities=(), **keys):
    """Against a boss that swings for `hit` each second."""
    weapon = {"min": hit, "max": hit, "speed_s": 1}
    tuning = DUEL["tuning"] | {"boss.main_hand": weapon, "boss.abilities": list(abilities)}
    stats = {"max_health": health, "armor": 0, "spell_crit_rating": 0}
    return log(spec, **DUEL | {"tuning": tuning, "stats": stats, "raid_buffs": False} | keys)


@pytest.mark.slow
def test_revenge_opens_for_five_seconds_after_a_dodge_parry_or_block():
    events = log(WARRIOR)
    foiled = events.query("target == @WARRIOR and detail in ['dodge', 'parry', 'block']")["time_s"].to_numpy()
    uses = times(events, "revenge")
    assert len(uses) > 15 and all(((foiled <= used) & (used <= foiled + 5.05)).any() for used in uses)
    open_guard = {"stats": {"dodge_pct": 0, "parry_pct": 0, "block_pct": 0}, "talents": "none"}
    assert not times(log(WARRIOR, priority=["defensive_stance", "revenge"], **open_guard), "revenge")


@pytest.mark.slow
def test_discipline_shields_before_it_heals_and_a_shield_is_a_pool():
    events = alone(PRIEST, 1500)
    assert next(name for name in order(events, PRIEST) if name != "power_infusion") == "power_word_shield"
    size = where(events, "gain", detail="power_word_shield")["amount"].iloc[0]
    start_s, end_s = spans(events, "power_word_shield", PRIEST)[0]
    hits = where(events, "damage", target=PRIEST)
    hits = hits[hits["time_s"].between(start_s, end_s)]
    assert len(hits) > 2 and hits["absorbed"].sum() == pytest.approx(size)


@pytest.mark.slow
def test_pain_suppression_waits_for_the_defensive_threshold():
    events = alone(PRIEST, 1000, priority=only(PRIEST, "pain_suppression"))
    (row,) = where(events, "use", ability="pain_suppression").index
    assert 50 <= health_pct(events, PRIEST, row) < 55
    hits = where(events, "damage", target=PRIEST)["amount"]
    assert hits.loc[row:].iloc[0] == pytest.approx(0.6 * hits.iloc[0])


@pytest.mark.slow
def test_renew_goes_on_the_moderately_hurt_and_never_over_itself():
    events = alone(PRIEST, 600, priority=only(PRIEST, "renew"), fight={"length_s": 90})
    casts = where(events, "use", ability="renew")
    assert len(casts) == len(spans(events, "renew", PRIEST)) > 2
    assert all(30 <= health_pct(events, PRIEST, row) < 75 for row in casts.index)


@pytest.mark.slow
def test_inner_focus_makes_one_heal_free_and_no_faster():
    keys = {"priority": only(PRIEST, "inner_focus", "greater_heal")}
    keys["stats"] = {"max_mana": 1, "max_health": 20_000, "armor": 0}
    events = alone(PRIEST, 1000, **keys)
    (row,) = where(events, "use", ability="inner_focus").index
    assert 35 < health_pct(events, PRIEST, row) <= 40
    (cast_s,) = where(events, "begin", ability="greater_heal")["amount"]
    assert len(times(events, "greater_heal")) == len(where(events, "fade", detail="inner_focus")) == 1
    usual = where(alone(PRIEST, 1000, priority=["greater_heal"]), "begin", ability="greater_heal")
    assert cast_s == usual["amount"].iloc[0]


@pytest.mark.slow
def test_inner_focus_adds_25_points_of_crit_to_that_heal_alone():
    def crits(*priority):
        scenario = {"spec": PRIEST, **DUEL, "raid_buffs": False, "talents": {"twin_disciplines": 5}}
        scenario["talents"] |= {"unbreakable_will": 5, "inner_focus": 1}
        scenario["stats"] = {"spell_crit_rating": 0, "armor": 0, "max_health": 20_000}
        entries = [*priority, {"ability": "flash_heal", "when": "health_pct < 38"}]
        return rotation(scenario, timelines=400, overrides={"priority": entries}).abilities.loc["flash_heal"]

    focused = crits("inner_focus")
    assert focused["casts"] > 2 and crits()["crits"] == 0
    assert_share(focused["crits"], 1, 0.25, 400)


def test_readiness_resets_the_others_and_never_itself():
    events = log(HUNTER, encounter="steady")
    first_s, second_s = times(events, "readiness")
    assert second_s - first_s >= 180
    assert times(events, "rapid_fire")[1] < 20


@pytest.mark.parametrize(
    ("spec", "enemies", "expected"),
    [
        *((HUNTER, count, used) for count, used in ((1, set()), (2, {"multi_shot"}), (3, {"volley"}))),
        *((MAGE, count, used) for count, used in ((2, set()), (3, {"flamestrike"}))),
        *((ROGUE, count, used) for count, used in ((2, set()), (3, {"fan_of_knives"}))),
    ],
)
@pytest.mark.slow
def test_area_abilities_wait_for_their_number_of_targets(spec, enemies, expected):
    events = log(spec, encounter="steady", target={"count": enemies}, fight={"length_s": 30})
    used = set(where(events, "use")["ability"]) & {"multi_shot", "volley", "flamestrike", "fan_of_knives"}
    assert used == expected
    for name in used:
        assert where(events, "damage", ability=name)["target"].nunique() == enemies


def test_flamestrike_waits_for_its_ground_fire_to_finish():
    landed = times(log(MAGE, encounter="steady", target={"count": 4}, fight={"length_s": 60}), "flamestrike")
    assert len(landed) > 4 and np.diff(landed).min() > 8


def test_fire_blast_is_for_moving():
    events = log(MAGE, encounter="party")
    scattered = [(time_s, time_s + 2.1) for time_s in times(events, "eruption", "damage", target=MAGE)]
    blasts = times(events, "fire_blast", source=MAGE)
    assert blasts and all(during(time_s, scattered) for time_s in blasts)


@pytest.mark.slow
@pytest.mark.parametrize(("spec", "answer"), [(MAGE, "blink"), (HUNTER, "disengage")])
def test_escapes_answer_a_strong_hit_and_low_health_and_open_distance(spec, answer):
    keys = {"priority": only(spec, answer)}
    events = alone(spec, 1, abilities=["crushing_blow"], **keys)
    assert 0 <= times(events, answer)[0] - times(events, "crushing_blow", "begin")[0] < 0.3
    events = alone(spec, 1000, **keys)
    row, *_ = where(events, "use", ability=answer).index
    hits = where(events, "damage", target=spec)["time_s"]
    assert 25 < health_pct(events, spec, row) < 35 and hits.loc[row:].iloc[0] - hits.loc[:row].iloc[-1] > 1.3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["evasion", "vanish"])
def test_evasion_and_vanish_answer_the_boss(name):
    assert times(alone(ROGUE, 1, priority=only(ROGUE, name)), name)[0] < 0.3
    assert not times(log(ROGUE), name)


def test_the_rogue_waits_for_envenom_and_keeps_up_no_rupture():
    casts = rotation(ROGUE, timelines=20).abilities["casts"]
    assert casts["envenom"] > 20 and casts.get("rupture", 0) < 0.5 and "eviscerate" not in casts


def poisoner(*abilities, tuning=(), **keys):
    """With 1,000 attack power and no talents, on a target of its own level that it never misses or crits."""
    stats = {"attack_power": 1000, "spell_hit_rating": 1e4, "melee_hit_rating": 1e4, "expertise_rating": 1e4}
    stats |= {"spell_crit_rating": 0, "melee_crit_rating": 0}
    scenario = {"spec": ROGUE, "priority": abilities, "talents": "none", "stats": stats, "raid_buffs": False}
    return scenario | {"tuning": {"creatures.dummy.levels_up": 0, **dict(tuning)}, **keys}


def test_deadly_poison_grows_to_five_doses_for_each_rogue():
    ticks = where(log(poisoner("deadly_poison", party=[ROGUE])), "damage", ability="deadly_poison")
    doses = ticks[ticks["source"] == f"{ROGUE} 1"]["amount"] / (74 + 0.03 * 1000)
    assert doses.tolist() == pytest.approx(doses.round().tolist(), abs=1e-3)
    assert doses.iloc[0] < 4 and doses.round().max() == 5 and ticks["source"].nunique() == 2


@pytest.mark.parametrize(("level", "low", "high"), [(80, 300, 400), (60, 76, 100)])
def test_instant_poison_follows_its_rank_and_attack_power(level, low, high):
    hits = (
        where(log(poisoner("instant_poison", level=level)), "damage", ability="instant_poison")["amount"] - 0.1 * 1000
    )
    assert low <= hits.min() < hits.max() <= high and hits.max() - hits.min() > (high - low) / 2


def test_mutilate_gives_a_chance_of_each_poison_and_shiv_always_poisons():
    certain = {"instant_poison.cast.ppm": 1e3, "deadly_poison.cast_2.chance_pct": 100}
    events = log(poisoner(*POISONS, "mutilate", talents="premade", tuning=certain))
    second = events[(events["time_s"] - times(events, "mutilate")[1]).between(0, 0.1)]
    assert "melee" not in set(second["ability"])
    assert len(where(second, "damage", ability="instant_poison")) == len(where(second, "gain", detail=DOSE)) == 1
    events = log(poisoner("deadly_poison", "shiv", tuning={"deadly_poison.cast_2.chance_pct": 0}))
    assert len(where(events, "gain", detail=DOSE)) == len(times(events, "shiv")) > 50


@pytest.mark.slow
def test_shiv_is_only_for_four_points_and_too_few_doses():
    unpoisoned = {"deadly_poison.cast_2.chance_pct": 0, "master_poisoner.adjust": 0}
    unpoisoned["class_rules.energy_per_s"] = 100  # Short of energy, it would fall back on Rupture.
    pressed = order(log(ROGUE, tuning=unpoisoned), ROGUE)
    assert pressed.count("shiv") > 3 and not times(log(ROGUE), "shiv")
    assert all(pressed[at + 1] == "envenom" for at, name in enumerate(pressed[:-1]) if name == "shiv")


@pytest.mark.parametrize(("kept_pct", "doses_left"), [(0, 1), (100, 5)])
@pytest.mark.slow
def test_envenom_uses_a_dose_a_point_and_master_poisoner_keeps_them(kept_pct, doses_left):
    """Five doses from Shiv, and the one Envenom, at four points."""
    tuning = {"deadly_poison.cast_2.chance_pct": 0, "envenom.keep_doses_pct": kept_pct, "shiv.combo_gain": 0}
    tuning["master_poisoner.adjust"] = 0
    entries = [
        {"ability": "envenom", "when": "target_stacks(deadly_poison) == 5"},
        {"ability": "sinister_strike", "when": "time_s < 10"},
        {"ability": "shiv", "when": "time_s < 40 and target_stacks(deadly_poison) < 5 and combo_points == 4"},
    ]
    events = log(poisoner("deadly_poison", *entries, tuning=tuning))
    (hit,) = where(events, "damage", ability="envenom").itertuples()
    assert hit.amount == pytest.approx(4 * 216 + 4 * 0.09 * 1000)
    assert spans(events, "envenom", ROGUE) == [pytest.approx([hit.time_s, hit.time_s + 5], abs=0.03)]
    tick = where(events, "damage", ability="deadly_poison").loc[hit.Index :].iloc[0]
    assert tick["amount"] == pytest.approx(doses_left * 104)
    assert rotation(ROGUE, timelines=1).talents.set_index("talent")["rank"]["master_poisoner"] == 3


@pytest.mark.parametrize(("lasts_s", "instant_factor", "deadly"), [(0, 1, 0.3), (1000, 1.75, 0.45)])
@pytest.mark.slow
def test_envenom_speeds_both_poisons(lasts_s, instant_factor, deadly):
    """A harmless Envenom at the pull, which lasts all fight or is never cast; doses stop short of five."""
    tuning = {"envenom": {"use": "strike", "requires": "", "duration_s": lasts_s or 1, "cooldown_s": 1000}}
    tuning["deadly_poison_dose.max_stacks"] = 4
    dagger = {"min": 1, "max": 1, "speed_s": 1.5, "grip": "dagger"}
    scenario = poisoner(*POISONS, *["envenom"] * bool(lasts_s), tuning=tuning)
    scenario["stats"] |= {"main_hand": dagger, "off_hand": dagger}
    abilities = rotation(scenario, timelines=100).abilities
    swings = abilities.loc["melee", "casts"] / 2
    assert_share(abilities.loc["instant_poison", "hits"], swings, instant_factor * 8.5714 * 1.5 / 60, 100)
    assert_share(abilities.loc["deadly_poison", "hits"], swings, deadly, 100)
