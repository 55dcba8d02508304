"""Helper processes give the rows that threads give, and a sweep outlives them."""

import time

import pandas as pd
import pytest
from helpers import GAME

from petbalance.jobs.sweep import job, processes, workers
from petbalance.runtime.job import execute

SWEEP = {"extends": "cat", "sweep": {"timelines": 8, "grid": {"pet.level": [70, 80], "owner.hit_pct": list(range(20))}}}
STRONG_CLAW = GAME.overlay({"spells": {"claw": {"ap_coefficient": 0.5}}})


def cells(threads):
    return execute(job.plan(job.Request(scenario=SWEEP, threads=threads), STRONG_CLAW)).cells


@pytest.mark.slow
def test_a_helper_gives_the_same_rows_under_another_game_and_may_die(monkeypatch):
    answered = []

    class Awaited(processes.HelperProcesses):
        def start(self, count, first_cell):
            super().start(count, first_cell)
            self._idle.put(self._idle.get(timeout=120))

        def try_cells(self, cells):
            rows = super().try_cells(cells)
            if rows:
                answered.append(rows)
            if len(answered) >= 2 and self._processes:
                self._processes[0].kill()
            time.sleep(0.01)  # Lets the sweep see its first rows while there are cells left.
            return rows

    monkeypatch.setattr(workers, "HelperProcesses", Awaited)
    monkeypatch.setattr(workers._Pace, "repays_helpers", lambda _: True)
    pd.testing.assert_frame_equal(cells(threads=2), cells(threads=1))
    assert len(answered) == 2
