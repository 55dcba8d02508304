"""Statistics, the JSON object and notebook display."""

import json
from dataclasses import replace

import pytest

from reports import synthetic


def with_dps(values):
    result = synthetic.result(len(values))
    return replace(result, timelines=result.timelines.assign(pet_dps=values))


def test_statistics_match_a_worked_example():
    result = with_dps([100.0, 200.0, 300.0, 400.0, 500.0])
    assert result.mean == 300
    assert result.stdev == pytest.approx(25_000**0.5)
    assert result.stderr == pytest.approx(5_000**0.5)
    assert result.interval == pytest.approx((161.410, 438.590), abs=1e-3)
    assert result.percentiles.tolist() == pytest.approx([100, 104, 120, 200, 300, 400, 480, 496, 500])


@pytest.mark.parametrize("values", [[412.3], [0.1] * 1000, [0.0] * 3], ids=["one", "alike", "no damage"])
def test_no_spread_gives_exact_zeros_and_valid_json(values):
    result = with_dps(values)
    assert (result.mean, result.stdev, result.stderr) == (values[0], 0, 0)
    assert result.interval == (values[0], values[0])
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["pet_dps"]["mean"] == values[0]


def test_json_has_the_names_that_scripts_rely_on():
    result = synthetic.result()
    data = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (data["timelines"], data["seed"], data["simulate_s"]) == (400, 7, 0.04)
    assert data["pet_dps"]["stderr"] == pytest.approx(data["pet_dps"]["stdev"] / 20)
    rake = data["abilities"]["rake"]
    assert [rake[key] for key in ("casts", "hits", "crits", "misses", "dodges", "ticks")] == [30, 24, 3, 1, 2, 81]
    assert rake["tick_damage"] == pytest.approx(0.6 * rake["damage"])
    assert data["auras"]["bloodlust"]["uptime_s"] == pytest.approx(40)
    assert data["notes"] == result.provenance.notes


def test_repr_is_one_line_with_the_estimate():
    assert repr(with_dps([399.0, 401.0])) == "<Result 'Cat on a raid boss': 400.0 ± 2.0 DPS>"


def test_notebook_card_escapes_text_and_shows_notes():
    card = replace(synthetic.result(), provenance=synthetic.awkward_provenance())._repr_html_()
    assert "<script>" not in card
    assert card.count("&lt;script&gt;") == 2  # the name and the note
    assert "Kill Command" in card
