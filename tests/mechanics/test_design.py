"""What a designer builds a family from: DoTs that stack, executes, its own procs, and the pet's priority list."""

import pytest
from helpers import CORE_MIDPOINTS, EXAMPLE, NO_CLAW, NO_RAKE, aura_changes, events, load, notes, ticks, times

import petbalance
from petbalance import ScenarioError

BLEED = {"max_stacks": 5, "ticks": 5, "tick_interval_s": 3, "tick_min": 100, "tick_max": 100, "bleed": True}
ON_SWINGS = {"auras.gash": BLEED | {"on": "target", "applied_by": "swing"}, "target.debuffs": ["gash"]}
BLOODLUST = {"events": [{"at_s": 11, "apply": "bloodlust", "duration_s": 5}]}
SWINGS_ONLY = CORE_MIDPOINTS | NO_RAKE | NO_CLAW


def with_ability(**row):
    """A family whose one ability is called `own`."""
    family = {"like": "cat", "abilities": ["own"], "also_knows": []}
    return CORE_MIDPOINTS | {"pet.family": "mine", "families.mine": family, "abilities.own": row}


def listing(*lines):
    return CORE_MIDPOINTS | {"cooldowns": {}, "pet.priority": lines}


def test_a_stacking_dot_multiplies_its_ticks_and_keeps_its_clock():
    log = ticks(events(SWINGS_ONLY, ON_SWINGS, {"fight.length_s": 300}), "gash")
    assert log["damage"].tolist()[:4] == [210, 315, 525, 525]  # 105 a stack, with a swing every 2 s.
    assert log["time_s"].tolist() == pytest.approx([0.001 + 3 * tick for tick in range(1, 100)])


def test_the_ledger_counts_a_dots_stacks():
    ledger = petbalance.explain(EXAMPLE, "gash", auras={"gash": 5}, overrides=SWINGS_ONLY | ON_SWINGS)
    assert ledger.loc[ledger["step"] == "Tick", "high"].tolist() == [525]


def test_stacks_fall_with_the_last_tick_and_start_again_from_one():
    log = events(with_ability(**BLEED, cooldown_s=2), {"fight.length_s": 40})
    assert aura_changes(log, "own")[:7] == [(0, 1), (2, 2), (4, 3), (6, 4), (8, 5), (23, 0), (23, 1)]
    assert ticks(log, "own")["time_s"].tolist()[:8] == [3, 6, 9, 12, 15, 18, 21, 26]


def test_a_line_can_keep_full_stacks_up():
    log = events(with_ability(**BLEED, cooldown_s=2), {"pet.priority": [{"cast": "own", "refresh": True}]})
    assert times(log, "own") == list(range(0, 31, 2))
    assert ticks(log, "own")["damage"].tolist()[-1] == 525


def test_the_tick_in_the_instant_of_expiry_has_the_stacks():
    log = events(with_ability(**BLEED, stacks=2, cooldown_s=100))
    assert ticks(log, "own")["damage"].tolist() == [210] * 5


def test_a_dispelled_stacking_dot_stops_ticking():
    log = events(with_ability(**BLEED, cooldown_s=100), {"events": [{"at_s": 13, "dispel": "own"}]})
    assert ticks(log, "own")["time_s"].tolist() == [3, 6, 9, 12]


def test_stacks_of_a_buff_do_not_multiply_the_same_abilitys_ticks():
    buffing = with_ability(**BLEED, cooldown_s=2, duration_s=60, crit_pct=1)
    assert set(ticks(events(buffing), "own")["damage"]) == {105}
    assert any("do not grow with its stacks" in note for note in notes(EXAMPLE, buffing))


@pytest.mark.parametrize(
    ("changes", "first_s"),
    [({}, 22.5), ({"fight.below_35_fraction": 0.8, "fight.below_20_fraction": 0.2}, 18), ({"rules": "classic"}, 22.5)],
)
def test_an_execute_takes_any_threshold(changes, first_s):
    execute = with_ability(min=1, max=1, cooldown_s=100, needs="below_25")
    assert times(events(execute, changes), "own") == [first_s]


def test_a_family_has_its_own_procs():
    frenzied = {
        "auras.rage": {"applied_by": "swing", "duration_s": 5, "haste_pct": 10},
        "families.mine": {"like": "cat", "passives": ["rage"]},
    }
    assert aura_changes(events(frenzied, {"pet.family": "mine"}), "rage")
    assert load(EXAMPLE, frenzied).packed == load(EXAMPLE).packed
    assert notes(EXAMPLE, frenzied) == notes(EXAMPLE)
    assert any("Nobody has Rage" in note for note in notes(EXAMPLE, frenzied | {"families.mine": {"like": "cat"}}))


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"applied_by": "swings", "duration_s": 5, "haste_pct": 10}, "No effect on this simulation: Rage"),
        ({"applied_on": "crit", "duration_s": 5, "haste_pct": 10}, "Rage cannot proc until applied_by"),
        (BLEED | {"applied_by": "swing", "duration_s": 12}, "its duration_s is not used"),
    ],
)
def test_a_proc_that_does_not_act_as_it_reads_is_named(row, said):
    own = {"auras.rage": row, "families.mine": {"like": "cat", "passives": ["rage"]}, "pet.family": "mine"}
    assert any(said in note for note in notes(EXAMPLE, own))


def test_a_list_replaces_the_random_choice():
    for timeline in range(8):
        log = events(listing("claw", "rake"), timeline=timeline)
        assert times(log, "claw")[:3] == [0, 1.5, 3]


def test_unlisted_abilities_follow_the_listed_ones():
    log = events(listing({"cast": "claw", "when": "target_has(rake) and time_s < 4"}))
    assert (times(log, "rake")[0], times(log, "claw")) == (0, [1.5, 3])


def test_a_line_can_pool_focus():
    log = events(listing({"cast": "claw", "when": "resource >= 80"}), NO_RAKE)
    assert log.loc[log["name"] == "claw", "resource"].min() >= 80 - 25
    assert len(times(log, "claw")) > 3


@pytest.mark.parametrize("rules", ["azerothcore", "classic"])
@pytest.mark.parametrize(
    ("line", "seconds"),
    [({"when": "has(bloodlust)"}, [11]), ({"at_s": [5, 150]}, [5, 150]), ({"at_s": [5, 20]}, [5, 65])],
)
def test_a_line_times_kill_command(rules, line, seconds):
    changes = listing({"cast": "kill_command", **line}) | BLOODLUST | {"rules": rules, "fight.length_s": 300}
    assert times(events(changes), "kill_command") == seconds


def test_listing_an_ability_switches_it_on():
    log = events(listing({"cast": "blood_fury", "when": "has(bloodlust)"}), BLOODLUST, {"owner.race": "orc"})
    assert times(log, "blood_fury") == [11]


def test_a_row_can_need_the_pets_own_dot():
    follow_up = with_ability(min=1, max=1, cooldown_s=4, needs="rake")
    follow_up["families.mine"]["abilities"] = ["own", "rake"]
    assert times(events(follow_up, {"cooldowns.rake": 20}), "own") == [20, 24, 28]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["claw", "claw"], "in the list twice"),
        (["bloodlust"], "neither a pet's ability nor a command"),
        (["steady_shot"], "owner.rotation"),
        (["clow"], "did you mean claw"),
        ([{"cast": "kill_command", "when": "resource > 50"}], "cannot wait for the pet's resource"),
        ([{"cast": "claw", "when": "has(below_100)"}], "below_1 to below_99"),
    ],
)
def test_a_line_that_cannot_be_played_is_refused(lines, said):
    with pytest.raises(ScenarioError, match=said) as refusal:
        load(EXAMPLE, listing(*lines))
    assert refusal.value.key.startswith("pet.priority")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("bite", "has no Bite"),
        ({"cast": "claw", "at_s": 31}, "after the fight has ended"),
        ({"cast": "claw", "targets_at_least": 2}, "never holds"),
        ({"cast": "claw", "when": "has(bloodlust)"}, "never up"),
    ],
)
def test_a_line_that_cannot_act_is_named(line, said):
    assert any(said in note for note in notes(EXAMPLE, listing(line)))


@pytest.mark.slow
def test_a_rotations_summon_stacks_its_dot():
    scenario = {"spec": "hunter/beast_mastery", "timelines": 5, "fight": {"length_s": 60}, "pet": {"family": "cat"}}

    def tick(stacks):
        tuning = {"rake.max_stacks": stacks, "rake.cooldown_s": 3}
        rake = petbalance.rotation(scenario | {"tuning": tuning}).abilities.loc["cat.rake"]
        return rake["tick_damage"] / rake["ticks"]

    assert 1.5 * tick(1) < tick(3) < 3.3 * tick(1)
