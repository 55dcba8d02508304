"""A run that is too long to keep gives the same figures and the same file."""

import json
import shutil
import tracemalloc

import pandas as pd
import pytest

import petbalance
from petbalance.reports.common import parquet
from petbalance.reports.common.pictures import Picture
from petbalance.runtime import estimates, streaming, tally

SHORT = "--set", "fight.length_s=20", "--set", "fight.length_variation_s=5"
OVERRIDES = {"fight.length_s": 20, "fight.length_variation_s": 5}


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(streaming, "KEPT_TIMELINES", tally.BAND_TIMELINES)
    monkeypatch.setattr(parquet, "GROUP_ROWS", 7000)
    monkeypatch.setattr(Picture, "png", lambda self: b"")


def numbers(document):
    """Those that do not come from a sample."""
    flat = pd.json_normalize(document).select_dtypes("number").iloc[0]
    return {key: value for key, value in flat.items() if "." in key and ".percentiles.p" not in key}


@pytest.mark.slow
def test_a_streamed_run_equals_a_kept_one(cli, tmp_path):
    streamed = json.loads(cli("run", "hunter-bm", *SHORT, "--timelines", 15_001, "--json", "--out", tmp_path)[1])
    kept = petbalance.simulate("hunter-bm", timelines=15_001, overrides=OVERRIDES)
    assert len(numbers(streamed)) > 100 and numbers(streamed) == pytest.approx(numbers(kept.to_dict()), rel=1e-11)
    assert (streamed["timelines"], streamed["percentile_timelines"]) == (15_001, 10_000)
    assert streamed["pet_dps"]["percentiles"]["p50"] == kept.timelines["pet_dps"][:10_000].median()
    assert "approximate" in streamed["notes"][0] and "approximate" in (tmp_path / "report.html").read_text("utf-8")
    stored = petbalance.load(tmp_path)
    pd.testing.assert_frame_equal(stored.timelines, kept.timelines, check_exact=True)
    assert stored.to_dict()["notes"] == kept.provenance.notes


def test_python_streams_too_and_stores_every_row_only_through_out(tmp_path):
    arguments = {"timelines": 10_100, "overrides": {"fight.length_s": 2}}
    stored = petbalance.simulate("cat", stream=True, out=tmp_path / "out", **arguments)
    assert (len(stored.timelines), stored.moments().timelines) == (10_000, 10_100)
    assert petbalance.load(tmp_path / "out").timelines.equals(petbalance.simulate("cat", **arguments).timelines)
    for streamed in (stored, petbalance.simulate("cat", stream=True, **arguments)):
        with pytest.raises(petbalance.StorageError, match="as `out`"):
            streamed.save(tmp_path / "again")
    assert not (tmp_path / "again").exists()


@pytest.mark.slow
def test_memory_does_not_grow_with_the_count(cli, tmp_path):
    def peak(count):
        tracemalloc.start()
        try:
            options = "--set", "fight.length_s=2", "--threads", 1, "--out", tmp_path, "--overwrite"
            assert cli("run", "cat", "--timelines", count, *options)[0] == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    cli("run", "cat", "--timelines", 9, "--out", tmp_path)  # Loads the libraries.
    # Both counts fill several whole batches. The bound is one more byte for each timeline.
    assert peak(600_000) - peak(300_000) < 300_000


def test_a_disk_that_is_too_small_is_refused(cli, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=10**9))
    status, _, errors = cli("run", "cat", "--timelines", 10**9, "--out", tmp_path / "out")
    assert status == 2 and "1.0 GB free" in errors and not any(tmp_path.iterdir())


@pytest.mark.parametrize(("command", "field"), [("families", "results"), ("rules", "results"), ("trace", "timeline")])
@pytest.mark.slow
def test_blocks_change_no_ranking(cli, monkeypatch, command, field):
    arguments = command, "wolf", *SHORT, "--timelines", 200, "--set", "estimator=plain", "--json"
    if command == "trace":
        arguments += ("--timeline", "median")
    whole = json.loads(cli(*arguments)[1])[field]
    monkeypatch.setattr(estimates, "_SAMPLE_TIMELINES", 128)
    parts = json.loads(cli(*arguments)[1])[field]
    if command == "trace":
        assert parts == whole
    else:
        pd.testing.assert_frame_equal(*(pd.DataFrame(rows).set_index("name").sort_index() for rows in (parts, whole)))
