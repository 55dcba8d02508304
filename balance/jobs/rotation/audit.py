"""The ability audit: what became of each learned ability, from evidence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...runtime.rotation_model import prepare
from ...scenarios.game.class_rows.abilities import Ability
from ...scenarios.game.class_rows.profiles import Entry
from ...scenarios.game.conditions import NEVER
from ...scenarios.game.documents import Document
from ...scenarios.inputs.names import title
from ...scenarios.rotations import policy
from ...scenarios.rotations.player import Player
from .evidence import Evidence, Idling, Window

IN_USE, CONDITIONAL, UNSUPPORTED, DEFECT = "in use", "conditional", "unsupported", "rotation defect"
STEADY, PACK, PARTY, PRESSURE = "steady", "steady_pack", "party", "pressure"

# Fights of each encounter. Rare triggers get the later rounds, while some ability is still unaccounted for.
_ROUNDS = (4, 8, 20)


class Finding(NamedTuple):
    ability: str
    status: str
    casts: int  # Over all the fights watched.
    evidence: str
    excused: bool = False  # A defect, but in a filler that the profile knows to be spare.


@dataclass(frozen=True)
class Audit:
    player: Player
    seen: dict[str, Evidence]  # By encounter.

    @property
    def windows(self) -> list[Window]:
        return [window for evidence in self.seen.values() for window in evidence.windows]

    def idling(self) -> list[Idling]:
        return [row for evidence in self.seen.values() for row in evidence.idling()]

    def casts(self, name: str, *encounters: str) -> int:
        return sum(self.seen[each].casts[name] for each in encounters or self.seen if each in self.seen)

    def findings(self) -> list[Finding]:
        player, found = self.player, []
        for name in player.learned:
            status, evidence = self._judged(name, player.rows[name])
            casts = self.casts(name) + sum(each.prepared[name] for each in self.seen.values())
            excused = status == DEFECT and name in player.profile.spare and player.rows[name].is_filler
            found.append(Finding(name, status, casts, evidence, excused))
        absent = [name for talent in player.talents.values() for name in talent.grants if name not in player.rows]
        return found + [Finding(name, UNSUPPORTED, 0, "a talent grants it, but the tables lack it") for name in absent]

    def _judged(self, name: str, row: Ability) -> tuple[str, str]:
        player = self.player
        entry = next((entry for entry in player.listed if entry.ability == name), None)
        if row.use == "unsupported" or not (row.hostile or row.heals or row.has_aura or row.own or row.use == "upkeep"):
            return UNSUPPORTED, f"not modelled: {row.not_modelled or 'it has no effect here'}"
        if entry is None and player.character.condition(row.requires, name, name) == NEVER:
            return CONDITIONAL, f"for another spec: it needs {row.requires}"
        if entry is None:
            return DEFECT, "learned, but not in the list"
        if entry.fallback_for in player.learned:
            return CONDITIONAL, f"only until {title(entry.fallback_for or '')} is learned"
        if row.use == "upkeep" and (verdict := self._upkeep(name, row)):
            return verdict
        ordinary = STEADY if player.profile.role == "dps" else PARTY
        trigger = self._trigger(entry, row)
        if self.casts(name, ordinary) and not trigger:
            return IN_USE, f"{self.casts(name, ordinary) / self.seen[ordinary].fights:.3g} a fight in {ordinary}"
        if not trigger and row.max_targets > 1 and self.casts(name, PACK, PARTY):
            trigger = "against several enemies"
        if not trigger and row.heals:
            trigger = "when the party is badly hurt"
        if trigger and self.casts(name):
            return CONDITIONAL, f"{trigger}; seen in {', '.join(each for each in self.seen if self.casts(name, each))}"
        return DEFECT, self._why_not(name, row)

    def _upkeep(self, name: str, row: Ability) -> tuple[str, str] | None:
        abilities = self.player.character.abilities
        rivals = [each for each, other in abilities.items() if row.group and other.group == row.group and each != name]
        conditional = any(entry.when for entry in self.player.listed if entry.ability in (name, *rivals))
        if rivals and not conditional and self.casts(name):
            return DEFECT, f"it and {title(rivals[0])} exclude each other, so each is cast again and again"
        return (IN_USE, "set up before the pull") if any(each.prepared[name] for each in self.seen.values()) else None

    def _trigger(self, entry: Entry, row: Ability) -> str:
        """What it waits for, if it is not simply used when ready."""
        parameters = self.player.character.surroundings.parser.parameters
        if entry.when or row.when:
            return f"when {entry.when or row.when}"
        if row.use in (*policy.REACTIVE, "execute"):
            return f"as {'an' if row.use[0] in 'aeiou' else 'a'} {row.use.replace('_', ' ')}"
        if row.use == "generator":
            return "when resources are low"
        if row.use == "cooldown" and row.cooldown_s >= parameters["long_cooldown_s"]:
            return "held for bosses and durable targets"
        return ""

    def _why_not(self, name: str, row: Ability) -> str:
        character, firsts = self.player.character, Counter[str]()
        for evidence in self.seen.values():
            firsts.update({first: count for (each, first), count in evidence.outranked.items() if each == name})
        if firsts:
            hider = title(max(sorted(firsts), key=firsts.__getitem__))
            but = "; cast only when that cannot be, as on the move or short of resources" if self.casts(name) else ""
            return f"hidden behind {hider}: usable at {firsts.total():,} decisions, and passed over{but}"
        if character.condition(row.requires, name, name) == NEVER:
            return f"needs {row.requires}, which nothing in the list or the gear provides"
        if self.casts(name):
            return "usable only in a drill, never in the ordinary fight"
        return "never usable: its conditions, cost, range and cooldown were never all met"


def audit(document: Document, overrides: Mapping[str, Any]) -> Audit:
    """The scenario's own encounter and party give way to the audit's."""
    shared: dict[str, Any] = {**overrides, "party": None, "fight": {}}
    first = Evidence(prepare(document, {**shared, "encounter": PARTY}))
    player = first.model.setup.player
    others = {"dps": (STEADY, PACK, PRESSURE), "tank": (PACK, PRESSURE), "healer": (PRESSURE,)}[player.profile.role]
    seen = {PARTY: first} | {name: Evidence(prepare(document, {**shared, "encounter": name})) for name in others}
    result = Audit(player, seen)
    for fights in _ROUNDS:
        for evidence in seen.values():
            evidence.watch(fights)
        if not any(each.status == DEFECT and not each.casts and _may_be_rare(each) for each in result.findings()):
            break
    return result


def _may_be_rare(finding: Finding) -> bool:
    return not finding.excused and finding.evidence.startswith(("never usable", "hidden"))
