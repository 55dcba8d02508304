"""Auras from the scenario's lists, events and talents: each acts when it is up, and only then."""

import random

import generated
import pytest
from helpers import CORE_MIDPOINTS, EXAMPLE, GAME, NO_CLAW, NO_RAKE, aura_changes, events, hits, load, run, uses

import petbalance
from petbalance.scenarios.game.catalog import Catalog

DERIVED = {"pet.attack_power": None, "owner.ranged_attack_power": 5000}
STABLE = {"stable.Rex": {"family": "wolf", "buffs": ["battle_shout"]}}
SWAP = [{"at_s": 2, "rest_s": 4}, {"at_s": 3, "swap": "Rex"}]


def damage(*changes):
    return run(*changes, timelines=64).timelines["pet_dps"].tolist()


def notes(*changes):
    return " ".join(run(*changes, timelines=1).provenance.notes)


@pytest.mark.parametrize(
    ("name", "setting", "before"),
    [
        ("battle_shout", {"pet.buffs": ["battle_shout"]}, []),
        ("rampage", {"pet.buffs": ["rampage"], "pet.crit_pct": 10}, []),
        ("trueshot_aura", {"pet.buffs": ["trueshot_aura"], **DERIVED}, []),
        ("furious_howl", {"pet.buffs": ["furious_howl"], **DERIVED}, []),
        ("sunder_armor", {"target.debuffs": ["sunder_armor"]}, []),
        ("battle_shout", STABLE, SWAP),
        ("battle_shout", {"pet.buffs": ["battle_shout"]}, [{"at_s": 2, "apply": "battle_shout", "duration_s": 1}]),
        (
            "curse_of_the_elements",
            {"target.debuffs": ["curse_of_the_elements"], "target.resistance": 150, "pet.family": "wind_serpent"},
            [],
        ),
    ],
)
def test_a_dispel_after_the_last_hit_changes_nothing(name, setting, before):
    setting = setting | {"fight.length_s": 30.2}
    dispelled = {"events": [*before, {"at_s": 30.2, "dispel": name}]}
    assert damage(setting, dispelled) == pytest.approx(damage(setting, {"events": before}), rel=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(60))
def test_an_event_after_the_fight_changes_nothing(number):
    scenario, rng = generated.scenario(number), random.Random(number)
    catalog = Catalog(GAME)
    auras = [name for name in catalog.spells.rows if catalog.spell(name, 1).has_aura]
    room = 2 if scenario["owner"].get("rotation") else 4  # A hunter's own auras nearly fill the kernel.
    late = [{"apply": name} for name in rng.sample(auras, 4)[:room]]
    late += [{"dispel": name} for name in (*scenario["pet"]["buffs"], *scenario["target"]["debuffs"])]
    extended = scenario | {"events": [*scenario["events"], *({"at_s": 1000, **event} for event in late)]}
    with_late, without = (petbalance.simulate(each, timelines=64).mean for each in (extended, scenario))
    # A stat that may change is worked out in 32 bits, which can move a hit by its last rounding.
    assert with_late == pytest.approx(without, rel=0.002)


def test_a_dispel_takes_a_buff_out_of_the_given_total():
    setting = {"pet.buffs": ["battle_shout"], "events": [{"at_s": 1, "dispel": "battle_shout"}]}
    first, second = hits(events(setting), "melee")[:2]
    assert (first, second) == (283, hits(events({"pet.attack_power": 2000 - 550}), "melee")[0])


def test_applying_a_procs_aura_does_not_teach_the_proc():
    log = events({"pet.crit_pct": 100, "events": [{"at_s": 11, "apply": "frenzy"}]})
    assert aura_changes(log, "frenzy") == [(11, 1), (19, 0)]


def test_an_event_applies_and_dispels_what_an_aura_brings():
    applied = events({"events": [{"at_s": 3, "apply": "improved_faerie_fire", "duration_s": 4}]})
    assert aura_changes(applied, "faerie_fire") == [(3, 1), (7, 0)]
    lasting = {"target.debuffs": ["improved_faerie_fire"], "events": [{"at_s": 1, "dispel": "improved_faerie_fire"}]}
    first, second = hits(events(lasting), "melee")[:2]
    assert first > second == 283


def test_a_timed_judgement_gives_the_hunter_mana_only_while_it_is_up():
    def owner_dps(*moments):
        setting = {"owner.mana": 3000, "target.debuffs": [], "events": list(moments)}
        return petbalance.simulate("hunter-bm", timelines=64, overrides=setting).timelines["owner_dps"].mean()

    judged = {"apply": "judgement_of_wisdom", "duration_s": 300}
    assert owner_dps(judged | {"at_s": 300}) == owner_dps() < owner_dps(judged)


def test_explain_counts_a_lasting_sunder_in_full_though_it_ramps():
    setting = {"rules": "classic", "target.debuffs": ["sunder_armor", "faerie_fire"]}
    ledger = petbalance.explain(EXAMPLE, "claw", overrides=setting)
    assert ledger.query("step == 'Armor'")["operation"].tolist() == ["× 0.653162"]


@pytest.mark.parametrize(
    ("family", "talent", "rank", "factor"),
    [("ghoul", "abominations_might", 1, 1.05), ("spirit_wolf", "unleashed_rage", 2, 1.07)],
)
def test_a_talents_aura_has_the_talents_rank(family, talent, rank, factor):
    takes_buffs = {"switches.refused_buffs": "classic"}
    plain, talented = (
        load({"pet": {"family": family}, "owner": {"talents": talents}}, takes_buffs).pet.stats.attack_power.value
        for talents in ({}, {talent: rank})
    )
    assert talented == pytest.approx(factor * plain)


def test_a_totems_talent_is_no_totem():
    setup = load({"pet": {"family": "spirit_wolf"}, "owner": {"talents": {"improved_windfury_totem": 2}}})
    assert setup.pet.stats.swing_interval_ms.value == 1500


def test_demonic_pact_waits_for_a_crit():
    imp = {"pet.family": "imp", "pet.autocast": None, "owner.spell_power": 3000, "owner.talents": {"demonic_pact": 1}}
    never = {"pet.crit_pct": 0}
    assert damage(imp, never) == damage(imp, never, {"owner.talents": {"demonic_pact": 0}})
    first, second = hits(events(imp, {"pet.crit_pct": 100, "target.level": 80}), "firebolt")[:2]
    assert second - first == pytest.approx(1.5 * 0.714 * 0.02 * 3000, abs=2)


def test_spell_ids_name_a_talent_and_a_buffs_rank():
    assert load("cat", {"owner.talents": {"53270": 1}}).pet.spellbook.owner_build == {"beast_mastery": 1}
    swings = [hits(events({"pet.buffs": [buff], "target.armor": 0}), "melee")[0] for buff in (75593, 75447)]
    assert swings == [484, 494]


def test_a_fully_absorbed_sting_still_lowers_armor():
    log = events(CORE_MIDPOINTS, {"pet.family": "wasp", "events": [{"shield": 1e6}]})
    assert aura_changes(log, "sting")[0] == (uses(log, "sting")["time_s"].iloc[0], 1)


@pytest.mark.parametrize(("rest_s", "swing"), [(8, 283), (9, 424)])
def test_prowl_is_ready_ten_seconds_after_it_ended(rest_s, swing):
    log = events({"pet.autocast.prowl": True, "events": [{"at_s": 1, "rest_s": rest_s}]}, NO_RAKE, NO_CLAW)
    assert hits(log, "melee")[:2] == [424, swing]


def test_a_talents_name_times_the_command_that_it_brings():
    setting = {"pet.family": "felguard", "owner.talents": {"demonic_empowerment": 1}}
    log = events(setting, {"cooldowns.demonic_empowerment": 12})
    assert aura_changes(log, "felguard_empowerment")[0] == (12, 1)


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ({"cooldowns.bloodlust": 5}, "cooldowns.bloodlust does nothing"),
        ({"pet.ranks.bite": 2}, "pet.ranks.bite does nothing"),
        ({"pet.autocast.bite": False}, "pet.autocast.bite does nothing"),
        ({"builds.ferocity": {"thunderstomp": 1}}, "of another tree: thunderstomp"),
        ({"cooldowns.kill_command": 0, "tuning.kill_command.stacks": 5}, "holds 3 of the 5 stacks"),
        ({"pet.buffs": ["rampage"], "events": [{"apply": "rampage"}]}, "events.0 does nothing"),
        ({"tuning.bite.max": 500, "tuning.claw.max": 500}, "without this tuning: bite.max."),
        ({"rules": "classic", "tuning.rules.miss_pct": 9}, "without this tuning: rules.miss_pct."),
        ({"rules": "classic", "incoming": [{"damage": 1}]}, "Set owner.stamina"),
        (
            {"pet.family": "wind_serpent", "target.resistance": 150, "events": [{"apply": "curse_of_the_elements"}]},
            "changes to the target's resistance",
        ),
    ],
)
def test_what_cannot_act_is_said(setting, said):
    assert said in notes(setting) and said not in notes()


def test_only_abilities_with_both_coefficients_gain_from_spell_power_under_simplified():
    def hit(family, name, power):
        return hits(events({"pet.family": family, "pet.spell_power": power}), name)[0]

    assert hit("hyena", "tendon_rip", 600) == hit("hyena", "tendon_rip", 0)
    assert hit("boar", "gore", 600) > hit("boar", "gore", 0)
