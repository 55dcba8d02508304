"""The kernel compiled for the plainest CPU, with narrower lanes and no AVX, gives the same timelines."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import petbalance

PRESETS = ["cat", "bm-raid", "solo-pulls", "hunter-mm"]
SCRIPT = """
import sys, petbalance
from petbalance.kernels.lanes import WIDTH
print(WIDTH)
for name in sys.argv[1:]:
    petbalance.simulate(name, timelines=100).timelines.to_pickle(name)
"""


@pytest.mark.slow
def test_a_generic_cpu_agrees_bit_for_bit(tmp_path):
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    width = subprocess.check_output([sys.executable, "-c", SCRIPT, *PRESETS], cwd=tmp_path, env=environment)
    assert int(width) == 16
    for name in PRESETS:
        ours = petbalance.simulate(name, timelines=100).timelines
        pd.testing.assert_frame_equal(pd.read_pickle(tmp_path / name), ours, check_exact=True)
