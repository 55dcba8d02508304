"""Digests of packed plans, which guard a refactoring: the kernels are untouched, so an equal plan is an equal result.

`python tests/golden/plans.py [PREFIX...]` names the cases that have moved, and `--record` stores them again.
"""

import hashlib
import json
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import generated
from helpers import read_document

import petbalance
from petbalance.runtime.models import prepare
from petbalance.scenarios.inputs.errors import ScenarioError

INPUTS = json.loads(Path(__file__).with_name("inputs.json").read_text())
RECORD = Path(__file__).with_name("digests.json")
RULE_SETS = ("azerothcore", "simplified", "classic")
OWNER = {"ranged_attack_power": 6000, "attack_power": 4000, "spell_power": 2500, "strength": 1500, "stamina": 1400}


def talented(family, level, rules):
    talents = INPUTS["families"][family]
    owner = OWNER | {"hit_pct": 5.5, "crit_pct": 30, "ranged_crits_per_s": 0.5, "talents": talents["owner"]}
    return {"rules": rules, "owner": owner, "pet": {"family": family, "level": level, "talents": talents["pet"]}}


def cases():
    tuning = INPUTS["tuning"]
    for preset in INPUTS["presets"]:
        yield f"preset/{preset}", preset, {}
    for rules in RULE_SETS:
        for family in INPUTS["families"]:
            for level in (20, 60, 80):
                yield f"pet/{family}/{level}/{rules}", talented(family, level, rules), {}
            yield f"pet/{family}/tuned/{rules}", talented(family, 80, rules), {"tuning": tuning["run"]}
        for preset in ("bm-raid", "hunter-bm", "hunter-mm", "hunter-sv", "solo-pulls"):
            yield f"pet/{preset}/tuned/{rules}", preset, {"rules": rules, "tuning": tuning["run"]}
    for number in range(240):
        yield f"pet/generated/{number}", generated.scenario(number), {}
    for spec in INPUTS["specs"]:
        own = {key: value for key, value in tuning["rotation"].items() if key.split(".")[0] not in others(spec)}
        yield f"rotation/{spec}", {"spec": spec}, {}
        yield f"rotation/{spec}/premade", {"spec": spec, "talents": "premade", "rules": "classic"}, {}
        yield f"rotation/{spec}/60", {"spec": spec, "level": 60, "encounter": "pack", "raid_buffs": False}, {}
        yield f"rotation/{spec}/tuned", {"spec": spec, "tuning": own}, {}
    for number in range(40):
        rng = random.Random(number)
        teams = {team: rng.sample(INPUTS["arena_classes"], 1 + number % 3) for team in ("team1", "team2")}
        yield f"arena/{number}", teams, {"tuning": tuning["arena"]} if number % 2 else {}


def others(spec):
    return {each.split("/")[0] for each in INPUTS["specs"]} - {spec.split("/")[0]}


def plain(value):
    """Whole numbers and reals that are equal pack alike."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in sorted(value.items())}
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if value is None or isinstance(value, str) else float(value) + 0.0


def digest(value):
    return hashlib.sha256(json.dumps(plain(value)).encode()).hexdigest()[:10]


def digests(scenario, overrides):
    """Of the plan, and of what is said about it."""
    try:
        model = prepare(read_document(scenario), overrides)
        packed = model.packed if hasattr(model, "packed") else model.setup.packed
    except ScenarioError as error:
        return f"refused {error.key}"
    labels = tuple(model.labels) if hasattr(model, "labels") else packed.abilities
    words = [model.provenance.facts, model.provenance.notes]
    return f"{digest([packed.settings, packed.tables, labels])} {digest(words)}"


def current(prefixes):
    found = {name: digests(*case) for name, *case in cases() if name.startswith(prefixes)}
    for preset in ("cat", "bm-raid", "hunter-mm", "felguard"):
        for rules in RULE_SETS:
            if (name := f"pet/{preset}/ledger/{rules}").startswith(prefixes):
                found[name] = digest(petbalance.explain(preset, overrides={"rules": rules}).to_csv())
    return found


def moved(prefixes=("",)):
    recorded = json.loads(RECORD.read_text())
    return [f"{name}: {recorded[name]} -> {now}" for name, now in current(prefixes).items() if now != recorded[name]]


if __name__ == "__main__":
    chosen = tuple(word for word in sys.argv[1:] if word != "--record") or ("",)
    if "--record" in sys.argv:
        before = json.loads(RECORD.read_text()) if RECORD.exists() else {}
        RECORD.write_text(json.dumps(before | current(chosen), indent=0) + "\n")
    else:
        lines = moved(chosen)
        print(*lines[:40], f"{len(lines)} moved", sep="\n")
        sys.exit(bool(lines))
