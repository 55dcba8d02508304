"""Guardians in a rotation: who summons them, what reaches them, and Dancing Rune Weapon."""

import pytest
from helpers import read_document
from rotations.playing import log, where

import petbalance
from petbalance.runtime.models import prepare

BLOOD = {"butchery": 2, "subversion": 3, "blade_barrier": 5, "bladed_armor": 5, "scent_of_blood": 3, "vendetta": 3}
BLOOD |= {"dark_conviction": 5, "death_rune_mastery": 3, "spell_deflection": 3}


def scenario(spec, *priority, length_s=60, **more):
    lines = [{"ability": name, "when": "in_combat"} for name in priority]
    return {"spec": spec, "priority": lines, "raid_buffs": False, "fight": {"length_s": length_s}, **more}


def means(played, fights=1):
    return prepare(read_document(played), {}).sample(1, 0, fights).abilities()


def summons(played):
    setup = prepare(read_document(played), {}).setup
    return [setup.roster.members[unit] for unit in setup.own_units[1:]]


def test_raise_dead_brings_the_guardian_without_master_of_ghouls():
    (guardian,) = summons(scenario("death_knight/frost", "raise_dead", talents="premade"))
    (pet,) = summons(scenario("death_knight/unholy", "raise_dead", talents="premade"))
    assert (guardian.character.name, guardian.stays_s) == ("risen_ghoul", 60)
    assert (pet.character.name, pet.stays_s) == ("ghoul", 0)


@pytest.mark.parametrize("spec", ["death_knight/frost", "death_knight/unholy"])
def test_either_ghoul_counts_as_summoned(spec):
    played = scenario(spec, "raise_dead", talents="premade", length_s=10)
    played["priority"].append({"ability": "icy_touch", "when": "summoned(ghoul)"})
    assert means(played)["icy_touch"]["casts"] > 0


FROST = {"improved_frostbolt": 5, "ice_floes": 3, "ice_shards": 3, "precision": 3, "piercing_ice": 3, "icy_veins": 1}
FROST |= {"frost_channeling": 3, "shatter": 3, "cold_snap": 1, "frostbite": 3, "winters_chill": 3, "cold_as_ice": 2}
FROST |= {"arctic_winds": 5, "empowered_frostbolt": 2, "summon_water_elemental": 1, "enduring_winter": 3}


@pytest.mark.parametrize(
    ("spec", "build", "ability", "key", "amount", "returns_s"),
    [
        ("priest/shadow", "premade", "shadowfiend", "veiled_shadows.shadowfiend_returns_s", -200, 100),
        ("mage/frost", FROST, "summon_water_elemental", "cold_as_ice.water_elemental_returns_pct", -50, 90),
        (
            "death_knight/unholy",
            "premade",
            "army_of_the_dead",
            "night_of_the_dead.army_of_the_dead_returns_s",
            -500,
            100,
        ),
    ],
)
def test_one_number_of_a_talent_shortens_a_cooldown_in_both(spec, build, ability, key, amount, returns_s):
    talent, _, effect = key.partition(".")
    played = scenario(spec, ability, talents=build, tuning={key: amount}, length_s=returns_s + 50)
    assert means(played)[ability]["casts"] == 2
    alone = {"pet": {"family": effect.partition("_returns")[0]}, "owner": {"talents": {talent: 2}}}
    facts = prepare(read_document(alone | {"tuning": {key: amount}}), {}).provenance.facts
    assert facts["Summoned"].endswith(f"every {returns_s} s")


def test_enduring_winter_lengthens_the_water_elementals_stay():
    (elemental,) = summons(scenario("mage/frost", "summon_water_elemental", talents=FROST))
    assert elemental.stays_s == 60


def test_bloodworms_come_by_the_owners_hits():
    played = scenario("death_knight/unholy", talents=BLOOD | {"bloodworms": 3}, length_s=600)
    found = means(played, 60)
    hits_per_s = sum(found["melee"][outcome] for outcome in ("hits", "crits", "glances")) / 600
    alone = {"pet": {"family": "bloodworms"}, "owner": {"melee_hits_per_s": hits_per_s}, "fight": {"length_s": 600}}
    expected = petbalance.simulate(alone, timelines=500, threads=1).abilities["casts"]["melee"]
    assert found["bloodworms.melee"]["casts"] == pytest.approx(expected, rel=0.08)  # About 3.5 standard errors.


def test_a_guardian_keeps_the_power_that_it_was_summoned_with():
    def per_hit(*priority):
        aura = {"stat_flat": {"stat": "spell_power", "value": 1000}}
        played = scenario("warlock/affliction", talents="none", rules="simplified", stats={"spell_power": 1000})
        played["abilities"] = {"trinket": {"use": "cooldown", "cooldown_s": 600, "duration_s": 8, "aura": aura}}
        played["priority"] = [{"ability": name, "when": f"time_s >= {at_s}"} for name, at_s in priority]
        immolation = means(played)["infernal.immolation"]
        return immolation["damage"] / immolation["hits"]

    before, after = per_hit(("trinket", 0), ("inferno", 2)), per_hit(("inferno", 0), ("trinket", 4))
    assert before / after == pytest.approx((40 + 1.35 * 300) / (40 + 1.35 * 150), rel=0.01)


def test_what_a_hunter_does_for_a_pet_passes_snakes_by():
    def snakes(*more):
        found = means(scenario("hunter/beast_mastery", "snake_trap", "call_pet", *more, talents="premade", length_s=50))
        return found["viper.melee"]["damage"] / found["viper.melee"]["casts"]

    assert snakes("bestial_wrath") == pytest.approx(snakes(), rel=0.1)  # It would add half.


@pytest.mark.parametrize(
    ("released", "row", "value"),
    [
        ("mage.guardians.mirror_image.spell_power_pct", "mirror_image.inherited_spell_power_pct", 50),
        ("guardians.mirror_image.spell_power_pct", "mirror_image.inherited_spell_power_pct", 50),
        ("image_bolt.cast_s", "mirror_image.frostbolt.cast_s", 4),
        ("mage.image_bolt.max", "mirror_image.frostbolt.max", 200),
        ("image_blast.sp_coefficient", "mirror_image.fire_blast.sp_coefficient", 0.5),
        ("image_blast.cooldown_s", None, 3),
    ],
)
@pytest.mark.slow
def test_the_mages_keys_tune_mirror_images_row(released, row, value):
    def packed(key=None):
        tuning = {key: value} if key else {}
        return prepare(read_document(scenario("mage/fire", "mirror_image", tuning=tuning)), {}).setup.packed

    assert packed(released) != packed()
    assert row is None or packed(released) == packed(row)


def test_a_scenarios_own_mirror_image_takes_the_rows_place():
    own = {"mage": {"guardians": {"mirror_image": {"abilities": ["image_bolt"]}}}}
    found = means(scenario("mage/fire", "mirror_image", classes=own))
    assert [name for name in found if name.startswith("mirror_image.")] == ["mirror_image.image_bolt"]


def dancing(*priority, **more):
    """A death knight without talents, whose rune weapon is free."""
    weapon = {"min": 700, "max": 1000, "speed_s": 3.5, "grip": "two_hand"}
    stats = {"attack_power": 4200, "main_hand": weapon, "off_hand": None, "melee_crit_rating": 0}
    tuning = {"dancing_rune_weapon": {"cost": 0, "talent": "butchery"}, "death_coil.cost": 0}
    played = scenario("death_knight/unholy", "dancing_rune_weapon", *priority, stats=stats, tuning=tuning)
    return played | {"talents": {"butchery": 1}, "target": {"armor": 0}} | more


def damage_events(played):
    events = log(played)
    return where(events, "damage", detail="")


def test_a_rune_weapon_copies_swings_at_half():
    events = damage_events(dancing(tuning=dancing()["tuning"] | {"dancing_rune_weapon.duration_s": 60}))
    own, copied = (events.loc[events["ability"] == name, "amount"] for name in ("melee", "dancing_rune_weapon"))
    assert own.between(1750, 2050).all() and len(own) > 5
    assert copied.between(875, 1025).all() and len(copied) > 5


def test_a_rune_weapon_copies_spells_for_12_s_without_damage_auras():
    aura = {"use": "upkeep", "aura": {"damage_pct": 20}}
    played = dancing("presence", "death_coil", rules="simplified", abilities={"presence": aura})
    played["stats"] |= {"main_hand": {"min": 0, "max": 0, "speed_s": 60}, "attack_power": 0}
    events = damage_events(played)
    events = events[events["amount"] > 0]
    own, copied = (events[events["ability"] == name] for name in ("death_coil", "dancing_rune_weapon"))
    assert copied["amount"].mean() == pytest.approx(own["amount"].mean() / 1.2 / 2, rel=0.01)
    assert copied["time_s"].max() < 14 < own["time_s"].max()


def test_results_and_logs_name_mirror_images_spells_as_the_mages_table_does():
    result = petbalance.rotation(scenario("mage/fire", "mirror_image", "frostbolt"), timelines=2)
    names = {"mirror_image.image_bolt", "mirror_image.image_blast"}
    assert {name for name in result.abilities.index if name.startswith("mirror_image.")} == names
    assert {f"damage.{name}" for name in names} <= set(result.timelines)
    hits = {(event.source.split()[0], event.ability) for event in result.log().events if event.amount}
    assert {("mirror_image", "image_bolt"), ("mirror_image", "image_blast"), ("mage/fire", "frostbolt")} <= hits
