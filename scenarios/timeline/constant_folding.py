"""From labelled stats to the kernel's rows, with all that is constant folded away."""

from collections.abc import Iterable
from typing import Any

from ...kernels import vocabulary as v
from ..game.stat_chain import ONE, ZERO, Stat, apply

_SCALING = (v.SCALE, v.MULTIPLY, v.HASTEN)


class StatRows:
    """Stats that come to the same arithmetic share a row."""

    def __init__(self) -> None:
        self._stats: list[tuple[float, tuple[v.Term, ...]]] = [(0, ()), (1, ())]
        self._shared = {definition: row for row, definition in enumerate(self._stats)}
        self._stats.append((0, ()))  # LAST_DAMAGE, which no other stat may share.
        self._rows: dict[Stat, int] = {ZERO: v.ZERO, ONE: v.ONE}
        self._behind: list[frozenset[int]] = [frozenset()] * 3  # The variables behind each stat.

    def variable(self, initial: float, label: str) -> Stat:
        stat = Stat(initial, label, varies=True)
        self._rows[stat] = len(self._stats)
        self._behind.append(frozenset({len(self._stats)}))
        self._stats.append((initial, ()))
        return stat

    def row(self, stat: Stat) -> int:
        """The stat's place in the kernel. It must not be added to afterwards."""
        if stat not in self._rows:
            base, terms = self._folded(stat) if stat.varies else (stat.value, ())
            is_copy = len(terms) == 1 and (base, terms[0].operation, terms[0].amount) in (
                (0, v.ADD, 1),
                (1, v.MULTIPLY, 1),
            )
            self._rows[stat] = terms[0].source if is_copy else self._defined(base, terms)
        return self._rows[stat]

    def constant(self, value: float) -> int:
        return self._defined(value, ())

    def _defined(self, base: float, terms: tuple[v.Term, ...]) -> int:
        row = self._shared.setdefault((base, terms), len(self._stats))
        if row == len(self._stats):
            self._stats.append((base, terms))
            self._behind.append(frozenset().union(*(self._behind[term.source] for term in terms)))
        return row

    def _folded(self, stat: Stat) -> tuple[float, tuple[v.Term, ...]]:
        """Moves each constant line into the base, or into the constant before it, where order allows."""
        base, terms = stat.base, list[v.Term]()
        for operation, source, amount, _, _ in stat.lines:
            alike = _SCALING if operation in _SCALING else (v.ADD,) if operation == v.ADD else ()
            if source.varies:
                terms.append(v.Term(operation, self.row(source), amount))
            elif all(term.operation in alike for term in terms):
                base = apply(base, operation, amount, source.value)
            elif operation in _SCALING or operation in (v.ADD, v.STEP):
                merged = v.MULTIPLY if operation in _SCALING else v.ADD
                neutral = float(merged == v.MULTIPLY)
                before = terms.pop().amount if terms[-1][:2] == (merged, v.ONE) else neutral
                if (after := apply(before, operation, amount, source.value)) != neutral:
                    terms.append(v.Term(merged, v.ONE, after))
            else:
                terms.append(v.Term(operation, v.ONE, amount * source.value))
        return base, tuple(terms)

    def _linked_stats(self, dependents: list[int], watched: Iterable[tuple[int, list[int]]]) -> dict[str, list[Any]]:
        """Lists for each variable the stats that follow it and the clocks that watch it."""
        followers: dict[int, list[int]] = {}
        for row, variables in enumerate(self._behind):
            for variable in variables - {row}:
                followers.setdefault(variable, []).append(row)
        watchers: dict[int, list[int]] = {}
        for clock, rows in watched:
            for variable in frozenset().union(*(self._behind[row] for row in rows)):
                watchers.setdefault(variable, []).append(clock)
        stats, terms = [], list[v.Term]()
        for row, (base, own) in enumerate(self._stats):
            first = len(dependents)
            dependents += followers.get(row, ())
            middle = len(dependents)
            dependents += watchers.get(row, ())
            stats.append(v.Stat(base, len(terms), len(terms) + len(own), first, middle, middle, len(dependents)))
            terms += own
        return {"stats": stats, "terms": terms}
