"""Happiness and its damage factor."""

from ..errors import ScenarioError
from ..rows import Rules
from ..schema import Pet
from ..sheet import Stat, reaches
from .world import World


def starting_happiness(pet: Pet, rules: Rules, key: str) -> float:
    """`happy` is the maximum; the other words are the middle of their bands."""
    named = {
        "happy": rules.most_happiness,
        "content": (rules.content_from + rules.happy_from) / 2,
        "unhappy": rules.content_from / 2,
    }
    value = named[pet.happiness] if isinstance(pet.happiness, str) else pet.happiness
    if value > rules.most_happiness:
        raise ScenarioError(f"{key}.happiness", f"should be at most {rules.most_happiness:.0f}, not {value:.0f}.")
    return value


def mood(happiness: float, rules: Rules) -> str:
    return "unhappy" if happiness < rules.content_from else "content" if happiness < rules.happy_from else "happy"


def happiness_stat(world: World, pet: Pet, key: str) -> Stat:
    rules = world.rules
    value = starting_happiness(pet, rules, key)
    if rules.always_happy and value < rules.happy_from:
        world.note(f"Under these rules a pet is always happy, so {key}.happiness is not used.")
    return Stat(rules.most_happiness if rules.always_happy else value)


def happiness_factor(happiness: Stat, rules: Rules) -> Stat:
    factor = Stat(rules.unhappy_factor, f"Happiness ({mood(happiness.value, rules)})", "pet.happiness")
    factor.plus(reaches(happiness, rules.content_from), rules.content_factor - rules.unhappy_factor)
    factor.plus(reaches(happiness, rules.happy_from), rules.happy_factor - rules.content_factor)
    factor.is_atom = True
    return factor
