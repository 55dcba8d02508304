import json
import subprocess
import sys
import time

import pandas as pd
import pytest


@pytest.fixture
def sweep_of():
    """A short Cat fight with this [sweep] table."""

    def make(grid=None, **table):
        base = {"fight": {"length_s": 30}, "owner": {"ranged_attack_power": 5000}, "pet": {"family": "cat"}}
        return base | {"sweep": {"timelines": 64, **({"grid": grid} if grid else {}), **table}}

    return make


@pytest.fixture
def written(tmp_path):
    def write(document, name="night.json"):
        (tmp_path / name).write_text(json.dumps(document))
        return tmp_path / name

    return write


@pytest.fixture
def stored():
    """A data set as a user's own script reads it."""

    def read(folder, name="cells"):
        frame = pd.read_parquet(folder / name)
        return frame.sort_values([key for key in ("cell", "timeline") if key in frame]).reset_index(drop=True)

    return read


@pytest.fixture
def spawn():
    """Starts Python with these arguments, and ends it with the test."""
    started = []

    def start(*arguments, **options):
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], **streams | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def wait_until():
    def wait(condition, *processes):
        deadline = time.monotonic() + 180
        while not condition():
            assert time.monotonic() < deadline, "waited too long"
            assert all(process.poll() is None for process in processes), "a process ended early"
            time.sleep(0.005)

    return wait
