"""Cooldowns and the resource over time, which come from replaying a run's first timelines."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import NO_CLAW, NO_RAKE, load, run
from matplotlib.figure import Figure

import petbalance
from petbalance.kernels import timeline
from petbalance.kernels import vocabulary as v
from petbalance.runtime import engine
from petbalance.scenarios.timeline.gauge import with_gauge

BLOODLUST = {"fight.length_s": 100, "events": [{"at_s": 20, "apply": "bloodlust"}]}


def drawn(result, chart):
    return result.plot(chart, Figure().add_subplot())


@pytest.mark.parametrize("scenario", ["bm-raid", "hunter-bm", "solo-pulls", {"pet": {"family": "imp"}}], ids=str)
def test_the_gauge_leaves_the_fight_as_it_was(scenario):
    setup = load(scenario)
    gauged = with_gauge(setup.packed, setup.pet.state.pool, every_ms=250)
    plain, watched = (timeline.run_batch(engine.plan_of(packed), 5, 0, 16) for packed in (setup.packed, gauged.packed))
    assert watched.tallies[timeline.TALLIES.index("casts"), gauged.reading] > 1000
    assert np.array_equal(watched.damage[: gauged.reading], plain.damage)


def test_a_full_plan_goes_without_a_gauge():
    packed = load("cat").packed
    full = packed._replace(tables=packed.tables | {"abilities": packed.tables["abilities"][:1] * v.MAX_ABILITIES})
    assert with_gauge(full, 0, every_ms=250) == (full, v.NONE)


def test_the_resource_is_read_between_casts_too():
    """One cast empties the bar at the pull, and 5 focus a second fill it again."""
    dump = {"cost": 100, "cooldown_s": 300, "min": 1, "max": 1}
    family = {"like": "cat", "abilities": ["dump"], "resource_tick_s": 1, "resource_per_tick": 5}
    result = run({"abilities.dump": dump, "families.slow": family, "pet.family": "slow", "pet.autocast": {}})
    focus = result.replays.resource.set_index("start_s")["mean"]
    assert focus.to_numpy() == pytest.approx(np.minimum(5 * focus.index, 100), abs=0.5)
    assert len(focus) == 30


def test_a_pet_that_is_put_away_has_no_resource_meanwhile():
    result = petbalance.simulate("solo-pulls", timelines=8)
    last_swing_s = petbalance.trace("solo-pulls").events.query("name == 'melee'")["time_s"].max()
    assert last_swing_s <= result.replays.resource["end_s"].max() < result.over_time["end_s"].max()


def test_bloodlust_is_marked_when_it_is_up():
    result = run(BLOODLUST, timelines=100)
    assert result.replays.timelines == 32
    assert result.replays.cooldowns.to_numpy().tolist() == [["bloodlust", 20, 60, 100]]
    ax = drawn(result, "over_time")
    assert [label.get_text() for label in ax.get_yticklabels(minor=True)] == ["Bloodlust"]
    strip = ax.collections[1].get_paths()[0].vertices[:, 0]
    assert (strip.min(), strip.max()) == (20, 60)
    assert "first 32 timelines" in ax.texts[0].get_text()


def test_cooldowns_add_up_to_the_uptimes_of_the_same_timelines_and_leave_out_procs():
    result = petbalance.simulate("bm-raid", timelines=32)
    stretches = result.replays.cooldowns
    up_s = ((stretches["end_s"] - stretches["start_s"]) * stretches["up_pct"] / 100).groupby(stretches["aura"]).sum()
    assert set(up_s.index) == {"bloodlust", "bestial_wrath", "call_of_the_wild", "kill_command", "rabid"}
    assert up_s.to_numpy() == pytest.approx(result.auras.loc[up_s.index, "uptime_s"], abs=2)


def test_a_run_replays_nothing_until_it_is_asked(monkeypatch):
    logged = []
    run_batch = timeline.run_batch

    def counting(*arguments, **options):
        logged.append(bool(options.get("log_capacity")))
        return run_batch(*arguments, **options)

    monkeypatch.setattr(timeline, "run_batch", counting)
    result = run(NO_CLAW, NO_RAKE, timelines=3)
    result.to_dict()
    assert not any(logged)
    assert (pickle.loads(pickle.dumps(result)).replays.resource["mean"] == 100).all()
    assert sum(logged) == 3


def test_replays_are_stored(tmp_path, monkeypatch):
    monkeypatch.setattr("petbalance.reports.common.pictures.Picture.png", lambda self: b"")
    result = run(BLOODLUST, timelines=10)
    loaded = petbalance.load(result.save(tmp_path))
    assert (tmp_path / "resource_over_time.png").exists()
    assert (loaded.replays.timelines, loaded.replays.resource_cap) == (10, 100)
    pd.testing.assert_frame_equal(loaded.replays.cooldowns, result.replays.cooldowns)
    assert list(drawn(loaded, "resource_over_time").lines[0].get_ydata()[:-1]) == list(result.replays.resource["mean"])


def test_a_result_stored_without_replays_is_drawn_without_them():
    result = petbalance.load(Path(__file__).parents[1] / "samples" / "result-format-1.parquet")
    assert result.replays is None
    assert not drawn(result, "over_time").get_yticklabels(minor=True)
    with pytest.raises(ValueError, match="no chart 'resource_over_time'"):
        drawn(result, "resource_over_time")
