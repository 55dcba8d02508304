"""Hands out the indexes and bits that stand for names in the kernel."""

import math
from collections.abc import Iterable, Iterator, Mapping

from ...kernels.skirmish import vocabulary as s
from ..inputs.errors import ScenarioError, shown, suggestion

_KERNEL_FLAGS = (
    *("pet", "casting", "incapacitated", "rooted", "silenced", "wandering", "fleeing", "charging", "immune"),
    *("stealthed", "far_sighted", "absorbing", "next_swing", "harmful", "dormant", "undying"),
    *("steadfast", "swinging", "rolls_over", "ageing"),
)


def too_many(noun: str, most: int) -> ScenarioError:
    return ScenarioError("", f"needs more than {most:,} {noun}, the limit for a skirmish; use fewer.")


def look_up(indexes: Mapping[str, int], name: str, noun: str) -> int:
    if name not in indexes:
        raise ScenarioError("", f"there is no {noun} called {shown(name)}; {suggestion(name, indexes)}")
    return indexes[name]


class Numbering(dict[str, int]):
    """Gives each new name the next number."""

    def __init__(self, noun: str, most: int, first: Iterable[str] = ()) -> None:
        super().__init__((name, index) for index, name in enumerate(first))
        self.noun, self.most = noun, most

    def __missing__(self, name: str) -> int:
        if len(self) == self.most:
            raise too_many(self.noun, self.most)
        self[name] = len(self)
        return self[name]


class Flags(Numbering):
    def __init__(self) -> None:
        super().__init__("flags", s.FLAG_BITS, _KERNEL_FLAGS)

    def mask(self, names: Iterable[str]) -> int:
        return sum({1 << self[name] for name in names if name})


class Stats(Numbering):
    """A slot for each sum or product of named stats, so that the kernel reads any of them as one number."""

    def __init__(self) -> None:
        pools = (f"+{part}#{pool}" for part in ("max", "per_s") for pool in range(s.MAX_POOLS))
        fixed = "+max_health", "+speed", "*threat", "+threat_given", "+block_value"
        super().__init__("stats", s.MAX_STATS, ("+", "*", *fixed, *pools))
        self.pools = Numbering("kinds of resource", s.MAX_POOLS)

    def sum(self, names: str) -> int:
        return self["+" + names]

    def factor(self, names: str) -> int:
        return self["*" + names]

    def _slots(self) -> Iterator[tuple[bool, list[str]]]:
        """Whether each is a product, and its parts."""
        renamed = {f"max#{index}": f"max_{pool}" for pool, index in self.pools.items()}
        renamed |= {f"per_s#{index}": f"{pool}_per_s" for pool, index in self.pools.items()}
        for key in self:
            yield key[0] == "*", [renamed.get(part, part) for part in key[1:].split(key[0]) if part]

    def rows(self, units: Iterable[Mapping[str, float]]) -> list[list[float]]:
        slots = list(self._slots())
        constants = {part: float(part) for _, parts in slots for part in parts if part[0] in "-.0123456789"}
        rows = []
        for stats in units:
            get = {**stats, **constants}.get
            rows.append(
                [
                    math.prod([get(part, 1) for part in parts]) if product else sum([get(part, 0) for part in parts])
                    for product, parts in slots
                ]
            )
        return rows

    def touched(self) -> dict[tuple[str, bool], list[int]]:
        """By a stat's name and whether it is scaled, the slots that such a modifier reaches.

        Within a sum of several, a stat can only be added to, and within a product only scaled.
        """
        reached: dict[tuple[str, bool], list[int]] = {}
        for slot, (product, parts) in enumerate(self._slots()):
            for part in parts:
                for scales in (False, True) if len(parts) == 1 else (product,):
                    reached.setdefault((part, scales), []).append(slot)
        return reached
