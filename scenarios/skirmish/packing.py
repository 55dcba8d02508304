"""From a described skirmish to the kernel's rows.

Flags, stats, auras and pools are numbered as they are first met, so the order in which fields are worked out is part
of the plan.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from ...kernels import vocabulary as v
from ...kernels.skirmish import vocabulary as s
from ..inputs.errors import ScenarioError
from ..inputs.fields import to_ms
from ..inputs.names import stream
from . import conditions, specs
from .names import AbilityName
from .registry import Flags, Numbering, Stats, look_up, too_many, unknown

_CAPACITIES = {
    "units": s.MAX_UNITS,
    "abilities": s.MAX_ABILITIES,
    "effects": s.MAX_EFFECTS,
    "costs": s.MAX_COSTS,
    "auras": s.MAX_AURAS,
    "modifiers": s.MAX_MODIFIERS,
    "lines": s.MAX_LINES,
    "conditions": s.MAX_CONDITIONS,
    "boosts": s.MAX_BOOSTS,
    "pickups": s.MAX_PICKUPS,
    "ranges": s.MAX_RANGES,
}
# Whom a line may be used on, besides a unit that it names.
_LINE_SUBJECTS = {
    **{name: who for name, who in conditions.WHO.items() if who != s.SUBJECT},
    "allies": s.ALLIES,
    "enemies": s.ENEMIES,
}
# What an effect's `subject` names, by its action.
_SUBJECT_KINDS = {
    s.GAIN: "pool",
    s.RESET_COOLDOWN: "ability",
    s.APPLY_AURA: "aura",
    s.REMOVE_AURA: "aura",
    s.DISPEL_ANY: "flags",
    s.DISPEL_MOST_URGENT: "flags",
}
_CHANGING_WITH_TIME = (s.OWN_REMAINING_S, s.COOLDOWN_S, s.TIME_S, s.STAYING_S)
_MOST_COEFFICIENTS = 2
_NO_MEASURE = s.Measure(who=v.NONE, quantity=s.EXISTS, subject=0, argument=0)
# The first row of the boosts, which nothing reads, so that 0 can mean no boosts.
_UNUSED_BOOST = s.Boost(
    operation=v.ADD, amount=0, times=_NO_MEASURE, most=0, first_condition=0, end_condition=0, is_last=True
)


class PackedSkirmish(NamedTuple):
    """The arguments of the kernel's `make_plan`, and the names behind its indexes."""

    settings: s.Settings
    tables: dict[str, list[Any]]
    outfits: list[dict[str, list[Any]]]  # Each unit's own stats, swings and pools.
    units: list[str]
    abilities: list[str]  # Whose each is, and under which it is counted, are in its row.
    auras: list[str]

    def counted_under(self, ability: int) -> str:
        """The name of the ability that this row is counted under: Rend's for its tick. Empty for NONE."""
        return "" if ability == v.NONE else self.abilities[self.tables["abilities"][ability].tally]


class _Rows(NamedTuple):
    """A run of rows in one table."""

    first: int
    end: int


def pack(skirmish: specs.Skirmish) -> PackedSkirmish:
    """Packs a skirmish. Raises ScenarioError for a name that means nothing, or a table that is too large."""
    return _Packer(skirmish).packed()


def _period_ms(seconds: float) -> int:
    """A span in whole milliseconds. One that is above 0 never rounds to 0."""
    least_ms = 1 if seconds > 0 else 0
    return min(max(to_ms(seconds), least_ms), v.NEVER_MS)


def _clauses(when: specs.When) -> list[conditions.Clause]:
    clauses: list[conditions.Clause] = []
    for condition in when:
        clauses += conditions.parse_condition(condition) if isinstance(condition, str) else [condition]
    return clauses


def _is_about_subject(clause: conditions.Clause) -> bool:
    return any(measure.who == s.SUBJECT for test in clause for measure in (test.measure, test.less) if measure)


class _Packer:
    def __init__(self, skirmish: specs.Skirmish) -> None:
        self.skirmish = skirmish
        self.tables: dict[str, list[Any]] = {name: [] for name in _CAPACITIES}
        self.tables["boosts"].append(_UNUSED_BOOST)
        self.flags = Flags()
        self.stats = Stats()
        self.auras = Numbering("auras", s.MAX_AURAS)
        self.schools = Numbering("schools", s.MAX_SCHOOLS)
        self.units = {unit.name: index for index, unit in enumerate(skirmish.units)}
        self.ranges = {skirmish.rules.charge_stops_at}
        names = (AbilityName(name, unit=me) for me, unit in enumerate(skirmish.units) for name in unit.abilities)
        self.all_abilities = {str(name): index for index, name in enumerate(names)}
        self.swings: list[list[s.Swing]] = []
        # Conditions and boosts are packed once, however often they recur.
        self.packed_conditions: dict[tuple[s.Condition, ...], _Rows] = {}
        self.packed_boosts: dict[tuple[s.Boost, ...], _Rows] = {}
        # These two are about the unit that is being packed.
        self.own_abilities: dict[str, int] = {}
        self.needs_polling = False

    def packed(self) -> PackedSkirmish:
        skirmish, tables = self.skirmish, self.tables
        if len(self.units) < len(skirmish.units):
            raise ScenarioError("", "has two units of one name; rename one.")
        for unit in skirmish.units:
            try:
                tables["units"].append(self._unit(unit))
            except ScenarioError as error:
                raise ScenarioError(error.key or unit.name, error.problem) from None
        tables["pickups"] = list(map(self._pickup, skirmish.pickups))
        modified_slots = self.stats.modified_slots()
        tables["auras"] = [self._aura(skirmish.auras[name], modified_slots) for name in self.auras]
        tables["ranges"] = sorted(self.ranges - {0, math.inf})
        for name, most in _CAPACITIES.items():
            if len(tables[name]) > most:
                raise too_many(name, most)
        return PackedSkirmish(
            settings=self._settings(),
            tables=tables,
            outfits=self._outfits(),
            units=list(self.units),
            abilities=[name for unit in skirmish.units for name in unit.abilities],
            auras=list(self.auras),
        )

    def _settings(self) -> s.Settings:
        skirmish, tables = self.skirmish, self.tables
        return s.Settings(
            rules=skirmish.rules,
            key_flags=self.flags.mask(skirmish.key_flags),
            has_threat=any(unit.targeting in (s.BY_THREAT, s.NOBODY) for unit in skirmish.units),
            stats=len(self.stats),
            pools=len(self.stats.pools),
            units=len(tables["units"]),
            abilities=len(tables["abilities"]),
            auras=len(tables["auras"]),
            pickups=len(tables["pickups"]),
            ranges=len(tables["ranges"]),
        )

    def _append(self, table: str, rows: Iterable[Any]) -> _Rows:
        first = len(self.tables[table])
        self.tables[table].extend(rows)
        return _Rows(first, len(self.tables[table]))

    def _unit_index(self, name: str) -> int:
        return look_up(self.units, name, "unit") if name else v.NONE

    def _ability_index(self, name: str) -> int:
        if not name:
            return v.NONE
        return look_up(self.all_abilities if name in self.all_abilities else self.own_abilities, name, "ability")

    def _school_index(self, name: str) -> int:
        return self.schools[name] if name else v.NONE

    def _index(self, kind: str, name: str) -> int:
        """The number that stands for the subject of an effect or of a measure."""
        match kind:
            case "aura":
                if name not in self.skirmish.auras:
                    raise unknown(name, "aura", self.skirmish.auras)
                return self.auras[name]
            case "ability":
                return self._ability_index(name)
            case "flags":
                return self.flags.mask(name.split("|"))
            case "stat":
                return self.stats.sum(name)
            case "pool":
                return self.stats.pools[name]
        return 0

    def _unit(self, unit: specs.Unit) -> s.Unit:
        owner = self._unit_index(unit.owner)
        if owner >= self.units[unit.name] or (unit.targeting == s.OWNERS and owner == v.NONE):
            raise ScenarioError("", "should come after its owner.")
        if len(unit.swings) > s.MAX_SWINGS:
            raise too_many("weapons on a unit", s.MAX_SWINGS)
        self.own_abilities = {name: index for index, name in enumerate(unit.abilities, len(self.tables["abilities"]))}
        for pool in unit.pools:
            self._index("pool", pool)
        self._append("abilities", [self._ability(unit, name, ability) for name, ability in unit.abilities.items()])
        self.swings.append(list(map(self._swing, unit.swings)))
        self.needs_polling = False  # Only the conditions of its lines count.
        lines = self._append("lines", [self._line(line) for line in unit.priority])
        pets = (self.units[other.name] for other in self.skirmish.units if other.owner == unit.name)
        return s.Unit(
            team=unit.team,
            flags=self.flags.mask(unit.flags),
            owner=owner,
            pet=next(pets, v.NONE),
            x=unit.x,
            z=unit.z,
            stops_at=unit.stops_at,
            targeting=unit.targeting,
            assigned_target=self._unit_index(unit.assigned_target),
            assigned_control=self._unit_index(unit.assigned_control),
            opening=self._ability_index(unit.opening),
            poll_ms=_period_ms(self.skirmish.poll_s) if self.needs_polling else 0,
            acts_off_gcd=any(unit.abilities[line.ability].gcd_s == 0 for line in unit.priority),
            swings=len(unit.swings),
            threat_to=self._unit_index(unit.threat_to),
            watched=unit.watched,
            rests_above_pct=unit.rests_above_pct,
            first_line=lines.first,
            end_line=lines.end,
        )

    def _swing(self, swing: specs.Swing) -> s.Swing:
        return s.Swing(
            ability=self._ability_index(swing.ability),
            interval_ms=1000 * swing.interval_s,
            factor=self.stats.factor(swing.factor),
        )

    def _outfits(self) -> list[dict[str, list[Any]]]:
        units = self.skirmish.units
        stats = self.stats.rows(
            {f"max_{name}": pool.most for name, pool in unit.pools.items()}
            | {f"{name}_per_s": pool.per_s for name, pool in unit.pools.items()}
            | dict(unit.stats)
            for unit in units
        )
        return [
            {"stats": row, "swings": swings, "pools": self._pools(unit)}
            for unit, row, swings in zip(units, stats, self.swings, strict=True)
        ]

    def _pools(self, unit: specs.Unit) -> list[s.Pool]:
        """A row for every pool in the skirmish. One that this unit lacks holds nothing."""
        pools = (unit.pools.get(name) or specs.Pool(most=0) for name in self.stats.pools)
        return [
            s.Pool(
                start_share=pool.start_share,
                per_health_lost=pool.per_health_lost,
                lost_with_target=pool.lost_with_target,
            )
            for pool in pools
        ]

    def _ability(self, unit: specs.Unit, name: str, ability: specs.Ability) -> s.Ability:
        self.ranges.update((ability.least_range, ability.range))
        return s.Ability(
            unit=self.units[unit.name],
            stream=stream(f"{unit.name}/{name}"),
            tally=self._ability_index(ability.part_of or name),
            is_tick=ability.is_tick,
            is_counted=ability.is_counted,
            has_once=any(effect.on == specs.ONCE for effect in ability.effects),
            hostile=ability.hostile,
            school=self._school_index(ability.school),
            barred_by=self.flags.mask(ability.barred_by),
            least_range=ability.least_range,
            range=ability.range,
            first_cost=(costs := self._append("costs", map(self._cost, ability.costs))).first,
            end_cost=costs.end,
            cooldown=self._ability_index(ability.shares_cooldown or name),
            cooldown_ms=_period_ms(ability.cooldown_s),
            cools_from_start=ability.cools_from_start,
            gcd_ms=_period_ms(ability.gcd_s),
            gcd_factor=self.stats.factor(ability.gcd_factor),
            cast_ms=_period_ms(ability.cast_s),
            cast_factor=self.stats.factor(ability.cast_factor),
            channel_ticks=ability.channel_ticks,
            yards_per_s=ability.yards_per_s,
            area=ability.area,
            radius=ability.radius,
            most_targets=ability.most_targets,
            table=self._attack_table(ability.table),
            hit=self.stats.sum(ability.table.hit),
            expertise=self.stats.sum(ability.table.expertise),
            armor_ignored=self.stats.sum(ability.armor_ignored),
            crit_taken=self.stats.sum(ability.table.crit_taken),
            armor_constant=ability.armor_constant,
            threat_factor=ability.threat_factor,
            opener=self._ability_index(ability.opener),
            casting_flags=self.flags.mask(ability.casting_flags),
            boosts=self._ability_boosts(ability),
            first_effect=(effects := self._append("effects", map(self._effect, ability.effects))).first,
            end_effect=effects.end,
        )

    def _cost(self, cost: specs.Cost) -> s.Cost:
        return s.Cost(pool=self.stats.pools[cost.pool], amount=cost.amount, boosts=self._boosts(cost.boosts))

    def _attack_table(self, table: specs.Table) -> v.Table:
        return v.Table(
            kind=table.kind,
            miss=self.stats.sum(table.miss),
            dodge=self.stats.sum(table.dodge),
            parry=self.stats.sum(table.parry),
            block=self.stats.sum(table.block),
            glance=self.stats.sum(table.glance),
            crit=self.stats.sum(table.crit),
            crit_factor=table.crit_factor,
            glance_factor=table.glance_factor,
            block_value=table.block_value,
            block_rolls_apart=table.block_rolls_apart,
        )

    def _ability_boosts(self, ability: specs.Ability) -> s.AbilityBoosts:
        return s.AbilityBoosts._make(self._boosts(ability.boosts.get(field, ())) for field in s.AbilityBoosts._fields)

    def _effect(self, effect: specs.Effect) -> s.Effect:
        subject = self._index(_SUBJECT_KINDS.get(effect.action, ""), effect.subject)
        applies_aura = effect.action == s.APPLY_AURA
        replaces_swing = applies_aura and "next_swing" in self.skirmish.auras[effect.subject].flags
        if not effect.ability and (effect.interval_s or effect.action == s.TRIGGER or replaces_swing):
            raise unknown(effect.ability, "ability", self.own_abilities)
        when = self._conditions(effect.when)
        default_stacks = 1 if applies_aura else 0
        return s.Effect(
            action=effect.action,
            to=effect.to,
            on=effect.on,
            chance=effect.chance,
            first_condition=when.first,
            end_condition=when.end,
            subject=subject,
            amount=self._amount(effect),
            taken=self.stats.factor(effect.taken),
            armor=self.stats.sum(effect.armor) if effect.armor else v.NONE,
            duration_ms=_period_ms(effect.duration_s),
            stacks=default_stacks if effect.stacks is None else effect.stacks,
            ability=self._ability_index(effect.ability),
            interval_ms=_period_ms(effect.interval_s),
            chance_boosts=self._boosts(effect.chance_boosts),
            duration_boosts=self._boosts(effect.duration_boosts),
            pace_boosts=self._boosts(effect.pace_boosts),
        )

    def _amount(self, effect: specs.Effect) -> s.Amount:
        if len(effect.coefficients) > _MOST_COEFFICIENTS:
            raise too_many("coefficients in an effect", _MOST_COEFFICIENTS)
        terms = ((self.stats.sum(stat), coefficient) for stat, coefficient in effect.coefficients.items())
        no_term = (v.ZERO, 0.0)
        stat, coefficient = next(terms, no_term)
        second_stat, second_coefficient = next(terms, no_term)
        return s.Amount(
            low=effect.low,
            high=effect.low if effect.high is None else effect.high,
            stat=stat,
            coefficient=coefficient,
            second_stat=second_stat,
            second_coefficient=second_coefficient,
            of_carried=effect.of_carried,
            of_dealt=effect.of_dealt,
            done=self.stats.factor(effect.done),
            boosts=self._boosts(effect.boosts),
        )

    def _boosts(self, boosts: specs.Boosts) -> int:
        """The first row of a chain of boosts, or 0 if there are none."""
        if not boosts:
            return 0
        rows = tuple(self._boost(boost, is_last=place == len(boosts)) for place, boost in enumerate(boosts, 1))
        if rows not in self.packed_boosts:
            self.packed_boosts[rows] = self._append("boosts", rows)
        return self.packed_boosts[rows].first

    def _boost(self, boost: specs.Boost, is_last: bool) -> s.Boost:
        times = self._measure(boost.times)
        when = self._conditions(boost.when)
        return s.Boost(
            operation=boost.operation,
            amount=boost.amount,
            times=times,
            most=boost.most,
            first_condition=when.first,
            end_condition=when.end,
            is_last=is_last,
        )

    def _measure(self, measure: conditions.Measure | None) -> s.Measure:
        if measure is None:
            return _NO_MEASURE
        number = float(measure.argument) if measure.kind == "number" else 0
        if measure.quantity in (s.ENEMIES_WITHIN, s.ATTACKERS_WITHIN):
            self.ranges.add(number)
        if measure.quantity in _CHANGING_WITH_TIME or (measure.kind == "pool" and self._regenerates(measure.argument)):
            self.needs_polling = True
        subject = self._index(measure.kind, measure.argument)
        return s.Measure(who=measure.who, quantity=measure.quantity, subject=subject, argument=number)

    def _regenerates(self, pool: str) -> bool:
        by_aura = any(f"{pool}_per_s" in aura.adds for aura in self.skirmish.auras.values())
        return by_aura or any(pool in unit.pools and unit.pools[pool].per_s for unit in self.skirmish.units)

    def _conditions(self, when: specs.When) -> _Rows:
        rows = tuple(
            self._condition(test, or_next=place < len(clause))
            for clause in _clauses(when)
            for place, test in enumerate(clause, 1)
        )
        if rows not in self.packed_conditions:
            self.packed_conditions[rows] = self._append("conditions", rows)
        return self.packed_conditions[rows]

    def _condition(self, test: conditions.Test, or_next: bool) -> s.Condition:
        if test.measure.quantity == s.DISTANCE:
            self.ranges.add(test.bound)
        return s.Condition(
            measure=self._measure(test.measure),
            low=test.low,
            high=test.high,
            negated=test.negated,
            or_next=or_next,
            less=self._measure(test.less),
        )

    def _line(self, line: specs.Line) -> s.Line:
        # The clauses about the subject go last, as only they are tested again for each unit that is considered.
        clauses = sorted(_clauses(line.when), key=_is_about_subject)
        subject_tests = sum(len(clause) for clause in clauses if _is_about_subject(clause))
        when = self._conditions(clauses)
        on = _LINE_SUBJECTS.get(line.on, s.NAMED)
        preference = conditions.parse_preference(line.prefer) if line.prefer else None
        return s.Line(
            ability=look_up(self.own_abilities, line.ability, "ability"),
            on=on,
            named=look_up(self.units, line.on, "unit") if on == s.NAMED else v.NONE,
            first_condition=when.first,
            first_subject_condition=when.end - subject_tests,
            end_condition=when.end,
            preference=preference.direction if preference else 0,
            order=self._measure(preference.measure) if preference else _NO_MEASURE,
            banks=line.banks,
        )

    def _aura(self, aura: specs.Aura, modified_slots: dict[tuple[str, bool], list[int]]) -> s.Aura:
        rows = (
            s.Modifier(stat=slot, scales=scales, amount=amount)
            for scales, amounts in ((False, aura.adds), (True, aura.scales))
            for stat, amount in amounts.items()
            for slot in modified_slots.get((stat, scales), ())
        )
        modifiers = self._append("modifiers", rows)
        return s.Aura(
            flags=self.flags.mask(aura.flags),
            stacking=aura.stacking,
            max_stacks=aura.max_stacks,
            urgency=aura.urgency,
            breaks_above=aura.breaks_above,
            pace=aura.pace,
            least_turn_ms=_period_ms(min(aura.turn_s)),
            most_turn_ms=_period_ms(max(aura.turn_s)),
            first_modifier=modifiers.first,
            end_modifier=modifiers.end,
            school=self._school_index(aura.school),
            most_amount=aura.most_amount,
        )

    def _pickup(self, pickup: specs.Pickup) -> s.Pickup:
        gift = specs.Effect(s.APPLY_AURA, pickup.aura, duration_s=pickup.duration_s)
        return s.Pickup(
            x=pickup.x,
            z=pickup.z,
            radius=pickup.radius,
            at_ms=max(self.skirmish.rules.gates_ms + to_ms(pickup.at_s), 1),
            effect=self._append("effects", [self._effect(gift)]).first,
        )
