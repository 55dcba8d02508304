"""The numbers: against arithmetic, against the pet kernel, and against wowsims playing the same lists."""

import json
from pathlib import Path

import pytest
from helpers import GAME, assert_share
from rotations.playing import log, where

from petbalance.api.rotations import rotation
from petbalance.runtime.rotation_model import prepare
from petbalance.scenarios.game.class_catalog import stock_specs
from petbalance.scenarios.game.documents import Document

# wowsims/wotlk c844d22, 300 fights each. docs/rotations.md says how it was set up.
WOWSIMS = json.loads(Path(__file__).with_name("wowsims.json").read_text())
# Further than 8% from it, for reasons that docs/rotations.md gives: the least or the most share of its DPS.
KNOWN_GAPS = {
    **{"warrior/fury": 0.90, "death_knight/unholy": 0.87},
    **{"shaman/enhancement": 0.88, "mage/arcane": 0.80, "mage/frost": 1.09},
}


def player(spec, **keys):
    return prepare(Document({"spec": str(spec), **keys}, "", "", GAME)).setup.player


@pytest.mark.slow
@pytest.mark.parametrize("spec", WOWSIMS)
def test_wowsims_deals_as_much_with_the_same_list(spec):
    overrides = {"rules": "classic", "encounter": "steady", "talents": WOWSIMS[spec]["talents"]}
    dps = rotation(spec, timelines=30, threads=1, overrides=overrides).to_dict()["total_dps"]
    share, error = dps["mean"] / WOWSIMS[spec]["dps"], dps["stderr"] / WOWSIMS[spec]["dps"]
    known = KNOWN_GAPS.get(spec, 1)
    assert min(known - 0.02, 0.92) - 3 * error < share < max(known + 0.02, 1.08) + 3 * error


def test_a_fireball_is_its_range_plus_spell_power_and_crits_for_half_as_much_again():
    scenario = {"spec": "mage/fire", "priority": ["fireball"], "talents": "none", "raid_buffs": False}
    scenario["stats"] = {"spell_power": 2000, "spell_crit_rating": 20 * 45.906, "spell_haste_rating": 0}
    scenario["stats"] |= {"spell_hit_rating": 0, "max_mana": 1e6}
    scenario["tuning"] = {"creatures.dummy.levels_up": 0}
    hits = where(log(scenario), "damage", ability="fireball")
    for detail, factor in (("", 1), ("crit", 1.5)):
        amounts = hits[hits["detail"] == detail]["amount"]
        assert len(amounts) > 5 and amounts.between(factor * 2898, factor * 3143).all()
    row = rotation(scenario, timelines=200).abilities.loc["fireball"]
    assert row["casts"] == 300 // 3.5
    assert_share(row["misses"], row["casts"], 0.04, 200)
    assert_share(row["crits"], row["casts"] - row["misses"], 0.2, 200)


@pytest.mark.parametrize("spec", stock_specs(GAME), ids=str)
@pytest.mark.slow
def test_a_plan_is_51_and_20_and_learns_the_whole_list_and_the_premade_is_legal(spec):
    planned = player(spec, encounter="dummy")
    own, second = planned.profile.trees
    spent = {
        tree: sum(rank for name, rank in planned.build.items() if planned.talents[name].tree == tree)
        for tree in (own, second)
    }
    assert spent == {own: 51, second: 20}
    assert {entry.ability for entry in planned.listed} <= set(planned.learned)
    assert sum(player(spec, encounter="dummy", talents="premade").build.values()) == 71


def test_points_and_ranks_follow_the_level():
    low = player("mage/fire", level=35)
    assert sum(low.build.values()) == 26 and "living_bomb" not in low.learned
    assert (low.character.abilities["fireball"].spell_id, low.character.abilities["fireball"].max) == (8401, 265)


def test_the_build_that_the_stats_count_gets_them_back_and_another_changes_them():
    profile = player("rogue/combat").profile
    same, bare = (player("rogue/combat", talents=build).character.sheet for build in (profile.stats_talents, "none"))
    assert (same.attack_power, same.melee_hit_rating) == pytest.approx((5996.4, 418.9))
    assert bare.melee_hit_rating == pytest.approx(418.9 - 5 * 32.79)  # Precision.
