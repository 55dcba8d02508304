"""Writes docs/keys/, the reference of every key and effect. Run this file after you change one.

A key's explanation is the docstring under its field. It is read here from the source, so it costs the program nothing.
A comment line above a field is a heading for the fields from there on.
"""

import ast
import inspect
import json
import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel

from petbalance.scenarios.arena import config as arena_config
from petbalance.scenarios.arena import rows as arena
from petbalance.scenarios.game import pet_effects, pet_rows
from petbalance.scenarios.game import schema as shared
from petbalance.scenarios.game.catalog import Catalog, Customisation
from petbalance.scenarios.game.class_rows import abilities, effects, enemies, profiles, raid
from petbalance.scenarios.game.database import bundled
from petbalance.scenarios.game.rules import Rules
from petbalance.scenarios.inputs.fields import LARGEST, LONGEST_S
from petbalance.scenarios.pets import schema as pets
from petbalance.scenarios.pets.gear import GearTier
from petbalance.scenarios.rotations import schema as rotations
from petbalance.scenarios.sweeps import schema as sweeps

FOLDER = Path(__file__).parents[1] / "docs/keys"
STAMP = "<!-- Written by `python tests/key_reference.py`, from the schemas. Edit those, and not this page. -->"
HEADER = ("Key", "Type", "Default", "Meaning")
STOCK_RULES = "azerothcore"

# These keys are taken out of a file before its schema sees it.
EXTENDS = (
    "`extends`",
    "name",
    "",
    "A preset, or a file beside this one, to start from. Tables merge key by key. Other values, lists too, replace.",
)
SERVER = ("`server`", "text, or a list", "", "Your server's data, as `--server` takes it.")
SWEEP = ("`sweep`", "table", "", "Makes the file [a sweep](sweeps.md).")
LIKE = "A bundled row, or another of yours, to start from. Its `assumption` and `not_modelled` are not copied."


class Explanation(NamedTuple):
    text: str
    heading: str  # Of the fields from this one on, or "".


@cache
def explanations(schema):
    """By key, what a schema and its bases say of each field that has a docstring."""
    found = {}
    for each in reversed(schema.__mro__[: schema.__mro__.index(BaseModel)]):
        source = inspect.getsource(each)
        lines = source.splitlines()
        for field, after in pairwise(ast.parse(source).body[0].body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                above = lines[field.lineno - 2].strip()
                heading = above.strip("# .") if above.startswith("#") else ""
                found[field.target.id] = Explanation(" ".join(after.value.value.split()), heading)
    return found


def bounds(metadata):
    """The tightest bounds that an annotation sets, by `ge`, `gt`, `le` and `max_length`."""
    constraints = [inner for each in metadata for inner in getattr(each, "metadata", [each])]
    tightest = {"ge": max, "gt": max, "le": min, "max_length": min}
    values = {name: [getattr(each, name) for each in constraints if hasattr(each, name)] for name in tightest}
    return {name: tightest[name](found) for name, found in values.items() if found}


def number_type(noun, limits):
    """A number with its range. The general limits on amounts and times are left to docs/limits.md."""
    low, high = limits.get("ge", -LARGEST), limits.get("le", LARGEST)
    if "gt" in limits:
        return f"{noun} above {limits['gt']:,}"
    if high < LARGEST and high != LONGEST_S:
        return f"{noun}, {low:,.10g} to {high:,.10g}"
    return f"{noun} from {low:,.10g}" if low > -LARGEST else noun


def type_of(annotation, metadata=()):
    """A type in a user's words."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return type_of(arguments[0], (*arguments[1:], *metadata))
    if origin in (Union, UnionType):
        return " or ".join(type_of(each, metadata) for each in arguments if each is not NoneType)
    if origin is Literal:
        return ", ".join(f"`{word}`" for word in arguments if word)
    if origin is tuple:
        return "list of " + re.sub(r"^(name|table|number|list)", r"\1s", type_of(arguments[0]))
    if origin is dict or annotation is Any or issubclass(annotation, BaseModel):
        return "table"
    limits = bounds(metadata)
    if annotation is str:
        return "name" if limits.get("max_length", LARGEST) <= 100 else "text"
    if annotation is bool:
        return "true or false"
    return number_type({int: "whole number", float: "number"}[annotation], limits)


def written(value):
    """A value as a scenario would write it. One that is unset or empty is left blank."""
    if value is None or isinstance(value, BaseModel) or (isinstance(value, str | tuple | dict) and not value):
        return ""
    if isinstance(value, tuple):
        return ", ".join(map(written, value))
    if isinstance(value, str):
        return f"`{value}`"
    return json.dumps(value) if isinstance(value, bool) else f"{value:.7g}"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def keys(schema, *, hidden=(), defaults=None, more=(), header=HEADER):
    """The tables of a schema's keys. `defaults` replaces the default column by key, and `more` adds rows at the top."""
    said = explanations(schema)
    groups = {"": list(more)}
    heading = ""
    for key, field in schema.model_fields.items():
        if key not in said:
            raise LookupError(f"{schema.__name__}.{key} has no explanation; put a docstring under the field.")
        heading = said[key].heading or heading
        if key not in hidden:
            default = (defaults or {}).get(key, "required" if field.is_required() else written(field.default))
            row = f"`{key}`", type_of(field.annotation, field.metadata), default, said[key].text
            groups.setdefault(heading, []).append(row)
    tables = {heading: table(header, rows) for heading, rows in groups.items() if rows}
    return "\n\n".join(f"### {heading}\n\n{text}" if heading else text for heading, text in tables.items())


def effect_table(explained):
    return table(("Effect", "What it does"), [(f"`{name}`", text) for name, text in explained.items()])


def pet_scenario_page():
    return f"""# Keys of a pet scenario

[Scenarios](../scenarios.md) shows these at work. [Keys](../keys.md) says how to read the tables.

## Top level

{keys(pets.Scenario, more=[EXTENDS, SERVER, SWEEP])}

## `[fight]`

{keys(pets.Fight)}

## `[target]`

{keys(pets.Target)}

## `[owner]`

Stats are totals at the pull, with buffs and passive talents, as the character sheet shows them.

{keys(shared.Owner)}

## `[pet]`

Each pet in `[stable.NAME]` takes these keys too.

{keys(shared.Pet)}

## A line of a priority list

These are the keys of a line of `pet.priority` or `owner.rotation`. All of a line's conditions must hold.
[The hunter](../hunter.md#conditions) lists what `when` can test.

{keys(shared.Priority)}

## `[[events]]`

An event has a time and exactly one action.

{keys(pets.Event)}

## `[[incoming]]`

{keys(pets.Incoming)}

## `[ally]`

{keys(pets.Ally)}

## `[gear_tiers.NAME]`

A tier also takes the stats of `[owner]`, such as `stamina`. Each is one number, or a list with one for each level.

{keys(GearTier, hidden=["stats"])}
"""


def rows_page():
    hunter_pet = Catalog(bundled()).any_family("hunter_pet")
    family_defaults = {key: written(value) for key, value in hunter_pet if key not in pet_rows.Row.model_fields}
    spell_keys = keys(
        pet_rows.Spell,
        hidden=["name", "rank", "effects"],
        defaults={"kind": "`ability` or `aura`, by its section"},
        more=[("`like`", "name", "", LIKE)],
    )
    family_keys = keys(
        pet_rows.Family,
        hidden=["name", "effects"],
        defaults=family_defaults,
        more=[("`like`", "name", "`hunter_pet`", LIKE)],
    )
    return f"""# Keys of abilities, auras and families

These are the keys of [your own rows](../scenarios.md#your-own-abilities-auras-and-families), and of the bundled rows in
`[tuning]`: the key `cost` of Claw is `claw.cost`. A row also takes any [effect](effects.md) as a key.

## Abilities and auras

`[abilities.NAME]` and `[auras.NAME]` take the same keys, since one spell may hit, tick and leave a buff. A number may
be a list, with one for each rank.

{spell_keys}

## Families

These go in `[families.NAME]`. The defaults are those of `hunter_pet`, which a family starts from unless it gives
`like`.

{family_keys}

## Base stats

Base stats are tuned by family and level, as in `"hunter_pet.level_80.strength" = 331`.

{keys(pet_rows.LevelStats, defaults=dict.fromkeys(pet_rows.LevelStats.model_fields, "by family and level"))}
"""


def effects_page():
    return f"""# Effects of auras, talents and families

An effect is a key of [a row](rows.md), and its value is a number for each stack. So `melee_haste_pct = 10` in an aura
gives 10% haste while the aura is up. A negative number lowers what a positive one raises. An effect works the same
whether its aura is permanent, timed or a proc. The few that are read only at the pull say so, and a timed aura that
has one draws a note.

## Effects on attacks

Without a prefix, these apply to all the pet's attacks. Put an ability's name or [a tag](../scenarios.md#tags) in front
to narrow one: `claw_crit_pct`, `special_damage_pct`, `bleed_damage_taken_pct`. Start with `owner_` for a simulated
hunter's attacks: `owner_crit_pct`, `owner_steady_shot_damage_pct`.

`cooldown_s`, `cast_s` and `ticks_crit` always need a prefix, as the bare word is a key of the row itself. Cooldowns and
extra ticks are read as the spell is cast. The last four effects are read only at the pull.

{effect_table(pet_effects.SCOPED_EFFECTS)}

## Effects on stats

These take no prefix.

{effect_table(pet_effects.PLAIN_EFFECTS)}
"""


def rules_page():
    game = bundled()
    by_rule_set = {name: Catalog(game, Customisation(rules=name)).rules for name in game.rule_sets}
    switches = game.table("rules")

    def values(key):
        stock = getattr(by_rule_set[STOCK_RULES], key)
        others = {name: getattr(rules, key) for name, rules in by_rule_set.items()}
        differing = [f"{name}: {written(value)}" for name, value in others.items() if value != stock]
        return "; ".join(filter(None, [written(stock), *differing]))

    defaults = {key: values(key) for key in Rules.model_fields}
    return f"""# Switches and constants

## Switches

A switch is one point on which the [rule sets](../mechanics.md) disagree. Set it to a rule set's name under
`[switches]`. Each line first says what `{STOCK_RULES}` does. A rule set that it does not name does the same.

{table(("Switch", "What it decides"), [(f"`{name}`", f"{row['about']}.") for name, row in switches.items()])}

## Constants

Tune these as `rules.NAME`, as in `"rules.boss_dodge_pct" = 6.5`. The value is that of `{STOCK_RULES}`, followed by any
rule set that differs.

{keys(Rules, defaults=defaults, header=("Key", "Type", "Value", "Meaning"))}
"""


def sweeps_page():
    return f"""# Keys of a sweep

A [sweep](../sweeps.md) is any scenario with a `[sweep]` table.

## `[sweep]`

{keys(sweeps.SweepTable)}

## Steps in `[sweep.grid]`

In place of a list, give evenly spaced values: `"target.armor" = {{ start = 0, stop = 15000, count = 4 }}`.

{keys(sweeps.Steps)}

## `[sweep.sample]`

{keys(sweeps.Sampling)}

## A range in `[sweep.sample.ranges]`

A range is `[low, high]`, or a table of these keys.

{keys(sweeps.Range)}
"""


def rotations_page():
    policy = bundled().table("policy")
    thresholds = [
        (f"`{name}`", written(row["value"]), row.get("rule", "assumed"), f"{row['about']}.")
        for name, row in policy["parameters"].items()
    ]
    conditions = [(f"`{name}`", f"`{text}`") for name, text in policy["conditions"].items()]
    return f"""# Keys of a rotation

A [rotation](../rotations.md) is a scenario that has `spec`. Its own abilities and classes have [a page](classes.md).

## Top level

{keys(rotations.RotationScenario, more=[EXTENDS, SERVER, SWEEP])}

## `[fight]`

{keys(rotations.Fight)}

## `[target]`

{keys(rotations.Target)}

## `[pet]`

{keys(rotations.Pet)}

## An entry of `priority`

[Rotations](../rotations.md#conditions) lists what `when` can test.

{keys(profiles.Entry)}

## `[stats]`

Stats are totals at the pull, with buffs and talents. Ratings count as they do at level 80, at any level. The defaults
here are for a class of your own: a bundled spec has the stats of its gear in wowsims.

{keys(profiles.Sheet)}

## A weapon

{keys(profiles.Weapon)}

## `[policy]`

These are the thresholds of [the shared rules](../rotations.md#the-shared-rules). A condition may use them by name.

{table(("Key", "Default", "Rule", "Meaning"), thresholds)}

## Named conditions

Any condition in a rotation may use these names.

{table(("Name", "Stands for"), conditions)}
"""


def classes_page():
    return f"""# Keys of classes, talents and encounters

These are the keys of [your own class](../rotations.md#your-own-class), and of the bundled rows in a rotation's
`[tuning]`: the key `max` of Fireball is `mage.fireball.max`. A number may be a list, with one for each rank.

## A class

`[classes.NAME]` takes these keys, and the tables `abilities`, `talents` and `specs`. A class with no `specs` has one of
its own name, and takes that spec's keys directly.

{keys(profiles.ClassRow)}

## A spec

[Keys of a rotation](rotations.md) has the keys within `priority` and `stats`.

{keys(profiles.Profile)}

The table `reference` holds:

{keys(profiles.Reference)}

## An ability

{keys(abilities.Ability)}

## A talent

{keys(abilities.Talent)}

## An effect

Effects go in an ability's `aura` and `own`, and in a talent's `effects`. One is a bare number, as in `damage_pct = 10`,
or a table, as in `haste_pct = {{ value = 20, on = "crit", duration_s = 8 }}`.

{keys(effects.Effect, hidden=["effect"])}

The triggers `cast`, `hit`, `crit`, `tick`, `miss` and `dodged` are about the character's own attacks, and `miss`
includes dodges and parries. `struck`, `struck_crit`, `avoid`, `dodge` and `block` are about an enemy's melee attacks on
it. `expire` is the end of an ability's aura. `kill` is not modelled.

## Kinds of effect

An effect's key is its kind. For a second of the same kind, add a number, as in `crit_pct_2`, or give its kind as
`effect`.

### Changes to the abilities in `to`

{effect_table(effects.MODIFIERS)}

### Changes that a talent makes to the abilities in `to`, before the fight

{effect_table(effects.EDITS)}

### Changes to whoever has the effect

`stat` is a key of `[stats]`, or one of `all_attributes`, `expertise`, `armor_penetration_pct`, `weapon_dps`,
`max_energy`, `max_runic_power`, `energy_regen`, `rage_from_damage`, `spirit_regen`, `regen_while_casting_pct`,
`healing_taken_pct`, `ranged_attack_power_taken`, `enemy_crit_pct`, `enemy_dodge_pct`, `enemy_melee_hit_pct` and
`enemy_spell_hit_pct`.

{effect_table(effects.TRAITS)}

### Things that happen when it is triggered

For `gain`, `stat` is `mana`, `rage`, `energy`, `runic_power`, `focus`, `combo_points` or `health`. Add `_pct_max`,
`_pct_base`, `_pct_cost` or `_pct_amount` for a percentage of the maximum, of base mana, or of the triggering ability's
cost or damage.

{effect_table(effects.ACTIONS)}

## A guardian

{keys(profiles.Guardian)}

## A raid buff

Raid buffs are bundled. Tune one as `raid.NAME.KEY`.

{keys(raid.RaidBuff)}

## An encounter

Encounters and their creatures are bundled. Tune them by name, as in `boss.armor`.

{keys(enemies.Encounter)}

Each group in `enemies` has these keys:

{keys(enemies.Group)}

Each creature has these:

{keys(enemies.Creature)}
"""


def arena_tuning(schema, rows):
    """The keys of an arena's rows that can be tuned, which are the numbers that some row gives."""
    tunable = {key for row in rows for key in arena.numbers(row)}
    said = explanations(schema)
    fields = {key: field for key, field in schema.model_fields.items() if key in tunable}
    lines = [(f"`{key}`", type_of(field.annotation, field.metadata), said[key].text) for key, field in fields.items()]
    return table(("Key", "Type", "Meaning"), lines)


def arena_thresholds(units):
    """Each threshold, with the conditions of the priority list that name it."""
    for name, unit in units.items():
        for key, value in unit.thresholds.items():
            uses = [
                f"`{line.use}` needs `{condition}`"
                for line in unit.priority
                for condition in line.when
                if re.search(rf"\b{key}\b", condition)
            ]
            yield f"`{name}.{key}`", written(value), "; ".join(dict.fromkeys(uses))


def arena_page():
    tables = arena.bundled()
    return f"""# Keys of an arena match

## The match config

A slot is a member's place in its team, counted from 0. A pet's slot is 10 plus its owner's. [Arena](../arena.md) has
examples. A config may also have a [`sweep`](sweeps.md) table.

{keys(arena_config.Config)}

## The rules

Tune these as `rules.NAME`.

{keys(arena.Rules, defaults={key: written(value) for key, value in tables.rules})}

## Classes and pets

Tune these as `UNIT.KEY`, as in `felhunter.swing_damage`. A unit or an ability has only the keys that
`petbalance list arena_tuning` shows for it.

{arena_tuning(arena.Unit, tables.units.values())}

## Thresholds of the priority lists

In these conditions, `self` is the unit and `it` is whoever the ability would be used on.

{table(("Key", "Default", "Where it counts"), arena_thresholds(tables.units))}

## Abilities

Tune these as `ABILITY.KEY`, as in `spell_lock.lockout_s`.

{arena_tuning(arena.Ability, tables.abilities.values())}
"""


PAGES = {
    "pet-scenarios.md": pet_scenario_page,
    "rows.md": rows_page,
    "effects.md": effects_page,
    "rules.md": rules_page,
    "sweeps.md": sweeps_page,
    "rotations.md": rotations_page,
    "classes.md": classes_page,
    "arena.md": arena_page,
}


def page(name):
    return f"{STAMP}\n\n{PAGES[name]()}"


if __name__ == "__main__":
    for name in PAGES:
        (FOLDER / name).write_text(page(name), "utf-8", newline="\n")
