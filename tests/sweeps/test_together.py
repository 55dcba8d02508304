"""Cells that are packed in one pass come out as they would alone."""

import random

import generated
import numpy as np
import pytest
from helpers import read_document

from petbalance import ScenarioError
from petbalance.runtime import pet_model

RANGES = {
    "target.armor": (0, 15_000),
    "target.resistance": (0, 200),
    "owner.ranged_attack_power": (0, 9000),
    "owner.stamina": (0, 2000),
    "owner.hit_pct": (0, 10),
    "owner.crit_pct": (0, 60),
    "owner.haste_pct": (0, 30),
    "owner.weapon_max": (400, 900),
    "pet.attack_power": (100, 5000),
    "pet.crit_pct": (0, 100),
    "pet.level": (78, 80),
    "fight.length_s": (60, 70),
    "cooldowns.kill_command": (0, 20),
    "tuning.claw.ap_coefficient": (0, 0.2),
    "tuning.bite.max": (100, 300),
    "tuning.rake.cooldown_s": (4, 12),
    "tuning.rake.ticks": (2, 4),
    "tuning.bloodlust.duration_s": (5, 40),
    "tuning.frenzy.chance_pct": (10, 100),
    "tuning.hunter_pet.resource_per_tick": (10, 40),
    "tuning.hunter_pet.level_80.strength": (100, 400),
    "tuning.cat.physical_damage_pct": (-10, 10),
    "tuning.rules.boss_dodge_pct": (0, 10),
}


def is_whole(key):
    return key.endswith(("level", "ticks"))


def value(rng, key):
    low, high = RANGES[key]
    return rng.choice([low, high]) if is_whole(key) or rng.random() < 0.2 else rng.uniform(low, high)


def close_values(key):
    """Four that differ too little to change the shape of a fight."""
    low, high = RANGES[key]
    return [high if is_whole(key) else 0.4 * low + 0.6 * high + step / 1e4 for step in range(4)]


def packed_together_and_checked(document, cells):
    """How many of these cells share a pass. Each of those must equal the same cell packed alone."""
    models = pet_model.prepare_together(document, cells)
    for position, together in models.items():
        alone = pet_model.prepare(document, cells[position])
        assert (together.notes, together.provenance) == (alone.notes, alone.provenance)
        np.testing.assert_equal(together.sample(1, 0, 8).columns, alone.sample(1, 0, 8).columns)
    return len(models)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(60))
def test_generated_cells(number):
    rng = random.Random(number)
    document = read_document(generated.scenario(number))
    keys = rng.sample(sorted(RANGES), 2)
    scattered = [{key: value(rng, key) for key in keys} for _ in range(10)]
    if packed_together_and_checked(document, scattered) == 0:  # As with fights of unlike lengths.
        close = [dict(zip(keys, values, strict=True)) for values in zip(*map(close_values, keys), strict=True)]
        assert packed_together_and_checked(document, close) == len(close)


@pytest.mark.parametrize("preset", ["cat", "bm-raid", "hunter-bm"])
@pytest.mark.parametrize("key", RANGES)
@pytest.mark.slow
def test_close_values_share_a_pass(preset, key):
    cells = [{key: value} for value in close_values(key)]
    assert len(pet_model.prepare_together(read_document(preset), cells)) == 4


def test_a_cell_with_an_error_is_left_to_say_so_alone():
    cells = [{"tuning.claw.min": low} for low in (1, 2, 5000, 3)]
    assert sorted(pet_model.prepare_together(read_document("cat"), cells)) == [0, 1, 3]
    with pytest.raises(ScenarioError, match="minimum above its maximum"):
        pet_model.prepare(read_document("cat"), cells[2])


@pytest.mark.parametrize("family", generated.SUMMONS)
@pytest.mark.slow
def test_summons_come_out_as_they_would_alone(family):
    document = read_document({"pet": {"family": family}, "fight": {"length_s": 200}})
    variants = [
        {
            **{f"owner.{stat}": 1000 + 700 * step for stat in ("attack_power", "spell_power", "strength")},
            "owner.haste_pct": 5 + 2.5 * step,
            "tuning.fire_nova.repeat_max_s": 15 + step,
            "tuning.fire_nova.cast_s": 2 + step / 10,
            "tuning.bloodworms.proc_pct_per_rank": 3 + step,
        }
        for step in range(8)
    ]
    assert packed_together_and_checked(document, variants) == len(variants)
