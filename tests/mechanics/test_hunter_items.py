"""A hunter's items, DoTs, channel and waits."""

import pytest
from helpers import GAME, load

import petbalance
from petbalance.scenarios.game.catalog import Catalog

ITEM_ROWS = [name for name in GAME.spells.rows if Catalog(GAME).spell(name, 1).category == "item"]
HUNTER = {
    "rules": "classic",
    "pet": {"family": "cat"},
    "fight": {"length_s": 60},
    "target": {"level": 80, "armor": 0},
    "owner": {"ranged_attack_power": 5000, "hit_pct": 10, "weapon_min": 500, "weapon_max": 500, "mana": 100_000},
}


def run(timelines=1, **owner):
    more = owner.pop("more", {})
    return petbalance.simulate(HUNTER | {"owner": HUNTER["owner"] | owner} | more, timelines=timelines)


@pytest.mark.slow
def test_every_item_changes_the_plan_and_every_id_has_a_row():
    rotation = ["aspect_of_the_viper", "serpent_sting", "explosive_trap", "steady_shot"]
    hunter = HUNTER | {"owner": HUNTER["owner"] | {"rotation": rotation, "hit_pct": 0, "crit_pct": 20}}
    bare = load(hunter).packed
    parts = {part for name in ITEM_ROWS for part in Catalog(GAME).spell(name, 1).brings}
    assert [
        name for name in ITEM_ROWS if name not in parts and load(hunter, {"owner.buffs": name}).packed == bare
    ] == []
    facts = GAME.table("wowsims_gear")
    bonuses = {f"{name}_{pieces}pc" for name in facts["sets"].values() for pieces in (2, 4)} - set(facts["set_stats"])
    assert {*facts["items"], *facts["enchants"], *bonuses} <= set(ITEM_ROWS)


def test_a_dot_keeps_the_stats_of_its_cast():
    surge = {"auras": {"surge": {"duration_s": 1, "owner_attack_power_flat": 1000, "owner_damage_pct": 50}}}

    def sting_damage(at_s):
        events = {"events": [{"at_s": at_s, "apply": "surge"}]}
        result = run(rotation=[{"cast": "serpent_sting", "at_s": 5}], more=surge | events)
        return result.owner_abilities.loc["serpent_sting", "damage"]

    assert sting_damage(4.5) == pytest.approx(5 * (242 + 0.04 * 6000) * 1.5)
    assert sting_damage(7.5) == pytest.approx(5 * (242 + 0.04 * 5000))


def test_a_traps_ticks_lack_the_mark_and_its_blast_the_crit_of_shots():
    owner = {
        "rotation": ["explosive_trap"],
        "crit_pct": 30,
        "talents": {"lethal_shots": 5},
        "buffs": "heartseeker_scope",
    }
    setup = load(HUNTER | {"owner": HUNTER["owner"] | owner}, {"target.debuffs": "hunters_mark"})
    attacks = setup.pet.hunter_attacks
    assert attacks["explosive_trap"].hit.bonus.value == pytest.approx(550)
    assert attacks["explosive_trap_tick"].hit.bonus.value == pytest.approx(500)
    assert attacks["explosive_trap"].odds.crit.value == pytest.approx(25)
    assert attacks["auto_shot"].odds.crit.value == pytest.approx(30 + 40 / 45.906)


def test_volley_is_a_hasted_channel_on_every_target():
    more = {"rules": "azerothcore", "target": HUNTER["target"] | {"count": 3}, "fight": {"length_s": 14.9}}
    shots = run(rotation=["volley", "steady_shot"], haste_pct=20, hit_pct=20, more=more).owner_abilities
    assert (shots.loc["volley", "casts"], shots.loc["steady_shot", "casts"], shots.loc["auto_shot", "casts"]) == (
        3,
        0,
        1,
    )
    assert shots.loc["volley", "damage"] == pytest.approx(17 * 3 * (353 + 0.0837 * 5000), rel=0.01)


def test_deathbringers_will_gives_one_of_three_evenly():
    auras = run(3000, rotation=["steady_shot"], buffs="deathbringers_will").auras["uptime_s"]
    uptimes_s = [auras[f"deathbringers_will_{part}"] for part in ("agility", "crit", "power")]
    assert sum(uptimes_s) == pytest.approx(30, abs=0.05)
    stderr_s = 30 * (2 / 9 / 3000) ** 0.5
    assert uptimes_s == pytest.approx([10] * 3, abs=4 * stderr_s)


def test_a_pressed_trinket_locks_the_other():
    more = {"fight": {"length_s": 30}}
    auras = run(rotation=["steady_shot"], buffs=["wrathstone", "scale_of_fates"], more=more).auras["uptime_s"]
    assert auras["wrathstone"] == 20 and 8 < auras["scale_of_fates"] <= 10


def test_a_trinkets_agility_is_raised_by_kings_and_talents():
    owner = {"rotation": ["steady_shot"], "talents": {"lightning_reflexes": 5}, "buffs": "darkmoon_card_greatness"}
    stats = load(HUNTER | {"owner": HUNTER["owner"] | owner}, {"pet.buffs": "blessing_of_kings"}).pet.stats
    assert [gain.amount for gain in stats.owner_agility_gains] == pytest.approx([300 * 1.1 * 1.15])


def test_a_potion_before_the_pull_delays_the_other():
    more = {"fight": {"length_s": 65}}
    auras = run(rotation=["potion_of_speed"], precast={"potion_of_speed": 2}, more=more).auras
    assert auras.loc["potion_of_speed", "uptime_s"] == pytest.approx(13 + 7)


def test_lines_wait_for_a_cooldown_and_test_one():
    def casts(first, second="serpent_sting"):
        rotation = [first, {"cast": second, "refresh": True}]
        return run(rotation=rotation, more={"fight": {"length_s": 50.5}}).owner_abilities["casts"]

    # Global cooldowns of 1.5 s overrun a cooldown of 10 s by 0.5 s, unless the last of them is not begun.
    aimed = {"cast": "multi_shot"}
    assert (casts(aimed)["multi_shot"], casts(aimed | {"wait_s": 1.2})["multi_shot"]) == (5, 6)
    rotation = ["rapid_fire", {"cast": "arcane_shot", "when": "cooldown_s(rapid_fire) > 280"}]
    assert run(rotation=rotation).owner_abilities.loc["arcane_shot", "casts"] == 4
