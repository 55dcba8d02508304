"""The range that a scenario gives each logged hit, under the auras that the log shows for it.

This reads the chains that the kernel runs, and simulates nothing. So a proc that came often in the log, or a debuff
that fell off, is no error in the fit.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.vocabulary import ROUNDING_GUARD
from ...reports.log_audit.data import ChartedHit
from ...scenarios.game.pet_rows import Spell
from ...scenarios.game.stat_chain import Stat
from ...scenarios.importers.logs.lines import SWING
from ...scenarios.importers.logs.spells import LoggedSpells, changes_damage
from ...scenarios.importers.logs.totals import Aura, Blow, Pet
from ...scenarios.pets.setup import Setup
from .changes import changed

_MOST_ROLLS = 512

State = frozenset[tuple[str, int]]  # Each aura's row, with its stacks.
NO_AURAS: State = frozenset()


class Hit(NamedTuple):
    damage: float
    state: State


class Gap(NamedTuple):
    """The time from one swing to the next, and the auras at each of the two."""

    length_s: float
    start: State
    end: State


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
    hits, crits, ticks : dict of str to list of Hit
        By attack. One that may have spent a charge is left out, as a log does not tell which came first. So are the
        ticks of a DoT that stacks.
    gaps : list of Gap
    """

    def __init__(self, setup: Setup, pet: Pet) -> None:
        self._spells = LoggedSpells(setup.catalog, setup.pet.family)
        self._met: dict[str, Spell] = {}
        self.hits: dict[str, list[Hit]] = defaultdict(list)
        self.crits: dict[str, list[Hit]] = defaultdict(list)
        self.ticks: dict[str, list[Hit]] = defaultdict(list)
        self.gaps: list[Gap] = []
        self._add_damage(setup, [*pet.blows, *pet.ticks])
        if "melee" in setup.pet.attacks:
            self._add_gaps([blow for blow in pet.blows if blow.spell_id == SWING])
        self.setup = _with_auras(setup, self._met)

    @property
    def _by_outcome(self) -> dict[str, dict[str, list[Hit]]]:
        return {"hit": self.hits, "crit": self.crits, "tick": self.ticks}

    def _add_damage(self, setup: Setup, blows: list[Blow]) -> None:
        for blow in blows:
            name = self._spells.attack_name(blow.spell_id)
            attack = setup.pet.attacks.get(name)
            if attack is None or blow.outcome not in self._by_outcome:
                continue
            is_modelled = (attack.tick and not attack.spell.dot_stacks) if blow.outcome == "tick" else attack.hit
            auras = self._auras(blow)
            if is_modelled and not any(_is_spent_for_damage(spell, attack.spell) for spell, _ in auras):
                self._by_outcome[blow.outcome][name].append(Hit(blow.damage, self._state(auras)))

    def _add_gaps(self, swings: list[Blow]) -> None:
        states = [self._state(self._auras(swing)) for swing in swings]
        for swing, (start, end) in zip(swings[1:], pairwise(states), strict=True):
            if swing.swing_gap_s is not None:
                self.gaps.append(Gap(length_s=swing.swing_gap_s, start=start, end=end))

    def _auras(self, blow: Blow) -> list[tuple[Spell, Aura]]:
        return [(spell, aura) for spell, aura in self._spells.auras(blow).values() if changes_damage(spell)]

    def _state(self, auras: list[tuple[Spell, Aura]]) -> State:
        """The state of these auras, each of which the scenario then needs as a variable."""
        self._met |= {spell.name: spell for spell, _ in auras}
        return frozenset((spell.name, min(aura.stacks or spell.stacks, spell.max_stacks)) for spell, aura in auras)

    def at(self, overrides: Mapping[str, Any]) -> Setup:
        """The scenario with these dotted keys set."""
        return changed(self.setup, overrides)

    def charted(self, setup: Setup) -> list[ChartedHit]:
        """Every hit, crit and tick, with the range that a scenario from `at` gives it."""
        charted = []
        for outcome, by_attack in self._by_outcome.items():
            for attack, hits in by_attack.items():
                factor = setup.pet.attacks[attack].odds.crit_factor.value if outcome == "crit" else 1
                model = ranges(setup, attack, [hit.state for hit in hits], is_tick=outcome == "tick")
                charted += [
                    ChartedHit(attack=attack, outcome=outcome, damage=hit.damage, low=factor * low, high=factor * high)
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


def ranges(setup: Setup, attack: str, states: list[State], is_tick: bool = False) -> Ranges:
    """What an attack's plain hit or tick deals in each of these states, before resists."""
    by_state = {}
    for state in set(states):
        damage = _every_roll(setup, attack, _variables(setup, state), is_tick)
        by_state[state] = (damage.mean(), damage.var(), damage[0], damage[-1])
    return Ranges(*np.array([by_state[state] for state in states]).T)


def swing_intervals_s(setup: Setup, states: list[State]) -> NDArray[np.float64]:
    """The time between swings in each of these states."""
    by_state = {state: setup.pet.stats.swing_interval_ms.at(_variables(setup, state)) / 1000 for state in set(states)}
    return np.array([by_state[state] for state in states])


def _variables(setup: Setup, state: State) -> dict[Stat, float]:
    loadout = setup.pet.loadout
    timed = loadout.auras.timed | loadout.target_auras.timed
    listed = {name: timed[name].spell.max_stacks for name in loadout.auras.listed | loadout.target_auras.listed}
    return {timed[name].stacks: float(stacks) for name, stacks in (listed | dict(state)).items() if name in timed}


def _every_roll(setup: Setup, name: str, variables: Mapping[Stat, float], is_tick: bool) -> NDArray[np.float64]:
    """The damage of each roll of a hit or tick, from the lowest, rounded as the kernel rounds it."""
    attack = setup.pet.attacks[name]
    rules = setup.inputs.rules
    formula = attack.tick if is_tick else attack.hit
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
