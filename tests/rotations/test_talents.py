"""Talents whose rule goes beyond their one number, and auras that must end with their enemy."""

import numpy as np
import pytest
from rotations.playing import log, order, spans, times, where

from petbalance.api.rotations import rotation

EXACT = {"raid_buffs": False, "encounter": "steady", "fight": {"length_s": 120}}


def damage(spec, ability, tuning, **keys):
    scenario = {"spec": spec, **EXACT, "tuning": tuning, **keys}
    return rotation(scenario, timelines=2, threads=1).abilities.loc[ability, "damage"]


@pytest.mark.parametrize(("chance_pct", "builders"), [(0, 4), (100, 3)])
def test_ruthlessness_leaves_a_point_after_the_finisher(chance_pct, builders):
    keys = {**EXACT, "priority": ["eviscerate", "sinister_strike"], "stats": {"expertise_rating": 999}}
    pressed = order(log("rogue/combat", **keys, tuning={"ruthlessness.gain.chance_pct": chance_pct}), "rogue/combat")
    assert set(np.diff(np.flatnonzero(np.array(pressed) == "eviscerate"))) == {builders + 1}


def test_improved_stings_raises_the_burst_of_chimera_shot():
    burst = {"chimera_shot.weapon_pct": 0}
    plain = damage("marksmanship", "chimera_shot", burst | {"improved_steady_shot.damage_pct": 0})
    without = burst | {"improved_steady_shot.damage_pct": 0, "improved_stings.effects.damage_pct": 0}
    assert plain / damage("marksmanship", "chimera_shot", without) == pytest.approx(1.3, rel=1e-3)


def test_ranged_weapon_specialization_raises_wild_quiver():
    without = damage("marksmanship", "wild_quiver", {"ranged_weapon_specialization.damage_pct": 0})
    assert damage("marksmanship", "wild_quiver", {}) / without == pytest.approx(1.05, rel=1e-3)


def test_thrill_of_the_hunt_returns_two_fifths_of_an_explosive_shot_whose_three_hits_crit():
    stats = {"max_mana": 7000, "mana_per_5s": 0, "spirit": 0, "melee_crit_rating": 9000, "melee_hit_rating": 999}
    scenario = {"spec": "survival", "raid_buffs": False, "priority": ["explosive_shot"], "stats": stats}
    casts = rotation({**scenario, "tuning": {"hunting_party.gain": 0, "efficiency.cost_pct": 0}}, timelines=1)
    cost = 0.07 * 5046
    assert casts.abilities.loc["explosive_shot", "casts"] == (7000 - cost) // (0.6 * cost) + 1


@pytest.mark.parametrize(("spec", "diseases"), [("death_knight/frost", 2), ("death_knight/unholy", 3)])
def test_blood_caked_blade_grows_with_each_disease_and_crypt_fever_is_a_third(spec, diseases):
    weapon = {"min": 500, "max": 500, "speed_s": 2}
    keys = {**EXACT, "priority": ["icy_touch", "plague_strike"], "stats": {"main_hand": weapon, "off_hand": None}}

    def usual_hit(tuning):
        return where(log(spec, **keys, tuning=tuning), "damage", ability="blood_caked_blade", detail="")["amount"]

    ratios = usual_hit({}).to_numpy() / usual_hit({"blood_caked_blade.damage_pct": 0}).to_numpy()
    assert np.median(ratios) == pytest.approx((25 + 12.5 * diseases) / 25, rel=1e-3)


def test_improved_death_strike_raises_its_heal():
    keys = {**EXACT, "priority": ["icy_touch", "death_strike"], "stats": {"max_health": 20_000}}
    heals = where(log("death_knight/blood", **keys), "heal", ability="death_strike")["amount"]
    assert heals.max() == pytest.approx(0.05 * 1.5 * 20_000)


@pytest.mark.parametrize(
    ("spec", "spell", "aura"),
    [("priest/shadow", "mind_flay", "improved_spirit_tap"), ("mage/arcane", "arcane_barrage", "missile_barrage")],
)
def test_a_lesser_trigger_also_gives_the_aura(spec, spell, aura):
    assert spans(log(spec, **EXACT, priority=[spell]), aura, spec)


def test_backdraft_shortens_the_gcd_of_three_casts():
    keys = {**EXACT, "priority": ["conflagrate", "immolate", "incinerate"], "stats": {"spell_haste_rating": 0}}
    begun = where(log("warlock/destruction", **keys), "begin").query("time_s >= 0")
    assert begun["ability"].tolist()[:2] == ["immolate", "immolate"]
    assert begun["time_s"].diff().iloc[2] == pytest.approx(1.05, abs=0.02)
    assert (begun["amount"].iloc[2:5].to_numpy() / 2.25).round(2).tolist() == [0.7, 0.7, 1]


def test_what_was_put_on_an_enemy_does_not_reach_the_next_wave():
    events = log("mage/fire", encounter="pack", priority=["living_bomb"])
    blasts = where(events, "damage", ability="living_bomb").query("detail != 'tick'")["time_s"]
    assert len(blasts) and (blasts % 30 > 12).all()
    assert any(time_s % 30 > 18 for time_s in times(events, "living_bomb"))
    embraces = spans(log("affliction", encounter="pack", priority=["shadow_bolt"]), "shadow_embrace", "pack 1")
    assert embraces[0][1] < 30


def test_a_log_has_no_lines_for_what_did_not_happen():
    events = log("rogue/combat")
    assert len(where(events, "gain", detail="raid_bloodlust")) == 1
    assert (where(events, "damage")["amount"] > 0).all()
    assert (where(log("death_knight/blood"), "heal")["amount"] > 0).all()
