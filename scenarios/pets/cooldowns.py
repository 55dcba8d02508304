"""Which of a fight's auras a player would call cooldowns."""

from ..game.pet_rows import Spell
from ..game.spellbook import aura_named
from .setup import Setup

_SHORTEST_COOLDOWN_S = 30
_FROM_OTHERS = ("cooldown", "npc_buff")  # The categories of Bloodlust and its like.


def cooldown_auras(setup: Setup) -> dict[int, str]:
    """By their rows in the plan: the auras of long cooldowns, Bloodlust and its like, and whatever events apply."""
    scenario = setup.scenario
    written = {event.apply for event in scenario.events if event.apply}
    applied = {aura_named(setup.catalog, name, "events", scenario.pet.level).name for name in written}
    timed = (aura for unit in setup.units for aura in unit.loadout.auras.timed.values())
    rows = {aura.row for aura in timed if aura.spell.name in applied or _is_cooldown(aura.spell)}
    return {row: name for row, name in setup.labels.auras.items() if row in rows or name in applied}


def _is_cooldown(spell: Spell) -> bool:
    """A DoT is none, however seldom it is cast."""
    return spell.category in _FROM_OTHERS or (spell.cooldown_s >= _SHORTEST_COOLDOWN_S and not spell.ticks)
