"""Random scenarios that between them use every mechanic. One number gives one scenario."""

import random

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


def scenario(number):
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
