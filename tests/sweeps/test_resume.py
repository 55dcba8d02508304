import errno
import os
import random
import signal
import subprocess
import time

import pandas as pd
import pytest
from helpers import GAME

import petbalance
from petbalance import StorageError
from petbalance.jobs.sweep import job, recording
from petbalance.reports.sweep.storage import parts
from petbalance.runtime.job import Context, execute
from petbalance.runtime.pet_model import PetModel

ARMOR = {"target.armor": {"start": 0, "stop": 15000, "count": 40}}
# The command, saving every four cells, so that kills also land in the middle of writes.
EAGER = """
from petbalance import cli
from petbalance.jobs.sweep import recording, workers
recording.save_interval_s = lambda _: 0
workers._THREAD_TASK_TIMELINES = 1000
cli.main()
"""


@pytest.fixture
def eager(monkeypatch):
    monkeypatch.setattr(recording, "save_interval_s", lambda _: 0)


def run(document, out, **options):
    return petbalance.sweep(document, out, report=False, **options)


@pytest.mark.slow
def test_ten_kills_change_no_cell(tmp_path, sweep_of, written, stored, spawn, wait_until):
    grid = {"pet.family": ["cat", "wolf", "no such"], "target.armor": {"start": 0, "stop": 15000, "count": 400}}
    file, out = written(sweep_of(grid, timelines=250, keep_timelines=True)), tmp_path / "killed"
    run(file, tmp_path / "calm")
    dice = random.Random(4)
    for _ in range(10):
        before = len(parts(out))
        process = spawn("-c", EAGER, "sweep", file, "--out", out, "--threads", 1, "--no-report")
        wait_until(lambda before=before: len(parts(out)) > before, process)
        time.sleep(dice.uniform(0, 0.02))
        process.kill()
        assert process.wait() == -signal.SIGKILL
        assert not petbalance.load(out).complete
    run(file, out)
    for name in ("cells", "timelines"):
        pd.testing.assert_frame_equal(stored(out, name), stored(tmp_path / "calm", name), check_exact=True)


@pytest.mark.slow
def test_a_running_sweep_is_readable_exclusive_and_stoppable(tmp_path, sweep_of, written, stored, spawn, wait_until):
    # Quick cells first, then two that would take minutes each.
    grid = {"fight.length_s": [0.1, 0.2, 14000, 14400]}
    file, out = written(sweep_of(grid, timelines=3_000_000)), tmp_path / "out"
    process = spawn("-m", "petbalance", "sweep", file, "--out", out, "--threads", 2, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: parts(out), process)
    assert stored(out)["cell"][0] == 0
    with pytest.raises(StorageError, match="in use by another sweep"):
        run(file, out)
    process.send_signal(signal.SIGINT)
    errors = process.communicate(timeout=20)[1]
    assert process.returncode == 130
    assert "The same command will finish the rest" in errors
    assert "Traceback" not in errors


@pytest.mark.slow
def test_a_full_disk_loses_nothing(tmp_path, sweep_of, stored, monkeypatch, eager):
    document, out, flush = sweep_of(ARMOR, keep_timelines=True), tmp_path / "out", os.fsync

    def fill_up(file):
        if len(parts(out, "timelines")) == 3:  # Between a part's timelines and its summary.
            raise OSError(errno.ENOSPC, "No space left on device")
        flush(file)

    with monkeypatch.context() as patch, pytest.raises(StorageError, match=r"No space left.*same command"):
        patch.setattr(os, "fsync", fill_up)
        run(document, out, threads=1)
    assert len(parts(out)) == 2
    run(document, out, threads=2)
    run(document, tmp_path / "calm")
    for name in ("cells", "timelines"):
        pd.testing.assert_frame_equal(stored(out, name), stored(tmp_path / "calm", name), check_exact=True)


@pytest.mark.slow
def test_only_missing_and_damaged_parts_run_again(tmp_path, sweep_of, eager):
    whole = run(sweep_of(ARMOR), tmp_path, threads=1).cells
    gone, cut, *others = parts(tmp_path)
    times = [part.stat().st_mtime_ns for part in others]
    gone.unlink()
    cut.write_bytes(cut.read_bytes()[:-20])
    with pytest.raises(StorageError, match="damaged"):
        petbalance.load(tmp_path)
    pd.testing.assert_frame_equal(run(sweep_of(ARMOR), tmp_path).cells, whole)
    assert [part.stat().st_mtime_ns for part in others] == times


@pytest.mark.slow
def test_a_crashed_cell_is_recorded_and_tried_again(tmp_path, sweep_of, monkeypatch):
    sample = PetModel.sample

    def short_of_memory(model, *arguments):
        if model.provenance.scenario["target"]["armor"] == 0:
            raise MemoryError
        return sample(model, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(PetModel, "sample", short_of_memory)
        first = run(sweep_of(ARMOR), tmp_path)
    assert first.failed[["cell", "error"]].values.tolist() == [[0, "crashed: MemoryError()"]]
    pd.testing.assert_frame_equal(run(sweep_of(ARMOR), tmp_path).cells, run(sweep_of(ARMOR), None).cells)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"overrides": {"pet.level": 70}}, "scenario"),
        ({"overrides": {"sweep.grid": {"target.armor": [1, 2]}}}, "swept values"),
        ({"timelines": 65}, "timelines"),
        ({"seed": 2}, "seed"),
        ({"target_error": 1}, "target_error"),
    ],
)
@pytest.mark.slow
def test_a_changed_sweep_is_refused_until_overwritten(tmp_path, sweep_of, change, named):
    document = sweep_of({"target.armor": [0, 1, 2]})
    first = run(document, tmp_path).cells
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(StorageError, match=f"differs in its {named}"):
        run(document, tmp_path, **change)
    pd.testing.assert_frame_equal(petbalance.load(tmp_path).cells, first)
    replaced = run(document, tmp_path, overwrite=True, **change).cells
    pd.testing.assert_frame_equal(replaced, run(document, None, **change).cells)
    assert (tmp_path / "mine.txt").exists()


def test_a_sweep_resumes_only_under_its_own_game(tmp_path, sweep_of):
    def run_under(game):
        remarks = []
        request = job.Request(scenario=sweep_of(ARMOR), report=False)
        execute(job.plan(request, game), Context(out=tmp_path, on_remark=remarks.append))
        return remarks

    cheap_claw = {"spells": {"claw": {"cost": 20}}}
    run_under(GAME.overlay(cheap_claw))
    assert run_under(GAME.overlay(cheap_claw)) == ["Resuming: 40 of 40 cells are done."]
    with pytest.raises(StorageError, match="differs in its game data"):
        run_under(GAME)


@pytest.mark.parametrize("part", ["engine", "summaries"])
def test_another_engine_is_refused(tmp_path, sweep_of, monkeypatch, part):
    run(sweep_of(ARMOR), tmp_path)
    changed = job.fingerprint(GAME)._replace(**{part: "other"})
    monkeypatch.setattr(job, "fingerprint", lambda _: changed)
    with pytest.raises(StorageError, match="differs in its engine"):
        run(sweep_of(ARMOR), tmp_path)


def test_the_band_and_the_wording_may_change(tmp_path, sweep_of):
    grid = {"pet.family": ["cat", "wolf", "turtle"]}
    assert run(sweep_of(grid, band_pct=50), tmp_path).outside_band.empty
    assert len(run(sweep_of(grid, band_pct=0.001) | {"description": "Stricter"}, tmp_path).outside_band) == 2


@pytest.mark.slow
def test_other_files_and_other_sweeps_parts_are_left_alone(tmp_path, sweep_of):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(StorageError, match="--overwrite"):
        run(sweep_of(ARMOR), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    run(sweep_of(ARMOR), tmp_path / "a")
    run(sweep_of(ARMOR), tmp_path / "b", seed=2)
    stray = parts(tmp_path / "b")[0].replace(parts(tmp_path / "a")[0])
    with pytest.raises(StorageError, match="belongs to another sweep"):
        run(sweep_of(ARMOR), tmp_path / "a")
    assert stray.exists()
