import pytest
from helpers import GAME, load, notes

import petbalance
from petbalance import ScenarioError
from petbalance.scenarios.game.catalog import Catalog, Customisation
from petbalance.scenarios.game.class_catalog import ClassCatalog, ClassChanges

OWN_GEAR = {
    "gear": "Mine",
    "gear_tiers": {"mine": {"level": [20, 80], "ranged_attack_power": [100, 700], "hit_pct": 5}},
}


def tuned(tuning):
    return Catalog(GAME, Customisation(tuning=tuning))


def test_a_factor_multiplies_each_ranks_own_value():
    claws = tuned({"claw.min": "*1.1", "claw.rank_2.min": "* 0.5"}).every_rank("claw")
    assert [claws[0].min, claws[1].min, claws[-1].min] == [4.4, 4, 129.8]


def test_a_factor_multiplies_inherited_numbers_rules_and_base_stats():
    keys = {"cat.physical_damage_pct": "*2", "rules.boss_dodge_pct": "*2", "hunter_pet.level_80.strength": "*2"}

    def figures(catalog):
        cat = catalog.any_family("cat")
        return [
            cat.effects["physical_damage_pct"],
            catalog.rules.boss_dodge_pct,
            catalog.level_stats(cat, 80, "").strength,
        ]

    assert figures(tuned(keys)) == [2 * figure for figure in figures(tuned({}))]


def test_a_group_scales_its_numbers_after_other_tuning_and_keeps_amounts_whole():
    catalog = tuned({"rake.base_amounts": "*1.5", "rake.max": 100, "rake.coefficients": "*2"})
    rake = catalog.spell("rake", 6)
    assert (rake.min, rake.max, rake.tick_min, rake.tick_ap_coefficient, rake.cost) == (71, 150, 29, 0.035, 20)


@pytest.mark.parametrize(("spec", "name"), [("hunter/marksmanship", "arcane_shot"), ("mage/fire", "fireball")])
def test_a_factor_works_in_a_rotations_own_and_shared_rows(spec, name):
    def most(tuning):
        return ClassCatalog(GAME, ClassChanges(spec, tuning=tuning)).ability(spec.partition("/")[0], name, 80).max

    assert most({f"{name}.max": "*2"}) == 2 * most({}) > 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tuning.claw.min": "*much"}, "a factor from 0"),
        ({"tuning.claw.school": "*2"}, "no number of its own"),
        ({"tuning.claw.base_amounts": 2}, "should be a factor"),
        ({"gear": "riad"}, "did you mean raid"),
        (OWN_GEAR | {"pet.level": 10}, "runs from 20 to 80"),
        (OWN_GEAR | {"gear_tiers.mine.stamina": [1, 2, 3]}, "one for each level"),
        (OWN_GEAR | {"gear_tiers.mine.level": [80, 20]}, "from the lowest up"),
        (OWN_GEAR | {"gear_tiers.mine.stamnia": 1}, "did you mean stamina"),
    ],
)
def test_mistakes_are_explained(changes, message):
    with pytest.raises(ScenarioError, match=message):
        load("cat", changes)


def test_gear_follows_the_level_and_says_what_it_assumes_and_replaces():
    owner = load({"pet": {"level": 50}} | OWN_GEAR).scenario.owner
    assert (owner.ranged_attack_power, owner.hit_pct) == (400, 5)
    said = " ".join(notes("cat", {"gear": "raid"}))
    assert "Assumed for raid gear" in said
    assert "replaces the scenario's owner.ranged_attack_power, owner.hit_pct" in said


def test_a_tier_may_go_beyond_level_80():
    tier = {"level": [70, 85], "ranged_attack_power": [1000, 4000]}
    assert load({"gear": "mine", "gear_tiers": {"mine": tier}}).scenario.owner.ranged_attack_power == 3000


def test_all_families_includes_a_hunter_pet_of_your_own(sweep_of):
    own = {"panther": {"like": "cat"}, "lynx": {"abilities": ["claw"]}, "fiend": {"like": "imp"}}
    cells = petbalance.sweep(sweep_of({"pet.family": "all"}, timelines=2) | {"families": own}).cells
    assert cells["pet.family"].tolist()[32:] == ["panther", "lynx"]
