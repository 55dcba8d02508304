"""What may name a rotation scenario: a spec, a preset, a file or a mapping."""

import os
from collections.abc import Mapping

from ..errors import ScenarioError, shown
from ..loading import PRESETS, Document, ScenarioLike, read_scenario
from ..names import folded

_FOLDER = PRESETS / "rotations"


def preset_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def read_rotation(source: ScenarioLike) -> Document:
    """Text that is neither a file's nor a preset's name is taken for a spec's, and checked with the scenario."""
    if not isinstance(source, Mapping | str | os.PathLike):
        raise ScenarioError("spec", f"should be a name such as mage/fire, a file or a mapping, not {shown(source)}.")
    if not isinstance(source, str) or os.path.isfile(os.path.expanduser(source)):
        return read_scenario(source)
    if source.lower().endswith((".toml", ".json")):
        return read_scenario(source)
    for name in preset_names():
        if folded(name) == folded(source.removeprefix("rotations/")):
            return read_scenario(_FOLDER / f"{name}.toml")._replace(source=name)
    return Document({"spec": source}, "", source)
