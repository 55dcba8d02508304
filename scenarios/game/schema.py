"""The keys that several kinds of scenario share: the format, the seed, the rule set, and a pet with its owner."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainSerializer, ValidatorFunctionWrapHandler, WrapValidator

from ..inputs.fields import (
    Amount,
    Dotted,
    Flag,
    Fraction,
    Name,
    Number,
    Percent,
    Period,
    Seconds,
    ServerLevel,
    Several,
    Table,
    Text,
    Whole,
    Word,
    word,
)
from .talents import digits_of

FORMAT = 1
MOST_TIMELINES = 2**31 - 2**16

RuleSet = Word[Name]  # The catalog checks it against the game's.
Seed = Annotated[Whole, Field(ge=0, lt=2**64)]
Timelines = Annotated[Whole, Field(ge=1, le=MOST_TIMELINES)]


def either(expected: str) -> WrapValidator:
    """A validator that gives one message for a union, in place of one for each of its members."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(word(value) if isinstance(value, str) and value.strip().isalpha() else value)
        except ValueError:
            raise ValueError(f"should be {expected}") from None

    return WrapValidator(validate)


Happiness = Annotated[
    Literal["happy", "content", "unhappy"] | Amount, either("happy, content, unhappy or a number from 0")
]

Extra = Annotated[Number, Field(ge=-10_000, le=10_000)]
Ranks = dict[Name, Annotated[Whole, Field(ge=0, le=30)]]


def _talents(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    """Validates talents. A calculator's digits stay as they are; anything else must be a table."""
    if type(value) not in (str, int):
        return handler(value)
    if (digits := digits_of(str(value))) is None:
        raise ValueError('should be a table such as { frenzy = 4 }, or a talent calculator\'s digits such as "5120-03"')
    return digits


Talents = Annotated[Ranks, WrapValidator(_talents), PlainSerializer(lambda value: value)]


class Priority(Table):
    """A line of a pet's or a hunter's list: the first whose ability is ready and whose conditions all hold is cast."""

    cast: Name
    """The ability or command to use. A line that is only a name means this key."""
    after_s: Seconds = 0
    """It is used only from this time on."""
    time_left_above_s: Seconds = 0
    """It is used only while at least this much of the fight is left."""
    mana_above_pct: Percent = 0
    """It is used only while the caster has at least this percentage of its mana, focus or energy."""
    mana_below_pct: Percent | None = None
    """It is used only while the caster has less than this percentage of its mana, focus or energy."""
    if_up: Name | None = None
    """It is used only while this aura is up, or during an execute phase such as `below_20`."""
    unless_up: Name | None = None
    """It is not used while this aura is up, or during this execute phase."""
    targets_at_least: Whole = 1
    """It is used only if `target.count` is at least this."""
    when: Text = ""
    """It is used only while this condition holds, as in `has(bloodlust) and resource >= 50`."""
    at_s: Annotated[Several[Seconds], Field(max_length=100)] = ()
    """It is used once for each of these times: then, or as soon afterwards as it can be."""
    refresh: Flag = False
    """It is cast even while its own DoT or aura is still up."""
    wait_s: Seconds = 0
    """Only in a hunter's list: the lines below wait while its cooldown has less than this left."""


def _as_line(value: Any) -> Any:
    """A line of a priority list as a table. A bare name or spell id is short for `cast`."""
    return {"cast": value} if type(value) in (str, int) else value


def _named_or_listed(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    return value.strip() if isinstance(value, str) else handler(value)


def _written_list(value: Any) -> Any:
    return value if isinstance(value, str) else [line.model_dump(exclude_unset=True) for line in value]


Priorities = Annotated[tuple[Annotated[Priority, BeforeValidator(_as_line)], ...], Field(max_length=30)]
Rotation = Annotated[Priorities, WrapValidator(_named_or_listed), PlainSerializer(_written_list)]  # Or a list's name.


class Owner(Table):
    """The `owner` section: the stats that a pet inherits and, with a `rotation`, the hunter who shoots beside it."""

    # Any owner.
    level: ServerLevel | None = None
    """The owner's level. By default it is the pet's. A hunter learns Kill Command at 66."""
    race: Name | None = None
    """The owner's race, for its racials. An orc uses Blood Fury only if `[cooldowns]` or `pet.priority` names it."""
    ranged_attack_power: Amount = 0
    """Ranged attack power, from which a hunter's pet takes its attack power and spell power."""
    attack_power: Amount = 0
    """Melee attack power, for the summons that inherit it, such as Spirit Wolves and the Gargoyle."""
    spell_power: Amount = 0
    """Spell power, for demons, the Shadowfiend and casters' guardians."""
    strength: Amount = 0
    """Strength, for ghouls."""
    stamina: Amount = 0
    """Stamina, for the pet's health and for Hunter vs. Wild."""
    intellect: Amount = 0
    """Intellect, for the pets whose mana follows it."""
    armor: Amount = 0
    """Armor, of which the pet inherits a share."""
    hit_pct: Percent = 0
    """Hit chance, which the pet's hit and expertise follow. For a caster, give spell hit."""
    crit_pct: Percent = 0
    """Crit chance, for a simulated hunter's shots and for talents such as Improved Demonic Tactics."""
    haste_pct: Annotated[Amount, Field(le=1000)] = 0
    """Haste, for the pets that inherit it. For a simulated hunter give only the haste from rating: the class's own
    15%, talents and auras are added."""
    talents: Talents = {}
    """Ranks by name, as in `{ ferocity = 5 }`, or the digits from a talent calculator."""
    glyphs: Several[Name] = ()
    """Glyphs by name. "Glyph of" may be left out."""
    dots: Annotated[Whole, Field(ge=0, le=20)] = 0
    """How many DoTs the owner keeps on the target, for Shadow Bite."""

    # An owner whose attacks are not simulated.
    ranged_crits_per_s: Annotated[Amount, Field(le=20)] = 0
    """How often the hunter's shots crit, for Go for the Throat and Cobra Strikes."""
    ranged_hits_per_s: Annotated[Amount, Field(le=20)] = 0
    """How often the hunter's shots hit, for set bonuses."""
    melee_hits_per_s: Annotated[Amount, Field(le=20)] | None = None
    """How often the owner's weapon hits, which may summon Bloodworms. By default 0.8 is assumed."""
    auto_shot_fraction: Fraction = 0.5
    """The share of the hunter's shots that are Auto Shots. The rest count as Steady, Arcane or Kill Shots."""

    # A simulated hunter.
    rotation: Rotation = ()
    """Makes the hunter shoot: `beast_mastery`, `marksmanship`, `survival`, or your own priority list."""
    buffs: Several[Name] = ()
    """Auras and items on the hunter alone. Raid buffs go in `pet.buffs`, and from there reach both."""
    agility: Amount = 0
    """Agility, for Expose Weakness."""
    mana: Amount = 0
    """Maximum mana. With 0 it is `base_mana`."""
    base_mana: Annotated[Amount, Field(ge=1)] | None = None
    """Base mana, of which each shot costs a share. It is 5,046 at level 80, and must be given below that."""
    mana_per_5_s: Amount = 0
    """Mana regained every 5 s."""
    armor_penetration_pct: Percent = 0
    """Armor penetration."""
    weapon_min: Amount = 0
    """The ranged weapon's lowest damage."""
    weapon_max: Amount = 0
    """The ranged weapon's highest damage."""
    weapon_speed_s: Annotated[Period, Field(ge=0.1, le=10)] = 2.8
    """The ranged weapon's speed."""
    ammo_dps: Amount = 0
    """The DPS that the ammunition adds."""
    spell_hit_pct: Percent = 0
    """Spell hit chance, for the damage of items."""
    spell_crit_pct: Percent = 0
    """Spell crit chance, for the damage of items."""
    precast: Annotated[dict[Name, Seconds], Field(max_length=8)] = {}
    """What is used before the pull, and how many seconds before, as in `{ potion_of_speed = 1 }`. Its damage lands
    at the pull, and its aura and cooldown have that much less to run."""

    # More or less of a stat on a level 80 hunter's gear, before talents and buffs raise it.
    extra_attack_power: Extra = 0
    """Adds this much attack power to the gear."""
    extra_agility: Extra = 0
    """Adds this much agility to the gear, with the attack power and crit that it gives."""
    extra_intellect: Extra = 0
    """Adds this much intellect to the gear, with all that it gives."""
    extra_stamina: Extra = 0
    """Adds this much stamina to the gear, with all that it gives."""
    extra_hit_rating: Extra = 0
    """Adds this much hit rating to the gear."""
    extra_crit_rating: Extra = 0
    """Adds this much crit rating to the gear."""
    extra_haste_rating: Extra = 0
    """Adds this much haste rating to the gear."""
    extra_armor_penetration_rating: Extra = 0
    """Adds this much armor penetration rating to the gear."""


class Pet(Table):
    """The `pet` section. A stat that is given replaces the one that would be worked out."""

    name: Name | None = None
    """The pet's name, by which a `swap` event brings it back from the stable."""
    family: Name = "wolf"
    """One of the 32 hunter families, another class's pet or summon, a family of your own, or `creature` for an NPC."""
    level: ServerLevel = 80
    """The pet's level. Above 80, it needs a server that has base stats for that level."""
    happiness: Happiness = "happy"
    """`happy` is the maximum, and `content` and `unhappy` are the middle of their ranges. A number may be up to
    1,050,000."""
    position: Word[Literal["behind", "front"]] = "behind"
    """Where the pet stands. From the front, its attacks can be parried and blocked."""
    talents: Talents = {}
    """Ranks by name, or the digits from a talent calculator. An illegal build still runs, with a note that says why."""
    ranks: Annotated[Ranks, Dotted] = {}
    """Lower ranks that the pet still uses, as in `{ claw = 3 }`. By default it has the highest for its level."""
    buffs: Several[Name] = ()
    """Buffs that are up all fight, and procs that the pet has."""
    autocast: Annotated[dict[Name, Flag], Dotted] = {}
    """Turns abilities on or off, as in `{ claw = false }`. Growl and Gnaw are off unless you turn them on. A pet
    that knows Prowl starts in it."""
    priority: Priorities = ()
    """A priority list for the pet's abilities and its owner's commands, in place of plain autocast."""
    attack_power: Amount | None = None
    """Replaces the pet's total attack power at the pull. Timed buffs still change it."""
    spell_power: Amount | None = None
    """Replaces the pet's total spell power at the pull. Timed buffs still change it."""
    crit_pct: Percent | None = None
    """Replaces the pet's total crit chance at the pull. Timed buffs still change it."""
    health: Annotated[Amount, Field(ge=1)] | None = None
    """Replaces the pet's maximum health."""
    weapon_min: Amount | None = None
    """Replaces the lowest damage of a swing, before attack power. A `creature` needs it."""
    weapon_max: Amount | None = None
    """Replaces the highest damage of a swing, before attack power."""
    swing_s: Period | None = None
    """Replaces the time between swings, before haste."""
    healing_per_s: Amount = 0
    """The healing that the pet gets each second, from anyone."""
    revive_after_s: Seconds | None = None
    """How long after the pet's death its owner starts Revive Pet. By default it stays dead."""
