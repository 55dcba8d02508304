"""A subpackage or a data file that pyproject.toml does not name would drop out of the wheel unnoticed."""

from pathlib import Path

import pytest

import petbalance

ROOT = Path(__file__).parents[1]
INSTALLED = Path(petbalance.__file__).parent
FOLDERS = {"balance": "", "kernels": "kernels", "reports": "reports", "scenarios": "scenarios"}


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_file_is_installed(folder):
    files = [file for file in (ROOT / folder).rglob("[!.]*") if file.is_file() and "__pycache__" not in file.parts]
    names = [file.relative_to(ROOT / folder) for file in files]
    assert names and [name for name in names if not (INSTALLED / FOLDERS[folder] / name).exists()] == []


@pytest.mark.parametrize("name", petbalance.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(petbalance, name).__doc__
    assert f"`{name}" in (ROOT / "docs" / "commands.md").read_text("utf-8")
