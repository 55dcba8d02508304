"""Speed and memory of the timeline kernel, as ratios to a scalar loop timed in the same run.

python benchmarks/timelines.py [PRESET ...] [--rounds N] [--round-s S]
python benchmarks/timelines.py [PRESET ...] --threads | --scaling | --wowsims PATH_TO_WOWSIMCLI --exports DIR
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import wowsims
import yardstick
from children import cost_of
from timing import best_seconds, cpu_name

import petbalance

# Rough fights a second, by which rounds are sized.
YARDSTICK_RATE = 80_000
WOWSIMS_RATE = 2000
PRESETS = ["cat", "bm-raid", "hunter-bm", "hunter-mm", "hunter-sv"]
SIMULATE = "import petbalance, sys; petbalance.simulate(sys.argv[1], timelines=int(sys.argv[2])).save(sys.argv[3])"


def simulating(preset: str, timelines: int, threads: int = 1, length_s: int = 300) -> Callable[[], object]:
    """The whole public call: reading the scenario, every tally, and building the frames."""
    overrides = {"fight.length_s": length_s}
    return partial(petbalance.simulate, preset, timelines=timelines, threads=threads, overrides=overrides)


def yardsticks(fights: int, threads: int) -> None:
    """They share nothing, so two show the most that this machine's second thread can give."""
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(yardstick.run, [fights // threads] * threads))


class Size(NamedTuple):
    rounds: int
    round_s: float  # Of each contender.


def round_timelines(preset: str, round_s: float) -> int:
    petbalance.simulate(preset, timelines=1)
    return round(2048 * round_s / petbalance.simulate(preset, timelines=2048, threads=1).simulate_s)


def compare_speeds(presets: list[str], size: Size) -> None:
    counts = {name: round_timelines(name, size.round_s) for name in presets}
    fights = round(YARDSTICK_RATE * size.round_s)
    yardstick.run(1)
    contenders = {name: simulating(name, count) for name, count in counts.items()}
    seconds = best_seconds({"yardstick": partial(yardstick.run, fights)} | contenders, size.rounds)
    scalar = fights / seconds["yardstick"]
    print(f"yardstick, scalar: {scalar:,.0f} timelines/s")
    for name, count in counts.items():
        rate = count / seconds[name]
        print(f"{name}: {rate:,.0f} timelines/s, {rate / scalar:.2f} x the yardstick")


def compare_threads(presets: list[str], size: Size) -> None:
    """In wall time, so it needs a quiet machine."""
    contenders: dict[str, Callable[[], object]] = {
        f"yardstick {n}": partial(yardsticks, round(YARDSTICK_RATE * size.round_s), n) for n in (1, 2)
    }
    for name in presets:
        count = round_timelines(name, size.round_s)
        contenders |= {f"{name} {n}": simulating(name, count, n) for n in (1, 2)}
    seconds = best_seconds(contenders, size.rounds, time.perf_counter)
    for name in ("yardstick", *presets):
        print(f"{name}: two threads give {seconds[f'{name} 1'] / seconds[f'{name} 2']:.2f} x one")


def compare_with_wowsims(preset: str, binary: Path, exports: Path | None, size: Size) -> None:
    """Per timeline, and in time to the same precision, for which each side's time is weighed by its variance."""
    fight = wowsims.fight_of(preset, exports)
    fights = round(WOWSIMS_RATE * size.round_s)
    count = round_timelines(preset, size.round_s)
    ours = partial(petbalance.simulate, preset, timelines=count, threads=1)
    contenders: dict[str, Callable[[], object]] = {
        "plain": ours,
        "controlled": partial(ours, estimator="controlled"),
        "start-up": partial(wowsims.run, binary, fight, 1),
        "wowsims": partial(wowsims.run, binary, fight, fights + 1),
    }
    seconds = best_seconds(contenders, size.rounds)
    their_fight_s = (seconds["wowsims"] - seconds["start-up"]) / fights
    there = wowsims.run(binary, fight, fights)
    here = ours(estimator="controlled").moments(fight.metric)
    per_timeline = their_fight_s / (seconds["plain"] / count)
    to_precision = their_fight_s * there.stdev**2 / (seconds["controlled"] * here.stderr**2)
    print(f"{preset}: wowsims does {1 / their_fight_s:,.0f} a second, and petbalance {count / seconds['plain']:,.0f}")
    print(f"  {per_timeline:,.1f} x per timeline, and {to_precision:,.0f} x in time to the same precision")
    print(
        f"  {fight.metric}: {there.mean:,.0f} (sd {there.stdev:.0f}) there, {here.mean:,.0f} (sd {here.stdev:.0f}) here"
    )


def peak_mb(*arguments: str) -> float:
    """Of a Python process, whose last argument is a folder to write to."""
    with tempfile.TemporaryDirectory() as folder:
        return cost_of(*arguments, folder).peak_mb


def compare_sizes(preset: str, size: Size) -> None:
    # Memory first, as a child starts out with its parent's peak.
    for timelines in (10**6, 10**7, 3 * 10**7):
        run_mb = peak_mb("-m", "petbalance", "run", preset, "--timelines", str(timelines), "--out")
        print(f"{preset}, run --out, {timelines:,} timelines: peak {run_mb:.0f} MB", flush=True)
    for timelines in (10**6, 10**7):
        kept_mb = peak_mb("-c", SIMULATE, preset, str(timelines))
        print(f"{preset}, simulate and save, {timelines:,} timelines: peak {kept_mb:.0f} MB", flush=True)
    runs = {"usual": (50_000, 1, 300), "timelines": (500_000, 1, 300), "fight length": (50_000, 1, 3000)}
    seconds = best_seconds({name: simulating(preset, *run) for name, run in runs.items()}, size.rounds)
    for name in ("timelines", "fight length"):
        print(f"{preset}, 10 x the {name}: {seconds[name] / seconds['usual']:.1f} x the time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("presets", nargs="*")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--round-s", type=float, default=0.5, help="how long each contender runs in a round")
    parser.add_argument("--threads", action="store_true", help="two threads against one")
    parser.add_argument("--wowsims", type=Path, metavar="PATH", help="against this wowsimcli binary")
    parser.add_argument("--exports", type=Path, metavar="DIR", help="for hunters: wowsims' db.json, and exports")
    parser.add_argument("--scaling", action="store_true", help="time and memory by size, of the first preset")
    asked = parser.parse_args()
    size = Size(rounds=asked.rounds, round_s=asked.round_s)
    presets = asked.presets or PRESETS
    print(cpu_name())
    if asked.scaling:
        compare_sizes(presets[0], size)
    elif asked.threads:
        compare_threads(presets, size)
    elif asked.wowsims:
        for preset in asked.presets or ["bm-raid", *wowsims.EXPORTS]:
            compare_with_wowsims(preset, asked.wowsims, asked.exports, size)
    else:
        compare_speeds(presets, size)


if __name__ == "__main__":
    main()
