import sys

import pytest
from hypothesis import HealthCheck, settings

from petbalance.cli import main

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
