"""A setting that is accepted acts, or the notes say that it does not."""

import pytest
from helpers import GAME
from rotations.playing import BOLT, adept

from petbalance.api.rotations import rotation
from petbalance.runtime.rotation_model import prepare
from petbalance.scenarios.game.documents import Document


def character(spec, **keys):
    return prepare(Document({"spec": spec, **keys}, "", "", GAME)).setup.player.character


def notes(spec, **keys):
    return "\n".join(rotation({"spec": spec, "fight": {"length_s": 5}, **keys}, timelines=1).provenance.notes)


@pytest.mark.parametrize(
    ("spec", "key", "value", "stat", "more"),
    [
        ("rogue/assassination", "malice.crit_pct", 15, "melee_crit_rating", 10 * 45.906),
        ("warrior/fury", "berserker_stance.crit_pct", 5, "melee_crit_rating", 2 * 45.906),
        ("priest/holy", "inner_fire.stat_flat", 0, "spell_power", -120 * 1.45),
    ],
)
def test_tuning_acts_on_what_the_bundled_stats_already_count(spec, key, value, stat, more):
    before, after = (getattr(character(spec, tuning=each).sheet, stat) for each in ({}, {key: value}))
    assert after - before == pytest.approx(more)


@pytest.mark.parametrize(("level", "power"), [(70, 0), (71, 95), (80, 120)])
@pytest.mark.slow
def test_inner_fire_gives_spell_power_from_level_71(level, power):
    bare = {"level": level, "talents": "none", "raid_buffs": False}
    lit, unlit = (character("priest/holy", tuning=each, **bare).sheet for each in ({}, {"inner_fire.stat_flat": 0}))
    assert lit.spell_power - unlit.spell_power == pytest.approx(power)


def test_what_derives_from_a_given_stat_follows_it_unless_it_is_given_too():
    bare = {"talents": "none", "raid_buffs": False}
    base = character("warrior/arms", **bare).sheet
    stats = {"strength": base.strength + 100, "agility": str(base.agility + 83.33)}
    sheet = character("warrior/arms", stats=stats, **bare).sheet
    assert sheet.attack_power == pytest.approx(base.attack_power + 200)
    assert sheet.melee_crit_rating == pytest.approx(base.melee_crit_rating + 45.906)
    assert character("warrior/arms", stats={**stats, "attack_power": 4000}, **bare).sheet.attack_power == 4000


@pytest.mark.parametrize(
    ("spec", "whole", "part", "field"),
    [
        ("rogue/assassination", "instant_poison", "instant_poison_hit", "ap_coefficient"),
        ("shaman/enhancement", "windfury_weapon", "windfury_attack", "bonus_attack_power"),
        ("mage/fire", "living_bomb", "living_bomb_explosion", "sp_coefficient"),
    ],
)
def test_tuning_by_the_name_in_the_results_reaches_the_part_that_hits(spec, whole, part, field):
    rows = character(spec, tuning={f"{whole}.{field}": 3}).abilities
    assert (getattr(rows[whole], field), getattr(rows[part], field)) == (0, 3)


@pytest.mark.slow
def test_tuning_that_cannot_act_is_named():
    tuning = {"auto_shot.weapon_pct": 200, "steady_shot.max": 999, "fireball.max": 5000, "bite.max": 999}
    assert "without this tuning: auto_shot.weapon_pct, fireball.max." in notes("hunter/survival", tuning=tuning)


def test_entries_that_are_never_pressed_are_named():
    found = notes("mage/fire", level=50, priority=["fireball", "arcane_blast", "living_bomb_explosion", "combustion"])
    assert "never used: Arcane Blast (learned at level 64), Living Bomb Explosion" in found
    assert "Deep Freeze (its talent is not in the build)" in notes("mage/fire", priority=["deep_freeze"])
    assert "never used" not in notes("mage/fire")


def test_upkeep_that_replaces_itself_is_named():
    assert "Water Shield and Lightning Shield replace each other" in notes("shaman/restoration")
    assert "replace each other" not in notes("warrior/fury")


def test_an_illegal_pet_is_named():
    found = notes("hunter/survival", pet={"family": "devilsaur", "talents": {"call_of_the_wild": 1}})
    assert "Devilsaur is exotic" in found and "Call of the Wild needs" in found
    assert "Illegal" not in notes("hunter/survival", pet={"family": "cat", "talents": "2100003130003010101"})


def test_an_own_ability_is_counted_even_if_it_is_named_like_a_raid_buff():
    def counted(*names):
        scenario = adept(dict.fromkeys(names, BOLT), raid_buffs=True)
        return {name for name in prepare(Document(scenario, "", "", GAME)).counted if name.startswith("raid_")}

    assert counted("raid_bolt", "raid_bloodlust") == {"raid_bolt", "raid_bloodlust"}
    assert counted("bolt") == set()
