"""The `azerothcore` rules against figures that were recorded on a running server."""

import pytest
from helpers import GAME
from server.captures import captures


@pytest.mark.parametrize("capture", list(captures()), ids=lambda capture: f"{capture.family}-{capture.subject}")
def test_a_capture_agrees_within_one(capture):
    if capture.family not in GAME.families.rows:
        pytest.skip(f"there is no {capture.family} row")
    assert capture.ours() == pytest.approx(capture.seen, abs=1)
