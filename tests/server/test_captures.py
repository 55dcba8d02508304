"""The `azerothcore` rules against figures that were recorded on a running server."""

import pytest
from server.captures import captures


@pytest.mark.parametrize("capture", list(captures()), ids=lambda capture: f"{capture.family}-{capture.subject}")
def test_a_capture_agrees_within_one(capture):
    assert capture.ours() == pytest.approx(capture.seen, abs=1)
