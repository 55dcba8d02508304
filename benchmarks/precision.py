"""What the controlled estimator saves, and whether its intervals cover. Times are CPU times on one thread.

python benchmarks/precision.py [PRESET ...] [--round-s S] [--rounds N]     Time to a tight interval, against plain.
python benchmarks/precision.py [PRESET ...] --coverage SEEDS               How often 95% intervals cover.
python benchmarks/precision.py [PRESET ...] --release PYTHON               Families, against another version.
"""

import argparse
import json
import subprocess
import sys
from functools import partial

import numpy as np
from timing import best_seconds, cpu_name

import petbalance
from petbalance.reports.common.statistics import Z_95, Moments
from petbalance.runtime import estimates, models
from petbalance.scenarios.game.database import bundled
from petbalance.scenarios.game.documents import read_scenario

CHANGE = {"owner.hit_pct": 3}  # The other side of a pair. It moves every preset's damage, and many of its rolls.
SWEEP_TARGETS_PCT = ("0.1", "0.05", "0.025")  # Both versions take every cell to each of these.
# Prints its time and each standard error. It uses only what every version has.
FAMILIES = """
import json, sys, time, petbalance
petbalance.simulate("cat", timelines=1).to_dict()
started = time.process_time()
if sys.argv[1] == "sweep":
    effort = {"target_error": float(sys.argv[2]), "timelines": 1_000_000} if sys.argv[2:] else {}
    errors = petbalance.sweep("families", threads=1, **effort).cells["pet_dps_stderr"].tolist()
else:
    from petbalance.cli import main
    import contextlib, io
    sys.argv = ["petbalance", "families", sys.argv[1], "--threads", "1", "--json"]
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        main()
    errors = [row["stderr"] for row in sorted(json.loads(printed.getvalue())["results"], key=lambda row: row["name"])]
print(json.dumps([time.process_time() - started, errors]))
"""


def time_to_interval(preset: str, metric: str, round_s: float, rounds: int) -> None:
    """Times a whole call with a target error. The plain time is that of as many timelines, scaled to the same error."""
    simulate = partial(petbalance.simulate, preset, threads=1, overrides={"metric": metric})
    trial = simulate(timelines=1024, estimator="controlled")
    scale = max(round_s / trial.simulate_s, 1)
    target_pct = 100 * Z_95 * trial.moments(metric).stderr / trial.moments(metric).mean / scale**0.5
    result = simulate(target_error=target_pct)
    count = len(result.timelines)
    contenders = {"controlled": partial(simulate, target_error=target_pct), "plain": partial(simulate, timelines=count)}
    seconds = best_seconds(contenders, rounds)
    fewer = (result.moments(metric).stdev / result.moments(metric).stderr) ** 2 / count
    slower = seconds["controlled"] / seconds["plain"]
    print(f"{preset}, {metric} ± {target_pct:.2g}%: {fewer:.1f} x fewer timelines, ", end="")
    print(f"{slower:.2f} x the time for each, {fewer / slower:.1f} x sooner", flush=True)


def coverage(preset: str, seeds: int, timelines: int) -> None:
    """The truth is taken to be the mean over all the seeds."""
    document = read_scenario(preset, bundled())
    sides = [models.prepare(document, overrides) for overrides in ({}, CHANGE)]
    metric = sides[0].metrics[0]
    found: dict[str, list[Moments]] = {"mean": [], "difference": []}
    for seed in range(seeds):
        old, new = (estimates.sample(side, "controlled", seed, range(timelines)) for side in sides)
        before = old.controlled(metric)
        found["mean"].append(Moments.of(before))
        found["difference"].append(Moments.of(new.controlled(metric) - before))
    shares = []
    for name, runs in found.items():
        truth = np.mean([run.mean for run in runs])
        share = np.mean([abs(run.mean - truth) <= run.margin for run in runs])
        shares.append(f"{name} {share:.1%}" if any(run.stdev for run in runs) else f"{name} is exact")
    print(f"{preset}: {', '.join(shares)}", flush=True)


def against_release(other: str, *subject: str) -> None:
    def measured(python: str) -> tuple[float, list[float]]:
        done = subprocess.run([python, "-P", "-c", FAMILIES, *subject], check=True, capture_output=True)
        seconds, errors = json.loads(done.stdout)
        return seconds, errors

    our_s, our_errors = measured(sys.executable)
    their_s, their_errors = measured(other)
    widths = np.divide(our_errors, their_errors)
    print(
        f"families, {' to ±'.join(subject)}: {our_s:.2f} s against {their_s:.2f} s, {our_s / their_s:.2f} times; ",
        end="",
    )
    print(f"intervals {np.median(widths):.2f} times as wide, and at most {widths.max():.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("presets", nargs="*", help="by default every pet preset; with --release, `sweep` is one too")
    parser.add_argument("--round-s", type=float, default=0.5, help="how long a controlled run should take")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--coverage", type=int, metavar="SEEDS")
    parser.add_argument("--timelines", type=int, default=128, help="for each seed of --coverage")
    parser.add_argument("--release", metavar="PYTHON", help="the interpreter of an environment with another version")
    asked = parser.parse_args()
    print(cpu_name())
    if asked.release:
        for subject in asked.presets or ["bm-raid", "hunter-mm", "sweep"]:
            against_release(asked.release, subject)
            for target_pct in SWEEP_TARGETS_PCT if subject == "sweep" else ():
                against_release(asked.release, subject, target_pct)
        return
    presets = petbalance.listing("presets")["presets"]
    petbalance.simulate("cat", timelines=1)
    for preset in asked.presets or presets.loc[presets["command"] == "run", "name"]:
        if asked.coverage:
            coverage(preset, asked.coverage, asked.timelines)
            continue
        for metric in ("pet_dps", "total_dps") if preset.startswith("hunter") else ("pet_dps",):
            time_to_interval(preset, metric, asked.round_s, asked.rounds)


if __name__ == "__main__":
    main()
