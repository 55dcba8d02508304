"""What may name a rotation scenario: a spec, a preset, a file or a mapping."""

import os
from collections.abc import Mapping

from ..game.database import GameData
from ..game.documents import SUFFIXES, Document, ScenarioLike, new_document, presets, read_scenario
from ..inputs.errors import ScenarioError, shown
from ..inputs.names import folded


def read_rotation(source: ScenarioLike, game: GameData) -> Document:
    """Reads a rotation scenario. Text that names no file or preset is taken for a spec, and checked later."""
    if not isinstance(source, Mapping | str | os.PathLike):
        raise ScenarioError("spec", f"should be a name such as mage/fire, a file or a mapping, not {shown(source)}.")
    if isinstance(source, str) and not _names_scenario(source):
        return new_document({"spec": source}, "", source, game)
    return read_scenario(source, game)


def _names_scenario(text: str) -> bool:
    """Whether text names a preset or a file, as opposed to a spec."""
    is_preset = folded(text.removeprefix("rotations/")) in map(folded, presets())
    return is_preset or text.lower().endswith(SUFFIXES) or os.path.isfile(os.path.expanduser(text))
