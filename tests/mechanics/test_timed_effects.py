"""An effect does the same whether its aura is permanent, timed or a proc's, and ends with its aura."""

import pytest
from helpers import load
from kernels.test_against_reference import assert_agrees

import petbalance
from petbalance.runtime.pet_model import PetModel

SHORT = {"fight.length_s": 60, "fight.length_variation_s": 0, "seed": 3}
CAT = "cat", SHORT | {"pet.crit_pct": 50}
HUNTER = (
    "hunter-mm",
    SHORT | {"rules": "azerothcore", "owner.rotation": ["serpent_sting", "arcane_shot", "steady_shot"]},
)
THIRSTY = "hunter-mm", HUNTER[1] | {"owner.mana": 500}
GHOUL = {"pet": {"family": "ghoul"}, "owner": {"strength": 1500}}, SHORT
IMP = {"pet": {"family": "imp"}, "owner": {"spell_power": 2000}}, SHORT

EFFECTS = [
    (CAT, "crit_bonus_pct", 100),
    (CAT, "inheritance_pct", 100),
    (CAT, "inheritance_flat", 20),
    (CAT, "base_swing_haste_pct", 30),
    (CAT, "rake_cooldown_s", 10),
    (CAT, "cooldown_pct", 100),
    (CAT, "regeneration_pct", 100),
    (CAT, "regeneration_pct", -50),
    (GHOUL, "strength_inheritance_pct", 50),
    (GHOUL, "strength_inheritance_flat", 50),
    (IMP, "sp_coefficient_flat", 1),
    (HUNTER, "owner_crit_damage_pct", 50),
    (HUNTER, "owner_crit_bonus_pct", 100),
    (HUNTER, "owner_serpent_sting_extra_ticks", 10),
    (HUNTER, "owner_serpent_sting_ticks_crit", 1),
    (HUNTER, "owner_steady_shot_cooldown_s", 20),
    (THIRSTY, "owner_mana_per_5_s", 400),
]
# Resource that is not steady comes a little earlier in its instant, or in other portions.
ROUGH = ("regeneration_pct", "owner_mana_per_5_s")


def ways(setting, effect, amount):
    """The overrides for each way in which the effect can come."""
    aura = setting[1] | {"auras.mine": {effect: amount, "duration_s": 400}}
    listed = aura | {"pet.buffs": [*load(*setting).scenario.pet.buffs, "mine"]}
    return {
        "absent": setting[1] | {"events": []},
        "permanent": listed | {"events": []},
        "timed": aura | {"events": [{"apply": "mine"}]},
        "dispelled": listed | {"events": [{"dispel": "mine"}]},
        "proc": listed | {"auras.mine.applied_by": "swing", "auras.mine.duration_s": 3, "auras.mine.chance_pct": 40},
    }


@pytest.mark.parametrize(("setting", "effect", "amount"), EFFECTS, ids=[effect for _, effect, _ in EFFECTS])
@pytest.mark.slow
def test_an_effect_acts_while_its_aura_is_up(setting, effect, amount):
    column = "owner_dps" if effect.startswith("owner_") else "pet_dps"
    dps = {}
    for way, overrides in ways(setting, effect, amount).items():
        if way != "proc":
            dps[way] = PetModel.of(load(setting[0], overrides)).sample(1, 0, 64).columns[column].mean()
    worth = abs(dps["permanent"] - dps["absent"])
    slack = worth * (0.15 if effect in ROUGH else 0.01)
    assert worth > 0.002 * dps["absent"]
    assert dps["timed"] == pytest.approx(dps["permanent"], abs=slack)
    assert dps["dispelled"] == pytest.approx(dps["absent"], abs=slack)


@pytest.mark.slow
@pytest.mark.parametrize(("setting", "effect", "amount"), EFFECTS, ids=[effect for _, effect, _ in EFFECTS])
def test_the_kernel_agrees_with_the_plain_simulator_on_procs(setting, effect, amount):
    assert_agrees(load(setting[0], ways(setting, effect, amount)["proc"] | {"fight.length_s": 25}))


def test_explain_counts_a_timed_aura_in_the_size_of_a_crit():
    def crit(**auras):
        overrides = ways(CAT, "crit_bonus_pct", 100)["timed"]
        ledger = petbalance.explain("cat", "claw", overrides=overrides, auras=auras)
        return ledger.loc[ledger["step"] == "Crit", "operation"].item()

    assert (crit(), crit(mine=1)) == ("× 2", "× 3")
