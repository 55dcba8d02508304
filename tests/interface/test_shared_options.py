"""Options that belong together come together, and each command's function takes what the command does."""

import inspect

import pytest
import typer
from helpers import GAME

import petbalance
from petbalance.cli.commands import app
from petbalance.jobs import rankings

FUNCTIONS = {
    "run": "simulate",
    "sheet": "family_sheet",
    "list": "listing",
    "serve": "workbench",
    "report": "load",
    "weights": "stat_weights",
    "talents": "best_talents",
}
ARGUMENTS = {"--set": "overrides", "--target-error": "target_error"} | {
    f"--{name}": name for name in ("timelines", "seed", "threads", "estimator", "server", "patch", "spread")
}
BRINGS = {"--seed": "--threads", "--target-error": "--estimator", "--server": "--patch", "--out": "--overwrite"}
COMMANDS = typer.main.get_command(app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_its_function_share_their_options(name):
    options = {spelling for parameter in COMMANDS[name].params for spelling in parameter.opts}
    function = getattr(petbalance, FUNCTIONS.get(name, name.replace("-", "_")))
    parameters = inspect.signature(function).parameters
    assert options & ARGUMENTS.keys() == {option for option, argument in ARGUMENTS.items() if argument in parameters}
    assert [other for option, other in BRINGS.items() if option in options and other not in options] == []


def test_a_ranking_says_when_it_misses_a_target_error():
    ranking = petbalance.families("cat", target_error=0.001, timelines=32, overrides={"fight.length_s": 10})
    assert any("against a target of 0.001%" in note for note in ranking.notes)


def test_best_builds_do_not_replace_another_ranking_unasked(tmp_path):
    brief = {"scenario": "cat", "timelines": 32}
    plain, best = (
        rankings.plan(rankings.Request(of="families", best_builds=each, **brief), GAME) for each in (False, True)
    )
    plain.claim.write(tmp_path, {"families.json": b"{}"}, overwrite=False)
    with pytest.raises(petbalance.StorageError, match="another choice of builds"):
        best.claim.check(tmp_path, overwrite=False)
