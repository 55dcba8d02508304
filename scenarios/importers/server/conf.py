"""The settings of a worldserver.conf that bear on pets. Its database passwords are never kept."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from ...inputs.errors import ScenarioError, shown
from ...inputs.files import read_text
from ...inputs.names import folded
from ..world.rows import Key, Row
from ..world.settings import DEFAULTS

_LARGEST_SETTING = 10_000
_NAMES = {folded(name): name for name in DEFAULTS}


class Conf(NamedTuple):
    rows: dict[Key, Row]  # One for each setting that matters.
    notes: list[str]  # On the lines that look like such a setting, and that the server passes over.


def read_conf(path: Path) -> Conf:
    """Reads as the server's `Config.cpp` does: letter case counts, and of two equal keys the first wins."""
    rows: dict[Key, Row] = {}
    passed_over = {}
    has_settings = False
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        written, equals, text = (part.strip() for part in line.partition("="))
        if written.startswith(("#", "[", ";")):
            continue
        has_settings |= bool(equals)
        if (name := _NAMES.get(folded(re.split(r"[\s:]", written)[0]))) is None:
            continue
        if written != name or not equals:
            passed_over[name] = f"{path.name}:{number} does nothing, as the server reads only `{name} = VALUE`."
        elif (name,) in rows:
            passed_over[name] = f"{path.name}:{number} does nothing, as the server takes the first {name}."
        else:
            rows[name,] = {"name": name, "value": _number(text.replace('"', "").strip(), name, path)}
    if not has_settings:
        raise ScenarioError("", "holds no line such as Rate.Focus = 1; name a worldserver.conf.", str(path))
    return Conf(rows, list(passed_over.values()))


def _number(text: str, name: str, path: Path) -> float:
    try:
        value = float({"true": "1", "false": "0"}.get(text.lower(), text))
    except ValueError:
        value = math.nan
    if not 0 <= value <= _LARGEST_SETTING:
        wanted = f"a number from 0 to {_LARGEST_SETTING:,}, with a point for decimals and nothing after it"
        raise ScenarioError(name, f"should be {wanted}, not {shown(text)}.", str(path))
    return value
