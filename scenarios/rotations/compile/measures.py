"""A character's conditions, in the kernel's terms."""

import math
from typing import NamedTuple

from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.words import SCHOOLS
from ...game.conditions import Condition, Quantity, Side
from ...game.conditions import Test as Comparison
from ...skirmish.conditions import Measure, Test, compared
from .roster import Member, Roster

Clause = tuple[Test, ...]

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OF_SELF = {
    "time_s": (s.TIME_S, "", ""),
    "moving": (s.HAS_FLAG, "flags", "wandering"),
    "health_pct": (s.HEALTH_PCT, "", ""),
    "combo_points": (s.RESOURCE, "pool", "combo_points"),
    "blood_runes": (s.RESOURCE, "pool", "blood_runes"),
    "fallen_allies": (s.FALLEN_ALLIES, "", ""),
    "threat_pct": (s.MOST_THREAT_PCT, "", ""),
    "attackers": (s.ATTACKERS_WITHIN, "number", "1000"),
    "boss_aggro": (s.ATTACKERS_FLAGGED, "flags", "boss"),
    "strong_melee_hit_imminent": (s.ATTACKERS_FLAGGED, "flags", "telegraphed"),
}
_OF_TARGET = {
    "target_health_pct": (s.HEALTH_PCT, "", ""),
    "target_casting": (s.HAS_FLAG, "flags", "interruptible"),
    "target_attacks_other": (s.ATTACKS_ANOTHER, "", ""),
    "target_wants_control": (s.HAS_FLAG, "flags", "wants_control"),
}


def measure(who: int, quantity: int, kind: str = "", argument: object = "") -> Measure:
    return Measure(who, quantity, kind, str(argument))


def stacks(who: int, aura: str) -> Measure:
    return measure(who, s.STACKS, "aura", aura)


def stat(who: int, name: str) -> Measure:
    return measure(who, s.STAT, "stat", name)


def resource(who: int, pool: str) -> Measure:
    return measure(who, s.RESOURCE, "pool", pool)


def holds(what: Measure, sign: str = ">", number: float = 0) -> Clause:
    return (compared(what, sign, number),)


def hurt_by(school: str) -> str:
    """An aura that an enemy's spell leaves for a moment."""
    return f"hurt_by/{school}"


class ConditionWriter(NamedTuple):
    roster: Roster
    member: Member
    target: int  # Who `target` is: SUBJECT, or TARGET where the ability is used on oneself.

    def clauses(self, condition: Condition) -> list[Clause]:
        never = holds(measure(self.member.who, s.EXISTS), "<", 0)
        return [tuple(map(self._test, clause)) or never for clause in condition]

    def _test(self, comparison: Comparison) -> Test:
        left, sign, right, _ = comparison
        if not isinstance(left, Quantity):
            left, sign, right = right, _MIRRORED[sign], left
        assert isinstance(left, Quantity)
        if isinstance(right, Quantity):
            return compared(self.measure(left), sign, 0)._replace(less=self.measure(right))
        if left.name in ("tank_present", "in_combat", "target_durable"):
            return self._verdict(left.name, sign, right)
        return compared(self.measure(left), sign, right)

    def _verdict(self, name: str, sign: str, number: float) -> Test:
        """These are tests in themselves, and false where there is nobody to measure."""
        tank, test = self.roster.tank, compared(measure(s.TARGET, s.EXISTS), ">", 0)
        if name == "tank_present":
            test = compared(measure(tank.who, s.EXISTS), ">", 0) if tank else test._replace(low=math.inf)
        elif name == "target_durable":
            test = compared(measure(s.TARGET, s.STAYING_S, "flags", "boss"), ">=", self.roster.parameters["durable_s"])
        wanted = compared(test.measure, sign, number)
        return test._replace(negated=(wanted.low <= 1 <= wanted.high) == wanted.negated)

    def times(self, side: Side) -> Measure:
        return self.measure(side) if isinstance(side, Quantity) else stat(self.member.who, f"{side:f}")

    def measure(self, quantity: Quantity) -> Measure:
        me, name, parameters = self.member.who, quantity.name, self.roster.parameters
        who = self.target if name.startswith("target_") else me
        if name in _OF_SELF or name in _OF_TARGET:
            return measure(who, *(_OF_SELF.get(name) or _OF_TARGET[name]))
        if who == me and name in ("has", "stacks", "remaining_s"):
            who = self._bearer(quantity.names)
        if name.endswith(("has", "stacks")):
            return self._stacks(who, [self.member.aura(each) for each in quantity.names])
        if name.endswith("remaining_s"):
            return measure(who, s.OWN_REMAINING_S, "aura", self.member.aura(quantity.names[-1]))
        if name == "hurt_by":
            schools = SCHOOLS[1:] if "magic" in quantity.names else quantity.names
            return self._stacks(me, list(map(hurt_by, schools)))
        if name.startswith("resource"):
            pool = self.member.character.resource or "mana"
            return measure(me, s.RESOURCE_PCT if name.endswith("pct") else s.RESOURCE, "pool", pool)
        if name.startswith("allies_"):
            return measure(me, s.ALLIES_UNDER, "number", quantity.number + 1e-4 * (name == "allies_at_most"))
        return {
            "cooldown_s": measure(me, s.COOLDOWN_S, "ability", self.member.ability("".join(quantity.names[:1]))),
            "target_afflicted": measure(who, s.URGENCY, "flags", "|".join(quantity.names)),
            "engaged_targets": measure(s.TARGET, s.ENEMIES_WITHIN, "number", parameters["pack_radius_yd"]),
            "melee_attackers": measure(me, s.ATTACKERS_WITHIN, "number", reach_yd(self.roster)),
            "tank_present": measure((self.roster.tank or self.member).who, s.EXISTS),
        }.get(name, measure(s.TARGET, s.EXISTS))

    def _bearer(self, auras: tuple[str, ...]) -> int:
        """The character has its own auras, but for those that it puts on its pet, such as Kill Command's."""
        pets = self.roster.pets_of(self.member)
        is_on_pet = pets and all(self.member.bearer(aura) == "pet" for aura in auras)
        return pets[0].who if is_on_pet else self.member.who

    def _stacks(self, who: int, auras: list[str]) -> Measure:
        """Several auras are counted by a stat that each of them raises."""
        auras = list(map(self.roster.declare, auras))
        if len(auras) == 1:
            return stacks(who, auras[0])
        total = "stacks:" + "|".join(auras)
        for aura in auras:
            if total not in self.roster.auras[aura].adds:
                self.roster.modify(aura, total, False, 1)
        return stat(who, total)


def reach_yd(roster: Roster) -> float:
    """Rule.MELEE_REACH: the same for swings and for melee abilities."""
    return roster.parameters["reach_yd"] + roster.parameters["formation_yd"]
