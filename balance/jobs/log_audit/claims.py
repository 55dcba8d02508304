"""The claim job: whether a scenario gives what somebody reports, and if not, what would."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...reports.log_audit.data import Check, ClaimsData, FigureVerdict
from ...reports.log_audit.result import ClaimCheck
from ...reports.log_audit.statistics import Series
from ...runtime import engine
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import ScenarioLike, read_scenario
from ...scenarios.importers.logs.claims import Claim, read_claims, refusal
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.names import title
from ...scenarios.inputs.notes import texts
from ...scenarios.inputs.overrides import with_options
from ...scenarios.pets.setup import Setup, resolve
from ..tidying import whole_if_possible
from . import log_check
from .changes import changed, coefficient, power_key
from .figures import Key, Logged, simulated
from .log_check import FALSE_ALARMS, PRECISION, TOLERANCE, Change, Checks
from .power_fit import MOST_POWER

ASSUMED_COUNT = 10  # A range, a mean or an interval that gives no count is taken to be of at least this many.

_USUAL_COUNT = 30  # The ends of a range without a count are shown beside those of this many hits.
# Of a log audit's simulation: for a verdict, and for a step in the search for a number.
_EFFORT = 0.2
_SEARCH_EFFORT = 0.04
_MOST_ARMOR = 50_000
_MOST_SEARCHED = 3  # Figures that a number is sought for.


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.check_claim`."""

    scenario: ScenarioLike
    claims: str | Sequence[str]
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None


def plan(request: Request, game: GameData) -> ClaimJob:
    setup = resolve(read_scenario(request.scenario, game), with_options(request.overrides, seed=request.seed))
    claims: dict[Key, Claim] = {}
    for claim in read_claims(request.claims, setup):
        if claims.setdefault(_series_key(claim), claim) is not claim:
            raise refusal(claim.text, "gives the same figure as another claim; check them one at a time.")
    return ClaimJob(setup=setup, claims=claims, threads=engine.thread_count(request.threads))


class _Number(NamedTuple):
    """A number that the scenario might have wrong, and where to look for it."""

    key: str
    least: float
    most: float
    about: str


@dataclass(frozen=True)
class ClaimJob:
    setup: Setup
    claims: dict[Key, Claim]  # By the model's figure that each is about.
    threads: int

    claim = None

    def run(self, context: Context) -> ClaimCheck:
        model = simulated(self.setup, context, _EFFORT)
        for key, claim in self.claims.items():
            if key not in model:
                problem = f"this scenario's {title(key.attack)} has no {key.figure.replace('_', ' ')}, or too seldom"
                raise refusal(claim.text, f'{problem}; to test that, give a count, as in "5 crits in 100".')
        checks = self._checks(model)
        off = log_check.off_keys(checks)
        tried: list[log_check.Variant] = []
        if off:
            changes = [*log_check.rule_changes(self.setup), *self._moods(), *self._numbers(off, context)]
            tried += log_check.variants(
                self.setup,
                changes,
                lambda other: self._checks(simulated(other, context, _EFFORT)),
                context,
                self.threads,
            )
        needed = 0 if off else self._needed(checks, model)
        judgement = log_check.judgement(checks, tried, needed)
        judgement["checks"] = list(checks.values())
        if judgement["verdict"] == "consistent":
            judgement["summary"] = f"Consistent: the scenario gives what is claimed, to within {PRECISION}%."
        elif needed:
            judgement["summary"] = f"Too few attacks: about {needed:,} are needed. Nothing is off so far."
        written = [claim.text for claim in self.claims.values()]
        notes = [*self._notes(is_off=bool(off)), *texts(self.setup.notes)]
        return ClaimCheck(ClaimsData(scenario=self.setup.name, claims=written, **judgement, notes=notes))

    @property
    def _alpha(self) -> float:
        return FALSE_ALARMS / sum(2 if claim.kind == "range" else 1 for claim in self.claims.values())

    def _checks(self, model: Mapping[Key, Series]) -> Checks:
        checks: Checks = {}
        for key, claim in self.claims.items():
            if key not in model:
                continue
            if claim.kind == "range":
                checks |= _range_checks(claim, model[key], self._alpha)
            elif claim.kind == "one":
                checks[key] = _check(key, 1, claim.value, model[key].mean, model[key].bounds, "too few")
            else:
                claimed = Logged(claim.value, claim.sample_size or ASSUMED_COUNT)
                checks[key] = log_check.check_of(key, claimed, model[key], self._alpha)
        return checks

    def _needed(self, checks: Checks, model: Mapping[Key, Series]) -> int:
        """How large a sample would settle every claim, or 0 if they are settled."""
        counts = [0.0]
        for key, check in checks.items():
            if check["verdict"] == "too few":
                enough = log_check.sample_needed(key, model[key], self._alpha) if key in model else _USUAL_COUNT
                counts.append(max(enough, 2 * check["count"] if key not in model else 1.1 * check["count"]))
        return log_check.rounded_up(max(counts))

    def _moods(self) -> list[Change]:
        moods = ("happy", "content", "unhappy") if self.setup.pet.family.has_happiness else ()
        return [Change(key="pet.happiness", value=mood, about="The pet's mood") for mood in moods]

    def _numbers(self, off: list[Key], context: Context) -> Iterator[Change]:
        """For each number that bears on a figure that is off, the value at which the model gives that figure."""
        from scipy.optimize import brentq

        @cache
        def checks_at(number: str, value: float) -> Checks:
            return self._checks(simulated(changed(self.setup, {number: value}), context, _SEARCH_EFFORT))

        def gap(value: float, number: str, key: Key) -> float:
            check = checks_at(number, value)[key]
            return check["model"] - check["log"]

        sought = set()
        for key in off[:_MOST_SEARCHED]:
            for number in _numbers_behind(key, self.setup):
                if number.key in sought:
                    continue
                sought.add(number.key)
                # The ends may lie on one side of the claim, or give a pet that lacks the figure.
                with suppress(ScenarioError, ValueError, KeyError):
                    precision = (number.most - number.least) / 1000
                    value = brentq(gap, number.least, number.most, (number.key, key), xtol=precision, disp=False)
                    rounded = round(float(value), -math.floor(math.log10(5 * precision)))
                    yield Change(key=number.key, value=whole_if_possible(rounded), about=number.about)

    def _notes(self, is_off: bool) -> Iterator[str]:
        if any(claim.sample_size is None and claim.kind != "one" for claim in self.claims.values()):
            yield f'A claim without a count is taken to be of {ASSUMED_COUNT} or more. Add one, as in "over 40 hits".'
        if is_off:
            yield "Several settings could explain a claim. Check the player's stats before you suspect a rule."


def _series_key(claim: Claim) -> Key:
    if claim.kind == "interval":
        return Key(claim.attack, "swing_interval")
    return Key(claim.attack, f"{claim.outcome}_{'share' if claim.kind == 'share' else 'damage'}")


def _range_checks(claim: Claim, series: Series, alpha: float) -> Checks:
    """Checks both ends of a range. Neither may pass the model's own, nor fall shorter of it than chance allows."""
    count = claim.sample_size or ASSUMED_COUNT
    least, most = series.bounds
    lows, highs = series.extremes(count)
    usual_low, usual_high = (float(np.median(ends)) for ends in series.extremes(claim.sample_size or _USUAL_COUNT))
    # Procs can put the high end anywhere, so it is the low end that says whether the range is sharp.
    verdict: FigureVerdict = "too few"
    if abs(claim.value - usual_low) <= usual_low * PRECISION / 100 and count >= ASSUMED_COUNT:
        verdict = "agrees"
    low_key, high_key = (Key(claim.attack, f"{end}_{claim.outcome}_damage") for end in ("lowest", "highest"))
    return {
        low_key: _check(low_key, count, claim.value, usual_low, (least, np.quantile(lows, 1 - alpha)), verdict),
        high_key: _check(high_key, count, claim.high, usual_high, (np.quantile(highs, alpha), most), verdict),
    }


def _check(key: Key, count: int, claimed: float, model: float, ends: tuple[Any, Any], within: FigureVerdict) -> Check:
    """The check of one hit's size, whose verdict is `within` if it lies between `ends`."""
    low, high = map(float, ends)
    is_within = low * (1 - TOLERANCE / 100) <= claimed <= high * (1 + TOLERANCE / 100)
    return Check(
        attack=key.attack,
        figure=key.figure,
        unit=key.unit,
        count=count,
        log=claimed,
        model=model,
        low=low,
        high=high,
        verdict=within if is_within else "off",
        explained_by=[],
    )


def _numbers_behind(key: Key, setup: Setup) -> Iterator[_Number]:
    if key.unit == "damage":
        yield _Number(power_key(setup), 0, MOST_POWER, "The owner's power")
        yield _Number("target.armor", 0, _MOST_ARMOR, "The target's armor, before debuffs")
        if found := coefficient(setup, key.attack, is_tick="tick" in key.figure):
            yield _Number(found[0], 0, 10 * found[1], "What it gains from the pet's power")
    elif key.figure in ("miss_share", "dodge_share"):
        yield _Number("owner.hit_pct", 0, 20, "The pet takes its hit and expertise from its owner's hit")
    elif key.figure == "crit_share":
        yield _Number("pet.crit_pct", 0, 100, "The pet's chance to crit, with talents and buffs")
    elif key.figure == "swing_interval":
        yield _Number("pet.swing_s", 0.5, 4, "The pet's swing time, before haste")
