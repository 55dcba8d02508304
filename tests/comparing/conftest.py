import os
import subprocess

import pytest
from comparing.github_stand_in import StandIn


class Scratch:
    """A git repository."""

    def __init__(self, root):
        self.root = root
        root.mkdir()
        self.git("init", "-q")

    def git(self, *arguments):
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text, encoding="utf-8")

    def commit(self, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Change")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    scratch = Scratch(tmp_path / "dépôt of pets")
    monkeypatch.chdir(scratch.root)
    return scratch


@pytest.fixture
def github(tmp_path, monkeypatch):
    """Points the environment at a stand-in, and away from the real thing when the tests run on GitHub."""
    for name in [name for name in os.environ if name.startswith("GITHUB_")]:
        monkeypatch.delenv(name)
    with StandIn(tmp_path / "summary.md") as stand_in:
        for name, value in (stand_in.environment | {"no_proxy": "*"}).items():
            monkeypatch.setenv(name, value)
        yield stand_in
