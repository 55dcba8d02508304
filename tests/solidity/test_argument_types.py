"""Every argument of every public function, given something of the wrong type."""

import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest

import petbalance
from petbalance import ScenarioError, StorageError
from reports import synthetic

IMPORTING = Path(__file__).parents[1] / "importing"
CAT = {"pet": {"family": "cat"}, "fight": {"length_s": 10}}
FUNCTIONS = [name for name in petbalance.__all__ if name.islower()]
# Valid values for the arguments that a function needs.
NEEDED = {
    "scenario": CAT,
    "scenarios": CAT,
    "base": CAT,
    "config": "felhunter-vs-mage",
    "spec": "mage/fire",
    "export": IMPORTING / "geared.json",
    "slot": "head",
    "claims": "50 misses in 1,000",
    "grid": {"target.armor": [0]},
    "sources": "server.sql",
    "path": "out",
    "folder": "out",
    "log": "log.txt",
}


def call(name, **changes):
    function = getattr(petbalance, name)
    parameters = inspect.signature(function).parameters
    return function(**{key: value for key, value in NEEDED.items() if key in parameters} | changes)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_wrong_type_is_a_scenario_error_that_names_the_argument(name):
    function = getattr(petbalance, name)
    assert pickle.loads(pickle.dumps(function)) is function  # So that a process pool can call it.
    for argument in inspect.signature(function).parameters:
        for wrong in (object(), [object()], iter([object()]), {1.5j: 1}, b"cat"):
            with pytest.raises(ScenarioError, match=argument):
                call(name, **{argument: wrong})


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("simulate", {"scenario": None}, "scenario: should be text, a path or a mapping by name, not None."),
        ("simulate", {"overrides": "pet.level=70"}, "overrides: should be a mapping by name, not 'pet.level=70'."),
        ("simulate", {"overwrite": "no"}, "overwrite: should be True or False, not 'no'."),
        ("load", {"path": 5}, "path: should be text or a path, not 5."),
        ("gate", {"levels": ["top"]}, "levels: should be a list of which each item is a whole number, not ['top']."),
    ],
)
def test_the_error_says_what_would_do(name, changes, message):
    with pytest.raises(ScenarioError) as error:
        call(name, **changes)
    assert str(error.value) == message


def test_values_as_notebooks_have_them_are_taken():
    usual = petbalance.simulate(CAT, timelines=8, seed=3)
    assert petbalance.simulate(CAT, timelines=np.int64(8), seed="3", stream=None, overwrite=np.True_).mean == usual.mean
    assert petbalance.explain("cat", auras=iter(["kill_command"])).equals(
        petbalance.explain("cat", auras="kill_command")
    )


def test_a_misspelt_argument_stays_pythons_own_error():
    with pytest.raises(TypeError, match=r"simulate\(\) got an unexpected keyword argument 'timeline'"):
        petbalance.simulate(CAT, timeline=5)


def test_saving_needs_a_path():
    with pytest.raises(StorageError, match="Give a path"):
        synthetic.result(5).save(None)
