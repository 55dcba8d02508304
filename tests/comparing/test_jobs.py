"""Comparisons and baselines as jobs, and from Python."""

import json
import threading

import pytest
from helpers import GAME

import petbalance
from petbalance.jobs.compare import baseline, job
from petbalance.runtime import engine
from petbalance.runtime.job import Cancelled, Context, Progress, execute

PLANS = {
    "compare": lambda side, **options: job.plan(job.Request(base=side, **options), GAME),
    "baseline": lambda side, **options: baseline.plan(baseline.Request(scenarios=side, **options), GAME),
}


@pytest.mark.parametrize("command", PLANS)
def test_progress_counts_scenarios(tmp_path, command):
    for name in ("cat", "wolf"):
        (tmp_path / f"{name}.toml").write_text(f'extends = "{name}"')
    reports = []
    execute(PLANS[command](tmp_path, timelines=4), Context(on_progress=reports.append))
    assert list(dict.fromkeys(reports)) == [Progress(done, 2, "scenarios") for done in range(3)]


@pytest.mark.parametrize("command", PLANS)
def test_cancelling_stops_within_a_scenario_and_writes_nothing(tmp_path, monkeypatch, command):
    cancel = threading.Event()
    batches = engine.batches
    simulated = []

    def cancelling(*arguments, **options):
        for batch in batches(*arguments, **options):
            simulated.append(batch)
            cancel.set()
            yield batch

    monkeypatch.setattr(engine, "batches", cancelling)
    with pytest.raises(Cancelled):
        execute(PLANS[command]("cat", timelines=100_000, threads=1), Context(out=tmp_path / "out", cancel=cancel))
    assert len(simulated) == 1 and not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_command_and_python_agree_on_a_comparisons_folder(cli, tmp_path):
    assert cli("compare", "cat", "--set", "pet.level=70", "--timelines", 20, "--out", tmp_path)[0] == 0
    petbalance.compare("cat", overrides={"pet.level": 70}, timelines=20, out=tmp_path)
    with pytest.raises(petbalance.StorageError, match="another scenario"):
        petbalance.compare("cat", overrides={"pet.level": 60}, timelines=20, out=tmp_path)


def test_a_baseline_from_python_is_the_commands(cli, tmp_path):
    stored = petbalance.baseline("cat", timelines=20, seed=4, overrides={"pet.level": 70}, out=tmp_path / "python")
    options = "--timelines", 20, "--seed", 4, "--set", "pet.level=70", "--json"
    assert json.loads(cli("baseline", "cat", *options, "--out", tmp_path / "command")[1]) == stored.to_dict()
    assert [path.name for path in (tmp_path / "python").iterdir()] == ["baseline.parquet"]
    for side in (stored, tmp_path / "python"):
        assert petbalance.compare(side, tmp_path / "command").results["verdict"].tolist() == ["identical"]


def test_even_the_same_baseline_is_kept(tmp_path):
    stored = petbalance.baseline("cat", timelines=4)
    stored.save(tmp_path)
    with pytest.raises(petbalance.StorageError, match="already exists"):
        stored.save(tmp_path)
    assert stored.save(tmp_path, overwrite=True) == tmp_path
