"""The range that a scenario gives each logged hit, under the auras that the log shows for it.

This reads the chains that the kernel runs, and simulates nothing. So a proc that came often in the log, or a debuff
that fell off, is no error in the fit.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.vocabulary import ROUNDING_GUARD
from ...reports.log_audit.data import ChartedHit
from ...scenarios.game.pet_rows import Spell
from ...scenarios.game.stat_chain import Stat
from ...scenarios.importers.logs.spells import LoggedSpells, changes_damage
from ...scenarios.importers.logs.totals import Pet
from ...scenarios.pets.setup import Setup
from .changes import changed

_MOST_ROLLS = 512

State = frozenset[tuple[str, int]]  # Each aura's row, with its stacks.
NO_AURAS: State = frozenset()


class Hit(NamedTuple):
    damage: float
    state: State


class Ranges(NamedTuple):
    """What the model gives, with an entry for each hit."""

    mean: NDArray[np.float64]
    variance: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


class HitModel:
    """A pet's logged hits, and a scenario in which each aura that they met can come and go.

    Attributes
    ----------
    setup : Setup
    hits, crits : dict of str to list of Hit
        By attack. One that may have spent a charge is left out, as a log does not tell which came first.
    """

    def __init__(self, setup: Setup, pet: Pet) -> None:
        spells = LoggedSpells(setup.catalog, setup.pet.family)
        self.hits: dict[str, list[Hit]] = defaultdict(list)
        self.crits: dict[str, list[Hit]] = defaultdict(list)
        met: dict[str, Spell] = {}
        for blow in pet.blows:
            name = spells.attack_name(blow.spell_id)
            attack = setup.pet.attacks.get(name)
            if not (attack and attack.hit and blow.outcome in ("hit", "crit")):
                continue
            auras = [(spell, aura) for spell, aura in spells.auras(blow).values() if changes_damage(spell)]
            if any(_is_spent_for_damage(spell, attack.spell) for spell, _ in auras):
                continue
            met |= {spell.name: spell for spell, _ in auras}
            state = frozenset((spell.name, min(aura.stacks or spell.stacks, spell.max_stacks)) for spell, aura in auras)
            (self.hits if blow.outcome == "hit" else self.crits)[name].append(Hit(blow.damage, state))
        self.setup = _with_auras(setup, met)

    def at(self, overrides: Mapping[str, Any]) -> Setup:
        """The scenario with these dotted keys set."""
        return changed(self.setup, overrides)

    def charted(self, setup: Setup) -> list[ChartedHit]:
        """Every hit and crit, with the range that a scenario from `at` gives it."""
        charted = []
        for is_crit, by_attack in ((False, self.hits), (True, self.crits)):
            for attack, hits in by_attack.items():
                factor = setup.pet.attacks[attack].odds.crit_factor.value if is_crit else 1
                model = ranges(setup, attack, [hit.state for hit in hits])
                charted += [
                    ChartedHit(attack=attack, is_crit=is_crit, damage=hit.damage, low=factor * low, high=factor * high)
                    for hit, low, high in zip(hits, model.low, model.high, strict=True)
                ]
        return charted


def _is_spent_for_damage(aura: Spell, attack: Spell) -> bool:
    is_spent = not set(attack.all_tags).isdisjoint((*aura.spent_by, *aura.ended_by))
    return is_spent and any("damage" in effect or "power" in effect for effect in aura.effects)


def _with_auras(setup: Setup, auras: Mapping[str, Spell]) -> Setup:
    """The scenario with an event for each of these auras that it lacks, which makes that aura a variable."""
    loadout = setup.pet.loadout
    lacking = [spell for name, spell in auras.items() if name not in loadout.slots_for(spell).worn]
    events = [
        {"apply": spell.name if spell.rank == setup.catalog.ranks(spell.name) else str(spell.spell_id)}
        for spell in lacking
    ]
    return changed(setup, {"events": [*setup.scenario.document().get("events", []), *events]}) if events else setup


def ranges(setup: Setup, attack: str, states: list[State]) -> Ranges:
    """What an attack's plain hit deals in each of these states, before resists."""
    by_state = {}
    for state in set(states):
        damage = _every_roll(setup, attack, _variables(setup, state))
        by_state[state] = (damage.mean(), damage.var(), damage[0], damage[-1])
    return Ranges(*np.array([by_state[state] for state in states]).T)


def _variables(setup: Setup, state: State) -> dict[Stat, float]:
    loadout = setup.pet.loadout
    timed = loadout.auras.timed | loadout.target_auras.timed
    listed = {name: timed[name].spell.max_stacks for name in loadout.auras.listed | loadout.target_auras.listed}
    return {timed[name].stacks: float(stacks) for name, stacks in (listed | dict(state)).items() if name in timed}


def _every_roll(setup: Setup, name: str, variables: Mapping[Stat, float]) -> NDArray[np.float64]:
    """The damage of each roll of a hit, from the lowest, rounded as the kernel rounds it."""
    attack = setup.pet.attacks[name]
    rules = setup.inputs.rules
    formula = attack.hit
    assert formula is not None

    def rounded_down(damage: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.floor(damage * (1 + ROUNDING_GUARD)) if rules.whole_numbers else damage

    low, high = formula.low.at(variables), formula.high.at(variables)
    rolls = np.linspace(low, high, min(int(high - low) + 1, _MOST_ROLLS) if rules.whole_numbers else _MOST_ROLLS)
    damage = rounded_down((rolls + formula.bonus.at(variables)) * formula.factor.at(variables))
    damage = rounded_down(damage * formula.taken.at(variables))
    if formula.armor is None:
        return damage
    constant = attack.armor_constant
    damage = damage * max(constant / (constant + formula.armor.at(variables)), rules.least_armor_factor)
    return np.ceil(damage * (1 - ROUNDING_GUARD)) if rules.whole_numbers else damage
