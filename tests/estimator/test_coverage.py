"""95% intervals cover, or are marked as unreliable. `benchmarks/precision.py --coverage` tries every preset."""

import numpy as np
import pytest
from helpers import load

import petbalance
from petbalance.reports.common.controls import controlled
from petbalance.reports.common.statistics import Z_95
from petbalance.runtime import precision
from petbalance.runtime.pet_model import PetModel

pytestmark = pytest.mark.slow

RUNS = 1000
TIMELINES = 128  # The fewest that are controlled, where the fit is at its worst.
RARE_PROC = {
    "fight": {"length_s": 20},
    "pet": {"family": "cat", "buffs": ["lucky"]},
    "auras": {"lucky": {"applied_by": "swing", "chance_pct": 0.5, "duration_s": 10, "damage_pct": 500}},
}


def sampled(scenario, overrides, timelines):
    """Timelines are independent, so one long sample is cut into many runs."""
    sample = PetModel.of(load(scenario, overrides)).with_luck().sample(1, 0, timelines)
    return sample.columns["pet_dps"], sample.luck


def by_run(values, luck, size=TIMELINES):
    runs = (slice(start, start + size) for start in range(0, len(values), size))
    return np.array([controlled(values[run], None if luck is None else luck[:, run]) for run in runs])


def covered(runs, truth):
    return np.abs(runs.mean(axis=1) - truth) <= Z_95 * runs.std(axis=1, ddof=1) / runs.shape[1] ** 0.5


def assert_covers(runs, truth):
    assert 0.935 <= covered(runs, truth).mean() <= 0.97


def test_means_and_paired_differences_cover():
    short = {"fight.length_s": 60, "fight.length_variation_s": 10}
    before, old_luck = sampled("bm-raid", short, RUNS * TIMELINES)
    after, new_luck = sampled("bm-raid", short | {"pet.crit_pct": 10}, RUNS * TIMELINES)
    old_runs = by_run(before, old_luck)
    truth = controlled(before, old_luck).mean()
    assert abs(truth - before.mean()) < 4 * before.std() / len(before) ** 0.5
    assert_covers(old_runs, truth)
    assert old_runs.var() < before.var() / 10

    change = controlled(after, new_luck).mean() - truth
    assert_covers(by_run(after, new_luck) - old_runs, change)

    old_luck[1] += 0.1 * old_luck[1].std()  # Too little for a run to notice.
    with pytest.raises(AssertionError):
        assert_covers(by_run(before, old_luck), truth)


@pytest.mark.parametrize("size", [30, 128, 512, 2048])
def test_a_rare_proc_covers_or_is_marked(size):
    values, luck = sampled(RARE_PROC, {}, 300 * size)
    truth = petbalance.simulate(RARE_PROC, timelines=300_000, estimator="controlled", seed=2).mean
    for_rare_procs = PetModel.of(load(RARE_PROC)).sample(1, 0, 64).timelines_for_rare_procs()
    for runs in (by_run(values, None, size), by_run(values, luck, size)):
        trusted = np.array([precision.trusted_count(run, for_rare_procs) <= size for run in runs])
        assert (trusted & ~covered(runs, truth)).mean() < 0.05 + 3 * (0.05 * 0.95 / len(runs)) ** 0.5
        assert trusted.mean() > 0.5 or size < 2048


def test_a_run_of_a_rare_proc_says_so_or_runs_more():
    for seed in range(8):  # Some of these see no proc at all.
        result = petbalance.simulate(RARE_PROC, timelines=30, seed=seed).to_dict()
        assert not result["reliable"]
        assert "unreliable" in result["notes"][0]
    loose = petbalance.simulate(RARE_PROC, target_error=50, estimator="plain")
    assert loose.reliable
    assert len(loose.timelines) > 400
    assert petbalance.simulate("cat", timelines=100).reliable
    cells = petbalance.sweep(RARE_PROC | {"sweep": {"grid": {"seed": [1]}}}, timelines=30).cells
    assert "unreliable" in cells["notes"][0]


@pytest.mark.parametrize(("chance_pct", "differs"), [(0.55, True), (0.50001, False)])
def test_a_comparison_in_which_few_timelines_differ_is_marked(chance_pct, differs):
    comparison = petbalance.compare(RARE_PROC, overrides={"auras.lucky.chance_pct": chance_pct}, timelines=1000)
    [row] = comparison.to_dict()["results"]
    assert bool(row["differing"]) == differs
    assert not row["reliable"]
    assert any("unreliable" in note for note in comparison.context.notes)
    assert petbalance.compare(RARE_PROC, timelines=30).results["reliable"].all()


@pytest.mark.parametrize(
    ("analysis", "arguments", "subject"),
    [
        ("stat_weights", {"stats": ["pet.attack_power"]}, "interval of pet.attack_power"),
        ("best_talents", {}, "interval of "),
        ("sensitivity", {"ranges": {"target.armor": (0, 9000), "pet.crit_pct": (0, 9)}, "samples": 16}, "64 of 64"),
    ],
)
def test_an_analysis_of_a_rare_proc_is_marked(analysis, arguments, subject):
    def doubts(chance_pct):
        overrides = {"auras.lucky.chance_pct": chance_pct, "auras.lucky.damage_pct": 5, "pet.level": 20}
        result = getattr(petbalance, analysis)(RARE_PROC, overrides=overrides, timelines=100, **arguments)
        return [note for note in result.to_dict()["notes"] if "unreliable" in note]

    [note] = doubts(chance_pct=0.05)
    assert subject in note
    assert not doubts(chance_pct=100)
