"""The worked examples under the `classic` rules, and those of inheritance, talents and magic."""

import pytest
from helpers import CORE_MIDPOINTS, NO_RAKE, assert_share, events, gaps_ms, hits, load, run, ticks, times, uses

CLASSIC = {"rules": "classic"}
CLASSIC_MIDPOINTS = CLASSIC | {"switches.damage_rolls": "simplified", "switches.attack_table": "simplified"}
INHERITANCE = {
    "owner": {"ranged_attack_power": 5000, "stamina": 1500, "armor": 14000, "hit_pct": 7.5},
    "owner.talents": {"hunter_vs_wild": 3, "animal_handler": 2},
    "pet": {"family": "cat", "talents": {"wild_hunt": 2}},
    "tuning": {"cat.health_pct": 0, "cat.armor_pct": 0},
}


def close(*values):
    return pytest.approx(list(values), abs=1e-3)


@pytest.mark.parametrize(
    ("rules", "power", "stamina", "hit", "crit"),
    [("azerothcore", 2079, 1301, [7, 15, 24], 5), ("classic", 2774.2, 630, [7.5, 18.75, 24.375], 6.8002)],
)
def test_inheritance(rules, power, stamina, hit, crit):
    stats = load({"rules": rules}, INHERITANCE).pet.stats
    assert [stats.attack_power.value, stats.primary("stamina").value, stats.crit_pct("melee").value] == close(
        power, stamina, crit
    )
    assert [stats.inherited_hit_pct("melee"), stats.inherited_hit_pct("spell"), stats.expertise] == hit
    if rules == "azerothcore":
        assert (stats.spell_power.value, stats.max_health.value, stats.armor.value) == (836, 14611, 14684)
    else:
        assert (stats.max_health.value, stats.armor.value) == close(6120, 5126)


def test_claw_and_swing():
    log = events(CLASSIC_MIDPOINTS, NO_RAKE, {"pet.crit_pct": 50})
    assert sorted(set(hits(log, "claw"))) == close(218.6594, 437.3188)
    assert min(hits(log, "melee")) == pytest.approx(270.2061, abs=1e-3)
    rolled = events(CLASSIC, NO_RAKE, {"fight.length_s": 6000})
    landed = uses(rolled, "claw").query("outcome == 'hit'")["damage"]
    assert 199.3432 < landed.min() < 199.6 and 237.7 < landed.max() < 237.9756
    glances = uses(events(CLASSIC, {"switches.damage_rolls": "simplified"}), "melee").query("outcome == 'glance'")
    assert glances["damage"].iloc[0] == pytest.approx(202.6546, abs=1e-3)


def test_armor_debuffs_do_not_round():
    debuffs = {"target.debuffs": ["expose_armor", "faerie_fire"]}
    assert hits(events(CLASSIC_MIDPOINTS, NO_RAKE, debuffs), "claw")[0] / (283 * 1.3125) == pytest.approx(
        0.653162, abs=1e-6
    )


@pytest.mark.parametrize(("debuffs", "tick"), [([], 104.7375), (["mangle"], 136.1588)])
def test_kill_command(debuffs, tick):
    # The pet acts before its owner's commands, so it is held back until Kill Command is up.
    log = events(CLASSIC_MIDPOINTS, {"cooldowns": {"kill_command": 0, "rake": 1, "claw": 1}, "target.debuffs": debuffs})
    assert [hits(log, "rake")[0], *ticks(log, "rake")["damage"][:3]] == close(113.7338, tick, tick, tick)
    assert hits(log, "claw")[:3] == close(306.1232, 262.3913, 218.6594)


def test_cobra_reflexes():
    cobra = {"pet.talents.cobra_reflexes": 2}
    assert hits(events(CLASSIC_MIDPOINTS, cobra), "melee")[0] == pytest.approx(219.2623, abs=1e-3)
    assert hits(events(CORE_MIDPOINTS, cobra), "melee")[0] == 283
    assert set(gaps_ms(events(CLASSIC_MIDPOINTS, cobra))) == set(gaps_ms(events(CORE_MIDPOINTS, cobra))) == {1538}


@pytest.mark.parametrize("rules", [{}, CORE_MIDPOINTS, CLASSIC_MIDPOINTS])
def test_haste_talents(rules):
    talents = {"pet.talents.cobra_reflexes": 2, "owner.talents": {"serpents_swiftness": 5, "frenzy": 5}}
    assert set(gaps_ms(events(rules, talents, {"pet.crit_pct": 100, "target.level": 80}))) == {986}


@pytest.mark.parametrize(("position", "swing", "claw"), [("behind", 0.815002, 0.872102), ("front", 0.675002, 0.729302)])
def test_attack_table(position, swing, claw):
    setting = {"pet.position": position, "pet.crit_pct": None, "target.block_value": 0, "fight.length_s": 300}
    result = run(CLASSIC, NO_RAKE, setting, timelines=20_000)
    for name, expected in (("melee", 270.2061 * swing), ("claw", 218.6594 * claw)):
        per_cast = result.timelines[f"damage.{name}"] / result.abilities.loc[name, "casts"]
        assert abs(per_cast.mean() - expected) < 4 * per_cast.sem()


@pytest.mark.parametrize(
    ("rules", "shares", "crit"),
    [
        (CORE_MIDPOINTS, {299: 0.72892, 270: 0.18072, 240: 0.09036}, 448),
        (CLASSIC_MIDPOINTS, {247.5: 0.55, 222.75: 0.3, 198: 0.15}, 495),
    ],
)
def test_lightning_breath(rules, shares, crit):
    serpent = {"pet.family": "wind_serpent", "pet.spell_power": 600, "pet.autocast.bite": False, "fight.length_s": 1}
    dealt = (
        run(rules, serpent, timelines=40_000).timelines["damage.lightning_breath"].round(2).value_counts(normalize=True)
    )
    assert set(dealt.index) == set(shares)
    for damage, share in shares.items():
        assert_share(dealt[damage], 1, share, 40_000)
    assert run(rules, serpent, {"pet.crit_pct": 100}).timelines["damage.lightning_breath"].max() == crit


def test_high_resistance_takes_its_average():
    serpent = {"pet.family": "wind_serpent", "pet.spell_power": 30_000, "pet.autocast.bite": False, "fight.length_s": 1}
    dealt = run(CORE_MIDPOINTS, serpent, {"target.resistance": 200}, timelines=20_000).timelines[
        "damage.lightning_breath"
    ]
    assert abs(dealt.mean() - 10_090 * (1 - 215 / 615)) < 4 * dealt.sem()


def test_focus():
    minute = CLASSIC_MIDPOINTS | NO_RAKE | {"fight.length_s": 59.999, "pet.swing_s": 2.003}
    casts = times(events(minute), "claw")
    assert (casts[:7], len(casts)) == ([0, 1.6, 3.2, 4.8, 6.4, 10, 15], 15)
    disciplined = {"owner.talents.bestial_discipline": 2}
    assert len(times(events(minute, disciplined), "claw")) == 27
    assert len(times(events(NO_RAKE, {"fight.length_s": 59.999}, disciplined), "claw")) == 30


def test_a_swing_on_the_tick_delays_the_cast_that_needs_it():
    assert times(events(CLASSIC_MIDPOINTS, NO_RAKE), "claw")[5:7] == [10.05, 15]


@pytest.mark.parametrize(("rules", "cooldown_s"), [("azerothcore", 64), ("classic", 70)])
def test_bestial_wrath_with_longevity_and_its_glyph(rules, cooldown_s):
    owner = {"owner": {"talents": {"bestial_wrath": 1, "longevity": 3}, "glyphs": "Glyph of Bestial Wrath"}}
    assert times(events({"rules": rules, "fight.length_s": 100}, owner), "bestial_wrath") == [0, cooldown_s]
