"""TrinityCore 3.3.5: values worked by hand from its source."""

import pytest
from helpers import aura_changes, load, notes, times, uses
from server.worked import NO_ARMOR, shares, stats, steps, value

import petbalance
from petbalance.scenarios.game import combat

RULES = load("cat", {"rules": "trinitycore"}).inputs.rules
CORE = {"rules": "azerothcore", "target.armor": 10_673}
COBRA_REFLEXES = {"pet.talents.cobra_reflexes": 2}


def pet(family, **owner):
    return {"rules": "trinitycore", "owner": owner, "pet": {"family": family}}


CAT = pet("cat", ranged_attack_power=5000, talents={"animal_handler": 2})
CAT["pet"] |= {"talents": {"wild_hunt": 2}, "autocast": {"prowl": False}}
GHOUL = pet("ghoul", strength=1800, attack_power=4000, haste_pct=30)


def log_of(scenario, overrides=None):
    return petbalance.trace(scenario, 0, overrides=overrides).events


def test_a_cats_power():
    assert (value(CAT, "attack_power"), value(CAT, "spell_power")) == (1973, 836)
    assert value(CAT, "attack_power", {"pet.buffs": ["battle_shout"]}) == 1973 + 550
    assert value(CAT, "attack_power", CORE) == pytest.approx(1940.4)


@pytest.mark.parametrize(
    ("changes", "swing", "interval_ms"),
    [
        (NO_ARMOR, (448, 501), 2000),
        ({}, (264, 295), 2000),
        (NO_ARMOR | COBRA_REFLEXES, (314, 350), 1538),
        (COBRA_REFLEXES, (185, 206), 1538),
        (CORE, (260, 292), 2000),
        (CORE | COBRA_REFLEXES, (260, 292), 1538),
    ],
)
def test_a_cats_swing(changes, swing, interval_ms):
    assert (value(CAT, "melee", changes), value(CAT, "swing_interval", changes)) == (swing, interval_ms)


def test_spell_power_reaches_claw():
    bonus = int(0.07 * 1973) + int(0.119658 * 836)
    assert value(CAT, "claw", NO_ARMOR) == (int((118 + bonus) * 1.05), int((168 + bonus) * 1.05))


def test_the_attack_table_ignores_the_owners_hit():
    cat = pet("cat", hit_pct=8)
    assert shares(cat) == {"Hit": 61.3, "Crit": 0.2, "Glance": 24, "Miss": 8, "Dodge": 6.5}
    assert shares(cat, "claw") == {"Hit": 85.33, "Crit": 0.171, "Miss": 8, "Dodge": 6.5}
    in_front = shares(cat, overrides={"pet.position": "front"})
    assert (in_front["Parry"], in_front["Block"], in_front["Hit"]) == (14, 6.5, 40.8)


@pytest.mark.parametrize(("attack", "mean_factor"), [("melee", 0.797), ("claw", 0.85671)])
def test_the_mean_factor_of_an_attack(attack, mean_factor):
    large = {"pet.attack_power": 100_000, "switches.damage_rolls": "simplified", "cooldowns.kill_command": "never"}
    large |= {"fight.length_s": 0.5, "pet.autocast.rake": False}
    dealt = petbalance.simulate(CAT, timelines=200_000, overrides=large).timelines[f"damage.{attack}"]
    dealt /= value(CAT, attack, large)
    assert abs(dealt.mean() - mean_factor) < 4 * dealt.sem()


@pytest.mark.parametrize(
    ("gap", "miss", "dodge", "parry", "glance", "loss_pct", "crit_lost", "spell_crit_lost", "spell_miss"),
    [
        (0, 5, 5, 5, 6, (1, 10), 0, 0, 4),
        (1, 5.5, 5.5, 5.5, 12, (1, 10), 0.6, 0.7, 5),
        (2, 6, 6, 6, 18, (10, 20), 1.2, 1.4, 6),
        (3, 8, 6.5, 14, 24, (20, 30), 4.8, 2.1, 17),
    ],
)
def test_the_table_by_level(gap, miss, dodge, parry, glance, loss_pct, crit_lost, spell_crit_lost, spell_miss):
    target = combat.Defender(level=80 + gap)
    swing = combat.base_chances(RULES, target, 80, "melee", is_swing=True, in_front=True)
    spell = combat.base_chances(RULES, target, 80, "spell")
    assert (swing.miss, swing.dodge, swing.parry, swing.block, swing.glance) == (miss, dodge, parry, dodge, glance)
    assert (swing.crit_suppression, spell.crit_suppression) == pytest.approx((crit_lost, spell_crit_lost))
    assert spell.miss == spell_miss
    exact = {"target.level": 80 + gap, "fight.length_s": 9000, "switches.damage_rolls": "simplified"} | NO_ARMOR
    exact |= {"pet.attack_power": 7000, "switches.happiness_decay": "simplified"}
    swings = uses(log_of(CAT, exact), "melee")
    hit = value(CAT, "melee", exact)
    expected = {hit * (100 - loss) // 100 for loss in range(loss_pct[0], loss_pct[1] + 1)}
    assert set(swings[swings["outcome"] == "glance"]["damage"]) == expected
    assert steps(CAT, "melee", exact)["Glance"][4:6] == (min(expected), max(expected))


def test_miss_has_no_cap_and_falls_against_the_lowest_levels():
    assert shares(pet("cat"), overrides={"pet.level": 40, "target.level": 80})["Miss"] == 82
    assert shares(pet("cat"), overrides={"pet.level": 5, "target.level": 5})["Miss"] == 2.5


def test_expertise_takes_from_the_whole_chance():
    swing = combat.base_chances(RULES, combat.Defender(level=83), 80, "melee", is_swing=True, expertise=24)
    assert swing.dodge == 0.5


def test_a_special_rolls_block_with_its_miss():
    assert shares(pet("cat"), "claw", {"pet.position": "front", "pet.crit_pct": 0})["Block"] == 6.5


def test_demoralizing_screech_crits_at_the_melee_chance():
    found = shares(pet("carrion_bird"), "demoralizing_screech", {"pet.buffs": ["leader_of_the_pack"]})
    assert found["Crit"] == pytest.approx(0.83 * (10 - 2.1))


def test_a_boss_resists_by_its_own_level():
    assert combat.average_resist(RULES, combat.Defender(level=83, is_boss=True), 80) == pytest.approx(15 / 525)
    assert "10% resisted" not in steps(pet("worm"), "acid_spit")


def test_a_ghoul():
    assert (stats(GHOUL).primary("strength").value, value(GHOUL, "attack_power")) == (1591, 4042)
    assert (value(GHOUL, "melee", NO_ARMOR), value(GHOUL, "melee"), value(GHOUL, "swing_interval")) == (577, 340, 2000)
    assert (value(GHOUL, "ghoul.claw", NO_ARMOR), value(GHOUL, "ghoul.claw")) == (865, 509)
    assert value(GHOUL, "attack_power", CORE) == 2427
    assert times(log_of(GHOUL), "ghoul.claw")[:3] == [0, 1, 2]


def test_the_shadowfiend_takes_spell_power_as_weapon_damage():
    fiend = pet("shadowfiend", spell_power=2805)
    assert value(fiend, "attack_power") == 418
    assert value(fiend, "melee") == tuple(int((weapon + 841 + 418 / 14) * 2) for weapon in (240, 400))


@pytest.mark.parametrize("family", ["shadowfiend", "treants", "bloodworms", "army_of_the_dead", "spirit_wolves"])
def test_all_but_the_wolves_swing_every_two_seconds_and_none_inherits_hit(family):
    assert value(pet(family), "swing_interval") == (1500 if family == "spirit_wolves" else 2000)
    assert shares(pet(family, hit_pct=17)) == shares(pet(family))


def test_inherited_stats_come_after_percentages():
    kings = {"pet.buffs": ["blessing_of_kings"]}
    assert stats(GHOUL, kings).primary("strength").value == int(331 * 1.1 + 1260)


def test_all_agility_gives_armor():
    assert stats(pet("felguard")).armor.value == 14_033 + 2 * 90


@pytest.mark.parametrize(
    ("family", "weapon"), [("felhunter", (247, 380)), ("succubus", (375, 549)), ("felguard", (329, 495))]
)
def test_a_demons_weapon(family, weapon):
    assert stats(pet(family)).weapon == weapon


@pytest.mark.parametrize(("glyphs", "share"), [([], 0.31), (["feral_spirit"], 0.61)])
def test_the_wolves_take_buffs(glyphs, share):
    wolves = pet("spirit_wolves", attack_power=5000, glyphs=glyphs)
    assert value(wolves, "attack_power", {"pet.buffs": ["battle_shout"]}) == 24 + round(5000 * share) + 550


@pytest.mark.parametrize(
    ("family", "owner", "name"),
    [
        ("felguard", {"glyphs": ["felguard"]}, "Glyph of Felguard"),
        ("felguard", {"crit_pct": 30, "talents": {"improved_demonic_tactics": 3}}, "Improved Demonic Tactics"),
        ("cat", {"stamina": 1000, "talents": {"hunter_vs_wild": 3}}, "Hunter vs. Wild"),
    ],
)
def test_what_has_no_script_does_nothing(family, owner, name):
    assert load(pet(family, **owner)).packed == load(pet(family)).packed
    assert any(
        note.startswith("No effect") and name.lower()[:9] in note.lower() for note in notes(pet(family, **owner))
    )


@pytest.mark.parametrize(("rules", "factor"), [("trinitycore", 1.8), ("azerothcore", 2.028)])
def test_the_imps_talents(rules, factor):
    imp = pet("imp", talents={"improved_imp": 3, "empowered_imp": 3}, glyphs=["imp"])
    assert value(imp, "firebolt", {"rules": rules}) == (int(203 * factor), int(227 * factor))


@pytest.mark.parametrize(("rank", "kept"), [(9, 1), (8, 0.75), (7, 0.25), (6, 0)])
def test_an_outgrown_rank_loses_spell_power(rank, kept):
    given = {"pet.ranks.firebolt": rank}
    low, _ = value(pet("imp"), "firebolt", given | {"pet.spell_power": 1000})
    assert low - value(pet("imp"), "firebolt", given)[0] == int(714 * kept)


@pytest.mark.parametrize(("rules", "cooldown_s"), [("trinitycore", 70), ("azerothcore", 64)])
def test_bestial_wrath_returns(rules, cooldown_s):
    cat = pet("cat", talents={"bestial_wrath": 1, "longevity": 3}, glyphs=["bestial_wrath"])
    assert times(log_of(cat, {"rules": rules}), "bestial_wrath")[1] == cooldown_s


def test_acid_spit_stays_at_one_stack():
    changes = aura_changes(log_of(pet("worm")), "acid_spit")
    assert {stacks for _, stacks in changes} == {0, 1}
    assert changes[1][0] - changes[0][0] == 30


@pytest.mark.parametrize(("stacks", "is_cast"), [(2, True), (3, False)])
def test_a_stronger_rival_blocks_autocast(stacks, is_cast):
    sunder = {"events": [{"apply": "sunder_armor", "stacks": stacks}], "fight.length_s": 29}
    assert bool(times(log_of(pet("worm"), sunder), "acid_spit")) == is_cast


def test_the_imp_regains_nothing_while_it_casts():
    assert times(log_of(pet("imp"), {"fight.length_s": 45}), "firebolt") == [2.5 * cast for cast in range(1, 17)]
    assert stats(pet("imp")).resource_per_tick.value == 90


def test_coefficients_are_assumed_until_a_server_gives_them():
    def is_noted(scenario, overrides=None):
        return any("spell_bonus_data" in note for note in notes(scenario, overrides))

    assert is_noted(CAT)
    assert not is_noted(CAT, {"tuning.rules.coefficients_from_server": True})
    assert not is_noted(CAT, CORE)
    assert not is_noted(GHOUL)  # A weapon strike has none.


@pytest.mark.slow
def test_each_difference_is_priced():
    ranking = petbalance.rules(CAT, timelines=64, overrides=CORE | COBRA_REFLEXES | {"owner.hit_pct": 8})
    priced = str(ranking.to_dict())
    for switch in ("attack_table", "inherited_hit", "cobra_reflexes", "sp_coefficient", "inheritance", "all rules"):
        assert f"{switch}: trinitycore" in priced
