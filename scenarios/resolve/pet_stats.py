"""A pet's stat sheet: its base stats, what it inherits, and the effects on it."""

from functools import cached_property

from ...kernels import vocabulary as v
from ..fields import to_ms
from ..rows import Family
from ..schema import Pet
from ..sheet import ONE, Effect, Stat
from ..tables import LevelStats
from .bearer import Bearer
from .world import World


class PetStats:
    """Each stat is built when first asked for, so that an effect on nothing in use can be reported."""

    def __init__(self, world: World, pet: Pet, family: Family, base: LevelStats, bearer: Bearer) -> None:
        self.world, self.pet, self.family, self.base = world, pet, family, base
        self.rules, self.owner, self.effects = world.rules, world.scenario.owner, bearer.effects
        self.base_origin = f"base stats at level {pet.level}"

    def primary(self, name: str) -> Stat:
        stat = Stat(getattr(self.base, name), name.capitalize(), self.base_origin)
        return stat.plus_each(self.effects(f"{name}_flat")).scaled_by(self.effects(f"{name}_pct"))

    @cached_property
    def owner_power(self) -> Stat:
        """The scenario gives the owner's total at the pull, so only what comes later is added to it."""
        power = Stat(self.owner.ranged_attack_power, "Owner's ranged attack power", "owner.ranged_attack_power")
        gains = [effect for effect in self.effects("owner_attack_power_flat") if effect.source.varies]
        factors = self.effects("owner_attack_power_pct")
        lasting = Stat(1).scaled_by(factors).value or 1
        power.plus_each(gains, lasting).scaled_by(factors).times(ONE, 1 / lasting, "already in the owner's total")
        if not power.varies:
            return Stat(power.base, power.label, power.origin)
        return self._as_last_read(power) if self.rules.owner_reread_s >= 0.001 else power

    def _as_last_read(self, power: Stat) -> Stat:
        draft = self.world.draft
        held = draft.variable(power.value, power.label)
        held.follows = power
        reread = draft.proc(v.SET_STAT, draft.row(held), source=power)
        draft.every(to_ms(self.rules.owner_reread_s), [reread], start_ms=0)
        return held

    def _inherited(self, label: str, share_pct: float) -> Stat:
        whole = self.rules.whole_inheritance
        power = Stat(0, self.owner_power.label).plus(self.owner_power).floored(whole)
        return Stat(0, label).plus(power, share_pct / 100, origin="inheritance").floored(whole)

    @cached_property
    def attack_power(self) -> Stat:
        family = self.family
        flat = Stat(family.base_attack_power, "Attack power", "base")
        flat.plus(self.primary("strength"), family.attack_power_per_strength)
        flat.plus(self._inherited("Inherited attack power", family.inherited_attack_power_pct))
        flat.plus_each(self.effects("attack_power_flat"))
        return _total(flat, self.effects("attack_power_pct"), self.pet.attack_power, "pet.attack_power")

    @cached_property
    def spell_power(self) -> Stat:
        flat = self._inherited("Spell power", self.family.inherited_spell_power_pct)
        return _total(flat.plus_each(self.effects("spell_power_flat")), [], self.pet.spell_power, "pet.spell_power")

    def crit_pct(self, table: str) -> Stat:
        """Before what is particular to an ability or the target. Nothing comes from the owner."""
        family = self.family
        base = family.base_melee_crit_pct if table == "melee" else family.base_spell_crit_pct
        crit = Stat(base, "Crit chance", f"base of a {family.name}")
        if table == "melee" and family.agility_per_crit_pct:
            crit.plus(self.primary("agility"), 1 / family.agility_per_crit_pct)
        return _total(crit.plus_each(self.effects("crit_pct", [table])), [], self.pet.crit_pct, "pet.crit_pct")

    def from_owner_hit(self, per_point: float) -> float:
        return Stat(self.owner.hit_pct * per_point).floored(self.rules.whole_inheritance).value

    @cached_property
    def base_swing_s(self) -> float:
        return self.family.swing_s

    @cached_property
    def swing_interval_ms(self) -> Stat:
        interval = Stat(1000 * self.base_swing_s, "Swing interval (ms)", f"base of a {self.family.name}")
        marked, unmarked = self.effects("melee_haste_pct"), self.effects("haste_pct")
        if self.rules.unmarked_haste_adds and unmarked:
            total = Stat(0, "Haste not marked as aura 138, summed").plus_each(unmarked).at_least(-99)
            interval.then(v.HASTEN, total, 0.01)
        return hasted(interval, marked if self.rules.unmarked_haste_adds else marked + unmarked)


def hasted(interval_ms: Stat, effects: list[Effect]) -> Stat:
    """Haste of p% divides an interval by 1 + p/100; a slow of p% multiplies it by 1 + p/100."""
    for source, amount, label, origin in effects:
        slows = amount < 0 or any(line.operation == v.AT_MOST and line.amount < 0 for line in source.lines)
        interval_ms.then(v.SCALE if slows else v.HASTEN, source, (-amount if slows else amount) / 100, label, origin)
    return interval_ms


def _total(flat: Stat, percentages: list[Effect], given: float | None, key: str) -> Stat:
    """A total that the scenario gives stands for the one at the pull; timed auras still move it."""
    if given is None:
        return flat.scaled_by(percentages)
    factor = Stat(1).scaled_by(percentages).value or 1
    total = Stat(given, flat.label, key)
    if flat.varies:
        change = Stat(-flat.value, "Change since the pull", "the derived total at the pull").plus(flat)
        total.plus(change, factor)
    if any(effect.source.varies for effect in percentages):
        timed = Stat(1 / factor, "Timed percentages", "those at the pull are in the total").scaled_by(percentages)
        total.times(timed)
    return total
