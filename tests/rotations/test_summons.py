"""A summon is the pet of a pet scenario: the same rows, the same tuning keys and the same damage."""

import math

import pytest
from helpers import GAME, read_document

import petbalance
from petbalance.runtime.models import prepare
from petbalance.scenarios.game.catalog import Catalog
from petbalance.scenarios.game.documents import read_scenario
from petbalance.scenarios.game.talents import pet_tree

CATALOG = Catalog(GAME)
FAMILIES = [name for name in CATALOG.family_names() if CATALOG.any_family(name).owner_class]
SNAKES = ("venomous_snake", "viper")
STATS = {"ranged_attack_power": 6000, "attack_power": 4000, "spell_power": 2500, "strength": 1500, "stamina": 1400}
STATS |= {"intellect": 900}
RATINGS = {"melee_hit_rating": 6 * 32.79, "spell_hit_rating": 6 * 26.232, "melee_haste_rating": 12 * 32.79}
RATINGS |= {"melee_crit_rating": 30 * 45.906, "spell_crit_rating": 30 * 45.906}
BLOODWORMS_BUILD = {"butchery": 2, "subversion": 3, "bladed_armor": 5, "dark_conviction": 5, "blade_barrier": 5}
BLOODWORMS_BUILD |= {
    "scent_of_blood": 3,
    "death_rune_mastery": 3,
    "spell_deflection": 3,
    "vendetta": 1,
    "bloodworms": 3,
}
# By class, or family: a spec, and a build with the talents that reach its summons. The owner deals no damage itself.
OWNERS = {
    "hunter": ("beast_mastery", "51200201515012233110531351-005305-5"),
    "warlock": ("demonology", "premade"),
    "death_knight": ("unholy", "premade"),
    "shaman": ("enhancement", "premade"),
    "priest": ("shadow", "premade"),
    "mage": ("frost", "premade"),
    "druid": ("balance", "premade"),
    "risen_ghoul": ("frost", "premade"),  # Master of Ghouls would bring the pet.
    "bloodworms": ("unholy", BLOODWORMS_BUILD),
    **dict.fromkeys(SNAKES, ("survival", "none")),  # A talent for the whole party would reach them in a rotation only.
}
SUMMONED_BY = {
    "spirit_wolves": "feral_spirit",
    "shadowfiend": "shadowfiend",
    "gargoyle": "summon_gargoyle",
    "army_of_the_dead": "army_of_the_dead",
    "risen_ghoul": "raise_dead",
    "water_elemental": "summon_water_elemental",
    "mirror_image": "mirror_image",
    "treants": "force_of_nature",
    "greater_fire_elemental": "fire_elemental_totem",
    "greater_earth_elemental": "earth_elemental_totem",
    "venomous_snake": "snake_trap",
    "viper": "snake_trap",
    "infernal": "inferno",
    "doomguard": "ritual_of_doom",
}


def level_game():
    """A game in which both kinds of scenario can agree: pets cast in order, and every summons is free and instant."""
    changes = {
        "rules": {"ability_choice": {name: {"choice_at_random": False} for name in GAME.rule_sets}},
        "families": {
            "bloodworms": {"proc_pct_per_rank": 33, "returns_s": 600}
        },  # One summoning, at one of the first hits.
    }
    # No cast may end just as its caster leaves.
    changes["families"]["water_elemental"] = {"lasts_s": 44}
    changes["families"]["mirror_image"] = {"when": {"ability_choice": {"classic": {"lasts_s": 29}}}}
    for family, ability in SUMMONED_BY.items():
        table = changes.setdefault(CATALOG.any_family(family).owner_class, {"abilities": {}})
        table["abilities"][ability] = {"cost": 0, "cost_pct_base": 0, "cast_s": 0}
    return GAME.overlay(changes)


LEVEL_GAME = level_game()


def both_scenarios(family, rules="azerothcore"):
    """One pet with every talent of its tree, beside a rotation's character and in a pet scenario."""
    row = CATALOG.any_family(family)
    spec, build = OWNERS.get(family) or OWNERS[row.owner_class]
    # One whole life, so that a summoning which comes a moment late in a rotation loses nothing.
    length_s = min(row.lasts_s + 20, row.returns_s - 1, 149) if row.lasts_s and not row.proc_talent else 149
    shared = {"rules": rules, "fight": {"length_s": length_s}}
    played = {"spec": f"{row.owner_class}/{spec}", "talents": build, "raid_buffs": False, **shared}
    played["stats"] = STATS | RATINGS
    pet = {"family": family}
    if row.tree:
        pet["talents"] = {talent.name: talent.max_rank for talent in pet_tree(GAME, row.tree, family)}
        played |= {"pet": pet, "priority": ["call_pet", "kill_command", "bestial_wrath"]}
    elif family in SUMMONED_BY:
        played["priority"] = [{"ability": SUMMONED_BY[family], "when": "in_combat"}]
    elif row.proc_talent:
        played["priority"] = []
    else:
        played["abilities"] = {"call": {"use": "upkeep", "own": {"summon": {"spell": family}}}}
        played["priority"] = ["call"]
    if row.owner_class == "hunter":
        played["stats"]["ranged"] = {"min": 0, "max": 0, "speed_s": 60}  # Its shots would set off procs.
    owner = STATS | {"hit_pct": 6, "crit_pct": 30, "haste_pct": 12}
    return played, {"owner": owner, "pet": pet, **shared}


def pet_dps(model, fights):
    """The mean, and its standard error."""
    values = model.sample(1, 0, fights).columns["pet_dps"]
    return values.mean(), values.std() / math.sqrt(fights)


def measured_in_both(family, rules):
    """A family's DPS in a rotation and in a pet scenario, and the standard error of the difference."""
    played, alone = both_scenarios(family, rules)
    rotation = prepare(read_scenario(played, LEVEL_GAME), {})
    here, error = pet_dps(rotation, 200 if CATALOG.any_family(family).lasts_s else 40)
    alone["owner"]["talents"] = rotation.setup.player.build
    there = 0
    for each in SNAKES if family in SNAKES else [family]:  # A trap brings both kinds.
        mean, its_error = pet_dps(prepare(read_scenario(alone, LEVEL_GAME), {"pet.family": each}), 512)
        there += mean
        error = math.hypot(error, its_error)
    return here, there, error


@pytest.mark.slow
@pytest.mark.parametrize("rules", GAME.rule_sets)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_with_talents_deals_the_same_in_both(family, rules):
    here, there, error = measured_in_both(family, rules)
    assert abs(here - there) < 0.01 * there + 3 * error


@pytest.mark.slow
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
@pytest.mark.slow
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
