"""The claim job: whether a scenario gives what somebody reports, and if not, what would."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...reports.log_audit.data import Check, ClaimsData, FigureVerdict
from ...reports.log_audit.result import ClaimCheck
from ...reports.log_audit.statistics import Series
from ...runtime import engine
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import ScenarioLike, read_scenario
from ...scenarios.importers.logs.claims import Claim, read_claims, refusal
from ...scenarios.importers.logs.pets import LONGEST_SWING_S
from ...scenarios.inputs.names import title
from ...scenarios.inputs.notes import texts
from ...scenarios.inputs.overrides import with_options
from ...scenarios.pets.setup import Setup, resolve
from . import log_check
from .figures import Key, Logged, simulated
from .log_check import FALSE_ALARMS, PRECISION, TOLERANCE
from .suspects import SEARCH_EFFORT, Checks, suspects

ASSUMED_COUNT = 10  # A range, a mean or an interval that gives no count is taken to be of at least this many.

_USUAL_COUNT = 30  # The ends of a range without a count are shown beside those of this many hits.
_EFFORT = 0.2  # Of a log audit's simulation.
_PAUSE = 1.4  # A gap of this many times the claimed swing interval is no swing's.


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


@dataclass(frozen=True)
class ClaimJob:
    setup: Setup
    claims: dict[Key, Claim]  # By the model's figure that each is about.
    threads: int

    claim = None

    def run(self, context: Context) -> ClaimCheck:
        model = self._model(self.setup, context)
        for key, claim in self.claims.items():
            if key not in model:
                problem = f"this scenario's {title(key.attack)} has no {key.figure.replace('_', ' ')}, or too seldom"
                raise refusal(claim.text, f'{problem}; to test that, give a count, as in "5 crits in 100".')
        checks = self._checks(model)
        off = {key: checks[key] for key in log_check.off_keys(checks)}
        if off:
            changes = suspects(self.setup, off, lambda other: self._checks(self._model(other, context, SEARCH_EFFORT)))
            tried = log_check.variants(
                self.setup, changes, lambda other: self._checks(self._model(other, context)), context, self.threads
            )
            judgement = log_check.judgement(checks, tried, needs={})
        else:
            judgement = log_check.judgement(checks, [], self._needs(checks, model))
        if judgement["verdict"] == "consistent":
            judgement["summary"] = f"Consistent: the scenario gives what is claimed, to within {PRECISION}%."
        elif needed := judgement["swings_needed"]:
            judgement["summary"] = f"Too few attacks: about {needed:,} are needed. Nothing is off so far."
        written = [claim.text for claim in self.claims.values()]
        notes = [*self._notes(off), *texts(self.setup.notes)]
        return ClaimCheck(ClaimsData(scenario=self.setup.name, claims=written, **judgement, notes=notes))

    def _model(self, setup: Setup, context: Context, effort: float = _EFFORT) -> dict[Key, Series]:
        claimed_s = max((claim.value for claim in self.claims.values() if claim.kind == "interval"), default=0)
        return simulated(setup, context, effort, longest_swing_s=max(LONGEST_SWING_S, _PAUSE * claimed_s))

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

    def _needs(self, checks: Checks, model: Mapping[Key, Series]) -> dict[Key, int]:
        """How large a sample would settle each claim that is still open."""
        needs = {}
        for key, check in checks.items():
            if check["verdict"] == "too few":
                enough = log_check.sample_needed(key, model[key], self._alpha) if key in model else _USUAL_COUNT
                needs[key] = log_check.rounded_up(max(enough, (1.1 if key in model else 2) * check["count"]))
        return needs

    def _notes(self, off: Checks) -> Iterator[str]:
        if any(claim.sample_size is None and claim.kind != "one" for claim in self.claims.values()):
            yield f'A claim without a count is taken to be of {ASSUMED_COUNT} or more. Add one, as in "over 40 hits".'
        if any(len(check["explained_by"]) > 1 for check in off.values()):
            yield "Several settings could explain a claim. Check the player's stats before you suspect a rule."
        elif off:
            yield "The report may be mistaken, or the scenario may lack a talent or a buff. Ask for a combat log."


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
