"""The numbers and flags that belong to no spell: the constants, and what a rule set decides."""

from typing import Annotated, Literal

from pydantic import Field

from ..inputs.fields import Amount, Coefficient, Flag, Number, Percent, Period, Seconds, Several, Table, Whole, Word

ByGap = Annotated[Several[Percent], Field(min_length=4, max_length=4)]

LONGEST_UPDATE_S = 1


class Constants(Table):
    """Numbers that hold for every class, from data/constants.toml."""

    # Ratings and stats of players, at level 80.
    crit_rating_per_pct: Amount
    """The rating that gives 1% crit."""
    haste_rating_per_pct: Amount
    """The rating that gives 1% haste."""
    melee_hit_rating_per_pct: Amount
    """The rating that gives 1% melee or ranged hit."""
    spell_hit_rating_per_pct: Amount
    """The rating that gives 1% spell hit."""
    expertise_rating_per_point: Amount
    """The rating that gives one point of expertise."""
    armor_penetration_rating_per_pct: Amount
    """The rating that gives 1% armor penetration."""
    agility_per_crit_pct: Amount
    """The agility that gives a player 1% melee or ranged crit."""
    intellect_per_crit_pct: Amount
    """The intellect that gives a player 1% spell crit."""
    health_per_stamina: Amount
    """The health that a point of stamina gives a player."""
    mana_per_intellect: Amount
    """The mana that a point of intellect gives a player."""

    # Players' resources and attacks.
    spirit_regen: Amount
    """A player's mana a second is this, times spirit, times the square root of intellect."""
    regen_pause_s: Amount
    """The five-second rule: how long after a cast the mana from spirit is held back."""
    energy_per_s: Amount
    """The energy that a player regains each second."""
    rune_s: Amount
    """How long a rune takes to come back."""
    rage_conversion: Amount
    """The level 80 constant that turns damage into rage. A higher one gives less rage."""
    dual_wield_miss_pct: Amount
    """The extra chance that a swing misses when dual wielding."""
    off_hand_pct: Amount
    """The percentage of its damage that an off-hand weapon deals."""
    attack_power_per_dps: Amount
    """The attack power that adds 1 DPS to a player's weapon."""
    normalized_dagger_s: Amount
    """The weapon speed that normalized attacks use for a dagger."""
    normalized_one_hand_s: Amount
    """The weapon speed that normalized attacks use for another one-handed weapon."""
    normalized_two_hand_s: Amount
    """The weapon speed that normalized attacks use for a two-handed weapon."""
    normalized_ranged_s: Amount
    """The weapon speed that normalized shots use."""
    least_gcd_s: Amount
    """The shortest that haste can make a global cooldown, in a rotation."""
    heal_threat_pct: Amount
    """The threat that healing causes, as a percentage of the amount healed."""
    melee_pull_pct: Amount
    """A player in melee pulls aggro at this percentage of the current target's threat."""
    ranged_pull_pct: Amount
    """A player at range pulls aggro at this percentage of the current target's threat."""
    run_yd_per_s: Amount
    """How fast units run, in a rotation."""
    spell_range_yd: Amount
    """The range of a harmful spell that gives none of its own."""
    ranged_range_yd: Amount
    """The range of a shot that gives none of its own."""
    heal_range_yd: Amount
    """The range of a heal or a buff that gives none of its own."""

    # The server.
    coefficients_from_server: Flag
    """The abilities' coefficients were read from a server's whole `spell_bonus_data`. `--server` sets this."""
    update_interval_s: Annotated[Number, Field(ge=0, le=LONGEST_UPDATE_S)]
    """The server's MapUpdateInterval. A pet's swing time is rounded up to whole updates. 0 turns that off."""

    # Assumptions in rotations.
    level_exponent: Amount
    """Below level 80, stats, weapons and enemies are scaled by (level / 80) to this power."""
    enemy_swing_exponent: Amount
    """Enemies' swings are scaled again by (level / 80) to this power, as a low-level healer has few spells."""
    tank_dodge_pct: Amount
    """A tank's chance to dodge."""
    tank_parry_pct: Amount
    """A tank's chance to parry, if it holds a weapon."""
    tank_block_pct: Amount
    """A tank's chance to block, if it holds a shield."""
    player_dodge_pct: Amount
    """Any other player's chance to dodge."""
    enemy_crit_pct: Amount
    """An enemy's chance to crit. Tanks are taken to be immune to crits."""
    ranged_distance_yd: Amount
    """How far from the enemy ranged players and casters stand."""
    enemy_miss_pct: Amount
    """An enemy's chance to miss a player."""


class Rules(Constants):
    """The constants, with the numbers and flags of the switches, from data/rules.toml."""

    # Damage.
    midpoint_damage: Flag
    """Every damage roll is the middle of its range."""
    whole_numbers: Flag
    """Stats and each step of a hit are rounded to whole numbers."""
    least_armor_factor: Annotated[Number, Field(ge=0, le=1)]
    """The least share of a hit that gets through armor: 0.25 caps the reduction at 75%."""
    physical_spell_power: Flag
    """Spell power coefficients count for physical abilities too."""
    coefficients_are_assumed: Flag
    """Results note that the coefficients are AzerothCore's, until `--server` gives your own."""
    outgrown_ranks_lose_spell_power: Flag
    """From 2 levels past its `max_level`, a rank loses 5% of its spell power coefficient a level."""
    physical_spells_use_melee_crit: Flag
    """A physical spell, such as Demoralizing Screech, uses the melee crit chance."""
    magic_swing_scales_weapon: Flag
    """The weapon damage of a swing that is not physical is multiplied by the swing time."""
    absorbed_ability_crits_count: Flag
    """An ability's crit triggers on-crit procs even if it is fully absorbed."""
    bleed_debuffs_reach_hit: Flag
    """Debuffs such as Mangle also raise the direct hit of a bleed such as Rake."""
    snapshot_after_procs: Flag
    """A DoT takes its snapshot after its own hit has triggered procs and used up stacks."""
    unmarked_haste_adds: Flag
    """`haste_pct` effects, such as Bloodlust, are added together before they multiply with `melee_haste_pct`."""
    ranks_by_owner_level: Flag
    """A pet's ranks follow its owner's level, and not its own."""

    # Inheritance.
    whole_inheritance: Flag
    """What a pet inherits is rounded down to whole numbers."""
    whole_powers: Flag
    """A pet's attack power, spell power and inherited weapon damage are rounded down before buffs."""
    inherits_after_buffs: Flag
    """Inherited strength, stamina and intellect are added after percentage buffs, so Kings does not raise them."""
    inherits_hit: Flag
    """A pet's hit and expertise follow its owner's hit."""
    refuses_buffs: Flag
    """The buffs in a family's `refuses` do nothing to it."""
    base_agility_gives_armor: Flag
    """A pet's base agility adds armor too, and not only the agility that it gains."""
    owner_reread_s: Seconds
    """How often a pet updates what it inherits. With 0 it follows its owner at once."""

    # Autocast.
    choice_at_random: Flag
    """Autocast picks at random among the usable abilities. If false, it takes the first."""
    waits_for_auras: Flag
    """Autocast does not cast a DoT or an aura again while it is up."""
    autocast_builds_stacks: Flag
    """Autocast keeps casting an aura until it has full stacks. If false, it stops at one."""
    autocast_yields_to_rivals: Flag
    """Autocast does not cast an aura while a stronger one of its group is up."""
    autocast_ignores_health: Flag
    """Once `pet.autocast` turns it on, an ability such as Cower is cast at any health."""
    poll_s: Seconds
    """How often a waiting pet checks whether it can cast. With 0 it casts as soon as it can."""
    pet_acts_first: Flag
    """At the same instant, the pet casts before its owner gives a command."""

    # Happiness.
    happiness_reaches_abilities: Flag
    """Happiness affects abilities as well as swings."""
    always_happy: Flag
    """The pet is always at full happiness, whatever `pet.happiness` says."""
    unhappy_factor: Coefficient
    """What an unhappy pet's damage is multiplied by."""
    content_factor: Coefficient
    """What a content pet's damage is multiplied by."""
    happy_factor: Coefficient
    """What a happy pet's damage is multiplied by."""
    content_from: Amount
    """The happiness from which a pet is content."""
    happy_from: Amount
    """The happiness from which a pet is happy."""
    most_happiness: Amount
    """The most happiness that a pet can have."""
    happiness_changes: Flag
    """Happiness decays, falls at a death, and rises with food."""
    decay_every_s: Period
    """How often happiness decays."""
    decay_at_rest: Amount
    """The happiness that is lost each time, out of combat."""
    decay_in_combat: Amount
    """The happiness that is lost each time, in combat. It is assumed: the core itself calls it a guess."""
    death_penalty: Amount
    """The happiness that is lost when the pet dies."""
    food_level_gaps: Annotated[Several[Amount], Field(min_length=3, max_length=3)]
    """How many levels below the pet food may be, to give each amount in `food_per_tick`. Lower food is refused."""
    food_per_tick: Annotated[Several[Amount], Field(min_length=3, max_length=3)]
    """The happiness that a tick of a meal gives, for each of `food_level_gaps`."""
    food_ticks: Annotated[Whole, Field(ge=0, le=100)]
    """How many times a meal ticks. It is assumed."""
    food_tick_s: Period
    """The time between a meal's ticks. It is assumed."""

    # Talents.
    owner_stamina_is_inherited: Flag
    """The pet gets only its usual share of Hunter vs. Wild's attack power. If false, it gets all of it."""
    flat_cooldowns_first: Flag
    """Flat cooldown reductions apply before percentages."""
    execute_check_s: Seconds
    """How often Feeding Frenzy checks the target's health. With 0 it notices at once."""

    # Resistance, of which the average is R / (R + C).
    resistance_per_level: Amount
    """What each level that the target is above the caster adds to R."""
    resistance_constant_per_level: Amount
    """What each level adds to C."""
    boss_resistance_constant: Amount
    """What is added to C against a level 83 target."""
    resistance_constant: Amount
    """The part of C that does not depend on level."""
    resistance_follows_caster: Flag
    """C follows a curve of the caster's level, which reaches 80 levels' worth at 80. If false, it follows the
    target's level."""
    has_binary_spells: Flag
    """Spells marked `binary` are resisted whole or not at all."""
    resisted_per_level_pct: Percent
    """A further percentage that is resisted for each level that the target is above the caster."""

    # The attack table.
    pet_avoidance_pct: Percent
    """The chance that an incoming melee hit misses the pet, is dodged, or crits, before levels. It is assumed."""
    table: Word[Literal["core", "trinity", "wowsims", "always_lands"]]
    """Whose attack table is used: AzerothCore's (`core`), TrinityCore's, wowsims', or none, so that all attacks
    land."""
    magic_specials_are_blocked: Flag
    """A magic ability on the melee table can be blocked."""
    miss_pct: Percent
    """The melee miss chance against the same level. The first two levels up add 0.5 each, and further ones 2."""
    spell_miss_pct: Percent
    """The spell miss chance against the same level. The first two levels up add 1 each, and further ones 11."""
    dodge_pct: Percent
    """A target's chance to dodge, before levels."""
    boss_dodge_pct: Percent
    """A boss's chance to dodge, before levels, on the `core` table."""
    humanoid_parry_pct: Percent
    """A humanoid's chance to parry, before levels. On the `trinity` table it is every creature's."""
    boss_parry_pct: Percent
    """A boss's chance to parry, before levels, on the `core` table."""
    block_pct: Percent
    """A target's chance to block, before levels."""
    defence_per_level_pct: Percent
    """What each level up adds to dodge, parry and block. On the `core` table it is also taken from crit."""
    glance_pct: Percent
    """The chance of a glancing blow, before levels."""
    glance_per_level_pct: Percent
    """What each level up adds to the chance of a glancing blow."""
    most_glance_pct: Percent
    """The highest chance of a glancing blow."""
    glance_loss_per_level_pct: Annotated[Number, Field(ge=0, le=33)]
    """The damage that a glancing blow loses for each level up, to at most three, on the `core` table."""
    expertise_point_pct: Percent
    """What a point of expertise takes off dodge and parry."""
    miss_by_gap: ByGap
    """On the `wowsims` table: the melee miss chance against a target 0, 1, 2 and 3 levels up."""
    dodge_by_gap: ByGap
    """On the `wowsims` table: the dodge chance, for 0 to 3 levels up."""
    parry_by_gap: ByGap
    """On the `wowsims` table: the parry chance, for 0 to 3 levels up."""
    glance_by_gap: ByGap
    """On the `wowsims` table: the chance of a glancing blow, for 0 to 3 levels up."""
    glance_loss_by_gap: ByGap
    """On the `wowsims` and `trinity` tables: the percentage that a glancing blow loses, for 0 to 3 levels up."""
    crit_loss_by_gap: ByGap
    """On the `wowsims` table: the melee crit chance that is lost, for 0 to 3 levels up."""
    spell_miss_by_gap: ByGap
    """On the `wowsims` table: the spell miss chance, for 0 to 3 levels up."""
    spell_crit_loss_by_gap: ByGap
    """On the `wowsims` table: the spell crit chance that is lost, for 0 to 3 levels up."""
    glance_spread_by_gap: ByGap
    """On the `trinity` table: a glancing blow loses a whole percentage, up to this far from `glance_loss_by_gap`."""
    far_parry_per_level_pct: Percent
    """On the `trinity` table: what each level up beyond the second adds to parry."""
    crit_loss_per_level_pct: Percent
    """On the `trinity` table: the melee crit chance that is lost for each level up."""
    far_crit_loss_pct: Percent
    """On the `trinity` table: the further melee crit chance that is lost from three levels up."""
    spell_crit_loss_per_level_pct: Percent
    """On the `trinity` table: the spell crit chance that is lost for each level up."""
    melee_crit_factor: Coefficient
    """What a melee or ranged crit multiplies damage by."""
    spell_crit_factor: Coefficient
    """What a pet's spell crit multiplies damage by."""
    player_spell_crit_factor: Amount | None = None
    """What a player's spell crit multiplies damage by, where that differs from a pet's."""
    boss_armor: Amount
    """The armor of a level 83 boss."""

    @property
    def crit_factor_of_player_spells(self) -> float:
        return self.spell_crit_factor if self.player_spell_crit_factor is None else self.player_spell_crit_factor
