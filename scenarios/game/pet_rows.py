"""The rows of the game's tables. The bundled tables and a user's own are written alike."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ...kernels.vocabulary import MAX_TARGETS
from ..inputs.errors import suggestion
from ..inputs.fields import (
    LONGEST_S,
    Amount,
    Coefficient,
    Flag,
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
    respelled,
)
from .pet_effects import PLAIN_EFFECTS, RECOUNTED, SCOPED_EFFECTS, split_effect

School = Word[Literal["physical", "holy", "fire", "nature", "frost", "shadow", "arcane"]]
Food = Word[Literal["meat", "fish", "cheese", "bread", "fungus", "fruit"]]
Trigger = Word[Literal["cast", "landing", "hit", "crit"]]
Stacks = Annotated[Whole, Field(ge=1, le=255)]

MOST_IN_A_PACK = 8
PackSize = Annotated[Whole, Field(ge=1, le=MOST_IN_A_PACK)]

_INSTANT_S = 0.001  # Anything shorter takes no time in a fight.


class Row(Table):
    """What spells and families share. A key that is not a field is an effect, with its amount per stack."""

    name: str
    category: Name = "user"
    source: Text = "the scenario"
    # The user is told of these two whenever the row is in use.
    assumption: Text = ""
    not_modelled: Text = ""
    effects: dict[str, Annotated[Number, Field(ge=-1e6, le=1e6)]] = {}
    # How its percentages count on a pet. "base": of attack power or armor before buffs add to them. "added": of damage,
    # summed with others of this kind. "fed_back": of total attack power, as a flat amount that percentages raise again.
    percentages: Word[Literal["usual", "base", "added", "fed_back"]] = "usual"

    def number(self, key: str) -> Any:
        """The value of a field or of an effect. An effect that the row lacks is 0."""
        return self.effects.get(key, getattr(self, key, 0))

    @cached_property
    def split_effects(self) -> list[tuple[str, str, float]]:
        """The scope, stat and amount of each effect that does something."""
        split = []
        for key, amount in self.effects.items():
            if amount and (parts := split_effect(key)):
                scope, stat = parts
                if not key.startswith("owner_"):
                    stat = RECOUNTED[self.percentages].get(stat, stat)
                split.append((scope, stat, amount))
        return split

    @model_validator(mode="before")
    @classmethod
    def _gather_effects(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        table = respelled(table)
        fields = cls.model_fields
        keys = [key for key in table if key not in fields]
        for key in keys:
            if not split_effect(key):
                known = [*cls.model_fields, *PLAIN_EFFECTS, *SCOPED_EFFECTS]
                raise ValueError(f"has an unknown key {key}; {suggestion(key, known, 'effects').rstrip('.')}")
        if "effects" in table:
            raise ValueError("takes effects as plain keys, such as damage_pct = 5")
        return {"effects": {key: table.pop(key) for key in keys}, **table}


class Spell(Row):
    """One rank of an ability, an aura or a talent: as in the game, one row may be several of these."""

    kind: Word[Literal["ability", "command", "opener", "aura", "passive", "owner_ability"]]
    rank: int = 1
    spell_id: Whole = 0
    level: ServerLevel = 1
    tags: Several[Word[Name]] = ()
    needs: Word[Name] | None = None  # An aura or state, without which it is not used, set off or felt.
    unless: Word[Name] | None = None  # One that bars it.
    talent_brings: Several[Name] = ()  # Only for an owner who has it as a talent.
    brings: Several[Name] = ()  # Spells that come with it.
    only_for: Several[Word[Name]] = ()  # Families.
    summons_instead: Word[Name] | None = None  # As a talent or glyph: the family that comes in place of the pet.
    unused: Flag = False  # Left out under this rule set.

    # As an ability.
    autocast: Flag = True
    cost: Amount = 0
    cost_pct_base: Percent = 0  # Of base mana.
    refund_pct: Percent = 0  # When it fails to land.
    cast_s: Seconds = 0
    cooldown_s: Seconds = 0
    cooldown_group: Word[Name] | None = None
    gcd_s: Seconds = 0
    table: Word[Literal["melee", "spell", "none"]] = "melee"
    school: School = "physical"
    min: Amount = 0
    max: Amount = 0
    per_level: Amount = 0  # Added to both, for each level above `per_level_from`.
    per_level_from: Amount = 0
    max_level: Amount = 0  # Above 0: it grows no further than at this level.
    weapon_pct: Amount = 0  # Of a swing's roll plus `weapon_flat`.
    weapon_flat: Amount = 0
    per_owner_dot_pct: Amount = 0
    ap_coefficient: Coefficient = 0
    sp_coefficient: Coefficient = 0
    ticks: Annotated[Whole, Field(ge=0, le=1000)] = 0
    tick_interval_s: Period = 3
    tick_min: Amount = 0
    tick_max: Amount = 0
    tick_ap_coefficient: Coefficient = 0
    tick_sp_coefficient: Coefficient = 0
    bleed: Flag = False
    max_targets: Annotated[Whole, Field(ge=1, le=MAX_TARGETS)] = 1
    hit_ignores_armor: Flag = False
    ticks_meet_armor: Flag = False
    can_crit: Flag = True
    crit_factor: Coefficient | None = None  # In place of its table's.
    unavoidable: Flag = False  # It can miss, but is not dodged, parried or blocked.
    binary: Flag = False  # It is never resisted in part. Resistance makes it miss more instead.
    waits_for_aura: Flag = False
    closes_in: Flag = False
    revives: Flag = False

    # On a guardian's script. A time with a `_max_s` above it is uniform between the two.
    first_s: Seconds = 0  # From the summoning to its first use.
    first_max_s: Seconds = 0
    repeat_s: Seconds = 0  # From beginning it to its next use.
    repeat_max_s: Seconds = 0
    waits_for_casts: Flag = False  # Though it is off the global cooldown.
    breaks_casts: Flag = False
    restarts_swing: Flag = False  # No swing falls during its cast, and the next is a whole swing after it.

    # As a hunter's shot.
    weapon_mode: Word[Literal["actual", "normalized", "base_only", "rescaled", "no_ammo"]] = "actual"
    can_miss: Flag = True
    ticks_crit: Flag = False
    share_of_hit_pct: Amount = 0  # Its ticks pay out this share of the hit that set it off.
    refreshes: Word[Name] | None = None
    counts_as: Several[Word[Name]] = ()  # Tags by which effects reach it, and procs do not.
    keeps_stats: Flag = False  # Its ticks have the attack power, crit and bonuses of the cast.
    ticks_miss: Flag = False
    ticks_ignore_mark: Flag = False  # Hunter's Mark adds nothing to them.
    shot_crit_bonus_times: Coefficient = 0  # How often Mortal Shots counts, though it is no special shot.
    channelled: Flag = False  # The hunter does nothing else while it ticks, and spell haste quickens its ticks.
    hasted_gcd: Flag = False  # By spell haste,
    least_gcd_s: Seconds = 0  # down to this.
    shared_cooldown: Word[Name] | None = None  # Using it locks all that name the same one,
    shared_cooldown_s: Seconds = 0  # for this long, or else for as long as it lasts.
    precast_cooldown_s: Seconds = 0  # In place of its cooldown, when it is used before the pull.

    # As an aura.
    on: Word[Literal["pet", "target", "owner"]] = "pet"
    duration_s: Period | None = None  # Until removed.
    max_stacks: Stacks = 1
    stacks: Stacks = 1  # Of each application.
    group: Word[Name] | None = None
    applied_on: Trigger | None = None
    applied_by: Several[Word[Name]] = ()
    chance_pct: Percent = 100
    spent_on: Trigger = "hit"
    spent_by: Several[Word[Name]] = ()
    ended_by: Several[Word[Name]] = ()
    ends_with: Word[Name] | None = None
    per_stack: Flag = True  # Otherwise its stacks are only charges.
    compounds: Flag = False  # Each stack multiplies the last.
    renews: Flag = True  # Otherwise an attack that finds it up cannot set it off.
    ramp_s: Seconds = 0  # As a lasting debuff, it gains one stack this often.
    proc_cooldown_s: Seconds = 0

    # What else happens when its aura would be applied.
    gain: Number = 0
    gain_pct: Percent = 0
    heal_pct: Percent = 0
    owner_gain: Amount = 0  # A simulated hunter's mana: flat,
    owner_gain_pct: Percent = 0  # of its maximum,
    owner_gain_pct_per_weapon_s: Percent = 0
    owner_gain_pct_base: Annotated[Number, Field(ge=-100, le=100)] = 0  # of its base,
    owner_gain_pct_of_cost: Percent = 0  # and of the cost of the shot.
    resets: Several[Word[Name]] = ()  # Its cooldowns, by tag.
    waives_cooldown: Flag = False  # For the shots that spend it.
    procs_per_minute: Amount = 0  # In place of a chance.

    def changed(self, **fields: Any) -> Self:
        """A copy of the spell with these fields replaced, not validated again."""
        return self.model_construct(**{name: getattr(self, name) for name in type(self).model_fields} | fields)

    @property
    def reaches_owner(self) -> bool:
        return self.on == "owner" or any(effect.startswith("owner_") for effect in self.effects)

    @property
    def is_pressed_item(self) -> bool:
        return self.category == "item" and self.kind == "owner_ability"

    @property
    def is_used(self) -> bool:
        """Whether the spell is cast, as opposed to worn or set off."""
        return self.kind in ("ability", "command", "owner_ability")

    @property
    def is_proc(self) -> bool:
        """Whether something sets the spell off, or its own use applies its aura only by luck."""
        return bool(self.applied_by) or self.chance_pct < 100 or self.applied_on == "crit"

    @property
    def repeats_at_random(self) -> bool:
        return self.repeat_max_s > self.repeat_s

    @property
    def has_hit(self) -> bool:
        return self.max + self.per_level + self.weapon_pct > 0 or self.ap_coefficient > 0 or self.sp_coefficient > 0

    @property
    def is_attack(self) -> bool:
        return self.has_hit or self.ticks > 0

    @property
    def has_aura(self) -> bool:
        return bool(self.effects) or self.duration_s is not None or self.kind == "aura"

    @property
    def dot_stacks(self) -> bool:
        """Whether it is a pet's DoT whose ticks grow with its stacks. Each landing adds to those, on the target."""
        if not (self.ticks and self.max_stacks > 1 and self.per_stack) or self.on == "owner":
            return False
        stacks_on_landing = bool(self.applied_by) or (self.applied_on is None and self.chance_pct == 100)
        return stacks_on_landing and (self.on == "target" or not self.effects)

    @cached_property
    def all_tags(self) -> tuple[str, ...]:
        """The words by which effects and procs pick an ability out."""
        tags = [self.name.replace(".", "_"), *self.tags]
        magic = self.school != "physical"
        if self.on == "owner" or self.kind == "owner_ability":
            return tuple(tags)
        if self.is_used and self.category != "owner_command":
            tags.append("pet_ability")
        if self.is_attack:
            tags.append(self.school)
            if magic:
                tags.append("magic")
            if self.table != "none":
                tags.append(self.table)
        if self.category == "swing":
            tags.append("swing")
        elif self.is_attack and self.is_used:
            tags.append("special")
            if self.has_hit:
                tags += ["direct", "direct_magic"] if magic else ["direct"]
                if self.table == "melee":
                    tags.append("direct_melee")
        return tuple(dict.fromkeys(tags))

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if self.min > self.max or self.tick_min > self.tick_max:
            raise ValueError("has a minimum above its maximum; set min and max (or tick_min and tick_max) together")
        if 0 < self.first_max_s < self.first_s or 0 < self.repeat_max_s < self.repeat_s:
            raise ValueError("has first_s above first_max_s, or repeat_s above repeat_max_s; set both")
        is_free = self.cost + self.cost_pct_base == 0
        if self.is_used and is_free and max(self.cooldown_s, self.gcd_s, self.cast_s, self.repeat_s) < _INSTANT_S:
            raise ValueError("is free and has no cooldown or GCD, so it would be cast without end; give it one")
        if self.ticks * self.tick_interval_s > LONGEST_S:
            raise ValueError("would tick for more than four hours; lower ticks or tick_interval_s")
        for key, amount in self.effects.items():
            if key.endswith(("damage_pct", "damage_taken_pct", "armor_pct")) and amount * self.max_stacks < -100:
                raise ValueError(f"has {key} below -100 in all, which would turn damage negative; raise it")
        return self


class Family(Row):
    """A kind of pet: its abilities, its resource, and what it takes from its owner."""

    creature_entry: Whole = 0
    owner_class: Word[Name] | None = None
    abilities: Several[Name] = ()  # In order of priority.
    also_knows: Several[Name] = ()
    passives: Several[Name] = ()
    commands: Several[Name] = ()  # The owner's.
    tree: Word[Literal["ferocity", "tenacity", "cunning"]] | None = None
    exotic: Flag = False
    diet: Several[Food] = ()
    has_happiness: Flag = False
    reached_by: Several[Word[Name]] | None = None  # Of a guardian: the only talents, glyphs and racials that reach it.
    count: PackSize = 1
    least_count: PackSize | None = None  # A summoning brings from this many to `count`, each as likely.
    arrives_every_s: Seconds = 0  # From one member of a pack to the next.
    lasts_s: Period | None = None
    returns_s: Period | None = None  # From one summons to the next.
    proc_talent: Word[Name] | None = None  # Its owner's weapon hits summon it, at most once in `returns_s`,
    proc_pct_per_rank: Percent = 0  # with this chance for each rank.
    idle_s: Seconds = 0  # At the start of each life.
    scripted: Flag = False  # It takes its abilities in order and at once, whatever the rules say of autocast.
    decides_every_s: Seconds = 0  # Above 0: it begins a spell only at these intervals,
    decides_to_cast_pct: Percent = 100  # and with this chance.
    speed_yd_per_s: Annotated[Number, Field(ge=0.01)] = 8

    levels: Word[Name] | None = None  # Its table of base stats; `a|b` falls back on b.
    swings: Flag = True
    swing_s: Period = 2
    swing_spread_s: Seconds = 0  # Each one adds up to this to its swing time, for life. Its damage stays.
    swing_school: School = "physical"
    glances: Flag = True
    attack_power_per_dps: Annotated[Number, Field(ge=0.001)] = 14
    base_attack_power: Number = -20
    attack_power_per_strength: Coefficient = 2
    attack_power_per_agility: Coefficient = 0
    base_melee_crit_pct: Percent = 5
    base_spell_crit_pct: Percent = 5
    agility_per_crit_pct: Amount = 0  # 0: agility gives none.
    base_expertise: Amount = 0
    health_per_stamina: Coefficient = 10
    armor_per_agility: Coefficient = 2
    armor_per_level: Amount = 0  # Where its table of base stats has no armor.
    mana_per_intellect: Coefficient = 0

    owner_power: Word[Literal["ranged_attack_power", "attack_power", "spell_power", "strength"]] = "attack_power"
    inherited_attack_power_pct: Coefficient = 0  # These four are of `owner_power`.
    inherited_spell_power_pct: Coefficient = 0
    inherited_weapon_damage_pct: Coefficient = 0
    inherited_strength_pct: Coefficient = 0
    strength_from: Word[Literal["owner_power", "strength"]] = "owner_power"
    reread_s: Period | None = None  # How often it reads its owner, in place of the rules' `owner_reread_s`.
    inherited_stamina_pct: Coefficient = 0
    inherited_intellect_pct: Coefficient = 0
    inherited_armor_pct: Coefficient = 0
    inherits_haste: Flag = False
    inherits_cast_speed: Flag = False  # From its owner's melee haste.
    fixed_at_summon: Flag = False  # It reads its owner's power once in each life.
    floors_owner_hit: Flag = False
    melee_hit_per_owner_hit: Coefficient = 0
    spell_hit_per_owner_hit: Coefficient = 0
    expertise_per_owner_hit: Coefficient = 0
    refuses: Several[Word[Name]] = ()  # The buffs, or effects of buffs, that do nothing to it: see `refusals`.

    resource: Word[Literal["focus", "energy", "mana"]] = "mana"
    resource_cap: Amount = 0  # Of mana: what it has beyond its base mana and intellect.
    resource_per_tick: Amount = 0
    resource_per_spirit: Coefficient = 0
    idle_resource_per_spirit: Coefficient = 0  # If it is more: once `regen_pause_s` have passed without a cast.
    resource_tick_s: Period = 2
    resource_pause_s: Seconds = 0  # After each cast that costs some.
    reaction_s: Seconds = 0  # Lengthens each global cooldown.
    dump_reserve: Amount = 0

    @model_validator(mode="after")
    def _can_come(self) -> Self:
        if self.least_count and self.least_count > self.count:
            raise ValueError("has least_count above count; lower it")
        if (self.least_count or self.arrives_every_s or self.proc_talent) and not self.lasts_s:
            raise ValueError("needs lasts_s, as least_count, arrives_every_s and proc_talent are for a summons")
        return self


class LevelStats(Table):
    """A family's base stats at one level."""

    strength: Amount
    agility: Amount
    stamina: Amount
    intellect: Amount
    spirit: Amount
    health: Number  # At base stamina, which may be 0.
    mana: Amount
    armor: Amount
    weapon_min: Amount
    weapon_max: Amount
