import html
import json
import threading
import tomllib

import numpy as np
import pytest
from helpers import GAME, load

import petbalance
from petbalance import ScenarioError
from petbalance.jobs.analysis import solve
from petbalance.jobs.analysis.levelling import measuring
from petbalance.jobs.analysis.levelling.levers import Lever
from petbalance.jobs.analysis.levelling.programme import Linear, Programme
from petbalance.runtime.job import Cancelled, Context, execute

TRIO = "cat,wolf,turtle"
SMALL = {
    "fight": {"length_s": 60},
    "sweep": {"grid": {"pet.family": ["cat", "wolf", "turtle"], "pet.level": [20, 80], "gear": ["quest", "raid"]}},
}
GEAR = {"hoarded": {"level": [20, 80], "ranged_attack_power": [400, 9000], "hit_pct": 8}}


def with_grid(**axes):
    return SMALL | {"sweep": {"grid": SMALL["sweep"]["grid"] | axes}}


@pytest.mark.slow
def test_three_families_are_levelled_in_a_few_round_edits_that_another_sweep_confirms():
    found = petbalance.solve("levels", families=TRIO, spread=3)
    assert found.met and len(found.points) == 21
    assert found.to_dict()["spread_before_pct"] > 6
    assert 1 <= len(found.edits) == len(tomllib.loads(found.to_toml())["tuning"]) <= 6
    assert all(
        round(float(str(value).lstrip("*")), 2) == float(str(value).lstrip("*")) for value in found.values.values()
    )
    assert abs(found.points["level_change_pct"].mean()) < 1
    grid = {"pet.family": TRIO.split(","), "pet.level": range(20, 81, 10), "gear": ["quest", "dungeon", "raid"]}
    again = petbalance.sweep("levels", grid=grid, overrides=found.values, seed=777, timelines=500, estimator="plain")
    assert again.spreads["spread_pct"].max() < 3


@pytest.mark.slow
def test_a_tier_of_your_own_is_levelled_and_the_answer_is_a_patch(tmp_path):
    scenario = with_grid(gear=["quest", "hoarded"]) | {"gear_tiers": GEAR}
    found = petbalance.solve(scenario, spread=4)
    (tmp_path / "tuning.toml").write_text(found.to_toml())
    before, after = (petbalance.sweep(scenario, seed=5, patch=patch) for patch in (None, tmp_path / "tuning.toml"))
    assert found.met
    assert before.spreads["spread_pct"].max() > 4 > after.spreads["spread_pct"].max()


def test_a_goal_that_holds_already_needs_no_edit():
    found = petbalance.solve(SMALL, spread=50)
    assert (found.met, found.values, len(found.edits)) == (True, {}, 0)


@pytest.mark.slow
def test_an_impossible_spread_exits_1_with_the_best_and_a_reason(cli, written):
    bonuses = "--knob", "{family}.physical_damage_pct"
    status, output, _ = cli("solve", written(SMALL), *bonuses, "--spread", 0.5, "--timelines", 128, "--json")
    answer = json.loads(output)
    failing = [point for point in answer["points"] if not point["met"]]
    assert (status, answer["met"]) == (1, False)
    assert 0.5 < answer["spread_after_pct"] < 0.7 * answer["spread_before_pct"]
    assert "would widen another point" in max(failing, key=lambda point: point["after_pct"])["reason"]


def test_a_point_that_no_knob_reaches_is_not_met():
    found = petbalance.solve(SMALL, "rake.rank_6.ap_coefficient", spread=3, timelines=128)
    assert not found.met
    assert "no knob acts" in found.points.loc["level 20, quest gear", "reason"]


def test_a_point_within_noise_of_the_goal_is_not_met():
    plain = {"timelines": 32, "families": TRIO, "knobs": "bite.cost=24.99:25"}
    worst = petbalance.solve(SMALL, spread=50, **plain).points["after_pct"].max()
    found = petbalance.solve(SMALL, spread=worst + 0.01, **plain)
    assert not found.met
    assert "too near the goal" in " ".join(found.points["reason"])


@pytest.mark.slow
def test_a_new_family_is_tuned_to_the_median_and_no_other_moves():
    pounce = {"cost": 20, "cooldown_s": 8, "gcd_s": 1.5, "level": [1, 60], "min": [40, 300], "max": [50, 360]}
    own = {
        "families": {"panther": {"abilities": ["pounce", "claw"]}},
        "abilities": {"pounce": pounce | {"ap_coefficient": 0.2}},
    }
    scenario = with_grid(**{"pet.family": ["cat", "bear", "turtle", "panther"]}) | own
    found = petbalance.solve(scenario, families="panther", goal="median", tolerance=3)
    assert found.met
    assert {key.split(".")[1] for key in found.values} <= {"panther", "pounce"}
    cells = petbalance.sweep(scenario, overrides=found.values, seed=9).cells
    means = cells.pivot_table("pet_dps_mean", ["pet.level", "gear"], "pet.family")
    assert np.abs(means["panther"] / means.drop(columns="panther").median(axis=1) - 1).max() < 0.03


def test_a_family_that_is_like_another_keeps_its_own_bonus():
    scenario = with_grid(**{"pet.family": ["wolf", "jackal", "turtle"], "pet.level": [80], "gear": ["quest"]})
    scenario |= {"families": {"jackal": {"like": "wolf", "abilities": ["bite"]}}}
    found = petbalance.solve(scenario, "{family}.physical_damage_pct", spread=1.5)
    assert found.met and found.values["tuning.wolf.physical_damage_pct"] < 5
    assert found.values["tuning.jackal.physical_damage_pct"] == pytest.approx(5, abs=1)


@pytest.mark.slow
def test_a_ranked_knob_keeps_its_ranks_in_proportion():
    knob = "furious_howl.attack_power_flat"
    goal = 0.99 * petbalance.simulate("wolf", timelines=2000).mean
    at_one_point = petbalance.solve("wolf", knob, goal=goal, timelines=128)
    over_a_sweep = petbalance.solve(SMALL, knob, spread=4, timelines=128)
    for found in (at_one_point, over_a_sweep):
        ranks = load("wolf", found.values).catalog.every_rank("furious_howl")
        shares = [spell.effects["attack_power_flat"] for spell in ranks] / np.array([18, 43, 70, 120, 204, 320])
        assert shares == pytest.approx(shares[-1], rel=1e-3) and shares[-1] < 0.95


def test_a_minimum_and_a_maximum_never_cross():
    knobs = ["claw.min=50:400", "claw.max=50:400"]
    goal = 1.1 * petbalance.simulate("cat", timelines=2000).mean
    found = petbalance.solve("cat", knobs, goal=goal, timelines=128)
    assert found.met and found.values["tuning.claw.min"] <= found.values["tuning.claw.max"]
    as_far_as_they_go = petbalance.solve(SMALL, knobs, families="cat", goal=1000, timelines=128)
    assert as_far_as_they_go.values == {"tuning.claw.min": "*2.38", "tuning.claw.max": "*2.38"}


def test_it_reports_progress_and_can_be_cancelled():
    stop = threading.Event()
    stages = []
    counts = []

    def note(progress):
        stages.append(progress.detail)
        counts.append(progress.done)
        if progress.detail.endswith("searching"):
            stop.set()

    with pytest.raises(Cancelled):
        execute(solve.plan(solve.Request(scenario=SMALL, spread=3), GAME), Context(on_progress=note, cancel=stop))
    assert list(dict.fromkeys(stages)) == [
        "stage 1 of 6: as it stands",
        "stage 2 of 6: measuring the knobs",
        "stage 3 of 6: searching",
    ]
    assert counts == sorted(counts)


@pytest.mark.parametrize(
    ("scenario", "arguments", "message"),
    [
        (SMALL, {"spread": 3, "goal": 100}, "cannot be given with a goal"),
        (SMALL, {"spread": -1}, "greater than 0"),
        (SMALL, {"goal": "mean"}, '"median"'),
        (SMALL, {"knobs": "pet.level"}, "both swept and a knob"),
        (SMALL, {"knobs": "claw.base_amonts"}, "did you mean base_amounts"),
        (SMALL | {"tuning": {"claw.min": 4}}, {"knobs": ["claw.min", "claw.max"]}, "cannot be scaled"),
        (with_grid(**{"target.armor": list(range(500))}), {}, "at most 5,000"),
        ("cat", {"spread": 3}, "two or more families"),
    ],
)
def test_a_bad_question_is_explained(scenario, arguments, message):
    with pytest.raises(ScenarioError, match=message):
        petbalance.solve(scenario, **arguments)


def test_the_median_that_moves_is_said_to_be_of_the_solved_families():
    short = {"extends": "cat", "fight": {"length_s": 10}, "sweep": {"grid": {"pet.family": ["cat", "wolf", "bat"]}}}
    solution = petbalance.solve(short, goal="median", families=["cat", "wolf"], tolerance=90, timelines=32)
    assert "The median of the 2 that were solved for moves" in solution._repr_html_()
    assert "of the median of the others" in repr(solution)


def programme_of(gaps, slopes):
    """One rival that should be within 1 at each point, and levers that start at 0."""
    lever = Lever(keys=("a",), low=-9, high=9, start=0, is_factor=False, steps=(0.1,), size_per_unit=1)
    slopes = np.array(slopes, float)[:, None]
    count = slopes.shape[-1]
    linear = Linear(np.zeros(count), np.array(gaps)[:, None], slopes, None, np.ones(len(gaps)), limits_spread=False)
    return Programme(linear, [lever] * count, reach=1, holds_level=False, on_step=lambda: None)


def test_a_point_is_closed_even_if_the_others_would_be_nearer_on_average_without():
    programme = programme_of(gaps=[9, 1.5, -4], slopes=[[0], [0.1], [0.2]])
    assert programme.attainable({}, spare=0.01) == pytest.approx([8, 0, 4])


def test_only_a_point_that_costs_another_is_a_trade_off():
    programme = programme_of(gaps=[-3, 3, 3, 3, 0.5], slopes=[[1, 0], [1, 0], [0, 1], [0, 0], [0, 0]])
    assert programme.trade_offs({0: 0, 1: 0}) == [True, True, False, False, False]


@pytest.mark.slow
def test_a_goal_out_of_reach_still_closes_the_points_that_it_can_and_says_what_to_try():
    venom = {"level": [1, 60], "cost": 0, "cooldown_s": 4, "ticks": 4, "tick_interval_s": 1, "school": "nature"}
    shatter = {"level": [70], "cost": 0, "cooldown_s": 8, "min": 60, "max": 60}
    scenario = with_grid(**{"pet.family": ["asp", "bear"], "gear": ["quest"]}) | {
        "families": {"asp": {"like": "bear", "abilities": ["venom", "shatter", "claw"]}},
        "abilities": {"venom": venom | {"tick_min": [9, 1], "tick_max": [9, 1]}, "shatter": shatter},
    }
    knobs = {"venom.base_amounts": "*0.6:*1", "shatter.base_amounts": "*0.1:*1"}
    found = petbalance.solve(scenario, knobs, families="asp", goal="median", tolerance=2, timelines=128)
    assert found.points["met"].tolist() == [False, True]
    assert "widen" not in " ".join(found.points["reason"])
    assert "--knob venom.rank_1.base_amounts for level 20" in found.to_dict()["notes"][0]


def test_the_check_runs_an_unreliable_cell_longer_or_else_widens_its_margin(monkeypatch):
    proc = {"applied_by": "swing", "chance_pct": 0.2, "table": "spell", "school": "arcane", "min": 900, "max": 900}
    scenario = {
        "fight": {"length_s": 10},
        "families": {"asp": {"like": "bear", "passives": ["jackpot"]}},
        "auras": {"jackpot": proc},
        "sweep": {"grid": {"pet.family": ["asp", "bear"]}},
    }
    settled = petbalance.solve(scenario, spread=90, timelines=32)
    assert not any("interval" in note for note in settled.to_dict()["notes"])

    monkeypatch.setattr(measuring, "_MOST_TO_TRUST_A_CELL", 0)
    doubtful = petbalance.solve(scenario, spread=90, timelines=32)
    (note,) = (note for note in doubtful.to_dict()["notes"] if "interval" in note)
    assert "Asp" in note and "--timelines" in note
    plain_margin_pct = 100 * 1.96 * 2**0.5 * doubtful.table["after_stderr"].max() / doubtful.table["after"].median()
    assert doubtful.points["margin_pct"].item() == pytest.approx(3 * plain_margin_pct, rel=0.01)


@pytest.mark.slow
def test_the_terminal_gets_the_first_notes_and_the_report_gets_all(cli, tmp_path):
    short = "--set", "fight.length_s=5", "--set", "sweep.grid.pet.level=80", "--timelines", 32
    _, output, _ = cli("solve", "levels", "--spread", 90, *short, "--out", tmp_path)
    notes = json.loads((tmp_path / "solve.json").read_text("utf-8"))["notes"]
    assert f"{len(notes) - 8} more are in the report" in output
    assert html.escape(notes[-1][:20]) in (tmp_path / "report.html").read_text("utf-8")
