"""Our `classic` rules beside wowsims/wotlk (commit c844d22, MIT licence, 10,000 fights a case).

Where wowsims loses cooldowns to a bug, cases.jsonl holds its DPS without the bug, and each ability's damage scaled to
the casts without it. Run this file to print the table in docs/agreement.md.
"""

import json
from pathlib import Path

import petbalance

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text().splitlines()]


HUNTERS = json.loads(Path(__file__).with_name("hunters.json").read_text())


def hunter_dps(preset, timelines=10_000):
    means = petbalance.simulate(preset, timelines=timelines).timelines.mean()
    return {metric: (means[metric], theirs) for metric, theirs in HUNTERS[preset].items()}


def gaps_pct(case, timelines=10_000, overrides=None):
    """Our DPS, its gap, and the gap of each ability that makes up 5% or more."""
    result = petbalance.simulate(case["scenario"], timelines=timelines, overrides=overrides)
    major = {name: damage for name, damage in case["damage"].items() if damage >= 0.05 * sum(case["damage"].values())}
    abilities = {name: 100 * (result.abilities.loc[name, "damage"] / damage - 1) for name, damage in major.items()}
    return result.mean, 100 * (result.mean / case["pet_dps"] - 1), abilities


if __name__ == "__main__":
    print("| Case | wowsims | petbalance | Gap | Largest gap of an ability |\n|---|--:|--:|--:|---|")
    for case in CASES:
        dps, gap, abilities = gaps_pct(case)
        worst = max(abilities, key=lambda name: abs(abilities[name]))
        print(f"| {case['id']} | {case['pet_dps']:.1f} | {dps:.1f} | {gap:+.2f}% | {worst} {abilities[worst]:+.2f}% |")
    print("\n| Preset | | wowsims | petbalance | Gap |\n|---|---|--:|--:|--:|")
    for preset in HUNTERS:
        for metric, (ours, theirs) in hunter_dps(preset).items():
            print(f"| {preset} | {metric} | {theirs:.1f} | {ours:.1f} | {100 * (ours / theirs - 1):+.2f}% |")
