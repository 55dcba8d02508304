"""The `when` of a hunter's priority line: what it packs to, what it does in a fight, and what is refused."""

import pytest
from helpers import CORE_MIDPOINTS, EXAMPLE, events, load, notes, times

from petbalance import ScenarioError

OWNER = {"ranged_attack_power": 2800, "weapon_min": 400, "weapon_max": 600, "mana": 10_000}
# One stack from 3 s, two from 6 s and three from 9 s, until 14 s. The fight lasts 30 s.
CHARM = {
    "auras": {"charm": {"max_stacks": 3, "duration_s": 5, "owner_crit_pct": 1}},
    "events": [{"at_s": at_s, "apply": "charm"} for at_s in (3, 6, 9)],
}
# It is free and off the global cooldown, so it is cast each second for as long as its line holds.
PROBE = {"abilities": {"probe": {"kind": "owner_ability", "cooldown_s": 1}}}


def hunter(*rotation):
    return CORE_MIDPOINTS | CHARM | PROBE | {"owner": {**OWNER, "rotation": rotation}}


def probing(when):
    return hunter({"cast": "probe", "when": when})


@pytest.mark.parametrize(
    ("keys", "when"),
    [
        ({"after_s": 4}, "time_s >= 4"),
        ({"time_left_above_s": 6}, "6 <= time_left_s"),
        ({"mana_above_pct": 30, "mana_below_pct": 80}, "30 <= resource_pct < 80"),
        ({"mana_above_pct": 25}, "resource >= 2500"),
        ({"if_up": "charm", "unless_up": "below_20"}, "has(charm) and not target_health_pct < 20"),
        ({"targets_at_least": 2}, "engaged_targets >= 2"),
    ],
)
def test_the_keys_and_the_text_are_one_language(keys, when):
    by_keys = load(EXAMPLE, hunter({"cast": "probe", **keys})).packed
    assert load(EXAMPLE, probing(when)).packed == by_keys
    assert load(EXAMPLE, hunter("probe")).packed != by_keys


@pytest.mark.parametrize(
    ("when", "seconds"),
    [
        ("has(charm)", range(3, 14)),
        ("stacks(charm) >= 2", range(6, 14)),
        ("stacks(charm) > 2", range(9, 14)),
        ("stacks(charm) == 2", range(6, 9)),
        ("has(charm) and stacks(charm) != 2", [3, 4, 5, *range(9, 14)]),
        ("0 < stacks(charm) <= 1", range(3, 6)),
        ("stacks(charm) == 3 or target_health_pct < 20", [*range(9, 14), *range(24, 30)]),
        ("target_health_pct >= 20 and time_s >= 21", range(21, 24)),
        ("time_s > 27", [27.001, 28.001, 29.001]),
        ("resource_pct >= 100 and time_left_s >= 28", range(3)),
        ("resource_pct <= 100 and time_left_s > 28", range(2)),
        ("time_s < 3 or time_s >= 28", [0, 1, 2, 28, 29]),
        ("time_s <= 3", range(4)),
        ("time_left_s <= 3", range(27, 30)),
        ("has(charm) or time_left_s > 28", [0, 1, *range(3, 14)]),
        ("time_left_s < 100", range(30)),
        ("40 <= target_health_pct < 60", range(12, 18)),
        ("resource_pct > 100", []),
        ("resource_pct < 100", []),
    ],
)
def test_a_line_is_cast_while_its_condition_holds(when, seconds):
    assert [time_s for time_s in times(events(probing(when)), "probe") if time_s < 30] == list(seconds)


def test_a_dot_counts_as_one_stack_however_many_ticks_it_has_left():
    line = {"cast": "probe", "when": "target_stacks(serpent_sting) == 1"}
    log = events(hunter({"cast": "serpent_sting", "after_s": 20}, line))
    assert times(log, "probe")[:3] == [20, 21, 22]


@pytest.mark.parametrize(
    ("when", "named"),
    [
        ("combo_points > 2", "combo_points"),
        ("time_s == 40", "time_s == 40"),
        ("resource == 5", "resource == 5"),
        ("target_health_pct != 25", "target_health_pct != 25"),
        ("has(charm) or resource > 5", "resource"),
        ("stacks(charm) > resource", "stacks with resource"),
        ("stacks(charm, frenzy) > 1", "one aura"),
        ("has(charn)", "charn"),
    ],
)
def test_what_the_kernel_cannot_test_is_refused_by_name(when, named):
    with pytest.raises(ScenarioError, match=named) as refusal:
        load(EXAMPLE, probing(when))
    assert refusal.value.key == "owner.rotation.0.when"


def test_a_condition_that_cannot_hold_is_named():
    assert any("Bloodlust, which is never up" in note for note in notes(EXAMPLE, probing("has(bloodlust)")))
    assert any("0.when never holds" in note for note in notes(EXAMPLE, probing("engaged_targets > 1")))
