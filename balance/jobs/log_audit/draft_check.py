"""Checks what the fit leaves out, ticks and the swing interval, against a draft, and names all that is not checked.

Like the fit, it takes each attack under the auras that the log shows for it, and simulates nothing.
"""

import math
from collections.abc import Iterator

import numpy as np

from ...reports.common.statistics import Z_95
from ...reports.log_audit.data import Check, DraftCheck, Estimate, FigureVerdict, Fit
from ...reports.log_audit.views import amount, check_name
from ...scenarios.importers.logs.pets import LONGEST_SWING_S
from ...scenarios.importers.logs.spells import LoggedSpells
from ...scenarios.importers.logs.totals import Pet
from ...scenarios.inputs.names import title
from .changes import MOST_POWER, coefficient, power_key
from .figures import Key
from .hit_model import HitModel, ranges, swing_intervals_s
from .log_check import PRECISION, TOLERANCE
from .power_fit import FEWEST_HITS, ROUNDING_VARIANCE

_Z = 3  # Standard errors that chance is allowed.
_FEWEST_GAPS = 10
_NEVER_CHECKED = "how often attacks miss, crit or glance; the sizes of crits and glances; how often abilities are used"


def check_draft(model: HitModel, pet: Pet, fit: Fit | None) -> DraftCheck:
    """What a log's ticks and swing interval say of the draft that `model` holds."""
    checks = []
    findings = []
    if fit and fit["verdict"] != "unreliable" and 0 <= fit["power"]["value"] <= MOST_POWER:
        for attack, ticks in model.ticks.items():
            if len(ticks) >= FEWEST_HITS:
                check = _tick_check(model, attack, fit["power"])
                checks.append(check)
                if check["verdict"] == "off":
                    findings.append(_tick_finding(model, check, fit["power"]["value"]))
    if len(model.gaps) >= _FEWEST_GAPS and not _casts(model, pet):
        check = _swing_check(model)
        checks.append(check)
        if check["verdict"] == "off":
            findings.append(_swing_finding(check))
    off = [check_name(check) for check in checks if check["verdict"] == "off"]
    summary = "No tick or swing interval could be checked."
    if off:
        summary = f"Off: {', '.join(off)}."
    elif checks:
        summary = f"Not off: {', '.join(map(check_name, checks))}."
    not_checked = [*_unchecked(model, pet, fit, checks), _NEVER_CHECKED]
    return DraftCheck(is_off=bool(off), summary=summary, findings=findings, checks=checks, not_checked=not_checked)


def _check(key: Key, count: int, logged: float, least: float, most: float, error: float) -> Check:
    """The check of a mean that the model puts between `least` and `most`, give or take a standard `error`."""
    expected = (least + most) / 2
    low, high = least - _Z * error, most + _Z * error
    verdict: FigureVerdict = "agrees" if high - expected <= expected * PRECISION / 100 else "too few"
    if not min(low, least * (1 - TOLERANCE / 100)) <= logged <= max(high, most * (1 + TOLERANCE / 100)):
        verdict = "off"
    return Check(
        attack=key.attack,
        figure=key.figure,
        unit=key.unit,
        count=count,
        log=logged,
        model=expected,
        low=max(low, 0),
        high=high,
        verdict=verdict,
        explained_by=[],
    )


def _mean_tick(model: HitModel, attack: str, overrides: dict[str, float]) -> float:
    states = [tick.state for tick in model.ticks[attack]]
    return float(ranges(model.at(overrides), attack, states, is_tick=True).mean.mean())


def _tick_check(model: HitModel, attack: str, power: Estimate) -> Check:
    key = power_key(model.setup)
    ticks = model.ticks[attack]
    expected = ranges(model.at({key: power["value"]}), attack, [tick.state for tick in ticks], is_tick=True)
    slope = (_mean_tick(model, attack, {key: MOST_POWER}) - _mean_tick(model, attack, {key: 0})) / MOST_POWER
    fit_error = slope * (power["high"] - power["value"]) / Z_95
    rolls = max(len(ticks) / model.setup.pet.attacks[attack].spell.ticks, 1)  # One roll gives all of a cast's ticks.
    error = math.sqrt(expected.variance.mean() / rolls + fit_error**2 + ROUNDING_VARIANCE)
    mean = float(expected.mean.mean())
    logged = float(np.mean([tick.damage for tick in ticks]))
    return _check(Key(attack, "tick_damage"), len(ticks), logged, mean, mean, error)


def _tick_finding(model: HitModel, check: Check, power: float) -> str:
    """Says what could give a tick that is off, and adds the coefficient that would to the check."""
    causes = "other armor, which misleads the fit, or a talent that the log does not show"
    if found := coefficient(model.setup, check["attack"], is_tick=True):
        key, value = found
        gain = _mean_tick(model, check["attack"], {power_key(model.setup): power, key: 2 * value}) - check["model"]
        factor = max(1 + (check["log"] - check["model"]) / gain, 0) if gain > 1 else 1
        if abs(check["model"] + (factor - 1) * gain - check["log"]) <= check["high"] - check["model"]:
            check["explained_by"].append(f"{key}={round(factor * value, 4):g}")
            return f"{_difference(check)} It agrees with --set {check['explained_by'][0]}. First rule out {causes}."
    return f"{_difference(check)} First rule out {causes}."


def _swing_check(model: HitModel) -> Check:
    gaps_s = np.array([gap.length_s for gap in model.gaps])
    # Haste that came or went during a gap acted on an unknown part of it.
    at_start_s = swing_intervals_s(model.setup, [gap.start for gap in model.gaps])
    at_end_s = swing_intervals_s(model.setup, [gap.end for gap in model.gaps])
    unit = model.setup.pet
    least = float(np.minimum(at_start_s, at_end_s).mean())
    most = float(np.maximum(at_start_s, at_end_s).mean()) * (1 + unit.family.swing_spread_s / unit.stats.base_swing_s)
    error = float((gaps_s - at_start_s).std(ddof=1)) / math.sqrt(len(gaps_s))
    return _check(Key("melee", "swing_interval"), len(gaps_s), float(gaps_s.mean()), least, most, error)


def _swing_finding(check: Check) -> str:
    if check["log"] < check["model"]:
        causes = "haste that a log does not show: passive talents, the owner's haste, or a buff from before it began"
    else:
        causes = "a slow, or a target that moved"
    return f"{_difference(check)} First rule out {causes}. Otherwise it is the swing time, pet.swing_s."


def _difference(check: Check) -> str:
    logged, expected = amount(check["log"], check["unit"]), amount(check["model"], check["unit"])
    return f"{check_name(check)} is {logged}, not {expected}."


def _casts(model: HitModel, pet: Pet) -> bool:
    """Whether the pet used a spell with a cast time, which holds its swings up."""
    spells = LoggedSpells(model.setup.catalog, model.setup.pet.family)
    used = (spells.find(spell_id, "") for spell_id, logged in pet.spells.items() if logged.casts or logged.outcomes)
    return any(spell and spell.cast_s for spell in used)


def _unchecked(model: HitModel, pet: Pet, fit: Fit | None, checks: list[Check]) -> Iterator[str]:
    """Each kind of damage in the log that neither the fit nor a check took in, and the swing interval if so."""
    spells = LoggedSpells(model.setup.catalog, model.setup.pet.family)
    checked = {Key(check["attack"], check["figure"]) for check in checks}
    if fit:
        checked |= {Key(each["attack"], "hit_damage") for each in fit["attacks"]}
    for spell_id, logged in pet.spells.items():
        attack = spells.attack_name(spell_id)
        kinds = {"tick" if name == "tick" else "hit" for name, outcome in logged.outcomes.items() if outcome.total}
        for kind in sorted(kinds):
            if Key(attack, f"{kind}_damage") not in checked:
                yield f"{title(attack) if attack else logged.name} {kind} damage"
    if "melee" in model.setup.pet.attacks and Key("melee", "swing_interval") not in checked:
        if _casts(model, pet):
            yield "the swing interval, as casts hold swings up"
        else:
            yield f"the swing interval, which needs {_FEWEST_GAPS} gaps of at most {LONGEST_SWING_S} s"
