"""The reference in docs/keys/ is what the schemas say, and leaves no key out."""

import key_reference
import pytest
from helpers import GAME
from solidity.every_key import PLACES

from petbalance.scenarios.inputs.fields import Percent, Table

# A user never writes these as keys: they are a row's own name and rank, and the holder of its effects.
NOT_WRITTEN = {"name", "rank", "effects", "effect"}


class Weather(Table):
    # Rain.
    rain_pct: Percent = 5
    """The chance
    of rain."""


class WindyWeather(Weather):
    wind: bool = False


@pytest.mark.parametrize("name", key_reference.PAGES)
def test_the_page_is_up_to_date(name):
    stored = (key_reference.FOLDER / name).read_text("utf-8")
    assert stored == key_reference.page(name), "run python tests/key_reference.py"


def test_every_key_that_a_user_can_write_has_its_line():
    text = "".join(path.read_text("utf-8") for path in key_reference.FOLDER.iterdir())
    for schema in {place.schema for place in PLACES}:
        said = key_reference.explanations(schema)
        for key in schema.model_fields.keys() - NOT_WRITTEN:
            assert said[key].text.replace("|", r"\|") in text, f"{schema.__name__}.{key}"


def test_a_switch_names_each_rule_set_that_differs():
    rows = [*GAME.spells.rows.values(), *GAME.families.rows.values()]
    for name, switch in GAME.table("rules").items():
        variants = {*switch, *(rule_set for row in rows for rule_set in row.get("when", {}).get(name, ()))}
        named = {rule_set for rule_set in GAME.rule_sets if rule_set in switch["about"]}
        assert named == variants - {"about", "azerothcore"}, name


def test_a_key_is_shown_with_its_heading_type_default_and_explanation():
    lines = key_reference.keys(Weather).splitlines()
    assert lines[0] == "### Rain"
    assert lines[-1] == "| `rain_pct` | number, 0 to 100 | 5 | The chance of rain. |"


def test_a_key_with_no_explanation_is_caught():
    with pytest.raises(LookupError, match=r"WindyWeather\.wind has no explanation"):
        key_reference.keys(WindyWeather)
