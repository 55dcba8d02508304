"""Tuning that cannot act on a pet's fight."""

from typing import Any

from ..idle import idle_notes
from . import Setup, set_up


def idle_tuning_notes(setup: Setup) -> list[str]:
    def packs_alike(tuning: dict[str, Any]) -> bool:
        return set_up(setup.document, setup.scenario.model_copy(update={"tuning": tuning})).packed == setup.packed

    return idle_notes(setup.scenario.tuning, packs_alike)
