"""Where each table of keys stands in a scenario, and a value to try for each key that its type does not suggest."""

from typing import Any, NamedTuple

from petbalance.scenarios.arena.config import Config
from petbalance.scenarios.game import pet_rows
from petbalance.scenarios.game import schema as shared
from petbalance.scenarios.game.class_rows import abilities, effects, profiles
from petbalance.scenarios.pets import schema as pets
from petbalance.scenarios.rotations import schema as rotations
from petbalance.scenarios.sweeps import schema as sweeps

# These only label a scenario or a row for its reader.
LABELS = {"name", "description", "source", "recalled", "readiness", "reference"}
NAME_MATTERS = (effects.Effect,)  # There it is the aura that a proc applies.


class Given(NamedTuple):
    """A value, and the other keys that it goes with."""

    value: Any
    beside: dict[str, Any]


class Place(NamedTuple):
    """A schema's table in a scenario of one kind."""

    schema: type
    kind: str
    path: str
    scenario: dict[str, Any]  # By dotted key.
    values: dict[str, Any] = {}


CAT = {"pet.family": "cat", "owner.ranged_attack_power": 4000, "owner.hit_pct": 1}
HUNTER = CAT | {
    "owner.rotation": [{"cast": "serpent_sting"}, {"cast": "arcane_shot"}, {"cast": "steady_shot"}],
    "owner.weapon_min": 400,
    "owner.weapon_max": 600,
    "owner.agility": 1000,
    "owner.crit_pct": 20,
}
IMP = {"pet.family": "imp", "owner.spell_power": 2000, "owner.intellect": 900, "owner.crit_pct": 20}
RESTING = CAT | {"events": [{"at_s": 5, "rest_s": 20}]}
BITE = {"cost": 20, "gcd_s": 1.5, "min": 50, "max": 100}
DESIGNED = CAT | {"pet.family": "mine", "families.mine": {"like": "cat", "abilities": ["nip"]}, "abilities.nip": BITE}
FAMILIES = CAT | {"sweep.grid": {"pet.family": ["cat", "wolf"]}}
ARMORS = CAT | {"sweep.grid": {"target.armor": [0, 5000]}}
DUEL = {"team1": ["Warlock", "Rogue"], "team2": ["Warlock", "Rogue"]}

SWORD = {"min": 100, "max": 200, "speed_s": 2}
CLASS = {
    "spec": "mine",
    "raid_buffs": False,
    "classes.mine.specs.mine.stats": {"attack_power": 900, "spell_power": 900, "main_hand": SWORD},
    "classes.mine.abilities.bolt": {"hit_table": "spell", "school": "fire", "max": 99, "cast_s": 2, "cost": 9},
}
TALENTED = CLASS | {"classes.mine.talents.gift": {"tree": "own", "effects": {"damage_pct": 5}}, "talents": {"gift": 1}}
PRIZE = {"tree": "own", "tier": 2}
GUARDED = CLASS | {
    "classes.mine.abilities.call": {"use": "upkeep", "own": {"summon": {"spell": "golem"}}},
    "classes.mine.guardians.golem.main_hand": SWORD,
}

_LINE = {"cast": "claw", "if_up": "bloodlust", "unless_up": "prowl", "when": "time_s > 5", "at_s": [9]}
_OWNER = {
    "race": "dwarf",
    "talents": {"frenzy": 1},
    "glyphs": ["mend_pet"],
    "rotation": ["steady_shot"],
    "buffs": ["aspect_of_the_dragonhawk"],
    "precast": {"rapid_fire": 1},
    "weapon_max": 700,
    "level": 60,
    "auto_shot_fraction": 0.9,
    "extra_hit_rating": 100,
}
_PET = {
    "family": "bat",
    "happiness": "content",
    "talents": {"cobra_reflexes": 1},
    "ranks": {"claw": 1},
    "buffs": ["battle_shout"],
    "autocast": {"claw": False},
    "priority": ["claw"],
    "weapon_max": 500,
}
_ROW = {"category": "talent", "assumption": "it is so.", "not_modelled": "its roar.", "effects": {"damage_pct": 5}}
_SPELL = _ROW | {
    "kind": "passive",
    "level": 81,
    "min": 0.5,
    "max": 150,
    "tick_min": Given(1, {"tick_max": 5}),
    "spell_id": Given(900_001, {"/cooldowns": {"900001": 5}}),
    **dict.fromkeys(("tags", "applied_by", "spent_by", "ended_by", "resets", "counts_as"), ("swing",)),
    **dict.fromkeys(("brings", "talent_brings"), ("battle_shout",)),
    **dict.fromkeys(("needs", "unless", "ends_with"), "prowl"),
    **dict.fromkeys(("cooldown_group", "group", "shared_cooldown"), "shared"),
    "only_for": ["wolf"],
    "summons_instead": "wolf",
    "refreshes": "serpent_sting",
}
_FAMILY = _ROW | {
    "owner_class": "warlock",
    **dict.fromkeys(("abilities", "also_knows"), ("bite",)),
    "passives": ["battle_shout"],
    "commands": ["bestial_wrath"],
    "tree": Given("cunning", {"/builds.cunning": {"cobra_reflexes": 1}}),
    "exotic": Given(True, {"/owner.talents": {"frenzy": 1}}),
    "diet": Given(["fruit"], {"/events": [{"rest_s": 20}, {"at_s": 1, "feed": "fruit"}]}),
    "reached_by": ["frenzy"],
    "proc_talent": Given("frenzy", {"lasts_s": 20}),
    "least_count": Given(1, {"lasts_s": 20, "count": 2}),
    "arrives_every_s": Given(1, {"lasts_s": 20}),
    "levels": "imp",
    "refuses": ["stats"],
}
_TOP = {
    "format": 2,
    "rules": "classic",
    "switches": {"refused_buffs": "classic"},
    "extends": "wolf",
    "server": "no such file",
}
_SOURCED = {"assumption": "it is so", "not_modelled": "its roar"}

PLACES = [
    Place(
        pets.Scenario,
        "pet",
        "",
        CAT,
        _TOP
        | {
            "metric": "crits",
            "gear": "raid",
            "gear_tiers": {"mine": {"level": [1, 80], "stamina": 5}},
            "builds": {"cunning": {"cobra_reflexes": 1}},
            "stable": {"Spare": {"family": "bat"}},
            "incoming": [{"damage": 5}],
            "ally": {},
            "cooldowns": {"bestial_wrath": 9},
            "events": [{"apply": "bloodlust"}],
            "abilities": {"nip": BITE},
            "auras": {"mine": {"damage_pct": 5}},
            "families": {"mine": {"like": "bat"}},
            "tuning": {"bite.max": 900},
        },
    ),
    Place(pets.Fight, "pet", "fight", CAT),
    *(Place(pets.Target, "pet", "target", each, {"debuffs": ["mangle"], "boss": False}) for each in (CAT, IMP)),
    *(Place(shared.Owner, "pet", "owner", each, _OWNER) for each in (CAT, HUNTER)),
    *(Place(shared.Pet, "pet", "pet", each, _PET) for each in (CAT, IMP)),
    Place(shared.Priority, "pet", "pet.priority.0", CAT | {"pet.priority": [{"cast": "rake"}]}, _LINE),
    Place(shared.Priority, "pet", "owner.rotation.1", HUNTER, _LINE | {"cast": "kill_shot"}),
    Place(
        pets.Event,
        "pet",
        "events.1",
        RESTING | {"stable.Spare.family": "bat"},
        {
            **dict.fromkeys(("apply", "dispel"), "bloodlust"),
            **{key: Given(2, {"apply": "sunder_armor"}) for key in ("at_s", "every_s", "duration_s", "stacks")},
            "at_fraction": Given(0.5, {"dismiss": True, "/stable": {}}),
            "swap": Given("Spare", {"at_s": 9}),
            "feed": Given("meat", {"at_s": 9}),
            "food_level": Given(68, {"at_s": 9, "feed": "meat"}),
            "schools": Given(["fire"], {"shield": 900}),
            "distance_yd": Given(9, {"downtime_s": 5}),
        },
    ),
    Place(pets.Incoming, "pet", "incoming.0", CAT | {"incoming": [{"damage": 1}]}, {"melee": False}),
    Place(pets.Ally, "pet", "ally", CAT | {"ally": {}}, {"casts": "npc_enrage"}),
    Place(pet_rows.Spell, "pet", "abilities.nip", DESIGNED, _SPELL),
    Place(pet_rows.Family, "pet", "families.mine", DESIGNED, _FAMILY),
    Place(
        rotations.RotationScenario,
        "rotation",
        "",
        CLASS | {"classes.other.abilities": {}},
        _TOP
        | {
            "extends": "beastcaller",
            "metric": "hps",
            "spec": "mage/fire",
            "secondary": "other",
            "talents": {"gift": 1},
            "priority": [],
            "stats": {"spirit": 5},
            "encounter": "pack",
            "party": ["mage/fire"],
            "raid_buffs": True,
            "policy": {"critical_pct": 5},
            "abilities": {"nova": {"hit_table": "spell", "max": 9}},
            "classes": {},
            "tuning": {"bite.max": 900},
        },
    ),
    Place(rotations.Fight, "rotation", "fight", CLASS),
    Place(rotations.Target, "rotation", "target", CLASS),
    Place(rotations.Pet, "rotation", "pet", CLASS, {"family": "cat", "talents": {"cobra_reflexes": 1}}),
    Place(
        profiles.Entry,
        "rotation",
        "priority.0",
        CLASS | {"priority": [{"ability": "bolt"}]},
        {"ability": "nova", "when": "time_s > 5", "fallback_for": "nova"},
    ),
    Place(
        profiles.Sheet,
        "rotation",
        "stats",
        CLASS,
        dict.fromkeys(("main_hand", "off_hand", "ranged"), SWORD | {"min": 1}),
    ),
    Place(profiles.Weapon, "rotation", "stats.main_hand", CLASS, {"max": 300}),
    Place(profiles.ClassRow, "rotation", "classes.mine", CLASS, {"guardians": {"golem": {"main_hand": SWORD}}}),
    Place(profiles.Guardian, "rotation", "classes.mine.guardians.golem", GUARDED, {"abilities": ["bolt"]}),
    Place(
        profiles.Profile,
        "rotation",
        "classes.mine.specs.mine",
        CLASS,
        {"trees": ["own"], "premade": "1", "priority": [], "spare": ["bolt"], "stats_talents": "1"},
    ),
    Place(
        abilities.Talent,
        "rotation",
        "classes.mine.talents.gift",
        TALENTED,
        _SOURCED
        | {
            "tree": Given(
                "other", {"/classes.mine.talents.prize": PRIZE, "/talents": {"gift": 5, "prize": 1}, "ranks": 5}
            ),
            "needs": "gift",
            "grants": ["bolt"],
            "effects": {"hit_pct": 1},
        },
    ),
    Place(
        abilities.Ability,
        "rotation",
        "classes.mine.abilities.bolt",
        CLASS,
        _SOURCED
        | {
            **dict.fromkeys(("when", "requires"), "time_s > 5"),
            **dict.fromkeys(("talent", "elite_with", "part_of", "cooldown_group", "doses", "group"), "other"),
            **dict.fromkeys(("tags", "spent_by"), ("other",)),
            **{key: {"damage_pct": 5} for key in ("aura", "own")},
            "school": "physical",
            "level": Given(80, {"/level": 70}),
            "spell_id": Given(900_001, {"/priority": [900_001]}),
            "heal_min": Given(1, {"heal_max": 5}),
            "hit_table": "melee",
        },
    ),
    Place(
        effects.Effect,
        "rotation",
        "classes.mine.talents.gift.effects.damage_pct",
        TALENTED | {"classes.mine.talents.gift.effects.damage_pct": {"value": 5}},
        {
            **dict.fromkeys(("to", "but", "of", "spent_by"), ("bolt",)),
            **dict.fromkeys(("stat", "from_stat"), "spirit"),
            **dict.fromkeys(("spell", "group", "name"), "other"),
            "effect": "crit_pct",
            "field": "max",
            "kinds": ["curse"],
            "when": "time_s > 5",
            "times": "combo_points",
        },
    ),
    Place(
        Config,
        "arena",
        "",
        DUEL,
        {
            **dict.fromkeys(("team1", "team2"), ("Mage",)),
            **{f"team{number}_{order}_target": 1 for number in (1, 2) for order in ("kill", "cc")},
            **{f"team{number}_rogue_openers": [None, "CheapShot"] for number in (1, 2)},
            **{f"team{number}_warlock_curse_prefs": [["Tongues"]] for number in (1, 2)},
            **{f"team{number}_warlock_pets": ["none"] for number in (1, 2)},
            "map": "PillaredArena",
            "output_path": "match.txt",
            "metric": "team2_win",
            "tuning": {"frostbolt.cast_s": 2},
        },
    ),
    *(
        Place(
            sweeps.SweepTable,
            "sweep",
            "sweep",
            each,
            {
                "band_across": "target.armor",
                "grid": {"owner.haste_pct": [0, 30]},
                "sample": {"count": 1, "ranges": {"owner.hit_pct": [0, 8]}},
                "variants": {"weak": {"pet.level": 5}},
                "estimator": "controlled",
            },
        )
        for each in (FAMILIES, ARMORS)
    ),
    Place(
        sweeps.Sampling,
        "sweep",
        "sweep.sample",
        CAT | {"sweep.sample": {"count": 1, "ranges": {"pet.attack_power": [0, 9]}}},
        {"ranges": {"pet.attack_power": [0, 99]}},
    ),
    Place(
        sweeps.Range,
        "sweep",
        "sweep.sample.ranges.seed",
        CAT | {"sweep.sample": {"count": 1, "ranges": {"seed": {"low": 0, "high": 900, "whole": True}}}},
        {"low": 500, "high": 90},
    ),
    Place(
        sweeps.Steps,
        "sweep",
        "sweep.grid.seed",
        CAT | {"sweep.grid.seed": {"start": 0, "stop": 1, "step": 1}},
        {"count": Given(3, {"step": None})},
    ),
]

# The fights in which a pet's effects are tried, each with the keys that it gives the aura.
_STRUCK = {"incoming": [{"damage": 900, "every_s": 2}], "pet.healing_per_s": 50, "pet.revive_after_s": 5}
_STATS = {"owner.stamina": 900, "owner.crit_pct": 20, "owner.spell_power": 900}
_TRINKET = {"applied_by": "auto_shot", "owner_gain_pct_per_weapon_s": 1, "owner_gear_agility_flat": 50}
EFFECT_SETTINGS = [
    CAT | _STRUCK | _STATS | {"fight.distance_yd": 20},
    HUNTER | {"owner.rotation.3.cast": "volley", "owner.buffs": ["trinket"], "auras.trinket": _TRINKET},
    IMP | {"owner.buffs": ["pact"], "auras.pact.owner_spell_power_pct": 10},
    {"pet.family": "ghoul", "owner.strength": 1500},
    HUNTER | {"auras.mine.on": "target", "target.resistance": 200},
]
# The class on which a rotation's effects are tried.
CLASS_WITH_ALL = CLASS | {
    "classes.mine.abilities.bolt.resource": "mana",
    "classes.mine.abilities.bolt.sp_coefficient": 1,
    "classes.mine.abilities.bolt.ap_coefficient": 1,
    "classes.mine.abilities.burn": {"hit_table": "spell", "school": "fire", "tick": 9, "ticks": 3, "maintained": True},
    "classes.mine.abilities.mend": {"use": "heal", "hit_table": "heal", "heal_max": 9, "tick": 9, "ticks": 3},
    "classes.mine.abilities.rush": {"use": "cooldown", "cooldown_s": 30, "duration_s": 10},
    "classes.mine.talents.gift.tree": "own",
    "talents": {"gift": 1},
}
# What a class's effect needs besides its value.
CLASS_EFFECT_FIELDS = {
    **{effect: {"stat": "attack_power"} for effect in ("stat_flat", "stat_pct")},
    **{effect: {"spell": "rush"} for effect in ("cast", "apply")},
    **{effect: {"to": "rush"} for effect in ("remove", "refresh", "add_stack", "reset_cooldown")},
    "stat_from_stat": {"stat": "attack_power", "from_stat": "spell_power"},
    "gain": {"stat": "mana"},
    "adjust": {"field": "max", "to": "bolt"},
    "summon": {"spell": "cat"},
}
