"""What the workbench makes of a sweep. These need no browser."""

import pytest

import petbalance
from petbalance.bench.library import Library, cell_name
from petbalance.jobs.game import load_game

SWEEP = {"extends": "cat", "fight": {"length_s": 10}, "sweep": {"timelines": 2, "grid": {"pet.level": [70, 80]}}}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "patch.toml").write_text('[tuning]\n"claw.min" = "*0.5"')
    (tmp_path / "server.sql").write_text("UPDATE pet_levelstats SET str = 900 WHERE creature_entry = 1;")


def opened(swept_with, opened_with):
    """The mean of a sweep's cell, and that of the scenario that the workbench opens for it."""
    sweep = petbalance.sweep(SWEEP, "sweep", report=False, **swept_with)
    scenario = Library(None, ["sweep"], load_game(**opened_with)).scenario(cell_name(0, 1))
    return sweep.cells["pet_dps_mean"][1], petbalance.simulate(scenario, **opened_with).mean


@pytest.mark.parametrize(
    ("swept_with", "opened_with"),
    [({"patch": "patch.toml"},) * 2, ({"patch": "patch.toml"}, {}), ({"server": "server.sql"},) * 2],
)
def test_a_cell_gives_the_sweeps_own_figure(swept_with, opened_with):
    stored, again = opened(swept_with, opened_with)
    assert again == pytest.approx(stored)


@pytest.mark.parametrize(
    ("swept_with", "opened_with"),
    [({"server": "server.sql"}, {}), ({}, {"server": "server.sql"}), ({}, {"patch": "patch.toml"})],
)
def test_a_cell_of_other_data_is_refused(swept_with, opened_with):
    with pytest.raises(petbalance.ScenarioError, match="other data or tuning"):
        opened(swept_with, opened_with)


def test_a_level_whose_spread_is_not_known_in_one_gear_is_not_known():
    pytest.importorskip("bokeh")
    from petbalance.bench.live_charts import _widest_by_level

    by_kill = {"metric": "time_to_kill_s", "sweep.grid": {"pet.level": [70, 80], "pet.family": ["cat", "wolf"]}}
    sweep = petbalance.sweep(
        SWEEP, variants={"dies": {"target.health": 9}, "lives": {"target.health": 1e9}}, overrides=by_kill
    )
    assert sweep.spreads["spread_pct"].notna().any() and _widest_by_level(sweep)["spread_pct"].isna().all()
