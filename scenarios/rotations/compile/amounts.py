"""The size of an ability's hits, heals, ticks and shields, and its attack table."""

from typing import Any

from ....kernels import vocabulary as v
from ....kernels.skirmish import vocabulary as s
from ...game.class_rows.abilities import Ability
from ...game.class_rows.profiles import Weapon
from ...skirmish.specs import Boost, Effect, Table
from ..character import BINARY
from ..selectors import COPIED_SWING, MELEE_SWING, words_for
from .measures import holds, measure, resource, stacks, stat
from .modifiers import Modified, Modifier, Modifiers
from .roster import Member, Roster
from .traits import LEAST_DIVISOR, MARKED_POWER, MOST_COMBO_POINTS

_POINTS = range(1, MOST_COMBO_POINTS + 1)
_BARE_HANDS = Weapon(min=1, max=2, speed_s=2)
_NO_CAP = 1e9


class Amounts:
    """The amounts of one ability of one member, when it strikes with `hand`."""

    def __init__(
        self, roster: Roster, member: Member, found: list[Modifier], name: str, row: Ability, hand: str | None
    ) -> None:
        self.rules = roster.rules
        self.roster = roster
        self.member = member
        self.name = name
        self.row = row
        self.hand = hand
        self.sheet = member.character.sheet
        self.scale = member.character.scale if row.by_level else 1
        self.words = words_for(name, row, hand)
        self.is_swing = name == MELEE_SWING or COPIED_SWING in self.words
        self.modifiers = Modifiers(found, self.words, row)
        self.hit_modifiers = self.modifiers if row.hit_is_bleed else Modifiers(found, self.words - {"bleed"}, row)
        shoots = "ranged" in self.words and "melee_power" not in self.words
        self.power = "ranged_attack_power" if shoots else "attack_power"
        self.weapon: Weapon = getattr(self.sheet, hand or "main_hand") or _BARE_HANDS
        self.points = resource(member.unit_ref, "combo_points")

    def hit(self, periodic: bool = False) -> Effect:
        """The damage of the ability's hit. `periodic` marks a channelled DoT's, which counts as a tick."""
        row = self.row
        low, high, per_power = self._weapon_roll()
        share = row.weapon_pct / 100
        speed = self.weapon.speed_s if row.per_weapon_s else 1
        flat = share * (row.weapon_flat + row.bonus_attack_power * self.scale * per_power)
        low = flat + share * low + self.scale * speed * row.min
        high = flat + share * high + self.scale * speed * row.max
        coefficients = {self.power: share * per_power + row.ap_coefficient, "spell_power": row.sp_coefficient * speed}
        adds = [*self.modifiers.added("bonus_damage", 1), *self._from_resources()]
        if not row.ticks:  # A DoT's combo points go to its ticks.
            adds += self._per_point()
        factor = self.hit_modifiers.factor("damage_pct", "periodic_damage_pct" if periodic else "direct_damage_pct")
        fields = self._fields(low, high, coefficients, row.of_hit_pct / 100, adds, factor)
        pierces = (row.bleed and not row.hit_meets_armor) or row.of_hit_pct
        armor = "armor" if row.school == "physical" and not pierces else ""
        return Effect(s.DAMAGE, taken=self._taken(), armor=armor, **fields)

    def heal(self) -> Effect:
        """The ability's direct heal."""
        row = self.row
        factor = self.modifiers.factor("healing_pct")
        ends = row.heal_min * self.scale, row.heal_max * self.scale
        fields = self._fields(*ends, self._healing(row.heal_sp_coefficient), 0, [], factor)
        return Effect(s.HEAL, taken="healing_taken", **fields)

    def kept(self) -> dict[str, Any]:
        """What the ability's aura keeps: the size of a shield, or of each tick as fixed when it is applied."""
        row = self.row
        if row.shields:
            size = row.absorb * self.scale
            coefficients = self._healing(row.absorb_sp_coefficient)
            return self._fields(size, size, coefficients, row.of_hit_pct / 100, [], self._tick_factor(on_target=None))
        if not row.ticks:
            return {}
        low, high, per_power = self._weapon_roll()
        share = row.tick_weapon_pct / 100
        size = row.tick * self.scale + share * (low + high) / 2
        coefficients = {self.power: row.tick_ap_coefficient + share * per_power, "spell_power": row.tick_sp_coefficient}
        if row.heals:
            coefficients = self._healing(row.tick_sp_coefficient)
        carried = row.of_hit_pct / 100 / row.ticks
        return self._fields(size, size, coefficients, carried, self._per_point(), self._tick_factor(on_target=False))

    def tick(self) -> Effect:
        """One tick: the amount that the aura keeps, under the target's debuffs of the moment."""
        constant, boosts = self._tick_factor(on_target=True)
        if self.row.heals:
            return Effect(s.HEAL, of_carried=constant, boosts=boosts, taken="healing_taken")
        armor = "armor" if self.row.school == "physical" and self.row.ticks_meet_armor else ""
        return Effect(s.DAMAGE, of_carried=constant, boosts=boosts, taken=self._taken(), armor=armor)

    def _tick_factor(self, on_target: bool | None) -> Modified:
        kinds = ("damage_pct", "periodic_damage_pct") if self.row.hostile else ("healing_pct", "periodic_healing_pct")
        return self.modifiers.factor(*kinds, on_target=on_target)

    def _taken(self) -> str:
        """The target's stats that scale the damage. A share of another hit has been scaled by them already."""
        if self.row.of_hit_pct:
            return ""
        usual = f"taken*{self.row.school}_taken"
        return f"{usual}*{BINARY}_taken" if BINARY in self.row.tags else usual

    def _healing(self, coefficient: float) -> dict[str, float]:
        return {"spell_power": coefficient, "healing_power": coefficient}

    def _fields(
        self,
        low: float,
        high: float,
        coefficients: dict[str, float],
        carried: float,
        adds: list[Boost],
        factor: Modified,
    ) -> dict[str, Any]:
        """The fields that size an effect: its range and coefficients, plus `adds`, all times `factor`."""
        constant, scales = factor
        if self.rules.midpoint_damage:
            low = high = (low + high) / 2
        marked = coefficients.get("ranged_attack_power", 0) * self.member.stats.get(MARKED_POWER, 0)
        adds = [*adds, *self._inherited(coefficients)]
        return {
            "low": (low + marked) * constant,
            "high": (high + marked) * constant,
            "coefficients": {name: value * constant for name, value in coefficients.items() if value},
            "of_carried": carried * constant,
            "boosts": [*(each._replace(amount=each.amount * constant) for each in adds), *scales, *self._chain()],
        }

    def _inherited(self, coefficients: dict[str, float]) -> list[Boost]:
        """What a summon's attack gains as its owner's power moves from the one that its own stats count."""
        boosts: list[Boost] = []
        for own_stat, owner_stat, share in self.member.character.inherits:
            owner = self.roster.members[self.member.owner or 0]
            per_point = share * coefficients.get(own_stat, 0)
            counted = getattr(owner.character.sheet, owner_stat)
            can_differ = self.roster.can_change(owner_stat) or owner.stats.get(owner_stat, counted) != counted
            if per_point and can_differ:
                pool = self.member.character.fixed_pools.get(owner_stat)
                power = resource(self.member.unit_ref, pool) if pool else stat(owner.unit_ref, owner_stat)
                boosts += [Boost(v.ADD, per_point, power), Boost(v.ADD, -per_point * counted)]
        return boosts

    def _chain(self) -> list[Boost]:
        """The boosts by which each further target takes a share of what the last did."""
        row = self.row
        reached = measure(s.SELF, s.REACHED)
        if row.spares_target:
            return [Boost(v.MULTIPLY, 1, reached)]
        jumps = range(1, min(row.max_targets, s.MAX_UNITS)) if row.chain_pct != 100 else ()
        return [Boost(v.MULTIPLY, row.chain_pct / 100, when=[holds(reached, ">=", jump)]) for jump in jumps]

    def _weapon_roll(self) -> tuple[float, float, float]:
        """The low and high ends of the weapon's damage, and what a point of attack power adds."""
        weapon = self.weapon
        mode = self.row.weapon_mode
        rules = self.rules
        added_dps = self.sheet.ammo_dps if self.hand == "ranged" else self.member.stats.get("weapon_dps", 0)
        added = 0 if mode == "no_ammo" else added_dps * weapon.speed_s
        normal_s = getattr(rules, f"normalized_{weapon.grip}_s", weapon.speed_s)
        power_s = {"base_only": 0, "rescaled": 0, "normalized": normal_s}.get(mode, weapon.speed_s)
        per_power = power_s / max(
            self.member.character.attack_power_per_dps or rules.attack_power_per_dps, LEAST_DIVISOR
        )
        share = rules.off_hand_pct / 100 if self.hand == "off_hand" else 1
        if mode == "per_second":
            share /= weapon.speed_s
        elif mode == "rescaled":
            share *= normal_s / weapon.speed_s
        return (weapon.min + added) * share, (weapon.max + added) * share, per_power * share

    def _from_resources(self) -> list[Boost]:
        """What extra rage or energy, block value and doses of poison add to the hit."""
        row = self.row
        me = self.member.unit_ref
        boosts = []
        if row.per_extra_cost and row.resource:
            boosts.append(Boost(v.ADD, row.per_extra_cost * self.scale, resource(me, row.resource), row.extra_cost))
        if row.block_value_coefficient:
            boosts.append(
                Boost(v.ADD, row.block_value_coefficient, stat(me, "block_value"), row.block_value_cap or _NO_CAP)
            )
        if row.doses:
            doses = stacks(s.SUBJECT, self.roster.declare(self.member.aura(row.doses)))
            boosts += [Boost(v.ADD, row.per_dose, doses, n, [holds(self.points, "==", n)]) for n in _POINTS]
        return boosts

    def _per_point(self) -> list[Boost]:
        """What a finisher's combo points add to its hit, or to each of its ticks."""
        row = self.row
        boosts = [Boost(v.ADD, row.per_combo * self.scale, self.points)] if row.per_combo else []
        if not (row.per_combo_ap_coefficient or row.spread_ap_coefficient):
            return boosts
        power = stat(self.member.unit_ref, self.power)
        for points in _POINTS:
            ticks = max(row.ticks + points * row.per_combo_duration_s / row.tick_interval_s, 1)
            share = points * (row.per_combo_ap_coefficient + row.spread_ap_coefficient / ticks)
            boosts.append(Boost(v.ADD, share, power, when=[holds(self.points, "==", points)]))
        return boosts

    def table(self, avoidable: bool = True, crits: bool = True) -> dict[str, Any]:
        """The fields of an ability that decide its outcome."""
        row = self.row
        words = self.words
        if row.hit_table == "none":
            return {}
        magic = not words.intersection(("melee", "ranged"))
        kind = "spell" if magic else "melee"
        usual_factor = self.rules.crit_factor_of_player_spells if magic else self.rules.melee_crit_factor
        factor, sizes = self._crit_factor(row.crit_factor or usual_factor)
        fields: dict[str, Any] = {"kind": v.ONE_ROLL if self.is_swing else v.TWO_ROLLS, "crit_factor": factor}
        boosts = {}
        if crits and row.can_crit:
            fields |= {"crit": f"{kind}_crit", "crit_taken": f"{kind}_crit_taken+crit_taken" if row.hostile else ""}
            boosts = {"crit": self.modifiers.added("crit_pct", 0.01), "crit_size": sizes}
        if avoidable and row.hit_table not in ("always", "heal"):
            fields |= {"hit": f"{kind}_hit", "miss": "spell_miss" if magic else "miss", **self._defences()}
            dual_wields = self.is_swing and self.sheet.off_hand is not None
            is_penalized = dual_wields and self.rules.table != "always_lands"
            penalty = self.rules.dual_wield_miss_pct / 100 if is_penalized else 0
            boosts["hit"] = self.modifiers.added("hit_pct", 0.01, more=-penalty)
        return {"table": Table(**fields), "boosts": boosts}

    def _defences(self) -> dict[str, Any]:
        """The ways in which the target can avoid the attack. Only tanks and enemies attack from the front."""
        if self.row.hit_table != "melee" or self.modifiers.of("unavoidable"):
            return {}
        ignored = self.member.stats.get("dodge_ignored", 0)
        fields: dict[str, Any] = {"dodge": f"dodge+{-ignored:f}" if ignored else "dodge", "expertise": "expertise"}
        if self.member.character.role in ("tank", "enemy"):
            fields |= {"parry": "parry", "block": "block"}
        if self.is_swing and self.member.character.glances:
            fields |= {"glance": "glance", "glance_factor": self.roster.glance_factor}
        return fields

    def _crit_factor(self, base: float) -> tuple[float, list[Boost]]:
        """The constant crit factor, and a boost for each passing change, as a ratio to that factor."""
        damage = self.modifiers.factor("crit_damage_pct")
        bonus = self.modifiers.total("crit_bonus_pct", 0.01)

        def factor(more_damage: float = 0, more_bonus: float = 0) -> float:
            return max(
                1 + (base * damage.constant * (1 + more_damage) - 1) * (1 + bonus.constant + more_bonus), LEAST_DIVISOR
            )

        ratios = [(each, factor(more_damage=each.amount)) for each in damage.boosts]
        ratios += [(each, factor(more_bonus=each.amount)) for each in bonus.boosts]
        return factor(), [each._replace(operation=v.SCALE, amount=size / factor() - 1) for each, size in ratios]
