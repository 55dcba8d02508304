"""A summon is the pet of a pet scenario: the same rows, the same tuning keys and the same damage."""

import pytest
from helpers import GAME, read_document

import petbalance
from petbalance.runtime.models import prepare
from petbalance.scenarios.game.catalog import Catalog
from petbalance.scenarios.game.talents import pet_tree

CATALOG = Catalog(GAME)
FAMILIES = [name for name in CATALOG.family_names() if CATALOG.any_family(name).owner_class]
IN_ORDER = {"rules.choice_at_random": False}
STATS = {"ranged_attack_power": 6000, "attack_power": 4000, "spell_power": 2500, "strength": 1500, "stamina": 1400}
STATS |= {"intellect": 900}
RATINGS = {"melee_hit_rating": 6 * 32.79, "spell_hit_rating": 6 * 26.232, "melee_haste_rating": 10 * 32.79}
RATINGS |= {"melee_crit_rating": 30 * 45.906, "spell_crit_rating": 30 * 45.906}
# By class: a spec, a build with the talents that reach a pet, and what the owner presses. It deals no damage itself.
OWNERS = {
    "hunter": ("beast_mastery", "51200201515012233110531351-005305-5", ["call_pet", "kill_command", "bestial_wrath"]),
    "warlock": ("demonology", "premade", []),
    "death_knight": ("unholy", "premade", []),
    "shaman": ("enhancement", "premade", [{"ability": "feral_spirit", "when": "in_combat"}]),
    "priest": ("shadow", "premade", [{"ability": "shadowfiend", "when": "in_combat"}]),
}


def both_scenarios(family, rules="azerothcore", **tuning):
    """One pet with every talent of its tree, beside a rotation's character and in a pet scenario."""
    row = CATALOG.any_family(family)
    spec, build, priority = OWNERS[row.owner_class]
    shared = {"rules": rules, "tuning": IN_ORDER | tuning}
    if row.lasts_s:  # One summoning: a pet scenario does not know the talents that shorten its cooldown.
        shared["fight"] = {"length_s": 100}
    played = {"spec": f"{row.owner_class}/{spec}", "talents": build, "raid_buffs": False, **shared}
    played |= {"priority": priority or ["call"], "stats": STATS | RATINGS}
    pet = {"family": family}
    if row.tree:
        pet["talents"] = {talent.name: talent.max_rank for talent in pet_tree(GAME, row.tree, family)}
        played["pet"] = pet
        played["stats"]["ranged"] = {"min": 0, "max": 0, "speed_s": 60}  # Its shots would set off procs.
    elif not priority:
        played["abilities"] = {"call": {"use": "upkeep", "own": {"summon": {"spell": family}}}}
    talents = prepare(read_document(played), {}).setup.player.build
    owner = STATS | {"hit_pct": 6, "crit_pct": 30, "haste_pct": 10, "talents": talents}
    return played, {"owner": owner, "pet": pet, **shared}


@pytest.mark.slow
@pytest.mark.parametrize("rules", GAME.rule_sets)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_with_talents_deals_the_same_in_both(family, rules):
    played, alone = both_scenarios(family, rules)
    fights = 1000 if CATALOG.any_family(family).lasts_s else 60
    here = petbalance.rotation(played, timelines=fights, threads=1).to_dict()["pet_dps"]
    there = petbalance.simulate(alone, timelines=2000, threads=1)
    assert abs(here["mean"] - there.mean) < 0.01 * there.mean + 3 * (here["stderr"] + there.stderr)


def test_a_summon_follows_its_owners_power():
    played, _ = both_scenarios("bear")
    played["priority"] = ["call_pet", "rage"]
    aura = {"stat_flat": {"stat": "ranged_attack_power", "value": 4000}}
    played["abilities"] = {"rage": {"use": "cooldown", "cooldown_s": 600, "duration_s": 600, "aura": aura}}
    raging = petbalance.rotation(played, timelines=20, threads=1).to_dict()["pet_dps"]
    played["priority"] = ["call_pet"]
    played["stats"]["ranged_attack_power"] += 4000
    stronger = petbalance.rotation(played, timelines=20, threads=1).to_dict()["pet_dps"]
    assert raging["mean"] == pytest.approx(stronger["mean"], rel=0.015)


def test_a_summon_inherits_none_of_hunters_mark():
    def pet_power(raid_buffs):
        setup = prepare(read_document({"spec": "hunter/survival", "raid_buffs": raid_buffs}), {}).setup
        return setup.roster.members[setup.own_units[1]].stats["attack_power"]

    assert pet_power(["hunters_mark"]) == pet_power(False)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("bloodlust.haste_pct", 60),
        ("bloodlust.duration_s", 80),
        ("raid.bloodlust.haste_pct", 60),
        ("kill_command.special_damage_pct", 50),
        ("kill_command.damage_pct", 50),
        ("frenzy.chance_pct", 30),
        ("serpent_sting.tick", 500),
        ("serpent_sting.tick_max", 500),
        ("mortal_shots.owner_special_shot_crit_bonus_pct", 60),
        ("rules.spell_crit_factor", 3),
        ("class_rules.normalized_ranged_s", 3.5),
    ],
)
def test_one_tuning_key_acts_in_both(key, value):
    hunter = {"extends": "hunter-bm", "pet": {"family": "core_hound"}}
    for scenario in (hunter, {"spec": "hunter/beast_mastery", "talents": "premade", "pet": hunter["pet"]}):
        stock, tuned = (prepare(read_document(scenario), changes) for changes in ({}, {f"tuning.{key}": value}))
        assert getattr(tuned, "setup", tuned).packed != getattr(stock, "setup", stock).packed


@pytest.mark.parametrize(
    ("spec", "changes"),
    [
        ("hunter/marksmanship", {"switches.ability_numbers": "classic"}),  # Steady Shot rescales the weapon.
        ("mage/fire", {"switches.rounding": "classic"}),
        ("mage/fire", {"tuning.rules.spell_crit_factor": 2}),
        ("mage/fire", {"tuning.bloodlust.haste_pct": 60}),
        ("warrior/fury", {"tuning.rules.melee_crit_factor": 3}),
    ],
)
def test_the_rules_reach_a_character(spec, changes):
    scenario = {"spec": spec, "priority": ["steady_shot"]} if "hunter" in spec else {"spec": spec}
    stock, changed = (prepare(read_document(scenario), each).setup.packed for each in ({}, changes))
    assert changed != stock


def test_a_talent_calculators_address_is_a_build():
    digits = "502-035305101230013233135031351-5000002"
    scenario = {"spec": "hunter/marksmanship", "talents": f"https://example.org/talent-calc/hunter/{digits}"}
    assert prepare(read_document(scenario), {}).setup.player.talent_string == digits
