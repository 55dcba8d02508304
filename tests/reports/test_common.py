"""The statistics and the wording that every kind of report shares."""

import numpy as np
import pytest
from helpers import read_document

import petbalance
from petbalance.reports.common import statistics, summary, text
from petbalance.runtime.models import prepare
from petbalance.scenarios.inputs import names


@pytest.mark.parametrize("count", [2, 9, 1000, 70_001])
def test_moments_equal_numpys_to_the_bit(count):
    values = np.random.default_rng(count).normal(400, 12, count)
    assert statistics.Moments.of(values) == (count, values.mean(), values.std(ddof=1), values.min(), values.max())


def test_students_margin_and_p_value_match_the_printed_tables():
    assert statistics.student_margin(1.0, timelines=5) == pytest.approx(2.776, abs=1e-3)
    assert statistics.student_p_value(-2.776, 1.0, timelines=5) == pytest.approx(0.05, abs=1e-4)


def test_scenarios_and_reports_spell_every_name_alike():
    listed = {name for rows in petbalance.listing().values() for name in rows["name"]}
    listed |= {"myOwn_of_DoT", "of_the_pack", "trailing_"}
    assert {name: names.title(name) for name in listed} == {name: text.title(name) for name in listed}
    assert "lock_and_load" in listed and names.title("lock_and_load") == "Lock and Load"


def test_every_fact_that_is_shortened_is_one_that_a_scenario_gives():
    pet = prepare(read_document("bm-raid")).provenance.facts
    rotation = prepare(read_document({"spec": "mage/fire"})).provenance.facts
    assert pet.keys() | rotation.keys() >= summary.LIST_FACTS
    assert summary.briefly("Buffs", pet["Buffs"]).endswith(" more")
    assert summary.briefly("Tuning", pet["Buffs"]) == pet["Buffs"]
