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

INSTANT_S = 0.001  # Anything shorter takes no time in a fight.


def default_of(model: type[Table], key: str) -> Any:
    """What a row has for a field or an effect that it does not set."""
    return model.model_fields[key].default if key in model.model_fields else 0


class Row(Table):
    """What spells and families share. A key that is not a field is an effect, with its amount per stack."""

    name: str
    """The row's name, which is its key in the table."""
    category: Name = "user"
    """The sort of thing that it is, such as `raid_buff`, `glyph` or `item`. An `item` belongs to the hunter."""
    source: Text = "the scenario"
    """Where its numbers come from."""
    assumption: Text = ""
    """What its numbers assume. Every result that uses the row shows this as a note."""
    not_modelled: Text = ""
    """What it does in the game and not here. Every result that uses the row shows this as a note."""
    effects: dict[str, Annotated[Number, Field(ge=-1e6, le=1e6)]] = {}
    """The amount of each effect, per stack. A table writes them as plain keys."""
    percentages: Word[Literal["usual", "base", "added", "fed_back"]] = "usual"
    """How its percentage effects count on a pet. `usual` multiplies the total. `base` raises attack power or armor
    before buffs are added. `added` sums its damage bonus with other `added` ones. `fed_back` adds a share of total
    attack power, which percentages then raise again, as Glyph of Felguard does."""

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

    # Any ability or aura.
    kind: Word[Literal["ability", "command", "opener", "aura", "passive", "owner_ability"]]
    """The pet casts an `ability`, and its owner presses a `command`. An `opener` is up before the pull, like Prowl.
    An `aura` is a buff, a debuff or a proc, and a `passive` is always known. The hunter casts an `owner_ability`."""
    rank: int = 1
    """Which rank this is, from 1."""
    spell_id: Whole = 0
    """Its id in Spell.dbc, by which scenarios, logs and a server's data can refer to it."""
    level: ServerLevel = 1
    """The level at which it is learned. Give a list for a spell with ranks."""
    tags: Several[Word[Name]] = ()
    """More tags by which procs and effects can pick it out, such as `focus_dump`."""
    needs: Word[Name] | None = None
    """It is cast, procs or has its effects only while this is up: an aura, one of the pet's DoTs, `low_health`, or
    an execute phase such as `below_25`."""
    unless: Word[Name] | None = None
    """It is not cast, does not proc and has no effect while this is up. It takes the same names as `needs`."""
    talent_brings: Several[Name] = ()
    """Spells that come with it, but only if it is taken as a talent."""
    brings: Several[Name] = ()
    """Spells that always come with it."""
    only_for: Several[Word[Name]] = ()
    """The only families that get it. By default any family can."""
    summons_instead: Word[Name] | None = None
    """For a talent or a glyph: the family that is summoned in place of the pet, as with Master of Ghouls."""
    unused: Flag = False
    """Leaves it out of the fight, as `classic` does with abilities that wowsims lacks."""

    # Casting.
    autocast: Flag = True
    """Whether it is used without being turned on in `pet.autocast`."""
    cost: Amount = 0
    """What it costs in focus, energy or mana. A free ability needs a cooldown, a GCD or a cast time."""
    cost_pct_base: Percent = 0
    """A further cost, as a percentage of base mana."""
    refund_pct: Percent = 0
    """The percentage of its cost that comes back if it misses, or is dodged or parried."""
    cast_s: Seconds = 0
    """Its cast time, before haste."""
    cooldown_s: Seconds = 0
    """Its cooldown."""
    cooldown_group: Word[Name] | None = None
    """All spells with the same name here share one cooldown."""
    gcd_s: Seconds = 0
    """The global cooldown that it starts. With 0 it is off the GCD."""

    # Damage.
    table: Word[Literal["melee", "spell", "none"]] = "melee"
    """The attack table that it rolls on. With `none` it always lands, and never crits."""
    school: School = "physical"
    """The school of its damage. Armor reduces physical damage, and resistance reduces the others."""
    min: Amount = 0
    """The lowest base damage of its direct hit."""
    max: Amount = 0
    """The highest base damage of its direct hit."""
    per_level: Amount = 0
    """Damage that is added to `min` and `max` for each level that the pet is above `per_level_from`."""
    per_level_from: Amount = 0
    """The level from which `per_level` counts."""
    max_level: Amount = 0
    """The level at which `per_level` stops counting. With 0 there is no such level."""
    weapon_pct: Amount = 0
    """Makes it a weapon strike, which deals this percentage of a swing's damage."""
    weapon_flat: Amount = 0
    """Damage that is added to the swing's before `weapon_pct` is taken."""
    per_owner_dot_pct: Amount = 0
    """It deals this much more damage for each of `owner.dots`, as Shadow Bite does."""
    ap_coefficient: Coefficient = 0
    """The share of attack power that its direct hit gains: 0.07 means 7%."""
    sp_coefficient: Coefficient = 0
    """The share of spell power that its direct hit gains. Under `azerothcore` a physical ability gains none."""
    ticks: Annotated[Whole, Field(ge=0, le=1000)] = 0
    """How many times its DoT ticks."""
    tick_interval_s: Period = 3
    """The time between ticks."""
    tick_min: Amount = 0
    """The lowest base damage of a tick."""
    tick_max: Amount = 0
    """The highest base damage of a tick."""
    tick_ap_coefficient: Coefficient = 0
    """The share of attack power that each tick gains."""
    tick_sp_coefficient: Coefficient = 0
    """The share of spell power that each tick gains."""
    bleed: Flag = False
    """Its ticks ignore armor, and debuffs such as Mangle raise its damage."""
    max_targets: Annotated[Whole, Field(ge=1, le=MAX_TARGETS)] = 1
    """How many targets it hits, if `target.count` has that many."""
    hit_ignores_armor: Flag = False
    """Its direct hit ignores armor, although it is physical."""
    ticks_meet_armor: Flag = False
    """Armor reduces its ticks, although it is a bleed."""
    can_crit: Flag = True
    """Whether its direct hit can crit."""
    crit_factor: Coefficient | None = None
    """What a crit multiplies its damage by. By default that is the rule set's factor for its `table`."""
    unavoidable: Flag = False
    """It can miss, but cannot be dodged, parried or blocked."""
    binary: Flag = False
    """It is never partly resisted. Resistance makes it miss more often instead."""
    waits_for_aura: Flag = False
    """Autocast does not cast it again while its aura is up at full stacks."""
    closes_in: Flag = False
    """It takes the pet to its target at once, as Charge does."""
    revives: Flag = False
    """It brings the dead pet back, with `heal_pct` of its health."""

    # A guardian's script.
    first_s: Seconds = 0
    """The time from the summoning to its first use."""
    first_max_s: Seconds = 0
    """Makes the first use come at a random time between `first_s` and this."""
    repeat_s: Seconds = 0
    """The time from the start of one use to the next."""
    repeat_max_s: Seconds = 0
    """Makes each repeat come after a random time between `repeat_s` and this."""
    waits_for_casts: Flag = False
    """It waits for a cast in progress to end, although it is off the GCD."""
    breaks_casts: Flag = False
    """It interrupts the guardian's own cast in progress."""
    restarts_swing: Flag = False
    """The guardian does not swing while it casts this, and its swing timer restarts afterwards."""

    # A hunter's shot or item.
    weapon_mode: Word[Literal["actual", "normalized", "base_only", "rescaled", "no_ammo"]] = "actual"
    """How `weapon_pct` reads the weapon. `actual` adds attack power at the weapon's speed, and `normalized` at 2.8
    s. `base_only` adds none, and `rescaled` also scales the weapon's damage to 2.8 s. `no_ammo` is `actual` without
    ammunition."""
    can_miss: Flag = True
    """Whether it can miss."""
    ticks_crit: Flag = False
    """Its ticks can crit."""
    share_of_hit_pct: Amount = 0
    """Its ticks deal, in all, this percentage of the hit that triggered it, as Piercing Shots does."""
    refreshes: Word[Name] | None = None
    """The hunter's DoT that it refreshes when it lands, as Chimera Shot does Serpent Sting."""
    counts_as: Several[Word[Name]] = ()
    """Tags whose effects apply to it too. It does not trigger those tags' procs."""
    keeps_stats: Flag = False
    """Its ticks snapshot the attack power, crit and damage bonuses that the hunter had at the cast."""
    ticks_miss: Flag = False
    """Each of its ticks can miss."""
    ticks_ignore_mark: Flag = False
    """Hunter's Mark adds nothing to its ticks."""
    shot_crit_bonus_times: Coefficient = 0
    """How many times crit damage talents such as Mortal Shots count for it, although it is not a special shot."""
    channelled: Flag = False
    """The hunter casts nothing else while it ticks, and spell haste makes it tick faster."""
    hasted_gcd: Flag = False
    """Spell haste shortens its GCD."""
    least_gcd_s: Seconds = 0
    """The shortest that its GCD can be."""
    shared_cooldown: Word[Name] | None = None
    """Using it locks every item that has the same name here, as on-use trinkets lock each other."""
    shared_cooldown_s: Seconds = 0
    """How long that lock lasts. With 0 it lasts as long as the item's buff."""
    precast_cooldown_s: Seconds = 0
    """Replaces its cooldown when it is used before the pull."""

    # Buffs, debuffs and procs.
    on: Word[Literal["pet", "target", "owner"]] = "pet"
    """Who gets its aura: the pet, the target, or the simulated hunter."""
    duration_s: Period | None = None
    """How long its aura lasts. By default it lasts until something removes it."""
    max_stacks: Stacks = 1
    """The most stacks that its aura or its DoT can have."""
    stacks: Stacks = 1
    """How many stacks each application adds."""
    group: Word[Name] | None = None
    """Auras in the same group do not stack: only the strongest counts."""
    applied_on: Trigger | None = None
    """What an attack must do to trigger it. `cast` is any use, `landing` is any attack that is not avoided, and
    `hit` is one that also deals damage. By default a proc needs a `hit`, and an attack's own aura a `landing`."""
    applied_by: Several[Word[Name]] = ()
    """Makes it a proc, which the attacks with these names or tags trigger. `["swing", "special"]` is all of the
    pet's."""
    chance_pct: Percent = 100
    """The chance that it procs, or that an ability applies its own aura."""
    spent_on: Trigger = "hit"
    """What an attack in `spent_by` must do to use up a stack."""
    spent_by: Several[Word[Name]] = ()
    """The attacks that use up one stack, by name or tag."""
    ended_by: Several[Word[Name]] = ()
    """The attacks that remove the whole aura, by name or tag."""
    ends_with: Word[Name] | None = None
    """It is removed when this other aura ends."""
    per_stack: Flag = True
    """Its effects count once for each stack. If false, its stacks are only charges."""
    compounds: Flag = False
    """Its stacks multiply, so two stacks of 10% give 21%."""
    renews: Flag = True
    """It can proc again while it is still up."""
    ramp_s: Seconds = 0
    """As a permanent buff or debuff, it starts with one stack and gains another at this interval."""
    proc_cooldown_s: Seconds = 0
    """Its internal cooldown: the least time between two procs."""

    # What else it does when it is cast or procs.
    gain: Number = 0
    """Gives the pet this much focus, energy or mana."""
    gain_pct: Percent = 0
    """Gives the pet this percentage of its maximum focus, energy or mana."""
    heal_pct: Percent = 0
    """Heals the pet for this percentage of its maximum health."""
    owner_gain: Amount = 0
    """Gives the simulated hunter this much mana."""
    owner_gain_pct: Percent = 0
    """Gives the hunter this percentage of its maximum mana."""
    owner_gain_pct_per_weapon_s: Percent = 0
    """Gives the hunter this percentage of its maximum mana for each second of weapon speed."""
    owner_gain_pct_base: Annotated[Number, Field(ge=-100, le=100)] = 0
    """Gives the hunter this percentage of its base mana. A negative number takes mana away."""
    owner_gain_pct_of_cost: Percent = 0
    """Gives the hunter back this percentage of the cost of the shot that triggered it."""
    owner_mana_interval_s: Period | None = None
    """Pays its `owner_mana_pct_per_5_s` out in lumps this far apart, counted from its use."""
    resets: Several[Word[Name]] = ()
    """Resets the hunter's cooldowns that have these names or tags, as Readiness does."""
    waives_cooldown: Flag = False
    """A shot that uses up one of its stacks starts no cooldown, as with Lock and Load."""
    procs_per_minute: Amount = 0
    """Replaces `chance_pct` with a chance that follows the speed of the hunter's weapon."""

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
    def is_hunters_dot(self) -> bool:
        """Whether it is a DoT of the hunter's, whose aura counts the ticks that are left."""
        return self.ticks > 0 and self.on == "owner"

    @property
    def cooldown_name(self) -> str:
        """The name of its cooldown, which other spells may have too."""
        return self.cooldown_group or self.name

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
    def is_instant_proc(self) -> bool:
        """Whether it is a proc that only deals damage, heals or gives resource, and so leaves no buff to show."""
        lingers = self.effects or self.duration_s is not None or self.max_stacks > 1 or self.ended_by or self.spent_by
        acts = self.is_attack or self.gain or self.gain_pct or self.heal_pct
        return bool(self.applied_by and acts and not lingers)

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
        if self.is_used and is_free and max(self.cooldown_s, self.gcd_s, self.cast_s, self.repeat_s) < INSTANT_S:
            raise ValueError("is free and has no cooldown or GCD, so it would be cast without end; give it one")
        if self.ticks * self.tick_interval_s > LONGEST_S:
            raise ValueError("would tick for more than four hours; lower ticks or tick_interval_s")
        for key, amount in self.effects.items():
            if key.endswith(("damage_pct", "damage_taken_pct", "armor_pct")) and amount * self.max_stacks < -100:
                raise ValueError(f"has {key} below -100 in all, which would turn damage negative; raise it")
        return self


class Family(Row):
    """A kind of pet: its abilities, its resource, and what it takes from its owner."""

    # What it is and what it knows.
    creature_entry: Whole = 0
    """Its entry in the server's `pet_levelstats` or `creature_template`."""
    owner_class: Word[Name] | None = None
    """Its owner's class, which decides the talents that `owner.talents` can name."""
    abilities: Several[Name] = ()
    """What it autocasts. `classic` takes the first that is usable, and the other rule sets pick one at random."""
    also_knows: Several[Name] = ()
    """Abilities that it knows besides, such as Growl and Cower."""
    passives: Several[Name] = ()
    """Its own procs and passive auras."""
    commands: Several[Name] = ()
    """What its owner presses for it, such as Kill Command."""
    tree: Word[Literal["ferocity", "tenacity", "cunning"]] | None = None
    """Its talent tree."""
    exotic: Flag = False
    """Only a hunter with Beast Mastery can tame it."""
    diet: Several[Food] = ()
    """The foods that it eats."""
    has_happiness: Flag = False
    """Happiness affects its damage."""
    reached_by: Several[Word[Name]] | None = None
    """For a guardian: the only talents, glyphs and racials that apply to it. By default all do."""

    # Summoning.
    count: PackSize = 1
    """How many are summoned together."""
    least_count: PackSize | None = None
    """Makes each summoning bring a random number, from this to `count`."""
    arrives_every_s: Seconds = 0
    """The time between the arrival of one member of the pack and the next."""
    lasts_s: Period | None = None
    """How long it stays after it is summoned. By default it is permanent."""
    returns_s: Period | None = None
    """The summoning's cooldown. By default it is summoned only once."""
    proc_talent: Word[Name] | None = None
    """The talent by which its owner's weapon hits summon it, at most once in `returns_s`."""
    proc_pct_per_rank: Percent = 0
    """The chance that a weapon hit summons it, for each rank of `proc_talent`."""
    idle_s: Seconds = 0
    """How long it does nothing after it is summoned."""
    scripted: Flag = False
    """It uses its abilities in order and without delay, whatever the rule set says of autocast."""
    decides_every_s: Seconds = 0
    """If above 0, it starts a spell only at these intervals, as the Gargoyle does."""
    decides_to_cast_pct: Percent = 100
    """The chance that it starts a spell at each of those moments."""
    speed_yd_per_s: Annotated[Number, Field(ge=0.01)] = 8
    """How fast it runs."""

    # Its own stats.
    levels: Word[Name] | None = None
    """The table of base stats by level that it uses. `a|b` uses `b` at the levels that `a` lacks."""
    swings: Flag = True
    """Whether it has a melee auto attack."""
    swing_s: Period = 2
    """The time between swings, before haste."""
    swing_spread_s: Seconds = 0
    """Each one adds a random time of up to this to its swing, for life. Its damage per swing stays the same."""
    swing_school: School = "physical"
    """The school of its swings."""
    glances: Flag = True
    """Whether its swings can be glancing blows."""
    attack_power_per_dps: Annotated[Number, Field(ge=0.001)] = 14
    """The attack power that adds 1 DPS to its swings."""
    base_attack_power: Number = -20
    """Its attack power before stats and inheritance."""
    attack_power_per_strength: Coefficient = 2
    """The attack power that each point of strength gives."""
    attack_power_per_agility: Coefficient = 0
    """The attack power that each point of agility gives."""
    base_melee_crit_pct: Percent = 5
    """Its melee crit chance before agility and auras."""
    base_spell_crit_pct: Percent = 5
    """Its spell crit chance before auras."""
    agility_per_crit_pct: Amount = 0
    """The agility that gives 1% melee crit. With 0, agility gives none."""
    base_expertise: Annotated[Number, Field(ge=-1e6, le=1e6)] = 0
    """Its own expertise, in points. Below 0, it takes from what is inherited."""
    health_per_stamina: Coefficient = 10
    """The health that each point of stamina above its base gives."""
    armor_per_agility: Coefficient = 2
    """The armor that each point of agility gives."""
    armor_per_level: Amount = 0
    """Its armor for each level, where its table of base stats has none."""
    mana_per_intellect: Coefficient = 0
    """The mana that each point of intellect above its base gives."""

    # What it inherits.
    owner_power: Word[Literal["ranged_attack_power", "attack_power", "spell_power", "strength"]] = "attack_power"
    """The stat of its owner's that it scales with."""
    inherited_attack_power_pct: Coefficient = 0
    """The percentage of `owner_power` that it gains as attack power."""
    inherited_spell_power_pct: Coefficient = 0
    """The percentage of `owner_power` that it gains as spell power."""
    inherited_weapon_damage_pct: Coefficient = 0
    """The percentage of `owner_power` that it gains as weapon damage."""
    inherited_strength_pct: Coefficient = 0
    """The percentage of `strength_from` that it gains as strength."""
    strength_from: Word[Literal["owner_power", "strength"]] = "owner_power"
    """Whether its strength comes from `owner_power` or from its owner's strength."""
    reread_s: Period | None = None
    """How often it updates what it inherits. By default that is `rules.owner_reread_s`."""
    inherited_stamina_pct: Coefficient = 0
    """The percentage of its owner's stamina that it gains."""
    inherited_intellect_pct: Coefficient = 0
    """The percentage of its owner's intellect that it gains."""
    inherited_armor_pct: Coefficient = 0
    """The percentage of its owner's armor that it gains."""
    inherits_haste: Flag = False
    """`owner.haste_pct` speeds up its swings."""
    inherits_cast_speed: Flag = False
    """`owner.haste_pct` speeds up its casts."""
    fixed_at_summon: Flag = False
    """It snapshots its owner's power when it is summoned, and keeps that for life."""
    floors_owner_hit: Flag = False
    """Its owner's hit, and what it gains from that, are rounded down to whole numbers."""
    melee_hit_per_owner_hit: Coefficient = 0
    """The melee hit that it gains for each 1% of its owner's hit."""
    spell_hit_per_owner_hit: Coefficient = 0
    """The spell hit that it gains for each 1% of its owner's hit."""
    expertise_per_owner_hit: Coefficient = 0
    """The expertise that it gains for each 1% of its owner's hit."""
    refuses: Several[Word[Name]] = ()
    """The buffs, groups of buffs or effects that do nothing to it. `hit`, `stats`, `attack_power`, `spell_power` and
    `armor` each stand for all effects of that kind."""

    # Its resource.
    resource: Word[Literal["focus", "energy", "mana"]] = "mana"
    """What its abilities cost."""
    resource_cap: Amount = 0
    """Its maximum focus or energy. For mana, this is added to what its base mana and intellect give."""
    resource_per_tick: Amount = 0
    """What it regains at each regeneration tick."""
    resource_per_spirit: Coefficient = 0
    """What it also regains at each tick, for each point of spirit."""
    idle_resource_per_spirit: Coefficient = 0
    """Replaces `resource_per_spirit`, if higher, once it has cast nothing for `rules.regen_pause_s`."""
    resource_tick_s: Period = 2
    """The time between regeneration ticks."""
    resource_pause_s: Seconds = 0
    """It regains nothing for this long after each cast that has a cost."""
    reaction_s: Seconds = 0
    """A delay that is added to each of its global cooldowns."""
    dump_reserve: Amount = 0
    """It uses an ability tagged `focus_dump` only while it has at least this much resource."""

    @model_validator(mode="after")
    def _can_come(self) -> Self:
        if self.least_count and self.least_count > self.count:
            raise ValueError("has least_count above count; lower it")
        if (self.least_count or self.arrives_every_s or self.proc_talent) and not self.lasts_s:
            raise ValueError(
                "needs lasts_s, as least_count, arrives_every_s and proc_talent are for a temporary summon"
            )
        return self


class LevelStats(Table):
    """A family's base stats at one level."""

    strength: Amount
    """Base strength."""
    agility: Amount
    """Base agility."""
    stamina: Amount
    """Base stamina."""
    intellect: Amount
    """Base intellect."""
    spirit: Amount
    """Base spirit."""
    health: Number
    """Health at base stamina. It is 0 where no source gives it."""
    mana: Amount
    """Mana at base intellect."""
    armor: Amount
    """Base armor."""
    weapon_min: Amount
    """The lowest damage of a swing, before attack power."""
    weapon_max: Amount
    """The highest damage of a swing, before attack power."""
