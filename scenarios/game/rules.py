"""The numbers and flags that belong to no spell: the constants, and what a rule set decides."""

from typing import Annotated, Literal

from pydantic import Field

from ..inputs.fields import Amount, Coefficient, Flag, Number, Percent, Period, Seconds, Several, Table, Whole, Word

ByGap = Annotated[Several[Percent], Field(min_length=4, max_length=4)]


class Constants(Table):
    """Numbers that hold for every class. data/constants.toml explains them."""

    crit_rating_per_pct: Amount
    haste_rating_per_pct: Amount
    melee_hit_rating_per_pct: Amount
    spell_hit_rating_per_pct: Amount
    expertise_rating_per_point: Amount
    armor_penetration_rating_per_pct: Amount
    agility_per_crit_pct: Amount
    intellect_per_crit_pct: Amount
    health_per_stamina: Amount
    mana_per_intellect: Amount
    spirit_regen: Amount
    regen_pause_s: Amount
    energy_per_s: Amount
    rune_s: Amount
    rage_conversion: Amount
    dual_wield_miss_pct: Amount
    off_hand_pct: Amount
    attack_power_per_dps: Amount
    normalized_dagger_s: Amount
    normalized_one_hand_s: Amount
    normalized_two_hand_s: Amount
    normalized_ranged_s: Amount
    least_gcd_s: Amount
    heal_threat_pct: Amount
    melee_pull_pct: Amount
    ranged_pull_pct: Amount
    run_yd_per_s: Amount
    spell_range_yd: Amount
    ranged_range_yd: Amount
    heal_range_yd: Amount
    coefficients_from_server: Flag
    update_interval_s: Annotated[Number, Field(ge=0, le=1)]
    level_exponent: Amount
    enemy_swing_exponent: Amount
    tank_dodge_pct: Amount
    tank_parry_pct: Amount
    tank_block_pct: Amount
    player_dodge_pct: Amount
    enemy_crit_pct: Amount
    ranged_distance_yd: Amount
    enemy_miss_pct: Amount


class Rules(Constants):
    """The constants, with the numbers and flags of the switches. data/rules.toml explains those."""

    midpoint_damage: Flag
    whole_numbers: Flag
    least_armor_factor: Annotated[Number, Field(ge=0, le=1)]
    physical_spell_power: Flag
    coefficients_are_assumed: Flag
    outgrown_ranks_lose_spell_power: Flag
    physical_spells_use_melee_crit: Flag
    magic_swing_scales_weapon: Flag
    absorbed_ability_crits_count: Flag
    bleed_debuffs_reach_hit: Flag
    snapshot_after_procs: Flag
    unmarked_haste_adds: Flag
    ranks_by_owner_level: Flag
    whole_inheritance: Flag
    whole_powers: Flag
    inherits_after_buffs: Flag
    inherits_hit: Flag
    refuses_buffs: Flag
    base_agility_gives_armor: Flag
    owner_reread_s: Seconds
    choice_at_random: Flag
    waits_for_auras: Flag
    autocast_builds_stacks: Flag
    autocast_yields_to_rivals: Flag
    autocast_ignores_health: Flag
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
    happiness_changes: Flag
    decay_every_s: Period
    decay_at_rest: Amount
    decay_in_combat: Amount
    death_penalty: Amount
    food_level_gaps: Annotated[Several[Amount], Field(min_length=3, max_length=3)]
    food_per_tick: Annotated[Several[Amount], Field(min_length=3, max_length=3)]
    food_ticks: Annotated[Whole, Field(ge=0, le=100)]
    food_tick_s: Period
    owner_stamina_is_inherited: Flag
    flat_cooldowns_first: Flag
    execute_check_s: Seconds
    resistance_per_level: Amount
    resistance_constant_per_level: Amount
    boss_resistance_constant: Amount
    resistance_constant: Amount
    resistance_follows_caster: Flag
    has_binary_spells: Flag
    resisted_per_level_pct: Percent
    pet_avoidance_pct: Percent
    table: Word[Literal["core", "trinity", "wowsims", "always_lands"]]
    magic_specials_are_blocked: Flag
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
    glance_spread_by_gap: ByGap
    far_parry_per_level_pct: Percent
    crit_loss_per_level_pct: Percent
    far_crit_loss_pct: Percent
    spell_crit_loss_per_level_pct: Percent
    melee_crit_factor: Coefficient
    spell_crit_factor: Coefficient
    player_spell_crit_factor: Amount | None = None  # Only where it differs from a pet's.
    boss_armor: Amount

    @property
    def crit_factor_of_player_spells(self) -> float:
        return self.spell_crit_factor if self.player_spell_crit_factor is None else self.player_spell_crit_factor
