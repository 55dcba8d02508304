"""The Felhunter's requirements, F1 to F14 of its design, and the design's acceptance checks."""

import numpy as np
import pytest
from arena.fights import CLOSE, NO_CRITS, PET, STURDY, WARLOCK, Match, model

import petbalance
from petbalance.kernels.skirmish import vocabulary as s
from petbalance.scenarios.arena import config, lineup

NO_LOCK = {"spell_lock.range_yd": 0}
NO_DEVOUR = {"devour_magic.cost": 1000}
STEP_S = 1 / 60 + 0.001


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 7])
def test_it_interrupts_a_frostbolt_and_devours_a_shield(seed):
    against_mage = str(Match("Warlock+Priest", "Mage+Priest", random_seed=seed).log)
    assert "[CC] Team 1 Felhunter's Spell Lock interrupts Team 2 Mage's Frostbolt" in against_mage
    against_warrior = str(Match("Warlock+Priest", "Priest+Warrior", random_seed=seed).log)
    assert "[DEVOUR] Team 1 Felhunter's Devour Magic removes Power Word: Shield from Team 2" in against_warrior


def test_f1_each_warlock_has_a_pet_that_can_be_buffed_hurt_and_killed():
    assert sum(me.is_pet for me in model("Warlock+Warlock", "Warlock+Mage").roster) == 3
    match = Match("Warlock+Priest", "Warrior+Warrior", team2_kill_target=10)
    assert {"Power Word: Fortitude", "Rend"} <= set(match.where("gain", target=PET)["other"])
    assert match.units.loc[PET, "health"] == 0
    assert match.units.loc[PET, "damage"] + match.units.loc[PET, "absorbed"] > 0


def test_f2_a_pet_is_no_class_and_another_kind_is_only_data():
    with pytest.raises(petbalance.ScenarioError, match="not a class"):
        model("Felhunter", "Mage")
    match = Match("Warlock", "Warrior", STURDY, team1_warlock_pets=["Cat"], max_duration_secs=30)
    assert set(match.where("damage", source="Team 1 Cat")["ability"]) == {"Melee", "Claw", "Rake"}
    assert set(match.where("use", source="Team 1 Cat")["ability"]) == {"Dash", "Claw", "Rake"}
    cat = match.model.packed.tables["units"][1]
    assert (cat.flags & s.PET, cat.owner) == (s.PET, 0)


def test_f3_slot_stats_and_place_follow_its_owner():
    made = model("Mage+Warlock", "Warlock", {"warlock.health": 200})
    assert (
        [me.slot for me in made.roster if me.is_pet] == [config.FIRST_PET_SLOT + 1, config.FIRST_PET_SLOT] == [11, 10]
    )
    one, two = (unit for unit in lineup.skirmish(made.arena).units if unit.owner)
    assert (one.x, one.z, two.x, two.z) == (-37, 1.5, 37, -1.5)
    assert one.stats == {"max_health": 90, "spell_power": 13.5, "attack_power": 20, "speed": 5.5, "crit": 0.05}
    buffed = Match("Warlock+Priest", "Rogue", max_duration_secs=1)
    assert buffed.units.loc[PET, "max_health"] == 72 + 30  # Its own Fortitude, and no share of its owner's.


def test_f4_it_copies_its_owners_target_acts_first_and_fights_on_alone():
    tuning = STURDY | {"warlock.health": 100, "felhunter.health_pct_of_owner": 5000}
    match = Match(
        "Warlock+Warrior", "Warrior+Mage", tuning, team1_kill_target=1, team2_kill_target=0, max_duration_secs=60
    )
    assert match.first("target", source=PET)[["time_s", "target"]].tolist() == [10, "Team 2 Mage"]
    assert max(match.times("damage", source=PET)) > match.first("death", source=WARLOCK).time_s + 5
    opening = Match("Warlock", "Priest", CLOSE).where("use").query("time_s == 10")
    assert opening["source"].tolist()[:2] == [PET, WARLOCK]


def test_f4_without_an_owner_it_takes_the_nearest():
    tuning = STURDY | {"warlock.health": 1, "felhunter.health_pct_of_owner": 10000, "warrior.speed": 50}
    match = Match("Warlock+Priest", "Mage+Warrior", tuning, team1_kill_target=0, team2_kill_target=0)
    died_s, targets = match.first("death", source=WARLOCK).time_s, match.where("target", source=PET)
    assert targets["target"].tolist()[:2] == ["Team 2 Mage", "Team 2 Warrior"]
    assert targets["time_s"].iloc[1] == pytest.approx(died_s, abs=STEP_S)


def test_f5_it_closes_to_melee_and_otherwise_follows_its_owner():
    match = Match("Warlock", "Paladin", STURDY | {"fear.cost": 1000}, max_duration_secs=20)
    assert match.distance(PET, "Team 2 Paladin") <= 2 < 25 < match.distance(WARLOCK, "Team 2 Paladin")
    unseen = Match("Warlock", "Rogue", {"rogue.speed": 0}, max_duration_secs=30)
    assert unseen.units.loc[WARLOCK, "x"] > -6
    assert 4.8 < unseen.distance(PET, WARLOCK) <= 5


def test_f5_and_f8a_control_stops_it():
    match = Match("Warlock", "Mage", STURDY | NO_LOCK | NO_DEVOUR | {"mage.swing_damage": 0}, team2_cc_target=10)
    start_s, end_s = match.first("gain", target=PET, other="Polymorph").time_s, match.first("fade", target=PET).time_s
    assert end_s - start_s == pytest.approx(10)
    assert not [time_s for time_s in match.times("damage", source=PET) if start_s <= time_s < end_s]
    tuning = STURDY | CLOSE | {"hammer_of_justice.range_yd": 40, "hammer_of_justice.duration_s": 30}
    stunned = Match("Warlock", "Paladin+Mage", tuning | {"spell_lock.cooldown_s": 1}, team2_kill_target=10)
    assert stunned.times("gain", other="Hammer of Justice", target=WARLOCK)
    assert [
        time_s for time_s in stunned.times("use", source=PET) if 11 < time_s < 40
    ]  # Its owner's stun is not its own.
    tuning = STURDY | CLOSE | NO_LOCK | {"devour_magic.cooldown_s": 2, "mage.swing_damage": 0}
    sheep = Match("Warlock", "Mage", tuning, team2_cc_target=10)
    start_s = sheep.first("gain", target=PET, other="Polymorph").time_s
    assert not [time_s for time_s in sheep.times("use", source=PET) if start_s <= time_s < start_s + 10]


@pytest.mark.parametrize(("lockout_s", "silence_s"), [(3, 0), (8, 3)])
def test_f6_spell_lock_locks_the_school_for_its_tuned_length(lockout_s, silence_s):
    tuning = STURDY | CLOSE | NO_DEVOUR | {"spell_lock.lockout_s": lockout_s, "spell_lock.silence_s": silence_s}
    match = Match("Warlock", "Mage", tuning | {"fear.cost": 1000, "mage.nova_within_yd": 0}, max_duration_secs=50)
    first, second = match.times("interrupt", source=PET)
    resumed = min(time_s for time_s in match.times("begin", source="Team 2 Mage") if time_s > first)
    assert resumed - first == pytest.approx(lockout_s, abs=STEP_S)
    assert 30 <= second - first < 32
    assert np.diff(match.events.query("other == 'Silence'")["time_s"])[:1].tolist() == pytest.approx(
        [3] * bool(silence_s)
    )


def test_f6_a_silence_bars_the_other_schools_too():
    def next_spell_s(silence_s):
        tuning = STURDY | CLOSE | NO_DEVOUR | {"spell_lock.silence_s": silence_s, "fear.cost": 1000}
        match = Match("Warlock", "Priest", tuning)
        locked_s = match.first("interrupt").time_s
        return min(time_s for time_s in match.times("use", source="Team 2 Priest") if time_s > locked_s) - locked_s

    assert next_spell_s(0) < 2 < 5 <= next_spell_s(5)


def test_f7_devour_heals_30_for_each_effect_removed_and_waits_8_s():
    match = Match("Warlock", "Priest+Mage", STURDY, max_duration_secs=60)
    heals = match.where("heal", source=PET)
    assert heals["time_s"].tolist() == match.times("dispel", source=PET)
    assert (set(heals["amount"]), set(heals["target"])) == ({30}, {PET})
    assert min(np.diff(match.times("use", ability="Devour Magic"))) == pytest.approx(8)


def test_f7_a_devour_that_removes_nothing_heals_nothing():
    match = Match("Warlock+Warlock", "Mage", CLOSE | {"arcane_intellect.urgency": 0}, max_duration_secs=1)
    assert len(match.where("use", ability="Devour Magic")) == 2
    assert len(match.where("dispel")) == len(match.where("heal")) == 1


def test_f8_it_frees_an_ally_before_it_strips_an_enemy():
    tuning = STURDY | CLOSE | {"polymorph.cast_s": 0, "devour_magic.cooldown_s": 1.5, "warlock.resource_max": 0}
    match = Match("Warlock+Warrior", "Mage+Priest", tuning, team2_kill_target=1, team2_cc_target=0)
    second = match.where("dispel", source=PET).iloc[1]
    assert (second.other, second.target) == ("Polymorph", WARLOCK)
    assert match.where("dispel", source=PET).query("time_s > @second.time_s")["target"].str.startswith("Team 2").any()


def test_f8_it_locks_its_owners_target_before_another_caster():
    for slot, victim in enumerate(("Team 2 Mage", "Team 2 Mage (2)")):
        match = Match("Warlock", "Mage+Mage", CLOSE | NO_DEVOUR, team1_kill_target=slot)
        assert match.first("interrupt").target == victim
    assert Match("Warlock", "Warrior+Mage", CLOSE, team1_kill_target=0).first("interrupt").target == "Team 2 Mage"


def test_f8_it_strips_immunity_then_absorbs_then_buffs_and_only_then_cleans_allies():
    tuning = STURDY | CLOSE | {"devour_magic.cooldown_s": 0, "devour_magic.gcd_s": 0.1, "paladin.shield_below_pct": 101}
    tuning |= NO_LOCK | {
        "rules.countdown_s": 9,
        "priest.resource_max": 0,
        "frostbolt.cast_s": 0,
        "frostbolt.yards_per_s": 0,
    }
    match = Match("Warlock", "Paladin+Mage", tuning | {"polymorph.cost": 1000})
    order = ["Divine Shield", "Ice Barrier", "Arcane Intellect", "Frostbolt"]
    assert match.where("dispel", source=PET)["other"].tolist()[:4] == order
    hurt = Match(
        "Warlock",
        "Mage",
        tuning | {"warlock.health": 160, "frostbolt.damage_max": 20, "frostbolt.damage_min": 20} | NO_CRITS,
    )
    assert hurt.times("gain", other="Frostbolt") and not hurt.times("dispel", other="Frostbolt")


def test_f9_a_match_ends_with_the_last_player_and_never_with_a_pet():
    match = Match("Warlock", "Warrior+Warrior", team2_kill_target=0)
    assert (match.log.winner, match.units.loc[PET, "health"] > 0) == (2, True)
    assert match.log.length_s == pytest.approx(match.units.loc[WARLOCK, "died_s"])
    match = Match(
        "Warlock", "Warrior", {"warlock.health": 2000, "felhunter.health_pct_of_owner": 1}, team2_kill_target=10
    )
    assert (match.log.winner, match.units.loc[PET, "died_s"] < match.log.length_s - 1) == (1, True)


@pytest.mark.parametrize("healer", ["Priest", "Paladin"])
def test_f10_it_is_healed_only_under_half_health_while_the_players_are_well(healer):
    tuning = NO_CRITS | {"warrior.health": 5000, "felhunter.health_pct_of_owner": 500} | NO_DEVOUR
    match = Match(f"Warlock+{healer}", "Warrior", tuning, team2_kill_target=10)
    healed_s = match.first("heal", target=PET).time_s
    lost = match.where("damage", target=PET).query(f"time_s < {healed_s}")["amount"].sum()
    assert 0.5 < lost / (800 + 30 * (healer == "Priest")) < 0.7
    tuning |= {"rules.heal_pet_team_above_pct": 100}
    assert not Match(f"Warlock+{healer}", "Warrior", tuning, team2_kill_target=10).times("heal", target=PET)


def test_f11_curses_control_and_nearest_targeting_pass_it_by():
    match = Match("Warlock+Warrior", "Warlock+Priest", STURDY, max_duration_secs=60)
    gained = match.where("gain")
    assert set(gained[gained["other"] == "Curse of Agony"]["target"]) == {
        WARLOCK,
        "Team 1 Warrior",
        "Team 2 Warlock",
        "Team 2 Priest",
    }
    assert Match("Warlock", "Mage", STURDY | {"fear.cost": 1000}).times("begin", ability="Polymorph") == []
    sheep = Match("Warlock+Warrior", "Mage", STURDY, team2_kill_target=1, max_duration_secs=60)
    assert set(sheep.where("begin", ability="Polymorph")["target"]) == {WARLOCK}
    for extra_yd, target in ((20, WARLOCK), (0, PET)):
        tuning = {"rules.pet_extra_distance_yd": extra_yd, "rules.pet_behind_yd": 0, "rules.pet_aside_yd": 3}
        match = Match("Warlock", "Priest+Warrior", tuning)
        assert match.first("target", source="Team 2 Warrior").target == target


def test_f12_pets_are_chosen_by_slot():
    made = model("Warlock+Warlock+Warlock", "Warlock", team1_warlock_pets=["cat", None, "None"])
    assert [me.name for me in made.roster if me.is_pet] == ["Team 1 Cat", PET, "Team 2 Felhunter"]
    with pytest.raises(petbalance.ScenarioError, match=r"team2_warlock_pets\.0: 'Imp' is not a pet"):
        model("Mage", "Warlock", team2_warlock_pets=["Imp"])


def test_f13_a_kill_target_from_10_is_a_pet():
    for slot, target in ((0, "Team 1 Mage"), (1, WARLOCK), (11, PET)):
        assert (
            Match("Mage+Warlock", "Rogue", team2_kill_target=slot).first("target", source="Team 2 Rogue").target
            == target
        )
    for slot in (2, 10, 12, -1):
        with pytest.raises(petbalance.ScenarioError, match=r"team2_kill_target: .* choose from 0, 1, 11"):
            model("Mage+Warlock", "Rogue", team2_kill_target=slot)


def test_f14_logs_name_each_pet_and_results_mark_them():
    result = petbalance.arena({"team1": ["Warlock", "Warlock"], "team2": ["Priest"]}, matches=5)
    assert result.units.query("pet").index.tolist() == [PET, "Team 1 Felhunter (2)"]
    assert "Team 1 Felhunter (2) uses Devour Magic" in str(result.log())
