"""The search over a sweep: plan on straight lines, simulate the plan, and plan again from there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....reports.common.spread import gaps_pct
from ....reports.common.statistics import Values
from ....runtime.job import Context
from .field import Field
from .levers import Lever
from .measuring import Trial, TrialRunner
from .programme import LEVEL_SLACK_PCT, NO_MISS, Fixed, Linear, Plan, Programme
from .stages import Stage

_MOST_ROUNDS = 8
_MOST_ROUNDINGS = 5
_MOST_STEP_PASSES = 2
_MOST_CLOSINGS = 3
_AT_THE_MEDIAN = 3
_HEADROOM_STDERRS = 3.5  # The aim lies this far inside the goal, so that the answer holds on other seeds.
# These are shares of the goal.
_LEAST_HEADROOM = 0.07  # For a user's own check, which may be a noisier sweep.
_MOST_HEADROOM = 0.5
_NEGLIGIBLE = 0.02
_ROOM_TO_ROUND = 0.15
_LINES_HOLD = 0.1  # A trial this near its plan ends the rounds.
_LINES_FAIL = 0.5  # One this far from it has the slopes measured again.


class Found(NamedTuple):
    values: Values
    slopes: Values  # Of the means, by point, rival and lever.
    trade_offs: Sequence[int] = ()  # The points that the slopes can close, but only by widening another.


def worst_stderrs_pct(field: Field, trial: Trial) -> Values:
    """By point, a bound on the standard error of the figure that the goal limits.

    It takes the noisiest rival that counts, and treats two as independent, though shared rolls move them together.
    """
    centres = field.centres(trial.means)
    stderrs_pct = gaps_pct(trial.stderrs + centres[:, None], centres)
    noisiest = stderrs_pct[:, field.solved].max(axis=1)
    if field.bystanders:  # Of those, only the ones at the median count.
        nearest = np.abs(trial.means[:, field.bystanders] - centres[:, None]).argsort(axis=1)[:, :_AT_THE_MEDIAN]
        at_median = np.take_along_axis(stderrs_pct[:, field.bystanders], nearest, axis=1)
        noisiest = np.maximum(noisiest, at_median.max(axis=1))
    return noisiest if isinstance(field.goal.centre, float) else np.sqrt(2) * noisiest


def headroom_pct(field: Field, trial: Trial) -> Values:
    """By point, how far inside the goal an answer must be for this trial's noise not to matter."""
    return _HEADROOM_STDERRS * worst_stderrs_pct(field, trial)


def drift_pct(field: Field, before: Trial, after: Trial) -> Values:
    """By point, how far the median of the solved rivals has moved."""
    old, new = (np.median(trial.means[:, field.solved], axis=1) for trial in (before, after))
    return gaps_pct(new[:, None], old)[:, 0]


class Search:
    """Looks for the smallest round edits that bring a field within its goal."""

    def __init__(self, runner: TrialRunner, field: Field, levers: Sequence[Lever], context: Context) -> None:
        self._runner = runner
        self._field = field
        self._levers = levers
        self._context = context
        self._start = runner.trial(np.array([lever.start for lever in levers]), Stage.START)
        self._goal_pct = goal_pct = field.goal.within_pct
        headroom = headroom_pct(field, self._start).clip(_LEAST_HEADROOM * goal_pct, _MOST_HEADROOM * goal_pct)
        self._aims = goal_pct - headroom
        self._reach = 1.0  # How far the lines are trusted, as a share of each lever's range.
        self._slopes = np.zeros((*self._start.means.shape, len(levers)))
        self._holds_level = False

    def run(self) -> Found:
        worst = self._field.levelness(self._start.means).worst
        if (worst + headroom_pct(self._field, self._start) <= self._goal_pct).all():
            return Found(values=self._start.values, slopes=self._slopes)
        self._slopes = self._runner.slopes(self._start, self._reach, Stage.SLOPES)
        # Where a rival is beyond every lever, the others must come to it, wherever that leaves the level.
        self._holds_level = self._field.has_free_level and self._each_has_a_lever_of_its_own()
        answer = self._round(self._approach())
        if self._is_met(answer).all() or not self._slopes.any():
            return Found(values=answer.values, slopes=self._slopes)
        answer = self._close_what_it_can(answer)
        at_goal = self._programme(answer, aims=np.full(len(worst), self._goal_pct))
        trade_offs = np.flatnonzero(at_goal.trade_offs(dict(enumerate(answer.values)))).tolist()
        return Found(values=answer.values, slopes=self._slopes, trade_offs=trade_offs)

    def _each_has_a_lever_of_its_own(self) -> bool:
        moves = np.asarray(self._slopes.any(axis=0))  # By rival and lever.
        return bool(moves[:, moves.sum(axis=0) == 1].any(axis=1).all())

    def _approach(self) -> Trial:
        """The best trial in any numbers. A step that makes things worse is taken again, shorter."""
        best = self._start
        for _ in range(_MOST_ROUNDS):
            planned = self._programme(best).smallest().values
            values = np.array([lever.rounded(value) for lever, value in zip(self._levers, planned, strict=True)])
            trial = self._runner.trial(values, Stage.SEARCH)
            expected = best.means + self._slopes @ (values - best.values)
            centres = self._field.centres(best.means)
            error = np.abs(gaps_pct(trial.means, centres) - gaps_pct(expected, centres)).max() / self._goal_pct
            gain = (self._miss(best) - self._miss(trial)) / self._goal_pct
            if gain < -_LINES_FAIL and error > _LINES_FAIL:
                ranges = np.array([lever.high - lever.low or 1 for lever in self._levers])
                self._reach = float(np.abs((values - best.values) / ranges).max()) / 2
                continue
            best = trial
            if error < _LINES_HOLD or gain < _NEGLIGIBLE:
                break
            if error > _LINES_FAIL:
                self._slopes = self._runner.slopes(best, self._reach, Stage.SEARCH)
        return best

    def _round(self, centre: Trial) -> Trial:
        """The best trial in round numbers, or the start if none beats it."""
        negligible = _NEGLIGIBLE * self._goal_pct
        trials = [self._start]
        kept: dict[int, float] = {}
        for _ in range(_MOST_ROUNDINGS):
            plan = self._round_plan(centre, kept)
            centre = self._runner.trial(plan.values, Stage.ROUNDING)
            trials.append(centre)
            is_as_planned = self._miss(centre) <= max(plan.overshoot - negligible, 0) + 1e-9
            if is_as_planned or (
                kept and self._miss(centre) <= plan.overshoot + negligible and plan.overshoot > NO_MISS
            ):
                break
            # No line says where a stepped lever jumps, so those stay as measured, and the others make up for them.
            kept = self._stepped(centre)
        return min(trials, key=self._miss)

    def _close_what_it_can(self, answer: Trial) -> Trial:
        """The best that can be had of a goal that was missed: the least worst gap, and then the most points met.

        A lever that jumps shortens the reach of all, which may have stopped the others short. So here the stepped
        levers are set by trial alone, and the others get their whole ranges back.
        """
        self._reach = 1.0
        slopes = self._runner.slopes(answer, self._reach, Stage.CLOSING)
        self._slopes = np.where(slopes.any(axis=(0, 1)), slopes, self._slopes)  # One probe may miss a lever's effect.
        spare = _NEGLIGIBLE * self._goal_pct
        centre = self._with_best_steps(answer)
        trials = [answer, centre]
        for _ in range(_MOST_CLOSINGS):
            kept = self._stepped(centre)
            left = self._programme(centre).attainable(kept, spare / 2)
            programme = self._programme(centre, aims=self._aims + np.where(left > NO_MISS, left - spare / 2, -spare))
            plan = programme.rounded(programme.spared(kept, spare / 2), spare / 2)
            if any((plan.values == trial.values).all() for trial in trials):
                break
            centre = self._runner.trial(plan.values, Stage.CLOSING)
            trials.append(centre)
        return self._nearest(trials)

    def _with_best_steps(self, centre: Trial) -> Trial:
        """Tries each stepped lever at a few round values, and keeps the one from which the others can get nearest."""

        def promise(trial: Trial) -> float:
            return self._programme(trial).least_miss(self._stepped(trial))

        least = promise(centre)
        for _ in range(_MOST_STEP_PASSES):
            first = centre
            for at in self._stepped(centre):
                is_this = np.arange(len(self._levers)) == at
                settings = [
                    np.where(is_this, value, centre.values) for value in self._levers[at].around(centre.values[at])
                ]
                for trial in self._runner.trials(settings, Stage.CLOSING):
                    if (miss := promise(trial)) < least - _NEGLIGIBLE * self._goal_pct:
                        centre = trial
                        least = miss
            if centre is first:
                break
        return centre

    def _nearest(self, trials: list[Trial]) -> Trial:
        """The first trial that no other clearly beats: on the worst point, then on points met, then on the rest."""
        negligible = _NEGLIGIBLE * self._goal_pct

        def mean_overshoot(trial: Trial) -> float:
            return float((self._field.levelness(trial.means).worst - self._aims).clip(0).mean())

        least = min(map(self._miss, trials))
        trials = [trial for trial in trials if self._miss(trial) <= least + 2 * negligible]
        most = max(self._is_met(trial).sum() for trial in trials)
        trials = [trial for trial in trials if self._is_met(trial).sum() == most]
        least = min(map(mean_overshoot, trials))
        return next(trial for trial in trials if mean_overshoot(trial) <= least + negligible)

    def _stepped(self, trial: Trial) -> dict[int, float]:
        """The values of the stepped levers in a trial."""
        return {at: trial.values[at] for at, lever in enumerate(self._levers) if lever.is_stepped}

    def _is_met(self, trial: Trial) -> NDArray[np.bool_]:
        """By point, whether the check is likely to find the goal met."""
        worst = self._field.levelness(trial.means).worst
        return np.asarray(worst <= (self._aims + self._goal_pct) / 2)

    def _round_plan(self, centre: Trial, kept: Fixed) -> Plan:
        """The better of two plans: one with the fewest edits, and one that chose its edits with room to round them."""
        spare = _NEGLIGIBLE * self._goal_pct
        programme = self._programme(centre)
        roomy = self._programme(centre, room=_ROOM_TO_ROUND)
        plans = [programme.rounded(chooser.spared(kept, spare), spare) for chooser in (programme, roomy)]
        least = min(plan.overshoot for plan in plans)
        return min((plan for plan in plans if plan.overshoot <= least + spare / 2), key=programme.price)

    def _overshoot(self, trial: Trial) -> float:
        return float((self._field.levelness(trial.means).worst - self._aims).max())

    def _miss(self, trial: Trial) -> float:
        """How far a trial is from all that is asked of it. 0 if it will do."""
        drift = abs(float(drift_pct(self._field, self._start, trial).mean())) if self._holds_level else 0
        return max(self._overshoot(trial), 0) + max(drift - 2 * LEVEL_SLACK_PCT, 0)

    def _programme(self, trial: Trial, room: float = _NEGLIGIBLE, aims: Values | None = None) -> Programme:
        """The programs around a trial. Unless given `aims`, they leave `room`, as the lines are always a little off."""
        field = self._field
        centres = np.abs(field.centres(trial.means))
        linear = Linear(
            values=trial.values,
            gaps=field.levelness(trial.means).gaps,
            slopes=100 * self._slopes[:, field.solved] / np.where(centres > 0, centres, 1)[:, None, None],
            drift=drift_pct(field, self._start, trial) if field.has_free_level else None,
            aims=self._aims - room * self._goal_pct if aims is None else aims,
            limits_spread=field.goal.centre is None,
        )
        return Programme(linear, self._levers, self._reach, self._holds_level, self._context.stop_if_cancelled)
