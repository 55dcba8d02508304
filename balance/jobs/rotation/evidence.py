"""What a character was seen to do in logged fights: the ground for the audit and the gate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.skirmish import vocabulary as s
from ...runtime.rotation_model import RotationModel
from ...scenarios.rotations.compile.roster import ENEMIES, GATES_S
from ...scenarios.rotations.setup import HERO, Setup

UNEXPLAINED = "unexplained"
MOVING = "moving"
IDLE_REASONS = {
    s.HELD: "unable to act",
    s.NO_ENEMY: "no enemy",
    s.NOBODY_HURT: "nobody needs healing",
    s.ON_THE_MOVE: MOVING,
    s.SHORT_OF_RESOURCE: "waiting for resources",
    s.COOLING_DOWN: "waiting for a cooldown",
    s.ALLY_OUT_OF_RANGE: "the hurt ally is out of range",
    s.AWAITING_SWING: "waiting for the next swing",
    s.NO_REASON: UNEXPLAINED,
}

_TIME, _KIND, _SOURCE, _ON, _ABILITY, _DETAIL = range(6)


class Window(NamedTuple):
    """A stretch in which it could have begun something, and did not."""

    encounter: str
    timeline: int
    start_s: float
    length_s: float
    reason: str


class Idling(NamedTuple):
    """All the windows of one reason."""

    encounter: str
    reason: str
    share: float  # Of the time.
    windows: float  # In a fight.
    longest_s: float
    timeline: int  # These two say where the longest is.
    start_s: float


@dataclass
class Evidence:
    """From one encounter. Counts are totals over its fights."""

    model: RotationModel
    fights: int = 0
    casts: Counter[str] = field(default_factory=Counter)  # After the pull.
    prepared: Counter[str] = field(default_factory=Counter)  # Before it.
    outranked: Counter[tuple[str, str]] = field(default_factory=Counter)  # The ability, and what came first.
    windows: list[Window] = field(default_factory=list)
    interrupts: int = 0
    dispels: int = 0
    own_deaths: int = 0
    tank_deaths: int = 0
    boss_swings: int = 0
    boss_swings_at_it: int = 0
    bystanders_hit: int = 0

    @property
    def name(self) -> str:
        return self.model.setup.encounter_name

    def share_idle(self, reason: str) -> float:
        idle_s = sum(window.length_s for window in self.windows if window.reason == reason)
        return idle_s / (self.fights * self.model.setup.length_s)

    def idling(self) -> Iterator[Idling]:
        for reason, count in Counter(window.reason for window in self.windows).items():
            worst = max((each for each in self.windows if each.reason == reason), key=lambda each: each.length_s)
            place = worst.length_s, worst.timeline, worst.start_s
            yield Idling(self.name, reason, self.share_idle(reason), count / self.fights, *place)

    def watch(self, count: int) -> None:
        """So many more fights."""
        for timeline in range(self.fights, self.fights + count):
            batch = self.model.logged(timeline)
            log = batch.log[:, :6].astype(np.int64)
            own = log[log[:, _SOURCE] == HERO]
            self._count_choices(own)
            self._count_others(log)
            self.windows += self._windows(own, timeline, int(batch.matches[0, s.MATCH_RESULTS.index("length_ms")]))
        self.fights += count

    def _count_choices(self, own: NDArray[np.int64]) -> None:
        names, kinds = self.model.setup.packed.abilities, own[:, _KIND]
        for time_ms, ability in own[kinds == s.LOG_USE][:, [_TIME, _ABILITY]].tolist():
            (self.prepared if time_ms < 1000 * GATES_S else self.casts)[names[ability]] += 1
        passed = own[(kinds == s.LOG_OUTRANKED) & (own[:, _TIME] >= 1000 * GATES_S)][:, [_TIME, _ABILITY, _DETAIL]]
        self.outranked.update((names[ability], names[first]) for _, ability, first in {*map(tuple, passed.tolist())})
        self.interrupts += int((kinds == s.LOG_INTERRUPT).sum())
        self.dispels += int((kinds == s.LOG_DISPEL).sum())
        self.own_deaths += int((kinds == s.LOG_DEATH).sum())

    def _count_others(self, log: NDArray[np.int64]) -> None:
        setup, kinds = self.model.setup, log[:, _KIND]
        enemies, tank = setup.roster.team(ENEMIES), setup.roster.tank
        bystanders = [enemy.index for enemy in enemies if enemy.group and not enemy.group.engaged]
        self.bystanders_hit += int(((kinds == s.LOG_DAMAGE) & np.isin(log[:, _ON], bystanders)).sum())
        self.tank_deaths += int(((kinds == s.LOG_DEATH) & (log[:, _SOURCE] == (tank.index if tank else -1))).sum())
        swings = [swing.ability for swing in setup.packed.outfits[enemies[0].index]["swings"]]
        swung_at = log[np.isin(kinds, (s.LOG_DAMAGE, s.LOG_AVOIDED)) & np.isin(log[:, _ABILITY], swings)][:, _ON]
        self.boss_swings += len(swung_at)
        self.boss_swings_at_it += int((swung_at == HERO).sum())

    def _windows(self, own: NDArray[np.int64], timeline: int, end_ms: int) -> Iterator[Window]:
        changes = own[np.isin(own[:, _KIND], (s.LOG_IDLE, s.LOG_DEATH))]
        starts_ms = np.maximum(changes[:, _TIME] - 1000 * GATES_S, 0).tolist()
        for start_ms, stop_ms, reason in zip(starts_ms, [*starts_ms[1:], end_ms], changes[:, _DETAIL], strict=False):
            if reason != s.BUSY and stop_ms > start_ms:
                why = idle_reason(self.model.setup, reason)
                yield Window(self.name, timeline, start_ms / 1000, (stop_ms - start_ms) / 1000, why)


def idle_reason(setup: Setup, code: int) -> str:
    return "no filler learned yet" if code == s.NO_REASON and setup.player.awaits_filler else IDLE_REASONS[code]
