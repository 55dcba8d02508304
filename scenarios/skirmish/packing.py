"""From a described skirmish to the kernel's rows."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from ...kernels import vocabulary as v
from ...kernels.skirmish import vocabulary as s
from ..inputs.errors import ScenarioError
from ..inputs.fields import to_ms
from ..timeline.builder import stream
from . import conditions, specs
from .registry import Flags, Numbering, Stats, look_up, too_many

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
_SUBJECTS = {name: who for name, who in conditions.WHO.items() if name != "it"} | {
    "allies": s.ALLIES,
    "enemies": s.ENEMIES,
}
_SUBJECT_KINDS = {
    s.GAIN: "pool",
    s.RESET_COOLDOWN: "ability",
    s.APPLY_AURA: "aura",
    s.REMOVE_AURA: "aura",
    s.DISPEL_ANY: "flags",
    s.DISPEL_MOST_URGENT: "flags",
}
_TIMED = (s.OWN_REMAINING_S, s.COOLDOWN_S, s.TIME_S, s.STAYING_S)
_NO_MEASURE = s.Measure(v.NONE, s.EXISTS, 0, 0)


class PackedSkirmish(NamedTuple):
    """The arguments of the kernel's `make_plan`, and the names behind its indexes."""

    settings: s.Settings
    tables: dict[str, list[Any]]
    outfits: list[dict[str, list[Any]]]
    units: list[str]
    abilities: list[str]  # Whose each is, and under which it is counted, are in its row.
    auras: list[str]


def pack(skirmish: specs.Skirmish) -> PackedSkirmish:
    """Raises ScenarioError for a name that means nothing, or a table that is too large."""
    return _Packer(skirmish).packed()


def _period_ms(seconds: float) -> int:
    """A span above 0 never rounds to 0."""
    return min(max(to_ms(seconds), seconds > 0), v.NEVER_MS)


def _clauses(when: specs.When) -> list[conditions.Clause]:
    clauses: list[conditions.Clause] = []
    for condition in when:
        clauses += conditions.parse_condition(condition) if isinstance(condition, str) else [condition]
    return clauses


class _Packer:
    def __init__(self, skirmish: specs.Skirmish) -> None:
        self.skirmish = skirmish
        self.tables: dict[str, list[Any]] = {name: [] for name in _CAPACITIES}
        self.flags, self.stats = Flags(), Stats()
        self.auras, self.schools = Numbering("auras", s.MAX_AURAS), Numbering("schools", s.MAX_SCHOOLS)
        self.units = {unit.name: index for index, unit in enumerate(skirmish.units)}
        self.ranges = {skirmish.rules.charge_stops_at}
        self.abilities: dict[str, int] = {}  # Of the unit being packed.
        names = (f"{me}@{name}" for me, unit in enumerate(skirmish.units) for name in unit.abilities)
        self.all_abilities = {name: index for index, name in enumerate(names)}
        self.runs: dict[object, Any] = {}  # Of conditions and boosts, which are packed once however often they recur.
        self.tables["boosts"].append(s.Boost(v.ADD, 0, _NO_MEASURE, 0, 0, 0, True))  # No chain starts at 0.
        self.swings: list[list[s.Swing]] = []
        self.polls = False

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
        touched = self.stats.touched()
        tables["auras"] = [self._aura(skirmish.auras[name], touched) for name in self.auras]
        tables["ranges"] = sorted(self.ranges - {0, math.inf})
        for name, most in _CAPACITIES.items():
            if len(tables[name]) > most:
                raise too_many(name, most)
        settings = s.Settings(
            skirmish.rules,
            self.flags.mask(skirmish.key_flags),
            any(unit.targeting in (s.BY_THREAT, s.NOBODY) for unit in skirmish.units),
            len(self.stats),
            len(self.stats.pools),
            *(len(tables[name]) for name in ("units", "abilities", "auras", "pickups", "ranges")),
        )
        abilities = [name for unit in skirmish.units for name in unit.abilities]
        return PackedSkirmish(settings, tables, self._outfits(), list(self.units), abilities, list(self.auras))

    def _run(self, table: str, rows: Iterable[Any]) -> tuple[int, int]:
        first = len(self.tables[table])
        self.tables[table].extend(rows)
        return first, len(self.tables[table])

    def _named_unit(self, name: str) -> int:
        return look_up(self.units, name, "unit") if name else v.NONE

    def _index(self, kind: str, name: str) -> int:
        if kind == "aura":
            if name not in self.skirmish.auras:
                look_up(dict.fromkeys(self.skirmish.auras, 0), name, kind)
            return self.auras[name]
        if kind == "ability":
            return self._ability_index(name) if name else v.NONE
        if kind == "flags":
            return self.flags.mask(name.split("|"))
        if kind == "stat":
            return self.stats.sum(name)
        return self.stats.pools[name] if kind == "pool" else 0

    def _unit(self, unit: specs.Unit) -> s.Unit:
        me, owner = self.units[unit.name], self._named_unit(unit.owner)
        if owner >= me or (unit.targeting == s.OWNERS and owner == v.NONE):
            raise ScenarioError("", "should come after its owner.")
        if len(unit.swings) > s.MAX_SWINGS:
            raise too_many("weapons on a unit", s.MAX_SWINGS)
        self.abilities = {name: index for index, name in enumerate(unit.abilities, len(self.tables["abilities"]))}
        for pool in unit.pools:
            self._index("pool", pool)
        self._run("abilities", [self._ability(unit, *item) for item in unit.abilities.items()])
        self.swings.append(
            [
                s.Swing(self._ability_index(swing.ability), 1000 * swing.interval_s, self.stats.factor(swing.factor))
                for swing in unit.swings
            ]
        )
        self.polls = False
        lines = self._run("lines", [self._line(line) for line in unit.priority])
        return s.Unit(
            unit.team,
            self.flags.mask(unit.flags),
            owner,
            next((self.units[pet.name] for pet in self.skirmish.units if pet.owner == unit.name), v.NONE),
            unit.x,
            unit.z,
            unit.stops_at,
            unit.targeting,
            self._named_unit(unit.assigned_target),
            self._named_unit(unit.assigned_control),
            self._index("ability", unit.opening),
            _period_ms(self.skirmish.poll_s) if self.polls else 0,
            any(unit.abilities[line.ability].gcd_s == 0 for line in unit.priority),
            len(unit.swings),
            self._named_unit(unit.threat_to),
            unit.watched,
            unit.rests_above_pct,
            *lines,
        )

    def _ability_index(self, name: str) -> int:
        return look_up(self.all_abilities if name in self.all_abilities else self.abilities, name, "ability")

    def _outfits(self) -> list[dict[str, list[Any]]]:
        units, absent = self.skirmish.units, specs.Pool(0)
        stats = self.stats.rows(
            {f"max_{name}": pool.most for name, pool in unit.pools.items()}
            | {f"{name}_per_s": pool.per_s for name, pool in unit.pools.items()}
            | dict(unit.stats)
            for unit in units
        )
        outfits: list[dict[str, list[Any]]] = []
        for unit, row, swings in zip(units, stats, self.swings, strict=True):
            pools = [unit.pools.get(name, absent) for name in self.stats.pools]
            packed = [s.Pool(pool.start_share, pool.per_health_lost, pool.lost_with_target) for pool in pools]
            outfits.append({"stats": row, "swings": swings, "pools": packed})
        return outfits

    def _ability(self, unit: specs.Unit, name: str, ability: specs.Ability) -> s.Ability:
        table, total, factor = ability.table, self.stats.sum, self.stats.factor
        self.ranges.update((ability.least_range, ability.range))
        costs = (s.Cost(self.stats.pools[cost.pool], cost.amount, self._boosts(cost.boosts)) for cost in ability.costs)
        chances = map(total, (table.miss, table.dodge, table.parry, table.block, table.glance, table.crit))
        outcomes = table.crit_factor, table.glance_factor, table.block_value, table.block_rolls_apart
        fields: list[Any] = [
            self.units[unit.name],
            stream(f"{unit.name}/{name}"),
            self._ability_index(ability.part_of or name),
            ability.is_tick,
            ability.is_counted,
            any(effect.on == specs.ONCE for effect in ability.effects),
            ability.hostile,
            self.schools[ability.school] if ability.school else v.NONE,
            self.flags.mask(ability.barred_by),
            ability.least_range,
            ability.range,
            *self._run("costs", costs),
            self._ability_index(ability.shares_cooldown or name),
            _period_ms(ability.cooldown_s),
            ability.cools_from_start,
            _period_ms(ability.gcd_s),
            factor(ability.gcd_factor),
            _period_ms(ability.cast_s),
            factor(ability.cast_factor),
            ability.channel_ticks,
            ability.yards_per_s,
            ability.area,
            ability.radius,
            ability.most_targets,
            (table.kind, *chances, *outcomes),
            *map(total, (table.hit, table.expertise, ability.armor_ignored, table.crit_taken)),
            ability.armor_constant,
            ability.threat_factor,
            self._index("ability", ability.opener),
            self.flags.mask(ability.casting_flags),
            tuple(self._boosts(ability.boosts.get(kind, ())) for kind in s.AbilityBoosts._fields),
            *self._run("effects", map(self._effect, ability.effects)),
        ]
        return s.Ability(*fields)

    def _amount(self, effect: specs.Effect) -> s.Amount:
        if len(effect.coefficients) > 2:
            raise too_many("coefficients in an effect", 2)
        terms = [(self.stats.sum(stat), value) for stat, value in effect.coefficients.items()] + [(v.ZERO, 0.0)] * 2
        high = effect.low if effect.high is None else effect.high
        shares = effect.of_carried, effect.of_dealt
        done, boosts = self.stats.factor(effect.done), self._boosts(effect.boosts)
        return s.Amount(effect.low, high, *terms[0], *terms[1], *shares, done, boosts)

    def _boosts(self, boosts: specs.Boosts) -> int:
        if not boosts:
            return 0
        rows = tuple(
            s.Boost(operation, amount, self._measure(times), most, *self._conditions(when), position == len(boosts))
            for position, (operation, amount, times, most, when) in enumerate(boosts, 1)
        )
        if rows not in self.runs:
            self.runs[rows], _ = self._run("boosts", rows)
        return int(self.runs[rows])

    def _effect(self, effect: specs.Effect) -> s.Effect:
        subject = self._index(_SUBJECT_KINDS.get(effect.action, ""), effect.subject)
        swings = effect.action == s.APPLY_AURA and "next_swing" in self.skirmish.auras[effect.subject].flags
        needs_ability = effect.interval_s or effect.action == s.TRIGGER or swings
        return s.Effect(
            effect.action,
            effect.to,
            effect.on,
            effect.chance,
            *self._conditions(effect.when),
            subject,
            self._amount(effect),
            self.stats.factor(effect.taken),
            self.stats.sum(effect.armor) if effect.armor else v.NONE,
            _period_ms(effect.duration_s),
            int(effect.action == s.APPLY_AURA) if effect.stacks is None else effect.stacks,
            self._ability_index(effect.ability) if needs_ability or effect.ability else v.NONE,
            _period_ms(effect.interval_s),
            *map(self._boosts, (effect.chance_boosts, effect.duration_boosts, effect.pace_boosts)),
        )

    def _measure(self, measure: conditions.Measure | None) -> s.Measure:
        if measure is None:
            return _NO_MEASURE
        number = float(measure.argument) if measure.kind == "number" else 0
        if measure.quantity in (s.ENEMIES_WITHIN, s.ATTACKERS_WITHIN):
            self.ranges.add(number)
        self.polls |= measure.quantity in _TIMED or (measure.kind == "pool" and self._regenerates(measure.argument))
        return s.Measure(measure.who, measure.quantity, self._index(measure.kind, measure.argument), number)

    def _regenerates(self, pool: str) -> bool:
        by_aura = any(f"{pool}_per_s" in aura.adds for aura in self.skirmish.auras.values())
        return by_aura or any(pool in unit.pools and unit.pools[pool].per_s for unit in self.skirmish.units)

    def _conditions(self, when: specs.When) -> tuple[int, int]:
        rows = []
        for tests in _clauses(when):
            for position, test in enumerate(tests, 1):
                if test.measure.quantity == s.DISTANCE:
                    self.ranges.add(test.bound)
                measure, less = self._measure(test.measure), self._measure(test.less)
                rows.append(s.Condition(measure, test.low, test.high, test.negated, position < len(tests), less))
        if (key := tuple(rows)) not in self.runs:
            self.runs[key] = self._run("conditions", rows)
        first, end = self.runs[key]
        return first, end

    def _line(self, line: specs.Line) -> s.Line:
        def about_subject(tests: tuple[conditions.Test, ...]) -> bool:
            return any(each.who == s.SUBJECT for test in tests for each in (test.measure, test.less) if each)

        when = sorted(_clauses(line.when), key=about_subject)
        first, end = self._conditions(when)
        rest = end - sum(map(len, filter(about_subject, when))), end
        on = (_SUBJECTS[line.on], v.NONE) if line.on in _SUBJECTS else (s.NAMED, look_up(self.units, line.on, "unit"))
        preference, order = 0, _NO_MEASURE
        if line.prefer:
            preference, measure = conditions.parse_preference(line.prefer)
            order = self._measure(measure)
        return s.Line(self._ability_index(line.ability), *on, first, *rest, preference, order, line.banks)

    def _aura(self, aura: specs.Aura, touched: dict[tuple[str, bool], list[int]]) -> s.Aura:
        modifiers = (
            s.Modifier(slot, scales, amount)
            for scales, amounts in ((False, aura.adds), (True, aura.scales))
            for stat, amount in amounts.items()
            for slot in touched.get((stat, scales), ())
        )
        turns = _period_ms(min(aura.turn_s)), _period_ms(max(aura.turn_s))
        head = self.flags.mask(aura.flags), aura.stacking, aura.max_stacks, aura.urgency, aura.breaks_above, aura.pace
        school = self.schools[aura.school] if aura.school else v.NONE
        return s.Aura(*head, *turns, *self._run("modifiers", modifiers), school, aura.most_amount)

    def _pickup(self, pickup: specs.Pickup) -> s.Pickup:
        gift = specs.Effect(s.APPLY_AURA, pickup.aura, duration_s=pickup.duration_s)
        effect, _ = self._run("effects", [self._effect(gift)])
        at_ms = max(self.skirmish.rules.gates_ms + to_ms(pickup.at_s), 1)
        return s.Pickup(pickup.x, pickup.z, pickup.radius, at_ms, effect)
