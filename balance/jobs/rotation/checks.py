"""The readiness gate's six checks of behaviour. Each yields the problems that it finds in an audit."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...reports.common.text import counted
from ...runtime.job import Context
from ...scenarios.game import talents
from ...scenarios.game.documents import Document
from ...scenarios.inputs.names import title
from ...scenarios.rotations.setup import check, resolve
from ...scenarios.rotations.shared_rules import Rule
from .audit import DEFECT, PACK, PARTY, Audit, audit
from .evidence import MOVING, UNEXPLAINED

BRACKETS = (15, 35, 55, 70, 80)  # A level from each.

# Limits, for the party encounter.
LEAST_BOSS_SHARE = 0.9  # Of its swings, that a tank takes.
MOST_DEATH_SHARE = 0.25  # Of fights, in which the character dies, or a healer's tank does.
MOST_MOVING_SHARE = 0.25  # Of the fight, lost to movement.
LEAST_IDLE_S = 0.5  # An unexplained window shorter than this is a reaction time.

# The death of a character that has none of these is a matter of tuning, and not of behaviour.
_WAYS_TO_SURVIVE = {"shed", "escape", "mitigation", "emergency", "heal"}


class Verdict(NamedTuple):
    """One check of one spec at one level."""

    spec: str
    level: int
    check: str
    passed: bool
    problems: str


def _build(audited: Audit) -> Iterator[str]:
    """The problems of a legal build. An illegal one is refused before this."""
    player = audited.player
    level = player.character.level
    if player.profile.trees and (left := talents.owner_points(level) - sum(player.build.values())):
        yield f"{left} talent points are unspent"
    if not player.character.steps:
        yield "nothing in the list is learned"
    for entry in player.listed:
        if level == 80 and entry.ability not in player.learned:
            yield f"{title(entry.ability)} is listed, but the build never learns it"


def _setup(audited: Audit) -> Iterator[str]:
    character = audited.player.character
    party = audited.seen[PARTY]
    slot = {"melee": "main_hand", "ranged": "ranged"}.get(character.fights)
    if slot and not getattr(character.sheet, slot):
        yield f"it has no {slot.replace('_', ' ')} weapon"
    for name in dict.fromkeys(step.ability for step in character.steps if step.rule == Rule.UPKEEP):
        summon = character.abilities[name].summon
        is_timed_summon = summon and summon.duration_s
        is_conditional = any(entry.when for entry in audited.player.listed if entry.ability == name)
        casts = party.casts_before_pull[name]
        if casts != party.fights and not is_timed_summon and not is_conditional:
            yield f"{title(name)} is cast {casts / party.fights:.3g} times before a pull, not once"


def _actions(audited: Audit) -> Iterator[str]:
    for finding in audited.findings():
        if finding.status == DEFECT and not finding.excused:
            yield f"{title(finding.ability)}: {finding.evidence}"


def _responses(audited: Audit) -> Iterator[str]:
    player = audited.player
    party = audited.seen[PARTY]
    role = player.profile.role
    uses = {player.rows[name].use for name in player.learned}
    if "interrupt" in uses and not any(evidence.interrupts for evidence in audited.seen.values()):
        yield "it never interrupts anything"
    if "dispel" in uses and not any(evidence.dispels for evidence in audited.seen.values()):
        yield "it never dispels anything"
    if role == "tank" and "taunt" not in uses:
        yield "it has no taunt"
    if role == "tank" and (share := party.boss_swings_taken / max(party.boss_swings, 1)) < LEAST_BOSS_SHARE:
        yield f"it holds the boss for only {share:.1%} of its swings"
    if role == "healer" and party.tank_deaths > MOST_DEATH_SHARE * party.fights:
        yield f"its tank dies in {party.tank_deaths} of {party.fights} fights"
    if uses & _WAYS_TO_SURVIVE and party.own_deaths > MOST_DEATH_SHARE * party.fights:
        yield f"it dies in {party.own_deaths} of {party.fights} fights"
    if (share := party.share_idle(MOVING)) > MOST_MOVING_SHARE:
        yield f"it loses {share:.0%} of the fight to movement"
    if any(evidence.bystanders_hit for evidence in audited.seen.values()):
        yield "it hits enemies that nobody has pulled"


def _cooldowns(audited: Audit) -> Iterator[str]:
    player = audited.player
    for name in player.learned:
        row = player.rows[name]
        is_long = audited.has_long_cooldown(row)
        if row.use in ("cooldown", "mitigation", "emergency") and is_long and not audited.casts(name):
            yield f"{title(name)} is never used"
        if row.use == "cooldown" and is_long and audited.casts(name, PACK):
            yield f"{title(name)} is wasted on short-lived enemies"


def _idling(audited: Audit) -> Iterator[str]:
    windows = [each for each in audited.windows if each.reason == UNEXPLAINED and each.length_s >= LEAST_IDLE_S]
    if windows:
        worst = max(windows, key=lambda window: window.length_s)
        yield (
            f"it idles unexplained {counted(len(windows), 'time')}, at worst for {worst.length_s:.1f} s "
            f"from {worst.start_s:.1f} s of {worst.encounter} timeline {worst.timeline}"
        )


CHECKS: dict[str, Callable[[Audit], Iterator[str]]] = {
    "build": _build,
    "setup": _setup,
    "actions": _actions,
    "responses": _responses,
    "cooldowns": _cooldowns,
    "idling": _idling,
}


def levels_for(document: Document, levels: Sequence[int]) -> list[int]:
    """The levels to check: those asked for, or else the brackets, from the level at which the class starts."""
    first = resolve(document).player.character.row.first_level
    return [level for level in sorted(set(levels or BRACKETS)) if level >= first]


def verdicts(document: Document, level: int, context: Context) -> list[Verdict]:
    """Audits a spec at one level, and runs every check.

    The scenario's own talents and stats are for its own level. Any other takes the talent plan and the shrunk sheet.
    """
    overrides = {} if level == check(document).level else {"talents": "plan", "stats": {}}
    audited = audit(document, {**overrides, "level": level}, context)
    spec = str(audited.player.spec)
    results = []
    for name, problems_in in CHECKS.items():
        problems = list(problems_in(audited))
        results.append(Verdict(spec=spec, level=level, check=name, passed=not problems, problems="; ".join(problems)))
    return results
