"""Jobs report progress and can be cancelled, and Python can do what their commands do."""

import json
import pkgutil
from dataclasses import replace

import pytest
from helpers import GAME

import petbalance
from petbalance.jobs import rankings, run, trace
from petbalance.reports.common.overwrite import Claim
from petbalance.reports.common.pictures import Picture
from petbalance.runtime import engine, precision, replays
from petbalance.runtime.job import Cancelled, Context, execute

SHORT = {"fight.length_s": 10}
SET_SHORT = "--set", "fight.length_s=10"
FEW = {"scenario": "cat", "timelines": 200, "threads": 1, "overrides": SHORT}
JOBS = {
    "run": (run, run.Request(**FEW)),
    "trace": (trace, trace.Request(timeline="best", **FEW)),
    "families": (rankings, rankings.Request(of="families", **FEW)),
    "rules": (rankings, rankings.Request(of="rules", **FEW)),
}


@pytest.fixture
def no_drawing(monkeypatch):
    monkeypatch.setattr(Picture, "png", lambda self: b"")


@pytest.fixture
def batches_run(monkeypatch):
    """Makes batches small, and records the seed of each one that the kernel runs."""
    from petbalance.kernels import timeline

    engine.warm_up()
    monkeypatch.setattr(engine, "warm_up", lambda: None)
    monkeypatch.setattr(engine, "batch_size", lambda packed: 64)
    seeds = []
    run_batch = timeline.run_batch

    def recorded(plan, seed, *more, **options):
        seeds.append(seed)
        return run_batch(plan, seed, *more, **options)

    monkeypatch.setattr(timeline, "run_batch", recorded)
    return seeds


def planned(name, **changes):
    module, request = JOBS[name]
    return module.plan(replace(request, **changes), GAME)


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.slow
def test_planning_simulates_nothing_and_progress_rises_to_its_total(name, batches_run):
    job = planned(name)
    assert job.claim and batches_run == []
    reports = []
    execute(job, Context(on_progress=reports.append))
    done = [report.done for report in reports]
    assert len(done) > 3 and done == sorted(done)
    assert {report.total for report in reports} == {done[-1]}


@pytest.mark.parametrize("name", JOBS)
def test_a_cancelled_job_stops_at_the_next_batch_and_saves_nothing(name, batches_run, tmp_path, monkeypatch):
    context = Context(out=tmp_path)
    batches = engine.batches

    def cancelling(*arguments, **options):
        context.cancel.set()
        return batches(*arguments, **options)

    monkeypatch.setattr(engine, "batches", cancelling)
    with pytest.raises(Cancelled):
        execute(planned(name), context)
    assert len(batches_run) == 1 and not any(tmp_path.iterdir())


def test_cancelling_drops_the_batches_that_wait_for_a_thread(batches_run):
    context = Context(on_progress=lambda _: context.cancel.set())
    with pytest.raises(Cancelled):
        execute(planned("run", timelines=64 * 1000, threads=2), context)
    assert len(batches_run) <= 3 * 2 + 1


def test_a_target_error_takes_one_pilot(cli, batches_run):
    assert cli("run", "cat", *SET_SHORT, "--target-error", 5, "--seed", 3)[0] == 0
    assert batches_run.count(precision.pilot_seed(3)) == precision.PILOT_TIMELINES // 64


def test_the_folder_is_checked_before_the_work_and_on_writing(cli, tmp_path, batches_run, no_drawing, monkeypatch):
    batches_at_each_check = []
    monkeypatch.setattr(Claim, "check", lambda *_: batches_at_each_check.append(len(batches_run)))
    assert cli("run", "cat", *SET_SHORT, "--timelines", 128, "--out", tmp_path)[0] == 0
    assert batches_at_each_check == [0, 2 + replays.MOST_REPLAYED]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "function"), [("run", "simulate"), ("trace", "trace"), ("families", "families"), ("rules", "rules")]
)
def test_python_and_the_command_agree_on_the_result_and_its_folder(cli, tmp_path, no_drawing, command, function):
    arguments = command, "cat", *SET_SHORT, "--timelines", 20, "--json", "--out", tmp_path
    printed = json.loads(cli(*arguments)[1])
    result = getattr(petbalance, function)("cat", timelines=20, overrides=SHORT)
    assert json.loads(json.dumps(result.to_dict())) | {"simulate_s": 0} == printed | {"simulate_s": 0}
    assert result.save(tmp_path) == tmp_path
    assert cli(*arguments)[0] == 0


def test_a_ranking_has_a_frame_and_a_chart():
    from matplotlib.figure import Figure

    ranking = petbalance.rules("cat", timelines=20, overrides=SHORT)
    assert ranking.results.to_dict("records") == ranking.to_dict()["results"]
    assert ranking.results["name"].str.startswith("all rules").is_monotonic_increasing
    bars = ranking.plot(ax=Figure().add_subplot()).containers[0]
    assert bars.datavalues.tolist() == ranking.results["value"].tolist()


def test_pet_gives_what_the_command_prints(cli):
    printed = json.loads(cli("pet", "solo-pulls", "--observer-level", 83, "--detection", 5, "--json")[1])
    assert petbalance.pet("solo-pulls", observer_level=83, detection=5) == printed["pets"]


@pytest.mark.parametrize("bad", [{"observer_level": 0}, {"observer_level": "boss"}, {"detection": 10**4}])
def test_pet_refuses_what_the_command_refuses(bad):
    with pytest.raises(petbalance.ScenarioError, match=f"{next(iter(bad))}: should be a whole number"):
        petbalance.pet("cat", **bad)


def test_listing_gives_what_the_command_prints(cli):
    printed = json.loads(cli("list", "abilities", "claw", "--set", "tuning.claw.cost=7", "--json")[1])
    (frame,) = petbalance.listing("abilities", "claw", overrides={"tuning.claw.cost": 7}).values()
    assert frame.to_dict("records") == printed["abilities"]
    assert frame.set_index("name").loc["claw", "cost"] == 7
    assert petbalance.listing("abilities", "nothing has this name")["abilities"]["name"].empty


def test_no_public_name_is_that_of_a_submodule():
    submodules = {module.name for module in pkgutil.iter_modules(petbalance.__path__)}
    assert "jobs" in submodules and submodules.isdisjoint(petbalance.__all__)
    assert dir(petbalance) == petbalance.__all__ and petbalance.__version__
