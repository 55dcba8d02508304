"""What a log audit holds. These records are also what `--json` prints."""

from typing import Literal, NotRequired, TypedDict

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


class AuditData(TypedDict):
    log: str
    lines: int
    garbled_lines: int
    first_garbled: list[int]
    pets: list[LoggedPet]
    comparison: NotRequired[LogComparison]  # Only with a scenario.
