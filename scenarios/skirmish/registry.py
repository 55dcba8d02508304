"""Hands out the indexes and bits that stand for names in the kernel."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...kernels.skirmish import vocabulary as s
from ..inputs.errors import ScenarioError, shown, suggestion

_KERNEL_FLAGS = (
    *("pet", "casting", "incapacitated", "rooted", "silenced", "wandering", "fleeing", "charging", "immune"),
    *("stealthed", "far_sighted", "absorbing", "next_swing", "harmful", "dormant", "undying"),
    *("steadfast", "swinging", "rolls_over", "ageing"),
)


def too_many(noun: str, most: int) -> ScenarioError:
    return ScenarioError("", f"needs more than {most:,} {noun}, the limit for a skirmish; use fewer.")


def unknown(name: str, noun: str, known: Iterable[str]) -> ScenarioError:
    return ScenarioError("", f"there is no {noun} called {shown(name)}; {suggestion(name, known)}")


def look_up(indexes: Mapping[str, int], name: str, noun: str) -> int:
    if name not in indexes:
        raise unknown(name, noun, indexes)
    return indexes[name]


class Numbering(dict[str, int]):
    """Gives each new name the next number."""

    def __init__(self, noun: str, most: int, first: Iterable[str] = ()) -> None:
        super().__init__((name, index) for index, name in enumerate(first))
        self.noun = noun
        self.most = most

    def __missing__(self, name: str) -> int:
        if len(self) == self.most:
            raise too_many(self.noun, self.most)
        self[name] = len(self)
        return self[name]


class Flags(Numbering):
    """A bit for each flag. Those that the kernel reads come first, in its order."""

    def __init__(self) -> None:
        super().__init__("flags", s.FLAG_BITS, _KERNEL_FLAGS)

    def mask(self, names: Iterable[str]) -> int:
        return sum({1 << self[name] for name in names if name})


class _Slot(NamedTuple):
    """The stats and constants that one slot adds up or multiplies."""

    is_product: bool
    parts: list[str]


class Stats(Numbering):
    """A slot for each sum or product of named stats, so that the kernel reads any of them as one number.

    A key is its operator and then its parts: "+crit+fire_crit". The slots that the kernel reads by itself come first.
    """

    def __init__(self) -> None:
        zero_and_one = ("+", "*")
        fixed = ("+max_health", "+speed", "*threat", "+threat_given", "+block_value")
        pools = (f"+{part}#{pool}" for part in ("max", "per_s") for pool in range(s.MAX_POOLS))
        super().__init__("stats", s.MAX_STATS, (*zero_and_one, *fixed, *pools))
        self.pools = Numbering("kinds of resource", s.MAX_POOLS)

    def sum(self, names: str) -> int:
        return self["+" + names]

    def factor(self, names: str) -> int:
        return self["*" + names]

    def _slots(self) -> Iterator[_Slot]:
        pool_stats = {f"max#{index}": f"max_{pool}" for pool, index in self.pools.items()}
        pool_stats |= {f"per_s#{index}": f"{pool}_per_s" for pool, index in self.pools.items()}
        for key in self:
            operator = key[0]
            parts = [pool_stats.get(part, part) for part in key.split(operator) if part]
            yield _Slot(is_product=operator == "*", parts=parts)

    def rows(self, units: Iterable[Mapping[str, float]]) -> list[list[float]]:
        """From each unit's stats by name, its value in every slot."""
        slots = list(self._slots())
        constants = {part: float(part) for slot in slots for part in slot.parts if part[0] in "-.0123456789"}
        rows = []
        for stats in units:
            values = {**stats, **constants}
            row = []
            for is_product, parts in slots:
                if is_product:
                    row.append(math.prod([values.get(part, 1) for part in parts]))
                else:
                    row.append(sum([values.get(part, 0) for part in parts]))
            rows.append(row)
        return rows

    def modified_slots(self) -> dict[tuple[str, bool], list[int]]:
        """By a stat's name and whether it is scaled, the slots that such a modifier reaches.

        Within a sum of several, a stat can only be added to, and within a product only scaled.
        """
        reached: dict[tuple[str, bool], list[int]] = {}
        for index, slot in enumerate(self._slots()):
            ways = (False, True) if len(slot.parts) == 1 else (slot.is_product,)
            for part in slot.parts:
                for scales in ways:
                    reached.setdefault((part, scales), []).append(index)
        return reached
