"""Scenarios and shorthands that many tests share."""

from itertools import pairwise

import petbalance
from petbalance.scenarios.game.database import bundled
from petbalance.scenarios.game.documents import read_scenario
from petbalance.scenarios.inputs.notes import texts
from petbalance.scenarios.pets.setup import resolve

GAME = bundled()

# The setting of the worked examples: a happy level 80 Cat with 2,000 attack power, which never crits.
EXAMPLE = {
    "rules": "simplified",
    "fight": {"length_s": 30},
    "target": {"armor": 10643},
    "pet": {"family": "cat", "attack_power": 2000, "spell_power": 0, "crit_pct": 0, "autocast": {"prowl": False}},
    "cooldowns": {"kill_command": "never"},
}
# The core with its rolls fixed, so that single hits can be read off.
CORE_MIDPOINTS = {"rules": "azerothcore", "switches.damage_rolls": "simplified", "switches.attack_table": "simplified"}
NO_RAKE = {"pet.autocast.rake": False}
NO_CLAW = {"pet.autocast.claw": False}


def read_document(scenario):
    return read_scenario(scenario, GAME)


def load(scenario, overrides=None):
    """A pet scenario, resolved."""
    return resolve(read_document(scenario), overrides)


def notes(scenario, overrides=None):
    return texts(load(scenario, overrides).notes)


def preset_names(command):
    presets = petbalance.listing("presets")["presets"]
    return presets.loc[presets["command"] == command, "name"].tolist()


def merged(changes):
    return {key: value for change in changes for key, value in change.items()}


def events(*changes, timeline=0):
    return petbalance.trace(EXAMPLE, timeline, overrides=merged(changes)).events


def run(*changes, timelines=2000):
    return petbalance.simulate(EXAMPLE, timelines=timelines, overrides=merged(changes))


def uses(log, name):
    return log[(log["name"] == name) & log["event"].isin(["swing", "cast"])]


def hits(log, name):
    return uses(log, name)["damage"].tolist()


def times(log, name):
    return uses(log, name)["time_s"].tolist()


def ticks(log, name):
    return log[(log["name"] == name) & (log["event"] == "tick")]


def aura_changes(log, name):
    rows = log[(log["name"] == name) & (log["event"] == "aura")]
    return list(zip(rows["time_s"], rows["stacks"], strict=True))


def gaps_ms(log, name="melee"):
    return [round(1000 * (later - earlier)) for earlier, later in pairwise(times(log, name))]


def assert_share(observed_mean, trials_mean, chance, timelines):
    """A count per timeline is within 4.5 binomial standard errors of its expectation."""
    error = (trials_mean * chance * (1 - chance) / timelines) ** 0.5
    assert abs(observed_mean - trials_mean * chance) <= 4.5 * error + 1e-9, (observed_mean / trials_mean, chance)
