"""AzerothCore of 2026: values worked by hand from its source, and rules measured on a running server."""

from itertools import pairwise

import pytest
from helpers import assert_share, aura_changes, gaps_ms, load, notes, times, uses
from server.worked import NO_ARMOR, shares, stats, steps, value

import petbalance
from petbalance.scenarios.game import combat

RULES = load("cat").inputs.rules
HUNTER = {"ranged_attack_power": 5000}
SHIELD = [{"shield": 1_000_000}]
FELGUARD = {"owner": {"spell_power": 2000}, "pet": {"family": "felguard"}, "target": {"armor": 0}}


def cat(**owner):
    return {"owner": HUNTER | owner, "pet": {"family": "cat", "autocast": {"prowl": False}}, "target": {"armor": 0}}


def pet(family, **owner):
    return {"owner": owner, "pet": {"family": family}}


def log_of(scenario, overrides=None):
    return petbalance.trace(scenario, 0, overrides=overrides).events


def test_rabid_power_ends_with_rabid():
    rabid = {"pet.talents": {"rabid": 1}}
    assert value(cat(), "attack_power", rabid, rabid_power=5) == pytest.approx(1830)
    assert value(cat(), "melee", rabid, rabid_power=5) == (421, 474)
    assert value(cat(), "melee", rabid) == (353, 405)
    assert (20, 0) in aura_changes(log_of(cat(), rabid), "rabid_power")


# Refused buffs.


def test_the_wolves_refuse_stats_and_attack_power():
    buffs = {"pet.buffs": ["improved_battle_shout", "unleashed_rage", "improved_strength_of_earth"]} | NO_ARMOR
    wolves = pet("spirit_wolves", attack_power=5000)
    assert value(wolves, "melee", buffs) == (403, 563)
    assert value(wolves, "melee", buffs | {"switches.refused_buffs": "classic"}) == (542, 702)
    assert any("refuse" in note and "Unleashed Rage" in note for note in notes(wolves, buffs))


def test_a_hunters_pet_refuses_hit():
    assert shares(cat(hit_pct=7), overrides={"pet.buffs": ["heroic_presence"]})["Miss"] == 1


@pytest.mark.parametrize(
    ("buff", "gap_ms"), [("bloodlust", 2000), ("swift_retribution", 2000), ("windfury_totem", 1724)]
)
def test_the_ghoul_refuses_general_haste_however_it_arrives(buff, gap_ms):
    assert value(pet("ghoul"), "swing_interval", {"pet.buffs": [buff]}) == gap_ms
    assert gaps_ms(log_of(pet("ghoul"), {"events": [{"apply": buff, "duration_s": 60}]}))[3] == gap_ms


@pytest.mark.parametrize("word", ["attack_power", "attack_power_pct", "trueshot_aura"])
def test_a_family_can_refuse_a_kind_an_effect_or_a_buff(word):
    assert value(cat(), "attack_power", {"pet.buffs": ["trueshot_aura"], "tuning.cat.refuses": [word]}) == 1464


def test_a_misspelt_refusal_is_an_error():
    with pytest.raises(petbalance.ScenarioError, match="did you mean bloodlust"):
        load(cat(), {"tuning.cat.refuses": ["bloodlost"]})


def test_a_harmful_aura_of_a_refused_kind_is_refused_too():
    weakness = {"auras": {"weakness": {"attack_power_pct": -50}}, "pet.buffs": ["weakness"]}
    assert value(pet("shadowfiend"), "attack_power", weakness) == 418


@pytest.mark.slow
@pytest.mark.parametrize(("buffs", "gains"), [(["bloodlust", "haste"], False), (["melee_haste"], True)])
def test_the_ghoul_refuses_the_same_haste_in_a_rotation(buffs, gains):
    call = {"call": {"use": "upkeep", "own": {"summon": {"spell": "ghoul"}}}}
    played = {"spec": "death_knight/unholy", "abilities": call, "priority": ["call"], "fight": {"length_s": 40}}
    plain, buffed = (
        petbalance.rotation(played | {"raid_buffs": each}, timelines=5, threads=1).to_dict()["pet_dps"]["mean"]
        for each in (False, buffs)
    )
    assert buffed > 1.05 * plain if gains else buffed == plain


# Stats.


def test_the_ghoul_inherits_expertise_but_no_melee_hit():
    found = shares(pet("ghoul", strength=1800, hit_pct=8))
    assert found == {"Hit": 62.6, "Crit": 4.4, "Glance": 25, "Miss": 8}


def test_the_ghouls_haste_is_a_whole_percent():
    assert value(pet("ghoul", haste_pct=15.9), "swing_interval") == 1739


def test_stats_are_whole_numbers():
    kings = stats(cat(), {"pet.buffs": ["blessing_of_kings"]})
    assert (kings.primary("strength").value, kings.attack_power.value) == (211, 1502)


def test_fel_vitality():
    felguard = stats(pet("felguard", intellect=1000, talents={"fel_vitality": 3}))
    assert (felguard.primary("intellect").value, felguard.resource_cap) == (517, 7297)


@pytest.mark.parametrize(
    ("family", "stamina", "health"),
    [
        ("felguard", 1000, 13_678),
        ("succubus", 1000, 4567 + 6825),
        ("felhunter", 1000, 4787 + 7125),
        ("imp", 89, 4421),  # This and the rest were measured.
        ("felguard", 89, 6154),
        ("spirit_wolves", 136, 13_000),
        ("shadowfiend", 67, 3367),
    ],
)
def test_health(family, stamina, health):
    assert stats(pet(family, stamina=stamina)).max_health.value == health


@pytest.mark.parametrize(
    ("family", "owner_armor", "armor"), [("wolf", 372, 10_403), ("serpent", 14_091, 15_204), ("shadowfiend", 107, 4037)]
)
def test_measured_armor(family, owner_armor, armor):
    assert stats(pet(family, armor=owner_armor)).armor.value == armor


def test_the_shadowfiends_measured_pools():
    fiend = stats(pet("shadowfiend", stamina=67, intellect=174))
    assert (fiend.primary("stamina").value, fiend.primary("intellect").value, fiend.resource_cap) == (133, 402, 6276)


def test_a_hunters_pet_has_its_measured_hit():
    serpent = stats(pet("serpent", hit_pct=10.014334))
    assert (serpent.inherited_hit_pct("melee"), serpent.inherited_hit_pct("spell"), serpent.expertise) == (10, 21, 32)


@pytest.mark.parametrize(("family", "amount", "tick_s"), [("cat", 24, 4), ("ghoul", 20, 2), ("felguard", 58, 2)])
def test_measured_regeneration(family, amount, tick_s):
    found = stats(pet(family))
    assert (found.resource_per_tick.value, found.family.resource_tick_s) == (amount, tick_s)


def test_the_imp_regains_more_mana_when_it_is_idle():
    """One Firebolt empties its pool. The two ticks within 5 s of that cast's end give 62, and the other 31 give 90."""
    casts = times(log_of(pet("imp"), {"tuning.firebolt.cost": 2908}), "firebolt")
    assert 2 * 62 + 30 * 90 < 2908 <= 2 * 62 + 31 * 90
    assert casts[:2] == [2.5, 33 * 2 + 2.5]


def test_the_wolves_read_their_owner_every_second():
    war_cry = {"auras": {"war_cry": {"owner_attack_power_flat": 10_000}}, "events": [{"at_s": 0.2, "apply": "war_cry"}]}
    fixed = {"switches.damage_rolls": "simplified", "switches.attack_table": "simplified", "pet.crit_pct": 0}
    swings = uses(log_of(pet("spirit_wolves", attack_power=1), war_cry | fixed | NO_ARMOR), "melee")
    assert swings.groupby("time_s")["damage"].first().tolist()[:2] == [322, 644]


# Damage.


def test_a_magic_swing_multiplies_the_weapon_too():
    assert value(pet("shadowfiend", spell_power=2800), "melee") == (1124, 1364)


def test_unholy_power_raises_cleave():
    talented = {"owner.talents": {"unholy_power": 5}}
    assert value(FELGUARD, "melee", talented) == (694, 893)
    assert value(FELGUARD, "cleave", talented) == (842, 1041)


def test_focused_fire_reaches_the_pet():
    assert value(cat(talents={"focused_fire": 2}), "claw") == (235, 289)


def test_glyph_of_felguard_feeds_on_percentages():
    glyph = {"owner.glyphs": ["glyph_of_felguard"]}
    assert value(FELGUARD, "attack_power", glyph) == 2097
    assert value(FELGUARD, "attack_power", glyph, demonic_frenzy=10) == pytest.approx(3495)
    assert value(FELGUARD, "melee", glyph, demonic_frenzy=10) == (828, 994)
    old_rule = glyph | {"switches.glyph_of_felguard": "classic"}
    assert int(value(FELGUARD, "attack_power", old_rule, demonic_frenzy=10)) == 3146
    swings = uses(log_of(FELGUARD, glyph | {"switches.damage_rolls": "simplified"}), "melee")
    assert swings[swings["outcome"] == "hit"]["damage"].max() == 911


def test_a_boss_has_its_measured_armor():
    assert steps(pet("cat"), "melee")["Armor"].operation == "× 0.588684"


def test_only_physical_specials_are_blocked():
    front = {"pet.position": "front"}
    assert "Block" not in shares(pet("wasp"), "sting", front)
    assert "Block" in shares(pet("wasp"), "smack", front)


def test_a_guardian_does_not_glance_and_its_magic_swing_is_blocked():
    plain = {"pet.position": "front", "tuning": {"shadowfiend.melee_hit_pct": 0, "shadowfiend.base_expertise": 0}}
    found = shares(pet("shadowfiend"), overrides=plain)
    assert found == {"Hit": 61.55, "Crit": 4.4, "Block": 5.6, "Miss": 8, "Dodge": 6.45, "Parry": 14}
    assert steps(pet("shadowfiend"), "melee", plain)["Block"].operation == "− 41"


# Rows that follow the client.


@pytest.mark.parametrize(("level", "ends"), [(8, (12, 14)), (11, (13, 15)), (17, (14, 16)), (80, (203, 227))])
def test_firebolt_grows_for_five_levels(level, ends):
    assert value(pet("imp"), "firebolt", {"pet.level": level}) == ends


def test_only_the_ticks_of_savage_rend_ignore_armor():
    assert steps(pet("raptor"), "savage_rend")["Armor"].operation == "× 0.588684"


def test_spirit_strike_starts_the_global_cooldown():
    log = log_of(pet("spirit_beast"))
    casts = sorted(times(log, "spirit_strike") + times(log, "claw"))
    assert min(later - earlier for earlier, later in pairwise(casts)) == pytest.approx(1.5)


def test_wolverine_bite_has_its_categorys_cooldown():
    log = log_of(pet("spider"), {"pet.talents": {"wolverine_bite": 1}, "pet.crit_pct": 100})
    assert 5000 <= min(gaps_ms(log, "wolverine_bite")) < 10_000


# Resistance.


@pytest.mark.parametrize(("level", "constant"), [(20, 50), (60, 150), (70, 175), (80, 400), (82, 469), (83, 506.5)])
def test_the_resistance_constant_follows_the_casters_level(level, constant):
    assert combat.resisted_share(RULES, combat.Defender(level=1), level, 100) == pytest.approx(100 / (100 + constant))


def test_a_boss_resists_as_measured():
    average = combat.average_resist(RULES, combat.Defender(level=83, is_boss=True), 80)
    assert average == pytest.approx(0.036145, abs=1e-6)
    for tenths, seen in enumerate([0.728, 0.182, 0.0905]):
        assert_share(seen, 1, combat.resist_chances(average)[tenths], 60_000)


def test_firebolt_at_level_70():
    assert combat.average_resist(RULES, combat.Defender(level=70), 70, 100) == pytest.approx(0.364, abs=5e-4)


def test_a_binary_spell_lands_whole_or_misses():
    chimaera = pet("chimaera", **HUNTER)
    assert value(chimaera, "froststorm_breath") == (342, 386)
    assert shares(chimaera, "froststorm_breath") == {"Hit": 78.85, "Crit": 4.15, "Miss": 17}
    assert steps(chimaera, "froststorm_breath")["Crit"].operation == "× 1.5"
    assert shares(chimaera, "froststorm_breath", {"target.resistance": 100})["Miss"] == 37


@pytest.mark.parametrize(
    ("family", "spell", "is_binary"),
    [
        ("chimaera", "froststorm_breath", True),
        ("core_hound", "lava_breath", True),
        ("worm", "acid_spit", True),
        ("serpent", "poison_spit", True),
        ("wasp", "sting", True),
        ("sporebat", "spore_cloud", True),
        ("dragonhawk", "fire_breath", False),
        ("scorpid", "scorpid_poison", False),
        ("silithid", "venom_web_spray", False),
    ],
)
def test_which_spells_are_binary(family, spell, is_binary):
    assert ("10% resisted" not in steps(pet(family), spell)) == is_binary


# Procs and autocast.


def test_an_absorbed_crit_counts_for_an_ability_but_not_for_a_swing():
    shielded = {"events": SHIELD, "pet.crit_pct": 100, "fight.length_s": 30, "pet.autocast.rake": False}
    frenzied = cat(talents={"frenzy": 5})
    assert aura_changes(log_of(frenzied, shielded), "frenzy")
    assert not aura_changes(log_of(frenzied, shielded | {"pet.autocast.claw": False}), "frenzy")


def test_procs_without_a_row_of_their_own_fire_on_absorbs():
    log = log_of(cat(hit_pct=8), {"events": SHIELD, "pet.autocast.rake": False, "pet.talents": {"rabid": 1}})
    assert aura_changes(log, "kill_command")[:4] == [(0, 3), (0, 2), (1.5, 1), (3, 0)]
    assert aura_changes(log, "rabid_power")


def test_only_a_melee_crit_spends_cobra_strikes():
    serpent = pet("wind_serpent", talents={"cobra_strikes": 3}, ranged_crits_per_s=0.3)
    log = log_of(serpent, {"fight.length_s": 1800})
    spent_at = {time_s for time_s, stacks in aura_changes(log, "cobra_strikes") if stacks == 1}
    bites = uses(log, "bite")
    assert spent_at
    assert spent_at <= set(bites[bites["outcome"] == "crit"]["time_s"])


def test_demonic_pact_procs_once_in_20_seconds():
    pact = {"owner.talents": {"demonic_pact": 5}, "pet.crit_pct": 100, "fight.length_s": 50}
    assert len(aura_changes(log_of(FELGUARD, pact), "demonic_pact_proc")) == 3


def test_autocast_never_looks_at_health():
    turtle = {"pet": {"family": "turtle", "talents": {"last_stand": 1}}}
    assert not times(log_of(turtle), "last_stand")
    assert times(log_of(turtle, {"pet.autocast.last_stand": True}), "last_stand")[0] == 0


# The server's updates.


@pytest.mark.parametrize(("update_s", "gap_ms"), [(0, 1183), (0.01, 1190), (0.05, 1200), (0.169, 1183)])
def test_a_swing_interval_is_rounded_up_to_whole_updates(update_s, gap_ms):
    hasted = {"pet.talents": {"cobra_reflexes": 2}, "tuning": {"rules.update_interval_s": update_s}}
    assert value(cat(), "swing_interval", hasted | {"pet.buffs": ["bloodlust"]}) == gap_ms
    assert set(gaps_ms(log_of(cat(), hasted | {"events": [{"apply": "bloodlust"}]}))[:20]) == {gap_ms}
