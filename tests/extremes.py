"""Random scenarios that nobody would write: own rows and tuning, drawn from the ends of what each field allows.

One number gives one scenario. Many are refused, which is as good an answer as a result.
"""

import random
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

import generated
from helpers import GAME
from pydantic import BaseModel

from petbalance.scenarios.arena import rows as arena_rows
from petbalance.scenarios.game import class_catalog, pet_rows
from petbalance.scenarios.game.class_rows.abilities import Ability
from petbalance.scenarios.game.class_rows.effects import EFFECTS, Effect, Trigger
from petbalance.scenarios.game.class_rows.profiles import Sheet
from petbalance.scenarios.game.pet_effects import PLAIN_EFFECTS, SCOPED_EFFECTS
from petbalance.scenarios.game.rules import Rules
from petbalance.scenarios.inputs.overrides import overridden
from petbalance.scenarios.pets import schema
from petbalance.scenarios.pets.conditions import STATES
from petbalance.scenarios.rotations.vocabulary import QUANTITIES

NUMBERS = [0, 0.0004, 0.001, 0.1, 0.5, 1, 1, 2, 3, 5, 10, 30, 100, 255, 1000, 14_400, 1e6, 1e7, -1, -100, -1e6]
PET_EFFECTS = sorted({*PLAIN_EFFECTS, *SCOPED_EFFECTS} - pet_rows.Spell.model_fields.keys())
PROSE = {"name", "category", "source", "assumption", "not_modelled", "recalled", "spell_id", "rank", "field"}


def number(rng, bounds):
    low = max((bound.ge for bound in bounds if hasattr(bound, "ge")), default=-1e7)
    high = min((bound.le for bound in bounds if hasattr(bound, "le")), default=1e7)
    return rng.choice([low, high, *(each for each in NUMBERS if low <= each <= high)])


def value(rng, annotation, word, bounds=()):
    """One that fits the annotation. `word` gives any name that it needs."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        more = [bound for note in arguments[1:] for bound in getattr(note, "metadata", ())]
        return value(rng, arguments[0], word, [*bounds, *more])
    if origin in (Union, UnionType):
        return value(rng, rng.choice([each for each in arguments if each is not NoneType]), word, bounds)
    if origin is Literal:
        return rng.choice(arguments)
    if origin is tuple:
        length = next((bound.min_length for bound in bounds if hasattr(bound, "min_length")), rng.randint(1, 3))
        return [value(rng, arguments[0], word) for _ in range(length)]
    if annotation in (int, float):
        return annotation(number(rng, bounds))
    return rng.random() < 0.5 if annotation is bool else word()


def field(rng, model, name, word=None):
    info = model.model_fields[name]
    return value(rng, info.annotation, word, info.metadata)


def fields(rng, model, count, word, but=()):
    """Values for some of a table's fields. `word` is given the name of a field that takes names."""

    def is_plain(annotation):
        is_table = isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, BaseModel)
        return not is_table and get_origin(annotation) is not dict and all(map(is_plain, get_args(annotation)))

    names = [name for name, info in model.model_fields.items() if is_plain(info.annotation)]
    names = [name for name in names if name not in PROSE and name not in but]
    row = {name: field(rng, model, name, lambda name=name: word(name)) for name in rng.sample(names, count)}
    return row | {name.replace("min", "max"): row[name] for name in row if "min" in name.split("_")}


def pet_scenario(seed):
    rng = random.Random(seed)
    attacks, auras = ["maul", "zap"], ["mark", "surge"]

    def word(key):
        if key in ("needs", "unless"):
            return rng.choice([*auras, "below_35", "below_20", *STATES])
        if key in ("applied_by", "spent_by", "ended_by", "resets"):
            return rng.choice([*attacks, *auras, "melee", "swing", "special", "pet_ability", "magic"])
        return rng.choice(attacks + auras)

    def spell(**given):
        effects = rng.sample(PET_EFFECTS, rng.randint(0, 2))
        row = fields(rng, pet_rows.Spell, rng.randint(0, 6), word, but=("level", "procs_per_minute"))
        return given | {effect: rng.choice([*NUMBERS[:-4], -1, -100]) for effect in effects} | row

    base, but = generated.scenario(seed), ("levels", "owner_class", "tree", "diet", "has_happiness")
    haste = {rng.choice(["haste_pct", "melee_haste_pct"]): rng.choice([-100, -99.9, 30, 1000])}
    changes = {
        "abilities.maul": spell(max=100, cost=10, gcd_s=1),
        "abilities.zap": spell(tick_max=50, ticks=3, cooldown_s=2, table="spell", school="fire"),
        "auras.mark": spell(applied_on="hit", applied_by=["melee"], duration_s=4, max_stacks=3, **haste),
        "auras.surge": spell(),
        "families.beast": {"abilities": attacks, "passives": ["mark"]} | fields(rng, pet_rows.Family, 3, word, but),
        "events": [*base["events"], {"apply": "surge", "every_s": rng.choice([None, 0.1, 7])}],
        **{f"tuning.rules.{key}": each for key, each in fields(rng, Rules, rng.randint(0, 2), word).items()},
    }
    if rng.random() < 0.7:
        changes |= {"pet.family": "beast", "pet.talents": {}, "owner.talents": {}}
    for section, model in (("fight", schema.Fight), ("target", schema.Target), ("owner", schema.Owner)):
        drawn = fields(rng, model, rng.randint(0, 1), word, ("race", "glyphs", "buffs", "debuffs"))
        changes |= {f"{section}.{key}": each for key, each in drawn.items()}
    return overridden(base, changes)


def match_config(seed):
    rng, tables = random.Random(seed), arena_rows.bundled()
    config = {"random_seed": seed, "max_duration_secs": rng.choice([0.001, 20, 60, 60]), "tuning": {}}
    for team in ("team1", "team2"):
        config[team] = rng.choices(tables.kinds(pets=False), k=rng.randint(1, 3))
        config[f"{team}_warlock_pets"] = rng.choices([*tables.kinds(pets=True), "none", None], k=3)
        config[f"{team}_rogue_openers"] = rng.choices(["Ambush", "CheapShot"], k=3)
        config[f"{team}_warlock_curse_prefs"] = [rng.choices(["Agony", "Weakness", "Tongues"], k=3)] * 3
        config |= {f"{team}_{order}_target": rng.choice([None, 0]) for order in ("kill", "cc")}
    keys = [(name, row, key) for name, row in arena_rows.all_rows(tables).items() for key in arena_rows.numbers(row)]
    for name, row, key in rng.sample(keys, rng.choice([0, 5, 20, 60])):
        if not key.endswith(("min", "max", "min_s", "max_s")) and key in type(row).model_fields:
            config["tuning"][f"{name}.{key}"] = field(rng, type(row), key)
    return config


def condition(rng, names):
    def quantity():
        name = rng.choice(
            [name for name in QUANTITIES if name not in ("weapon", "target_type", "hurt_by", "target_afflicted")]
        )
        return name + QUANTITIES[name].value.replace("NAME", rng.choice(names))

    tests = [f"{quantity()} {rng.choice(['<', '>=', '!='])} {rng.choice([0, 1, 50, quantity()])}" for _ in range(2)]
    return rng.choice([quantity(), f"not {tests[0]}", " or ".join(tests), " and ".join(tests)])


def rotation(seed):
    rng, names = random.Random(seed), ["maul", "zap", "surge"]
    stats = ["attack_power", "spell_power", "max_health", "max_mana", "armor", "mana", "rage", "energy"]

    def word(key):
        if key in ("when", "requires"):
            return condition(rng, names)
        if key == "times":
            return rng.choice(["combo_points", "stacks(surge)", "resource", "time_s"])
        return rng.choice(stats if key.endswith("stat") else names)

    def effects():
        kinds = rng.sample([kind for kind in EFFECTS if kind not in ("adjust", "summon")], rng.randint(0, 2))
        needed = {"value": rng.choice(NUMBERS), **{key: word(key) for key in ("spell", "stat", "from_stat")}}
        needed["on"] = rng.choice([None, *get_args(Trigger)])
        return {kind: needed | fields(rng, Effect, rng.randint(0, 3), word, ["effect"]) for kind in kinds}

    def ability(**given):
        row = fields(rng, Ability, rng.randint(0, 6), word, ("level", "talent", "elite_with"))
        return given | row | {"aura": effects(), "own": effects()}

    spec = rng.choice(class_catalog.stock_specs(GAME))
    scenario = {
        "spec": str(spec),
        "seed": seed,
        "level": rng.choice([80, 80, 60]),
        "encounter": rng.choice(["dummy", "dummy", "pack", "party", "pressure"]),
        "fight": {"length_s": rng.choice([1, 40, 40])},
        "target": {"count": rng.choice([1, 1, 10])},
        "stats": fields(rng, Sheet, rng.randint(0, 2), word),
    }
    if rng.random() < 0.2:
        return scenario
    own = {
        "maul": ability(hit_table="melee", max=500, cooldown_s=2),
        "zap": ability(hit_table="spell", tick=50, ticks=3, maintained=True),
        "surge": ability(use="cooldown", hit_table=rng.choice(["none", "heal", "always"]), duration_s=5, cooldown_s=8),
    }
    priority = [{"ability": name, "when": rng.choice(["", "", condition(rng, names)])} for name in names[::-1]]
    return scenario | {"abilities": own, "priority": priority}
