"""Real exports against wowsims' results. importing/test_wowsims_gear.py does the like on files of our own."""

import functools

import pytest
from wowsims.geared import CASES, HUNTERS, IDLE_OWNERS, ITEMS, REFERENCE, VARIED_HUNTERS, gaps_pct, imported, totals_of

import petbalance
from petbalance.jobs import import_wowsims

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not REFERENCE.is_dir(), reason="wowsims' files are not shipped; see ../shared"),
]
_read_once = functools.cache(import_wowsims.read_items)


@pytest.fixture(autouse=True)
def _one_reading(monkeypatch):
    monkeypatch.setattr(import_wowsims, "read_items", lambda given: (_read_once(given)[0], ""))


@pytest.mark.parametrize("name", HUNTERS | VARIED_HUNTERS)
def test_a_geared_hunter(name):
    case = (HUNTERS | VARIED_HUNTERS)[name]
    scenario = imported(case, items=ITEMS).scenario
    owner, final = scenario["owner"], case["final_stats"]
    # wowsims' final stats leave out the aspect and Lethal Shots.
    is_raised = "unleashed_rage" in scenario["pet"]["buffs"] or "trueshot_aura" in owner["talents"]
    aspect = (390 if "aspect_mastery" in owner["talents"] else 300) * (1.1 if is_raised else 1)
    expected = {
        "agility": final["Agility"],
        "stamina": final["Stamina"],
        "mana": final["Mana"],
        "ranged_attack_power": final["RangedAttackPower"] + aspect,
        "hit_pct": final["MeleeHit"] / 32.79,
        "crit_pct": final["MeleeCrit"] / 45.906 + owner["talents"]["lethal_shots"],
        "haste_pct": final.get("MeleeHaste", 0) / 32.79,
        "armor_penetration_pct": min(final.get("ArmorPenetration", 0) / 13.99, 100),
        "spell_hit_pct": final["SpellHit"] / 26.232,
        "spell_crit_pct": final["SpellCrit"] / 45.906,
    }
    assert {key: owner.get(key, 0) for key in expected} == pytest.approx(expected, abs=1e-3)
    gaps = gaps_pct(case, scenario, timelines=512)
    assert abs(gaps["pet_dps"]) < 1.5 and abs(gaps["owner_dps"]) < 2.5


@pytest.mark.parametrize("name", IDLE_OWNERS)
def test_the_pet_of_an_idle_owner(name):
    case = IDLE_OWNERS[name]
    result = imported(case, items=ITEMS, overrides=totals_of(case))
    gap_pct = gaps_pct(case, result.scenario, timelines=512)["pet_dps"]
    if name == "warlock_demo_felguard_unbuffed":  # It runs dry.
        assert -5 < gap_pct < 0 and any("mana from spirit" in line for line in result.not_carried_over)
    else:
        assert abs(gap_pct) < 1


@pytest.mark.parametrize("link", CASES.get("share_links", ()))
def test_a_link_gives_the_scenario_of_its_export(link):
    expected = imported(HUNTERS[link["from_case"]], items=ITEMS).scenario
    assert petbalance.import_wowsims(link["url"], items=ITEMS).scenario == expected
