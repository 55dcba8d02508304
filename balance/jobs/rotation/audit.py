"""The ability audit: what became of each learned ability, from evidence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...reports.common.text import counted
from ...runtime.job import Context
from ...runtime.rotation_model import prepare
from ...scenarios.game.class_rows.abilities import Ability
from ...scenarios.game.class_rows.profiles import Entry
from ...scenarios.game.conditions import NEVER
from ...scenarios.game.documents import Document
from ...scenarios.inputs.names import title
from ...scenarios.rotations import policy
from ...scenarios.rotations.player import Player
from .evidence import Evidence, Idling, Window

# What can become of an ability.
IN_USE = "in use"
CONDITIONAL = "conditional"
UNSUPPORTED = "unsupported"
DEFECT = "rotation defect"

# The encounters that are watched. Every role plays the party's, and then its own.
STEADY = "steady"
PACK = "steady_pack"
PARTY = "party"
PRESSURE = "pressure"
_OTHER_ENCOUNTERS = {"dps": (STEADY, PACK, PRESSURE), "tank": (PACK, PRESSURE), "healer": (PRESSURE,)}

# Fights of each encounter. Rare triggers get the later rounds, while some ability is still unaccounted for.
_ROUNDS = (4, 8, 20)


class _Judgement(NamedTuple):
    status: str
    evidence: str
    may_be_rare: bool = False  # A defect that more fights might clear.


class Finding(NamedTuple):
    """What became of one ability."""

    ability: str
    status: str
    casts: int  # Over all the fights watched.
    evidence: str
    excused: bool = False  # A defect, but in a filler that the profile knows to be spare.
    may_be_rare: bool = False  # A defect that more fights might clear.


@dataclass(frozen=True)
class Audit:
    """A character, and all that it was seen to do."""

    player: Player
    seen: dict[str, Evidence]  # By encounter.

    @property
    def windows(self) -> list[Window]:
        return [window for evidence in self.seen.values() for window in evidence.windows]

    def idling(self) -> list[Idling]:
        return [row for evidence in self.seen.values() for row in evidence.idling()]

    def casts(self, name: str, *encounters: str) -> int:
        """How often an ability was cast after the pull, in these encounters or else in all."""
        return sum(self.seen[each].casts[name] for each in encounters or self.seen if each in self.seen)

    def findings(self) -> list[Finding]:
        player = self.player
        absent = [name for talent in player.talents.values() for name in talent.grants if name not in player.rows]
        return [
            *(self._finding(name) for name in player.learned),
            *(Finding(name, UNSUPPORTED, 0, "a talent grants it, but the tables lack it") for name in absent),
        ]

    def _casts_before_pull(self, name: str) -> int:
        return sum(evidence.casts_before_pull[name] for evidence in self.seen.values())

    def _finding(self, name: str) -> Finding:
        row = self.player.rows[name]
        judgement = self._judged(name, row)
        return Finding(
            ability=name,
            status=judgement.status,
            casts=self.casts(name) + self._casts_before_pull(name),
            evidence=judgement.evidence,
            excused=judgement.status == DEFECT and name in self.player.profile.spare and row.is_filler,
            may_be_rare=judgement.may_be_rare,
        )

    def _judged(self, name: str, row: Ability) -> _Judgement:
        player = self.player
        entry = next((entry for entry in player.listed if entry.ability == name), None)
        has_effect = row.hostile or row.heals or row.has_aura or row.own or row.use == "upkeep"
        if row.use == "unsupported" or not has_effect:
            return _Judgement(UNSUPPORTED, f"not modelled: {row.not_modelled or 'it has no effect here'}")
        if entry is None and self._lacks_requirement(name, row):
            return _Judgement(CONDITIONAL, f"for another spec: it needs {row.requires}")
        if entry is None:
            return _Judgement(DEFECT, "learned, but not in the list")
        if entry.fallback_for in player.learned:
            return _Judgement(CONDITIONAL, f"only until {title(entry.fallback_for or '')} is learned")
        if row.use == "upkeep" and (judgement := self._as_upkeep(name, row)):
            return judgement
        return self._by_its_casts(entry, row) or self._why_unused(name, row)

    def _lacks_requirement(self, name: str, row: Ability) -> bool:
        return self.player.character.condition(row.requires, name, name) == NEVER

    def _as_upkeep(self, name: str, row: Ability) -> _Judgement | None:
        abilities = self.player.character.abilities
        rivals = [each for each, other in abilities.items() if row.group and other.group == row.group and each != name]
        is_conditional = any(entry.when for entry in self.player.listed if entry.ability in (name, *rivals))
        if rivals and not is_conditional and self.casts(name):
            return _Judgement(DEFECT, f"it and {title(rivals[0])} exclude each other, so each is cast again and again")
        return _Judgement(IN_USE, "set up before the pull") if self._casts_before_pull(name) else None

    def _by_its_casts(self, entry: Entry, row: Ability) -> _Judgement | None:
        """The judgement of an ability that is cast where it should be. None if it is not."""
        name = entry.ability
        ordinary = STEADY if self.player.profile.role == "dps" else PARTY
        trigger = self._trigger(entry, row)
        if not trigger and (casts := self.casts(name, ordinary)):
            return _Judgement(IN_USE, f"{casts / self.seen[ordinary].fights:.3g} a fight in {ordinary}")
        if not trigger and row.max_targets > 1 and self.casts(name, PACK, PARTY):
            trigger = "against several enemies"
        if not trigger and row.heals:
            trigger = "when the party is badly hurt"
        seen_in = [encounter for encounter in self.seen if self.casts(name, encounter)]
        return _Judgement(CONDITIONAL, f"{trigger}; seen in {', '.join(seen_in)}") if trigger and seen_in else None

    def _trigger(self, entry: Entry, row: Ability) -> str:
        """What an ability waits for, or "" if it is simply used when ready."""
        if entry.when or row.when:
            return f"when {entry.when or row.when}"
        if row.use in (*policy.REACTIVE, "execute"):
            article = "an" if row.use[0] in "aeiou" else "a"
            return f"as {article} {row.use.replace('_', ' ')}"
        if row.use == "generator":
            return "when resources are low"
        if row.use == "cooldown" and self.has_long_cooldown(row):
            return "held for bosses and durable targets"
        return ""

    def has_long_cooldown(self, row: Ability) -> bool:
        return row.cooldown_s >= self.player.character.surroundings.parser.parameters["long_cooldown_s"]

    def _why_unused(self, name: str, row: Ability) -> _Judgement:
        chosen_instead = Counter[str]()
        for evidence in self.seen.values():
            chosen_instead.update(evidence.chosen_instead[name])
        if chosen_instead:
            most_often = title(max(sorted(chosen_instead), key=chosen_instead.__getitem__))
            reason = (
                f"hidden behind {most_often}: usable at {counted(chosen_instead.total(), 'decision')}, and passed over"
            )
            if self.casts(name):
                reason += "; cast only when that cannot be, as on the move or short of resources"
            return _Judgement(DEFECT, reason, may_be_rare=True)
        if self._lacks_requirement(name, row):
            return _Judgement(DEFECT, f"needs {row.requires}, which nothing in the list or the gear provides")
        if self.casts(name):
            return _Judgement(DEFECT, "usable only in a drill, never in the ordinary fight")
        reason = "never usable: its conditions, cost, range and cooldown were never all met"
        return _Judgement(DEFECT, reason, may_be_rare=True)


def audit(document: Document, overrides: Mapping[str, Any], context: Context) -> Audit:
    """Watches a character fight. The scenario's own encounter and party give way to the audit's."""

    def evidence_from(encounter: str) -> Evidence:
        return Evidence(prepare(document, {**overrides, "party": None, "fight": {}, "encounter": encounter}))

    seen = {PARTY: evidence_from(PARTY)}
    player = seen[PARTY].model.setup.player
    seen |= {encounter: evidence_from(encounter) for encounter in _OTHER_ENCOUNTERS[player.profile.role]}
    result = Audit(player, seen)
    for fights in _ROUNDS:
        for evidence in seen.values():
            for _ in range(fights):
                context.stop_if_cancelled()
                evidence.watch_next_fight()
        if not any(each.may_be_rare and not each.casts and not each.excused for each in result.findings()):
            break
    return result
