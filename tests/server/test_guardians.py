"""The summons of docs/summons.md: amounts worked from AzerothCore's source, and what a server's captures show."""

import math
from itertools import pairwise

import pytest
from helpers import load, notes, times
from server.worked import NO_ARMOR, shares, stats, value

import petbalance
from petbalance.scenarios.inputs.errors import ScenarioError

OWNER = {"attack_power": 5000, "spell_power": 2500, "ranged_attack_power": 5000, "strength": 1500}


def summon(family, length_s=300, pet=None, **owner):
    return {"owner": OWNER | owner, "pet": {"family": family, **(pet or {})}, "fight": {"length_s": length_s}}


def log_of(scenario, timeline=0, **more):
    return petbalance.trace(scenario | more, timeline).events


def casts(scenario, timelines=2000):
    return petbalance.simulate(scenario, timelines=timelines, threads=1).abilities["casts"]


@pytest.mark.parametrize(
    ("family", "subject", "expected"),
    [
        ("gargoyle", "spell_power", 3750),
        ("gargoyle", "gargoyle_strike", (1809, 1827)),
        ("army_of_the_dead", "attack_power", 349),
        ("army_of_the_dead", "melee", (109, 149)),
        ("bloodworms", "melee", (64, 104)),
        ("water_elemental", "spell_power", 825),
        ("water_elemental", "waterbolt", (1285, 1357)),
        ("eternal_water_elemental", "waterbolt", (1285, 1357)),
        ("mirror_image", "frostbolt", (410, 416)),
        ("mirror_image", "fire_blast", (211, 221)),
        ("treants", "attack_power", 2649),
        ("treants", "melee", (417, 577)),
        ("greater_fire_elemental", "attack_power", 8046),
        ("greater_fire_elemental", "melee", (1549, 1869)),
        ("greater_fire_elemental", "fire_blast", (610, 630)),
        ("greater_fire_elemental", "fire_nova", (1398, 1420)),
        ("greater_fire_elemental", "fire_shield", 132),
        ("greater_earth_elemental", "attack_power", 4252),
        ("greater_earth_elemental", "melee", (687, 847)),
        ("venomous_snake", "melee", (21, 27)),
        ("venomous_snake", "deadly_poison", 15),
        ("viper", "melee", (43, 55)),
        ("viper", "swing_interval", (2000, 8000)),
        ("voidwalker", "melee", (561, 704)),
        ("infernal", "attack_power", 2033),
        ("infernal", "melee", (1553, 2058)),
        ("infernal", "immolation", 546),
        ("doomguard", "melee", (503, 591)),
    ],
)
def test_a_worked_amount(family, subject, expected):
    assert value(summon(family), subject, NO_ARMOR) == expected


@pytest.mark.parametrize(
    ("family", "owner", "health", "mana"),
    [
        ("gargoyle", {"stamina": 260}, 13_380, None),
        ("treants", {"stamina": 98}, 9505, None),
        ("infernal", {"stamina": 89, "intellect": 159}, 25_921, 3618),
        ("mirror_image", {"stamina": 59, "intellect": 181}, 4202, 9624),
        ("water_elemental", {"stamina": 59, "intellect": 181}, 7688, 3175),
    ],
)
def test_measured_pools(family, owner, health, mana):
    found = stats(summon(family, **owner))
    assert found.max_health.value == health
    assert mana is None or found.resource_cap == mana


def test_a_water_elemental_regains_47_mana_while_casting_and_65_when_idle():
    found = stats(summon("water_elemental"))
    assert (found.resource_per_tick.value, found.idle_bonus_per_tick.value) == (47, 18)


@pytest.mark.parametrize(
    ("family", "subject", "owner_hit_pct", "miss_pct"),
    [
        ("army_of_the_dead", "melee", 8, 8),
        ("gargoyle", "gargoyle_strike", 4, 9),
        ("bloodworms", "melee", 5, 3),
        ("treants", "melee", 10, 4),
        ("mirror_image", "frostbolt", 10, 7),
        ("viper", "melee", 8, 8),
    ],
)
def test_inherited_hit(family, subject, owner_hit_pct, miss_pct):
    assert shares(summon(family, hit_pct=owner_hit_pct), subject)["Miss"] == miss_pct


def test_only_a_true_pet_glances():
    assert "Glance" in shares(summon("voidwalker"))
    assert not any("Glance" in shares(summon(family)) for family in ("treants", "infernal", "risen_ghoul", "doomguard"))


def test_refused_buffs_add_nothing():
    buffs = {"buffs": ["battle_shout", "blessing_of_kings"]}
    assert value(summon("infernal", pet=buffs), "attack_power") == 2033
    assert value(summon("doomguard", pet=buffs), "attack_power") > 1449


@pytest.mark.parametrize(
    ("family", "owner", "subject", "expected"),
    [
        *(("gargoyle", {"talents": {"impurity": rank}}, "spell_power", 50 * (75 + 3 * rank)) for rank in range(1, 6)),
        ("gargoyle", {"race": "orc"}, "gargoyle_strike", (1899, 1918)),
        ("army_of_the_dead", {"race": "orc", "talents": {"ravenous_dead": 3}}, "melee", (109, 149)),
        ("treants", {"talents": {"brambles": 3}}, "attack_power", 24 + 3018),
        ("treants", {"talents": {"brambles": 3}}, "melee", (531, 715)),
        ("mirror_image", {"talents": {"empowered_frostbolt": 2, "permafrost": 3}}, "frostbolt", (483, 489)),
        ("mirror_image", {"talents": {"fire_power": 5}}, "fire_blast", (232, 243)),
        ("voidwalker", {"talents": {"unholy_power": 5}}, "melee", (673, 845)),
        ("infernal", {"talents": {"unholy_power": 5}}, "melee", (1553, 2058)),
        ("viper", {"talents": {"unleashed_fury": 5}}, "melee", (43, 55)),
    ],
)
def test_which_talents_reach_a_summon(family, owner, subject, expected):
    assert value(summon(family, **owner), subject, NO_ARMOR) == expected


def test_winters_chill_counts_by_rank():
    assert shares(summon("mirror_image", hit_pct=17, talents={"winters_chill": 3}), "frostbolt")["Crit"] == 8


@pytest.mark.parametrize(
    ("family", "owner", "expected"),
    [
        ("shadowfiend", {"talents": {"veiled_shadows": 2}}, "1 for 15 s, every 180 s"),
        ("army_of_the_dead", {"talents": {"night_of_the_dead": 2}}, "8 for 40 s, every 360 s"),
        ("risen_ghoul", {"talents": {"night_of_the_dead": 1}}, "1 for 60 s, every 135 s"),
        ("water_elemental", {"talents": {"enduring_winter": 3}}, "1 for 60 s, every 180 s"),
        ("water_elemental", {"talents": {"cold_as_ice": 2}, "glyphs": ["water_elemental"]}, "1 for 45 s, every 114 s"),
        ("mirror_image", {"glyphs": ["mirror_image"]}, "4 for 29.5 s, every 180 s"),
        ("greater_fire_elemental", {"glyphs": ["fire_elemental_totem"]}, "1 for 120 s, every 300 s"),
        ("viper", {"talents": {"resourcefulness": 3}}, "4 for 15 s, every 24 s"),
    ],
)
def test_talents_change_a_summoning(family, owner, expected):
    setup = load(summon(family, **owner))
    assert setup.facts["Summoned"] == expected
    assert not any(note.text.startswith("No effect") for note in setup.notes)


def test_a_shorter_cooldown_brings_it_again():
    swings = times(log_of(summon("shadowfiend", talents={"veiled_shadows": 2})), "melee")
    assert (swings[0], swings[10], len(swings)) == (0, 180, 20)


@pytest.mark.parametrize(
    ("family", "owner", "comes"),
    [
        ("water_elemental", {"glyphs": ["eternal_water"]}, "eternal_water_elemental"),
        ("risen_ghoul", {"talents": {"master_of_ghouls": 1}}, "ghoul"),
    ],
)
def test_a_talent_or_glyph_brings_the_true_pet(family, owner, comes):
    assert load(summon(family, **owner)).packed == load(summon(comes, **owner)).packed


def test_a_gargoyle_waits_then_casts_on_its_decisions():
    ends = times(log_of(summon("gargoyle", haste_pct=25.9)), "gargoyle_strike")
    first_life = [end for end in ends if end < 180]
    decisions = [(end - 1.6 - 2) / 0.4 for end in ends]  # The cast takes 2 s / 1.25.
    assert min(first_life) >= 3.6 and max(first_life) < 32 and min(set(ends) - set(first_life)) >= 183.6
    assert decisions == pytest.approx([round(each) for each in decisions])


def test_a_gargoyles_casts_follow_from_its_chance():
    def expected(decisions_left):  # A cast takes five decisions, and must end before the gargoyle leaves.
        counts = [0.0] * 6
        for _ in range(decisions_left - 5):
            counts.append(0.8 * (1 + counts[-5]) + 0.2 * counts[-1])
        return counts[-1]

    assert casts(summon("gargoyle", 40))["gargoyle_strike"] == pytest.approx(
        expected(75), abs=4 * 0.5 / math.sqrt(2000)
    )


def test_bloodlust_does_not_hasten_a_gargoyle():
    assert log_of(summon("gargoyle", pet={"buffs": ["bloodlust"]})).equals(log_of(summon("gargoyle")))


def test_the_army_arrives_one_by_one():
    swings = times(log_of(summon("army_of_the_dead")), "melee")
    assert swings[:5] == [0, 0.5, 1, 1.5, 2] and swings[-1] == 41.5 and len(swings) == 8 * 20


def test_an_image_casts_as_measured():
    """In combat it opens with Frostbolt, and finishes nine of those and three Fire Blasts."""
    log = log_of(summon("mirror_image", 60), tuning={"mirror_image.count": 1})
    assert times(log, "frostbolt") == pytest.approx([4.2 + 3 * cast for cast in range(9)], abs=0.01)
    assert times(log, "fire_blast") == pytest.approx([10.2, 19.2, 28.2], abs=0.01)


def test_a_fire_elemental_casts_as_measured():
    """Twelve lives had 218 Fire Blasts, 75 finished Fire Novas, and 36 to 43 swings each."""
    counts = casts(summon("greater_fire_elemental", 130))
    for name, measured, stdev in (("greater_fire_elemental.fire_blast", 218, 1.2), ("fire_nova", 75, 1.6)):
        assert counts[name] == pytest.approx(measured / 12, abs=3 * stdev / math.sqrt(12))
    assert 36 <= counts["melee"] <= 43


@pytest.mark.parametrize("timeline", range(3))
def test_a_fire_blast_breaks_a_nova_and_both_restart_the_swing(timeline):
    log = log_of(summon("greater_fire_elemental", 130), timeline)
    blasts, novas, swings = (times(log, name) for name in ("greater_fire_elemental.fire_blast", "fire_nova", "melee"))
    assert 5 <= blasts[0] <= 20 and all(4 <= later - earlier <= 8.001 for earlier, later in pairwise(blasts))
    assert not [blast for blast in blasts for nova in novas if nova - 2 < blast < nova]
    assert not [swing for swing in swings for nova in novas if nova - 2 < swing < nova + 1.999]
    assert not [swing for swing in swings for blast in blasts if blast < swing < blast + 1.999]


def test_each_snake_keeps_one_swing_time():
    scenario = summon("viper", 15) | {"tuning": {"viper.count": 1, "viper.lasts_s": 100}, "fight": {"length_s": 90}}
    gaps = []
    for timeline in range(4):
        swings = times(log_of(scenario, timeline), "melee")
        gaps.append(swings[2] - swings[1])
        assert swings[-1] - swings[-2] == pytest.approx(gaps[-1]) and 2 <= gaps[-1] <= 8
    assert len(set(gaps)) == 4


def test_snakes_swing_as_often_as_uniform_times_give():
    expected = 1 + sum(min((15 / swing - 2) / 6, 1) for swing in range(1, 8))
    assert casts(summon("viper", 20))["melee"] == pytest.approx(4 * expected, abs=4 * 3 / math.sqrt(2000))


def test_each_snake_stacks_its_own_poison():
    certain = {"deadly_poison.chance_pct": 100, "snake.swing_spread_s": 0, "snake.swing_s": 3}
    log = log_of(summon("venomous_snake", 5), rules="simplified", tuning=certain, target={"level": 80})
    assert log.loc[log["event"] == "tick", "damage"].tolist() == [15] * 4 + [30] * 4


def test_two_to_four_bloodworms_come_evenly():
    scenario = summon("bloodworms", 22, melee_hits_per_s=20) | {"rules": "simplified", "target": {"armor": 0}}
    scenario["tuning"] = {"bloodworms.proc_pct_per_rank": 100, "bloodworms.returns_s": 60}
    dps = petbalance.simulate(scenario, timelines=3000, threads=1, overrides={"pet.crit_pct": 0}).timelines["pet_dps"]
    worms = (dps * 22 / (8 * 84)).round().value_counts(normalize=True).sort_index()
    assert worms.index.tolist() == [2, 3, 4]
    assert worms.tolist() == pytest.approx([1 / 3] * 3, abs=4 * math.sqrt(2 / 9 / 3000))


@pytest.mark.parametrize("rank", [1, 3])
def test_bloodworms_come_at_the_talents_rate(rank):
    scenario = summon("bloodworms", 7200, melee_hits_per_s=2, talents={"bloodworms": rank})
    cycle_s = 20 + 1 / (2 * 0.03 * rank)
    assert casts(scenario, 64)["melee"] == pytest.approx(7200 / cycle_s * 3 * 8, rel=0.015)


def test_bloodworms_state_what_they_assume():
    assumed = " ".join(notes(summon("bloodworms")))
    assert "Set owner.melee_hits_per_s" in assumed and "rank 3 of Bloodworms" in assumed
    assert "owner.melee_hits_per_s is not used" in " ".join(notes(summon("treants", melee_hits_per_s=1)))


def test_a_guardian_keeps_the_power_that_it_was_summoned_with():
    trinket = {"auras": {"trinket": {"duration_s": 10, "owner_attack_power_flat": 1000}}, "rules": "simplified"}

    def strikes(at_s):
        log = log_of(summon("gargoyle", pet={"crit_pct": 0}), events=[{"at_s": at_s, "apply": "trinket"}], **trinket)
        return log.loc[log["name"] == "gargoyle_strike"].groupby(log["time_s"] > 100)["damage"].max().tolist()

    plain, raised = 120 + 1698, 120 + math.floor(0.453 * 4500)
    assert (strikes(0), strikes(5), strikes(175)) == ([raised, plain], [plain, plain], [plain, raised])


def test_a_new_summon_comes_alive():
    scenario = summon("treants", 200) | {"incoming": [{"damage": 1e6, "at_s": 5, "melee": False}]}
    assert max(times(log_of(scenario), "melee")) > 180


@pytest.mark.parametrize(
    ("family", "name", "changed"),
    [
        ("mirror_image", "fire_blast", "fire_blast"),
        ("greater_fire_elemental", "fire_blast", "greater_fire_elemental.fire_blast"),
        ("eternal_water_elemental", "waterbolt", "eternal_water_elemental.waterbolt"),
        ("ghoul", "claw", "ghoul.claw"),
        ("risen_ghoul", "claw", "risen_ghoul.claw"),
        ("risen_ghoul", "47468", "risen_ghoul.claw"),
    ],
)
def test_a_bare_name_is_the_pets_own_spell(family, name, changed):
    assert load(summon(family), {f"tuning.{name}.cost": 7}).pet.attacks[changed].spell.cost == 7
    assert changed not in load(summon(family, pet={"autocast": {name: False}})).pet.attacks
    assert value(summon(family), name) == value(summon(family), changed)


def test_a_scenarios_own_row_keeps_a_summons_name():
    own = {"families": {"treants": {"like": "cat", "abilities": ["waterbolt"]}}, "pet": {"family": "treants"}}
    setup = load(own | {"abilities": {"waterbolt": {"cooldown_s": 5, "min": 7, "max": 7}}})
    assert setup.pet.family.has_happiness and setup.pet.attacks["waterbolt"].spell.max == 7


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"pet.family": "bloodworms", "tuning.bloodworms.count": 1}, "least_count above count"),
        (
            {"pet.family": "mirror_image", "owner.glyphs": ["mirror_image"], "tuning.mirror_image.count": 8},
            "from 1 to 8",
        ),
        ({"tuning.fire_nova.repeat_s": 20}, "repeat_max_s"),
        ({"tuning.cat.arrives_every_s": 1}, "needs lasts_s"),
        ({"pet.family": "gargoyle", "pet.level": 20}, "use 55 to 80"),
        ({"pet.family": "viper", "owner.rotation": "survival"}, "needs one hunter's pet"),
    ],
)
def test_a_mistake_is_refused(changes, message):
    with pytest.raises(ScenarioError, match=message):
        load({}, changes)


def per_summoning(scenario, **more):
    return petbalance.simulate(scenario | more, timelines=1000, threads=1).moments("damage_per_summoning").mean


def test_damage_per_summoning_is_one_lifes_damage():
    """Three treants swing 20 times each for 497."""
    rules = {"rules": "simplified", "target": {"armor": 0, "level": 80}}
    assert per_summoning(summon("treants", 400, pet={"crit_pct": 0}), **rules) == 3 * 20 * 497


def test_a_life_that_is_cut_short_counts_in_part():
    assert per_summoning(summon("treants", 195)) == pytest.approx(per_summoning(summon("treants", 100)), rel=0.01)


def test_damage_per_summoning_of_a_proc():
    """On average three worms swing 8 times each for 84."""
    rules = {"rules": "simplified", "target": {"armor": 0, "level": 80}}
    assert per_summoning(summon("bloodworms", pet={"crit_pct": 0}), **rules) == pytest.approx(3 * 8 * 84, rel=0.015)


def test_a_pet_that_stays_has_no_damage_per_summoning():
    with pytest.raises(ScenarioError, match="short-lived"):
        load(summon("voidwalker") | {"metric": "damage_per_summoning"})
