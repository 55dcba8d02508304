"""A real scheduler and real workers, each in its own process, on loopback only."""

import json
import logging
import os
import shutil
import signal
import socket
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from helpers import GAME

import petbalance
from petbalance import ScenarioError
from petbalance.jobs.sweep import cluster, job
from petbalance.jobs.sweep.cells import fingerprint
from petbalance.reports.sweep.storage import Writer
from petbalance.runtime.job import execute

distributed = pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.mark.slow
def test_a_cluster_survives_a_lost_worker_and_refuses_an_unlike_one(
    tmp_path, sweep_of, stored, spawn, wait_until, monkeypatch
):
    elsewhere, card = tmp_path / "elsewhere", tmp_path / "scheduler.json"
    elsewhere.mkdir()
    scheduler = spawn("-m", "distributed.cli.dask_scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", card)
    wait_until(lambda: card.exists() and card.read_text().rstrip().endswith("}"), scheduler)
    address = json.loads(card.read_text())["address"]

    def start_worker(name, **options):
        flags = "--no-nanny", "--nthreads", 1, "--name", name, "--local-directory", elsewhere
        return spawn("-m", "distributed.cli.dask_worker", address, *LOOPBACK, *flags, cwd=elsewhere, **options)

    doomed, steady = start_worker("doomed"), start_worker("steady")
    grid = {"pet.family": ["cat", "no such", "wolf"], "target.armor": {"start": 0, "stop": 15000, "count": 100}}
    document, out = sweep_of(grid, timelines=500, keep_timelines=True), tmp_path / "out"
    petbalance.sweep(document, tmp_path / "calm", report=False)
    with distributed.Client(address, set_as_default=False) as client:
        wait_until(lambda: len(client.nthreads()) == 2, doomed, steady)
        save = Writer.add

        def save_and_kill(*arguments):
            save(*arguments)
            doomed.kill()  # At the first part, while it holds tasks and results.

        monkeypatch.setattr(Writer, "add", save_and_kill)
        petbalance.sweep(document, out, scheduler=address, report=False)
        assert doomed.wait() == -signal.SIGKILL
        for name in ("cells", "timelines"):
            pd.testing.assert_frame_equal(stored(out, name), stored(tmp_path / "calm", name), check_exact=True)

        # Another game reaches the workers.
        request = job.Request(scenario=sweep_of({"target.armor": [0, 5000]}))
        stronger = GAME.overlay({"spells": {"claw": {"ap_coefficient": 0.5}}})
        on_workers = execute(job.plan(replace(request, scheduler=address), stronger)).cells
        pd.testing.assert_frame_equal(on_workers, execute(job.plan(request, stronger)).cells, check_exact=True)
        assert (on_workers["damage.claw"] > execute(job.plan(request, GAME)).cells["damage.claw"]).all()

        # A worker that joins late is checked by each task.
        unlike = fingerprint(GAME)._replace(engine="other")
        with pytest.raises(ScenarioError, match="differs in its engine"):
            client.submit(cluster._run_if_alike, unlike, job.plan(request, GAME).recipe, []).result()

        copy = shutil.copytree(Path(petbalance.__file__).parent, tmp_path / "edited" / "petbalance")
        with (copy / "scenarios" / "data" / "rules.toml").open("a") as table:
            table.write("# edited\n")
        edited = start_worker("edited", env=os.environ | {"PYTHONPATH": str(copy.parent)})
        wait_until(lambda: len(client.nthreads()) == 2, edited)
        with pytest.raises(ScenarioError, match=r"worker tcp://127.0.0.1:\d+ differs in its data"):
            petbalance.sweep(document, tmp_path / "refused", scheduler=address)
        assert not (tmp_path / "refused").exists()


@pytest.mark.slow
def test_an_unreachable_scheduler_is_explained(tmp_path, sweep_of, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_S", 0.2)
    client_log = logging.getLogger("distributed.client")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(ScenarioError, match=r"cannot reach.*dask scheduler"):
            petbalance.sweep(sweep_of({"pet.level": [70]}), tmp_path, scheduler=address)
    assert client_log.isEnabledFor(logging.ERROR)
    assert client_log.filters == []


def test_a_missing_extra_is_explained(sweep_of, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ScenarioError, match=r"petbalance\[dask\]"):
        petbalance.sweep(sweep_of({"pet.level": [70]}), scheduler="unused")
