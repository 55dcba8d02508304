"""Outcome rates and mean damage against closed forms, with bounds in standard errors."""

import math

import pytest
from helpers import NO_RAKE, assert_share, run

TIMELINES = 20_000
LONG = {"fight.length_s": 300, "pet.crit_pct": None, "target.block_value": 0} | NO_RAKE
CORE, FRONT = {"rules": "azerothcore"}, {"pet.position": "front"}
OUTCOMES = ("misses", "dodges", "parries", "blocks", "glances", "crits", "hits")


@pytest.mark.parametrize(
    ("changes", "swing_pct", "claw_avoided_pct"),
    [
        ({}, (0, 0, 0, 0, 0, 4.4, 95.6), (0, 0, 0)),
        (FRONT, (0, 0, 0, 0, 0, 4.4, 95.6), (0, 0, 0)),
        (CORE, (8, 6.45, 0, 0, 25, 4.4, 56.15), (8, 6.45, 0)),
        (CORE | FRONT, (8, 6.45, 14, 5.6, 25, 4.4, 36.55), (8, 6.45, 14)),
        (CORE | {"target.level": 80}, (5, 5, 0, 0, 0, 5, 85), (5, 5, 0)),
        (CORE | FRONT | {"target.level": 82}, (6, 5.4, 0, 5.4, 20, 4.6, 58.6), (6, 5.4, 0.4)),
        (
            CORE | FRONT | {"target.level": 81, "target.humanoid": True},
            (5.5, 5.2, 5.2, 5.2, 15, 4.8, 59.1),
            (5.5, 5.2, 5.2),
        ),
        (CORE | {"pet.level": 60}, (8, 5.6, 0, 0, 25, 4.4, 57), (8, 5.6, 0)),
        # 7.5% hit gives 7 hit and 24 expertise, which stops a boss dodging swings but not specials.
        (CORE | {"owner.hit_pct": 7.5}, (1, 0, 0, 0, 25, 4.4, 69.6), (1, 0.45, 0)),
        # Whatever passes 100% is cut off the end.
        (CORE | {"pet.crit_pct": 100}, (8, 6.45, 0, 0, 25, 60.55, 0), (8, 6.45, 0)),
    ],
)
@pytest.mark.slow
def test_outcome_rates(changes, swing_pct, claw_avoided_pct):
    abilities = run(LONG, changes, timelines=TIMELINES).abilities
    for name, percentages in (("melee", swing_pct), ("claw", claw_avoided_pct)):
        row = abilities.loc[name]
        assert row[list(OUTCOMES)].sum() == pytest.approx(row["casts"])
        for outcome, percent in zip(OUTCOMES, percentages, strict=False):
            assert_share(row[outcome], row["casts"], percent / 100, TIMELINES)
    assert abilities.loc["claw", "glances"] == 0


@pytest.mark.parametrize(
    ("changes", "swing_factor", "claw_factor"),
    [({}, 1.044, 1.044), (CORE, 0.8245, 0.893142), (CORE | FRONT, 0.6845, 0.746982)],
)
def test_mean_damage_factor(changes, swing_factor, claw_factor):
    # A swing of 480 and a Claw of 297, which no outcome rounds.
    result = run(LONG, changes, {"target.armor": 0, "switches.damage_rolls": "simplified"}, timelines=TIMELINES)
    for name, expected in (("melee", 480 * swing_factor), ("claw", 297 * claw_factor)):
        per_cast = result.timelines[f"damage.{name}"] / result.abilities.loc[name, "casts"]
        assert abs(per_cast.mean() - expected) < 4 * per_cast.sem()


def test_the_share_check_catches_a_wrong_table():
    row = run(LONG, CORE, {"tuning.rules.boss_dodge_pct": 6}, timelines=TIMELINES).abilities.loc["melee"]
    with pytest.raises(AssertionError):
        assert_share(row["dodges"], row["casts"], 0.0645, TIMELINES)


def test_a_special_is_blocked_on_a_roll_of_its_own():
    result = run(
        LONG, CORE, FRONT, {"switches.damage_rolls": "simplified", "target.block_value": 100}, timelines=TIMELINES
    )
    row, landed = result.abilities.loc["claw"], 1 - 0.2845
    assert_share(row["blocks"], row["casts"], landed * 0.044 * (1 - 0.044), TIMELINES)
    per_cast = result.timelines["damage.claw"] / row["casts"]
    assert abs(per_cast.mean() - landed * (175 * 1.044 - 100 * 0.044)) < 4 * per_cast.sem()


def test_mean_and_spread_of_rolled_swings():
    swings = {"pet.autocast.claw": False, "target.level": 80, "target.armor": 0}
    result = run(LONG, CORE, swings, timelines=TIMELINES)
    rolls = range(453, 507)  # From floor((60 + 2000 / 7) * 1.3125) to the same with 100.
    mean, square = sum(rolls) / len(rolls), sum(roll**2 for roll in rolls) / len(rolls)
    stdev = math.sqrt(151 * (square * (0.85 + 4 * 0.05) - (mean * 0.95) ** 2)) / 300
    assert abs(result.mean - 151 * mean * 0.95 / 300) < 4 * result.stderr
    assert abs(result.stdev - stdev) < 4 * stdev / math.sqrt(2 * TIMELINES)


def test_crit_comes_from_auras_and_never_from_the_owner_or_agility():
    rich = {"owner.ranged_attack_power": 9000, "pet.buffs": ["horn_of_winter", "leader_of_the_pack", "rampage"]}
    row = run(LONG, rich, timelines=TIMELINES).abilities.loc["melee"]
    assert_share(row["crits"], row["casts"], 0.094, TIMELINES)
