"""A pet's stats as chains: its base stats, what it inherits from its owner, its happiness, and the effects on it."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property

from ...kernels import vocabulary as v
from ..inputs.errors import ScenarioError
from ..inputs.notes import Kind, Notes
from .aura_set import EffectLookup
from .catalog import Catalog
from .pet_rows import LevelStats
from .rules import Rules
from .schema import Owner, Pet
from .stat_chain import ONE, Effect, Stat, all_of, for_each_point, reaches, rounded_down

MOST_FEEDBACK = 0.9  # From 1 on, attack power that feeds on itself would grow without end.
_MOST_SLOW_PCT = 99


class PetStats:
    """The stats of one pet. Each is built when first asked for, so that effects on unused stats stay unused.

    Parameters
    ----------
    catalog : Catalog
    pet : Pet
    owner : Owner
    effects : EffectLookup
        Finds the effects on the pet.
    notes : Notes
    key : str
        Where the scenario describes this pet, for messages.
    base : LevelStats, optional
        The family's stats at the pet's level, if the caller has looked them up.
    as_last_read : callable, optional
        Gives, for the owner's changing power, a stat that lags behind it as the rules' `owner_reread_s` says.
        Without it, the pet follows its owner at once.
    """

    def __init__(
        self,
        catalog: Catalog,
        pet: Pet,
        owner: Owner,
        effects: EffectLookup,
        notes: Notes,
        *,
        key: str = "pet",
        base: LevelStats | None = None,
        as_last_read: Callable[[Stat], Stat] | None = None,
    ) -> None:
        self.pet = pet
        self.owner = owner
        self.rules = catalog.rules
        self.family = catalog.family(pet.family, f"{key}.family")
        self.base = base or catalog.level_stats(self.family, pet.level, f"{key}.level")
        if borrowed := catalog.borrowed_level_stats(self.family, pet.level):
            notes.add(Kind.ASSUMPTION, f"Assumption: {borrowed}", subject=f"{key}.level")
        self.base_origin = f"base stats at level {pet.level}"
        self.effects = effects
        self._notes = notes
        self._key = key
        self._as_last_read = as_last_read
        self._primaries: dict[str, Stat] = {}
        self._crits: dict[str, Stat] = {}

    # What it takes from its owner.

    @cached_property
    def owner_live_power(self) -> Stat:
        """The owner's stat that the pet scales with. The scenario gives its total at the pull; timed auras move it."""
        power = self._owner_stat(self.family.owner_power)
        if self.family.owner_power == "spell_power" and (shares := self.effects("owner_spell_power_from_pet_pct")):
            of_pet = Stat(0).plus(self.primary("stamina")).plus(self.primary("intellect"))
            power.plus_each(for_each_point(shares, of_pet), 0.01)
        if self.family.owner_power == "spell_power" and (shares := self.effects("owner_spell_power_pct")):
            replaced = Stat(0).plus_each(self.effects("owner_spell_power_replaced"))
            unbuffed = Stat(0).plus(power).plus(replaced, -1)
            gain = Stat(0, shares[0].label).plus_each(for_each_point(shares, unbuffed), 0.01).plus(replaced, -1)
            power = Stat(0, power.label).plus(power).plus(gain.at_least(0))
        if not self.family.owner_power.endswith("attack_power"):
            return power
        gains = self.effects("owner_attack_power_flat") + self.owner_agility_gains
        if self.owner.agility:
            agility = Stat(self.owner.agility).plus_each(self.owner_agility_gains)
            for share in self.effects("owner_agility_share_pct"):
                gains.append(share._replace(source=all_of(share.source, agility), amount=share.amount / 100))
        gains = [effect for effect in gains if effect.source.varies]
        factors = self.effects("owner_attack_power_pct")
        factor_at_pull = Stat(1).scaled_by(factors).value or 1
        for share in self.effects("owner_raised_attack_power_pct"):
            if share.source.varies:
                factors.append(share._replace(amount=share.amount * factor_at_pull))
        if not gains and not any(effect.source.varies for effect in factors):
            return power
        gain_at_pull = Stat(0).plus_each(gains, factor_at_pull).value
        counted = "already in the owner's total"
        power.plus_each(gains, factor_at_pull).plus(ONE, -gain_at_pull, counted)
        return power.scaled_by(factors).times(ONE, 1 / factor_at_pull, counted)

    @cached_property
    def owner_agility_gains(self) -> list[Effect]:
        """The effects on the owner's agility, as final amounts. Kings and talents raise what an item gives."""
        gains = self.effects("owner_agility_flat")
        if from_gear := self.effects("owner_gear_agility_flat"):
            factor = Stat(1).scaled_by(self.effects("agility_pct") + self.effects("owner_agility_pct"))
            gains += for_each_point(from_gear, factor)
        return gains

    @cached_property
    def owner_power(self) -> Stat:
        """`owner_live_power` as the pet last read it."""
        return self._lagging(self.owner_live_power)

    def _lagging(self, stat: Stat) -> Stat:
        """A stat as it was when the pet last read its owner."""
        lags = self.family.fixed_at_summon or self.rules.owner_reread_s >= 0.001
        if self._as_last_read and stat.varies and lags:
            return self._as_last_read(stat)
        return stat

    @property
    def owner_haste_pct(self) -> float:
        """The owner's haste, as a pet that inherits it reads it."""
        return rounded_down(self.owner.haste_pct) if self.rules.whole_inheritance else self.owner.haste_pct

    def _owner_stat(self, name: str) -> Stat:
        return Stat(getattr(self.owner, name), f"Owner's {name.replace('_', ' ')}", f"owner.{name}")

    def _share_pct(self, base_pct: float, prefix: str = "") -> Stat:
        """The share of an owner's stat that the pet inherits, after talents such as Wild Hunt."""
        share = Stat(base_pct)
        if raised := self.effects(f"{prefix}inheritance_pct"):
            share.scaled_by(raised).floored(self.rules.whole_inheritance)
        return share.plus_each(self.effects(f"{prefix}inheritance_flat"))

    def _inherited(self, label: str, source: Stat, share_pct: Stat, more: Iterable[Effect] = ()) -> Stat:
        whole = self.rules.whole_inheritance
        read = Stat(0, source.label).plus(source).plus_each(more).floored(whole)
        inherited = Stat(0, label)
        if share_pct.varies:
            inherited.plus(read).times(share_pct, 0.01, "Share inherited", "inheritance")
        else:
            inherited.plus(read, share_pct.value / 100, origin="inheritance")
        return inherited.floored(whole)

    def _shares_of_owner_stat(self, name: str, stat: str) -> list[Effect]:
        """Effects that give a percentage of one of the owner's stats, as flat amounts."""
        per_pct = getattr(self.owner, name) / 100
        if not per_pct:
            return []
        return [effect._replace(amount=effect.amount * per_pct) for effect in self.effects(stat)]

    def _from_owner_hit(self, per_point: float) -> float:
        if not self.rules.inherits_hit:
            return 0
        floors = self.family.floors_owner_hit
        owner_hit_pct = math.floor(self.owner.hit_pct) if floors else self.owner.hit_pct
        amount = owner_hit_pct * per_point
        return rounded_down(amount) if floors or self.rules.whole_inheritance else amount

    def inherited_hit_pct(self, table: str) -> float:
        """The pet's chance to hit on the "melee" or "spell" table, before effects."""
        family = self.family
        per_point = family.melee_hit_per_owner_hit if table == "melee" else family.spell_hit_per_owner_hit
        return self._from_owner_hit(per_point)

    @property
    def expertise(self) -> float:
        """In points."""
        return max(self.family.base_expertise + self._from_owner_hit(self.family.expertise_per_owner_hit), 0)

    # Offence.

    def primary(self, name: str) -> Stat:
        """Strength, agility, stamina or intellect."""
        if name not in self._primaries:
            stat = Stat(getattr(self.base, name), name.capitalize(), self.base_origin)
            if not self.rules.inherits_after_buffs:
                self._inherit_primary(stat, name)
            stat.plus_each(self.effects(f"{name}_flat")).scaled_by(self.effects(f"{name}_pct"))
            if self.rules.inherits_after_buffs:
                self._inherit_primary(stat, name)
            self._primaries[name] = stat.floored(self.rules.whole_numbers)
        return self._primaries[name]

    def _inherit_primary(self, stat: Stat, name: str) -> None:
        if share_pct := getattr(self.family, f"inherited_{name}_pct", 0):
            is_of_power = name == "strength" and self.family.strength_from == "owner_power"
            source = self.owner_power if is_of_power else self._owner_stat(name)
            stat.plus(self._inherited(f"Inherited {name}", source, self._share_pct(share_pct, f"{name}_")))

    @cached_property
    def attack_power(self) -> Stat:
        family = self.family
        flat = Stat(family.base_attack_power, "Attack power", "base")
        if family.attack_power_per_strength:
            flat.plus(self.primary("strength"), family.attack_power_per_strength)
        if family.attack_power_per_agility:
            flat.plus(self.primary("agility"), family.attack_power_per_agility)
        # Hunter vs. Wild either adds to the owner's power before the pet takes its share, or reaches the pet whole.
        from_stamina = self._shares_of_owner_stat("stamina", "owner_stamina_share_pct")
        is_inherited = self.rules.owner_stamina_is_inherited
        if family.inherited_attack_power_pct:
            share_pct = self._share_pct(family.inherited_attack_power_pct)
            more = from_stamina if is_inherited else []
            inherited = self._inherited("Inherited attack power", self.owner_power, share_pct, more)
            if raised := self.effects("inherited_power_pct"):
                inherited.scaled_by(raised).floored(self.rules.whole_inheritance)
            flat.plus(inherited)
        if not is_inherited:
            flat.plus_each(from_stamina)
        flat.scaled_by(self.effects("base_attack_power_pct")).floored(self.rules.whole_powers)
        flat.plus_each(self.effects("attack_power_flat"))
        percentages = self.effects("attack_power_pct")
        flat = self._with_feedback(flat, percentages)
        return _total(flat, percentages, self.pet.attack_power, f"{self._key}.attack_power").not_negative()

    def _with_feedback(self, flat: Stat, percentages: list[Effect]) -> Stat:
        """Flat attack power, with what Glyph of Felguard adds: a share of the total, less its own last amount.

        With a share g and percentages that make a factor P, that amount settles at g P flat / (1 + g (1 - P)).
        """
        effects = self.effects("fed_back_attack_power_pct")
        if not effects:
            return flat
        share = Stat(0).plus_each(effects, 0.01)
        factor = Stat(1).scaled_by(percentages)
        gain = Stat(0).plus(Stat(1).plus(factor, -1)).times(share).at_least(-MOST_FEEDBACK)
        amount = Stat(0).plus(flat).times(share).times(factor).then(v.HASTEN, gain).floored(self.rules.whole_numbers)
        amount = self._lagging(amount)
        amount.is_atom = True
        origin = f"{effects[0].origin}: a share of the total, with its percentages"
        return Stat(0, flat.label).plus(flat).plus(amount, label=effects[0].label, origin=origin)

    @cached_property
    def spell_power(self) -> Stat:
        share_pct = Stat(self.family.inherited_spell_power_pct).scaled_by(self.effects("inheritance_pct"))
        flat = self._inherited("Spell power", self.owner_power, share_pct).floored(self.rules.whole_powers)
        flat.plus_each(self.effects("spell_power_flat"))
        flat.plus_each(self._shares_of_owner_stat("spell_power", "owner_spell_power_share_pct"))
        return _total(flat, [], self.pet.spell_power, f"{self._key}.spell_power").not_negative()

    def crit_pct(self, table: str) -> Stat:
        """The chance to crit on the "melee" or "spell" table, before what is particular to an ability or a target."""
        if table not in self._crits:
            family = self.family
            base_pct = family.base_melee_crit_pct if table == "melee" else family.base_spell_crit_pct
            crit = Stat(base_pct, "Crit chance", "base")
            if table == "melee" and family.agility_per_crit_pct:
                crit.plus(self.primary("agility"), 1 / family.agility_per_crit_pct)
            if table == "spell" and (per_point := self.effects("spell_crit_per_intellect")):
                crit.plus_each(for_each_point(per_point, self.primary("intellect")))
            crit.plus_each(self.effects("crit_pct", [table]))
            # Only talents pass the owner's crit on. A hunter's pet has none that does.
            crit.plus_each(self._shares_of_owner_stat("crit_pct", "owner_crit_share_pct"))
            self._crits[table] = _total(crit, [], self.pet.crit_pct, f"{self._key}.crit_pct")
        return self._crits[table]

    @cached_property
    def weapon(self) -> tuple[float, float]:
        """The lowest and highest roll of a swing, before attack power."""
        pet, base = self.pet, self.base
        if self.family.levels is None and pet.weapon_min is None:
            problem = f"is missing; give a {self.family.name}'s damage here and in weapon_max."
            raise ScenarioError(f"{self._key}.weapon_min", problem)
        low = base.weapon_min if pet.weapon_min is None else pet.weapon_min
        high = max(base.weapon_max, low) if pet.weapon_max is None else pet.weapon_max
        if low > high:
            raise ScenarioError(f"{self._key}.weapon_max", f"is below the weapon's minimum of {low:g}; raise it.")
        return low, high

    @cached_property
    def live_base_swing_s(self) -> Stat:
        """The swing time that attack power is multiplied by. Cobra Reflexes shortens it, and haste does not."""
        swing_s = Stat(self.pet.swing_s or self.family.swing_s, "Unhasted swing (s)", "base")
        return hasted(swing_s, self.effects("base_swing_haste_pct"))

    @property
    def base_swing_s(self) -> float:
        """`live_base_swing_s` at the pull."""
        return self.live_base_swing_s.value

    @property
    def weapon_factor(self) -> Stat:
        """What multiplies the weapon's roll. A magic swing follows a creature's formula, where it is a rate."""
        is_magic = self.family.swing_school != "physical"
        return self.live_base_swing_s if is_magic and self.rules.magic_swing_scales_weapon else ONE

    @cached_property
    def swing_interval_ms(self) -> Stat:
        """With haste. A late swing is not made up, so the server's updates round the interval up."""
        interval = self._hasted_swing_ms()
        update_ms = round(1000 * self.rules.update_interval_s)
        if update_ms <= 1:
            return interval
        origin = "rules.update_interval_s"
        interval.floored().plus(ONE, update_ms - 1, "Wait for an update, at most", origin)
        interval.times(ONE, 1 / update_ms, "In updates", origin).floored()
        return interval.times(ONE, update_ms, "In ms", origin)

    def _hasted_swing_ms(self) -> Stat:
        interval = Stat(1000 * self.base_swing_s, "Swing interval (ms)", "base")
        if self.live_base_swing_s.varies:
            interval.times(self.live_base_swing_s, 1 / self.base_swing_s)
        marked = self.effects("melee_haste_pct")
        unmarked = self.effects("haste_pct")
        if self.family.inherits_haste:
            marked.append(Effect(ONE, self.owner_haste_pct, "Owner's haste", "owner.haste_pct"))
        if not self.rules.unmarked_haste_adds:
            return hasted(interval, marked + unmarked)
        if unmarked:
            total = Stat(0, "Haste not marked as aura 138, summed").plus_each(unmarked).at_least(-_MOST_SLOW_PCT)
            interval.then(v.HASTEN, total, 0.01)
        return hasted(interval, marked)

    # Defence and resource.

    def _beyond_base(self, name: str) -> Stat:
        """Base health, armor and mana already count the base amount of a primary stat."""
        return Stat(-getattr(self.base, name)).plus(self.primary(name))

    @cached_property
    def max_health(self) -> Stat:
        flat = Stat(self.base.health, "Health", self.base_origin)
        flat.plus(self._beyond_base("stamina"), self.family.health_per_stamina)
        if not self.base.health and self.pet.health is None:
            problem = f"is missing; no source gives a {self.family.name}'s, so set it."
            raise ScenarioError(f"{self._key}.health", problem)
        if flat.value <= 0 and self.pet.health is None:
            text = "Under these rules all the pet's health comes from its owner. Set owner.stamina."
            self._notes.add(Kind.ADVICE, text)
        total = _total(flat, self.effects("health_pct"), self.pet.health, f"{self._key}.health")
        return total.floored(self.rules.whole_numbers).at_least(1)

    @cached_property
    def armor(self) -> Stat:
        armor = Stat(self.base.armor or self.family.armor_per_level * self.pet.level, "Armor", self.base_origin)
        armor.scaled_by(self.effects("base_armor_pct"))
        agility = self.primary("agility") if self.rules.base_agility_gives_armor else self._beyond_base("agility")
        armor.plus(agility, self.family.armor_per_agility)
        share_pct = Stat(self.family.inherited_armor_pct)
        armor.plus(self._inherited("Inherited armor", self._owner_stat("armor"), share_pct))
        return armor.scaled_by(self.effects("armor_pct")).at_least(0).floored(self.rules.whole_numbers)

    @cached_property
    def resource_cap(self) -> float:
        """The most focus, energy or mana that the pet holds."""
        family = self.family
        if family.resource != "mana":
            return max(family.resource_cap, 0)
        mana = self.base.mana
        if family.mana_per_intellect:
            intellect = self._beyond_base("intellect")
            if intellect.varies:
                self._notes.add(Kind.NOT_MODELLED, "Not modelled: changes to the pet's maximum mana during the fight.")
            mana = mana + intellect.value * family.mana_per_intellect
        return Stat(max(family.resource_cap + mana, 0)).floored(self.rules.whole_numbers).value

    @cached_property
    def resource_per_tick(self) -> Stat:
        """What the pet regains every `family.resource_tick_s`."""
        from_spirit = math.floor(self.family.resource_per_spirit * self.base.spirit)
        gain = Stat(self.family.resource_per_tick + from_spirit).scaled_by(self.effects("regeneration_pct"))
        if self.family.resource == "mana":
            share_of_5_s = self.family.resource_tick_s / 5
            gain.plus_each(self.effects("mana_per_5_s"), share_of_5_s)
            if of_maximum := self.effects("mana_pct_per_5_s"):
                gain.plus_each(of_maximum, share_of_5_s * self.resource_cap / 100)
        return gain

    @cached_property
    def idle_bonus_per_tick(self) -> Stat:
        """What a tick gives beyond `resource_per_tick` once the pet has cast nothing for `rules.regen_pause_s`."""
        family, spirit = self.family, self.base.spirit
        if family.idle_resource_per_spirit <= family.resource_per_spirit:
            return Stat(0)
        more = math.floor(family.idle_resource_per_spirit * spirit) - math.floor(family.resource_per_spirit * spirit)
        return Stat(more).scaled_by(self.effects("regeneration_pct"))


def hasted(interval: Stat, effects: Iterable[Effect]) -> Stat:
    """Adds haste to a time's chain. Haste of p% divides it by 1 + p/100; a slow of p% multiplies it by that."""
    for source, amount, label, origin in effects:
        is_strongest_slow = any(line.operation == v.AT_MOST and line.amount < 0 for line in source.lines)
        if amount < 0 or is_strongest_slow:
            interval.then(v.SCALE, source, -amount / 100, label, origin)
        else:
            interval.then(v.HASTEN, source, amount / 100, label, origin)
    return interval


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


def starting_happiness(pet: Pet, rules: Rules, notes: Notes, key: str = "pet") -> float:
    """A pet's happiness at the pull. `happy` is the maximum; the other words are the middle of their bands."""
    named = {
        "happy": rules.most_happiness,
        "content": (rules.content_from + rules.happy_from) / 2,
        "unhappy": rules.content_from / 2,
    }
    value = named[pet.happiness] if isinstance(pet.happiness, str) else pet.happiness
    if value > rules.most_happiness:
        raise ScenarioError(f"{key}.happiness", f"should be at most {rules.most_happiness:.0f}, not {value:.0f}.")
    if not rules.always_happy:
        return value
    if value < rules.happy_from:
        notes.add(Kind.UNUSED, f"Under these rules a pet is always happy, so {key}.happiness is not used.")
    return rules.most_happiness


def mood(happiness: float, rules: Rules) -> str:
    """The band that a happiness value is in: unhappy, content or happy."""
    if happiness < rules.content_from:
        return "unhappy"
    return "content" if happiness < rules.happy_from else "happy"


def happiness_factor(happiness: Stat, rules: Rules) -> Stat:
    """What happiness multiplies a pet's damage by."""
    factor = Stat(rules.unhappy_factor, f"Happiness ({mood(happiness.value, rules)})", "pet.happiness")
    factor.plus(reaches(happiness, rules.content_from), rules.content_factor - rules.unhappy_factor)
    factor.plus(reaches(happiness, rules.happy_from), rules.happy_factor - rules.content_factor)
    factor.is_atom = True
    return factor
