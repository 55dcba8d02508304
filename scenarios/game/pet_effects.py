"""The keys by which a row of the pet tables changes a stat."""

# Effects on a unit as a whole.
PLAIN_EFFECTS = frozenset(
    {
        *(
            f"{stat}_{how}"
            for stat in ("strength", "agility", "stamina", "intellect", "attack_power", "owner_attack_power")
            for how in ("flat", "pct")
        ),
        "spell_power_flat",
        "inherited_power_pct",
        "armor_pct",
        "health_pct",
        "melee_haste_pct",
        "haste_pct",
        "cast_speed_pct",
        "move_speed_pct",
        "regeneration_pct",
        "base_swing_haste_pct",
        "dodge_pct",
        "resistance_flat",
        "healing_taken_pct",
        "health_per_s",
        "health_pct_per_s",
        "revived_health_pct",
        "channelling",
        "mana_per_5_s",
        "mana_pct_per_5_s",
        "spell_crit_per_intellect",
        "owner_spell_power_from_pet_pct",  # Of the pet's stamina and intellect, as Demonic Knowledge gives.
        *(f"{stat}inheritance_{how}" for stat in ("", "strength_", "stamina_") for how in ("flat", "pct")),
        *(f"owner_{stat}_share_pct" for stat in ("stamina", "crit", "spell_power")),
        *(
            f"owner_{stat}_pct"
            for stat in (
                "haste",
                "rated_haste",
                "armor_penetration",
                "crit_damage",
                "agility_share",
                "agility",
                "cast_speed",
            )
        ),
        *(f"owner_{stat}_rating" for stat in ("crit", "haste", "armor_penetration", "shot_crit", "shot_hit")),
        "owner_agility_flat",
        "owner_gear_agility_flat",  # Before Kings and talents raise it.
        "owner_raised_attack_power_pct",  # A share of the total, which lasting percentages raise again.
        "owner_weapon_damage_flat",
        "owner_weapon_mana_pct",  # Of the mana that a shot returns in Aspect of the Viper.
        "owner_moving",
        "ranged_attack_power_taken",
        "owner_mana_per_5_s",
        "owner_mana_pct_per_5_s",
    }
)
# Effects on attacks. A prefix narrows one to a tag or an ability: bleed_damage_taken_pct, claw_crit_pct.
SCOPED_EFFECTS = (
    "damage_taken_pct",
    "crit_taken_pct",
    "hit_taken_pct",
    "crit_bonus_pct",
    "base_damage_pct",
    "base_damage_flat",
    "sp_coefficient_flat",
    "added_damage_pct",
    "extra_ticks",
    "ticks_crit",
    "amount_flat",
    "damage_pct",
    "crit_pct",
    "hit_pct",
    "cost_pct",
    "cooldown_pct",
    "cooldown_s",
    "cast_s",
    # Of a summons, with a family as the prefix.
    "lasts_s",
    "returns_s",
    "returns_pct",
    "count_flat",
)
# By a row's `percentages`: the stats that its effects count as, in place of those that their keys name.
RECOUNTED = {
    "usual": {},
    "base": {"attack_power_pct": "base_attack_power_pct", "armor_pct": "base_armor_pct"},
    "added": {"damage_pct": "added_damage_pct"},
    "fed_back": {"attack_power_pct": "fed_back_attack_power_pct"},
}


def split_effect(key: str) -> tuple[str, str] | None:
    """An effect's scope ("" for everything) and stat, or None if the key is no effect."""
    if key in PLAIN_EFFECTS:
        return "", key
    for stat in SCOPED_EFFECTS:
        if key == stat or key.endswith(f"_{stat}"):
            return key.removesuffix(stat).rstrip("_"), stat
    return None
