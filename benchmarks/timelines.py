"""Speed and memory of the timeline kernel, as ratios to a scalar loop timed in the same run.

python benchmarks/timelines.py [PRESET ...]
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable

import yardstick

import petbalance

ROUNDS = 5
MEMORY_PROBE = (
    "import petbalance, resource, sys, tempfile;"
    "folder = tempfile.TemporaryDirectory();"
    "petbalance.simulate(sys.argv[1], timelines=1_000_000).save(folder.name);"
    "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10))"
)


def best_rates(contenders: dict[str, tuple[Callable[[int], object], int]]) -> dict[str, float]:
    """Timelines per second of wall time. The rounds are interleaved, so that a busy spell hits all alike."""
    rates = dict.fromkeys(contenders, 0.0)
    for _ in range(ROUNDS + 1):
        for name, (run, timelines) in contenders.items():
            started = time.perf_counter()
            run(timelines)
            rates[name] = max(rates[name], timelines / (time.perf_counter() - started))
    return rates


def simulating(preset: str, threads: int) -> Callable[[int], object]:
    """The whole public call: reading the scenario, every tally, and building the frames."""
    return lambda timelines: petbalance.simulate(preset, timelines=timelines, threads=threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=["cat"])
    presets = parser.parse_args().presets
    # First, as a child starts out with its parent's peak.
    peaks = [float(subprocess.check_output([sys.executable, "-c", MEMORY_PROBE, name])) for name in presets]
    contenders = {f"{name} {threads}": (simulating(name, threads), 300_000) for name in presets for threads in (1, 2)}
    rates = best_rates({"yardstick": (yardstick.run, 50_000), **contenders})
    print(f"yardstick, scalar, one thread: {rates['yardstick']:,.0f} timelines/s")
    for name, peak_mb in zip(presets, peaks, strict=True):
        one, two = rates[f"{name} 1"], rates[f"{name} 2"]
        print(f"{name}, one thread: {one:,.0f} timelines/s, {one / rates['yardstick']:.2f} x the yardstick")
        print(f"{name}, two threads: {two:,.0f} timelines/s, {two / one:.2f} x one thread")
        print(f"{name}, a million timelines simulated and saved: peak {peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
