"""Imported characters beside wowsims' results for them. Run it to print the tables of docs/agreement.md."""

import copy
import json
import tempfile
from pathlib import Path

import petbalance

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "reference"
ITEMS = REFERENCE / "wowsims_exports" / "db.json"
CASES = json.loads((REFERENCE / "geared_cases.json").read_text()) if REFERENCE.is_dir() else {}
HUNTERS = {case["id"]: case for case in CASES.get("hunter_cases", ())}
OTHERS = {case["id"]: case for case in CASES.get("other_cases", ())}


def changed(settings, changes):
    """An export with the values at some dotted keys replaced whole."""
    settings = copy.deepcopy(settings)
    for key, value in changes.items():
        *path, last = (int(part) if part.isdigit() else part for part in key.split("."))
        table = settings
        for part in path:
            table = table[part]
        table[last] = value
    return settings


def _variants(cases):
    """The cases that variants.jsonl makes of these, with wowsims' figures for them. Owners other than hunters idle."""
    rows = map(json.loads, Path(__file__).with_name("variants.jsonl").read_text().splitlines())
    variants = {}
    for row in (row for row in rows if row["like"] in cases):
        base = cases[row["like"]]
        figures = {metric: {"mean": row[metric]} for metric in ("pet_dps", "owner_dps") if metric in row}
        variants[row["id"]] = base | row | figures | {"settings": changed(base["settings"], row["changes"])}
    return variants


VARIED_HUNTERS = _variants(HUNTERS)
IDLE_OWNERS = _variants(OTHERS)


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
    for name, case in (HUNTERS | VARIED_HUNTERS).items():
        gaps = gaps_pct(case, imported(case, items=ITEMS).scenario, timelines=2048)
        print(f"| {name} | " + " | ".join(f"{case[key]['mean']:.0f} | {gap:+.2f}%" for key, gap in gaps.items()) + " |")
    for name, case in (*IDLE_OWNERS.items(), *OTHERS.items()):
        gaps = gaps_pct(case, imported(case, items=ITEMS, overrides=totals_of(case)).scenario, timelines=2048)
        print(f"| {name} | {case['pet_dps']['mean']:.0f} | {gaps['pet_dps']:+.2f}% |")
