"""Travel, downtime, damage to the pet, its life cycle, allies' scripts, and other classes' pets."""

import numpy as np
import pytest
from helpers import CORE_MIDPOINTS, NO_CLAW, NO_RAKE, aura_changes, events, gaps_ms, hits, load, run, ticks, times

import petbalance
from petbalance import ScenarioError
from petbalance.scenarios.pets import upkeep

PROWL = {"pet.autocast.prowl": True}
NO_COWER = {"pet.autocast.cower": False}


def blows(damage, at_s, every_s=None):
    return {"incoming": {"damage": damage, "school": "fire", "at_s": at_s, "every_s": every_s}, "pet.health": 1000}


def test_fight_length_varies_uniformly():
    lengths = run({"fight.length_variation_s": 10}, timelines=20_000).timelines["length_s"]
    assert 20 <= lengths.min() < 20.01 and 39.99 < lengths.max() <= 40
    assert abs(lengths.mean() - 30) < 4 * lengths.sem()


def test_travel_is_slowed_by_prowl_and_sped_by_dash():
    far = {"fight.distance_yd": 24}
    assert times(events(far), "melee")[0] == 3
    assert times(events(far, PROWL), "melee")[0] == 5
    assert times(events(far, {"pet.talents.dash": 1}), "melee")[0] == 1.666


def test_damage_breaks_prowl_on_the_way():
    log = events({"fight.distance_yd": 24}, PROWL, blows(1, 2.5))
    assert (times(log, "melee")[0], hits(log, "melee")[0]) == (4, 283)


def test_charge_closes_in_from_25_yards_and_strengthens_one_attack():
    log = events({"fight.distance_yd": 41, "pet.talents.charge": 1, "target.armor": 0})
    assert times(log, "charge") == times(log, "melee")[:1] == [2]
    assert hits(log, "melee")[:2] == [int((80 + 2500 / 7) * 1.3125), 480]


def test_downtime_stops_attacks_but_not_bleeds():
    log = events(NO_CLAW, {"events": [{"at_s": 1, "downtime_s": 6, "distance_yd": 8}]})
    assert times(log, "melee")[:3] == [0, 8, 10]
    assert ticks(log, "rake")["time_s"].tolist()[:3] == [3, 6, 9]


def test_overlapping_downtimes_end_with_the_later():
    log = events({"events": [{"at_s": 1, "downtime_s": 6}, {"at_s": 3, "downtime_s": 8}]})
    assert times(log, "melee")[:2] == [0, 11]


def test_shell_shield_halves_damage_for_12_s():
    log = events({"pet.family": "turtle"}, blows(10, 11, 1))
    assert hits(log, "incoming")[:2] == [5, 10]


def test_a_bleed_outlives_its_pet_which_can_be_revived():
    dying = blows(1000, 4) | NO_CLAW
    log = events(dying)
    assert (times(log, "melee"), ticks(log, "rake")["time_s"].tolist()) == ([0, 2], [3, 6, 9])
    assert aura_changes(events(dying, {"pet.revive_after_s": 1}), "dead") == [(4, 1), (15, 0)]
    quicker = {"pet.revive_after_s": 1, "owner.talents.improved_revive_pet": 2}
    assert times(events(dying, quicker), "melee")[:4] == [0, 2, 9, 11]
    assert aura_changes(events(dying, {"pet.talents.heart_of_the_phoenix": 1}), "dead") == [(4, 1), (4, 0)]
    assert run(dying, timelines=3).timelines["damage_taken"].tolist() == [1000] * 3


def test_healing_keeps_a_pet_alive():
    assert aura_changes(events(blows(200, 0, 1), NO_COWER), "dead") == [(4, 1)]
    assert aura_changes(events(blows(200, 0, 1), NO_COWER, {"pet.healing_per_s": 200}), "dead") == []


def test_cornered_needs_low_health():
    cornered = {"pet.talents.cornered": 2, "target.armor": 0} | NO_COWER
    assert hits(events(cornered, blows(650, 1)), "melee")[:2] == [480, 480]
    assert hits(events(cornered, blows(651, 1)), "melee")[:2] == [480, 720]


def test_bad_attitude_answers_melee_blows():
    croc = {"pet.family": "crocolisk", "incoming": {"damage": 1, "at_s": 1, "every_s": 2}, "fight.length_s": 60}
    log = events(croc)
    landed = log[(log["name"] == "incoming") & (log["damage"] > 0) & (log["time_s"] < 45)]
    assert len(times(log, "bad_attitude_strike")) in (len(landed), len(landed) + 1) and len(landed) > 15


def test_happiness_decays_to_content_after_2872_5_s():
    log = events(CORE_MIDPOINTS, {"fight.length_s": 2880})
    assert hits(log, "melee")[1436:1438] == [283, 227]
    assert set(hits(events({"fight.length_s": 2880}), "melee")) == {283}
    rules = load({}).catalog.rules
    assert (upkeep.mood_lasts_s(1_050_000, rules, True), upkeep.mood_lasts_s(1_050_000, rules, False)) == (2872.5, 4305)


@pytest.mark.parametrize(("happiness", "swing"), [(1_050_000, 283), (998_999, 227)])
def test_death_costs_333000_happiness(happiness, swing):
    setting = blows(1000, 1) | {"pet.talents.heart_of_the_phoenix": 1, "pet.happiness": happiness}
    assert hits(events(CORE_MIDPOINTS, setting), "melee")[:2] == [283, swing]


def resting(*more):
    return {"events": [{"at_s": 1, "rest_s": 24}, *({"at_s": 2, **event} for event in more)]}


@pytest.mark.parametrize(("food_level", "swing"), [(75, 283), (74, 227), (70, 227), (66, 227)])
def test_feeding_by_food_level(food_level, swing):
    log = events(CORE_MIDPOINTS, resting({"feed": "fish", "food_level": food_level}), {"pet.happiness": 320_000})
    assert hits(log, "melee")[:2] == [170, swing]


@pytest.mark.parametrize(
    ("changes", "cure"),
    [
        (resting({"feed": "bread"}), "it eats meat, fish"),
        (resting({"feed": "meat", "food_level": 65}), "under level 66"),
        ({"events": [{"feed": "meat"}]}, "cannot be fed in combat"),
        ({"events": [{"swap": "rex"}], "stable.Rex": {}}, "cannot be swapped in combat"),
        (resting({"swap": "Rax"}) | {"stable.Rex": {}}, "did you mean Rex"),
        ({"stable": {name: {} for name in "abcde"}}, "at most 4"),
        ({"pet.family": "creature"}, "weapon_min"),
    ],
)
def test_what_the_game_refuses(changes, cure):
    with pytest.raises(ScenarioError, match=cure):
        load("cat", changes)


def test_a_stabled_pet_keeps_its_own_level_happiness_and_ranks():
    rex = {
        "family": "turtle",
        "level": 60,
        "happiness": "unhappy",
        "ranks": {"bite": 1},
        "attack_power": 0,
        "crit_pct": 0,
    }
    log = events(CORE_MIDPOINTS, NO_CLAW, resting({"swap": "rex"}), {"stable.Rex": rex, "target.armor": 0})
    assert (times(log, "melee"), times(log, "rex.melee")) == ([0], [25, 27, 29])
    assert (hits(log, "rex.melee")[0], hits(log, "rex.bite")[0]) == (int(60 * 1.05 * 0.75), 5)
    assert ticks(log, "rake")["time_s"].tolist() == [3, 6, 9]


def test_a_cat_prowls_again_before_each_pull():
    assert hits(events(PROWL, NO_RAKE, resting()), "melee")[:3] == [424, 424, 283]


def test_prowl_detection():
    assert [upkeep.detection_yd(400, level) for level in (80, 83, 60)] == pytest.approx([9, 13.5, 1.5])
    assert upkeep.detection_yd(upkeep.stealth_value(1), 80) == 30


def test_hamhocks_script():
    def lust(timeline, name="npc_bloodlust", **changes):
        log = petbalance.trace("hamhock", timeline, overrides={f"ally.{key}": value for key, value in changes.items()})
        return [time_s for time_s, stacks in aura_changes(log.events, name) if stacks][:3]

    seen = {(tuple(lust(number)), tuple(lust(number, "ally.npc_bloodlust"))) for number in range(12)}
    # Either the subject comes first and he has it from 5 s, or he comes first and it waits 10 s.
    assert seen == {((0, 30, 60), (5, 40, 70)), ((10, 40, 70), (0, 30, 60))}
    assert lust(0, distance_yd=31) == []
    assert lust(0, is_subject=True) == [0, 30, 60]
    assert lust(0, is_subject=True, first_s=20) == [5, 35, 65]


def test_a_creature_under_bloodlust_and_enrage():
    setting = {"rules": "simplified", "pet.crit_pct": 0, "target.armor": 0, "ally.is_subject": True}
    log = petbalance.trace("hamhock", overrides=setting).events
    assert (gaps_ms(log)[0], gaps_ms(log)[30], hits(log, "melee")[0], hits(log, "melee")[30]) == (1538, 1183, 120, 132)


def summon(family, **owner):
    return CORE_MIDPOINTS | {
        "pet": {"family": family, "crit_pct": 0},
        "owner": owner,
        "target": {"armor": 0, "level": 80},
    }


def test_the_imp_casts_until_its_mana_is_gone():
    log = events(summon("imp", spell_power=2000), {"fight.length_s": 300, "tuning.imp.idle_resource_per_spirit": 0})
    assert (times(log, "firebolt")[:2], hits(log, "firebolt")[0], times(log, "melee")) == ([2.5, 5], 215 + 214, [])
    assert len(times(log, "firebolt")) == (2908 + 148 * 62) // 180
    hasted = events(summon("imp", talents={"demonic_power": 2}), {"pet.buffs": ["bloodlust"]})
    assert set(gaps_ms(hasted, "firebolt")[:9]) == {1538}


def test_demons_inherit_spell_power():
    log = events(summon("felhunter", spell_power=2000, dots=2))
    assert (hits(log, "melee")[0], hits(log, "shadow_bite")[0]) == (int(312.5 + 1748 / 7), int((118 + 128) * 1.3))
    assert hits(events(summon("succubus", spell_power=2000)), "lash_of_pain") == [237 + 128] * 3


def test_the_felguard_cleaves_two_and_builds_frenzy():
    log = events(summon("felguard"), {"target.count": 3})
    assert hits(log, "melee")[0] == int(412 + 608 / 7)
    assert hits(log, "cleave")[:2] == [int(412 + 608 * 1.05 / 7 + 124)] * 2
    assert max(stacks for _, stacks in aura_changes(log, "demonic_frenzy")) == 10


def test_the_ghoul_saves_energy_and_inherits_strength_and_haste():
    log = events(summon("ghoul", strength=1000, haste_pct=25, talents={"ravenous_dead": 3}, glyphs="the ghoul"))
    swing = (589 + 331 + 1520 + 247) // 7
    assert (hits(log, "melee")[0], hits(log, "ghoul.claw")[0], gaps_ms(log)[0]) == (swing, int(1.5 * swing), 1600)
    assert times(log, "ghoul.claw")[:3] == [0, 2, 6]


def test_temporary_summons_leave_and_never_glance():
    wolves = summon("spirit_wolves", attack_power=4000) | {"fight.length_s": 200}
    log = events(wolves)
    assert hits(log, "melee")[0] == int(320 + 1224 / 14 * 1.5)
    assert len(times(log, "melee")) == 2 * (30 + 14)
    result = run(wolves, {"switches": {}, "target.level": 83})
    assert result.abilities.loc["melee", "glances"] == 0
    fiend = events(summon("shadowfiend", spell_power=1000), {"target.armor": 99_999})
    assert np.unique(hits(fiend, "melee")).tolist() == [int(base * (200 + 3418 / 14) * 1.5) for base in (1, 1.15)]
