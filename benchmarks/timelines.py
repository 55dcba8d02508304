"""Speed and memory of the timeline kernel, as ratios to a scalar loop timed in the same run.

python benchmarks/timelines.py [PRESET ...] [--wowsims PATH_TO_WOWSIMCLI] [--scaling]
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import wowsims
import yardstick

import petbalance

ROUNDS = 10
ROUND_S = 0.5
YARDSTICK_FIGHTS = 40_000
WOWSIMS_FIGHTS = 1500
PRESETS = ["cat", "bm-raid", "hunter-bm", "hunter-mm", "hunter-sv"]
SIMULATE = "import petbalance, sys; petbalance.simulate(sys.argv[1], timelines=int(sys.argv[2])).save(sys.argv[3])"


def best_seconds(contenders: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Of wall time. The rounds are interleaved, so that a busy spell hits all alike."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            started = time.perf_counter()
            run()
            best[name] = min(best[name], time.perf_counter() - started)
    return best


def simulating(preset: str, timelines: int, threads: int = 1, length_s: int = 300) -> Callable[[], object]:
    """The whole public call: reading the scenario, every tally, and building the frames."""
    overrides = {"fight.length_s": length_s}
    return partial(petbalance.simulate, preset, timelines=timelines, threads=threads, overrides=overrides)


def yardsticks(threads: int) -> None:
    """They share nothing, so two show the most that this machine's second thread can give."""
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(yardstick.run, [YARDSTICK_FIGHTS] * threads))


def round_size(preset: str) -> int:
    return round(2048 * ROUND_S / petbalance.simulate(preset, timelines=2048, threads=1).simulate_s)


def compare_speeds(presets: list[str], binary: Path | None) -> None:
    sizes = {name: round_size(name) for name in presets}
    contenders = {f"{name} {n}": simulating(name, size, n) for name, size in sizes.items() for n in (1, 2)}
    if binary:
        contenders |= {f"wowsims {n}": partial(wowsims.run, binary, n) for n in (1, WOWSIMS_FIGHTS + 1)}
    seconds = best_seconds({f"yardstick {n}": partial(yardsticks, n) for n in (1, 2)} | contenders)
    scalar, both = (n * YARDSTICK_FIGHTS / seconds[f"yardstick {n}"] for n in (1, 2))
    print(f"yardstick, scalar: {scalar:,.0f} timelines/s; two threads {both / scalar:.2f} x that")
    for name, size in sizes.items():
        one, two = size / seconds[f"{name} 1"], size / seconds[f"{name} 2"]
        print(f"{name}: {one:,.0f} timelines/s, {one / scalar:.2f} x the yardstick; two threads {two / one:.2f} x that")
    if binary:
        theirs = WOWSIMS_FIGHTS / (seconds[f"wowsims {WOWSIMS_FIGHTS + 1}"] - seconds["wowsims 1"])
        ratio = sizes["bm-raid"] / seconds["bm-raid 1"] / theirs
        print(
            f"wowsims on bm-raid, less its start-up: {theirs:,.0f} timelines/s; one thread here is {ratio:.0f} x that"
        )
        print(f"pet DPS: {wowsims.run(binary, 1000):.0f} there, {petbalance.simulate('bm-raid').mean:.0f} here")


def peak_mb(*arguments: str) -> float:
    """Of a Python process, whose last argument is a folder to write to."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *arguments, folder]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {shlex.join(command)}")
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def compare_sizes(preset: str) -> None:
    # Memory first, as a child starts out with its parent's peak.
    for timelines in (10**6, 10**7, 3 * 10**7):
        run_mb = peak_mb("-m", "petbalance", "run", preset, "--timelines", str(timelines), "--out")
        print(f"{preset}, run --out, {timelines:,} timelines: peak {run_mb:.0f} MB", flush=True)
    for timelines in (10**6, 10**7):
        kept_mb = peak_mb("-c", SIMULATE, preset, str(timelines))
        print(f"{preset}, simulate and save, {timelines:,} timelines: peak {kept_mb:.0f} MB", flush=True)
    runs = {"usual": (50_000, 1, 300), "timelines": (500_000, 1, 300), "fight length": (50_000, 1, 3000)}
    seconds = best_seconds({name: simulating(preset, *size) for name, size in runs.items()})
    for name in ("timelines", "fight length"):
        print(f"{preset}, 10 x the {name}: {seconds[name] / seconds['usual']:.1f} x the time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=PRESETS)
    parser.add_argument("--wowsims", type=Path, metavar="PATH", help="also time this wowsimcli binary on bm-raid")
    parser.add_argument("--scaling", action="store_true", help="time and memory by size, of the first preset")
    asked = parser.parse_args()
    if asked.scaling:
        compare_sizes(asked.presets[0])
    else:
        compare_speeds([*dict.fromkeys(asked.presets + ["bm-raid"] * bool(asked.wowsims))], asked.wowsims)


if __name__ == "__main__":
    main()
