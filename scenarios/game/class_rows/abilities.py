"""Abilities and talents."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ...inputs.fields import Amount, Flag, Level, Percent, Period, Seconds, Table, Text, Whole, Word
from .effects import Effect, Effects, Trigger
from .words import Count, Dispelled, Key, Keys, Positive, Resource, School

# What an ability is for, which decides where the policy puts it in a priority list.
Purpose = Literal[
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


class Sourced(Table):
    """A row that says where its numbers come from, and what it leaves out."""

    source: Text = ""
    """Where its numbers come from."""
    recalled: Text = ""
    """Which of its numbers come from memory, and were not checked against a source."""
    assumption: Text = ""
    """What its numbers assume. Results show this as a note."""
    not_modelled: Text = ""
    """What it does in the game and not here. Results show this."""


class Ability(Sourced):
    """One rank of an ability."""

    # When it is learned and used.
    use: Word[Purpose] = "strike"
    """What it is for, which tells the shared rules when to use it. A `triggered` one is only cast by an effect, and
    an `unsupported` one is never used."""
    maintained: Flag = False
    """It is not cast again while its DoT or aura is up at full stacks."""
    when: Text = ""
    """It is only worth using while this condition holds."""
    requires: Text = ""
    """It can only be used while this condition holds."""
    aim: Word[Literal["tank", "ally", "random", "everyone"]] | None = None
    """Whom it is used on. By default an attack goes to the target, a heal to the most hurt ally, and a buff to the
    caster."""
    spell_id: Whole = 0
    """Its id in Spell.dbc, which works in place of its name."""
    level: Level = 1
    """The level at which it is learned. Give a list for an ability with ranks."""
    talent: Key | None = None
    """The talent that is needed to learn it."""
    general: Flag = False
    """A character that has this class as its `secondary` learns it too."""
    elite_with: Key | None = None
    """It is learned only by a character that has this `secondary` class."""
    part_of: Key | None = None
    """The ability that it is a part of. It has that ability's rank, and results count it under that name."""
    tags: Keys = ()
    """More words by which effects and procs can pick it out."""
    by_level: Flag = False
    """Its amounts are those of level 80, and are scaled down at lower levels as stats are."""

    # Cost.
    resource: Word[Resource] | None = None
    """The resource that it costs."""
    cost: Amount = 0
    """How much it costs."""
    cost_pct_base: Amount = 0
    """A further cost, as a percentage of base mana."""
    cost_per_weapon_s: Amount = 0
    """A further cost for each second of weapon speed."""
    extra_cost: Amount = 0
    """It uses up to this much more of the resource if there is any, as Execute does."""
    per_extra_cost: Amount = 0
    """The damage that each point of that extra resource adds."""
    refund_pct: Percent = 0
    """The percentage of its cost that comes back if it misses, or is dodged or parried."""
    blood_runes: Annotated[Count, Field(le=2)] = 0
    """The blood runes that it costs."""
    frost_runes: Annotated[Count, Field(le=2)] = 0
    """The frost runes that it costs."""
    unholy_runes: Annotated[Count, Field(le=2)] = 0
    """The unholy runes that it costs."""
    runic_power_gain: Amount = 0
    """The runic power that it gives."""
    combo_gain: Count = 0
    """The combo points that it gives when it lands."""

    # Timing.
    first_s: Seconds = 0
    """It is not used before this time in the fight."""
    cast_s: Seconds = 0
    """Its cast time, before haste."""
    channeled: Flag = False
    """The caster channels it for as long as its ticks or pulses last."""
    swings_meanwhile: Flag = False
    """The caster keeps swinging while it casts this."""
    interruptible: Flag = True
    """Its cast can be interrupted."""
    telegraphed: Flag = False
    """It is a strong melee hit that its victim sees coming: `strong_melee_hit_imminent` holds during the cast."""
    next_swing: Flag = False
    """It replaces the next melee swing, as Heroic Strike does."""
    gcd_s: Seconds = 1.5
    """The global cooldown that it starts. With 0 it is off the GCD."""
    cooldown_s: Seconds = 0
    """Its cooldown."""
    cooldown_group: Key | None = None
    """All abilities with the same name here share one cooldown."""

    # Targets and the attack table.
    range_yd: Amount | None = None
    """Its range. By default that is the usual range of a melee attack, a shot, a spell or a heal."""
    around: Word[Literal["self", "target"]] = "target"
    """Whether an area ability is centred on the caster or on the target."""
    max_targets: Positive = 1
    """How many targets it hits or heals."""
    chain_pct: Amount = 100
    """Each further target takes this percentage of what the one before took, as with Chain Lightning."""
    school: Word[School] = "physical"
    """The school of its damage."""
    hit_table: Word[Literal["melee", "melee_no_avoid", "ranged", "spell", "always", "heal", "none"]] = "none"
    """The table that it rolls on, which any ability that deals damage needs. `melee_no_avoid` can miss, but is not
    dodged, parried or blocked. `always` and `heal` cannot miss, but can crit."""
    can_crit: Flag = True
    """Whether its hit or heal can crit."""
    crit_factor: Amount | None = None
    """What a crit multiplies it by. By default that is the rule set's factor for melee or for spells."""
    bleed: Flag = False
    """It ignores armor, and debuffs such as Mangle raise its damage."""
    hit_meets_armor: Flag = False
    """Armor reduces its direct hit, although it is a bleed."""
    hit_is_bleed: Flag = True
    """Bleed debuffs raise its direct hit too. If false, they raise only its ticks."""
    ticks_meet_armor: Flag = False
    """Armor reduces its physical ticks."""
    threat: Amount = 0
    """Threat that it causes beyond that of its damage."""
    threat_ap_coefficient: Amount = 0
    """The share of attack power that is added to that threat."""

    # Its hit, heal or shield.
    weapon: Word[Literal["main_hand", "off_hand", "both", "ranged"]] | None = None
    """The weapon that it strikes with. `both` strikes once with each hand."""
    weapon_mode: Word[Literal["actual", "normalized", "base_only", "rescaled", "no_ammo", "per_second"]] = "actual"
    """How `weapon_pct` reads the weapon. `actual` adds attack power at the weapon's speed, and `normalized` at the
    normalized speed. `base_only` adds none, and `rescaled` also scales the weapon's damage to the normalized speed.
    `no_ammo` leaves out ammunition, and `per_second` takes the weapon's DPS."""
    weapon_pct: Amount = 0
    """The percentage of weapon damage that it deals."""
    weapon_flat: Amount = 0
    """Damage that is added to the weapon's before `weapon_pct` is taken."""
    bonus_attack_power: Amount = 0
    """Extra attack power that counts only for this strike's weapon damage."""
    strikes: Annotated[Positive, Field(le=10)] = 1
    """How many times one use hits."""
    min: Amount = 0
    """The lowest base damage of its hit."""
    max: Amount = 0
    """The highest base damage of its hit."""
    ap_coefficient: Amount = 0
    """The share of attack power that its hit gains. A shot uses ranged attack power."""
    sp_coefficient: Amount = 0
    """The share of spell power that its hit gains."""
    per_weapon_s: Flag = False
    """`min`, `max` and `sp_coefficient` are multiplied by the weapon's speed, as for Flametongue."""
    block_value_coefficient: Amount = 0
    """The share of block value that its hit gains."""
    block_value_cap: Amount = 0
    """The most block value that counts. With 0 there is no cap."""
    per_combo: Amount = 0
    """The damage that each combo point adds to its hit or, for a DoT, to each tick."""
    per_combo_ap_coefficient: Amount = 0
    """The share of attack power that each combo point adds likewise."""
    doses: Key | None = None
    """The stacking debuff that it consumes, one stack for each combo point, as Envenom does Deadly Poison."""
    per_dose: Amount = 0
    """The damage that each consumed stack adds."""
    keep_doses_pct: Percent = 0
    """The chance that the stacks are not removed."""
    heal_min: Amount = 0
    """The lowest base amount of its heal."""
    heal_max: Amount = 0
    """The highest base amount of its heal."""
    heal_sp_coefficient: Amount = 0
    """The share of spell power that its heal gains."""
    absorb: Amount = 0
    """The damage that its shield absorbs."""
    absorb_sp_coefficient: Amount = 0
    """The share of spell power that its shield gains."""
    absorbs: Word[School] | None = None
    """The only school that its shield absorbs. By default it absorbs all."""
    absorb_cap: Amount = 0
    """The most that its shield can add up to."""
    of_hit_pct: Amount = 0
    """It is worth this percentage of the hit or heal that triggered it. That goes to its shield if it has one, or
    else to its ticks, or else to its hit."""
    spares_target: Flag = False
    """It hits only the other enemies, and not the target itself, as Sweeping Strikes does."""
    rolls_over: Flag = False
    """When it is applied again, what is left of its DoT or shield is added to the new one, as with Ignite."""

    # Ticks and pulses.
    pulses: Count = 0
    """How many more times its hit or heal repeats, once every `tick_interval_s`."""
    hits_at_once: Flag = True
    """With `pulses`: it also hits as it is cast. If false, the first pulse is its first hit."""
    tick: Amount = 0
    """The base damage or healing of each tick."""
    ticks: Count = 0
    """How many times its DoT or HoT ticks."""
    tick_interval_s: Annotated[Period, Field(ge=0.1)] = 3
    """The time between ticks or pulses."""
    tick_ap_coefficient: Amount = 0
    """The share of attack power that each tick gains."""
    tick_sp_coefficient: Amount = 0
    """The share of spell power that each tick gains."""
    tick_weapon_pct: Amount = 0
    """The percentage of average weapon damage that each tick gains."""
    spread_ap_coefficient: Amount = 0
    """The share of attack power that each combo point adds in all, spread over the ticks."""
    tick_can_crit: Flag = False
    """Its ticks can crit."""
    restarts_ticks: Flag = False
    """Casting it again restarts the tick timer. If false, the ticks keep their rhythm."""
    hasted_ticks: Flag = False
    """Spell haste makes it tick faster."""

    # Its buff or debuff.
    aura_on: Word[Literal["self", "target", "pet"]] | None = None
    """Who gets its aura. By default an attack's or a heal's goes on the target, and any other on the caster."""
    duration_s: Seconds = 0
    """How long its aura lasts, if it has no ticks. With 0 it lasts all fight."""
    per_combo_duration_s: Seconds = 0
    """The time that each combo point adds to its aura."""
    stacks: Positive = 1
    """How many stacks each application adds."""
    max_stacks: Positive = 1
    """The most stacks that its aura can have."""
    charges: Count = 0
    """How many uses its aura lasts for. With 0 it has no charges."""
    spends_stacks: Flag = False
    """Each use takes one of its stacks, in place of a charge."""
    spent_by: Keys = ()
    """The abilities that use a charge, by name or tag. By default they are those that its aura changes."""
    spent_on: Word[Trigger] = "cast"
    """What those abilities must do to use a charge."""
    group: Key | None = None
    """The caster can have only one aura of this group at a time, as with stances and aspects."""
    dispelled_as: Word[Dispelled] | None = None
    """The kind of dispel that removes its aura."""
    in_sheet: Flag = False
    """The spec's stats already include its buff, so that it is not counted twice."""
    aura: Effects = {}
    """The effects that hold while its aura is up."""
    own: Effects = {}
    """The effects that hold as soon as it is learned. Unless they name others, they apply to the ability itself."""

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
    def shields(self) -> bool:
        """Whether its aura absorbs damage."""
        return bool(self.absorb or self.absorb_cap)

    @property
    def hostile(self) -> bool:
        return self.hit_table != "none" and not self.heals

    @property
    def bearer(self) -> str:
        """Who has the ability's aura: self, target or pet."""
        on_others = self.hostile or self.heals
        return self.aura_on or ("target" if on_others and not (self.next_swing or self.pulses) else "self")

    @property
    def is_filler(self) -> bool:
        """Whether nothing but its cost keeps the ability from being used again and again."""
        repeatable = self.use in ("strike", "builder", "finisher", "heal")
        return repeatable and not self.cooldown_s and (not self.maintained or self.max_stacks > 1)

    @property
    def summon(self) -> Effect | None:
        """The effect by which the ability summons a pet, if it does."""
        return next((effect for effect in self.own.values() if effect.effect == "summon"), None)


class Talent(Sourced):
    """One rank of a talent: its place in its tree, the abilities that it grants, and its effects."""

    tree: Key
    """The talent tree that it is in."""
    tier: Annotated[Positive, Field(le=11)] = 1
    """Its row in the tree. Each row needs five more points in the tree."""
    ranks: Annotated[Positive, Field(le=9)] = 1
    """How many ranks it has. A number in its effects may be a list, with one for each rank."""
    needs: Key | None = None
    """The talent that must be at full rank first."""
    grants: Keys = ()
    """The abilities that it teaches."""
    for_pet: Flag = False
    """It improves the pet, so `talents = "plan"` prefers it to a talent that does nothing here."""
    effects: Effects = {}
    """What it does."""
