"""A character's conditions, in the kernel's terms."""

import math
from typing import NamedTuple

from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.words import MAGIC_SCHOOLS
from ...game.conditions import Condition, Quantity, Side
from ...game.conditions import Test as Comparison
from ...skirmish.conditions import Measure, Test, compared
from .roster import Member, Roster

Clause = tuple[Test, ...]

EVERYWHERE_YD = 1000  # Further than any two units stand apart.

_JUST_ABOVE_PCT = 1e-4  # Turns the kernel's "under" into "at most".
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OF_SELF = {
    "time_s": (s.TIME_S, "", ""),
    "moving": (s.HAS_FLAG, "flags", "wandering"),
    "health_pct": (s.HEALTH_PCT, "", ""),
    "combo_points": (s.RESOURCE, "pool", "combo_points"),
    "blood_runes": (s.RESOURCE, "pool", "blood_runes"),
    "fallen_allies": (s.FALLEN_ALLIES, "", ""),
    "threat_pct": (s.MOST_THREAT_PCT, "", ""),
    "attackers": (s.ATTACKERS_WITHIN, "number", str(EVERYWHERE_YD)),
    "boss_aggro": (s.ATTACKERS_FLAGGED, "flags", "boss"),
    "strong_melee_hit_imminent": (s.ATTACKERS_FLAGGED, "flags", "telegraphed"),
}
_OF_TARGET = {
    "target_health_pct": (s.HEALTH_PCT, "", ""),
    "target_casting": (s.HAS_FLAG, "flags", "interruptible"),
    "target_attacks_other": (s.ATTACKS_ANOTHER, "", ""),
    "target_wants_control": (s.HAS_FLAG, "flags", "wants_control"),
}


def measure(unit: int, quantity: int, kind: str = "", argument: object = "") -> Measure:
    """One of the kernel's quantities, read from a unit. `kind` says what `argument` names."""
    return Measure(unit, quantity, kind, str(argument))


def stacks(unit: int, aura: str) -> Measure:
    return measure(unit, s.STACKS, "aura", aura)


def stat(unit: int, name: str) -> Measure:
    return measure(unit, s.STAT, "stat", name)


def resource(unit: int, pool: str) -> Measure:
    return measure(unit, s.RESOURCE, "pool", pool)


def holds(what: Measure, sign: str = ">", number: float = 0) -> Clause:
    """A clause of one comparison: by default, that the measure is above 0."""
    return (compared(what, sign, number),)


def hurt_by(school: str) -> str:
    """The name of the aura that an enemy's spell of one school leaves for a moment."""
    return f"hurt_by/{school}"


class ConditionWriter(NamedTuple):
    """Translates the conditions of one member."""

    roster: Roster
    member: Member
    target: int  # Who `target` is: SUBJECT, or TARGET where the ability is used on oneself.

    def clauses(self, condition: Condition) -> list[Clause]:
        """The kernel's clauses for a condition. An empty clause becomes one that never holds."""
        never = holds(measure(self.member.unit_ref, s.EXISTS), "<", 0)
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
        """The test for a yes-or-no quantity, which is false where there is nobody to measure."""
        tank = self.roster.tank
        test = compared(measure(s.TARGET, s.EXISTS), ">", 0)
        if name == "tank_present":
            test = compared(measure(tank.unit_ref, s.EXISTS), ">", 0) if tank else test._replace(low=math.inf)
        elif name == "target_durable":
            test = compared(measure(s.TARGET, s.STAYING_S, "flags", "boss"), ">=", self.roster.parameters["durable_s"])
        wanted = compared(test.measure, sign, number)
        wants_true = (wanted.low <= 1 <= wanted.high) != wanted.negated
        return test._replace(negated=not wants_true)

    def times(self, side: Side) -> Measure:
        """The measure that an effect's `times` multiplies it by: a quantity or a constant."""
        return self.measure(side) if isinstance(side, Quantity) else stat(self.member.unit_ref, f"{side:f}")

    def measure(self, quantity: Quantity) -> Measure:
        """The kernel's measure for a quantity of the condition language."""
        me = self.member.unit_ref
        name = quantity.name
        parameters = self.roster.parameters
        unit = self.target if name.startswith("target_") else me
        if name in _OF_SELF or name in _OF_TARGET:
            return measure(unit, *(_OF_SELF.get(name) or _OF_TARGET[name]))
        if unit == me and name in ("has", "stacks", "remaining_s"):
            unit = self._bearer(quantity.names)
        if name.endswith(("has", "stacks")):
            return self._stacks(unit, [self.member.aura(each) for each in quantity.names])
        if name.endswith("remaining_s"):
            return measure(unit, s.OWN_REMAINING_S, "aura", self.member.aura(quantity.names[-1]))
        if name == "hurt_by":
            schools = MAGIC_SCHOOLS if "magic" in quantity.names else quantity.names
            return self._stacks(me, list(map(hurt_by, schools)))
        if name.startswith("resource"):
            pool = self.member.character.resource or "mana"
            return measure(me, s.RESOURCE_PCT if name.endswith("pct") else s.RESOURCE, "pool", pool)
        if name.startswith("allies_"):
            margin_pct = _JUST_ABOVE_PCT if name == "allies_at_most" else 0.0
            return measure(me, s.ALLIES_UNDER, "number", quantity.number + margin_pct)
        return {
            "cooldown_s": measure(me, s.COOLDOWN_S, "ability", self.member.ability("".join(quantity.names[:1]))),
            "target_afflicted": measure(unit, s.URGENCY, "flags", "|".join(quantity.names)),
            "engaged_targets": measure(s.TARGET, s.ENEMIES_WITHIN, "number", parameters["pack_radius_yd"]),
            "melee_attackers": measure(me, s.ATTACKERS_WITHIN, "number", reach_yd(self.roster)),
            "tank_present": measure((self.roster.tank or self.member).unit_ref, s.EXISTS),
        }.get(name, measure(s.TARGET, s.EXISTS))

    def _bearer(self, auras: tuple[str, ...]) -> int:
        """The unit that has these auras: the character, or its pet for such as Kill Command's."""
        pets = self.roster.pets_of(self.member)
        is_on_pet = pets and all(self.member.bearer(aura) == "pet" for aura in auras)
        return pets[0].unit_ref if is_on_pet else self.member.unit_ref

    def _stacks(self, unit: int, auras: list[str]) -> Measure:
        """The stacks of these auras in all. Several are counted by a stat that each of them raises."""
        auras = list(map(self.roster.declare, auras))
        if len(auras) == 1:
            return stacks(unit, auras[0])
        total = "stacks:" + "|".join(auras)
        for aura in auras:
            if total not in self.roster.auras[aura].adds:
                self.roster.modify(aura, total, scales=False, amount=1)
        return stat(unit, total)


def reach_yd(roster: Roster) -> float:
    """Rule.MELEE_REACH: how far a swing or a melee ability reaches."""
    return roster.parameters["reach_yd"] + roster.parameters["formation_yd"]
