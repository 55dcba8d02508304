"""The settings of a worldserver.conf that bear on pets. Its database passwords are never kept."""

import math
from pathlib import Path

from ...inputs.errors import ScenarioError, shown
from ...inputs.files import read_text
from ..world.rows import Key, Row
from ..world.settings import DEFAULTS

_LARGEST_SETTING = 10_000


def read_conf(path: Path) -> dict[Key, Row]:
    """A row for each setting that matters. Of two equal keys the first wins, as in the server's `Config.cpp`."""
    lines = [line.strip() for line in read_text(path).splitlines()]
    settings = [line.partition("=") for line in lines if "=" in line and not line.startswith(("#", "["))]
    if not settings:
        raise ScenarioError("", "holds no line such as Rate.Focus = 1; name a worldserver.conf.", str(path))
    rows: dict[Key, Row] = {}
    for written, _, text in settings:
        name = written.strip()
        if name in DEFAULTS and (name,) not in rows:
            rows[name,] = {"name": name, "value": _number(text.replace('"', "").strip(), name, path)}
    return rows


def _number(text: str, name: str, path: Path) -> float:
    try:
        value = float({"true": "1", "false": "0"}.get(text.lower(), text))
    except ValueError:
        value = math.nan
    if not 0 <= value <= _LARGEST_SETTING:
        raise ScenarioError(name, f"should be a number from 0 to {_LARGEST_SETTING:,}, not {shown(text)}.", str(path))
    return value
