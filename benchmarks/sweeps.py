"""A sweep's speed as a share of one big run's, and its time and memory per cell at two sizes.

python benchmarks/sweeps.py [--presets cat bm-raid] [--cells 10000 100000] [--timelines 64]
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import petbalance

CELL_TIMELINES = 2000
RATE_CELLS = 400
ROUNDS = 3
ARMOR = {"target.armor": {"start": 0, "stop": 15000, "count": 20}}
GRIDS = {
    "hit by armor": lambda cells: {"owner.hit_pct": {"start": 0, "stop": 8, "count": cells // 20}, **ARMOR},
    "coefficient by armor": lambda cells: {
        "tuning.claw.ap_coefficient": {"start": 0.05, "stop": 0.1, "count": cells // 20},
        **ARMOR,
    },
    # No two of these cells can be packed together.
    "levels": lambda cells: {"pet.level": list(range(61, 81)), "target.level": list(range(84 - cells // 20, 84))},
}


def sweep(preset: str, cells: int, timelines: int, threads: int, axes: str = "coefficient by armor") -> None:
    """Runs the whole public call but the charts: checks, cells, writing and reading back. No two cells are alike."""
    grid = GRIDS[axes](cells)
    with tempfile.TemporaryDirectory() as folder:
        document = {"extends": preset, "sweep": {"timelines": timelines, "grid": grid}}
        result = petbalance.sweep(document, folder, threads=threads, report=False)
    assert len(result.cells) == cells and result.failed.empty


def timed(work: Callable[..., object], *arguments: object, **options: object) -> tuple[float, float]:
    """The seconds of wall time and of CPU time that a call takes."""
    wall = time.perf_counter()
    cpu = time.process_time()
    work(*arguments, **options)
    return time.perf_counter() - wall, time.process_time() - cpu


def compare_rates(preset: str, threads: int, axes: str) -> None:
    """Prints a sweep's rate as a share of one run's. The rounds alternate, so that a busy spell hits both alike."""
    timelines = RATE_CELLS * CELL_TIMELINES
    ratios = []
    sweep(preset, 20, CELL_TIMELINES, threads)
    for _ in range(ROUNDS):
        run_wall_s, run_cpu_s = timed(petbalance.simulate, preset, timelines=timelines, threads=threads)
        sweep_wall_s, sweep_cpu_s = timed(sweep, preset, RATE_CELLS, CELL_TIMELINES, threads, axes)
        ratios.append((run_wall_s / sweep_wall_s, run_cpu_s / sweep_cpu_s))
    wall, cpu = map(statistics.median, zip(*ratios, strict=True))
    print(f"{preset}, {threads} thread(s), {axes}: {wall:.0%} of one big run's rate, {cpu:.0%} by CPU time", flush=True)


def measure_size(cells: int, timelines: int) -> None:
    sweep("cat", 20, timelines, 1)
    _, cpu_s = timed(sweep, "cat", cells, timelines, 1)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([1000 * cpu_s / cells, peak_mb]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presets", nargs="*", default=["cat", "bm-raid"])
    parser.add_argument("--cells", nargs="*", type=int, default=[10_000, 100_000])
    parser.add_argument("--timelines", type=int, default=64, help="in each of those cells; few, so that overhead shows")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    if asked.child:
        measure_size(asked.cells[0], asked.timelines)
        return
    for cells in asked.cells:  # First, and each in its own process, as a child starts out with its parent's peak.
        command = [sys.executable, __file__, "--child", "--cells", str(cells), "--timelines", str(asked.timelines)]
        cell_ms, peak_mb = json.loads(subprocess.check_output(command))
        print(
            f"{cells:,} cells of {asked.timelines:,}: {cell_ms:.2f} ms of CPU a cell, peak {peak_mb:.0f} MB", flush=True
        )
    for preset in asked.presets:
        for threads in (1, 2):
            for axes in GRIDS:
                compare_rates(preset, threads, axes)


if __name__ == "__main__":
    main()
