"""Reads single figures off a scenario, for comparing them with worked values and a server's captures."""

from helpers import load

from petbalance.scenarios.pets.explain import ledger

NO_ARMOR = {"target.armor": 0}
_ENDS = ("Total", "Hit", "Tick")


def steps(scenario, subject, overrides=None, **auras):
    """The outermost steps that `explain` prints for a subject, by name. `auras` gives the stacks of timed auras."""
    entries = ledger(load(scenario, overrides), subject, auras)
    return {entry.step: entry for entry in entries if entry.subject == entries[0].subject and not entry.depth}


def value(scenario, subject, overrides=None, **auras):
    """A stat, or the lowest and highest of a normal hit. Where the two are equal it is one number."""
    found = steps(scenario, subject, overrides, **auras)
    entry = next(found[name] for name in _ENDS if name in found)
    return entry.low if entry.low == entry.high else (entry.low, entry.high)


def shares(scenario, subject="melee", overrides=None):
    """The percentage of an attack's uses that has each outcome."""
    found = steps(scenario, subject, overrides).values()
    return {entry.step: float(entry.origin.split("%")[0]) for entry in found if entry.origin.endswith("% of attacks")}


def stats(scenario, overrides=None):
    """The `PetStats` of a scenario's pet."""
    return load(scenario, overrides).pet.stats
