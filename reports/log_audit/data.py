"""What a log audit holds. These records are also what `--json` prints."""

from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

Verdict = Literal["consistent", "off", "too few swings"]
FigureVerdict = Literal["agrees", "off", "too few"]


class OutcomeTotals(TypedDict):
    """The attacks of one spell that ended alike, such as its crits."""

    count: int
    total: int
    low: int
    high: int
    blocked: int


class LoggedAttack(TypedDict):
    spell_id: int  # 0 for a swing.
    name: str
    attacks: int
    per_minute: float | None
    outcomes: dict[str, OutcomeTotals]


class LoggedCasts(TypedDict):
    spell_id: int
    name: str
    count: int


class LoggedGains(LoggedCasts):
    """The focus, energy or mana that one spell gave the pet."""

    total: int


class LoggedPet(TypedDict):
    name: str
    guid: str
    owner: str
    damage: int
    active_s: float
    swing_interval_s: float | None
    attacks: list[LoggedAttack]
    casts: list[LoggedCasts]
    gains: list[LoggedGains]
    targets: dict[str, int]  # Attacks, by the target's name.


class Check(TypedDict):
    """One figure from the log, beside the model's."""

    attack: str
    figure: str
    unit: str
    count: int  # The size of the log's sample.
    log: float
    model: float
    low: float  # The range in which a log of that size falls by chance.
    high: float
    verdict: FigureVerdict
    explained_by: list[str]  # Settings, as for --set, each of which brings it into range.


class Judgement(TypedDict):
    """Whether a scenario describes a logged pet."""

    verdict: Verdict
    summary: str
    swings_needed: int | None
    explained_by: list[str]  # Settings with each of which no figure is off.
    findings: list[str]
    checks: list[Check]


class LogComparison(Judgement):
    scenario: str
    pet: str  # Its GUID.
    notes: list[str]


class ClaimsData(Judgement):
    """Typed claims beside a scenario. A check's `log` is what was claimed."""

    scenario: str
    claims: list[str]
    notes: list[str]


class LoggedFight(TypedDict):
    number: int
    start: str  # As the log writes it: "4/14 11:52:30".
    length_s: float
    attacks: int
    pets: list[str]
    target: str  # The one that was attacked most.


class Estimate(TypedDict):
    """A number with its 95% interval."""

    value: float
    low: float
    high: float


class AttackFit(TypedDict):
    """The owner's power that one attack's plain hits imply."""

    attack: str
    hits: int
    power: Estimate


class Ratio(TypedDict):
    """A special's mean hit over a swing's, with the logged auras taken out of both."""

    attack: str
    log: Estimate
    model_low: float  # The least and the most that any owner's power gives.
    model_high: float
    verdict: Literal["possible", "off"]


class Fit(TypedDict):
    """The owner's power, from the sizes of a pet's hits."""

    pet: str  # Its GUID.
    key: str  # Such as owner.ranged_attack_power.
    verdict: Literal["fitted", "off", "unreliable"]
    power: Estimate  # If the target's armor, the talents and the coefficients are the scenario's.
    armor: float | None  # That armor, or None if no attack meets it.
    power_at_any_armor: list[float] | None  # The ends of its interval, or None if no armor fits.
    attacks: list[AttackFit]
    ratios: list[Ratio]
    explained_by: list[str]  # Settings, as for --set, with each of which the attacks agree.
    findings: list[str]


class Draft(TypedDict):
    """A scenario, from what a log shows."""

    pet: str  # Its GUID.
    scenario: dict[str, Any]
    assumptions: list[str]


class DraftCheck(TypedDict):
    """A log's ticks and swing interval, which the fit leaves out, beside its draft at the fitted power."""

    is_off: bool
    summary: str
    findings: list[str]
    checks: list[Check]
    not_checked: list[str]  # By these checks or by the fit.


class ChartedHit(NamedTuple):
    """A logged hit, crit or tick, and the model's range for it under the auras that were up."""

    attack: str
    outcome: str
    damage: float
    low: float
    high: float


class HitChart(NamedTuple):
    heading: str
    hits: list[ChartedHit]


class AuditData(TypedDict):
    log: str
    lines: int
    garbled_lines: int
    first_garbled: list[int]
    pets: list[LoggedPet]
    fights: list[LoggedFight]  # All of the log's, whatever was chosen.
    chosen: str  # The fight or the span of time that the rest is about, or "" for the whole log.
    notes: list[str]
    draft: NotRequired[Draft]  # Only without a scenario.
    fit: NotRequired[Fit]
    draft_check: NotRequired[DraftCheck]  # With every draft.
    comparison: NotRequired[LogComparison]  # Only with a scenario.
