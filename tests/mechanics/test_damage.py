"""Single hits through the real kernel, against figures worked out by hand from the game's rules."""

import math

import pytest
from helpers import CORE_MIDPOINTS, NO_CLAW, NO_RAKE, aura_changes, events, hits, run, ticks, times, uses

BOTH = pytest.mark.parametrize("rules", [{}, CORE_MIDPOINTS], ids=["simplified", "azerothcore"])
HUGE_CLAW = {"tuning.claw.min": 200_000, "tuning.claw.max": 200_000, "tuning.claw.ap_coefficient": 0}
NO_FAMILY_FACTOR = {"tuning.cat.physical_damage_pct": 0}
KILL_COMMAND = {"cooldowns.kill_command": 0}
PROWL = {"pet.autocast.prowl": True}
RAKE_FIRST = {"tuning.rules.choice_at_random": False}


@BOTH
@pytest.mark.parametrize(
    ("changes", "factor"),
    [
        ({}, 0.588684),
        ({"target.armor": 10673}, 0.588003),
        ({"target.debuffs": ["sunder_armor", "faerie_fire"]}, 0.653181),
        ({"target.debuffs": ["sunder_armor", "expose_armor", "faerie_fire", "curse_of_weakness"]}, 0.653181),
        ({"pet.level": 60, "target.armor": 3750}, 0.610693),
        ({"pet.level": 40, "target.armor": 1000}, 0.791667),
        ({"target.armor": 45_000}, 15232.5 / 60232.5),
        ({"target.armor": 90_000}, 0.25),
    ],
)
def test_armor(rules, changes, factor):
    hit = hits(events(rules, HUGE_CLAW, NO_FAMILY_FACTOR, NO_RAKE, changes), "claw")[0]
    assert hit == pytest.approx(200_000 * factor, abs=1.1)


@pytest.mark.parametrize(
    ("changes", "hit", "crit"),
    [
        ({}, 175, 350),
        (CORE_MIDPOINTS | {"pet.spell_power": 600}, 175, 350),
        (NO_FAMILY_FACTOR, 167, 334),
        ({"pet.spell_power": 600}, 219, 438),
        ({"pet.spell_power": 600} | NO_FAMILY_FACTOR, 209, 418),
    ],
)
@pytest.mark.parametrize("family", ["cat", "wolf", "turtle"])
def test_claw_and_bite(family, changes, hit, crit):
    changes = {key.replace(".cat.", f".{family}."): value for key, value in changes.items()}
    setting = {"pet.family": family, "pet.crit_pct": 50, "pet.autocast.furious_howl": False, "fight.length_s": 90}
    casts = uses(events(setting, NO_RAKE, changes), "claw" if family == "cat" else "bite")
    assert set(zip(casts["outcome"], casts["damage"], strict=True)) == {("hit", hit), ("crit", crit)}


def test_core_rolls_reach_both_ends_of_the_range():
    log = events({"rules": "azerothcore", "fight.length_s": 6000}, NO_RAKE)
    landed = uses(log, "claw").query("outcome == 'hit'")["damage"]
    assert (landed.min(), landed.max()) == (159, 191)


@pytest.mark.parametrize(
    ("level", "claw", "rake", "tick"),
    [
        *((1, 5, 2, 1), (7, 5, 2, 1), (8, 10, 2, 1), (16, 14, 5, 2), (24, 19, 5, 2), (32, 25, 10, 4), (40, 31, 10, 4)),
        *((48, 42, 17, 7), (56, 51, 17, 7), (64, 65, 26, 10), (72, 110, 26, 10), (79, 110, 26, 10), (80, 143, 57, 22)),
    ],
)
def test_every_rank(level, claw, rake, tick):
    bare = {"pet.level": level, "pet.attack_power": 0, "target.armor": 0, "tuning.hunter_pet.physical_damage_pct": 0}
    log = events(CORE_MIDPOINTS, bare)
    assert (hits(log, "claw")[0], hits(log, "rake")[0], ticks(log, "rake")["damage"].iloc[0]) == (claw, rake, tick)
    assert hits(events(CORE_MIDPOINTS, bare, {"pet.family": "turtle"}), "bite")[0] == claw


def test_ranks_follow_the_owner_only_under_simplified():
    young = {"pet.level": 70, "owner.level": 80, "pet.attack_power": 0, "target.armor": 0}
    assert hits(events(young, NO_FAMILY_FACTOR), "claw")[0] == 143
    assert hits(events(CORE_MIDPOINTS, young, NO_FAMILY_FACTOR), "claw")[0] == 65


@pytest.mark.parametrize(
    ("changes", "rake", "tick", "claws"),
    [
        ({}, 91, 95, [245, 210, 175]),
        (CORE_MIDPOINTS, 91, 95, [245, 210, 175]),
        ({"pet.spell_power": 600}, 108, 124, [307, 263, 219]),
        (CORE_MIDPOINTS | {"target.debuffs": ["mangle", "trauma"]}, 118, 123, [245, 210, 175]),
    ],
)
def test_kill_command_on_rake_and_three_claws(changes, rake, tick, claws):
    log = events(KILL_COMMAND, RAKE_FIRST, changes)
    assert hits(log, "rake")[0] == rake
    assert ticks(log, "rake")[["time_s", "damage"]][:3].to_numpy().tolist() == [[3, tick], [6, tick], [9, tick]]
    assert hits(log, "claw")[:3] == claws
    assert set(hits(log, "melee")) == {283}


def test_ticks_use_no_kill_command_stack():
    assert aura_changes(events(KILL_COMMAND, NO_CLAW), "kill_command") == [(0, 3), (0, 2), (10, 1), (20, 0)]


def test_the_core_keeps_a_stack_when_a_cast_is_avoided():
    dodged = {"rules": "azerothcore", "tuning.rules.boss_dodge_pct": 100}
    assert aura_changes(events(KILL_COMMAND, dodged), "kill_command") == [(0, 3), (30, 0)]
    spent = events(KILL_COMMAND, dodged, {"switches.kill_command_stacks": "simplified"})
    assert aura_changes(spent, "kill_command") == [(0, 3), (0, 2), (1.5, 1), (3, 0)]


def test_a_fully_absorbed_special_spends_a_stack():
    shield = {"events": [{"shield": 1e6}]}
    assert aura_changes(events(KILL_COMMAND, CORE_MIDPOINTS, NO_RAKE, shield), "kill_command") == [
        (0, 3),
        (0, 2),
        (1.5, 1),
        (3, 0),
    ]
    assert aura_changes(events(KILL_COMMAND, CORE_MIDPOINTS, NO_CLAW, shield), "kill_command")[-1] == (20, 0)
    assert aura_changes(events(KILL_COMMAND, NO_RAKE, shield), "kill_command")[-1] == (3, 0)


def test_kill_command_is_learned_at_66_and_follows_its_cooldown():
    later = {"cooldowns.kill_command": 7, "fight.length_s": 130}
    assert times(events(later, {"pet.level": 66}), "kill_command") == [7, 67, 127]
    assert times(events(later, {"pet.level": 65}), "kill_command") == []


@BOTH
@pytest.mark.parametrize(
    ("happiness", "swing"),
    [
        *(("happy", 283), ("content", 227), ("unhappy", 170)),
        *((0, 170), (332_999, 170), (333_000, 227), (665_999, 227), (666_000, 283)),
    ],
)
def test_happiness_scales_swings_only(rules, happiness, swing):
    log = events(rules, RAKE_FIRST, {"pet.happiness": happiness})
    assert hits(log, "melee")[0] == swing
    assert (hits(log, "claw")[0], hits(log, "rake")[0], ticks(log, "rake")["damage"].iloc[0]) == (175, 57, 59)


@BOTH
def test_prowl_goes_to_the_first_swing_alone(rules):
    log = events(rules, PROWL, NO_RAKE)
    assert hits(log, "melee")[:3] == [424, 283, 283]
    assert hits(log, "claw")[0] == 175
    assert hits(events(rules, PROWL, {"pet.crit_pct": 100, "target.level": 80}), "melee")[0] == 848


@pytest.mark.parametrize(("level", "bonus"), [(1, 1.2), (29, 1.2), (30, 1.35), (49, 1.35), (50, 1.5)])
def test_prowl_ranks(level, bonus):
    first, second = hits(events(PROWL, {"pet.level": level, "pet.attack_power": 1e5, "target.armor": 0}), "melee")[:2]
    assert first / second == pytest.approx(bonus, abs=1e-3)


def test_core_prowl_range_and_glance():
    core = {"rules": "azerothcore", "fight.length_s": 0.5, "owner.hit_pct": 8}
    swings = run(core, PROWL, {"tuning.rules.most_glance_pct": 0}, timelines=3000).timelines["damage.melee"]
    assert (swings.min(), swings.max()) == (401, 447)
    always = {
        "tuning.rules.glance_pct": 100,
        "tuning.rules.most_glance_pct": 100,
        "switches.damage_rolls": "simplified",
    }
    assert hits(events(core, PROWL, always), "melee") == [296]


def test_prowl_survives_an_avoided_swing_unless_a_special_breaks_it():
    core = {"rules": "azerothcore", "switches.damage_rolls": "simplified", "tuning.rules.most_glance_pct": 0}
    blinded = {"auras.blind": {"hit_pct": -100, "duration_s": 1}, "events": [{"apply": "blind"}]}
    alone = (events(core, PROWL, blinded, NO_RAKE, NO_CLAW, timeline=number) for number in range(40))
    number, log = next((n, log) for n, log in enumerate(alone) if [hit > 0 for hit in hits(log, "melee")[:2]] == [0, 1])
    assert hits(log, "melee")[1] == 424
    with_claw = events(core, PROWL, blinded, NO_RAKE, timeline=number)
    assert hits(with_claw, "melee")[1] == 283
    assert aura_changes(with_claw, "prowl") == [(0, 1), (0, 0)]
    assert set(hits(with_claw, "claw")) <= {0, 175}


def test_a_fully_absorbed_swing_ends_prowl_only_under_simplified():
    setting = PROWL | NO_RAKE | NO_CLAW | {"events": [{"shield": 424}]}
    assert hits(events(setting), "melee")[:3] == [0, 283, 283]
    assert hits(events(CORE_MIDPOINTS, setting), "melee")[:3] == [0, 424, 283]


@BOTH
def test_armor_reduces_rakes_hit_but_not_its_ticks(rules):
    armored, bare = events(rules, NO_CLAW), events(rules, NO_CLAW, {"target.armor": 0})
    assert (hits(armored, "rake")[0], hits(bare, "rake")[0]) == (57, 96)
    assert set(ticks(armored, "rake")["damage"]) == set(ticks(bare, "rake")["damage"]) == {59}


@BOTH
def test_damage_taken_applies_once_to_each_part_and_is_read_at_each_tick(rules):
    wound = {"auras.wound": {"on": "target", "damage_taken_pct": 100}, "target.armor": 0}
    log = events(rules, RAKE_FIRST, wound, {"events": [{"apply": "wound", "duration_s": 7}]})
    assert (hits(log, "melee")[0], hits(log, "rake")[0], hits(log, "claw")[0]) == (960, 192, 594)
    assert ticks(log, "rake")["damage"].tolist()[:3] == [118, 118, 59]


@BOTH
def test_a_shield_takes_each_part_once_until_it_is_empty(rules):
    log = events(rules, NO_CLAW, {"events": [{"shield": 283 + 57 + 283 + 20}]})
    blows = log[log["event"] != "aura"][["name", "damage", "absorbed"]].to_numpy().tolist()
    assert blows[:5] == [["melee", 0, 283], ["rake", 0, 57], ["melee", 0, 283], ["rake", 39, 20], ["melee", 283, 0]]
    assert aura_changes(log, "shield") == [(0, 1), (3, 0)]


def test_shields_expire_are_dispelled_and_mind_their_school():
    quiet = NO_CLAW | NO_RAKE
    assert hits(events(quiet, {"events": [{"shield": 1e6, "duration_s": 3}]}), "melee")[:3] == [0, 0, 283]
    assert hits(events(quiet, {"events": [{"shield": 1e6}, {"at_s": 1, "dispel": "shield"}]}), "melee")[:2] == [0, 283]
    assert hits(events(quiet, {"events": [{"shield": 1e6, "schools": "fire"}]}), "melee")[0] == 283
    assert hits(events(quiet, {"events": [{"shield": 200}, {"shield": 200}]}), "melee")[:2] == [0, 166]


def test_an_exact_product_lands_on_its_whole_number():
    hundred = {"tuning.claw.min": 100, "tuning.claw.max": 100, "pet.attack_power": 0, "target.armor": 0}
    assert hits(events(hundred), "claw")[0] == 105


def test_totals_stay_exact_in_a_long_fight():
    result = run(
        NO_RAKE, NO_CLAW, {"fight.length_s": 14_400, "pet.attack_power": 99_999, "target.armor": 0}, timelines=1
    )
    swing = math.floor((80 + 99_999 / 7) * 1.3125)
    assert swing * 7201 > 2**26
    assert result.timelines["damage.melee"].iloc[0] == swing * 7201
