"""Reading from a resolved scenario changes nothing, and bundled numbers behave as each cell's would."""

import math
import operator

import pytest
from helpers import GAME, load

from petbalance.scenarios.game.aura_set import AuraSet, permanent
from petbalance.scenarios.game.bundles import Bundle, Diverged
from petbalance.scenarios.game.catalog import Catalog
from petbalance.scenarios.game.stat_chain import ONE
from petbalance.scenarios.inputs.notes import Notes
from petbalance.scenarios.pets.explain import ledger, subjects


def test_explaining_a_stat_leaves_the_setup_as_it_was():
    setup = load("cat")
    before = (setup.facts, subjects(setup), list(setup.notes))
    assert ledger(setup, "spell_power", {})
    assert (setup.facts, subjects(setup), setup.notes) == before
    assert setup.packed == load("cat").packed


def test_only_using_an_effect_counts_its_row_as_used():
    auras = AuraSet([permanent(Catalog(GAME).spell("spiked_collar", 3))], lambda spell: ONE, Notes())
    assert [effect.amount for effect in auras.effects("damage_pct")] == [9]
    assert not auras.used
    assert auras.use("damage_pct") == auras.effects("damage_pct")
    assert auras.used == {"spiked_collar"}


def test_an_aura_cannot_be_put_on_once_effects_are_worked_out():
    setup = load("felguard")
    with pytest.raises(RuntimeError, match="frenzy"):
        setup.pet.loadout.auras.wear_always(setup.catalog.spell("frenzy", 1))


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"])
def test_a_bundle_does_arithmetic_for_each_cell(name):
    operation, values = getattr(operator, name), [2.5, 7.0]
    assert operation(Bundle(values), 3).values == [operation(value, 3) for value in values]
    assert operation(3, Bundle(values)).values == [operation(3, value) for value in values]


@pytest.mark.parametrize("question", [lambda x: x > 3, range, math.sqrt, "{:g}".format])
def test_a_question_with_two_answers_splits_the_cells(question):
    with pytest.raises(Diverged) as split:
        question(Bundle([2, 7, 2]))
    assert split.value.groups() == [[0, 2], [1]]
