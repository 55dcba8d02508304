"""A pet's stat sheet: its base stats, what it inherits, and the effects on it."""

import math
from collections.abc import Iterable
from functools import cached_property

from ...kernels import vocabulary as v
from ..game.pet_rows import Family
from ..game.schema import Pet
from ..game.stat_chain import ONE, Effect, Stat, all_of, rounded_down
from ..inputs.errors import ScenarioError
from ..inputs.fields import to_ms
from ..inputs.notes import Kind
from .aura_set import Bearer
from .world import World


class PetStats:
    """Each stat is built when first asked for, so that an effect on nothing in use can be reported."""

    def __init__(self, world: World, pet: Pet, family: Family, bearer: Bearer, key: str) -> None:
        self.world, self.pet, self.family, self.key = world, pet, family, key
        self.rules, self.owner, self.effects = world.rules, world.scenario.owner, bearer.effects
        self.base = world.catalog.level_stats(family, pet.level, f"{key}.level")
        self.base_origin = f"base stats at level {pet.level}"
        self._primaries: dict[str, Stat] = {}
        self._crits: dict[str, Stat] = {}

    def primary(self, name: str) -> Stat:
        if name not in self._primaries:
            stat = Stat(getattr(self.base, name), name.capitalize(), self.base_origin)
            if share_pct := getattr(self.family, f"inherited_{name}_pct", 0):
                source = self.owner_power if name == "strength" else self._owners(name)
                stat.plus(self._inherited(f"Inherited {name}", source, self._share_pct(share_pct, f"{name}_")))
            self._primaries[name] = stat.plus_each(self.effects(f"{name}_flat")).scaled_by(self.effects(f"{name}_pct"))
        return self._primaries[name]

    def _owners(self, name: str) -> Stat:
        return Stat(getattr(self.owner, name), f"Owner's {name.replace('_', ' ')}", f"owner.{name}")

    def _share_pct(self, base_pct: float, prefix: str = "") -> float:
        share = Stat(base_pct).scaled_by(self.effects(f"{prefix}inheritance_pct"))
        return share.floored(self.rules.whole_inheritance).plus_each(self.effects(f"{prefix}inheritance_flat")).value

    @cached_property
    def owner_power(self) -> Stat:
        power = self.owner_live_power
        return self._as_last_read(power) if power.varies and self.rules.owner_reread_s >= 0.001 else power

    @cached_property
    def owner_live_power(self) -> Stat:
        """The scenario gives the owner's total at the pull, so only what comes later is added to it."""
        power = self._owners(self.family.owner_power)
        if not self.family.owner_power.endswith("attack_power"):
            return power
        gains = self.effects("owner_attack_power_flat") + self.effects("owner_agility_flat")
        agility = Stat(self.owner.agility).plus_each(self.effects("owner_agility_flat"))
        for share in self.effects("owner_agility_share_pct") if self.owner.agility else ():
            gains.append(share._replace(source=all_of(share.source, agility), amount=share.amount / 100))
        gains = [effect for effect in gains if effect.source.varies]
        factors = self.effects("owner_attack_power_pct")
        if not gains and not any(effect.source.varies for effect in factors):
            return power
        lasting = Stat(1).scaled_by(factors).value or 1
        counted = "already in the owner's total"
        power.plus_each(gains, lasting).plus(ONE, -Stat(0).plus_each(gains, lasting).value, counted)
        return power.scaled_by(factors).times(ONE, 1 / lasting, counted)

    def _as_last_read(self, power: Stat) -> Stat:
        draft = self.world.draft
        held = draft.variable(power.value, power.label)
        held.follows = power
        reread = draft.proc(v.SET_STAT, draft.row(held), source=power)
        draft.every(to_ms(self.rules.owner_reread_s), [reread], start_ms=0)
        return held

    def _inherited(self, label: str, source: Stat, share_pct: float, more: Iterable[Effect] = ()) -> Stat:
        whole = self.rules.whole_inheritance
        read = Stat(0, source.label).plus(source).plus_each(more).floored(whole)
        return Stat(0, label).plus(read, share_pct / 100, origin="inheritance").floored(whole)

    def _shares_of_owners(self, name: str, stat: str) -> list[Effect]:
        """Effects that give a percentage of one of the owner's stats, as flat amounts."""
        amount = getattr(self.owner, name) / 100
        return [effect._replace(amount=effect.amount * amount) for effect in self.effects(stat)] if amount else []

    @cached_property
    def attack_power(self) -> Stat:
        family, flat = self.family, Stat(self.family.base_attack_power, "Attack power", "base")
        for name, per_point in (
            ("strength", family.attack_power_per_strength),
            ("agility", family.attack_power_per_agility),
        ):
            if per_point:
                flat.plus(self.primary(name), per_point)
        from_stamina = self._shares_of_owners("stamina", "owner_stamina_share_pct")
        inherited, direct = (from_stamina, []) if self.rules.owner_stamina_is_inherited else ([], from_stamina)
        if family.inherited_attack_power_pct:
            share_pct = self._share_pct(family.inherited_attack_power_pct)
            flat.plus(self._inherited("Inherited attack power", self.owner_power, share_pct, inherited))
        flat.plus_each(direct).plus_each(self.effects("attack_power_flat"))
        total = _total(flat, self.effects("attack_power_pct"), self.pet.attack_power, f"{self.key}.attack_power")
        return total.not_negative()

    @cached_property
    def spell_power(self) -> Stat:
        share_pct = Stat(self.family.inherited_spell_power_pct).scaled_by(self.effects("inheritance_pct")).value
        flat = self._inherited("Spell power", self.owner_power, share_pct).plus_each(self.effects("spell_power_flat"))
        flat.plus_each(self._shares_of_owners("spell_power", "owner_spell_power_share_pct"))
        return _total(flat, [], self.pet.spell_power, f"{self.key}.spell_power").not_negative()

    def crit_pct(self, table: str) -> Stat:
        """Before what is particular to an ability or the target. A hunter's pet takes none from its owner."""
        if table not in self._crits:
            family = self.family
            crit = Stat(
                family.base_melee_crit_pct if table == "melee" else family.base_spell_crit_pct, "Crit chance", "base"
            )
            if table == "melee" and family.agility_per_crit_pct:
                crit.plus(self.primary("agility"), 1 / family.agility_per_crit_pct)
            crit.plus_each(self.effects("crit_pct", [table])).plus_each(
                self._shares_of_owners("crit_pct", "owner_crit_share_pct")
            )
            self._crits[table] = _total(crit, [], self.pet.crit_pct, f"{self.key}.crit_pct")
        return self._crits[table]

    def from_owner_hit(self, per_point: float) -> float:
        floors = self.family.floors_owner_hit
        amount = (math.floor(self.owner.hit_pct) if floors else self.owner.hit_pct) * per_point
        return rounded_down(amount) if floors or self.rules.whole_inheritance else amount

    @cached_property
    def weapon(self) -> tuple[float, float]:
        pet, base = self.pet, self.base
        if self.family.levels is None and pet.weapon_min is None:
            raise ScenarioError(
                f"{self.key}.weapon_min", f"is missing; give a {self.family.name}'s damage here and in weapon_max."
            )
        low = base.weapon_min if pet.weapon_min is None else pet.weapon_min
        high = max(base.weapon_max, low) if pet.weapon_max is None else pet.weapon_max
        if low > high:
            raise ScenarioError(f"{self.key}.weapon_max", f"is below the weapon's minimum of {low:g}; raise it.")
        return low, high

    @cached_property
    def base_swing_s(self) -> float:
        return hasted(Stat(self.pet.swing_s or self.family.swing_s), self.effects("base_swing_haste_pct")).value

    @cached_property
    def swing_interval_ms(self) -> Stat:
        interval = Stat(1000 * self.base_swing_s, "Swing interval (ms)", "base")
        marked, unmarked = self.effects("melee_haste_pct"), self.effects("haste_pct")
        if self.family.inherits_haste:
            marked.append(Effect(ONE, self.owner.haste_pct, "Owner's haste", "owner.haste_pct"))
        if self.rules.unmarked_haste_adds and unmarked:
            total = Stat(0, "Haste not marked as aura 138, summed").plus_each(unmarked).at_least(-99)
            interval.then(v.HASTEN, total, 0.01)
        return hasted(interval, marked if self.rules.unmarked_haste_adds else marked + unmarked)

    def _beyond_base(self, name: str) -> Stat:
        return Stat(-getattr(self.base, name)).plus(self.primary(name))

    @cached_property
    def max_health(self) -> Stat:
        flat = Stat(self.base.health, "Health", self.base_origin)
        flat.plus(self._beyond_base("stamina"), self.family.health_per_stamina)
        if not self.base.health and self.pet.health is None:
            raise ScenarioError(f"{self.key}.health", f"is missing; no source gives a {self.family.name}'s, so set it.")
        if flat.value <= 0 and self.pet.health is None:
            self.world.notes.add(
                Kind.ADVICE, "Under these rules all the pet's health comes from its owner. Set owner.stamina."
            )
        return _total(flat, self.effects("health_pct"), self.pet.health, f"{self.key}.health").at_least(1)

    @cached_property
    def armor(self) -> Stat:
        armor = Stat(self.base.armor, "Armor", self.base_origin).plus(
            self._beyond_base("agility"), self.family.armor_per_agility
        )
        armor.plus(self._inherited("Inherited armor", self._owners("armor"), self.family.inherited_armor_pct))
        return armor.scaled_by(self.effects("armor_pct")).at_least(0).floored(self.rules.whole_numbers)

    def pool(self, present: Stat) -> v.Pool:
        family, cap = self.family, self.family.resource_cap
        if family.resource == "mana":
            cap += self.base.mana + (
                self._beyond_base("intellect").value * family.mana_per_intellect if family.mana_per_intellect else 0
            )
        gain = Stat(family.resource_per_tick + math.floor(family.resource_per_spirit * self.base.spirit))
        if gain.scaled_by(self.effects("regeneration_pct")).varies:
            self.world.notes.add(
                Kind.NOT_MODELLED,
                f"Not modelled: changes to the rate at which {family.resource} returns during the fight.",
            )
        pause_ms, present_row = to_ms(family.resource_pause_s), self.world.draft.row(present)
        return v.Pool(max(cap, 0), max(gain.value, 0), to_ms(family.resource_tick_s), pause_ms, present_row)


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
