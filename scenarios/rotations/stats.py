"""A character's stats at the pull.

The bundled sheets are totals that already count some build's talents and buffs. Those are taken out, what is left
shrinks with the level, and the character's own go in. So that build at level 80 gets the totals back.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..game.class_rows.effects import Effect
from ..game.class_rows.profiles import ClassRow, Sheet
from ..game.combat import armor_constant
from ..game.conditions import ALWAYS
from ..game.rules import Rules
from .character import Character, SourcedEffect

TOP_LEVEL = 80  # The level that the class tables' stats are for.
ATTRIBUTES = ("strength", "agility", "stamina", "intellect", "spirit")
WEAPONS = ("main_hand", "off_hand", "ranged")

# Each follows those that it is derived from.
_AMOUNTS = (
    *ATTRIBUTES,
    *("armor", "attack_power", "ranged_attack_power", "spell_power", "healing_power", "mana_per_5s"),
    *("block_value", "max_health", "max_mana"),
)
_RATINGS = tuple(name for name in Sheet.model_fields if name.endswith("_rating"))
_RATING_OF = {
    "expertise": ("expertise_rating", "expertise_rating_per_point"),
    "armor_penetration_pct": ("armor_penetration_rating", "armor_penetration_rating_per_pct"),
}
_MOST_LEVEL_EXPONENT = 5
_LEAST_FACTOR = 0.01  # A percentage is taken out by dividing, so its factor must not be 0.
_KINDS = {"melee": "melee", "ranged": "melee", "spell": "spell", "heal": "spell"}


class Change(NamedTuple):
    """A change to a stat of the sheet: a percentage if it `scales`, or else an amount, per point of any `source`."""

    stat: str
    scales: bool
    amount: float
    source: str | None = None


def level_scale(level: int, rules: Rules) -> float:
    """The share of the top level's stats, weapons and enemies that a level is taken to have."""
    return float((level / TOP_LEVEL) ** min(rules.level_exponent, _MOST_LEVEL_EXPONENT))


def hit_rating_per_pct(table: str, rules: Rules) -> float:
    """The rating that gives 1% to hit on the "melee" or "spell" table."""
    return rules.melee_hit_rating_per_pct if table == "melee" else rules.spell_hit_rating_per_pct


def changes_of(effect: Effect, rules: Rules) -> list[Change]:
    """What an effect does to the sheet: nothing, if it is about something else, or about shots alone."""
    kind = effect.effect
    stat = effect.stat or ""
    value = effect.value
    if kind in ("crit_pct", "hit_pct") and set(effect.to) <= set(_KINDS) and effect.to != ("ranged",):
        kinds = dict.fromkeys(_KINDS[each] for each in effect.to or _KINDS)
        if kind == "crit_pct":
            return [
                Change(f"{each}_crit_rating", scales=False, amount=value * rules.crit_rating_per_pct) for each in kinds
            ]
        return [
            Change(f"{each}_hit_rating", scales=False, amount=value * hit_rating_per_pct(each, rules)) for each in kinds
        ]
    if kind == "stat_flat" and stat in _RATING_OF:
        return [Change(_RATING_OF[stat][0], scales=False, amount=value * getattr(rules, _RATING_OF[stat][1]))]
    named = ATTRIBUTES if stat == "all_attributes" else (stat,)
    stats = [each for each in named if each in (*_AMOUNTS, *_RATINGS)]
    if kind == "stat_from_stat":
        return [Change(each, scales=False, amount=value / 100, source=effect.from_stat) for each in stats]
    return [
        Change(each, scales=kind == "stat_pct", amount=value) for each in stats if kind in ("stat_flat", "stat_pct")
    ]


def is_in_sheet(sourced: SourcedEffect, character: Character, rules: Rules) -> bool:
    """Whether an effect changes the character's own stats for the whole fight, and so belongs in its sheet."""
    effect = sourced.effect
    if effect.scope not in (None, "self", "party") or sourced.about or effect.times or not changes_of(effect, rules):
        return False
    lasts = not sourced.aura or sourced.aura in character.constant
    return lasts and character.condition(effect.when, sourced.source) == ALWAYS


def sheet_changes(character: Character, rules: Rules) -> Iterator[Change]:
    """The changes that a character makes to its sheet. A raid's sheet has the party-wide ones either way."""
    yield from conversions(character.row, rules)
    for sourced in character.effects:
        if sourced.effect.scope != "party" and is_in_sheet(sourced, character, rules):
            yield from changes_of(sourced.effect, rules)


def conversions(row: ClassRow, rules: Rules) -> list[Change]:
    """What a class's attributes give: attack power, health, mana and crit."""
    crit = rules.crit_rating_per_pct
    return [
        Change("attack_power", scales=False, amount=row.ap_per_strength, source="strength"),
        Change("attack_power", scales=False, amount=row.ap_per_agility, source="agility"),
        Change("ranged_attack_power", scales=False, amount=row.ap_per_agility, source="agility"),
        Change("max_health", scales=False, amount=rules.health_per_stamina, source="stamina"),
        Change("max_mana", scales=False, amount=rules.mana_per_intellect, source="intellect"),
        Change("melee_crit_rating", scales=False, amount=crit / max(rules.agility_per_crit_pct, 1), source="agility"),
        Change(
            "spell_crit_rating", scales=False, amount=crit / max(rules.intellect_per_crit_pct, 1), source="intellect"
        ),
    ]


def _by_stat(changes: Iterable[Change]) -> dict[str, list[Change]]:
    grouped = defaultdict(list)
    for change in changes:
        grouped[change.stat].append(change)
    return grouped


def _sum_and_factor(changes: list[Change], stats: Mapping[str, Any], scale: float) -> tuple[float, float]:
    """What the changes to one stat add to it, and what they then multiply it by."""
    total = 0.0
    factor = 1.0
    for stat, scales, amount, source in changes:
        if scales:
            factor *= max(1 + amount / 100, _LEAST_FACTOR)
        elif source:
            # A rating is level 80's, so one that comes from an amount takes that amount at level 80's size.
            total += amount * (stats.get(source, 0) / (scale if stat in _RATINGS else 1))
        else:
            total += amount
    return total, factor


def rebuilt(
    sheet: Sheet, counted: Iterable[Change], own: Iterable[Change], level: int, scale: float, fixed: Mapping[str, Any]
) -> dict[str, Any]:
    """The sheet's fields with `counted` taken out and `own` put in. What derives from a `fixed` one follows it."""
    given: dict[str, Any] = {**sheet.model_dump(), "level": TOP_LEVEL}
    stats = {**given, "level": level}
    out = _by_stat(counted)
    into = _by_stat(own)
    for stat in (*_AMOUNTS, *_RATINGS):
        total, factor = _sum_and_factor(out.get(stat, []), given, 1)
        bare = (given[stat] / factor - total) * (1 if stat in _RATINGS else scale)
        total, factor = _sum_and_factor(into.get(stat, []), stats, scale)
        least = 1.0 if stat == "max_health" else 0.0
        stats[stat] = fixed.get(stat, max((bare + total) * factor, least))
    stats["armor"] *= armor_constant(level) / armor_constant(TOP_LEVEL) / scale  # It stops the same share at any level.
    for slot in WEAPONS:
        if weapon := given[slot]:
            stats[slot] = {**weapon, "min": weapon["min"] * scale, "max": weapon["max"] * scale}
    del stats["level"]
    return {**stats, "ammo_dps": given["ammo_dps"] * scale, **fixed}
