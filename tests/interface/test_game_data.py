"""The game is a value: two games stand side by side, and neither changes the other."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import GAME

from petbalance.jobs import run
from petbalance.jobs.rotation import rotation_job
from petbalance.runtime.job import execute
from petbalance.scenarios.inputs.errors import ScenarioError

STRONG_CLAW = GAME.overlay({"spells": {"claw": {"ap_coefficient": 0.5}}})
CAT_IN_ROTATION = {"spec": "hunter/survival", "pet": {"family": "cat"}, "fight": {"length_s": 30}}


def pet_dps(game, tuning=None):
    """A Cat's, in a pet scenario and in a rotation."""
    overrides = {"tuning": tuning or {}}
    alone = execute(run.plan(run.Request(scenario="cat", timelines=64, threads=1, overrides=overrides), game))
    request = rotation_job.Request(spec=CAT_IN_ROTATION, timelines=2, threads=1, overrides=overrides)
    return alone.mean, execute(rotation_job.plan(request, game)).to_dict()["pet_dps"]["mean"]


@pytest.mark.slow
def test_two_games_run_at_once_and_each_gives_its_own_results():
    together = threading.Barrier(2)

    def in_step(game):
        results = set()
        for _ in range(3):
            together.wait(timeout=120)
            results.add(pet_dps(game))
        return results

    with ThreadPoolExecutor(2) as pool:
        stock, strong = pool.map(in_step, (GAME, STRONG_CLAW))
    assert stock == {pet_dps(GAME)}
    assert strong == {pet_dps(GAME, {"claw.ap_coefficient": 0.5})}
    assert all(more > less for more, less in zip(*strong, *stock, strict=True))


def test_a_game_has_its_own_digest_and_cannot_be_changed_in_place():
    assert STRONG_CLAW.digest != GAME.digest
    with pytest.raises(TypeError):
        GAME.table("spells")["claw"]["cost"] = 1


def test_an_overlay_names_a_spell_by_the_id_of_any_rank():
    assert GAME.overlay({"spells": {16827: {"ap_coefficient": 0.5}}}) == STRONG_CLAW
    with pytest.raises(ScenarioError, match="no spell has the id"):
        GAME.overlay({"spells": {1: {"cost": 1}}})
