"""The rows of the game's tables. The bundled tables and a user's own are written alike."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ..kernels.vocabulary import MAX_TARGETS
from .errors import suggestion
from .fields import (
    Amount,
    Flag,
    Level,
    Name,
    Number,
    Percent,
    Period,
    Seconds,
    Several,
    Table,
    Text,
    Whole,
    Word,
    respelled,
)

School = Word[Literal["physical", "holy", "fire", "nature", "frost", "shadow", "arcane"]]
Trigger = Word[Literal["cast", "landing", "hit", "crit"]]
Stacks = Annotated[Whole, Field(ge=1, le=255)]
Coefficient = Annotated[Number, Field(ge=0, le=1000)]

# Effects on a unit as a whole.
PLAIN_EFFECTS = frozenset(
    {
        *(
            f"{stat}_{how}"
            for stat in ("strength", "agility", "stamina", "intellect", "attack_power", "owner_attack_power")
            for how in ("flat", "pct")
        ),
        "spell_power_flat",
        "armor_pct",
        "health_pct",
        "melee_haste_pct",
        "haste_pct",
        "cast_speed_pct",
        "move_speed_pct",
        "regeneration_pct",
    }
)
# Effects on attacks. A prefix narrows one to a tag or an ability: bleed_damage_taken_pct, claw_crit_pct.
SCOPED_EFFECTS = (
    "damage_taken_pct",
    "crit_taken_pct",
    "hit_taken_pct",
    "crit_bonus_pct",
    "damage_pct",
    "crit_pct",
    "hit_pct",
    "cost_pct",
    "cooldown_pct",
    "cooldown_s",
    "cast_s",
)


def split_effect(key: str) -> tuple[str, str] | None:
    """An effect's scope ("" for everything) and stat, or None if the key is no effect."""
    if key in PLAIN_EFFECTS:
        return "", key
    for stat in SCOPED_EFFECTS:
        if key == stat or key.endswith(f"_{stat}"):
            return key.removesuffix(stat).rstrip("_"), stat
    return None


class Row(Table):
    """Keys that are not fields are effects, with their amount per stack."""

    name: str
    category: Name = "user"
    source: Text = "the scenario"
    assumption: Text = ""  # Told to the user whenever the row is in use, as is:
    not_modelled: Text = ""
    effects: dict[str, Annotated[Number, Field(ge=-1e6, le=1e6)]] = {}

    @model_validator(mode="before")
    @classmethod
    def _gather_effects(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        table = respelled(table)
        keys = [key for key in table if key not in cls.model_fields]
        for key in keys:
            if not split_effect(key):
                known = [*cls.model_fields, *PLAIN_EFFECTS, *SCOPED_EFFECTS]
                raise ValueError(f"has an unknown key {key}; {suggestion(key, known, 'effects').rstrip('.')}")
        if "effects" in table:
            raise ValueError("takes effects as plain keys, such as damage_pct = 5")
        return {"effects": {key: table.pop(key) for key in keys}, **table}


class Spell(Row):
    """One rank of an ability, an aura or a talent: as in the game, one row may be several of these."""

    kind: Word[Literal["ability", "command", "opener", "aura", "passive"]]
    rank: int = 1
    spell_id: Whole = 0
    level: Level = 1
    tags: Several[Word[Name]] = ()
    needs: Name | None = None  # An aura or state, without which it is not used, does not proc or has no effect.
    brings: Several[Name] = ()  # Passives that come with it.
    unused: Flag = False  # Left out under this rule set.

    # As an ability.
    autocast: Flag = True
    cost: Amount = 0
    cooldown_s: Seconds = 0
    gcd_s: Seconds = 0
    table: Word[Literal["melee", "spell", "none"]] = "melee"
    school: School = "physical"
    min: Amount = 0
    max: Amount = 0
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
    waits_for_aura: Flag = False

    # As an aura.
    on: Word[Literal["pet", "target"]] = "pet"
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

    @property
    def is_used(self) -> bool:
        return self.kind in ("ability", "command")

    @property
    def has_hit(self) -> bool:
        return self.max > 0 or self.ap_coefficient > 0 or self.sp_coefficient > 0

    @property
    def is_attack(self) -> bool:
        return self.has_hit or self.ticks > 0

    @property
    def has_aura(self) -> bool:
        return bool(self.effects) or self.duration_s is not None or self.kind == "aura"

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if self.min > self.max or self.tick_min > self.tick_max:
            raise ValueError("has a minimum above its maximum; set min and max (or tick_min and tick_max) together")
        if self.is_used and self.cost == 0 and max(self.cooldown_s, self.gcd_s) < 0.001:
            raise ValueError("is free and has no cooldown or GCD, so it would be cast without end; give it one")
        if self.ticks * self.tick_interval_s > 14_400:
            raise ValueError("would tick for more than four hours; lower ticks or tick_interval_s")
        for key, amount in self.effects.items():
            if key.endswith(("damage_pct", "damage_taken_pct", "armor_pct")) and amount * self.max_stacks < -100:
                raise ValueError(f"has {key} below -100 in all, which would turn damage negative; raise it")
        return self


class Family(Row):
    """A kind of pet: its abilities, its resource, and what it takes from its owner."""

    abilities: Several[Name] = ()  # In order of priority.
    commands: Several[Name] = ()  # The owner's.
    levels: Name  # Its table of base stats.
    swing_s: Period
    attack_power_per_dps: Annotated[Number, Field(ge=0.001)]
    base_attack_power: Number
    attack_power_per_strength: Coefficient
    base_melee_crit_pct: Percent
    base_spell_crit_pct: Percent
    agility_per_crit_pct: Amount  # 0: agility gives none.
    inherited_attack_power_pct: Annotated[Number, Field(ge=0, le=1000)]
    inherited_spell_power_pct: Annotated[Number, Field(ge=0, le=1000)]
    melee_hit_per_owner_hit: Coefficient
    spell_hit_per_owner_hit: Coefficient
    expertise_per_owner_hit: Coefficient
    resource: Word[Literal["focus", "energy", "mana"]]
    resource_cap: Amount
    resource_per_tick: Amount
    resource_tick_s: Period
    reaction_s: Seconds = 0  # Lengthens each global cooldown.
    dump_reserve: Amount = 0


ByGap = Annotated[Several[Percent], Field(min_length=4, max_length=4)]


class Rules(Table):
    """Numbers and flags that hold for every pet. data/rules.toml explains them."""

    midpoint_damage: Flag
    whole_numbers: Flag
    least_armor_factor: Annotated[Number, Field(ge=0, le=1)]
    physical_spell_power: Flag
    bleed_debuffs_reach_hit: Flag
    snapshot_after_procs: Flag
    unmarked_haste_adds: Flag
    ranks_by_owner_level: Flag
    whole_inheritance: Flag
    owner_reread_s: Seconds
    choice_at_random: Flag
    waits_for_auras: Flag
    poll_s: Seconds
    pet_acts_first: Flag
    happiness_reaches_abilities: Flag
    always_happy: Flag
    unhappy_factor: Coefficient
    content_factor: Coefficient
    happy_factor: Coefficient
    content_from: Amount
    happy_from: Amount
    most_happiness: Amount
    table: Word[Literal["core", "wowsims", "always_lands"]]
    miss_pct: Percent
    spell_miss_pct: Percent
    dodge_pct: Percent
    boss_dodge_pct: Percent
    humanoid_parry_pct: Percent
    boss_parry_pct: Percent
    block_pct: Percent
    defence_per_level_pct: Percent
    glance_pct: Percent
    glance_per_level_pct: Percent
    most_glance_pct: Percent
    glance_loss_per_level_pct: Annotated[Number, Field(ge=0, le=33)]
    expertise_point_pct: Percent
    miss_by_gap: ByGap
    dodge_by_gap: ByGap
    parry_by_gap: ByGap
    glance_by_gap: ByGap
    glance_loss_by_gap: ByGap
    crit_loss_by_gap: ByGap
    spell_miss_by_gap: ByGap
    spell_crit_loss_by_gap: ByGap
    melee_crit_factor: Coefficient
    spell_crit_factor: Coefficient
    boss_armor: Amount
