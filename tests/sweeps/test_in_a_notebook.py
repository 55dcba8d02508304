import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import petbalance

SHORT = {"fight": {"length_s": 30}, "pet": {"family": "cat"}}
THREE_AXES = {"pet.family": ["cat", "wolf", "sporebat"], "pet.level": range(20, 81, 30), "gear": ["quest", "raid"]}


def test_a_grid_and_a_frame_of_variants_need_no_file():
    frame = pd.DataFrame(
        {"pet.level": [70, np.nan], "pet.buffs": ["blessing_of_kings, battle_shout", None], "notes": ["a", "b"]},
        index=["buffed", "bare"],
    )
    tables = {"buffed": {"pet.level": 70, "pet.buffs": ["blessing_of_kings", "battle_shout"]}, "bare": {}}
    grid = {"target.armor": np.array([0, 5000])}
    in_a_file = petbalance.sweep(
        SHORT | {"sweep": {"grid": {"target.armor": [0, 5000]}, "variants": tables}}, timelines=32
    )
    pd.testing.assert_frame_equal(
        petbalance.sweep(SHORT, grid=grid, variants=frame, timelines=32).cells, in_a_file.cells
    )


@pytest.mark.parametrize("is_stored", [False, True])
def test_timelines_come_as_a_frame_beside_the_swept_keys(is_stored, tmp_path):
    arguments = {"grid": {"pet.level": [70, 80]}, "timelines": 32, "report": False}
    result = petbalance.sweep(SHORT, tmp_path if is_stored else None, keep_timelines=True, **arguments)
    means = result.timelines.groupby("pet.level")["pet_dps"].agg(["mean", "size"])
    assert means["mean"].tolist() == pytest.approx(result.cells["pet_dps_mean"].tolist())
    assert means["size"].tolist() == [32, 32]
    with pytest.raises(petbalance.StorageError, match="keep_timelines"):
        _ = petbalance.sweep(SHORT, **arguments).timelines


def test_curves_on_three_axes_have_a_panel_for_each_value_of_the_third():
    result = petbalance.sweep(SHORT, grid=THREE_AXES, timelines=32)
    panels = result.plot("curves", Figure().add_subplot()).figure.axes
    assert [panel.get_title("left") for panel in panels] == ["Gear: quest", "Gear: raid"]
    drawn = sorted(y for panel in panels for line in panel.lines for y in line.get_ydata())
    assert drawn == pytest.approx(sorted(result.cells["pet_dps_mean"]))


def test_a_chart_says_what_it_averages_over():
    result = petbalance.sweep(SHORT, grid=THREE_AXES | {"target.armor": [0, 1]}, timelines=2)
    assert "Averaged over target armor." in [
        text.get_text() for text in result.plot("curves", Figure().add_subplot()).texts
    ]


def test_a_sweep_is_gated_on_its_spread(cli, written, tmp_path):
    file = written(SHORT | {"sweep": {"timelines": 32, "grid": THREE_AXES | {"pet.level": [20, 80]}}})
    arguments = "sweep", file, "--out", tmp_path / "out", "--no-report"
    worst = json.loads(cli(*arguments, "--json")[1])["spread_pct"]
    means = petbalance.load(tmp_path / "out").cells.groupby(["pet.level", "gear"])["pet_dps_mean"]
    assert worst == pytest.approx(100 * ((means.max() - means.min()) / means.median()).max())
    assert cli(*arguments, "--spread", worst + 0.01)[0] == 0
    status, output, _ = cli(*arguments, "--spread", worst - 0.01)
    assert (status, "at 1 point" in output) == (1, True)


def test_a_sweep_with_a_goal_leads_with_it_and_its_charts_say_what_they_show():
    result = petbalance.sweep(SHORT | {"sweep": {"spread_pct": 4}}, grid=THREE_AXES, timelines=32)
    assert f"A spread within 4% is not met at {len(result.too_wide)} of 6 points; 18 cells>" in repr(result)
    *tiers, goal = result.plot(ax=Figure().add_subplot()).lines
    assert (goal.get_label(), goal.get_ydata()[0]) == ("Goal 4%", 4)
    assert sorted(y for line in tiers for y in line.get_ydata()) == sorted(result.spreads["spread_pct"])
    texts = [text.get_text() for text in result.plot("ranking", Figure().add_subplot()).texts]
    assert any("bars are the range over" in text for text in texts)
