import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import petbalance
from petbalance import ScenarioError, StorageError

FAMILIES = {"pet.family": ["cat", "wolf", "turtle"]}
ARMOR = {"target.armor": {"start": 0, "stop": 15000, "count": 16}}
SAMPLE = {"count": 16, "ranges": {"target.armor": [0, 16000], "pet.level": [73, 80]}}


def test_a_cell_is_the_run_of_its_settings(tmp_path, sweep_of, stored):
    document = sweep_of(FAMILIES | {"tuning.bite.ap_coefficient": [0, 0.2]}, timelines=2500, keep_timelines=True)
    cells = petbalance.sweep(document, tmp_path, seed=7, report=False).cells
    row = cells.iloc[3]
    assert (row["pet.family"], row["tuning.bite.ap_coefficient"]) == ("wolf", 0.2)
    settings = {"pet.family": "wolf", "tuning.bite.ap_coefficient": 0.2}
    run = petbalance.simulate(document, timelines=2500, seed=7, overrides=settings)
    expected = {"mean": run.mean, "stderr": run.stderr, "stdev": run.stdev}
    for name, value in (expected | run.percentiles[["p5", "p25", "p50", "p75", "p95"]].to_dict()).items():
        assert row[f"pet_dps_{name}"] == pytest.approx(value, rel=1e-12)
    assert row["damage.bite"] == pytest.approx(run.abilities.loc["bite", "damage"], rel=1e-12)
    assert row["damage.claw"] == 0
    assert stored(tmp_path, "timelines").query("cell == 3")["pet_dps"].tolist() == run.timelines["pet_dps"].tolist()


def test_shared_random_numbers_make_curves_smooth(sweep_of):
    cells = petbalance.sweep(sweep_of({"target.armor": {"start": 5000, "stop": 6000, "step": 100}})).cells
    steps = np.diff(cells["pet_dps_mean"])
    assert (steps < 0).all()
    assert steps.std() < cells["pet_dps_stderr"].mean() / 5


def test_threads_change_nothing_even_within_a_cell(sweep_of):
    document = sweep_of({"seed": [1, 2]}, timelines=5000)
    one, many = (petbalance.sweep(document, threads=threads).cells for threads in (1, 5))
    pd.testing.assert_frame_equal(one, many, check_exact=True)
    assert one["pet_dps_mean"].nunique() == 2


def test_a_slow_machine_takes_smaller_pieces_and_gets_the_same_cells(sweep_of, monkeypatch):
    usual = petbalance.sweep(sweep_of(FAMILIES, timelines=2500)).cells
    monkeypatch.setattr("petbalance.jobs.sweep.job.piece_size", lambda _: 96)
    pd.testing.assert_frame_equal(petbalance.sweep(sweep_of(FAMILIES, timelines=2500)).cells, usual, check_exact=True)


@pytest.mark.slow
def test_pandas_duckdb_and_polars_read_parts_with_unlike_abilities_and_failures(tmp_path, sweep_of, monkeypatch):
    duckdb, polars = pytest.importorskip("duckdb"), pytest.importorskip("polars")
    monkeypatch.setattr("petbalance.jobs.sweep.recording.save_interval_s", lambda _: 0)
    cells = petbalance.sweep(sweep_of({"pet.family": ["no such", "cat", "wolf"]}), tmp_path, report=False).cells
    assert len(list((tmp_path / "cells").iterdir())) == 3
    assert "unknown family" in cells["error"][0]
    means = cells["pet_dps_mean"].tolist()[1:]
    assert pd.read_parquet(tmp_path / "cells")["pet_dps_mean"].tolist()[1:] == means
    assert polars.read_parquet(tmp_path / "cells")["pet_dps_mean"].to_list() == [None, *means]
    query = "select pet_dps_mean, damage['bite'] from read_parquet(?) where error is null order by cell"
    rows = duckdb.execute(query, [str(tmp_path / "cells" / "*.parquet")]).fetchall()
    assert rows == [(means[0], None), (means[1], cells["damage.bite"][2])]


@pytest.mark.parametrize("method", ["sobol", "Latin hypercube"])
@pytest.mark.slow
def test_samples_fill_their_ranges_evenly(sweep_of, method):
    cells = petbalance.sweep(sweep_of(sample=SAMPLE | {"method": method})).cells
    assert sorted(cells["target.armor"] // 1000) == list(range(16))
    assert sorted(cells["pet.level"]) == sorted([*range(73, 81)] * 2)
    assert cells["error"].isna().all()


def test_unquoted_keys_steps_and_numbers_as_text(tmp_path):
    (tmp_path / "a.toml").write_text(
        "[Sweep]\ntimelines = '32'\n[Sweep.Grid]\npet.level = ['70', 80]\npet.buffs = [[], ['blessing_of_kings']]\n"
        "tuning.bite.ap_coefficient = { start = 0.1, stop = 0.3, step = 0.1 }\n"
    )
    cells = petbalance.sweep(tmp_path / "a.toml").cells
    assert cells["pet.level"].unique().tolist() == [70, 80]
    assert cells["pet.buffs"].unique().tolist() == ["none", "blessing_of_kings"]
    assert cells["tuning.bite.ap_coefficient"].unique().tolist() == [0.1, 0.2, 0.3]
    assert cells["pet_dps_mean"].nunique() == 12


def test_the_band_is_measured_from_the_median_of_like_cells(sweep_of):
    grid = {"target.armor": np.array([0, 15000]), "tuning.cat.physical_damage_pct": [0, 4, 20]}
    result = petbalance.sweep(sweep_of(grid, band_across="tuning.cat.physical_damage_pct"))
    assert result.cells["gap_pct"].tolist() == pytest.approx([100 / 1.04 - 100, 0, 120 / 1.04 - 100] * 2, abs=0.3)
    assert sorted(result.outside_band["cell"]) == [2, 5]


@pytest.mark.parametrize(
    ("table", "charts"),
    [
        ({"grid": ARMOR}, ["curves"]),
        ({"grid": FAMILIES}, ["ranking"]),
        ({"grid": ARMOR | {"pet.level": [70, 80]}}, ["curves-2", "curves", "heat-map"]),
        ({"sample": SAMPLE}, ["curves-2", "curves"]),
        ({"grid": {"pet.level": [80]}}, []),
    ],
)
@pytest.mark.slow
def test_the_report_suits_the_axes(tmp_path, sweep_of, table, charts):
    petbalance.sweep(sweep_of(**table), tmp_path)
    assert sorted(path.name for path in tmp_path.glob("*.png")) == [f"sweep-{chart}.png" for chart in charts]
    assert (tmp_path / "report.html").read_text().count("<img") == len(charts)


@pytest.mark.slow
def test_names_stay_text(tmp_path, sweep_of):
    hostile = "<script>$\\frac$ [bold]\x1b"
    variants = {hostile: {"pet.level": 70}, "_plain": {}, "broken": {"pet.family": "<script>"}}
    result = petbalance.sweep(sweep_of({"target.armor": [0, 1000]}, variants=variants) | {"name": hostile}, tmp_path)
    for page in ((tmp_path / "report.html").read_text(), result._repr_html_()):
        assert "&lt;script&gt;" in page
        assert "<script" not in page
        assert "\x1b" not in page


@pytest.mark.slow
def test_the_bundled_example_sweeps_every_family_by_level_and_gear():
    result = petbalance.sweep("families", timelines=32)
    assert result.cells["pet.family"].nunique() == 32
    assert result.cells.groupby("pet.level")["owner.ranged_attack_power"].nunique().to_dict()[80] == 3
    assert result.failed.empty
    for chart in ("heat_map", "ranking"):
        ax = Figure().add_subplot()
        assert result.plot(chart, ax) is ax
        assert len(ax.get_yticklabels()) == 32
    with pytest.raises(ValueError, match="Choose from heat_map, ranking"):
        result.plot("curves")


@pytest.mark.slow
def test_a_dry_run_checks_every_cell_and_writes_nothing(tmp_path, cli, sweep_of, written):
    file = written(
        sweep_of({"pet.level": [80, 81], "target.armor": list(range(100))}, keep_timelines=True, timelines=900)
    )
    status, output, _ = cli("sweep", file, "--out", tmp_path / "out", "--dry-run", "--json")
    estimate = json.loads(output)
    assert (status, estimate["cells"], estimate["failing"], estimate["timelines"]) == (1, 200, 100, 90_000)
    assert "pet.level" in estimate["reasons"]["100"]
    assert not (tmp_path / "out").exists()
    status, output, errors = cli("sweep", file, "--out", tmp_path / "out", "--no-report", "--json")
    assert (status, json.loads(output)["failed"]) == (1, 100)
    assert "Cell 100 failed: pet.level" in errors
    assert 0.5 < estimate["disk_bytes"] / sum(part.stat().st_size for part in tmp_path.rglob("*.parquet")) < 2
    assert "200 are done already" in cli("sweep", file, "--out", tmp_path / "out", "--dry-run")[1]


def test_python_has_the_dry_run_the_report_and_the_progress_of_the_commands(tmp_path, sweep_of, capsys, monkeypatch):
    monkeypatch.setattr("petbalance.runtime.progress._PATIENCE_S", 0)
    document = sweep_of({"pet.level": [80, 81]})
    estimate = petbalance.estimate_sweep(document, tmp_path)
    assert (estimate.cells, estimate.failing, list(estimate.reasons)) == (2, 1, [1])
    assert list(tmp_path.iterdir()) == []
    unstored = petbalance.sweep(document)
    assert capsys.readouterr() == ("", "")
    with pytest.raises(StorageError, match="not stored"):
        unstored.write_report()
    petbalance.sweep(document, tmp_path, report=False, progress=True)
    output, errors = capsys.readouterr()
    assert output == ""
    assert "of 2 cells (" in errors and "Cell 1 failed" in errors
    assert "1 failed" in petbalance.load(tmp_path).write_report().read_text("utf-8")


@pytest.mark.slow
def test_the_commands_report_and_check_the_band(tmp_path, cli, sweep_of, written, monkeypatch):
    monkeypatch.setattr("petbalance.runtime.progress._PATIENCE_S", 0)
    monkeypatch.setattr("petbalance.runtime.progress._SHORTEST_INTERVAL_S", 0)
    monkeypatch.setattr("petbalance.runtime.progress._LONGEST_INTERVAL_S", 0)
    file, out = written(sweep_of(FAMILIES, band_pct=0.01)), tmp_path / "out"
    status, output, errors = cli("sweep", file, "--out", out, "--no-report")
    assert status == 0
    assert "3 cells, 2 beyond 0.01% of the median family" in output
    assert re.search(r"^[\d-]+ [\d:]+ 2 of 3 cells \(66%\), [\d,]+ timelines/s, .* left$", errors, re.MULTILINE)
    assert cli("report", out, "--check")[0] == 1
    assert (out / "report.html").exists()
    assert cli("sweep", file, "--out", out, "--check", "--set", "sweep.band_pct=50", "--no-report")[0] == 0
    assert cli("sweep", file)[0] == cli("report", tmp_path)[0] == 2


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, "changes nothing"),
        ({"grid": {"target.armour": [1, 2]}}, "did you mean armor"),
        ({"gird": {}}, "did you mean grid"),
        ({"grid": {"pet.level": []}}, "from 1 to"),
        ({"grid": {"pet.level": {"start": 1, "stop": 2}}}, "either count or step"),
        ({"grid": {"pet.level": {"start": 1, "stop": 80, "step": 1e-9}}}, "longer step"),
        ({"grid": {"pet.level": range(5000), "target.armor": range(5000)}}, "over the limit"),
        ({"grid": {"timelines": [1, 2]}}, "cannot change timelines"),
        ({"grid": FAMILIES, "variants": {"a": {"Pet.Family": "cat"}}}, "two places"),
        ({"grid": FAMILIES, "band_across": "pet.level"}, "not an axis"),
        ({"grid": FAMILIES, "target_error": 0}, "greater than 0"),
        ({"sample": {"count": 4, "ranges": {"target.armor": [5, 1]}}}, "low end below"),
        ({"variants": "missing.csv"}, "cannot be read"),
        ({"variants": {"a": 1}}, "should be a table"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(tmp_path, sweep_of, table, message):
    with pytest.raises(ScenarioError, match=message):
        petbalance.sweep(sweep_of(**table), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_stored_sample_opens_whole():
    result = petbalance.load(Path(__file__).parents[1] / "samples" / "sweep-format-1")
    assert result.complete
    assert result.cells["pet.family"].tolist() == ["cat", "wolf", "no such"]
    assert result.failed["cell"].tolist() == [2]
    damage = result.cells.filter(like="damage.").sum(axis=1)
    assert (damage[:2] / 30).tolist() == pytest.approx(result.cells["pet_dps_mean"][:2].tolist())
    assert "3 cells" in result._repr_html_()


@pytest.mark.parametrize(("content", "message"), [('{"kind": "sweep", "format": 3}', "Upgrade"), ("[", "damaged")])
def test_a_newer_or_damaged_manifest_is_explained(tmp_path, content, message):
    (tmp_path / "sweep.json").write_text(content)
    with pytest.raises(StorageError, match=message):
        petbalance.load(tmp_path)
