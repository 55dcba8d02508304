"""Imported characters beside wowsims' results for them. Run it to print the tables of docs/agreement.md."""

import json
import tempfile
from pathlib import Path

import petbalance

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "reference"
ITEMS = REFERENCE / "wowsims_exports" / "db.json"
CASES = json.loads((REFERENCE / "geared_cases.json").read_text()) if REFERENCE.is_dir() else {}
HUNTERS = {case["id"]: case for case in CASES.get("hunter_cases", ())}
OTHERS = {case["id"]: case for case in CASES.get("other_cases", ())}


def imported(case, **arguments):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "export.json"
        path.write_text(json.dumps(case["settings"]))
        return petbalance.import_wowsims(path, **arguments)


def totals_of(case):
    """The totals of an owner who is no hunter, from wowsims' final stats."""
    stats = case["final_stats"]
    is_caster = "warlock" in case["id"]
    return {
        "owner.spell_power": stats.get("SpellPower", 0),
        "owner.attack_power": stats["AttackPower"],
        "owner.strength": stats["Strength"],
        "owner.stamina": stats["Stamina"],
        "owner.intellect": stats["Intellect"],
        "owner.hit_pct": stats["SpellHit"] / 26.232 if is_caster else stats["MeleeHit"] / 32.79,
        "owner.crit_pct": stats["SpellCrit"] / 45.906,
        "owner.haste_pct": stats["MeleeHaste"] / 25.223,  # A death knight's rate. No other pet takes its owner's.
    }


def gaps_pct(case, scenario, timelines):
    """By how much each of our figures passes wowsims'."""
    result = petbalance.simulate(scenario, timelines=timelines, estimator="controlled")
    metrics = ["pet_dps", "owner_dps"] if scenario["owner"].get("rotation") else ["pet_dps"]
    return {metric: 100 * (result.moments(metric).mean / case[metric]["mean"] - 1) for metric in metrics}


if __name__ == "__main__":
    for name, case in HUNTERS.items():
        gaps = gaps_pct(case, imported(case, items=ITEMS).scenario, timelines=2048)
        print(f"| {name} | " + " | ".join(f"{case[key]['mean']:.0f} | {gap:+.2f}%" for key, gap in gaps.items()) + " |")
    for name, case in OTHERS.items():
        gaps = gaps_pct(case, imported(case, items=ITEMS, overrides=totals_of(case)).scenario, timelines=2048)
        print(f"| {name} | {case['pet_dps']['mean']:.0f} | {gaps['pet_dps']:+.1f}% |")
