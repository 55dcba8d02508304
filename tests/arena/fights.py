"""Shorthands for reading one arena match."""

import pandas as pd
from helpers import read_document

from petbalance.jobs.arena.logs import replay
from petbalance.kernels.skirmish import vocabulary as s
from petbalance.runtime.arena_model import prepare

CLASSES = ("warrior", "mage", "rogue", "priest", "warlock", "paladin")
PET, WARLOCK = "Team 1 Felhunter", "Team 1 Warlock"
CLOSE = {"rules.start_x_yd": 10}  # Everyone starts within a spell's range.
NO_CRITS = {f"{kind}.crit_pct": 0 for kind in (*CLASSES, "felhunter")}
STURDY = {f"{kind}.health": 5000 for kind in CLASSES}


def model(team1, team2, tuning=None, **keys):
    return prepare(read_document({"team1": team1.split("+"), "team2": team2.split("+"), "tuning": tuning, **keys}))


class Match:
    def __init__(self, team1, team2, tuning=None, number=0, **keys):
        self.model = model(team1, team2, tuning, **keys)
        self.log = replay(self.model, number)
        self.events = pd.DataFrame(self.log.events)
        ends = self.model.skirmish.batch(self.model.arena.config.random_seed, range(number, number + 1)).units[0]
        self.units = pd.DataFrame(ends, self.model.packed.units, s.UNIT_RESULTS)

    def where(self, event, **columns):
        rows = self.events[self.events["event"] == event]
        for column, wanted in columns.items():
            rows = rows[rows[column] == wanted]
        return rows

    def times(self, event, **columns):
        return self.where(event, **columns)["time_s"].tolist()

    def first(self, event, **columns):
        return self.where(event, **columns).iloc[0]

    def distance(self, one, other):
        gap = self.units.loc[one, ["x", "z"]] - self.units.loc[other, ["x", "z"]]
        return float((gap**2).sum() ** 0.5)
