"""Families, talents and their procs."""

from itertools import pairwise

import pytest
from helpers import (
    CORE_MIDPOINTS,
    GAME,
    NO_CLAW,
    NO_RAKE,
    assert_share,
    aura_changes,
    events,
    hits,
    load,
    notes,
    run,
    ticks,
    times,
    uses,
)

from petbalance import ScenarioError
from petbalance.kernels.timeline import run_batch
from petbalance.runtime import engine
from petbalance.scenarios.game.catalog import Catalog

CATALOG = Catalog(GAME)
HUNTER_PETS = [name for name in CATALOG.family_names() if CATALOG.family(name, "").tree]
ALWAYS_CRITS = {"pet.crit_pct": 100, "target.level": 80}


def test_there_are_32_families():
    assert len(HUNTER_PETS) == 32
    with pytest.raises(ScenarioError, match="not tameable"):
        load({"pet": {"family": "Remote Control"}})


@pytest.mark.slow
@pytest.mark.parametrize("family", HUNTER_PETS)
def test_every_family_runs_at_every_level_under_every_rule_set(family):
    for rules in ("azerothcore", "simplified", "classic"):
        for level in range(1, 81):
            setup = load({"rules": rules, "fight": {"length_s": 20}, "pet": {"family": family, "level": level}})
            assert run_batch(engine.plan_of(setup.packed), 1, 0, 4).damage.sum(axis=0).min() > 0


@pytest.mark.parametrize("family", HUNTER_PETS)
@pytest.mark.slow
def test_every_special_is_cast_in_the_core(family):
    special = CATALOG.family(family, "").abilities[0]
    assert run({"rules": "azerothcore", "pet.family": family}, timelines=64).abilities.loc[special, "casts"] > 0


def test_a_calculator_string_equals_its_names():
    digits = {"owner.talents": "51200201505112243130531351-005305101", "pet.talents": "2100013030003010122"}
    setup = load("cat", digits)
    named = {"owner.talents": setup.pet.spellbook.owner_build, "pet.talents": setup.pet.spellbook.pet_build}
    assert named["owner.talents"]["bestial_wrath"] == 1 and named["pet.talents"]["wild_hunt"] == 2
    assert load("cat", named).packed == setup.packed
    assert not any("Illegal" in note.text for note in setup.notes)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"pet.talents.wild_hunt": 2}, "Wild Hunt needs 15 points in lower tiers, which have 0"),
        ({"pet.talents.call_of_the_wild": 1}, "needs Spiders Bite 3"),
        ({"pet.talents.thunderstomp": 1}, "cannot learn Thunderstomp"),
        ({"pet.talents.cobra_reflexes": 2, "pet.level": 23}, "spends 2 points of 1"),
        ({"owner.talents.frenzy": 4}, "Frenzy needs Ferocity 5"),
        ({"pet.family": "devilsaur"}, "exotic"),
    ],
)
def test_an_illegal_build_runs_and_says_why(changes, reason):
    assert any(note.startswith("Illegal") and reason in note for note in run(changes, timelines=1).provenance.notes)


@pytest.mark.parametrize(
    ("changes", "cure"),
    [
        ({"pet.talents.spiked_colar": 1}, "did you mean spiked_collar"),
        ({"pet.talents.spiked_collar": 4}, "has 3 ranks"),
        ({"owner.talents.rabid": 1}, "move it to pet.talents"),
        ({"pet.talents": "1" * 25}, "longer than"),
        ({"owner.glyphs": ["bestial_wrat"]}, "did you mean bestial_wrath"),
        ({"owner.race": "ork"}, "did you mean orc"),
        ({"pet.ranks.claw": 11, "pet.level": 70}, "up to rank 9"),
    ],
)
def test_a_mistake_in_a_build_is_an_error(changes, cure):
    with pytest.raises(ScenarioError, match=cure):
        load("cat", changes)


def test_talents_with_no_effect_are_listed():
    chosen = {"owner.talents": {"thick_hide": 2, "ferocity": 1, "go_for_the_throat": 1}, "owner.glyphs": "steady_shot"}
    assert "No effect on this simulation: Thick Hide, Go for the Throat, Glyph of Steady Shot." in notes("cat", chosen)


def test_a_known_rank_may_lag_behind_the_level():
    assert hits(events({"pet.ranks.claw": 9, "pet.attack_power": 0, "target.armor": 0}), "claw")[0] == int(65 * 1.05)


def test_rabid_stacks_on_half_of_the_swings_and_ends_with_its_window():
    rabid = {"pet.talents.rabid": 1, "fight.length_s": 30}
    changes = aura_changes(events(rabid), "rabid_power")
    assert changes[-1] == (20, 0) and max(stacks for _, stacks in changes) <= 5
    assert_share(run(rabid, {"fight.length_s": 1}, timelines=9000).auras.loc["rabid_power", "uptime_s"], 1, 0.5, 9000)


def test_culling_the_herd_needs_a_focus_dump_crit():
    talent = {"pet.talents.culling_the_herd": 3}
    assert aura_changes(events(talent, ALWAYS_CRITS, NO_CLAW), "culling_the_herd") == []
    assert hits(events(talent, ALWAYS_CRITS, NO_RAKE, {"target.armor": 0}), "claw")[:2] == [
        594,
        2 * int(283 * 1.05 * 1.03),
    ]


def test_feeding_frenzy_starts_at_the_next_check():
    frenzy = {"pet.talents.feeding_frenzy": 2, "fight.below_35_fraction": 0.5}
    assert aura_changes(events(frenzy), "below_35") == [(16, 1)]
    assert aura_changes(events(frenzy, {"switches.execute_check": "classic"}), "below_35") == [(15, 1)]
    assert hits(events(frenzy, {"target.armor": 0}), "melee")[7:9] == [480, 556]


def test_owner_crits_feed_focus_and_cobra_strikes():
    owner = {"owner.ranged_crits_per_s": 0.5, "owner.talents": {"go_for_the_throat": 1}, "fight.length_s": 3000}
    wasted = run(owner, NO_RAKE, NO_CLAW).timelines["resource_wasted"]
    # A renewal process with uniform gaps has 1,500 - 1/3 events in this time.
    assert abs(wasted.mean() - 750 * 24 - 25 * (1500 - 1 / 3)) < 4 * wasted.sem()
    log = events(owner, NO_RAKE, {"owner.talents": {"cobra_strikes": 3}, "fight.length_s": 300})
    up = log["stacks"].where(log["name"] == "cobra_strikes").ffill().fillna(0) > 0
    claws = uses(log, "claw")
    assert (claws["outcome"] == "crit").tolist() == up[claws.index].tolist() and up.any()


def test_a_proc_keeps_its_internal_cooldown():
    log = events({"pet.buffs": ["hunter_t9_4pc"], "owner.ranged_hits_per_s": 5, "fight.length_s": 200})
    gains = [time_s for time_s, stacks in aura_changes(log, "hunter_t9_4pc") if stacks]
    assert len(gains) == 5 and all(45 <= later - earlier < 50 for earlier, later in pairwise(gains))


def test_wolverine_bite_needs_a_crit_and_cannot_be_dodged():
    cunning = {"rules": "azerothcore", "pet.family": "spider", "pet.talents.wolverine_bite": 1, "target.armor": 0}
    assert times(events(cunning), "wolverine_bite") == []
    row = run(cunning, {"pet.crit_pct": 30}).abilities.loc["wolverine_bite"]
    assert row["casts"] > 1 and row["dodges"] == 0 < row["misses"]
    assert set(hits(events(CORE_MIDPOINTS, cunning, ALWAYS_CRITS), "wolverine_bite")) == {2 * int(405 * 1.05)}


def test_area_abilities_reach_every_target():
    pack = {"target.count": 4, "target.level": 80}
    stomps = uses(events(pack, {"pet.family": "turtle", "pet.talents.thunderstomp": 1}), "thunderstomp")
    assert stomps[["target", "damage"]][:4].to_numpy().tolist() == [[target, 162 + 140] for target in range(4)]
    assert set(ticks(events(pack, {"pet.family": "sporebat"}), "spore_cloud")["target"]) == {0, 1, 2, 3}
    assert set(uses(events(pack), "claw")["target"]) == {0}


def test_a_debuff_that_someone_else_keeps_up_is_not_cast():
    wasp = {"pet.family": "wasp", "pet.autocast.smack": False}
    assert times(events(wasp), "sting") == [0, 20]
    assert times(events(wasp, {"target.debuffs": ["sting"]}), "sting") == []


def test_racials_and_groups():
    bare = {"target.armor": 0, "pet.buffs": ["sanctified_retribution", "arcane_empowerment"]}
    assert hits(events(bare, {"owner.race": "Orc", "owner.talents.ferocious_inspiration": 3}), "melee")[0] == int(
        480 * 1.05 * 1.03
    )
    assert times(events({"owner.race": "orc"}), "blood_fury") == []
    assert times(events({"owner.race": "orc", "cooldowns.blood_fury": 3}), "blood_fury") == [3]


def test_a_scenario_defines_its_own_family_and_extends_another(tmp_path):
    (tmp_path / "base.toml").write_text(
        'extends = "cat"\npet.family = "panther"\nfamilies.panther = {like = "cat", abilities = ["pounce"]}\n'
        "abilities.pounce = {cooldown_s = 8, min = 200, max = 200, duration_s = 4, melee_haste_pct = 50}\n"
    )
    (tmp_path / "child.toml").write_text(
        'extends = "base.toml"\nrules = "simplified"\nabilities.pounce.cooldown_s = 20'
    )
    setup = load(tmp_path / "child.toml")
    assert setup.scenario.owner.ranged_attack_power == 5000
    log = events(setup.scenario.document(), {"pet.crit_pct": 0, "target.armor": 0, "cooldowns.kill_command": "never"})
    assert (times(log, "pounce"), hits(log, "pounce")) == ([0, 20], [210, 210])
    assert times(log, "melee")[:2] == [0, 1.333]
    (tmp_path / "base.toml").write_text('extends = "child.toml"')
    with pytest.raises(ScenarioError, match="circle"):
        load(tmp_path / "child.toml")
