import os
import sys
import uuid
from contextlib import nullcontext

import pytest
from hypothesis import HealthCheck, settings

from petbalance.cli import main
from petbalance.scenarios.importers.sql import throwaway

_CHOSEN_SERVER = os.environ.get(throwaway.VARIABLE, "")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command in this process, and gives its exit status, output and errors."""

    def invoke(*arguments):
        monkeypatch.setattr(sys, "argv", ["petbalance", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code, *capsys.readouterr()

    return invoke


@pytest.fixture(autouse=True)
def _replay_alone(monkeypatch):
    """A test starts no database, whatever is installed, unless it asks for `database`."""
    monkeypatch.setenv(throwaway.VARIABLE, "none")


@pytest.fixture(autouse=True)
def _no_kept_items(monkeypatch, tmp_path_factory):
    """A test neither sees nor replaces the item table that its user has given."""
    folder = tmp_path_factory.getbasetemp() / "kept" / uuid.uuid4().hex
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))


@pytest.fixture(scope="session")
def _database_server():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(throwaway.VARIABLE, _CHOSEN_SERVER)
        program = throwaway.program()
    if program is None:
        pytest.skip("needs mysqld or mariadbd")
    with throwaway.started(program) as server:
        yield server


@pytest.fixture
def database(_database_server, _replay_alone, monkeypatch):
    """Lets a real database judge SQL. All tests share one throwaway server."""
    monkeypatch.setenv(throwaway.VARIABLE, _CHOSEN_SERVER)
    monkeypatch.setattr(throwaway, "started", lambda program: nullcontext(_database_server))
    return _database_server
