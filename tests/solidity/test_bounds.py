"""No scenario makes a kernel hang, read outside an array, or give a number that means nothing.

Numba reads NUMBA_BOUNDSCHECK once, so the test runs this file as a script. BOUNDS_ROUNDS asks for a longer run.
"""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import extremes
import generated
import numba
import numpy as np
import pytest
from helpers import read_document

from petbalance import ScenarioError
from petbalance.kernels import vocabulary as v
from petbalance.kernels.lanes import WIDTH, as_lanes
from petbalance.kernels.skirmish import batches
from petbalance.kernels.skirmish import vocabulary as s
from petbalance.kernels.timeline import run_batch
from petbalance.runtime import engine, models
from petbalance.runtime.pet_model import PetModel

ROUNDS = int(os.environ.get("BOUNDS_ROUNDS", "1"))
# Each kind, how many to try, and the fights of each: more than one block of lanes.
KINDS = [
    (generated.scenario, 30, 70),
    (extremes.pet_scenario, 130, 70),
    (extremes.match_config, 40, 2),
    (extremes.rotation, 25, 1),
]


@pytest.mark.slow
def test_with_bounds_checks_on():
    paths = [str(Path(__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "PYTHONPATH": os.pathsep.join(paths)}
    done = subprocess.run(
        [sys.executable, __file__], env=environment, capture_output=True, text=True, timeout=600 * ROUNDS
    )
    assert done.returncode == 0, done.stdout[-100:] + done.stderr


def skirmish_plan(packed):
    return batches.make_plan(packed.settings, packed.tables, packed.outfits)


def run_generated(make, count, fights):
    ran = 0
    for number in range(count):
        print(make.__name__, number, flush=True)
        try:
            model = models.prepare(read_document(make(number)))
            columns = model.sample(1, 0, fights).columns
        except ScenarioError:
            continue
        ran += 1
        columns.pop("threat_per_s", None)  # It may be below 0.
        assert all(np.isfinite(column).all() and column.min() >= 0 for column in columns.values())
        if isinstance(model, PetModel):
            run_batch(engine.plan_of(model.packed), 1, 0, 1, keep_windows=True, log_capacity=50)
        else:
            batches.run_batch(skirmish_plan(getattr(model, "setup", model).packed), 1, 0, 1, log_capacity=50)
    assert ran > count / 2


def planted(packed, table, ability):
    return packed._replace(
        tables=packed.tables | {table: [row._replace(ability=ability) for row in packed.tables[table]]}
    )


def check_that_planted_indexes_are_caught():
    pet, arena = (models.prepare(read_document(name)) for name in ("cat", "felhunter-vs-cat"))
    for ability in (v.NONE, v.MAX_ABILITIES):
        with pytest.raises(IndexError):
            replace(pet, packed=planted(pet.packed, "timers", ability)).sample(1, 0, 1)
    for ability in (v.NONE, s.MAX_ABILITIES):
        packed = planted(arena.packed, "lines", ability)
        with pytest.raises(IndexError):
            batches.run_batch(skirmish_plan(packed), 1, 0, 1)

    @numba.njit
    def copy_row(array, source, target):
        as_lanes(array)[target] = as_lanes(array)[source]

    almost_three_rows = np.zeros(3 * WIDTH - 1)
    copy_row(almost_three_rows, 0, 1)
    for rows in ((2, 0), (0, 2)):
        with pytest.raises(IndexError):
            copy_row(almost_three_rows, *rows)


if __name__ == "__main__":
    check_that_planted_indexes_are_caught()
    for make, count, fights in KINDS:
        run_generated(make, ROUNDS * count, fights)
