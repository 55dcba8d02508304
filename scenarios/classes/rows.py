"""The rows of the class tables. Users write their own classes in the same words."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ..fields import Amount, Flag, Level, Name, Number, Percent, Period, Seconds, Several, Table, Text, Whole, Word
from ..names import snake

MOST_ENTRIES = 40


def key(name: str) -> str:
    """A game name as the tables spell it: `Power Word: Shield` is power_word_shield."""
    return re.sub(r"[\W_]+", "_", snake(name)).strip("_") or "_"


Key = Annotated[Name, AfterValidator(key)]
Keys = Annotated[Several[Key], Field(max_length=64)]
Count = Annotated[Whole, Field(ge=0, le=1000)]
Positive = Annotated[Whole, Field(ge=1, le=1000)]
Role = Word[Literal["dps", "tank", "healer"]]
Resource = Literal["mana", "rage", "energy", "runic_power"]
Readiness = Literal["ready", "beta", "needs_testing"]
School = Literal["physical", "holy", "fire", "nature", "frost", "shadow", "arcane"]
SCHOOLS: tuple[str, ...] = get_args(School)

Use = Literal[
    "strike",
    "builder",
    "finisher",
    "execute",
    "cooldown",
    "generator",
    "upkeep",
    "heal",
    "heal_boost",
    "mitigation",
    "emergency",
    "taunt",
    "redirect",
    "shed",
    "escape",
    "interrupt",
    "dispel",
    "resurrect",
    "control",
    "triggered",
    "unsupported",
]
Trigger = Literal[
    "cast",
    "hit",
    "crit",
    "tick",
    "miss",
    "dodged",
    "expire",
    "leave_stealth",
    "shield_consumed",
    "struck",
    "struck_crit",
    "avoid",
    "dodge",
    "block",
    "healed",
    "kill",
    "pet_hit",
    "pet_special_crit",
    "party_crit",
    "party_avoid",
]
# Change the abilities named by `to`.
MODIFIERS = (
    *("damage_pct", "direct_damage_pct", "periodic_damage_pct", "bonus_damage", "healing_pct", "periodic_healing_pct"),
    *("crit_pct", "hit_pct", "crit_bonus_pct", "crit_damage_pct", "periodic_can_crit", "unavoidable", "threat_pct"),
    *("cost_pct", "cost_flat", "cast_time_pct", "cast_time_s", "cooldown_pct", "cooldown_s", "gcd_s"),
    *("proc_chance_pct", "proc_rate_pct", "enable"),
)
# Change their bearer.
TRAITS = (
    *("stat_flat", "stat_pct", "stat_from_stat", "haste_pct", "swing_time_pct", "damage_taken_pct"),
    *("redirect_threat_pct", "stun", "mark"),
)
# Change the rows named by `to`, before the fight.
EDITS = ("adjust", "duration_s", "duration_pct", "aura_amount_pct", "sp_coef", "sp_coef_pct", "ap_coef_pct")
# Happen at a moment.
ACTIONS = (
    *("gain", "cast", "apply", "remove", "refresh", "add_stack", "reset_cooldown", "summon", "interrupt", "taunt"),
    *("drop_threat", "leap", "scatter", "dispel", "resurrect", "extra_attack_pct", "echo_pct", "thorns_pct"),
    *("dot_from_hit_pct", "dot_from_weapon_pct", "absorb_from_heal_pct"),
)
EFFECTS = (*MODIFIERS, *TRAITS, *EDITS, *ACTIONS)


class Effect(Table):
    effect: Word[Literal[EFFECTS]]  # type: ignore[valid-type]
    value: Number = 0
    to: Keys = ()  # Abilities, schools or tags. None named means all, or under `own` the ability itself.
    but: Keys = ()  # Left out of `to`, or of `of` for an action.
    stat: Key | None = None
    from_stat: Key | None = None
    spell: Key | None = None
    field: Text = ""
    kinds: Several[Word[Literal["magic", "disease", "poison", "curse"]]] = ()
    adds: Flag = False  # Summed with others that add, before the rest multiply.
    per_stack: Flag = True
    other_target: Flag = False
    scope: Word[Literal["self", "target", "pet", "owner", "ally", "party", "enemy"]] | None = None
    group: Key | None = None  # Of effects that do not stack.
    when: Text = ""
    times: Text = ""
    on: Word[Trigger] | None = None
    of: Keys = ()
    name: Key | None = None  # Of the aura that a trigger applies, if not the row's.
    chance_pct: Percent = 100
    per_combo_point: Flag = False
    ppm: Amount = 0
    icd_s: Seconds = 0
    duration_s: Seconds = 0
    period_s: Annotated[Period, Field(ge=0.1)] | None = None
    max_stacks: Positive = 1
    charges: Count = 0
    spent_by: Keys = ()
    spent_on: Word[Trigger] = "cast"


def _named_by_key(table: Any) -> Any:
    """`crit_pct` and `crit_pct_2` are both crit_pct effects, and a bare number is the value."""
    if not isinstance(table, Mapping):
        return table
    rows = {name: row if isinstance(row, Mapping) else {"value": row} for name, row in table.items()}
    return {name: {"effect": re.sub(r"_\d+$", "", key(str(name))), **row} for name, row in rows.items()}


Effects = Annotated[dict[Key, Effect], BeforeValidator(_named_by_key), Field(max_length=16)]


class Sourced(Table):
    source: Text = ""
    recalled: Text = ""  # Fields that come from unverified memory.
    assumption: Text = ""
    not_modelled: Text = ""


class Ability(Sourced):
    """One rank of an ability."""

    use: Word[Use] = "strike"
    maintained: Flag = False  # Not renewed until its aura has ended.
    when: Text = ""  # When it is worth using.
    requires: Text = ""  # When it can be used.
    aim: Word[Literal["tank", "ally", "random", "everyone"]] | None = None
    spell_id: Whole = 0
    level: Level = 1
    talent: Key | None = None
    general: Flag = False  # Also learned by a character whose secondary class this is.
    elite_with: Key | None = None  # Learned only with that secondary class.
    part_of: Key | None = None
    tags: Keys = ()
    by_level: Flag = False  # Its amounts are for level 80, and shrink like the sheet.

    resource: Word[Resource] | None = None
    cost: Amount = 0
    cost_pct_base: Amount = 0
    cost_per_weapon_s: Amount = 0
    extra_cost: Amount = 0
    per_extra_cost: Amount = 0
    refund_pct: Percent = 0
    blood_runes: Annotated[Count, Field(le=2)] = 0
    frost_runes: Annotated[Count, Field(le=2)] = 0
    unholy_runes: Annotated[Count, Field(le=2)] = 0
    runic_power_gain: Amount = 0
    combo_gain: Count = 0

    first_s: Seconds = 0
    cast_s: Seconds = 0
    channeled: Flag = False
    swings_meanwhile: Flag = False
    interruptible: Flag = True
    telegraphed: Flag = False  # A strong melee hit, which others see coming.
    next_swing: Flag = False
    gcd_s: Seconds = 1.5
    cooldown_s: Seconds = 0
    cooldown_group: Key | None = None

    range_yd: Amount | None = None
    around: Word[Literal["self", "target"]] = "target"
    max_targets: Positive = 1
    chain_pct: Amount = 100
    school: Word[School] = "physical"
    hit_table: Word[Literal["melee", "melee_no_avoid", "ranged", "spell", "always", "heal", "none"]] = "none"
    can_crit: Flag = True
    crit_factor: Amount | None = None
    bleed: Flag = False
    hit_meets_armor: Flag = False  # Of a bleed, whose ticks never do.
    threat: Amount = 0
    threat_ap_coefficient: Amount = 0

    weapon: Word[Literal["main_hand", "off_hand", "both", "ranged"]] | None = None
    weapon_mode: Word[Literal["actual", "normalized", "base_only", "per_second"]] = "actual"
    weapon_pct: Amount = 0
    weapon_flat: Amount = 0
    bonus_attack_power: Amount = 0
    strikes: Annotated[Positive, Field(le=10)] = 1
    min: Amount = 0
    max: Amount = 0
    ap_coefficient: Amount = 0
    sp_coefficient: Amount = 0
    per_weapon_s: Flag = False
    block_value_coefficient: Amount = 0
    block_value_cap: Amount = 0
    per_combo: Amount = 0
    per_combo_ap_coefficient: Amount = 0
    doses: Key | None = None
    per_dose: Amount = 0
    keep_doses_pct: Percent = 0
    heal_min: Amount = 0
    heal_max: Amount = 0
    heal_sp_coefficient: Amount = 0
    absorb: Amount = 0
    absorb_sp_coefficient: Amount = 0
    absorbs: Word[School] | None = None  # If not all.
    absorb_cap: Amount = 0
    of_hit_pct: Amount = 0  # Of the hit or heal that set it off. It goes to its absorb, else its ticks, else its hit.
    spares_target: Flag = False
    rolls_over: Flag = False  # What is left of its aura's amount joins the new one's.

    pulses: Count = 0  # Further hits, one every tick interval.
    hits_at_once: Flag = True
    tick: Amount = 0
    ticks: Count = 0
    tick_interval_s: Annotated[Period, Field(ge=0.1)] = 3
    tick_ap_coefficient: Amount = 0
    tick_sp_coefficient: Amount = 0
    tick_weapon_pct: Amount = 0
    spread_ap_coefficient: Amount = 0  # For each combo point, shared among the ticks.
    tick_can_crit: Flag = False
    hasted_ticks: Flag = False

    aura_on: Word[Literal["self", "target", "pet"]] | None = None
    duration_s: Seconds = 0  # 0 lasts all fight.
    per_combo_duration_s: Seconds = 0
    stacks: Positive = 1
    max_stacks: Positive = 1
    charges: Count = 0
    spends_stacks: Flag = False  # In place of charges.
    spent_by: Keys = ()
    spent_on: Word[Trigger] = "cast"
    group: Key | None = None  # Of auras on the caster that exclude each other.
    dispelled_as: Word[Literal["magic", "disease", "poison", "curse"]] | None = None
    in_sheet: Flag = False  # The bundled stats already count its aura.
    aura: Effects = {}  # Hold while its aura lasts.
    own: Effects = {}  # Hold once it is learned, and are about itself.

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.hit_table == "none" and (self.hits or (self.tick and not self.heals)):
            raise ValueError("deals damage, so it needs a hit_table: melee, ranged, spell or always")
        for low, high in (("min", "max"), ("heal_min", "heal_max")):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"has {low} above {high}; raise {high} too")
        return self

    @property
    def heals(self) -> bool:
        return self.hit_table == "heal" or self.use == "heal" or bool(self.heal_max)

    @property
    def hits(self) -> bool:
        """Whether it deals damage at once."""
        amounts = self.max, self.ap_coefficient, self.sp_coefficient, self.weapon_pct, self.per_dose
        return any(amounts) or bool((self.per_combo or self.of_hit_pct) and not self.ticks and not self.absorb_cap)

    @property
    def has_aura(self) -> bool:
        lasting = self.ticks, self.pulses, self.duration_s, self.absorb, self.next_swing, self.aura, self.aura_on
        return any(lasting)

    @property
    def hostile(self) -> bool:
        return self.hit_table != "none" and not self.heals

    @property
    def bearer(self) -> str:
        """Of its aura."""
        on_others = self.hostile or self.heals
        return self.aura_on or ("target" if on_others and not (self.next_swing or self.pulses) else "self")

    @property
    def is_filler(self) -> bool:
        """Nothing but its cost keeps it from being used again and again."""
        repeatable = self.use in ("strike", "builder", "finisher", "heal")
        return repeatable and not self.cooldown_s and (not self.maintained or self.max_stacks > 1)

    @property
    def summon(self) -> Effect | None:
        return next((effect for effect in self.own.values() if effect.effect == "summon"), None)


class Talent(Sourced):
    tree: Key
    tier: Annotated[Positive, Field(le=11)] = 1
    ranks: Annotated[Positive, Field(le=9)] = 1
    needs: Key | None = None  # At its full rank.
    grants: Keys = ()
    for_pet: Flag = False
    effects: Effects = {}


class Weapon(Table):
    min: Amount
    max: Amount
    speed_s: Annotated[Period, Field(ge=0.1, le=60)]
    grip: Word[Literal["one_hand", "two_hand", "dagger", "ranged", "paw"]] = "one_hand"
    kind: Word[Literal["axe", "mace", "sword", "polearm", "fist", "staff"]] | None = None


class Sheet(Table):
    """Totals at the pull, with buffs and talents. Ratings are those of level 80, at any level."""

    strength: Amount = 0
    agility: Amount = 0
    stamina: Amount = 0
    intellect: Amount = 0
    spirit: Amount = 0
    attack_power: Amount = 0
    ranged_attack_power: Amount = 0
    spell_power: Amount = 0
    healing_power: Amount = 0  # On top of spell power.
    mana_per_5s: Amount = 0
    melee_hit_rating: Amount = 0
    melee_crit_rating: Amount = 0
    melee_haste_rating: Amount = 0
    spell_hit_rating: Amount = 0
    spell_crit_rating: Amount = 0
    spell_haste_rating: Amount = 0
    armor_penetration_rating: Amount = 0
    expertise_rating: Amount = 0
    armor: Amount = 0
    block_value: Amount = 0
    max_health: Annotated[Amount, Field(ge=1)] = 20_000
    max_mana: Amount = 20_000
    dodge_pct: Percent | None = None  # These three default by role.
    parry_pct: Percent | None = None
    block_pct: Percent | None = None
    main_hand: Weapon | None = None
    off_hand: Weapon | None = None
    ranged: Weapon | None = None
    ammo_dps: Amount = 0
    shield: Flag = False


class Entry(Table):
    """A place in a priority list."""

    ability: Key
    when: Text = ""
    bank: Flag = False  # Later entries leave enough resource for it.
    before_heals: Flag = False
    fallback_for: Key | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, entry: Any) -> Any:
        return {"ability": entry} if isinstance(entry, str | int) else entry


Priority = Annotated[Several[Entry], Field(max_length=MOST_ENTRIES)]


class Reference(Table):
    dps: Amount | None = None
    hps: Amount | None = None
    tps: Amount | None = None
    gear: Text = ""


class Profile(Table):
    role: Role = "dps"
    fights: Word[Literal["melee", "ranged", "caster"]] | None = None  # By default, as its weapons suggest.
    resource: Word[Resource] | None = None
    readiness: Word[Readiness] = "needs_testing"
    trees: Keys = ()  # Its own, then the second.
    premade: Text = ""
    priority: Priority | None = None
    spare: Keys = ()  # Fillers that the list is known to hide.
    stats_talents: Text = ""  # The build that its stats already count.
    stats: Sheet = Sheet()
    reference: Reference = Reference()
    source: Text = ""


class Guardian(Table):
    """A summon that the pet tables lack."""

    attack_power_pct: Amount = 0
    spell_power_pct: Amount = 0
    main_hand: Weapon | None = None
    abilities: Keys = ()


class ClassRow(Table):
    resource: Word[Resource] = "mana"
    base_mana: Amount = 4000
    first_level: Level = 1
    ap_per_strength: Amount = 0
    ap_per_agility: Amount = 0
    ranged_haste_pct: Amount = 0
    threat_pct: Annotated[Number, Field(ge=-100)] = 0
    guardians: dict[Key, Guardian] = {}


class Creature(Table):
    """An enemy. Its health falls evenly over its life, so that every spec meets the same phases."""

    boss: Flag = False
    levels_up: Annotated[Whole, Field(ge=0, le=3)] = 0
    armor: Amount = 0
    main_hand: Weapon | None = None
    moves: Flag = True
    wants_control: Flag = False
    abilities: Keys = ()
    source: Text = ""


class Group(Table):
    creature: Key
    count: Annotated[Positive, Field(le=10)] = 1
    at_yd: Annotated[Number, Field(ge=-100, le=100)] = 0  # To the side of the party's line of attack.
    engaged: Flag = True
    first_s: Seconds = 0
    life_s: Annotated[Period, Field(ge=1)] | None = None  # By default, to the end.
    every_s: Annotated[Period, Field(ge=1)] | None = None


class Encounter(Table):
    about: Text = ""
    length_s: Period = 300
    party: Flag = False
    steady: Flag = False  # Mana never runs out.
    enemies: Annotated[dict[Key, Group], Field(min_length=1, max_length=8)]
