"""Tuning that cannot act on a pet's fight."""

from typing import Any

from ..inputs.unused_tuning import idle_notes
from .setup import Setup, set_up


def idle_tuning_notes(setup: Setup) -> list[str]:
    def packs_alike(tuning: dict[str, Any]) -> bool:
        return set_up(setup.document, setup.scenario.model_copy(update={"tuning": tuning})).packed == setup.packed

    return idle_notes(setup.scenario.tuning, packs_alike)
