"""Fits the owner's power to a pet's plain hits, and finds what else could give the same hits.

An attack's mean hit is a straight line in the owner's power, so each attack gives an estimate of its own. Armor and
most damage talents scale every attack alike, so only the ratio of two attacks can tell them from power.
"""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import chdtri, ndtri

from ...reports.common.statistics import Z_95
from ...reports.log_audit.data import AttackFit, Estimate, Fit, Ratio
from ...reports.log_audit.views import with_interval
from ...scenarios.inputs.names import title
from .changes import MOST_POWER, coefficient, power_key
from .hit_model import NO_AURAS, HitModel, ranges
from .log_check import TOLERANCE

FEWEST_HITS = 3
ROUNDING_VARIANCE = 1 / 12  # Whole numbers make steps in the line, which no number of hits averages out.

_FALSE_ALARMS = 0.01  # Of each test that calls a fit off.
_SPREAD_VARIANCE = 0.3  # Times 1/n: of the standard deviation of n hits, relative to it. A flat roll has 0.2.
_SCALES = (0.25, 4)  # What unknown armor and talents may multiply the damage by.
_SEPARATE = 0.2  # Power is told from armor if its interval at any armor is within this share of it.


class _Line(NamedTuple):
    """One attack's logged mean hit, and the model's as a line in the owner's power."""

    attack: str
    hits: int
    mean: float
    variance: float  # Of that mean.
    intercept: float
    slope: float
    spread: float  # The standard deviation of the logged hits over the model's; NaN if the model's do not vary.
    meets_armor: bool

    def model(self, power: float) -> float:
        return self.intercept + self.slope * power

    @property
    def spread_margin(self) -> float:
        """The factor by which chance may move `spread`."""
        return math.exp(3 * math.sqrt(_SPREAD_VARIANCE / (self.hits - 1)))


class _Scaled(NamedTuple):
    """The fit with the armor left open."""

    low: float
    high: float
    power: float
    scale: float


def fit_power(model: HitModel, guid: str) -> Fit | None:
    """The fit for one pet, or None if too few of its hits depend on its owner's power."""
    lines = _lines(model, around=MOST_POWER / 3)
    if not lines:
        return None
    lines = _lines(model, around=_possible(_estimate(lines)["value"]))
    agree = _agree(lines)
    power = _estimate(lines if agree else lines[:1])
    is_possible = power["high"] >= 0 and power["low"] <= MOST_POWER
    scaled = _at_any_armor(lines)
    is_wide = any(line.spread > line.spread_margin * max(scaled.scale if scaled else 1, 1) for line in lines)
    is_narrow = any(line.spread < 1 / line.spread_margin for line in lines)
    ratios = _ratios(model, lines, _possible(power["value"]))
    is_off = not (agree and is_possible) or any(ratio["verdict"] == "off" for ratio in ratios)
    verdict: Literal["fitted", "off", "unreliable"] = "off" if is_off else "fitted"
    if is_wide or (is_narrow and not is_off):
        verdict = "unreliable"
    fit = Fit(
        pet=guid,
        key=power_key(model.setup),
        verdict=verdict,
        power=power,
        armor=model.setup.target_armor if any(line.meets_armor for line in lines) else None,
        power_at_any_armor=[scaled.low, scaled.high] if scaled else None,
        attacks=[AttackFit(attack=line.attack, hits=line.hits, power=_estimate([line])) for line in lines],
        ratios=ratios,
        explained_by=list(_coefficients(model, lines, power["value"])) if is_possible and not agree else [],
        findings=[],
    )
    fit["findings"].append(_headline(fit, lines, agree, is_possible))
    if is_wide:
        fit["findings"].append(
            "The hits vary more than the model's, so something that the audit cannot see changed them: the owner's "
            "procs, an unknown aura, or several kinds of target. Choose a steadier fight, or one --target."
        )
    elif is_narrow:
        fit["findings"].append("The hits vary less than the model's, as they would at more armor or a lower level.")
    fit["findings"] += _other_readings(fit, lines, scaled, is_off)
    return fit


def usable_power(fit: Fit) -> int:
    """The fitted power, as a scenario can hold it."""
    return round(_possible(fit["power"]["value"]))


def _possible(power: float) -> float:
    return min(max(power, 0), MOST_POWER)


def _lines(model: HitModel, around: float) -> list[_Line]:
    """A line for each attack, exact at the power `around`. The swing, or else the commonest attack, comes first."""
    key = power_key(model.setup)
    least, near, most = (model.at({key: power}) for power in (0, around, MOST_POWER))
    lines = []
    for attack, hits in model.hits.items():
        states = [hit.state for hit in hits]
        slope = float((ranges(most, attack, states).mean - ranges(least, attack, states).mean).mean()) / MOST_POWER
        if len(hits) < FEWEST_HITS or slope <= 0:
            continue
        expected = ranges(near, attack, states)
        damage = np.array([hit.damage for hit in hits])
        if not damage.any() or not expected.mean.any():
            continue
        # The model is scaled to the log's mean, so that a wrong level does not pass for spread between states.
        logged_variance = float((damage - expected.mean * damage.mean() / expected.mean.mean()).var(ddof=1))
        model_variance = float(expected.variance.mean())
        formula = near.pet.attacks[attack].hit
        line = _Line(
            attack=attack,
            hits=len(hits),
            mean=float(damage.mean()),
            variance=max(logged_variance, model_variance) / len(hits) + ROUNDING_VARIANCE,
            intercept=float(expected.mean.mean()) - slope * around,
            slope=slope,
            spread=math.sqrt(logged_variance / model_variance) if model_variance > 1 else math.nan,
            meets_armor=formula is not None and formula.armor is not None,
        )
        lines.append(line)
    return sorted(lines, key=lambda line: (line.attack != "melee", -line.hits))


def _estimate(lines: list[_Line]) -> Estimate:
    """The power that fits these attacks best, by weighted least squares."""
    weight = sum(line.slope**2 / line.variance for line in lines)
    power = sum(line.slope * (line.mean - line.intercept) / line.variance for line in lines) / weight
    margin = Z_95 / math.sqrt(weight)
    return Estimate(value=power, low=power - margin, high=power + margin)


def _agree(lines: list[_Line]) -> bool:
    """Whether one power gives every attack's mean hit, within chance or the audit's tolerance."""
    power = _estimate(lines)["value"]
    if all(abs(line.mean - line.model(power)) <= line.mean * TOLERANCE / 100 for line in lines):
        return True
    misfit = sum((line.mean - line.model(power)) ** 2 / line.variance for line in lines)
    return bool(misfit <= chdtri(len(lines) - 1, _FALSE_ALARMS))


def _at_any_armor(lines: list[_Line]) -> _Scaled | None:
    """The powers that fit if one unknown factor scales the hits that meet armor, or all hits if none does."""
    powers = np.arange(0, MOST_POWER + 1, 5)
    is_scaled = np.array([line.meets_armor for line in lines])
    is_scaled |= not is_scaled.any()
    means = np.array([line.mean for line in lines])
    weights = np.array([1 / line.variance for line in lines])
    modelled = np.maximum([line.intercept + line.slope * powers for line in lines], 1e-9).T
    # A factor widens the roll too. What the log does not show can widen it further, so spread only bounds it above.
    widest = [line.spread * line.spread_margin for line, scaled in zip(lines, is_scaled, strict=True) if scaled]
    best = (modelled * means * weights)[:, is_scaled].sum(axis=1) / (modelled**2 * weights)[:, is_scaled].sum(axis=1)
    scales = np.clip(best, _SCALES[0], max(np.nanmin([*widest, _SCALES[1]]), _SCALES[0]))
    misfit = ((means - modelled * np.where(is_scaled, scales[:, None], 1)) ** 2 * weights).sum(axis=1)
    if misfit.min() > chdtri(max(len(lines) - 1, 1), _FALSE_ALARMS):
        return None
    fitting = powers[misfit <= misfit.min() + Z_95**2]
    # A lone attack fits at every scale, and then its spread chooses among them.
    at = misfit.argmin() if len(lines) > 1 else np.abs(scales - 1).argmin()
    return _Scaled(low=float(fitting[0]), high=float(fitting[-1]), power=float(powers[at]), scale=float(scales[at]))


def _ratios(model: HitModel, lines: list[_Line], power: float) -> list[Ratio]:
    """Each special over the swing, where armor treats both alike."""
    swing, *others = lines
    specials = [line for line in others if swing.attack == "melee" and line.meets_armor == swing.meets_armor]
    if not specials:
        return []
    setup = model.at({power_key(model.setup): power})
    ratios = []
    for line in specials:
        # Takes the auras out, so that the ratio reads as that of two unbuffed hits.
        plain_special, plain_swing = (ranges(setup, each.attack, [NO_AURAS]).mean[0] for each in (line, swing))
        unbuffed = float(plain_special / line.model(power) * swing.model(power) / max(plain_swing, 1e-9))
        ratio = unbuffed * line.mean / swing.mean
        error = ratio * math.sqrt(line.variance / line.mean**2 + swing.variance / swing.mean**2)
        low, high = sorted(unbuffed * line.model(end) / max(swing.model(end), 1e-9) for end in (0, MOST_POWER))
        reach = max(ndtri(1 - _FALSE_ALARMS / 2 / len(specials)) * error, ratio * TOLERANCE / 100)
        ratios.append(
            Ratio(
                attack=line.attack,
                log=Estimate(value=ratio, low=ratio - Z_95 * error, high=ratio + Z_95 * error),
                model_low=low,
                model_high=high,
                verdict="possible" if low - reach <= ratio <= high + reach else "off",
            )
        )
    return ratios


def _coefficients(model: HitModel, lines: list[_Line], power: float) -> Iterator[str]:
    """For each special that disagrees with the first attack, the coefficient at which it would agree."""
    for line in lines[1:]:
        found = coefficient(model.setup, line.attack)
        if found is None or _agree([lines[0], line]):
            continue
        key, value = found
        doubled = model.at({power_key(model.setup): _possible(power), key: 2 * value})
        states = [hit.state for hit in model.hits[line.attack]]
        gain = float(ranges(doubled, line.attack, states).mean.mean()) - line.model(power)
        if gain > 1 and (needed := value * (1 + (line.mean - line.model(power)) / gain)) >= 0:
            yield f"{key}={needed:.3g}"


def _headline(fit: Fit, lines: list[_Line], agree: bool, is_possible: bool) -> str:
    lead = "Unreliable" if fit["verdict"] == "unreliable" else "Off"
    armor = f" at {fit['armor']:,.0f} armor" if fit["armor"] is not None else ""
    if not is_possible:
        return f"{lead}: no power from 0 to {MOST_POWER:,} gives these hits{armor}."
    if not agree:
        power = fit["power"]["value"]
        gaps = [f"{title(line.attack)} is {line.mean / max(line.model(power), 1e-9) - 1:+.0%}" for line in lines[1:]]
        basis = f"At the {power:,.0f} that {title(lines[0].attack)} gives"
        return f"{lead}: no one power gives every attack{armor}. {basis}, {', '.join(gaps)}."
    lead = "Fitted" if fit["verdict"] == "fitted" else lead
    return f"{lead}: {with_interval(fit['power'])}{armor}, with no talent or buff but the scenario's and the log's."


def _other_readings(fit: Fit, lines: list[_Line], scaled: _Scaled | None, is_off: bool) -> Iterator[str]:
    """Sentences on what the log can and cannot tell the owner's power from."""
    unknown = "unseen damage talents" if fit["armor"] is None else "armor or unseen damage talents"
    for ratio in fit["ratios"]:
        if ratio["verdict"] == "off":
            yield (
                f"No power or armor gives {title(ratio['attack'])}'s ratio to a swing. Only what treats the two "
                "differently can: a coefficient, a rule, the level, happiness, or a talent for one of them."
            )
    if fit["explained_by"]:
        yield f"The mean hits agree with --set {' --set '.join(fit['explained_by'])}."
    if fit["verdict"] == "unreliable":
        yield f"The log cannot separate the power from {unknown}."
    elif is_off and scaled is None:
        yield f"No other {unknown} would give these hits."
    elif is_off and scaled and len(lines) > 1:
        yield (
            f"The log cannot separate a coefficient from {unknown}: the hits also fit if those multiply the damage "
            f"by {scaled.scale:.2f}, at a power of {scaled.low:,.0f} to {scaled.high:,.0f}."
        )
    elif scaled:
        is_sharp = len(lines) > 1 and scaled.high - scaled.low <= 2 * _SEPARATE * scaled.power
        span = f"{scaled.low:,.0f} to {scaled.high:,.0f}"
        if is_sharp:
            yield f"If the coefficients are right, the attacks together give {span}, whatever the {unknown}."
        else:
            yield f"The log cannot separate the power from {unknown}: with those left open, it is {span}."
    if len(lines) == 1:
        yield f"With only {title(lines[0].attack)} to go by, the log cannot separate the power from a coefficient."
    elif not is_off:
        yield "The log cannot separate it from a change that all attacks share, such as the part that the pet inherits."
