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
    recalled: Text = ""  # Fields that come from unverified memory.
    assumption: Text = ""
    not_modelled: Text = ""


class Ability(Sourced):
    """One rank of an ability."""

    use: Word[Purpose] = "strike"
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
    hit_meets_armor: Flag = False  # Of a bleed.
    hit_is_bleed: Flag = True  # Otherwise what raises bleeds raises only its ticks.
    ticks_meet_armor: Flag = False
    threat: Amount = 0
    threat_ap_coefficient: Amount = 0

    weapon: Word[Literal["main_hand", "off_hand", "both", "ranged"]] | None = None
    weapon_mode: Word[Literal["actual", "normalized", "base_only", "rescaled", "no_ammo", "per_second"]] = "actual"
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
    restarts_ticks: Flag = False  # Cast again, it drops its next tick. Otherwise it keeps their rhythm.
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
    dispelled_as: Word[Dispelled] | None = None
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
    tier: Annotated[Positive, Field(le=11)] = 1
    ranks: Annotated[Positive, Field(le=9)] = 1
    needs: Key | None = None  # At its full rank.
    grants: Keys = ()
    for_pet: Flag = False
    effects: Effects = {}
