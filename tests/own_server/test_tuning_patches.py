"""A tuning file as a patch builds on the scenario's own tuning, from the command line, `solve` and the workbench."""

import json
import shlex
import tomllib

import pytest
from helpers import GAME

import petbalance
from petbalance.bench.choices import Choices
from petbalance.bench.library import Library
from petbalance.bench.questions import Questions
from petbalance.jobs.game import load_game
from petbalance.runtime import models
from petbalance.runtime.job import Context
from petbalance.scenarios.game.documents import read_scenario
from petbalance.scenarios.importers.server.own_tuning import OwnTuning

BONUS = "physical_damage_pct"
# The scenario, its own tuning, a patch, and the tuning that gives the same without a patch.
CASES = [
    ("cat", {"claw.max": 200}, {"claw.max": "*1.1"}, {"claw.max": 220}),
    ("cat", {"claw": {"max": "*2"}}, {"Claw.Max": "*1.1"}, {"claw.max": "*2.2"}),
    ("cat", {"claw.max": [200, 300]}, {"52472.rank_11.max": "*2"}, {"claw.max": 600}),
    ("cat", {"claw.rank_11.max": 200}, {"claw.max": "*1.1"}, {"claw.max": 220}),
    ("cat", {"claw.rank_11.max": "*2"}, {"claw.max": "*1.5"}, {"claw.max": "*3"}),
    ("cat", {"claw.rank_11.max": "*2"}, {"claw.max": 190}, {"claw.max": 190}),
    ("cat", {"claw.max": 200}, {"claw.max": "*3", "claw.rank_11.max": "*2"}, {"claw.max": 400}),
    ("cat", {"claw.max": 200}, {"claw.max": "table*2"}, {"claw.max": "*2"}),
    ("cat", {"rake.tick_max": 40}, {"rake.tick": "*2"}, {"rake.tick_min": "*2", "rake.tick_max": 80}),
    ("cat", {"rake.base_amounts": "*2"}, {"rake.base_amounts": "*1.5"}, {"rake.base_amounts": "*3"}),
    ("cat", {f"cat.{BONUS}": 20}, {f"hunter_pet.{BONUS}": "*2"}, {f"cat.{BONUS}": 40}),
    ("cat", {f"cat.{BONUS}": 20}, {f"hunter_pet.{BONUS}": 7}, {f"cat.{BONUS}": 7}),
    ("cat", {f"hunter_pet.{BONUS}": 20}, {f"cat.{BONUS}": "*2"}, {f"cat.{BONUS}": 40}),
    ("mage/fire", {"fireball.max": 2000}, {"fireball.max": "*1.1"}, {"fireball.max": 2200}),
    ("mage/fire", {"fireball.rank_16.max": "*2"}, {"fireball.max": "*2"}, {"fireball.max": "*4"}),
    ("felhunter-vs-cat", {"felhunter.healthy_pct": 20}, {"felhunter.healthy_pct": "*2"}, {"felhunter.healthy_pct": 40}),
]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def patch_of(tmp_path):
    def write(keys):
        (tmp_path / "patch.json").write_text(json.dumps(keys))
        return tmp_path / "patch.json"

    return write


def plan(scenario, patch=None, overrides=None):
    model = models.prepare(read_scenario(scenario, load_game(None, patch) if patch else GAME), overrides)
    return getattr(model, "setup", model).packed


@pytest.mark.parametrize(("base", "own", "patch", "expected"), CASES)
@pytest.mark.slow
def test_a_patch_builds_on_the_scenarios_tuning(patch_of, base, own, patch, expected):
    scenario = {"extends": base, "tuning": own}
    patched = plan(scenario, patch_of({"tuning": patch}))
    assert patched == plan({"extends": base, "tuning": expected}) != plan(scenario)

    overrides = {f"tuning.{key}": value for key, value in patch.items()}
    as_patch = OwnTuning(read_scenario(scenario, GAME)).patch_for(overrides)
    assert plan(scenario, patch_of(as_patch)) == plan(scenario, None, as_patch) == plan(scenario, None, overrides)


def test_two_patches_multiply(patch_of):
    patch = patch_of({"tuning": {"claw.max": "*2"}})
    assert plan("cat", [patch, patch]) == plan("cat", None, {"tuning.claw.max": "*4"})


@pytest.mark.slow
def test_the_file_that_solve_writes_gives_its_answer(patch_of):
    scenario = {"extends": "cat", "fight": {"length_s": 30}, "tuning": {"rake.base_amounts": "*1.4"}}
    goal = 1.05 * petbalance.simulate(scenario, timelines=128).mean
    found = petbalance.solve(scenario, knobs="rake.base_amounts", goal=goal, timelines=128)
    assert found.values
    assert plan(scenario, patch_of(tomllib.loads(found.to_toml()))) == plan(scenario, None, found.values)


@pytest.mark.slow
def test_the_workbenchs_files_and_command_give_the_pages_figures(patch_of, tmp_path, cli):
    own = {"claw.max": 200, "rake.rank_6.cost": 30}
    sweep = {"grid": {"pet.family": ["cat", "wolf"]}}
    scenario = {"extends": "cat", "timelines": 64, "tuning": own, "sweep": sweep}
    questions = Questions(Library(scenario, [], load_game(None, patch_of({"tuning": {"claw.max": "*1.5"}}))))
    choices = Choices(scenario="scenario", tuning={"claw.max": "*1.1", "rake.cost": 10})
    claw = questions.check(choices).catalog.spell("claw", 11)
    assert claw.max == 330

    (tmp_path / "tuning.toml").write_bytes(questions.tuning_file(choices))
    (tmp_path / "scenario.json").write_bytes(questions.scenario_file(choices))
    _, printed, _ = cli(*shlex.split(questions.commands(choices)[0])[1:], "--json")
    assert json.loads(printed)["pet_dps"]["mean"] == pytest.approx(questions.result(choices, Context()).mean)
    across, game = questions._across_levels(choices, None)
    assert read_scenario(across, game).data["tuning"]["claw.max"] == 330


def test_a_bare_name_is_the_pets_own_spell_to_a_patch_too(patch_of, tmp_path):
    ghoul = {"pet": {"family": "ghoul"}}
    tuned = ghoul | {"tuning": {"claw.weapon_pct": 200}}
    patch = patch_of({"tuning": {"ghoul.claw.weapon_pct": "*2"}})
    assert plan(tuned, patch) == plan(ghoul | {"tuning": {"claw.weapon_pct": 400}})

    elemental = {"pet": {"family": "greater_fire_elemental"}, "owner": {"spell_power": 2000}}
    tuned = elemental | {"tuning": {"fire_blast.sp_coefficient": 0.3}}
    (tmp_path / "blast.sql").write_text("REPLACE INTO spell_bonus_data VALUES (57984, 0.5, 0, 0, 0, '');")
    assert plan(tuned, tmp_path / "blast.sql") == plan(elemental | {"tuning": {"fire_blast.sp_coefficient": 0.5}})
