"""The owner beside its pet, through the real kernel."""

import json

import pytest
from helpers import CORE_MIDPOINTS, NO_CLAW, NO_RAKE, aura_changes, events, gaps_ms, hits, load, run, ticks, times, uses

import petbalance
from petbalance import ScenarioError

OWNER = {"ranged_attack_power": 2800, "weapon_min": 400, "weapon_max": 600, "weapon_speed_s": 2.3, "mana": 10_000}


def hunter(*rotation, **owner):
    return CORE_MIDPOINTS | {"target": {"armor": 0, "level": 80}, "owner": {**OWNER, "rotation": rotation, **owner}}


def test_shots_follow_their_formulas():
    log = events(hunter("arcane_shot", "multi_shot", "serpent_sting", "steady_shot", ammo_dps=10))
    assert (hits(log, "auto_shot")[0], set(gaps_ms(log, "auto_shot"))) == (523 + 460, {2000})
    assert hits(log, "arcane_shot")[0] == 492 + 420
    assert hits(log, "multi_shot")[0] == 523 + 560 + 408
    assert hits(log, "steady_shot")[0] == 523 + 252 + 280
    assert ticks(log, "serpent_sting")[["time_s", "damage"]][:5].to_numpy().tolist() == [
        [t, 354] for t in (6, 9, 12, 15, 18)
    ]


def test_haste_shortens_casts_but_not_the_gcd():
    assert set(gaps_ms(events(hunter("steady_shot")), "steady_shot")) == {1739}
    assert set(gaps_ms(events(hunter("rapid_fire", "steady_shot"), {"fight.length_s": 14}), "steady_shot")) == {1500}


def test_a_shared_cooldown_and_readiness():
    talents = {"aimed_shot": 1, "readiness": 1}
    log = events(hunter("aimed_shot", "multi_shot", {"cast": "readiness", "after_s": 4}, talents=talents))
    assert (times(log, "aimed_shot"), times(log, "multi_shot"), times(log, "readiness")) == ([0, 5, 15, 25], [], [4])


def test_conditions():
    log = events(
        hunter(
            "kill_shot",
            {"cast": "serpent_sting", "time_left_above_s": 16},
            {"cast": "arcane_shot", "if_up": "serpent_sting"},
        ),
        {"switches.execute_check": "classic"},
    )
    assert (times(log, "kill_shot"), times(log, "serpent_sting")) == ([24], [0])
    assert times(log, "arcane_shot") == [1.5, 7.5, 13.5]
    pack = hunter({"cast": "multi_shot", "targets_at_least": 2})
    assert (times(events(pack), "multi_shot"), len(times(events(pack, {"target.count": 5}), "multi_shot"))) == ([], 9)


def test_mana_runs_out_and_viper_brings_it_back():
    short = {"fight.length_s": 60}
    assert len(times(events(hunter("steady_shot", mana=1100), short), "steady_shot")) == 4
    aspects = [
        {"cast": "aspect_of_the_viper", "mana_below_pct": 25},
        {"cast": "aspect_of_the_hawk", "mana_above_pct": 60},
    ]
    log = events(hunter(*aspects, {"cast": "steady_shot", "unless_up": "aspect_of_the_viper"}, mana=1100), short)
    assert [stacks for _, stacks in aura_changes(log, "aspect_of_the_viper")][:3] == [1, 0, 1]
    assert set(hits(log, "auto_shot")) == {960, int(500 + 2500 / 14 * 2.3) // 2}


def test_vipers_steady_mana_comes_every_three_seconds_from_its_use():
    lines = [{"cast": "arcane_shot", "at_s": 0}, {"cast": "aspect_of_the_viper", "at_s": 2.5}]
    owner = hunter(*lines, {"cast": "serpent_sting", "mana_above_pct": 99}, mana=10_000)
    log = events(owner, {"tuning.viper_mana.owner_gain_pct_per_weapon_s": 0})
    assert times(log, "serpent_sting")[0] == 5.5


def test_its_crits_feed_the_pet():
    fed = hunter("arcane_shot", crit_pct=100, talents={"go_for_the_throat": 1})
    result = run(fed, NO_RAKE, NO_CLAW, timelines=1)
    assert result.timelines["resource_wasted"][0] == 7 * 24 + 25 * (16 + 6)


def test_the_pets_buffs_come_back_to_it():
    log = events(hunter("serpent_sting"), {"pet.family": "wolf", "pet.talents.call_of_the_wild": 1})
    assert hits(log, "auto_shot")[1] == int(500 + 3120 * 1.1 / 14 * 2.3)
    culling = events(hunter("serpent_sting"), {"pet.talents.culling_the_herd": 3, "pet.crit_pct": 100}, NO_RAKE)
    assert hits(culling, "auto_shot")[:2] == [960, 988]


def test_piercing_shots_pays_out_its_share():
    log = events(
        hunter("aimed_shot", crit_pct=100, talents={"aimed_shot": 1, "piercing_shots": 3}), {"fight.length_s": 9}
    )
    assert ticks(log, "piercing_shots")["damage"].tolist() == [int(0.3 * hits(log, "aimed_shot")[0] / 8)] * 8


def test_chimera_shot_refreshes_the_sting():
    log = events(hunter("serpent_sting", "chimera_shot", talents={"chimera_shot": 1}), {"fight.length_s": 60})
    assert (times(log, "serpent_sting"), len(ticks(log, "serpent_sting"))) == ([0], 20)
    assert set(hits(log, "chimera_shot_serpent")) == {484 + 224}


def test_lock_and_load_gives_two_free_shots():
    talents = {"black_arrow": 1, "lock_and_load": 3}
    log = events(hunter("black_arrow", "arcane_shot", talents=talents), {"tuning.lock_and_load.chance_pct": 100})
    assert times(log, "arcane_shot")[:5] == [1.5, 3.001, 4.501, 6.001, 12.001]
    assert uses(log, "arcane_shot")["resource"][:3].nunique() == 1


@pytest.mark.slow
def test_results_give_pet_owner_and_total(cli, tmp_path):
    document = json.loads(cli("run", "hunter-bm", "--timelines", 64, "--json", "--out", tmp_path)[1])
    pet, owner, total = (document[f"{who}_dps"]["mean"] for who in ("pet", "owner", "total"))
    assert pet + owner == pytest.approx(total)
    assert sum(row["dps"] for row in document["abilities"].values()) == pytest.approx(pet)
    assert sum(row["dps"] for row in document["owner_abilities"].values()) == pytest.approx(owner)
    assert petbalance.load(tmp_path).to_dict() == document
    assert json.loads(cli("families", "hunter-bm", "--timelines", 32, "--json")[1])["metric"] == "total_dps"
    assert "Weapon and ammo" in cli("explain", "hunter-bm", "steady_shot")[1]


@pytest.mark.parametrize(
    ("changes", "cure"),
    [
        ({"owner.rotation": "marksman"}, "did you mean marksmanship"),
        ({"owner.rotation": ["claw"]}, "cannot cast claw"),
        ({"owner.rotation": ["steady_shot", "Steady Shot"]}, "twice"),
        ({"owner.rotation": [{"cast": "steady_shot", "if_up": "nothing"}]}, "is not an aura"),
        ({"owner.weapon_min": 0}, "needs a weapon"),
        ({"pet.level": 70}, "owner.base_mana"),
        ({"owner.buffs": ["battle_shout"]}, "move it to pet.buffs"),
    ],
)
def test_bad_lists(changes, cure):
    with pytest.raises(ScenarioError, match=cure):
        load("hunter-bm", changes)


@pytest.mark.parametrize("shot", ["arcane_shot", "serpent_sting", "rapid_fire"])
def test_a_shot_that_is_never_used_leaves_the_list(shot):
    without = load({}, hunter("steady_shot"))
    never = load({}, hunter(shot, "steady_shot", precast={shot: 1}) | {f"cooldowns.{shot}": "never"})
    assert never.packed == without.packed
    assert any("is switched off" in note.text for note in never.notes)


def test_a_pets_autocast_does_not_reach_the_hunters_list():
    scenario = hunter("rapid_fire", "steady_shot")
    assert load({}, scenario | {"pet.autocast.rapid_fire": False}).packed == load({}, scenario).packed


def test_a_hunter_beside_a_pack_is_refused_and_not_counted_for_each_pet():
    with pytest.raises(ScenarioError, match="needs one pet, not a pack"):
        load({}, hunter("steady_shot") | {"tuning.hunter_pet.count": 2})


def test_auto_shot_cannot_be_switched_off():
    with pytest.raises(ScenarioError, match="always fires Auto Shot"):
        load({}, hunter("steady_shot") | {"cooldowns.auto_shot": "never"})


def test_readiness_ends_a_cooldown_from_before_the_pull():
    def rapid_fires(*more):
        return times(
            events(hunter("rapid_fire", *more, precast={"rapid_fire": 1}, talents={"readiness": 1})), "rapid_fire"
        )

    assert rapid_fires() == [0]
    assert rapid_fires({"cast": "readiness", "after_s": 20}) == pytest.approx([0, 20], abs=1)


def test_a_trinket_used_before_the_pull_locks_the_other():
    trinket = {"kind": "owner_ability", "cooldown_s": 120, "duration_s": 20, "shared_cooldown": "trinket"}
    own = {"abilities": {name: trinket | {"owner_attack_power_flat": 100} for name in ("first", "second")}}
    assert times(events(hunter("second", precast={"first": 5}) | own), "second") == [15]
