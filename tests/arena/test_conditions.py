"""The condition language under more than one vocabulary."""

import pytest

from petbalance import ScenarioError
from petbalance.scenarios.game import conditions
from petbalance.scenarios.game.conditions import ALWAYS, NEVER, Parser, Quantity, Takes, Vocabulary, folded_in
from petbalance.scenarios.skirmish.conditions import parse_condition, parse_measure

WEATHER = Vocabulary({"rain_mm": Takes.NOTHING, "wind": Takes.NAMES}, example="rain_mm > 2")
RAIN = Quantity("rain_mm")


def test_a_parser_knows_only_its_own_vocabulary():
    parser = Parser(WEATHER, parameters={"wet_mm": 2})
    assert parser.condition("rain_mm > wet_mm and wind(north, 'South West')", "when") == (
        (conditions.Test(RAIN, ">", 2),),
        (conditions.Test(Quantity("wind", ("north", "south_west")), ">", 0),),
    )
    with pytest.raises(ScenarioError, match=r"^when: .*unknown name health_pct"):
        parser.condition("health_pct < 20", "when")
    with pytest.raises(ScenarioError, match="rain_mm > 2"):
        parser.condition("rain_mm >", "when")


def test_not_is_kept_where_a_quantity_may_have_no_value():
    assert Parser(WEATHER).condition("not rain_mm < 2", "") == ((conditions.Test(RAIN, ">=", 2),),)
    kept = Parser(WEATHER._replace(may_have_no_value=True)).condition("not rain_mm < 2", "")
    assert kept == ((conditions.Test(RAIN, "<", 2, negated=True),),)
    assert folded_in(kept, lambda _: 1.0) == NEVER
    assert folded_in(kept, lambda _: 3.0) == ALWAYS


def test_a_skirmish_condition_may_compare_two_units():
    [[test]] = parse_condition("not it_health_pct < self_health_pct")
    assert (test.measure, test.less) == (parse_measure("it_health_pct"), parse_measure("self_health_pct"))
    assert test.high < 0 and test.negated


@pytest.mark.parametrize("text", ["20 > it_health_pct", "it_has(rend, rake)"])
def test_what_the_kernel_cannot_measure_is_refused(text):
    with pytest.raises(ScenarioError, match="should"):
        parse_condition(text)
