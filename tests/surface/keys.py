"""Tries scenario keys and tuning keys on the installed petbalance, as a user would write them."""

import contextlib
import copy
import functools
import importlib
import pkgutil
import re

from pydantic import BaseModel
from surface.survey import json_of

import petbalance

MADE_UP = "zzqx"
NO_VALUE = [[["?"]]]  # Fits no key, so that nearly every try ends before it simulates.
NEED_THEIR_CLASS = ("claw", "rake", "guardians")  # Without `druid.` before them, the first two are the pet's.
HUNTER_SPECS = ("hunter/beast_mastery", "hunter/marksmanship", "hunter/survival")

PET = {"timelines": 1, "pet": {"family": "cat"}, "owner": {"ranged_attack_power": 5000}, "fight": {"length_s": 1}}
ROTATION = {"timelines": 1, "spec": "mage/fire", "fight": {"length_s": 10}}
ARENA = {"team1": ["Warrior"], "team2": ["Mage"]}
SWEEP = PET | {"sweep": {"grid": {"target.armor": [0]}}}
RUN = {
    "run": lambda scenario: petbalance.simulate(scenario),
    "rotation": lambda scenario: petbalance.rotation(scenario),
    "arena": lambda scenario: petbalance.arena(scenario, matches=1),
    "sweep": lambda scenario: petbalance.sweep(scenario),
}
BASES = {"run": PET, "rotation": ROTATION, "arena": ARENA, "sweep": SWEEP}

# Each table that a user can write: its command and path, and the keys that it needs. `[]` marks a list of tables.
TABLES = {
    "run": {},
    "run fight": {},
    "run target": {},
    "run owner": {},
    "run owner.rotation[]": {"cast": "steady_shot"},
    "run pet": {},
    "run incoming[]": {"damage": 1},
    "run ally": {},
    "run events[]": {"at_s": 0, "apply": "bloodlust"},
    "run abilities.mine": {},
    "run auras.mine": {},
    "run families.mine": {"like": "cat"},
    "arena": {},
    "rotation": {},
    "rotation fight": {},
    "rotation target": {},
    "rotation pet": {},
    "rotation stats": {},
    "rotation stats.main_hand": {"min": 1, "max": 2, "speed_s": 2},
    "rotation priority[]": {"ability": "fireball"},
    "rotation abilities.fireball": {},
    "rotation abilities.fireball.own.mine": {"effect": "damage_pct", "value": 1},
    "rotation classes.mage": {},
    "rotation classes.mage.guardians.mine": {},
    "rotation classes.mage.specs.fire": {},
    "rotation classes.mage.talents.ignite": {},
    "sweep sweep": {},
    "sweep sweep.sample": {"count": 1, "ranges": {"owner.hit_pct": [0, 8]}},
}


def refusal(command, scenario):
    try:
        RUN[command](scenario)
    except petbalance.ScenarioError as error:
        return error
    return None


def scenario_with(table, key):
    command, _, path = table.partition(" ")
    scenario = copy.deepcopy(BASES[command])
    inner = scenario
    for part in filter(None, path.split(".")):
        inner = inner.setdefault(part[:-2], [{}])[0] if part.endswith("[]") else inner.setdefault(part, {})
    inner |= TABLES[table] | {key: NO_VALUE}
    return command, scenario


def response(table, key):
    """What is said of the key, without the cure: an error or, as an arena config may hold foreign keys, a note."""
    command, scenario = scenario_with(table, key)
    try:
        notes = RUN[command](scenario).to_dict()["notes"]
    except petbalance.ScenarioError as error:
        return f"{error.key}: {error.problem.partition(';')[0]}"
    return " ".join(note.partition(";")[0] for note in notes if key in note)


@functools.cache
def response_to_unknown_key(table):
    said = response(table, MADE_UP)
    assert MADE_UP in said, f"{table} does not name a made-up key: {said}"
    return said


def is_known(table, key):
    """Whether the key is treated otherwise than a made-up one."""
    return response(table, key) != response_to_unknown_key(table).replace(MADE_UP, key)


def descendants(model):
    for child in model.__subclasses__():
        yield child
        yield from descendants(child)


def scenario_keys():
    """For each table, the fields of every schema in the package that fits it."""
    for module in pkgutil.walk_packages(
        importlib.import_module("petbalance.scenarios").__path__, "petbalance.scenarios."
    ):
        importlib.import_module(module.name)
    schemas = [model.model_fields for model in descendants(BaseModel) if model.__module__.startswith("petbalance")]
    known = functools.cache(is_known)
    return {
        table: sorted({key for keys in schemas if all(known(table, key) for key in keys) for key in keys})
        for table in TABLES
    }


def tuning_keys():
    """For each command, the listed keys by row, with their values."""
    listed = json_of("list tuning")
    found = {}
    for command, topic in {"run": "tuning", "arena": "arena_tuning", "rotation": "rotation_tuning"}.items():
        for entry in listed[topic]:
            parts = entry["name"].split(".")
            row_length = 2 if command == "rotation" and len(parts) > 2 else 1
            row = ".".join(parts[:row_length])
            found.setdefault(f"{command} {row}", {})[".".join(parts[row_length:])] = entry["value"]
    return found


def refused_tuning(command, scenario, rows):
    """The error for each row whose keys are refused. All rows are tried in one scenario, and then by halves."""
    tuning = {f"{row}.{field}": value for row, fields in rows.items() for field, value in fields.items()}
    error = refusal(command, scenario | {"tuning": tuning})
    if error is None:
        return []
    if len(rows) == 1:
        return [str(error)]
    items = list(rows.items())
    halves = dict(items[: len(items) // 2]), dict(items[len(items) // 2 :])
    return [line for half in halves for line in refused_tuning(command, scenario, half)] or [str(error)]


def idle_keys(spec, tuning):
    """The keys that a note names, as it does those that leave the fight as it is."""
    notes = petbalance.rotation({"spec": spec, "timelines": 1, "tuning": tuning}).to_dict()["notes"]
    named = {word.rstrip(".") for note in notes for word in re.findall(r"[\w.]+", note)}
    return [key for key in tuning if key in named]


def nudged(key, value):
    """Another value that is likely to be legal: chances go down, and a range only widens."""
    if key.endswith(".max") or value in (0, 1):
        return value + 1
    return value - 1 if isinstance(value, int) else round(value * 0.9, 6)


def acting_keys():
    """By spec, the keys that change a hunter's rotation, each with a value that does.

    Pet scenarios name the same spells and buffs in other words, so these keys could be accepted and reach nothing.
    """
    found = {spec: {} for spec in HUNTER_SPECS}
    for entry in json_of("list rotation_tuning")["rotation_tuning"]:
        key = entry["name"]
        if key.partition(".")[0] not in ("hunter", "raid", "class_rules"):
            continue
        tuning = {key: nudged(key, entry["value"])}
        with contextlib.suppress(petbalance.ScenarioError):
            spec = next((spec for spec in HUNTER_SPECS if not idle_keys(spec, tuning)), None)
            if spec:
                found[spec] |= tuning
    return found
