"""What is installed, and what pyproject.toml promises."""

import tomllib
from importlib import resources
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import petbalance

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
EXTRAS = SETTINGS["project"]["optional-dependencies"]


@pytest.mark.parametrize(("package", "folder"), SETTINGS["tool"]["setuptools"]["package-dir"].items())
def test_every_file_is_installed(package, folder):
    """A kind of data file that pyproject.toml does not name would drop out of the wheel unnoticed."""
    files = [file for file in (ROOT / folder).rglob("[!.]*") if file.is_file() and "__pycache__" not in file.parts]
    names = [file.relative_to(ROOT / folder) for file in files]
    assert names and [name for name in names if not (resources.files(package) / name).exists()] == []


@pytest.mark.parametrize("name", petbalance.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(petbalance, name).__doc__
    assert f"`{name}" in (ROOT / "docs" / "commands.md").read_text("utf-8")


def test_the_extra_all_has_every_extra_for_users():
    (everything,) = EXTRAS["all"]
    assert Requirement(everything).extras == EXTRAS.keys() - {"all", "test", "lint", "dev"}


def test_the_lock_file_meets_every_requirement():
    lines = (ROOT / "requirements-dev.txt").read_text("utf-8").splitlines()
    pins = [line.partition(" ;")[0].split("==") for line in lines if not line.startswith("#")]
    locked = dict(pins)  # Fails on any line but a pin, such as a registry's address or a path.
    written = [*SETTINGS["project"]["dependencies"], *(line for extra in EXTRAS.values() for line in extra)]
    unmet = []
    for requirement in map(Requirement, written):
        name = canonicalize_name(requirement.name)
        if name != "petbalance" and not (name in locked and locked[name] in requirement.specifier):
            unmet.append(str(requirement))
    assert unmet == [], "run .ci/lock"
