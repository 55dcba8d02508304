"""The arena's rules, read off single matches, and what must hold of every match."""

import csv
from itertools import combinations_with_replacement, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from arena.fights import CLASSES, CLOSE, NO_CRITS, STURDY, Match, model
from helpers import assert_share
from hypothesis import given, settings
from hypothesis import strategies as st

import petbalance
from petbalance.runtime.arena_model import ArenaModel
from petbalance.scenarios.arena import rows
from petbalance.scenarios.inputs.names import folded

NO_PET = {"team1_warlock_pets": ["none"]}
GAME_TABLE = Path(__file__).with_name("game_numbers.csv")  # Figures of arenasim-prototype at commit 61d0b50.


def test_every_ability_has_the_games_numbers():
    ours = {folded(name): row for name, row in rows.bundled().abilities.items()}
    same = ("cost", "cast_s", "cooldown_s", "gcd_s", "heal_min", "heal_max", "channel_s", "self_heal")
    fields = {name: name for name in same} | {"heal_sp_coef": "heal_coefficient", "tick_interval_s": "tick_s"}
    fields |= {
        "interrupt_lockout_s": "lockout_s",
        "projectile_yd_per_s": "yards_per_s",
        "aura_duration_s": "duration_s",
    }
    for game in csv.DictReader(GAME_TABLE.read_text("utf-8").splitlines()):
        row = ours[folded(game["ability"])]
        assert all(getattr(row, field) == float(game[column]) for column, field in fields.items() if game[column]), game
        assert row.breaks_above == (float(game["breaks_above_damage"]) if game["breaks_above_damage"] else None)
        assert float(game["range_yd"]) in (row.range_yd, row.heal_range_yd, 0)
        if game["damage_stat"]:
            coefficient = getattr(row, f"{game['damage_stat']}_coefficient")
            assert (row.damage_min, row.damage_max, coefficient) == tuple(
                float(game[f"damage_{x}"]) for x in ("min", "max", "coef")
            )


def test_the_countdown_has_free_buffs_and_nothing_else():
    match = Match("Priest+Warrior+Mage", "Mage", {"priest.resource_max": 0})
    early = match.events.query("time_s < 10")
    assert set(early["event"]) == {"use", "gain"}
    assert len(early.query("event == 'gain' and other == 'Power Word: Fortitude'")) == 3


def test_a_warrior_charges_then_strikes_with_buffed_attack_power_and_a_full_bar():
    match = Match("Warrior", "Paladin", NO_CRITS | STURDY | {"hammer_of_justice.cost": 1000}, max_duration_secs=40)
    mine = match.where("use", source="Team 1 Warrior")["ability"].tolist()
    assert [name for name in mine if name != "Pummel"][:5] == [
        "Battle Shout",
        "Charge",
        "Rend",
        "Mortal Strike",
        "Heroic Strike",
    ]
    assert match.first("fade", other="Charge").time_s - match.first("gain", other="Charge").time_s == pytest.approx(
        22.5 / 20, abs=0.05
    )
    hits = match.where("damage", source="Team 1 Warrior").groupby("ability")["amount"]
    reduced = {"Melee": 12 * 0.9, "Heroic Strike": 18 * 0.9, "Rend": 8 * 0.9}  # By Devotion Aura.
    assert {name: hits.max()[name] for name in reduced} == pytest.approx(reduced)
    assert 65 * 0.9 <= hits.min()["Mortal Strike"] <= hits.max()["Mortal Strike"] <= 75 * 0.9


def test_ticks_start_one_interval_in_and_end_at_expiry():
    match = Match("Warlock", "Mage", STURDY, **NO_PET)
    start_s = match.first("gain", other="Corruption").time_s
    assert np.subtract(match.times("damage", ability="Corruption")[:6], start_s) == pytest.approx([3, 6, 9, 12, 15, 18])
    assert match.first("fade", other="Corruption").time_s == pytest.approx(start_s + 18)


def test_crits_come_at_their_chance_and_double_damage():
    result = petbalance.arena({"team1": ["Rogue"], "team2": ["Warrior"]}, matches=1000)
    swings = result.abilities.set_index(["unit", "ability"]).loc["Team 1 Rogue", "melee"]
    assert_share(swings["crits"], swings["casts"], 0.10, 1000)
    amounts = Match("Rogue", "Warrior", STURDY).where("damage", source="Team 1 Rogue", ability="Melee")
    assert amounts.groupby("mark")["amount"].unique().map(list).to_dict() == {"": [10], "crit": [20]}


def test_a_bolt_flies_and_its_slows_multiply():
    match = Match("Mage", "Warrior", STURDY | {"warrior.speed": 0})
    flight_s = match.first("damage", ability="Frostbolt").time_s - match.first("use", ability="Frostbolt").time_s
    assert flight_s == pytest.approx(40 / 35, abs=0.03)
    tuning = STURDY | {
        "mage.speed": 0,
        "frostbolt.range_yd": 100,
        "frostbolt.duration_s": 60,
        "frostbolt.yards_per_s": 0,
    }
    before, after = (
        Match("Mage", "Warrior", tuning, max_duration_secs=end).units.loc["Team 2 Warrior", "x"] for end in (3.2, 4.2)
    )
    assert before - after == pytest.approx(5 * 0.7**2, rel=0.01)


def test_absorbs_go_oldest_first_and_do_not_break_control():
    match = Match("Mage+Priest", "Rogue", STURDY | NO_CRITS, team2_kill_target=0)
    assert match.where("fade", target="Team 1 Mage").query("other != 'Weakened Soul'")["other"].iloc[0] == "Ice Barrier"
    tuning = STURDY | {"power_word_shield.absorb": 100, "priest.resource_max": 0}
    match = Match("Mage+Priest", "Warrior+Priest", tuning | CLOSE, team1_cc_target=1, team1_kill_target=0)
    assert not match.times("break", other="Polymorph")
    match = Match("Mage+Warlock", "Warrior+Priest", tuning | CLOSE, team1_cc_target=1, team1_kill_target=0)
    hits = match.where("damage", target="Team 2 Priest").query(
        "time_s > @match.first('gain', other='Polymorph').time_s"
    )
    assert hits["amount"].iloc[0] == 0
    assert match.first("break", other="Polymorph").time_s == pytest.approx(
        hits.query("amount > 0")["time_s"].iloc[0], abs=0.02
    )


def test_frost_nova_roots_until_35_is_lost_and_the_mage_flees():
    match = Match("Mage", "Warrior", STURDY | NO_CRITS | {"frostbolt.speed_pct": 0})
    rooted_s, freed_s = match.first("gain", other="Frost Nova").time_s, match.first("break", other="Frost Nova").time_s
    lost = match.where("damage", target="Team 2 Warrior").query(f"{rooted_s} <= time_s <= {freed_s}")["amount"]
    assert lost.iloc[:-1].sum() <= 35 < lost.sum()
    later = Match("Mage", "Warrior", match.model.arena.config.tuning, max_duration_secs=rooted_s - 10 + 1)
    assert later.distance("Team 1 Mage", "Team 2 Warrior") > 6


def test_control_ends_a_cast_and_the_controlled_do_not_interrupt():
    match = Match(
        "Rogue+Paladin",
        "Mage",
        STURDY | {"kick.cost": 1000, "frostbolt.cast_s": 20, "polymorph.cost": 1000, "mage.nova_within_yd": 0},
        team1_rogue_openers=["CheapShot"],
        team1_kill_target=0,
    )
    assert match.first("use", source="Team 1 Rogue").ability == "Cheap Shot"
    assert set(match.times("cancel", source="Team 2 Mage")) & set(
        match.times("gain", target="Team 2 Mage", mark="control")
    )
    match = Match(
        "Warlock",
        "Warrior",
        STURDY | {"fear.cooldown_s": 0, "fear.breaks_above": 1e6, "pummel.range_yd": 100},
        **NO_PET,
    )
    for start_s in match.times("gain", other="Fear"):
        assert not [time_s for time_s in match.times("use", source="Team 2 Warrior") if start_s <= time_s < start_s + 8]
    assert match.times("gain", other="Fear") and match.times("interrupt")


def test_divine_shield_clears_and_blocks_harm_and_halves_damage():
    match = Match(
        "Warlock",
        "Paladin",
        NO_CRITS | {"paladin.shield_below_pct": 80, "cleanse.cost": 1000, "warlock.health": 5000},
        **NO_PET,
    )
    start_s = match.first("gain", other="Divine Shield").time_s
    assert "Corruption" in set(match.where("fade", time_s=start_s)["other"])
    during = match.where("damage").query("@start_s <= time_s < @start_s + 12")
    assert (set(during["source"]), set(during.query("ability == 'Melee'")["amount"])) == ({"Team 2 Paladin"}, {4})


def test_curses_follow_the_preferences_and_have_their_effects():
    keys = NO_PET | {"team1_warlock_curse_prefs": [["Tongues", "Weakness"]]}
    match = Match(
        "Warlock", "Mage+Warrior", STURDY | NO_CRITS | {"polymorph.cost": 1000, "mortal_strike.damage_min": 25}, **keys
    )
    cursed_s = match.first("gain", other="Curse of Tongues", target="Team 2 Mage").time_s
    assert match.where("begin", ability="Frostbolt").query(f"time_s > {cursed_s}")["amount"].iloc[0] == 2.25
    cursed_s = match.first("gain", other="Curse of Weakness", target="Team 2 Warrior").time_s
    strikes = match.where("damage", ability="Mortal Strike").query(f"time_s > {cursed_s}")
    assert strikes["amount"].iloc[0] == pytest.approx(0.8 * (25 + 50))


def test_drain_life_channels_five_ticks_that_heal():
    match = Match("Warlock", "Mage", STURDY | CLOSE | {"warlock.drain_below_pct": 100, "fear.cost": 1000}, **NO_PET)
    start_s = match.first("use", ability="Drain Life").time_s
    for event in ("damage", "heal"):
        assert np.subtract(match.times(event, ability="Drain Life")[:5], start_s) == pytest.approx([1, 2, 3, 4, 5])


@pytest.mark.slow
def test_a_dispel_takes_any_eligible_aura_alike():
    tuning = CLOSE | {"curse_of_agony.gcd_s": 0, "corruption.gcd_s": 0}
    made = [Match("Warlock", "Priest", tuning, number, max_duration_secs=3, **NO_PET) for number in range(60)]
    taken = [match.first("dispel").other for match in made]
    assert set(taken) == {"Corruption", "Curse of Agony"}
    assert_share(taken.count("Corruption") / 60, 1, 0.5, 60)


def test_two_rogues_find_each_other_by_the_orbs():
    match = Match("Rogue", "Rogue")
    assert 100 < match.first("gain", other="Shadow Sight").time_s <= match.first("use", ability="Ambush").time_s < 110
    assert match.times("break", other="Shadow Sight")


def test_the_time_limit_and_a_double_kill_are_draws():
    limited = petbalance.arena({"team1": ["Priest"], "team2": ["Priest"], "max_duration_secs": 20}, matches=3).matches
    assert limited[["winner", "end_reason", "length_s"]].drop_duplicates().values.tolist() == [[0, "time_limit", 20]]
    tied = petbalance.arena(
        {"team1": ["Warrior"], "team2": ["Warrior"], "tuning": {"warrior.health": 1}}, matches=3
    ).matches
    assert tied[["winner", "end_reason"]].drop_duplicates().values.tolist() == [[0, "both_fell"]]


def lead_in_standard_errors(made, count):
    columns = made.sample(1, 0, count, threads=2).columns
    first, second = columns["team1_win"].sum(), columns["team2_win"].sum()
    return (first - second) / max(first + second, 1) ** 0.5


@pytest.mark.slow
def test_a_mirror_is_fair_over_20000_matches():
    assert abs(lead_in_standard_errors(model("Warlock+Rogue", "Warlock+Rogue"), 20_000)) < 3.5


@pytest.mark.slow
def test_every_small_mirror_is_fair_and_a_real_edge_would_show():
    teams = ["+".join(team) for size in (1, 2) for team in combinations_with_replacement(CLASSES, size)]
    leads = np.array([lead_in_standard_errors(model(team, team, max_duration_secs=120), 150) for team in teams])
    assert np.abs(leads).max() < 4
    assert abs(leads.sum()) < 3.5 * len(leads) ** 0.5
    assert abs(lead_in_standard_errors(model("Warlock", "Warlock", team2_warlock_pets=["none"]), 150)) > 4


def test_results_do_not_depend_on_threads_or_on_where_a_run_starts():
    one, three = (petbalance.arena("felhunter-vs-warrior", matches=400, threads=threads) for threads in (1, 3))
    for name in ("matches", "unit_matches", "abilities"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(three, name), check_exact=True)
    tail = model("Warlock+Priest", "Priest+Warrior").sample(1, 390, 10).columns["length_s"]
    assert tail.tolist() == one.matches["length_s"].tolist()[390:]
    assert one.log(395).length_s == tail[5]


def assert_same_stepped_finely(made, seed, count):
    skipped, fine = (ArenaModel(made.arena, skips).skirmish.batch(seed, range(count)) for skips in (True, False))
    for ours, theirs in zip(skipped, fine, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.slow
def test_skipping_idle_steps_changes_no_match():
    teams = ["Warlock+Priest", "Mage+Rogue", "Warrior+Paladin", "Rogue", "Warlock+Mage+Warrior"]
    for one, two in product(teams, repeat=2):
        assert_same_stepped_finely(model(one, two), 1, 8)


TEAMS = st.lists(st.sampled_from(CLASSES), min_size=1, max_size=3).map("+".join)
NUMBERS = {
    f"{name}.{field}": value
    for name, row in rows.all_rows(rows.bundled()).items()
    for field, value in rows.numbers(row).items()
}


@settings(max_examples=60)
@given(
    TEAMS,
    TEAMS,
    st.dictionaries(st.sampled_from(sorted(NUMBERS)), st.sampled_from([0, 0.5, 2, 10]), max_size=6),
    st.data(),
)
@pytest.mark.slow
def test_generated_matches_keep_the_invariants(team1, team2, factors, data):
    keys = {
        "max_duration_secs": data.draw(st.sampled_from([8, 15, 30, 120])),
        "random_seed": data.draw(st.integers(0, 2**64 - 1)),
    }
    keys["team1_kill_target"] = data.draw(st.sampled_from([None, *model(team1, team2).arena.teams[1].slots]))
    keys["team2_warlock_pets"] = data.draw(st.lists(st.sampled_from(["Felhunter", "Cat", "none"]), max_size=3))
    try:
        match = Match(team1, team2, {key: NUMBERS[key] * factor for key, factor in factors.items()}, **keys)
    except petbalance.ScenarioError as error:
        assert error.key.startswith(("tuning", "team1_kill_target"))
        return
    units, rules = match.units, match.model.arena.tables.rules
    assert ((units["health"] >= 0) & (units["health"] <= units["max_health"])).all()
    assert ((units["health"] == 0) == units["died_s"].notna()).all()
    assert 0 <= match.log.length_s <= keys["max_duration_secs"] + 1 / rules.steps_per_s
    assert units["damage"].sum() == pytest.approx(units["damage_taken"].sum(), rel=1e-4)
    for place, name in match.where("death")["source"].items():
        later = match.events.loc[place + 1 :]
        assert later.query(
            f"source == {name!r} and (event in ('use', 'begin', 'interrupt') or ability == 'Melee')"
        ).empty
        assert later.query(f"target == {name!r} and event in ('damage', 'heal', 'gain')").empty
    standing = {me.team for me in match.model.roster if not me.is_pet and units.loc[me.name, "health"] > 0}
    assert match.log.winner == (standing.pop() if len(standing) == 1 else 0)
    assert np.isfinite(units.drop(columns="died_s")).all(axis=None)
    assert_same_stepped_finely(match.model, keys["random_seed"], 1)
