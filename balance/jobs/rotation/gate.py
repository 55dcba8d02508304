"""The readiness gate: six checks of behaviour, at each level bracket."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...scenarios.game import talents as trees
from ...scenarios.game.documents import Document
from ...scenarios.inputs.names import title
from ...scenarios.rotations.setup import check, resolve
from .audit import DEFECT, PACK, PARTY, Audit, audit
from .evidence import MOVING, UNEXPLAINED

BRACKETS = (15, 35, 55, 70, 80)  # A level from each.

# Limits, for the party encounter.
LEAST_BOSS_SHARE = 0.9  # Of its swings, that a tank takes.
MOST_DEATH_SHARE = 0.25  # Of fights, in which the character dies, or a healer's tank does.
MOST_MOVING_SHARE = 0.25  # Of the fight, lost to movement.
LEAST_IDLE_S = 0.5  # An unexplained window shorter than this is a reaction time.


class Verdict(NamedTuple):
    spec: str
    level: int
    check: str
    passed: bool
    problems: str


def _build(found: Audit) -> Iterator[str]:
    """An illegal build is refused before this."""
    player, level = found.player, found.player.character.level
    if player.profile.trees and (left := trees.owner_points(level) - sum(player.build.values())):
        yield f"{left} talent points are unspent"
    if not player.character.steps:
        yield "nothing in the list is learned"
    for entry in player.listed if level == 80 else ():
        if entry.ability not in player.learned:
            yield f"{title(entry.ability)} is listed, but the build never learns it"


def _setup(found: Audit) -> Iterator[str]:
    character, party = found.player.character, found.seen[PARTY]
    slot = {"melee": "main_hand", "ranged": "ranged"}.get(character.fights)
    if slot and not getattr(character.sheet, slot):
        yield f"it has no {slot.replace('_', ' ')} weapon"
    for name in dict.fromkeys(step.ability for step in character.steps if step.rule == "R2"):
        row = character.abilities[name]
        if (row.summon and row.summon.duration_s) or any(e.when for e in found.player.listed if e.ability == name):
            continue
        if party.prepared[name] != party.fights:
            yield f"{title(name)} is cast {party.prepared[name] / party.fights:.3g} times before a pull, not once"


def _actions(found: Audit) -> Iterator[str]:
    for finding in found.findings():
        if finding.status == DEFECT and not finding.excused:
            yield f"{title(finding.ability)}: {finding.evidence}"


def _responses(found: Audit) -> Iterator[str]:
    player, party = found.player, found.seen[PARTY]
    uses, role = {player.rows[name].use for name in player.learned}, player.profile.role
    for use in ("interrupt", "dispel"):
        if use in uses and not sum(getattr(evidence, f"{use}s") for evidence in found.seen.values()):
            yield f"it never {use}s anything"
    if role == "tank" and "taunt" not in uses:
        yield "it has no taunt"
    if role == "tank" and (share := party.boss_swings_at_it / max(party.boss_swings, 1)) < LEAST_BOSS_SHARE:
        yield f"it holds the boss for only {share:.1%} of its swings"
    if role == "healer" and party.tank_deaths > MOST_DEATH_SHARE * party.fights:
        yield f"its tank dies in {party.tank_deaths} of {party.fights} fights"
    has_way_out = uses.intersection(("shed", "escape", "mitigation", "emergency", "heal"))  # Else dying is tuning.
    if has_way_out and party.own_deaths > MOST_DEATH_SHARE * party.fights:
        yield f"it dies in {party.own_deaths} of {party.fights} fights"
    if (share := party.share_idle(MOVING)) > MOST_MOVING_SHARE:
        yield f"it loses {share:.0%} of the fight to movement"
    if any(evidence.bystanders_hit for evidence in found.seen.values()):
        yield "it hits enemies that nobody has pulled"


def _cooldowns(found: Audit) -> Iterator[str]:
    player = found.player
    for name in player.learned:
        row = player.rows[name]
        is_long = row.cooldown_s >= player.character.surroundings.parser.parameters["long_cooldown_s"]
        if row.use in ("cooldown", "mitigation", "emergency") and is_long and not found.casts(name):
            yield f"{title(name)} is never used"
        if row.use == "cooldown" and is_long and found.casts(name, PACK):
            yield f"{title(name)} is wasted on short-lived enemies"


def _idling(found: Audit) -> Iterator[str]:
    windows = [each for each in found.windows if each.reason == UNEXPLAINED and each.length_s >= LEAST_IDLE_S]
    if windows:
        worst = max(windows, key=lambda window: window.length_s)
        yield (
            f"it idles unexplained {len(windows):,} times, at worst for {worst.length_s:.1f} s "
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
    """Of those asked for, or else of the brackets, the ones that its class has."""
    first = resolve(document).player.character.row.first_level
    return [level for level in sorted(set(levels or BRACKETS)) if level >= first]


def verdicts(document: Document, level: int) -> list[Verdict]:
    """The scenario's own talents and stats are for its own level. Other levels take the plan and the shrunk sheet."""
    elsewhere = {"talents": "plan", "stats": {}} if level != check(document).level else {}
    found = audit(document, {**elsewhere, "level": level})
    problems = {name: list(checking(found)) for name, checking in CHECKS.items()}
    return [
        Verdict(str(found.player.spec), level, name, not lines, "; ".join(lines)) for name, lines in problems.items()
    ]
