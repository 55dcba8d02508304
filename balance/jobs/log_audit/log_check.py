"""Sets a logged pet beside a scenario, and looks for the switch that would explain a difference."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ...reports.log_audit.statistics import Series
from ...reports.log_audit.views import amount, check_name
from ...scenarios.game.catalog import Catalog
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.pets.schema import Scenario
from ...scenarios.pets.setup import Setup, resolve
from .figures import Key, Seen, simulated, unit_of

FALSE_ALARMS = 0.05  # For an audit as a whole.
# In points for a share, and in percent of the model's figure for the others:
TOLERANCE = 1.5  # A smaller difference is never off, however long the log.
PRECISION = 5  # A figure agrees only if chance could not have hidden a larger difference.

_MOST_SUSPECTS = 3


class Check(NamedTuple):
    attack: str
    figure: str
    unit: str
    count: int  # type: ignore[assignment]
    log: float
    model: float
    low: float
    high: float
    verdict: str  # off, agrees or too few.


class Suspect(NamedTuple):
    setting: str  # As for --set.
    about: str
    checks: dict[Key, Check]


def judge(setup: Setup, figures: Mapping[Key, Seen]) -> dict[str, Any]:
    model = simulated(setup)
    checks = _checks(figures, model)
    off = [key for key, check in checks.items() if check.verdict == "off"]
    needed = 0 if off else _attacks_needed(checks, model)
    suspects = sorted(_suspects(setup, figures), key=lambda each: len(_off(each.checks))) if off else []
    # Nearer to the log as well, so that a figure on the edge of its interval is not explained by any small shift.
    explaining = {
        key: [
            each for each in suspects if _explains(each.checks.get(key), checks[key]) and _off(each.checks) < set(off)
        ]
        for key in off
    }
    whole = [each for each in suspects if not _off(each.checks) and any(each in group for group in explaining.values())]
    noun = "swings" if any(attack == "melee" for attack, _ in checks) else "attacks"
    if off:
        summary = f"Off: {len(off)} of {len(checks)} figures."
        summary += f" With --set {whole[0].setting}, none is." if whole else ""
    elif needed:
        summary = f"Too few {noun}: about {needed:,} are needed. Nothing is off so far."
    else:
        summary = f"Consistent: no figure is off, and a difference of {PRECISION}% would have shown."
    return {
        "verdict": "off" if off else "too few swings" if needed else "consistent",
        "summary": summary,
        "swings_needed": needed or None,
        "explained_by": [each.setting for each in whole],
        "findings": list(_findings(checks, explaining)),
        "checks": [
            check._asdict() | {"explained_by": [each.setting for each in explaining.get(key, ())]}
            for key, check in checks.items()
            if check.log or check.model
        ],
    }


def _margin(key: Key, series: Series, percent: float) -> float:
    return percent if unit_of(key) == "%" else max(series.mean * percent / 100, 1e-9)


def _checks(figures: Mapping[Key, Seen], model: Mapping[Key, Series]) -> dict[Key, Check]:
    keys, checks = [key for key in model if key in figures], {}
    for key in keys:
        (value, count), series = figures[key], model[key]
        low, high = series.interval(count, FALSE_ALARMS / len(keys))
        is_off = not low <= value <= high and abs(value - series.mean) > _margin(key, series, TOLERANCE)
        is_sharp = max(series.mean - low, high - series.mean) <= _margin(key, series, PRECISION)
        # Even what never varies in the model may vary in the game, and takes this many to rule out.
        is_sharp &= count >= _fewest(key)
        verdict = "off" if is_off else "agrees" if is_sharp else "too few"
        checks[key] = Check(*key, unit_of(key), count, value, series.mean, low, high, verdict)
    return checks


def _fewest(key: Key) -> int:
    return math.ceil(math.log(FALSE_ALARMS) / math.log(1 - PRECISION / 100)) if unit_of(key) == "%" else 10


def _attacks_needed(checks: Mapping[Key, Check], model: Mapping[Key, Series]) -> int:
    """0 if there are enough. The swings' table stands in for those of specials, which are too rare to settle."""
    shares = [key for key in model if key[1] == "crit_share"]
    main = max(shares, key=lambda key: (key[0] == "melee", model[key].size), default=None)
    if main is None:
        raise ScenarioError("", "has no swing or direct attack to set beside a log; choose another scenario.")
    needed = 0.0
    for key, series in model.items():
        counts = key[1] in ("hit_damage", "tick_damage", "swing_interval", "uses_per_minute")
        if (counts or (key[0] == main[0] and unit_of(key) == "%")) and (
            key not in checks or checks[key].verdict != "agrees"
        ):
            count = series.needed(_margin(key, series, PRECISION), FALSE_ALARMS / max(len(checks), 1))
            needed = max(needed, max(count, _fewest(key)) * model[main].size / series.size)
    if needed and main in checks:
        needed = max(needed, 1.1 * checks[main].count)
    step = 10 ** max(len(str(int(needed))) - 2, 0)
    return math.ceil(needed / step) * step


def _off(checks: Mapping[Key, Check]) -> set[Key]:
    return {key for key, check in checks.items() if check.verdict == "off"}


def _explains(tried: Check | None, check: Check) -> bool:
    return (
        tried is not None
        and tried.verdict != "off"
        and abs(tried.model - check.log) < 0.7 * abs(check.model - check.log)
    )


def _trials(scenario: Scenario, catalog: Catalog) -> Iterator[tuple[str, str, str]]:
    """Single switches first, as the simpler explanation."""
    rule_sets = sorted(catalog.game.rule_sets)
    for switch, row in catalog.game.table("rules").items():
        yield from (
            (f"switches.{switch}", each, row["about"]) for each in rule_sets if each != catalog.switches[switch]
        )
    other_side = "front" if scenario.pet.position == "behind" else "behind"
    yield "pet.position", other_side, "A target parries and blocks only from the front"
    yield from (("rules", each, "Every switch at once") for each in rule_sets if each != scenario.rules)


def _suspects(setup: Setup, figures: Mapping[Key, Seen]) -> Iterator[Suspect]:
    document, tried = setup.document._replace(data=setup.scenario.document()), [setup.packed]
    for key, value, about in _trials(setup.scenario, setup.catalog):
        with suppress(ScenarioError):  # Not every pet exists under every rule.
            variant = resolve(document, {key: value})
            if variant.packed not in tried:
                tried.append(variant.packed)
                yield Suspect(f"{key}={value}", about, _checks(figures, simulated(variant)))


def _findings(checks: Mapping[Key, Check], explaining: Mapping[Key, list[Suspect]]) -> Iterator[str]:
    for key, suspects in explaining.items():
        if suspects:
            check, best = checks[key], suspects[0]
            log, model, tried = (amount(x, check.unit) for x in (check.log, check.model, best.checks[key].model))
            others = ", ".join(each.setting for each in suspects[1:_MOST_SUSPECTS])
            text = f"{check_name(check._asdict())} is {log}, not {model}. {best.setting} gives {tried} ({best.about})."
            yield text + (f" Or try {others}." if others else "")
    if unexplained := [check_name(checks[key]._asdict()) for key, suspects in explaining.items() if not suspects]:
        yield f"No switch explains: {', '.join(unexplained)}."
