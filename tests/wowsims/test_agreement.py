from pathlib import Path

import pytest
from helpers import load, notes
from wowsims.agreement import CASES, HUNTERS, gaps_pct, hunter_dps

import petbalance


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
@pytest.mark.slow
def test_case(case):
    _, gap, abilities = gaps_pct(case, timelines=4000)
    assert abs(gap) < 1
    assert max(map(abs, abilities.values())) < 3
    assert load(case["scenario"]).pet.stats.attack_power.value == pytest.approx(case["attack_power"], abs=0.01)


def test_a_rule_that_differs_is_caught():
    case = next(case for case in CASES if case["id"] == "family_cat")
    assert abs(gaps_pct(case, 4000, {"switches.happiness_scope": "azerothcore"})[1]) > 1


def test_the_preset_is_its_case():
    case = next(case for case in CASES if case["id"] == "cat_bm_raid")
    assert petbalance.simulate("bm-raid", timelines=64).mean == petbalance.simulate(case["scenario"], timelines=64).mean
    assert not [note for note in notes("bm-raid") if "Illegal" in note]


def test_the_docs_list_every_case():
    page = (Path(__file__).parents[2] / "docs" / "agreement.md").read_text("utf-8")
    assert [case["id"] for case in CASES if f"| {case['id']} | {case['pet_dps']:.1f} |" not in page] == []


@pytest.mark.parametrize("preset", HUNTERS)
def test_hunter(preset):
    dps = hunter_dps(preset, timelines=1000)
    assert dps["pet_dps"][0] == pytest.approx(dps["pet_dps"][1], rel=0.03)
    assert dps["owner_dps"][0] == pytest.approx(dps["owner_dps"][1], rel=0.05)
