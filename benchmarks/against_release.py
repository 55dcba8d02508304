"""Start-up, the first compile and sweeps on two cores, as ratios to another installed version in the same run.

python benchmarks/against_release.py PYTHON [--only help run compile cores]

PYTHON is the interpreter of an environment that has the other version. Times are wall times, so use a quiet machine.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

SHORT_CELLS = """
import sys, time, petbalance
grid = {"pet.family": "all", "pet.level": list(range(41, 81)), "target.level": list(range(84 - int(sys.argv[2]), 84))}
petbalance.simulate("cat", timelines=1)
started = time.perf_counter()
petbalance.sweep({"extends": "cat", "sweep": {"timelines": 64, "grid": grid}}, threads=int(sys.argv[1]))
print(time.perf_counter() - started)
"""


def command_s(python: str, *arguments: str, cache: str | None = None) -> float:
    """The time that one command takes, with Numba's cache in this folder if one is given."""
    environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})
    started = time.perf_counter()
    subprocess.run([python, "-P", "-m", "petbalance", *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def warm_command(other: str, rounds: int, *arguments: str) -> None:
    """Takes turns between the versions, and compares their medians. The first round only fills the caches."""
    times = [[command_s(python, *arguments) for python in (sys.executable, other)] for _ in range(rounds + 1)]
    ours, theirs = (statistics.median(column) for column in zip(*times[1:], strict=True))
    print(f"{' '.join(arguments)}: {ours:.3f} s against {theirs:.3f} s, {ours / theirs:.2f} times")


def cold_run_s(python: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return command_s(python, "run", "cat", cache=cache)


def first_compile(other: str, rounds: int) -> None:
    times = [[cold_run_s(python) for python in (sys.executable, other)] for _ in range(rounds)]
    ours, theirs = (statistics.median(column) for column in zip(*times, strict=True))
    each = ", ".join(f"{our_s / their_s:.2f}" for our_s, their_s in times)
    print(f"run cat, with the first compile: {ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f} times ({each})")


def two_cores(target_levels: int) -> None:
    """A sweep of short cells, no two of which can be packed together."""

    def sweep_s(threads: int) -> float:
        arguments = [sys.executable, "-P", "-c", SHORT_CELLS, str(threads), str(target_levels)]
        return float(subprocess.run(arguments, check=True, capture_output=True).stdout)

    one, two = sweep_s(1), sweep_s(2)
    print(f"short cells: {one:.1f} s on one core and {two:.1f} s on two, {one / two:.2f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", metavar="PYTHON")
    parser.add_argument("--only", nargs="*", default=["help", "run", "compile", "cores"])
    parser.add_argument("--target-levels", type=int, default=10, help="each adds 1,280 cells to the sweep")
    options = parser.parse_args()
    if "help" in options.only:
        warm_command(options.other, 21, "--help")
    if "run" in options.only:
        warm_command(options.other, 7, "run", "cat")
    if "compile" in options.only:
        first_compile(options.other, 5)
    if "cores" in options.only:
        two_cores(options.target_levels)


if __name__ == "__main__":
    main()
