"""What a character was seen to do in logged fights: the ground for the audit and the gate."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.skirmish import vocabulary as s
from ...runtime.rotation_model import RotationModel
from ...scenarios.rotations.compile.roster import ENEMIES, GATES_S
from ...scenarios.rotations.setup import HERO, Setup

PULL_MS = 1000 * GATES_S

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

# The columns of a log that hold whole numbers.
_TIME, _KIND, _SOURCE, _ON, _ABILITY, _DETAIL = range(6)


class Window(NamedTuple):
    """A stretch in which the character could have begun something, and did not."""

    encounter: str
    timeline: int
    start_s: float
    length_s: float
    reason: str


class Idling(NamedTuple):
    """The idle windows that have one reason, summed up."""

    encounter: str
    reason: str
    share: float  # Of the time.
    windows: float  # In a fight.
    longest_s: float
    timeline: int  # These two say where the longest is.
    start_s: float


@dataclass
class Evidence:
    """What was seen in one encounter. Counts are totals over its fights."""

    model: RotationModel
    fights: int = 0
    casts: Counter[str] = field(default_factory=Counter)  # After the pull.
    casts_before_pull: Counter[str] = field(default_factory=Counter)
    # By an ability that was usable, how often each other came first.
    chosen_instead: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    windows: list[Window] = field(default_factory=list)
    interrupts: int = 0
    dispels: int = 0
    own_deaths: int = 0
    tank_deaths: int = 0
    boss_swings: int = 0
    boss_swings_taken: int = 0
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
            yield Idling(
                encounter=self.name,
                reason=reason,
                share=self.share_idle(reason),
                windows=count / self.fights,
                longest_s=worst.length_s,
                timeline=worst.timeline,
                start_s=worst.start_s,
            )

    def watch_next_fight(self) -> None:
        timeline = self.fights
        batch = self.model.logged(timeline)
        log = batch.log[:, : _DETAIL + 1].astype(np.int64)
        own = log[log[:, _SOURCE] == HERO]
        self._count_own_actions(own)
        self._count_others(log)
        self.windows += self._windows(own, timeline, end_ms=int(batch.matches[0, s.MATCH_RESULTS.index("length_ms")]))
        self.fights += 1

    def _count_own_actions(self, own: NDArray[np.int64]) -> None:
        names = self.model.setup.packed.abilities
        kinds = own[:, _KIND]
        for time_ms, ability in own[kinds == s.LOG_USE][:, [_TIME, _ABILITY]].tolist():
            counts = self.casts_before_pull if time_ms < PULL_MS else self.casts
            counts[names[ability]] += 1
        passed_over = own[(kinds == s.LOG_OUTRANKED) & (own[:, _TIME] >= PULL_MS)]
        # An ability may be on several lines of the list, and counts once for each decision.
        decisions = set(map(tuple, passed_over[:, [_TIME, _ABILITY, _DETAIL]].tolist()))
        for _, ability, chosen in decisions:
            self.chosen_instead[names[ability]][names[chosen]] += 1
        self.interrupts += int((kinds == s.LOG_INTERRUPT).sum())
        self.dispels += int((kinds == s.LOG_DISPEL).sum())
        self.own_deaths += int((kinds == s.LOG_DEATH).sum())

    def _count_others(self, log: NDArray[np.int64]) -> None:
        setup = self.model.setup
        kinds = log[:, _KIND]
        enemies = setup.roster.team(ENEMIES)
        bystanders = [enemy.index for enemy in enemies if enemy.group and not enemy.group.engaged]
        self.bystanders_hit += int(((kinds == s.LOG_DAMAGE) & np.isin(log[:, _ON], bystanders)).sum())
        if tank := setup.roster.tank:
            self.tank_deaths += int(((kinds == s.LOG_DEATH) & (log[:, _SOURCE] == tank.index)).sum())
        boss = enemies[0]
        swings = [swing.ability for swing in setup.packed.outfits[boss.index]["swings"]]
        swung_at = log[np.isin(kinds, (s.LOG_DAMAGE, s.LOG_AVOIDED)) & np.isin(log[:, _ABILITY], swings)][:, _ON]
        self.boss_swings += len(swung_at)
        self.boss_swings_taken += int((swung_at == HERO).sum())

    def _windows(self, own: NDArray[np.int64], timeline: int, end_ms: int) -> Iterator[Window]:
        changes = own[np.isin(own[:, _KIND], (s.LOG_IDLE, s.LOG_DEATH))]
        starts_ms = np.maximum(changes[:, _TIME] - PULL_MS, 0).tolist()
        for (start_ms, stop_ms), code in zip(pairwise([*starts_ms, end_ms]), changes[:, _DETAIL], strict=True):
            if code != s.BUSY and stop_ms > start_ms:
                yield Window(
                    encounter=self.name,
                    timeline=timeline,
                    start_s=start_ms / 1000,
                    length_s=(stop_ms - start_ms) / 1000,
                    reason=idle_reason(self.model.setup, code),
                )


def idle_reason(setup: Setup, code: int) -> str:
    """The kernel's reason for idling, in words."""
    return "no filler learned yet" if code == s.NO_REASON and setup.player.awaits_filler else IDLE_REASONS[code]
