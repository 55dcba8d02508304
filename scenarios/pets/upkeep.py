"""Keeping a pet: happiness, food, and how near it can prowl."""

import math

from ..game.pet_rows import Family
from ..game.rules import Rules
from ..inputs.errors import ScenarioError

# WorldObject::CanDetectStealthOf. A pet's stealth is 150 at rank 1 and 300 at level 60; 5 a level is assumed.
STEALTH_PER_LEVEL = 5
LEAST_STEALTH = 150
BASE_DETECTION = 30
YD_PER_POINT = 0.3
MOST_YD = 30
COMBAT_REACH_YD = 1.5


def mood_lasts_s(happiness: float, rules: Rules, in_combat: bool) -> float:
    """How long until decay alone makes the pet's mood drop."""
    edge = rules.happy_from if happiness >= rules.happy_from else rules.content_from
    loss = rules.decay_in_combat if in_combat else rules.decay_at_rest
    if not rules.happiness_changes or happiness < edge or not loss or not edge:
        return math.inf
    return ((happiness - edge) // loss + 1) * rules.decay_every_s


def meal_per_tick(family: Family, level: int, food: str, food_level: int, rules: Rules, key: str) -> float:
    """The happiness that each tick of a meal gives. Raises ScenarioError for food that the pet refuses."""
    if food not in family.diet:
        cure = f"it eats {', '.join(family.diet)}" if family.diet else "only a hunter's pet is fed"
        raise ScenarioError(f"{key}.feed", f"a {family.name} refuses {food}; {cure}.")
    for gap, amount in zip(rules.food_level_gaps, rules.food_per_tick, strict=True):
        if level - food_level <= gap:
            return amount
    lowest = level - rules.food_level_gaps[-1]
    raise ScenarioError(f"{key}.food_level", f"a level {level} pet refuses food under level {lowest:g}; raise it.")


def stealth_value(level: int) -> int:
    """The stealth of a prowling pet of this level."""
    return max(STEALTH_PER_LEVEL * level, LEAST_STEALTH)


def detection_yd(stealth: float, observer_level: int, detection_bonus: float = 0) -> float:
    """How far off an observer who faces a prowling pet sees it. From behind, only its combat reach counts."""
    points = BASE_DETECTION + STEALTH_PER_LEVEL * (observer_level - 1) + detection_bonus - stealth
    return min(max(YD_PER_POINT * points + COMBAT_REACH_YD, COMBAT_REACH_YD), MOST_YD)
