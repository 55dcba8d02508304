"""Sweeps and analyses as jobs: progress, cancelling, their game, and the state of the process."""

import gc
import importlib
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from helpers import GAME

import petbalance
from petbalance.jobs.analysis import best_talents, sensitivity, solve, weights
from petbalance.jobs.sweep import dry_run, job
from petbalance.runtime import provenance
from petbalance.runtime.job import Cancelled, Context, execute

SHORT = {"fight": {"length_s": 30}, "pet": {"family": "cat", "level": 28}, "timelines": 64}
SWEEP = job.Request(scenario=SHORT | {"sweep": {"grid": {"target.armor": list(range(0, 4000, 100))}}}, report=False)
RANGES = {"target.armor": (0, 9000), "owner.hit_pct": (0, 8)}
JOBS = {
    "sweep": (job.plan, SWEEP),
    "dry run": (dry_run.plan_dry_run, SWEEP),
    "weights": (weights.plan, weights.Request(scenario=SHORT, stats="target.armor")),
    "sensitivity": (sensitivity.plan, sensitivity.Request(scenario=SHORT, ranges=RANGES, samples=16)),
    "solve": (solve.plan, solve.Request(scenario=SHORT, knobs="claw.ap_coefficient", goal=40)),
    "talents": (best_talents.plan, best_talents.Request(scenario=SHORT)),
}
ANALYSES = ["weights", pytest.param("sensitivity", marks=pytest.mark.slow), "solve", "talents"]


def planned(name, game=GAME):
    plan, request = JOBS[name]
    return plan(request, game)


def cancelling_at_first_report(reports, out=None):
    cancel = threading.Event()

    def on_progress(progress):
        reports.append(progress)
        if progress.done:
            cancel.set()

    return Context(out=out, on_progress=on_progress, cancel=cancel)


@pytest.mark.parametrize("name", ["sweep", "dry run", *ANALYSES])
@pytest.mark.slow
def test_a_job_reports_progress_and_can_be_cancelled(name):
    whole, cut_short = [], []
    execute(planned(name), Context(on_progress=whole.append))
    done = [progress.done for progress in whole]
    assert done == sorted(done)
    assert whole[-1].total in (None, done[-1])
    with pytest.raises(Cancelled):
        execute(planned(name), cancelling_at_first_report(cut_short))
    assert 0 < cut_short[-1].done < done[-1]


@pytest.mark.slow
def test_a_cancelled_sweep_keeps_its_cells_and_resumes(tmp_path):
    reports = []
    with pytest.raises(Cancelled):
        execute(planned("sweep"), cancelling_at_first_report(reports, tmp_path))
    assert len(petbalance.load(tmp_path).cells) == reports[-1].done < 40
    resumed = execute(planned("sweep"), Context(out=tmp_path))
    pd.testing.assert_frame_equal(resumed.cells, execute(planned("sweep")).cells, check_exact=True)


@pytest.mark.parametrize("name", ANALYSES)
@pytest.mark.slow
def test_an_analysis_works_on_the_game_that_it_is_given(name):
    stronger = GAME.overlay({"spells": {"claw": {"ap_coefficient": 0.5}}})
    assert planned(name, stronger).claim != planned(name).claim
    assert not execute(planned(name, stronger)).table.equals(execute(planned(name)).table)


@pytest.mark.parametrize("name", ANALYSES)
def test_an_answer_can_be_sent_to_another_process(name):
    answer = execute(planned(name))
    assert pickle.loads(pickle.dumps(answer)).to_dict() == answer.to_dict()


@pytest.mark.slow
def test_overlapping_sweeps_leave_the_interpreter_as_they_found_it():
    """The first to start is also the first to end, which a plain save and restore gets wrong."""
    before = sys.getswitchinterval(), gc.isenabled()
    first_started, second_started, first_ended = (threading.Event() for _ in range(3))

    def run(started, goes_on):
        def hold(_):
            started.set()
            assert goes_on.wait(60)

        execute(planned("sweep"), Context(on_progress=hold))

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(run, first_started, second_started)
        assert first_started.wait(60)
        second = pool.submit(run, second_started, first_ended)
        first.result()
        while_second_runs = sys.getswitchinterval(), gc.isenabled()
        first_ended.set()
        second.result()
    assert while_second_runs != before
    assert (sys.getswitchinterval(), gc.isenabled()) == before


def test_the_digest_of_a_package_follows_each_of_its_modules(tmp_path, monkeypatch):
    (tmp_path / "digested" / "inner").mkdir(parents=True)
    files = [tmp_path / "digested" / name for name in ("__init__.py", "one.py", "inner/two.py")]
    files[0].touch()
    monkeypatch.syspath_prepend(tmp_path)
    package = importlib.import_module("digested")
    digests = {provenance.source_digest(package)}
    for file in files:
        file.write_text("edited = True\n")
        digests.add(provenance.source_digest(package))
    assert len(digests) == 4
