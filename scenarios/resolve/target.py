"""The target dummy: its debuffs and its shields."""

from collections.abc import Sequence

from .bearer import Bearer
from .world import World

SHIELD = "shield"


class Target(Bearer):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.shields: list[tuple[int, Sequence[str]]] = []

    def new_shield(self, schools: Sequence[str]) -> int:
        """Each shield is a pool of its own. Older ones absorb first."""
        aura, _ = self.new_aura(f"{SHIELD}_{len(self.shields) + 1}" if self.shields else SHIELD, is_shield=True)
        self.shields.append((aura, schools))
        return aura

    def shields_against(self, school: str) -> list[int]:
        return [aura for aura, schools in self.shields if not schools or school in schools]
