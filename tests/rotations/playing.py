"""A class small enough to reason about, and ways to read a fight's log."""

import functools
import json

import pandas as pd

from petbalance.api.rotations import rotation

HERO = "adept/adept"
BOLT = {"hit_table": "always", "school": "fire", "can_crit": False, "min": 100, "max": 100}
# The party's boss, reduced to a swing of exactly 1,000 each second on a hero of 20,000 health.
DUEL = {
    "encounter": "party",
    "party": [],
    "fight": {"length_s": 30},
    "tuning": {
        "boss.abilities": [],
        "boss.main_hand": {"min": 1000, "max": 1000, "speed_s": 1},
        **{f"class_rules.{name}": 0 for name in ("enemy_miss_pct", "dodge_pct", "enemy_crit_pct")},
    },
}


def adept(abilities, klass=None, **keys):
    """Its list is `abilities` in the order given, unless `priority` is."""
    own = {"abilities": abilities, "priority": list(abilities), **(klass or {})}
    return {"spec": "adept", "raid_buffs": False, "fight": {"length_s": 60}, "classes": {"adept": own}, **keys}


def log(scenario, timeline=0, **keys):
    whole = {**({"spec": scenario} if isinstance(scenario, str) else scenario), **keys}
    return pd.DataFrame(_played(json.dumps(whole)).log(timeline).events)


@functools.cache
def _played(scenario):
    return rotation(json.loads(scenario), timelines=1, threads=1)


def where(events, event, **columns):
    rows = events[events["event"] == event]
    for name, value in columns.items():
        rows = rows[rows[name] == value]
    return rows


def times(events, ability, event="use", **columns):
    return where(events, event, ability=ability, **columns)["time_s"].tolist()


def order(events, source=HERO):
    """What it pressed, from the pull."""
    return where(events, "use", source=source).query("time_s >= 0")["ability"].tolist()


def health_pct(events, unit, row, most=20_000):
    """Just before that row of the log."""
    earlier = events.loc[: row - 1].query("target == @unit")
    heals = where(earlier, "heal")
    return 100 * (most - where(earlier, "damage")["amount"].sum() + (heals["amount"] - heals["absorbed"]).sum()) / most


def healths_at(events, ability, event="use"):
    return [health_pct(events, HERO, row) for row in where(events, event, ability=ability).index]


def spans(events, aura, target):
    """Each stretch from gaining an aura to losing it. Renewals do not end one."""
    found = []
    for row in events[(events["detail"] == aura) & (events["target"] == target)].itertuples():
        if row.event == "gain" and (not found or found[-1][1] < float("inf")):
            found.append([row.time_s, float("inf")])
        elif row.event in ("fade", "dispel") and found:
            found[-1][1] = row.time_s
    return found


def during(time_s, stretches):
    return any(start < time_s < end for start, end in stretches)
