"""Nothing is silently ignored: every key and every effect changes the plan, or is refused, or draws a note.

Keys come from the schemas. A new one fails here until `every_key.py` has a place and, unless it is a number, a flag or
a choice of words, a value for it.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import Any, Literal, NamedTuple, get_args, get_origin

import pytest
from helpers import GAME
from pydantic import BaseModel, TypeAdapter, ValidationError, create_model
from solidity.every_key import CLASS_EFFECT_FIELDS, CLASS_WITH_ALL, EFFECT_SETTINGS, LABELS, NAME_MATTERS, PLACES, Given

from petbalance import ScenarioError
from petbalance.jobs.game import load_game
from petbalance.jobs.sweep import job as sweep
from petbalance.runtime import arena_model, rotation_model
from petbalance.scenarios.game.catalog import Catalog
from petbalance.scenarios.game.class_rows.effects import EDITS, EFFECTS
from petbalance.scenarios.game.documents import Document, read_scenario
from petbalance.scenarios.game.pet_effects import PLAIN_EFFECTS, SCOPED_EFFECTS
from petbalance.scenarios.game.pet_rows import Spell
from petbalance.scenarios.game.spell_stats import SpellStats
from petbalance.scenarios.game.stat_chain import Stat
from petbalance.scenarios.inputs.fields import flattened
from petbalance.scenarios.inputs.notes import texts
from petbalance.scenarios.inputs.overrides import overridden
from petbalance.scenarios.inputs.unused_tuning import unused_tuning_notes
from petbalance.scenarios.pets import setup as pet_setup
from petbalance.scenarios.pets import unused_keys as pet_keys
from petbalance.scenarios.rotations import unused_keys as rotation_keys

pytestmark = pytest.mark.slow

ACTS, REFUSED, NOTED, SILENT = "acts", "is refused", "draws a note", "is silently ignored"
READ_BEFORE_THE_SCHEMA = ("extends", "server")
# These are read once, so a timed aura draws a note: partial resists, another row's amounts, maximum mana, a summons.
CANNOT_VARY = {
    *("resistance_flat", "amount_flat", "intellect_flat", "intellect_pct"),
    *("lasts_s", "returns_s", "returns_pct", "count_flat"),
}


class Fight(NamedTuple):
    plan: Any  # All that decides a result, or the error.
    notes: Callable[[], list[str]] = list


def pet_fight(document, overrides):
    setup = pet_setup.resolve(document, overrides)
    scenario = setup.scenario
    effort = scenario.seed, scenario.timelines, scenario.target_error, scenario.estimator
    return Fight(
        (setup.packed, setup.metrics, effort),
        lambda: texts([*setup.notes, *unused_tuning_notes(setup), *pet_keys.unused_key_notes(setup)]),
    )


def rotation_fight(document, overrides):
    model = rotation_model.prepare(document, overrides)
    setup = model.setup
    return Fight(
        (model.packed, model.metrics, setup.scenario.seed, setup.scenario.timelines),
        lambda: [
            *texts([*setup.notes, *unused_tuning_notes(setup), *rotation_keys.unused_key_notes(setup)]),
            *setup.player.unmodelled_talents().values(),
        ],
    )


def arena_fight(document, overrides):
    model = arena_model.prepare(document, overrides)
    config = model.arena.config
    return Fight((model.packed, model.metrics, config.random_seed, config.matches), lambda: model.notes)


def sweep_fight(document, overrides):
    job = sweep.plan(sweep.Request(scenario=document.data, overrides=overrides), GAME)
    setup = job.setup
    band = setup.band_across and (setup.band_across, setup.band_pct, setup.spread_pct)
    return Fight((setup.design.factors, job.recipe._replace(document=None, notes=()), band), lambda: job.recipe.notes)


FIGHTS = {"pet": pet_fight, "rotation": rotation_fight, "arena": arena_fight, "sweep": sweep_fight}


class Trial:
    """One scenario, to which keys are added as `--set` adds them to a preset."""

    def __init__(self, kind, scenario):
        self.kind = kind
        # A preset's own keys are not checked, so each trial pays only for the key that it adds.
        data = overridden({}, scenario)
        self.document = Document(data=data, source="trial", name="trial", game=GAME, preset=data)
        self.before = self.fight({})

    @cached_property
    def notes(self):
        return set(self.before.notes())

    def fight(self, overrides):
        document = self.document
        try:
            if any(key in overrides for key in READ_BEFORE_THE_SCHEMA):
                document = read_scenario(document.data | overrides, load_game(None, None))
                overrides = {}
            return FIGHTS[self.kind](document, overrides)
        except ScenarioError as error:
            return Fight(error)

    def is_moved_by(self, overrides):
        return self.fight(overrides).plan != self.before.plan

    def outcome(self, overrides):
        after = self.fight(overrides)
        if isinstance(after.plan, ScenarioError):
            return REFUSED
        if after.plan != self.before.plan:
            return ACTS
        return NOTED if set(after.notes()) - self.notes else SILENT


def parts_of(annotation):
    yield annotation
    for argument in get_args(annotation):
        yield from parts_of(argument)


def tables_in(annotation):
    classes = (part for part in parts_of(annotation) if isinstance(part, type) and not get_args(part))
    return [each for each in classes if issubclass(each, BaseModel)]


def suggested_values(field):
    """The values that a key's type suggests. Text and lists suggest none."""
    parts = list(parts_of(field.annotation))
    if any(get_origin(part) in (tuple, dict) for part in parts):
        return []
    if words := [word for part in parts if get_origin(part) is Literal for word in get_args(part)]:
        return words[::-1]
    if bool in parts:
        return [True, False]
    if int in parts:
        return [2, 3]
    return [7, 0.5] if float in parts else []


def value_for(place, key, trial):
    """The listed value, or else one that the key's type suggests, that it takes, and that it does not have already."""
    if key in place.values:
        return place.values[key]
    field = place.schema.model_fields[key]
    for value in suggested_values(field):
        try:
            TypeAdapter(field.rebuild_annotation()).validate_python(value)
        except ValidationError:
            continue
        if value != present_value(place, key, trial):
            return value
    pytest.fail(f"{place.schema.__name__}.{key} is not covered; give it a value in every_key.py")


def present_value(place, key, trial):
    if place.path.startswith("families."):
        return getattr(Catalog(GAME).any_family("cat"), key)
    return flattened(trial.document.data).get(f"{place.path}.{key}".lstrip("."), place.schema.model_fields[key].default)


def keys_of(place):
    """The keys to try. One that only holds a table is tried through that table's keys."""
    for key, field in place.schema.model_fields.items():
        is_label = key in LABELS and place.schema not in NAME_MATTERS
        if key in place.values or not (is_label or tables_in(field.annotation)):
            yield key
    yield from (key for key in READ_BEFORE_THE_SCHEMA if key in place.values)


def key_outcomes(place):
    def dotted(key):  # A slash starts from the top of the scenario.
        return key[1:] if key.startswith("/") else f"{place.path}.{key}".lstrip(".")

    usual = Trial(place.kind, place.scenario)
    assert not isinstance(usual.before.plan, ScenarioError), usual.before.plan
    for key in keys_of(place):
        value, trial = value_for(place, key, usual), usual
        if isinstance(value, Given):
            trial = Trial(place.kind, place.scenario | {dotted(name): each for name, each in value.beside.items()})
            value = value.value
        yield f"{place.kind} {dotted(key)}", trial.outcome({dotted(key): value})


def pet_trials(setting):
    aura = setting | {"auras.mine.duration_s": 10}
    listed = aura | {"target.debuffs" if "auras.mine.on" in setting else "pet.buffs": ["mine"]}
    scenarios = {
        "permanent": listed,
        "timed": aura | {"events": [{"at_s": 5, "apply": "mine"}]},
        "proc": listed | {"auras.mine.applied_by": "pet_ability"},
    }
    return {way: Trial("pet", scenario) for way, scenario in scenarios.items()}


def pet_effect_outcomes(effects):
    """By each spelling of these effects, its outcome in each way, in the first fight that it acts in."""
    settings = [(bool(setting.get("owner.rotation")), pet_trials(setting)) for setting in EFFECT_SETTINGS]
    for effect in effects:
        # Without a prefix, an effect such as cooldown_s would be the aura's own key of that name.
        spellings = [f"pet_ability_{effect}" if effect in Spell.model_fields else effect]
        if effect in SCOPED_EFFECTS:
            spellings.append(f"owner_{effect}")
        for key in spellings:
            overrides = {f"auras.mine.{key}": 20}
            suited = [trials for has_hunter, trials in settings if has_hunter or key == spellings[0]]
            acting = (trials for trials in suited if trials["timed"].is_moved_by(overrides))
            only_at_pull = (trials for trials in suited if trials["permanent"].is_moved_by(overrides))
            trials = next(chain(acting, only_at_pull, suited))
            yield effect, key, {way: trial.outcome(overrides) for way, trial in trials.items()}


def class_effect_outcomes():
    trial = Trial("rotation", CLASS_WITH_ALL)
    ways = {
        "permanent": ("talents.gift.effects", {}),
        "timed": ("abilities.rush.aura", {}),
        "proc": ("talents.gift.effects", {"on": "hit", "duration_s": 5}),
    }
    for effect in EFFECTS:
        fields = {"value": 20, **CLASS_EFFECT_FIELDS.get(effect, {})}
        outcomes = {
            way: trial.outcome({f"classes.mine.{table}.{effect}": fields | more}) for way, (table, more) in ways.items()
        }
        yield effect, outcomes


def effect_faults(key, outcomes, can_vary):
    """An effect is never ignored, and one that acts when it is permanent acts however it comes."""
    must_act = can_vary and outcomes["permanent"] == ACTS
    for way, outcome in outcomes.items():
        if outcome == SILENT or (must_act and outcome != ACTS):
            yield f"{key}, {way}, {outcome}"


def pet_effect_faults(effects):
    untried = set(effects) - CANNOT_VARY
    for effect, key, outcomes in pet_effect_outcomes(effects):
        yield from effect_faults(key, outcomes, can_vary=effect not in CANNOT_VARY)
        if ACTS in outcomes.values():
            untried.discard(effect)
    yield from (f"{effect} acts in none of the EFFECT_SETTINGS" for effect in sorted(untried))


def faults():
    for place in PLACES:
        yield from (f"{key} {SILENT}" for key, outcome in key_outcomes(place) if outcome == SILENT)
    yield from pet_effect_faults(sorted({*PLAIN_EFFECTS, *SCOPED_EFFECTS}))
    for effect, outcomes in class_effect_outcomes():
        yield from effect_faults(f"a class's {effect}", outcomes, can_vary=effect not in EDITS)


def test_every_key_and_effect_acts_or_is_refused_or_draws_a_note():
    placed = {place.schema for place in PLACES}
    fields = [(key, field) for schema in placed for key, field in schema.model_fields.items() if key not in LABELS]
    assert {table for _, field in fields for table in tables_in(field.annotation)} <= placed
    assert list(faults()) == []


def test_the_check_catches_an_effect_that_is_read_only_at_the_pull(monkeypatch):
    crit_factor = SpellStats.crit_factor
    monkeypatch.setattr(SpellStats, "crit_factor", lambda self, spell: Stat(crit_factor(self, spell).value))
    assert list(pet_effect_faults(["crit_bonus_pct"])) == [
        f"crit_bonus_pct, {way}, {NOTED}" for way in ("timed", "proc")
    ]


def test_the_check_catches_a_key_that_nothing_reads_and_one_that_it_has_no_value_for(monkeypatch):
    place = next(place for place in PLACES if place.path == "fight")
    monkeypatch.setattr(pet_keys, "unused_keys", lambda setup: [])
    assert ("pet fight.below_20_fraction", SILENT) in key_outcomes(place)
    wider = create_model("Wider", __base__=place.schema, weather=(str, ""))
    with pytest.raises(pytest.fail.Exception, match="weather is not covered"):
        list(key_outcomes(place._replace(schema=wider)))
