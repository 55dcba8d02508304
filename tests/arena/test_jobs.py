"""Arena matches, rotations and the gate as jobs: planning, progress, cancelling, and the folder that they claim."""

import threading

import pytest
from helpers import GAME

from petbalance.jobs.arena import job as arena
from petbalance.jobs.rotation import gate_job, rotation_job
from petbalance.runtime.job import Cancelled, Context, execute
from petbalance.runtime.skirmish_model import Skirmish

DUEL = {"team1": ["Warlock"], "team2": ["Mage"]}
SHORT = {"fight.length_s": 5}
PROMOTED = {"tuning": {"mage.arcane.readiness": "ready"}}

# Each job's module, a request of several batches, and the progress that it ends on.
JOBS = {
    "matchup": (arena, {"config": DUEL, "matches": 150, "pet_worth": True, "threads": 2}, (300, 300, "matches")),
    "arena matrix": (arena, {"matrix": "1v1", "matches": 1, "pet_worth": True}, (46, 46, "matches")),
    "rotation": (rotation_job, {"spec": "mage/fire", "timelines": 400, "overrides": SHORT}, (400, 400, "timelines")),
    "spec matrix": (rotation_job, {"matrix": "mage/fire,mage/frost", "timelines": 2}, (4, 4, "timelines")),
    "gate": (gate_job, {"spec": "mage/fire", "levels": [10, 15]}, (2, 2, "builds")),
}


def planned(name):
    module, arguments, _ = JOBS[name]
    return module.plan(module.Request(**arguments), GAME)


@pytest.mark.slow
@pytest.mark.parametrize("name", JOBS)
def test_a_job_reports_its_progress_and_claims_what_its_result_saves(name):
    job = planned(name)
    reports = []
    result = execute(job, Context(on_progress=reports.append))
    done = [report.done for report in reports]
    assert len(done) > 1 and done == sorted(set(done))
    assert reports[-1][:3] == JOBS[name][2]
    assert job.claim == result._claim()


@pytest.mark.slow
@pytest.mark.parametrize("name", JOBS)
def test_a_cancelled_job_stops_at_once_and_writes_nothing(name, tmp_path):
    cancel = threading.Event()
    reports = []

    def on_progress(progress):
        reports.append(progress)
        cancel.set()

    with pytest.raises(Cancelled):
        execute(planned(name), Context(out=tmp_path, on_progress=on_progress, cancel=cancel))
    assert len(reports) == 1 and reports[0].done < reports[0].total
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_spec_marked_ready_is_vetted_by_the_job_and_not_by_its_planning(monkeypatch):
    request = rotation_job.Request(spec=PROMOTED, matrix="ready", timelines=1, overrides=SHORT)
    with monkeypatch.context() as patch:
        patch.setattr(Skirmish, "batch", lambda *_: pytest.fail("planning simulated"))
        job = rotation_job.plan(request, GAME)
        claim = job.claim
    result = execute(job)
    assert "mage/arcane" not in set(result.specs["spec"])
    assert claim == result._claim()


@pytest.mark.slow
def test_a_spec_that_is_asked_for_by_name_is_not_said_to_be_left_out():
    request = rotation_job.Request(spec=PROMOTED, matrix="ready,mage/arcane", timelines=1, overrides=SHORT)
    result = execute(rotation_job.plan(request, GAME))
    assert "mage/arcane" in set(result.specs["spec"])
    assert not any("mage/arcane" in note for note in result.provenance.notes)
