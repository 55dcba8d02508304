"""The `azerothcore` rules against figures that were recorded on a running server."""

from pathlib import Path

import pytest
from server.captures import captures, table


@pytest.mark.parametrize("capture", list(captures()), ids=lambda capture: f"{capture.family}-{capture.subject}")
def test_a_capture_agrees_within_one(capture):
    assert capture.ours() == pytest.approx(capture.seen, abs=1)


def test_the_manual_shows_the_captures():
    assert table() in (Path(__file__).parents[2] / "docs" / "agreement.md").read_text("utf-8")
