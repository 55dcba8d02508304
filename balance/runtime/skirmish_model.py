"""Running a packed skirmish in batches: what arena matches and rotations share."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

from ..kernels.skirmish import vocabulary as s
from ..scenarios.inputs.errors import ScenarioError, shown
from ..scenarios.skirmish.packing import PackedSkirmish
from . import engine

if TYPE_CHECKING:
    from ..kernels.skirmish.batches import Batch

MOST_EVENTS = 400_000  # In one log.
EVENT_NAMES = {
    s.LOG_BEGIN: "begin",
    s.LOG_USE: "use",
    s.LOG_DAMAGE: "damage",
    s.LOG_HEAL: "heal",
    s.LOG_INTERRUPT: "interrupt",
    s.LOG_DISPEL: "dispel",
    s.LOG_GAINED: "gain",
    s.LOG_FADED: "fade",
    s.LOG_CANCELLED: "cancel",
    s.LOG_DEATH: "death",
    s.LOG_TARGET: "target",
}
AURA_EVENTS = (s.LOG_DISPEL, s.LOG_GAINED, s.LOG_FADED, s.LOG_BROKEN)


class LogEntry(NamedTuple):
    """A row of a batch's log."""

    time_ms: int
    kind: int
    source: int
    on: int
    ability: int
    detail: int  # An outcome, an aura, the ability that was interrupted, or a reason for idling.
    amount: float
    absorbed: float

    @property
    def shown_amount(self) -> float:
        """The amount, with the length of a cast or of a lockout in seconds."""
        return self.amount / 1000 if self.kind in (s.LOG_BEGIN, s.LOG_INTERRUPT) else self.amount


def log_entries(batch: Batch) -> Iterator[LogEntry]:
    for *whole_numbers, amount, absorbed in batch.log.tolist():
        yield LogEntry._make((*map(int, whole_numbers), amount, absorbed))


@dataclass(frozen=True)
class Skirmish:
    """A packed skirmish that is ready to run."""

    packed: PackedSkirmish
    batch_size: int  # It must depend on the scenario alone, so that sums are taken in one order whatever the threads.
    content_key: str  # The key to blame when a fight overflows the kernel.
    length_key: str  # The key to blame when a log is too long.

    @functools.cached_property
    def damaging_rows(self) -> set[int]:
        """The abilities that can deal damage, themselves or through a part that is counted under them."""
        tables = self.packed.tables
        return {
            row.tally
            for row in tables["abilities"]
            if any(effect.action == s.DAMAGE for effect in tables["effects"][row.first_effect : row.end_effect])
        }

    @functools.cached_property
    def _plan(self) -> NDArray[Any]:
        from ..kernels.skirmish.batches import make_plan

        return make_plan(self.packed.settings, self.packed.tables, self.packed.outfits)

    def warm_up(self) -> None:
        self.batch(0, range(0))

    def batch(self, seed: int, span: range, log_capacity: int = 0) -> Batch:
        from ..kernels.skirmish.batches import run_batch

        batch = run_batch(self._plan, seed, span.start, len(span), log_capacity)
        if batch.matches[:, s.MATCH_RESULTS.index("dropped")].any():
            limits = f"{s.MAX_BORNE} auras on a unit or {s.MAX_QUEUED} effects at once"
            cure = "use shorter durations, slower casts or longer cooldowns."
            raise ScenarioError(self.content_key, f"would give over {limits}; {cure}")
        return batch

    def batches(self, seed: int, first: int, count: int, threads: int) -> Iterator[Batch]:
        spans = engine.spans(first, count, self.batch_size)
        return engine.in_order(functools.partial(self.batch, seed), spans, threads if count > self.batch_size else 1)

    def logged(self, seed: int, number: Any, noun: str) -> Batch:
        """One match or timeline, with its log. `number` may be a user's."""
        if isinstance(number, bool) or not hasattr(number, "__index__") or not 0 <= number < 2**31:
            raise ScenarioError(noun, f"should be a {noun}'s number, from 0, not {shown(number)}.")
        batch = self.batch(seed, range(number, number + 1), MOST_EVENTS)
        if len(batch.log) == MOST_EVENTS:
            raise ScenarioError(self.length_key, f"makes a log of over {MOST_EVENTS:,} events; lower it.")
        return batch
