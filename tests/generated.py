"""Random scenarios that between them use every mechanic. One number gives one scenario."""

import random

from helpers import GAME, read_document

from petbalance.scenarios.game import talents
from petbalance.scenarios.game.catalog import Catalog
from petbalance.scenarios.game.database import replaceable_rows
from petbalance.scenarios.inputs.overrides import overridden

BUFFS = ["blessing_of_kings", "battle_shout", "windfury_totem", "leader_of_the_pack", "unleashed_rage"]
DEBUFFS = ["sunder_armor", "faerie_fire", "mangle", "blood_frenzy", "heart_of_the_crusader"]
TIMED = [
    *("bloodlust", "npc_bloodlust", "npc_enrage", "swift_retribution", "improved_icy_talons", "thunder_clap"),
    *("frost_fever", "hysteria", "tricks_of_the_trade", "trueshot_aura", "horn_of_winter", "kill_command"),
    *("sunder_armor", "expose_armor", "trauma", "savage_combat", "shattering_throw"),
]


def some(rng, options, most):
    return rng.sample(options, rng.randint(0, most))


def moment(rng, length_s):
    """Often on a half second, where other events fall too."""
    return rng.choice([round(rng.uniform(0, length_s), 3), rng.randrange(2 * int(length_s)) / 2])


def event(rng, length_s):
    action = rng.choice(
        [
            *[{"apply": rng.choice(TIMED)}, {"apply": rng.choice(TIMED), "duration_s": rng.randint(1, 15)}] * 3,
            {"dispel": rng.choice([*TIMED, *BUFFS, "prowl"])},
            {"shield": rng.randint(1, 3000), "duration_s": rng.randint(1, 20)},
        ]
    )
    return {"at_s": moment(rng, length_s), **action}


def build(rng, talents, share):
    return {talent.name: rng.randint(1, talent.max_rank) for talent in talents if rng.random() < share}


def encounter(rng, length_s):
    rest_s = moment(rng, length_s)
    events = [
        [
            {
                "at_s": moment(rng, length_s),
                "downtime_s": rng.randint(1, 9),
                "distance_yd": rng.choice([0, 12]),
                "every_s": 23,
            }
        ],
        [{"at_s": rest_s, "rest_s": 12}, {"at_s": rest_s + 1, "swap": "Spare"}, {"at_s": rest_s + 2, "feed": "meat"}],
    ]
    blows = [
        {"damage": rng.randint(100, 2500), "damage_max": 2500, "every_s": rng.choice([1.5, 2, 2.4])},
        {
            "damage": rng.randint(500, 9000),
            "school": "fire",
            "at_s": moment(rng, length_s),
            "every_s": rng.choice([None, 11]),
        },
    ]
    return {
        "fight.length_variation_s": rng.choice([0, 10]),
        "fight.distance_yd": rng.choice([0, 0, 20, 40]),
        "target.count": rng.choice([1, 1, 3]),
        "target.resistance": rng.choice([0, 0, 200]),
        "stable": {"Spare": {"family": rng.choice(["boar", "cat", "crocolisk"]), "happiness": 667_000}},
        "incoming": some(rng, blows, 2),
        "pet.revive_after_s": rng.choice([None, 0, 3]),
        "pet.healing_per_s": rng.choice([0, 300]),
        "ally": rng.choice([None, None, {"others": rng.randint(0, 2), "on_itself_at_s": 5}]),
        "more_events": [event for group in some(rng, events, 2) for event in group],
    }


def with_hunter(rng, plain):
    hunter = read_document(rng.choice(["hunter-bm", "hunter-mm", "hunter-sv"])).data
    changes = {
        **{key: plain[key] for key in ("seed", "fight", "events")},
        "rules": rng.choice(["azerothcore", "simplified", "classic"]),
        "target.count": rng.choice([1, 3]),
        "owner.hit_pct": rng.choice([3, 8]),
        "owner.mana": rng.choice([2500, 13_000]),
        "owner.talents": build(rng, talents.class_talents(GAME, "hunter"), 0.8),
    }
    if rng.random() < 0.5:
        changes["owner.rotation"] = rng.choice(["beast_mastery", "marksmanship", "survival"])
    return overridden(hunter, changes)


SUMMONS = [name for name in Catalog(GAME).family_names() if name in replaceable_rows()]
SKIPPED = ("creature", *SUMMONS)


def summoned(number):
    """Each summon in turn, with its talents, in a fight that has buffs, blows and breaks, and brings it again."""
    rng = random.Random(f"summon {number}")
    catalog = Catalog(GAME)
    family = catalog.any_family(SUMMONS[number % len(SUMMONS)])
    relevant = [each for each in talents.class_talents(GAME, family.owner_class) if each.name in catalog.spells.rows]
    tuning = {}
    if family.lasts_s:
        lasts_s = min(family.lasts_s, rng.choice([12, 30]))
        tuning = {f"{family.name}.lasts_s": lasts_s, f"{family.name}.returns_s": lasts_s + rng.choice([0, 3, 15])}
    trinket = {"duration_s": 15, "owner_attack_power_flat": 900, "melee_haste_pct": 20, "cast_speed_pct": 20}
    return {
        "seed": rng.getrandbits(64),
        "rules": rng.choice(GAME.rule_sets),
        "fight": {"length_s": 70, "distance_yd": rng.choice([0, 0, 20])},
        "target": {"count": rng.choice([1, 3])},
        "owner": {
            **dict.fromkeys(["spell_power", "strength", "attack_power"], rng.randint(0, 4000)),
            "haste_pct": rng.uniform(0, 30),
            "talents": build(rng, relevant, 0.4),
        },
        "pet": {"family": family.name, "health": 9000},
        "incoming": rng.choice([[], [{"damage": 4000, "every_s": 7}]]) if family.count < 8 else [],
        "auras": {"trinket": trinket},
        "events": [{"at_s": moment(rng, 70), "apply": "trinket"}, {"at_s": moment(rng, 70), "downtime_s": 4}],
        "tuning": tuning,
    }


def scenario(number):
    """Even numbers are plain, or have a hunter; odd ones have any family, talents and an encounter."""
    rng, plain = random.Random(-number), plain_scenario(number)
    if number % 2 == 0:
        return plain if number % 6 else with_hunter(rng, plain)
    catalog = Catalog(GAME)
    family = catalog.family(rng.choice([name for name in catalog.family_names() if name not in SKIPPED]), "")
    relevant = [
        talent for talent in talents.class_talents(GAME, family.owner_class) if talent.name in catalog.spells.rows
    ]
    changes = encounter(rng, plain["fight"]["length_s"]) | {
        "rules": rng.choice(["azerothcore", "simplified", "classic", "trinitycore"]),
        "tuning": {"rules.update_interval_s": rng.choice([0, 0, 0.05, 0.1])},
        "switches": {name: rng.choice(["classic", "trinitycore"]) for name in catalog.switches if rng.random() < 0.1},
        "pet.family": family.name,
        "pet.talents": build(rng, talents.pet_tree(GAME, family.tree, family.name), 0.6),
        "pet.buffs": plain["pet"]["buffs"] + some(rng, ["hunter_t9_4pc", "hunter_t10_2pc"], 2),
        "owner.talents": build(rng, relevant, 0.6),
        "owner.ranged_crits_per_s": rng.choice([0, 0.7]),
        "owner.ranged_hits_per_s": rng.choice([0, 1.2]),
        "owner.race": rng.choice([None, "orc"]),
        **dict.fromkeys(["owner.spell_power", "owner.strength", "owner.attack_power"], rng.randint(0, 3000)),
    }
    if not family.tree:
        changes |= {"pet.level": 80, "pet.health": 20_000, "stable": {"Spare": {"family": family.name, "health": 9000}}}
        changes["more_events"] = [event for event in changes["more_events"] if "feed" not in event]
    changes["events"] = plain["events"] + changes.pop("more_events")
    return overridden(plain, changes)


def designed(number):
    """A scenario with a family of its own, a priority list, and any of health, a burst window and counts."""
    rng, plain = random.Random(f"designed {number}"), plain_scenario(number)
    plain["events"] += [{"at_s": moment(rng, 20), "dispel": "gash"}] if rng.random() < 0.3 else []
    bleed = {"ticks": rng.randint(1, 5), "tick_interval_s": rng.choice([1, 1.7, 3]), "tick_min": 20, "tick_max": 40}
    bleed |= {"max_stacks": rng.randint(2, 5), "stacks": rng.choice([1, 1, 2]), "bleed": True, "on": "target"}
    hit = {"cost": 20, "gcd_s": 1.5, "min": 80, "max": 120}
    conditions = [
        *("has(bloodlust) or time_s < 9", "target_stacks(gash) >= 2", "not target_has(rake)", "time_left_s < 12"),
        *(f"target_health_pct < {rng.randint(10, 95)}", "target_has(maul) or time_s > 15", "has(fury)", ""),
    ]
    lines = [
        {"cast": name, "when": rng.choice(conditions), "refresh": rng.random() < 0.5}
        for name in some(rng, ["maul", "rake", "claw", "finish", "kill_command"], 5)
    ]
    for line in lines:
        if rng.random() < 0.25:
            line["at_s"] = [moment(rng, 20) for _ in range(3)]
        elif line["cast"] != "kill_command" and rng.random() < 0.3:
            line["when"] = rng.choice(["resource >= 50", "resource_pct < 70"])
    changes = {
        "rules": rng.choice(["azerothcore", "simplified", "classic"]),
        "counts": rng.random() < 0.7,
        "fight.length_variation_s": rng.choice([0, 10]),
        "fight.burst_window_s": rng.choice([None, 0.001, 2, 10, 15.5]),
        "target.health": rng.choice([None, 100, rng.randint(1000, 20_000), rng.randint(1000, 20_000)]),
        "target.count": rng.choice([1, 1, 2]),
        "pet.family": "stalker",
        "pet.priority": lines,
        "families.stalker": {
            "like": "cat",
            "abilities": ["finish", "maul", "rake", "claw"],
            "passives": ["gash", "fury"],
        },
        "abilities.maul": hit | bleed | {"cooldown_s": rng.choice([3, 6]), "max_targets": 2},
        "abilities.finish": hit | {"cooldown_s": 5, "needs": f"below_{rng.randint(1, 99)}"},
        "auras.gash": bleed | {"applied_by": "swing", "chance_pct": 70, "spent_by": rng.choice(["finish", []])},
        "auras.fury": {"applied_by": ["swing", "special"], "applied_on": "crit", "duration_s": 4, "haste_pct": 20},
    }
    return overridden(plain, changes)


def plain_scenario(number):
    rng = random.Random(number)
    level, length_s = rng.choice([80, 80, rng.randint(1, 80)]), rng.choice([20, 45, 61.5, 90])
    dismissal = [{"at_s": moment(rng, length_s), "dismiss": True}] if rng.random() < 0.15 else []
    return {
        "seed": rng.getrandbits(64),
        "rules": rng.choice(["azerothcore", "simplified"]),
        "fight": {"length_s": length_s},
        "target": {
            "level": max(1, level + rng.randint(-2, 3)),
            "armor": rng.randint(0, 15_000),
            "humanoid": rng.random() < 0.5,
            "debuffs": some(rng, DEBUFFS, 3),
        },
        "owner": {"ranged_attack_power": rng.randint(0, 8000), "hit_pct": round(rng.uniform(0, 9), 2)},
        "pet": {
            "family": rng.choice(["cat", "cat", "wolf", "turtle"]),
            "level": level,
            "happiness": rng.randint(0, 1_050_000),
            "position": rng.choice(["behind", "front"]),
            "buffs": some(rng, BUFFS, 3),
            "crit_pct": rng.choice([None, rng.randint(0, 60)]),
        },
        "cooldowns": {"kill_command": rng.choice([0, "never", moment(rng, length_s)])},
        "events": [event(rng, length_s) for _ in range(rng.randint(0, 8))] + dismissal,
    }
