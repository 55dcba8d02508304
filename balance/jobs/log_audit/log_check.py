"""Sets a logged pet beside a scenario, and looks for the setting that would explain a difference."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from ...reports.common.text import counted
from ...reports.log_audit.data import Check, FigureVerdict, Judgement, Verdict
from ...reports.log_audit.statistics import Series
from ...reports.log_audit.views import amount, check_name
from ...runtime import engine
from ...runtime.job import Context
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.names import title
from ...scenarios.pets.setup import Setup
from .changes import changed
from .figures import Key, Logged, simulated
from .suspects import SEARCH_EFFORT, Change, Checks, suspects

FALSE_ALARMS = 0.05  # For an audit as a whole.
# In points for a share, and in percent of the model's figure for the others:
TOLERANCE = 1.5  # A smaller difference is never off, however long the log.
_RARE_TOLERANCE = 0.25  # Or this part of a share, if that is less: one miss disproves a chance of 0.
PRECISION = 5  # A figure agrees only if chance could not have hidden a larger difference.

_MOST_NAMED = 3  # Of the settings that explain one figure, and of the figures that need a longer log.
# A setting must leave less than this share of the gap, or any small shift would explain a figure just out of range.
_GAP_LEFT = 0.7
# Each attack's figures that must be sharp for the verdict "consistent". So must the shares of the main attack.
_ESSENTIAL = ("hit_damage", "tick_damage", "swing_interval", "uses_per_minute")


class Variant(NamedTuple):
    """The scenario with one change, set beside the log."""

    setting: str  # As for --set.
    about: str
    checks: Checks


def judge(setup: Setup, logged: Mapping[Key, Logged], context: Context, threads: int) -> Judgement:
    model = simulated(setup, context)
    checks = _checks(logged, model)
    # What neither the log nor the model has, such as a parry from behind, is not worth a row.
    listed = {key: check for key, check in checks.items() if check["log"] or check["model"]}
    off = {key: checks[key] for key in off_keys(checks)}
    if not off:
        return judgement(listed, [], _attacks_needed(checks, model))
    changes = suspects(setup, off, lambda other: _checks(logged, simulated(other, context, SEARCH_EFFORT)))
    tried = variants(setup, changes, lambda other: _checks(logged, simulated(other, context)), context, threads)
    return judgement(listed, tried, needs={})


def judgement(checks: Checks, tried: Iterable[Variant], needs: Mapping[Key, int]) -> Judgement:
    """The verdict on some checks, with those of the `tried` variants that explain what is off.

    `needs` has the number of attacks that would settle each figure that is still open.
    """
    needed = max(needs.values(), default=0)
    off = off_keys(checks)
    ranked = sorted(tried, key=lambda each: len(off_keys(each.checks)))
    explaining = {key: [each for each in ranked if _explains(each, key, checks)] for key in off}
    for key, group in explaining.items():
        checks[key]["explained_by"] = [each.setting for each in group]
    helpful = {each.setting for group in explaining.values() for each in group}
    cures = [each.setting for each in ranked if each.setting in helpful and not off_keys(each.checks)]
    verdict, summary = _verdict(checks, needed, cures)
    return Judgement(
        verdict=verdict,
        summary=summary,
        swings_needed=needed or None,
        explained_by=cures,
        findings=[
            *_findings(checks, explaining),
            *_partial_cures(checks, explaining, ranked),
            *_neediest(checks, needs),
        ],
        checks=list(checks.values()),
    )


def _verdict(checks: Checks, needed: int, cures: list[str]) -> tuple[Verdict, str]:
    """The verdict, and a sentence that gives it."""
    if off := off_keys(checks):
        cure = f" With --set {cures[0]}, none is." if cures else ""
        return "off", f"Off: {len(off)} of {counted(len(checks), 'figure')}.{cure}"
    if needed:
        noun = "swings" if any(key.attack == "melee" for key in checks) else "attacks"
        return "too few swings", f"Too few {noun}: about {needed:,} are needed. Nothing is off so far."
    return "consistent", f"Consistent: no figure is off, and a difference of {PRECISION}% would have shown."


def _checks(logged: Mapping[Key, Logged], model: Mapping[Key, Series]) -> Checks:
    """A check of each figure that both the log and the model have."""
    keys = [key for key in model if key in logged]
    return {key: check_of(key, logged[key], model[key], FALSE_ALARMS / len(keys)) for key in keys}


def check_of(key: Key, logged: Logged, series: Series, alpha: float) -> Check:
    low, high = series.interval(logged.sample_size, alpha)
    reach = max(series.mean - low, high - series.mean)
    verdict: FigureVerdict
    tolerance = _margin(key, series, TOLERANCE)
    if key.unit == "%":
        tolerance = min(tolerance, _RARE_TOLERANCE * min(series.mean, 100 - series.mean))
    if not low <= logged.value <= high and abs(logged.value - series.mean) > tolerance:
        verdict = "off"
    elif reach <= _margin(key, series, PRECISION) and logged.sample_size >= _smallest_sample(key):
        verdict = "agrees"
    else:
        verdict = "too few"
    return Check(
        attack=key.attack,
        figure=key.figure,
        unit=key.unit,
        count=logged.sample_size,
        log=logged.value,
        model=series.mean,
        low=low,
        high=high,
        verdict=verdict,
        explained_by=[],
    )


def _margin(key: Key, series: Series, percent: float) -> float:
    """TOLERANCE or PRECISION, in the figure's own unit."""
    return percent if key.unit == "%" else max(series.mean * percent / 100, 1e-9)


def _smallest_sample(key: Key) -> int:
    """Even what never varies in the model may vary in the game, and it takes this many values to rule that out."""
    return math.ceil(math.log(FALSE_ALARMS) / math.log(1 - PRECISION / 100)) if key.unit == "%" else 10


def off_keys(checks: Checks) -> list[Key]:
    return [key for key, check in checks.items() if check["verdict"] == "off"]


def _attacks_needed(checks: Checks, model: Mapping[Key, Series]) -> dict[Key, int]:
    """How many of the main attack a log needs, for each figure that stands between this one and a verdict.

    The main attack is the swing, if the pet has one. Its shares stand in for the specials', which are too few.
    """
    crit_shares = [key for key in model if key.figure == "crit_share"]
    if not crit_shares:
        raise ScenarioError("", "has no swing or direct attack to compare with a log; choose another scenario.")
    main = max(crit_shares, key=lambda key: (key.attack == "melee", model[key].size))
    fewest = 1.1 * checks[main]["count"] if main in checks else 0
    needs = {}
    for key, series in model.items():
        is_essential = key.figure in _ESSENTIAL or (key.attack == main.attack and key.unit == "%")
        is_settled = key in checks and checks[key]["verdict"] == "agrees"
        if is_essential and not is_settled:
            count = sample_needed(key, series, FALSE_ALARMS / max(len(checks), 1))
            needs[key] = rounded_up(max(count * model[main].size / series.size, fewest))
    return needs


def sample_needed(key: Key, series: Series, alpha: float) -> int:
    """How many values make one figure sharp enough to agree."""
    return max(series.needed(_margin(key, series, PRECISION), alpha), _smallest_sample(key))


def rounded_up(count: float) -> int:
    """A count, rounded up to two digits."""
    step: int = 10 ** max(len(str(int(count))) - 2, 0)
    return math.ceil(count / step) * step


def variants(
    setup: Setup, changes: Iterable[Change], check: Callable[[Setup], Checks], context: Context, threads: int
) -> Iterator[Variant]:
    """Checks each change that gives a fight of its own."""

    def checked(tried: tuple[Change, Setup]) -> Variant | None:
        change, other = tried
        with suppress(ScenarioError):
            return Variant(setting=f"{change.key}={change.value}", about=change.about, checks=check(other))
        return None

    distinct = list(_distinct(setup, changes, context))
    for done, variant in enumerate(engine.in_order(checked, distinct, threads), 1):
        context.report(done, len(distinct), "settings")
        if variant:
            yield variant


def _distinct(setup: Setup, changes: Iterable[Change], context: Context) -> Iterator[tuple[Change, Setup]]:
    """Each change with the scenario that it gives, unless an earlier one gave the same fight."""
    plans = [setup.packed]
    for change in changes:
        context.stop_if_cancelled()
        with suppress(ScenarioError):  # Not every pet exists under every rule.
            other = changed(setup, {change.key: change.value})
            if other.packed not in plans:
                plans.append(other.packed)
                yield change, other


def _explains(variant: Variant, key: Key, checks: Checks) -> bool:
    """Whether a variant mends a figure, and puts no other figure out."""
    return _mends(variant, key, checks) and set(off_keys(variant.checks)) < set(off_keys(checks))


def _mends(variant: Variant, key: Key, checks: Checks) -> bool:
    """Whether a variant brings a figure into range and well nearer to the log."""
    check = checks[key]
    tried = variant.checks.get(key)
    if tried is None or tried["verdict"] == "off":
        return False
    return abs(tried["model"] - check["log"]) < _GAP_LEFT * abs(check["model"] - check["log"])


def _findings(checks: Checks, explaining: Mapping[Key, list[Variant]]) -> Iterator[str]:
    """A sentence on each figure that is off and explained, and one on all the others that are off."""
    unexplained = []
    for key, cures in explaining.items():
        check = checks[key]
        if not cures:
            unexplained.append(check_name(check))
            continue
        best = cures[0]
        finding = (
            f"{check_name(check)} is {amount(check['log'], key.unit)}, not {amount(check['model'], key.unit)}. "
            f"{best.setting} gives {amount(best.checks[key]['model'], key.unit)} ({best.about})."
        )
        if others := [each.setting for each in cures[1:_MOST_NAMED]]:
            finding += f" Or try {', '.join(others)}."
        yield finding
    if unexplained:
        yield f"No single stat, switch or coefficient explains: {', '.join(unexplained)}."


def _partial_cures(checks: Checks, explaining: Mapping[Key, list[Variant]], ranked: list[Variant]) -> Iterator[str]:
    """For each figure that nothing explains, a sentence on the best setting that mends it at another's cost."""
    for key, cures in explaining.items():
        best = next((each for each in ranked if _mends(each, key, checks)), None)
        if best and not cures:
            spoilt = [check_name(best.checks[each]) for each in off_keys(best.checks) if each not in explaining]
            yield f"{best.setting} gives {check_name(checks[key])}, but puts {', '.join(spoilt)} out."


def _neediest(checks: Checks, needs: Mapping[Key, int]) -> Iterator[str]:
    """A sentence on the figures that need the most attacks, unless there is only one figure."""
    if not needs or len(checks.keys() | needs.keys()) == 1:
        return
    names = {key: f"{title(key.attack)} {key.figure.replace('_', ' ')}" for key in needs}
    first, *others = sorted(needs, key=lambda key: -needs[key])[:_MOST_NAMED]
    finding = f"{names[first]} needs that many."
    if others:
        finding += f" Next: {', '.join(f'{names[key]} ({needs[key]:,})' for key in others)}."
    yield finding
