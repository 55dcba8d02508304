"""Turns stat chains into the kernel's rows, with all that is constant folded away."""

from collections.abc import Iterable
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.stat_chain import ONE, ZERO, Stat, apply
from .plan import Tables

_SCALING = (v.SCALE, v.MULTIPLY, v.HASTEN)
# For each operation, those that it can change places with.
_COMMUTES_WITH = {v.ADD: {v.ADD}} | {operation: set(_SCALING) for operation in _SCALING}


class _Definition(NamedTuple):
    base: float
    terms: tuple[v.Term, ...] = ()

    @property
    def is_copy(self) -> bool:
        """Whether it is just `0 + x` or `1 * x`."""
        if len(self.terms) != 1:
            return False
        term = self.terms[0]
        return (self.base, term.operation, term.amount) in ((0, v.ADD, 1), (1, v.MULTIPLY, 1))


class StatRows:
    """The stats of a plan. Those that come to the same arithmetic share a row."""

    def __init__(self) -> None:
        # The third is LAST_DAMAGE, which no other stat may share.
        self._definitions = [_Definition(0), _Definition(1), _Definition(0)]
        self._shared: dict[tuple[float, tuple[v.Term, ...]], int] = {_Definition(0): v.ZERO, _Definition(1): v.ONE}
        self._rows: dict[Stat, int] = {ZERO: v.ZERO, ONE: v.ONE}
        self._variables_behind: list[frozenset[int]] = [frozenset() for _ in self._definitions]

    def variable(self, initial: float, label: str) -> Stat:
        """Adds a stat that procs change during the fight."""
        stat = Stat(initial, label, varies=True)
        row = self._rows[stat] = len(self._definitions)
        self._variables_behind.append(frozenset({row}))
        self._definitions.append(_Definition(initial))
        return stat

    def row(self, stat: Stat) -> int:
        """The row of a stat, which is added if it is new. The stat's chain must not grow afterwards."""
        row = self._rows.get(stat)
        if row is None:
            row = self._rows[stat] = self._varying_row(stat) if stat.varies else self.constant(stat.value)
        return row

    def row_if_varying(self, stat: Stat) -> int:
        """The row of a stat that can change, and NONE for any other, which the kernel takes as a plain number."""
        return self.row(stat) if stat.varies else v.NONE

    def constant(self, value: float) -> int:
        """The row of a number, which is added if it is new."""
        row = self._shared.get((value, ()))  # Most are not new, and a plain tuple is the quicker key to make.
        return self._shared_row(_Definition(value)) if row is None else row

    def _varying_row(self, stat: Stat) -> int:
        definition = self._folded(stat)
        return definition.terms[0].source if definition.is_copy else self._shared_row(definition)

    def _shared_row(self, definition: _Definition) -> int:
        row = self._shared.setdefault(definition, len(self._definitions))
        if row == len(self._definitions):
            self._definitions.append(definition)
            self._variables_behind.append(self._behind([term.source for term in definition.terms]))
        return row

    def _behind(self, rows: Iterable[int]) -> frozenset[int]:
        """The variables that any of these stats rests on."""
        return frozenset().union(*[self._variables_behind[row] for row in rows])

    def _folded(self, stat: Stat) -> _Definition:
        """Moves each constant line of a chain into its base, or into the constant before it, where order allows."""
        base = stat.base
        terms: list[v.Term] = []
        operations: set[int] = set()  # Those of the terms.
        for line in stat.lines:
            operation, source, amount = line.operation, line.source, line.amount
            if source.varies:
                terms.append(v.Term(operation, self.row(source), amount))
                operations.add(operation)
            elif not terms or operations <= _COMMUTES_WITH.get(operation, set()):
                base = apply(base, operation, amount, source.value)
            elif operation in _SCALING or operation in (v.ADD, v.STEP):
                _merge_constant(terms, operation, amount, source.value)
                operations = {term.operation for term in terms}
            else:
                terms.append(v.Term(operation, v.ONE, amount * source.value))
                operations.add(operation)
        return _Definition(base, tuple(terms))

    def _link_stats(self, tables: Tables, watched: Iterable[tuple[int, list[int]]]) -> None:
        """Writes the stats out, each variable with the stats that follow it and the clocks that watch it."""
        followers: dict[int, list[int]] = {}
        for row, variables in enumerate(self._variables_behind):
            for variable in variables:
                if variable != row:
                    followers.setdefault(variable, []).append(row)
        watchers: dict[int, list[int]] = {}
        for clock, rows in watched:
            for variable in self._behind(rows):
                watchers.setdefault(variable, []).append(clock)
        dependents, terms = tables["dependents"], tables["terms"]
        for row, (base, own_terms) in enumerate(self._definitions):
            first_dependent = len(dependents)
            dependents += followers.get(row, ())
            first_watcher = len(dependents)
            dependents += watchers.get(row, ())
            linked = v.Stat(
                base=base,
                first_term=len(terms),
                end_term=len(terms) + len(own_terms),
                first_dependent=first_dependent,
                end_dependent=first_watcher,
                first_watcher=first_watcher,
                end_watcher=len(dependents),
            )
            tables["stats"].append(linked)
            terms += own_terms


def _merge_constant(terms: list[v.Term], operation: int, amount: float, source: float) -> None:
    """Ends the terms with a constant factor or summand, in one with the last if that is of the same kind."""
    merged = v.MULTIPLY if operation in _SCALING else v.ADD
    neutral = 1.0 if merged == v.MULTIPLY else 0.0
    last = terms[-1]
    before = terms.pop().amount if last.operation == merged and last.source == v.ONE else neutral
    after = apply(before, operation, amount, source)
    if after != neutral:
        terms.append(v.Term(merged, v.ONE, after))
